"""What the codes of a grid stand for."""

import io
import itertools
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

_PADDING = " \t\n\u2009\u200b\u202f\u3000\ufeff"


class Vocabulary:
    """Indexed by a code, or an array of them, it gives the words.

    The codes 0, 1, ... are the ``distinct`` words. Long decimals seldom repeat, so in a large file
    they have the codes -1, -2, ... and stay bytes, a line each, unless they are asked for as words.
    """

    def __init__(self, padded: list[str], decimals: bytes = b"", count: int = 0) -> None:
        self.padded, self._decimals, self._count = padded, decimals, count
        stripped = map(str.strip, padded, itertools.repeat(_PADDING))
        self.distinct = np.fromiter(stripped, object, len(padded))

    def __len__(self) -> int:
        return len(self.distinct) + self._count

    def __getitem__(self, codes: Any) -> Any:
        if not self._count or np.min(codes, initial=0) == 0:
            return self.distinct[codes]
        flat = np.ravel(codes)
        words, lines = self.distinct[flat.clip(min=0)], -1 - flat[flat < 0]
        spans = zip(self._starts[lines].tolist(), self._starts[lines + 1].tolist(), strict=True)
        words[flat < 0] = [self._decimals[start : end - 1].decode() for start, end in spans]
        return words.reshape(np.shape(codes))[()]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.append(0, np.flatnonzero(np.frombuffer(self._decimals, np.uint8) == 10) + 1)

    def decimals(self) -> np.ndarray:
        """The long decimals as floats, from the lowest code up to -1."""
        column = pd.read_csv(io.BytesIO(self._decimals), header=None, dtype=float, na_filter=False)
        return column[0].to_numpy()[::-1]
