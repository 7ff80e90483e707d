import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv


def timed(values):
    counts = pd.DataFrame(np.full((len(values), 2), 5))
    return mcv.Table(counts, metadata=pd.DataFrame({"when": values}), time="when")


#: The same three days, 13 and then 47 days apart.
SPELLINGS = {
    "numbers": [1, 14, 61],
    "Excel's serial numbers": [43831, 43844, 43891],
    "ISO": ["2020-01-01", "2020-01-14", "2020-03-01"],
    "ISO with a zone": ["2020-01-01T01:00+01:00", "2020-01-14 00:00:00", "2020/3/1"],
    "compact": [20200101, 20200114, 20200301],
    "day first": ["1/1/2020", "14/1/2020", "1/3/2020"],
    "month first": ["1/1/20", "1/14/20", "3/1/20"],
    "dots and a clock": ["01.01.2020 08:00", "14.01.2020 08:00", "01.03.2020 08:00"],
    "partly turned by Excel": ["2020-01-01", "14/01/2020", "2020-03-01"],
    "names of months": ["1 January 2020", "Jan 14, 2020", "1-Mar-20"],
    "datetimes": pd.to_datetime(["2020-01-01", "2020-01-14", "2020-03-01"]),
    "durations": pd.to_timedelta([0, 13, 60], unit="D"),
    "a unit": ["day 1", "Day14", "61 days"],
    "visits": ["V2", "V15", "V62"],
    "before the start": ["day -3", "day 10", "day 57"],
    "a dash": ["T-1", "T-14", "T-61"],
    "decimal commas": ["0,5 h", "13,5 h", "60,5 h"],
    "hours": ["8:30", "21:30", "68:30"],
    "ordered labels": pd.Categorical(["d2", "d15", "d62"], ["d2", "d15", "d62"], ordered=True),
}


@pytest.mark.parametrize("values", SPELLINGS.values(), ids=SPELLINGS)
def test_times_keep_their_gaps(values):
    assert np.diff(timed(values).times()) == pytest.approx([13, 47])


def test_an_ordered_category_gives_its_order():
    stages = pd.Categorical(["late", "early", "late"], ["early", "late"], ordered=True)
    assert timed(stages).times().tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["3/1/2020", "4/1/2020"], "'3/1/2020', which could have the day first or the month"),
        (["13/1/2020", "1/14/2020"], "day first in '13/1/2020', but the month first in '1/14"),
        (["2020-01-01", "2020-13-01"], "'2020-13-01', which is neither"),
        (["2020-01-01", "2021"], "'2021', which is neither"),
        (["3 Mar", "4 Mar"], "full date"),
        (["day 3", "week 2"], "mixes units, as in 'day 3', 'week 2'"),
        (["baseline", "week 2"], "'baseline', which give no order"),
        (["day 1", "not collected"], "1 sample: '1'.*select='when!='"),
    ],
)
def test_doubtful_times_are_refused_with_the_cause(values, message):
    with pytest.raises(ValueError, match=message):
        timed(values)


def test_times_follow_their_samples():
    table = timed(SPELLINGS["day first"])
    assert "with the day first" in table.notes[0]
    assert np.diff(table.take([2, 0]).times()).tolist() == [-60]
    assert table.select("when!=1/1/2020").times().tolist() == table.times()[1:].tolist()
    assert (table.using().time, table.using().times(), table.using().notes) == (None, None, ())
