import errno
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import mcvlib as mcv
from mcvlib._utils import cache
from mcvlib.methods import METHODS

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX owners and modes")


@pytest.fixture
def ask(tmp_path):
    """Asks the cache for an array that is full of one number, and lists those it had to compute."""
    cache._report.cache_clear()

    def ask(number, size=3, folder=tmp_path):
        def compute():
            ask.computed.append(number)
            return np.full(size, float(number))

        assert np.array_equal(cache.remember(folder, lambda: number, compute), [number] * size)

    ask.computed = []
    return ask


def test_no_flipped_bit_or_cut_changes_or_stops_a_result(ask, tmp_path):
    ask(1)
    (entry,) = tmp_path.iterdir()
    whole = entry.read_bytes()
    for k in range(len(whole)):
        entry.write_bytes(whole[:k] + bytes([whole[k] ^ 1 << k % 8]) + whole[k + 1 :])
        ask(1)
    for k in range(0, len(whole), 20):
        entry.write_bytes(whole[:k])
        ask(1)
    ask.computed.clear()
    ask(1)
    assert not ask.computed  # The entry was mended.


def test_an_entry_under_another_name_is_not_used(ask, tmp_path):
    ask(1)
    ask(2)
    first, second = tmp_path.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0])
    first.write_bytes(contents[1])
    ask(1)
    ask(2)
    assert ask.computed == [1, 2, 1, 2]


def test_a_pickle_is_never_opened(ask, tmp_path):
    class Marking:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    ask(1)
    next(tmp_path.iterdir()).write_bytes(pickle.dumps(Marking()))
    ask(1)
    assert not (tmp_path / "ran").exists()


@posix
def test_what_others_could_have_written_is_not_trusted(ask, tmp_path, monkeypatch):
    ask(1)
    next(tmp_path.iterdir()).chmod(0o666)
    ask(1)
    ask(1)
    assert ask.computed == [1, 1]
    monkeypatch.setattr(os, "geteuid", lambda: tmp_path.stat().st_uid + 1)
    ask(1)
    assert ask.computed == [1, 1, 1]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_folder_is_mentioned_once(ask, tmp_path, monkeypatch, caplog, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    ask(1)
    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(os, "utime", refuse)
    for number in (1, 2, 3):
        ask(number)
    assert ask.computed == [1, 2, 3]
    assert len(list(tmp_path.iterdir())) == 1
    (message,) = caplog.messages
    assert os.strerror(code) in message


def test_a_file_in_place_of_the_folder_stops_nothing(ask, tmp_path):
    (tmp_path / "mine").write_text("kept")
    ask(1, folder=tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "kept"


def test_the_size_is_limited_and_what_is_in_use_stays(ask, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "LIMIT", 1_000_000)
    (tmp_path / "mine.fit").write_text("kept")
    for number in range(40):
        ask(number, 10_000)
        for entry in tmp_path.iterdir():  # A second passes.
            os.utime(entry, (entry.stat().st_mtime - 1,) * 2)
        ask(0, 10_000)
        assert sum(entry.stat().st_size for entry in tmp_path.iterdir()) <= cache.LIMIT
    ask(99, 200_000)  # larger than the whole cache
    ask(39, 10_000)
    ask(1, 10_000)
    assert ask.computed == [*range(40), 99, 1]
    assert (tmp_path / "mine.fit").exists()


@pytest.mark.parametrize("method", METHODS)
def test_every_methods_fit_is_kept_exactly(method, tmp_path, monkeypatch, assert_same):
    table = mcv.simulate("band", samples=40, taxa=6).table
    fresh = mcv.infer(table, method)
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path))
    mcv.infer(table, method)
    assert list(tmp_path.iterdir())
    monkeypatch.setattr(cache, "_store", lambda *_: pytest.fail("It was fitted again."))
    assert_same(mcv.infer(table, method), fresh)
