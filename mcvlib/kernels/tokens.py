"""Cutting delimited text into cells, and numbering the distinct ones."""

import numpy as np
from numba import njit

_NEWLINE, _SPACE, _QUOTE, _TAB = 10, 32, 34, 9


@njit(cache=True)
def number_cells(text: np.ndarray, delimiter: int, codes: np.ndarray, most: int) -> tuple:
    """Fill ``codes`` with a number for each cell of the bytes, which end in a newline.

    Returns where each line ends in ``codes``, and the distinct cells as they were typed, each
    followed by a zero byte; the empty cell is the first. If there are over ``most`` of them, a
    power of two, both are empty.
    """
    slots = np.zeros(2 * most, np.int32)  # a hash table of codes, with 0 for a free slot
    starts, sizes = np.zeros(most, np.int64), np.zeros(most, np.int64)
    single = np.zeros(256, np.int32)  # Most cells of a count table are one digit.
    ends = [0][:0]
    known, cell, at = 1, 0, 0
    while at < len(text):
        start, code = at, single[text[at]]
        if code and (text[at + 1] == delimiter or text[at + 1] == _NEWLINE):
            at += 1
        else:
            at, code = _end_of_cell(text, at, delimiter), 0
            if at > start:
                slot = _slot(text, start, at - start, slots, starts, sizes)
                if not slots[slot]:
                    if known == most:
                        return np.zeros(0, np.int64), np.zeros(0, np.uint8)
                    slots[slot], starts[known], sizes[known] = known, start, at - start
                    known += 1
                code = slots[slot]
                if at - start == 1:
                    single[text[start]] = code
        codes[cell] = code
        cell += 1
        if text[at] == _NEWLINE:
            ends.append(cell)
        at += 1
    words, at = np.zeros(sizes.sum() + known, np.uint8), 0
    for code in range(known):
        words[at : at + sizes[code]] = text[starts[code] : starts[code] + sizes[code]]
        at += sizes[code] + 1
    return np.array(ends), words


@njit(cache=True, inline="always")
def _end_of_cell(text: np.ndarray, at: int, delimiter: int) -> int:
    """Delimiters within a cell's opening quotes do not end it. Two quotes stand for one."""
    while text[at] == _SPACE and delimiter != _TAB:
        at += 1
    while text[at] == _QUOTE:
        at += 1
        while text[at] != _QUOTE and at < len(text) - 1:
            at += 1
        at = min(at + 1, len(text) - 1)
    while text[at] != delimiter and text[at] != _NEWLINE:
        at += 1
    return at


@njit(cache=True, inline="always")
def _slot(
    text: np.ndarray,
    start: int,
    size: int,
    slots: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
) -> int:
    """The slot that holds this cell's code, or else the free one where it belongs."""
    mixed = 0
    for at in range(start, start + size):
        mixed = (mixed ^ text[at]) * 1099511628211  # the prime of the FNV hash
    slot = (mixed ^ (mixed >> 32)) & (len(slots) - 1)
    while slots[slot]:
        code, same = slots[slot], 0
        if sizes[code] == size:
            while same < size and text[starts[code] + same] == text[start + same]:
                same += 1
        if same == size:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot
