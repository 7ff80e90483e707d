"""The values of a table: a DataFrame or, for a large table of mostly zeros, a sparse matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import faulty_cell, finite_values, text_ids

#: Up to this many cells (160 MB), sparse input is made dense, which is quicker to work with.
DENSE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Sparse:
    """A SciPy sparse array with the labels of a DataFrame."""

    matrix: Any
    index: pd.Index
    columns: pd.Index

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def T(self) -> Sparse:
        return Sparse(self.matrix.T, self.columns, self.index)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A DataFrame of pandas' sparse columns."""
        given = pd.DataFrame.sparse.from_spmatrix(self.matrix, self.index, self.columns)
        # pandas 3 shows what is not stored as NaN.
        columns = {name: each.array.fillna(0.0) for name, each in given.items()}
        return pd.DataFrame(columns, self.index, copy=False)


type Cells = pd.DataFrame | Sparse


def labelled(matrix: Any, index: Any, columns: Any) -> Cells:
    """Cells from a dense or sparse matrix, which is not copied if it can be kept as it is."""
    index, columns = pd.Index(index), pd.Index(columns)
    if not isinstance(matrix, np.ndarray):
        if len(index) * len(columns) > max(DENSE_CELLS, 2 * matrix.nnz):
            from scipy.sparse import csc_array

            return Sparse(csc_array(matrix, dtype=float), index, columns)
        matrix = matrix.toarray()
    return pd.DataFrame(matrix, index=index, columns=columns, dtype=float, copy=False)


def array(cells: Cells) -> Any:
    """The bare matrix, dense or sparse."""
    return cells.matrix if isinstance(cells, Sparse) else cells.to_numpy()


def dense(matrix: Any) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def stored(matrix: Any) -> np.ndarray:
    """Every value of a matrix, or at least every one that is not zero."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def cut(cells: Cells, rows: Any = slice(None), columns: Any = slice(None)) -> Cells:
    """Some rows and columns, by position or mask."""
    return labelled(array(cells)[:, columns][rows], cells.index[rows], cells.columns[columns])


def summed(cells: Cells, ids: pd.Index) -> Cells:
    """The sums of the columns that get the same new id."""
    from scipy.sparse import csc_array

    codes, distinct = pd.factorize(ids)
    member = csc_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    return labelled(array(cells) @ member, cells.index, distinct)


def side_by_side(parts: list[Cells], columns: pd.Index) -> Cells:
    """The columns of cells that have the same rows."""
    from scipy import sparse

    matrices = list(map(array, parts))
    if any(map(sparse.issparse, matrices)):
        return labelled(
            sparse.hstack(list(map(sparse.csc_array, matrices))), parts[0].index, columns
        )
    return labelled(np.hstack(matrices), parts[0].index, columns)


def has_sparse_columns(frame: pd.DataFrame) -> bool:
    return all(isinstance(dtype, pd.SparseDtype) for dtype in set(frame.dtypes))


def checked(cells: Cells, gaps: Any = False) -> Cells:
    """Floats under text ids. ``gaps`` says which columns, or whether all, may hold NaN."""
    if 0 in cells.shape:
        raise ValueError("The table is empty: it has {} samples and {} taxa.".format(*cells.shape))
    index = text_ids(cells.index, "sample", "the table")
    columns = text_ids(cells.columns, "taxon", "the table")
    if isinstance(cells, pd.DataFrame) and has_sparse_columns(cells) and not np.any(gaps):
        cells = from_sparse_columns(cells)
    if isinstance(cells, pd.DataFrame):
        return labelled(finite_values(cells, gaps), index, columns)
    matrix = cells.matrix
    if not np.isfinite(matrix.data).all():
        suspect = np.flatnonzero(~np.isfinite(matrix.sum(axis=0)))
        part = pd.DataFrame(matrix[:, suspect].toarray(), index, columns[suspect])
        allowed = part.isna() & np.broadcast_to(gaps, len(columns))[suspect]
        if (faulty := (~np.isfinite(part) & ~allowed).to_numpy()).any():
            raise faulty_cell(part, faulty)
        matrix = matrix.toarray()  # A sparse matrix holds no gaps, so none is taken for a zero.
    return labelled(matrix, index, columns)


def from_sparse_columns(frame: pd.DataFrame) -> Cells:
    """What sparse columns leave out is zero, although pandas 3 shows SciPy's zeros as NaN."""
    from scipy.sparse import csc_array

    columns = [column.array for _, column in frame.items()]
    if any(each.fill_value != 0 and pd.notna(each.fill_value) for each in columns):
        return frame.sparse.to_dense()
    starts = np.cumsum([0, *(each.npoints for each in columns)])
    values = np.concatenate([each.sp_values for each in columns], dtype=float)
    rows = np.concatenate([each.sp_index.indices for each in columns])
    return labelled(csc_array((values, rows, starts), frame.shape), *frame.axes)
