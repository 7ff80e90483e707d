"""What is learnt from training rows before any method runs: transforms, depth and covariates."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mcvlib.training.depth import net_of_depth
from mcvlib.training.kinship import Modes
from mcvlib.training.samples import Samples
from mcvlib.training.transform import Scaler, less, rank, regress_out


class Rows(NamedTuple):
    """Samples on a training set's scale, centred on its means."""

    z: np.ndarray  #: samples x taxa, transformed
    nuisance: np.ndarray  #: the covariates, then the sum of z over each block that has a depth
    home: np.ndarray  #: taxa x nuisance columns: the weight of each taxon in each

    def blind(self, j: int) -> np.ndarray:
        """The nuisance columns without taxon j, which may therefore predict it."""
        return self.nuisance - np.outer(self.z[:, j], self.home[j])

    def baseline(self, slopes: np.ndarray) -> np.ndarray:
        """Samples x taxa: ``blind(j) @ slopes[j]`` for every taxon j."""
        own = -(slopes * self.home).sum(axis=1).astype(self.z.dtype)
        return less(self.z * own, self.nuisance, -slopes.T)

    def with_sums(self, weights: np.ndarray) -> Rows:
        """With a further nuisance column for each of these weighted sums of the taxa."""
        nuisance = np.hstack([self.nuisance, self.z @ weights])
        return Rows(self.z, nuisance, np.hstack([self.home, weights]))


class Adjustment:
    """The one meaning of "net of depth and covariates", fitted on some samples.

    Columns come in blocks, one for each table. A block has its own transform, and its own depth
    or none. Networks, forests and the test of conditions read :meth:`residuals`. Predictors read
    :meth:`view`, which leaves depth in and supplies a measure of it that is blind to each cell.

    **The correction for depth.** After the transform, taxon j of a sample is
    z[j] = b[j] d + x[j],  where d is the sample's depth and x the biology, with covariance S.
    Depth is not known, so it is measured by a weighted mean of the taxa,  m = w'z = d + w'x
    (scaled so that w'b = 1). The weights  w = inv(S) b / (b' inv(S) b)  make the chance part w'x
    vary least, with variance  v = w'Sw,  and give it the covariance  Sw = vb  with the taxa.
    The slope of z[j] on m is then b[j] exactly, the residuals are  x - b w'x,  and their
    covariance is  S - v bb'.  So removing depth takes  own[j] own[k]  from the covariance of
    taxa j and k, where  own = b sqrt(v).  Correlations add it back.

    **Related samples** are then weighed as :class:`~mcvlib.training.kinship.Modes` explains.

    Attributes:
        rows: The training rows, as :meth:`view` gives them.
        covariates: Their standardised covariates. Gaps have the training mean.
    """

    def __init__(self, samples: Samples) -> None:
        self._samples, self._taxa = samples.bare(), len(samples.taxa)
        self._scalers = samples.scalers or samples.fit_scalers()
        self._design = Scaler(samples.design)
        depth = samples.recipe.depth
        self._sequenced = [k for k, block in enumerate(samples.blocks) if block.depth and depth]
        self._z = self._scaled(samples.values)  # with the unassigned bins
        self._centre = self._z.mean(axis=0)
        self.rows = self._rows(self._z, samples.design)
        self._modes = samples.kin and Modes(samples.kin)
        self._found: dict[bool, tuple] = {}
        self.covariates = self.rows.nuisance[:, : samples.design.shape[1]]

    def view(self, samples: Samples) -> Rows:
        """Other samples on this scale."""
        return self._rows(self._scaled(samples.values), samples.design)

    def residuals(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Each taxon, or its ranks, net of depth, covariates and kinship; and ``own``, by block."""
        if ranked not in self._found:
            self._found[ranked] = self._residuals(ranked)
        return self._found[ranked][:2]

    def _residuals(self, ranked: bool) -> tuple[np.ndarray, np.ndarray, Any]:
        """Also how strong kinship is."""
        samples, parts, terms = self._samples, [], [self.covariates]
        own = np.zeros((len(samples.blocks), len(samples.columns)))
        for k, columns in enumerate(samples.block_columns):
            values, z = samples.values[:, columns], self._z[:, columns]
            if k in self._sequenced:
                left, own[k, columns], depth = net_of_depth(
                    values, z, self.covariates, ranked=ranked
                )
                terms.append(depth[:, None])
            else:
                left = regress_out(rank(z) if ranked else z, self.covariates)
            parts.append(left)
        left, mix = self._joined(parts)[:, : self._taxa], None
        if self._modes:
            models, mix = self._modes.fit(left)
            left = self._modes.whitened(left, models, np.hstack(terms))
        return left, own[:, : self._taxa], mix

    def evener(self, samples: Samples | None = None) -> Callable[[np.ndarray], np.ndarray]:
        """A function that takes kinship out of samples x columns, for these or the training rows.

        Least squares on what it returns is generalised least squares.
        """
        modes = self._modes if samples is None else samples.kin and Modes(samples.kin)
        if not (modes and self._modes):
            return np.asarray
        self.residuals()
        return partial(modes.evened, mix=self._found[False][2])

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        blocks = zip(self._scalers, self._samples.block_columns, strict=True)
        return self._joined([scaler(values[:, columns]) for scaler, columns in blocks])

    def _joined(self, parts: list[np.ndarray]) -> np.ndarray:
        if len(parts) == 1:
            return parts[0]
        return np.hstack(parts)[:, np.argsort(np.concatenate(self._samples.block_columns))]

    def _rows(self, z: np.ndarray, design: np.ndarray) -> Rows:
        z -= self._centre
        member = self._samples.block[:, None] == self._sequenced
        home = np.hstack([np.zeros((self._taxa, design.shape[1])), member[: self._taxa]])
        totals = [z.sum(axis=1, where=each, dtype=float)[:, None] for each in member.T]
        return Rows(z[:, : self._taxa], np.hstack([self._design(design), *totals]), home)
