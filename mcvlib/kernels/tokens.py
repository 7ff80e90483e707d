"""Cutting delimited text into cells, and numbering the distinct ones."""

import numpy as np
from numba import njit

_NEWLINE, _SPACE, _QUOTE, _TAB = 10, 32, 34, 9
_ZERO, _NINE, _POINT, _MINUS, _PLUS, _E = 48, 57, 46, 45, 43, 101
_MANY_DECIMALS = 7


@njit(cache=True)
def number_cells(text: np.ndarray, delimiter: int, codes: np.ndarray, most: int) -> tuple:
    """Fill ``codes`` with a number for each cell of the bytes, which end in a newline.

    Returns where each line ends in ``codes``; the distinct cells as they were typed, each followed
    by a zero byte, of which the empty cell is the first; and the long decimals, a line each, which
    are numbered -1, -2, ... as they come, with their count. If there are over ``most`` distinct
    cells, a power of two, all are empty.
    """
    decimals, written, count = np.empty(len(text), np.uint8), 0, 0
    slots = np.zeros(2 * most, np.int32)  # a hash table of codes, with 0 for a free slot
    starts, sizes = np.zeros(most, np.int64), np.zeros(most, np.int64)
    single = np.zeros(256, np.int32)  # Most cells of a count table are one digit.
    zero = 0  # Most cells of a table of shares are 0.0.
    ends = [0][:0]
    known, cell, at = 1, 0, 0
    while at < len(text):
        start, code = at, single[text[at]]
        if code and (text[at + 1] == delimiter or text[at + 1] == _NEWLINE):
            at += 1
        elif (
            zero and _is_zero(text, at) and (text[at + 3] == delimiter or text[at + 3] == _NEWLINE)
        ):
            at, code = at + 3, zero
        else:
            at, code = _end_of_cell(text, at, delimiter), 0
            if at - start > _MANY_DECIMALS and _end_of_long_decimal(text, start) == at:
                for place in range(start, at):
                    decimals[written + place - start] = text[place]
                written += at - start + 1
                decimals[written - 1] = _NEWLINE
                count += 1
                code = -count
            elif at > start:
                slot = _slot(text, start, at - start, slots, starts, sizes)
                if not slots[slot]:
                    if known == most:
                        return np.zeros(0, np.int64), np.zeros(0, np.uint8), decimals[:0], 0
                    slots[slot], starts[known], sizes[known] = known, start, at - start
                    known += 1
                code = slots[slot]
                if at - start == 1:
                    single[text[start]] = code
                elif at - start == 3 and _is_zero(text, start):
                    zero = code
        codes[cell] = code
        cell += 1
        if text[at] == _NEWLINE:
            ends.append(cell)
        at += 1
    words, at = np.zeros(sizes.sum() + known, np.uint8), 0
    for code in range(known):
        words[at : at + sizes[code]] = text[starts[code] : starts[code] + sizes[code]]
        at += sizes[code] + 1
    return np.array(ends), words, decimals[:written], count


@njit(cache=True, inline="always")
def _is_zero(text: np.ndarray, at: int) -> bool:
    return text[at] == _ZERO and text[at + 1] == _POINT and text[at + 2] == _ZERO


@njit(cache=True, inline="always")
def _end_of_long_decimal(text: np.ndarray, at: int) -> int:
    """Where a number like -0.1234567 or 1.2345678e-05 ends; 0 if none starts here."""
    at += text[at] == _MINUS
    point = _end_of_digits(text, at)
    if text[point] != _POINT or not 0 < point - at < 20:
        return 0
    at = _end_of_digits(text, point + 1)
    if at - point <= _MANY_DECIMALS:
        return 0
    if text[at] | 32 == _E and (text[at + 1] == _MINUS or text[at + 1] == _PLUS):
        power, at = at + 2, _end_of_digits(text, at + 2)
        if at - power != 2:
            return 0
    return at


@njit(cache=True, inline="always")
def _end_of_digits(text: np.ndarray, at: int) -> int:
    while _ZERO <= text[at] <= _NINE:
        at += 1
    return at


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
