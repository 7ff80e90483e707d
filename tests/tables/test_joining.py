import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.tables.readers import load_joined

METADATA = pd.DataFrame({"tree": list("ppq"), "day": [1, 2, 1], "pH": [5.5, 6, 7]}, list("abc"))


def taxa(counts, index, genera, **options):
    counts = pd.DataFrame(counts, list(index))
    return mcv.Table(counts, taxonomy=pd.DataFrame({"genus": genera}, counts.columns), **options)


@pytest.fixture
def joined():
    bacteria = {"ASV1": [1, 2, 3], "ASV2": [4, 5, 6], "Other": [7, 8, 9]}
    fungi = {"ASV1": [10, 20, 30], "ASV9": [40, 50, 60]}
    acids = pd.DataFrame({"Other": [-1.5, np.nan, 2]}, list("abc"))
    return mcv.join(
        {
            "16S": taxa(
                bacteria, "abc", ["A", "A", None], metadata=METADATA, groups="tree", time="day"
            ),
            "ITS": taxa(fungi, "cda", ["A", "B"], metadata=METADATA),
            "acids": mcv.Table(acids, kind="measurements", metadata=METADATA, variables="pH"),
        }
    )


def test_samples_are_matched_and_only_clashing_ids_change(joined):
    assert joined.counts.loc["a"].to_dict() == {
        "ASV1 (16S)": 1,
        "ASV2": 4,
        "Other (16S)": 7,
        "ASV1 (ITS)": 30,
        "ASV9": 60,
        "Other (acids)": -1.5,
    }
    assert joined.parts.tolist() == ["16S"] * 3 + ["ITS"] * 2 + ["acids"]
    assert joined.kinds == {"16S": "reads", "ITS": "reads", "acids": "measurements"}
    assert joined.unassigned == ("Other (16S)",)
    assert joined.labels["ASV9"] == "B ASV9"
    assert "Dropped 1 sample of ITS that another table lacks: 'd'." in joined.notes
    assert (joined.groups, joined.time, joined.variables) == ("tree", "day", ("pH",))
    assert joined.depths("ITS").to_dict() == {"a": 90, "c": 50}


def test_a_joined_table_can_be_narrowed(joined):
    genera = joined.collapse("genus")
    assert genera.counts.loc["c"].to_dict() == {
        "g__A (16S)": 9,
        "Unassigned": 9,
        "g__A (ITS)": 10,
        "g__B": 40,
        "Other (acids)": 2,
    }
    assert genera.parts.tolist() == ["16S", "16S", "ITS", "ITS", "acids"]
    assert genera.labels.tolist()[:3] == ["A (16S)", "Unassigned", "A (ITS)"]
    assert list(joined.exclude("ASV1", "B").kinds) == ["16S", "acids"]
    assert joined.select("tree=q").variable_values().to_dict("list") == {"pH": [7]}
    assert joined.take([1]).values(["c"], ["pH", "ASV9"]).iloc[0].tolist() == [7, 40]


def test_a_joined_table_keeps_its_parts_in_another(joined):
    more = mcv.join({"all": joined, "viruses": pd.DataFrame({"v": [3, 4]}, list("ca"))})
    assert list(more.kinds) == ["16S", "ITS", "acids", "viruses"]


def test_conflicts_are_errors():
    counts = pd.DataFrame({"x": [1, 2, 3]}, list("abc"))
    first = mcv.Table(counts, metadata=METADATA, groups="tree")
    for other, message in [
        (mcv.Table(counts, metadata=METADATA.replace(7, 8)), "'pH' is '7.0' and '8.0' for.* 'c'"),
        (first.using(groups="day"), "different groups: 'tree', 'day'"),
        (counts.set_axis(list("def")), "share no sample"),
        (counts.set_axis(list("abC")), "'C'.*'c'.*differs in case"),
        (counts.replace(2, np.nan), "two: The cell in row 'b'"),
    ]:
        with pytest.raises(ValueError, match=message):
            mcv.join({"one": first, "two": other})


def test_files_are_joined_as_the_command_gives_them(tmp_path):
    texts = {
        "bacteria": "id,a,b\nOtu1,1,2\nOtu2,3,4\n",
        "fungi": "id,x,y\nb,5,6\na,7,8\n",
        "names": "id,Genus\nx,Mucor\ny,Boletus\n",
        "acids": "id,a,b\nlactate,-1,NA\nTotal,9,\npH,6,7\n",
        "visits": "id,day\na,1/2/2020\nb,13/2/2020\n",
        "soil": "id,nitrate,day\nb,0.5,13/2/2020\na,2,\n",
    }
    path = {name: tmp_path / f"{name}.csv" for name in texts}
    for name, text in texts.items():
        path[name].write_text(text)
    table = load_joined(
        path["bacteria"],
        join=[path["fungi"]],
        join_taxonomy=[path["names"]],
        measurements=[path["acids"]],
        metadata=[path["soil"], path["visits"]],
        time="day",
        variables="nitrate",
        exclude="Mucor",
    )
    np.testing.assert_array_equal(table.counts, [[1, 3, 8, -1, 9, 6], [2, 4, 6, np.nan, np.nan, 7]])
    assert list(table.kinds) == ["bacteria", "fungi", "acids"]
    assert np.diff(table.times()).tolist() == [12]
    assert table.variable_values()["nitrate"].tolist() == [2, 0.5]
