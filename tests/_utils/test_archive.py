import csv
import io
import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import mcvlib as mcv
from mcvlib._utils import archive

TEXTS = ["007", "NA", "", "nan", "=1+1", "'", "-1", " a ", "1e5", 'a,"b"\r\nc', "Ł\x00", "\ufeff"]
EDGES = [0.1 + 0.2, -0.0, 5e-324, 1.7976931348623157e308, np.inf, -np.inf, np.nan]
FRAME = pd.DataFrame(
    {
        "text": pd.Series(["a", None, ""], dtype="string"),
        "gaps": ["x", np.nan, "NA"],
        "mixed": [("a", 1), None, "1"],
        "single": np.float32([0.1, np.nan, 3]),
        "large": np.uint64([2**64 - 1, 0, 2**53 + 1]),
        "yes": [True, False, True],
        "maybe": pd.array([True, None, False], "boolean"),
        "count": pd.array([2**62 + 1, None, -3], "Int64"),
        "class": pd.Categorical(["b", None, "007"], ["b", "unused", "007"], ordered=True),
        "batch": pd.Categorical([2, 1, None], [2, 1]),
        "day": pd.to_datetime(
            ["2020-01-02 03:04:05.000000006", None, "2021-01-01"], format="ISO8601"
        ),
        "zoned": pd.date_range("2020-03-28", periods=3, tz="Europe/Warsaw"),
        "gap": pd.to_timedelta([1.5, None, -2], "D"),
    }
)
VALUES = {
    "ids": pd.DataFrame([TEXTS] * len(TEXTS), pd.Index(TEXTS, name="=id"), TEXTS),
    "dtypes": FRAME,
    "no rows": FRAME.iloc[:0],
    "no columns": FRAME[[]],
    "ids alone": pd.DataFrame(index=pd.Index(["a", ""], name="taxon")),
    "nothing": pd.DataFrame(),
    "only gaps": pd.DataFrame({"a": [np.nan, np.nan]}),
    "nested index": FRAME.set_index(["gaps", "yes", "class"]),
    "nested header": pd.DataFrame(
        [[1, 2]], columns=pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])
    ),
    "repeated names": pd.DataFrame([[1, "x"]], [7], ["a", "a"]).rename_axis("a"),
    "series": pd.Series(EDGES, range(3, 17, 2)),
    "named series": pd.Series(TEXTS, name=("a", 1)),
    "arrays": [np.arange(6, dtype="i2").reshape(2, 3).T, np.array(EDGES), np.empty((4, 0))],
    "text arrays": [np.array(["007", "NA"]), np.array(["a", None], object), np.array(True)],
    "sparse": csr_array(np.float32([[0, 1.5], [0, 0]])),
    "scalars": [*EDGES, *TEXTS, 2**70, True, None, np.float32(0.1), np.int8(3), np.True_],
    "keys": {1: "a", "1": "b", ("x", 2): {"type": "float"}, "../a": pd.Index([1.5])},
    "record": mcv.RECIPES["paper"],
}


def again(value, **options):
    archive.dump(value, file := io.BytesIO(), **options)
    return archive.load(file)


def edited(value, change):
    archive.dump(value, file := io.BytesIO(), binary=True)
    with ZipFile(file) as old, ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return result


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", VALUES)
def test_values_come_back_exactly(name, binary, assert_same):
    assert_same(again(VALUES[name], binary=binary), VALUES[name])


def test_random_bits_survive_as_text():
    numbers = np.frombuffer(np.random.default_rng(0).bytes(80_000))
    numbers = numbers[~np.isnan(numbers)]
    assert again(numbers).tobytes() == numbers.tobytes()


def test_other_programs_get_strict_json_and_inert_csv():
    archive.dump({"a": VALUES["ids"], "b": np.inf}, file := io.BytesIO())
    with ZipFile(file) as opened:
        assert opened.namelist() == ["contents.json", "0.csv"]
        json.loads(opened.read("contents.json"), parse_constant=pytest.fail)
        rows = list(csv.reader(io.StringIO(opened.read("0.csv").decode(), newline="")))
    assert rows[1][:3] == ["007", "007", "NA"]
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "-"))]


def test_what_is_not_plain_data_is_refused():
    with pytest.raises(TypeError, match="function at 0/1"):
        again([(1, again)])


@pytest.mark.parametrize("name", ["subprocess.Popen", "mcvlib.load", "mcvlib.result.Path"])
def test_only_our_records_are_built(name):
    file = edited(mcv.Recipe(), lambda _, data: data.replace(b"mcvlib.Recipe", name.encode()))
    with pytest.raises(ValueError, match="not one of mcvlib's records"):
        archive.load(file)


def test_pickled_arrays_and_stray_indices_are_refused():
    def replacing(member, array):
        np.save(buffer := io.BytesIO(), array)
        return edited(VALUES["sparse"], lambda n, data: buffer.getvalue() if member in n else data)

    with pytest.raises(ValueError, match="pickle"):
        archive.load(replacing("data", np.array([print], object)))
    with pytest.raises(ValueError, match="must be <"):
        archive.load(replacing("indices", np.int32([9])))
