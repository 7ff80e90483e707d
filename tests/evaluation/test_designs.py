"""Groups, covariates and awkward frames, through the public functions."""

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.training.sets import Training


def test_no_split_has_a_subject_on_both_sides(monkeypatch):
    table = mcv.simulate("empty", samples=90, taxa=25, repeats=3).table
    trained, build = [], Training.__init__

    def record(self, samples, *rest, **options):
        trained.append(table.metadata.loc[samples.ids, "subject"].value_counts())
        build(self, samples, *rest, **options)

    monkeypatch.setattr(Training, "__init__", record)
    comparison = mcv.compare(table, "lasso", n_jobs=1)
    assert len(trained) == 3 * (1 + 3 * 5) + (1 + 2 * 5)  # 60 rows are dealt thrice, 90 twice
    assert set(np.concatenate(trained)) == {3}
    assert comparison.networks["lasso"].edges.empty


def test_the_baseline_gets_the_covariate_too():
    table = mcv.simulate("empty", samples=150, taxa=25, batches=3).table
    adjusted, ignored = (
        mcv.compare(data, ["depth", "lasso"], n_jobs=1).summary for data in (table, table.counts)
    )
    assert adjusted.loc["depth", "mse"] < ignored.loc["depth", "mse"] - 0.02
    assert adjusted.loc["lasso", "edges"] == 0


def test_too_few_samples_or_subjects():
    table = mcv.simulate("band", samples=40, taxa=8, repeats=20).table
    with pytest.raises(ValueError, match=r"3 usable samples.*at least 9"):
        mcv.compare(table.counts[:3])
    with pytest.raises(ValueError, match=r"2 groups.*covariate"):
        mcv.infer(table)


@pytest.mark.parametrize(("largest", "noted"), [(20, False), (21, True)])
def test_a_group_that_holds_most_samples_is_pointed_out(largest, noted):
    counts = mcv.simulate("band", samples=40, taxa=8).table.counts
    cages = pd.DataFrame({"cage": np.arange(1, 41).clip(min=largest)}, counts.index)
    network = mcv.infer(mcv.Table(counts, metadata=cages, groups="cage"), n_jobs=1)
    assert (f"One group holds {largest} of the 40 samples" in repr(network)) == noted


def test_how_a_frame_is_stored_changes_nothing():
    counts = mcv.simulate("band", samples=120, taxa=15).table.counts
    expected = mcv.infer(counts, n_jobs=1).edges
    assert len(expected)
    frozen = np.asfortranarray(counts.to_numpy().copy())
    frozen.flags.writeable = False
    for frame in (
        pd.DataFrame(frozen, counts.index, counts.columns, copy=False),
        counts.astype("Int64"),
        counts.astype(pd.SparseDtype(float, 0)),
    ):
        pd.testing.assert_frame_equal(mcv.infer(frame, n_jobs=1).edges, expected)


def test_a_study_takes_a_single_size():
    table = mcv.simulate("band", samples=40, taxa=8).table
    study = mcv.sample_size_study(table, 20, "depth", n_jobs=1)
    assert study.summary[["size", "subsamples"]].to_numpy().tolist() == [[20, 2]]
