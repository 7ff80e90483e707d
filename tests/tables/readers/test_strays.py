import numpy as np
import pandas as pd
import pytest

COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(50, size=(6, 9)).astype(float),
    index=list("abcdef"),
    columns=[f"Otu{number}" for number in range(9)],
)
GENERA = COUNTS.set_axis([f"Genus {letter}" for letter in "ABCDEFGHI"], axis=1)
DOSE = [5, 10, 5, 20, 10, 0]


@pytest.fixture(params=["rows", "columns"])
def read(load, request):
    """Load samples x taxa from a file that holds them either way round."""

    def through_a_file(frame, **options):
        frame = frame.T if request.param == "rows" else frame
        return load(frame.to_csv(), taxa=request.param, **options)

    return through_a_file


@pytest.mark.parametrize("name", ["Total", "Summe", "All reads", ""])
def test_sums_are_left_out_under_any_name(read, name):
    frame = GENERA.copy()
    frame.insert(0, name, frame.sum(axis=1))
    frame.loc[name] = frame.sum()
    frame = frame.loc[[*"abc", name, *"def"]]
    table = read(frame)
    pd.testing.assert_frame_equal(table.counts, GENERA)
    assert " ".join(table.notes).count(f"sum up the others: {name!r}") == 2


def test_a_mean_beside_a_total(read):
    frame = GENERA.assign(Mean=GENERA.mean(axis=1), Sum=GENERA.sum(axis=1))
    pd.testing.assert_frame_equal(read(frame).counts, GENERA)


def test_a_dominant_taxon_is_no_sum(read):
    assert "Dorea" in read(GENERA.assign(Dorea=GENERA.sum(axis=1) + 3)).counts
    assert "Otu9" in read(COUNTS.assign(Otu9=COUNTS.sum(axis=1))).counts


def test_what_the_metadata_holds_too_is_no_taxon(read):
    metadata = pd.DataFrame({"Dose": DOSE, "Genus A": DOSE}, COUNTS.index).to_csv()
    pd.testing.assert_frame_equal(read(GENERA.assign(dose=DOSE), metadata=metadata).counts, GENERA)
    assert read(GENERA, metadata=GENERA.to_csv()).counts.shape == GENERA.shape


def test_a_word_beside_numbered_taxa_must_be_explained(read):
    frame = COUNTS.assign(dose=DOSE)
    with pytest.raises(ValueError, match=r"'dose' may be something else.*exclude='dose'"):
        read(frame)
    pd.testing.assert_frame_equal(read(frame, exclude="dose").counts, COUNTS)
    assert "dose" in read(frame, taxonomy="id,Genus\ndose,Dorea\n").counts


@pytest.mark.parametrize("name", ["Others", "Bacteria", "NA", "007", "<b>x</b>", "=1+1"])
def test_bins_and_odd_ids_are_taxa(read, name):
    assert name in read(COUNTS.assign(**{name: DOSE})).counts


def test_fractions_beside_whole_counts_are_refused(read):
    with pytest.raises(ValueError, match="fractions of 'crp'"):
        read(GENERA.assign(crp=np.add(DOSE, 0.3)))
    with pytest.raises(ValueError, match="fractions of 'GC'"):
        read(pd.concat([GENERA, pd.DataFrame(0.52, ["GC"], GENERA.columns)]))
    assert read(GENERA / 7).counts.shape == GENERA.shape


def test_names_among_numbered_taxa_are_taxa(read):
    frame = COUNTS.rename(columns={"Otu0": "Dorea", "Otu4": "Rothia"})
    pd.testing.assert_frame_equal(read(frame).counts, frame)
