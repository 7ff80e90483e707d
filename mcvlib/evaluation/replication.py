"""Does a network hold in another cohort?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import bdtrc, ndtr

from mcvlib._utils.checks import counted, listing
from mcvlib._utils.parallel import workers
from mcvlib._utils.views import view
from mcvlib.evaluation.limits import check_size
from mcvlib.methods import METHODS, Latent, Method, Pearson, Step
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.tables.matching import counterparts
from mcvlib.tables.table import Table, as_table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import check_enough
from mcvlib.training.gradients import net_of
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE
from mcvlib.tuning.evidence import scorer
from mcvlib.tuning.paired import paired_difference

LEVEL = 0.05  #: of each edge's one-sided test, and of the test of all against chance
STRANGERS = (
    100  # taxa take the place of each end of each edge, which measures chance closely enough
)
HOLDS, UNCLEAR, REVERSED = "holds", "unclear", "reversed"


@dataclass(frozen=True, eq=False)
class Replication(Result):
    """How the edges of a network fare in samples that it never saw.

    Attributes:
        edges: The network's source, target, weight and sign, in its order; then the pair's
            ``correlation`` in the other cohort, the one-sided ``p`` for the same sign, whether it
            ``holds`` (p <= 0.05), and the ``outcome``: holds, unclear, reversed, or why it could
            not be tested.
        taxa: For each of the network's taxa: its label, its ``match`` in the other table, and
            whether that was found ``by`` id or lineage.
        cohort: The other table's name.
        samples: How many of its samples were used.
        chance: The share that would hold if one end of each edge were any other matched taxon.
        gain: The share of the held-out error there that the edges remove, beyond depth and the
            covariates, over the taxa that have a tested edge.
        gain_low: The lower end of its 95% interval.
        gain_high: The upper end.
        notes: How the other table was filtered and matched.
    """

    edges: pd.DataFrame
    taxa: pd.DataFrame
    cohort: str
    samples: int
    chance: float
    gain: float
    gain_low: float
    gain_high: float
    notes: tuple[str, ...]

    @property
    def tested(self) -> int:
        """The number of edges that could be tested."""
        return int(self.edges["p"].count())

    @property
    def held(self) -> int:
        """The number of edges that hold."""
        return int(self.edges["holds"].sum())

    @property
    def share(self) -> float:
        """The share of the tested edges that hold; NaN if none was tested."""
        return self.held / (self.tested or np.nan)

    @property
    def p(self) -> float:
        """How often so many would hold by chance, if they did so independently."""
        return float(bdtrc(self.held - 1, self.tested, self.chance)) if self.tested else np.nan

    @property
    def verdict(self) -> str:
        """The result in a few sentences."""
        where = f"{self.cohort} ({counted(self.samples, 'sample')})"
        if not self.tested:
            return f"The network has no edge that can be tested in {where}."
        lead = "The network replicates" if self.p <= LEVEL else "The network does not clearly hold"
        p = f"p = {self.p:.3f}" if self.p >= 0.001 else "p < 0.001"
        change = f"{'lower' if self.gain >= 0 else 'raise'} held-out error there by"
        low, high = sorted(np.copysign(1, self.gain) * np.array([self.gain_low, self.gain_high]))
        return (
            f"{lead} in {where}: {self.held:,} of {counted(self.tested, 'tested edge')} "
            f"hold{'s' * (self.held == 1)} ({self.share:.0%}), against {self.chance:.0%} by chance "
            f"({p}). The edges {change} {abs(self.gain):.1%} "
            f"(95% interval {low:.1%} to {high:.1%})."
        )

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return view(self.verdict, self.edges, self.notes, labels=self.taxa["label"])


def replicate(
    network: Network, other: Table | pd.DataFrame, *, recipe: str | Recipe | None = None
) -> Replication:
    """Test each edge of a network in another cohort, and the network as a whole.

    The other table is filtered and adjusted by itself: for its own depth, covariates and related
    samples. An edge holds if the pair's correlation there has the same sign, at one-sided
    p <= 0.05. That is the partial correlation behind q-values, or the plain one for a method that
    only correlates. For the gain, the edges stay fixed, and their slopes are cross-validated there.
    Both are net of as many hidden gradients as the network has, found afresh in that cohort.

    Args:
        network: A network from other samples than these.
        other: The second cohort. Taxa are matched by id, or else by a lineage that one taxon has
            on each side.
        recipe: By default, that of the network.

    Example:
        >>> import mcvlib as mcv
        >>> counts = mcv.simulate("band", samples=300, taxa=30).table.counts
        >>> found = replicate(mcv.infer(counts[:150]), counts[150:])
        >>> found.share > 0.8, found.chance < 0.1, found.gain_low > 0
        (True, True, True)
    """
    if not isinstance(network, Network):
        raise ValueError(f"replicate takes a network first, not {type(network).__name__}.")
    taxonomy, recipe = network.taxonomy.reindex(network.taxa.index), recipe or network.recipe
    samples, matches, on_table = matched(taxonomy, as_table(other), recipe or "adjusted")
    taxa = network.taxa[["label"]].join(matches)
    method = METHODS.get(network.method, Method)
    check_size(samples, [Pearson()], 1)

    edges = network.edges[["source", "target", "weight", "sign"]]
    place = pd.Series(samples.taxa.get_indexer(taxa["match"]), taxa.index)
    ends = [edges["source"], edges["target"]]
    a, b = (place[end].to_numpy() for end in ends)
    obstacles = {
        "no match there": np.any([taxa["match"][end].isna() for end in ends], axis=0),
        "set aside there": (a < 0) | (b < 0),
        "unsigned": edges["sign"].to_numpy() == 0,
    }
    tested = ~np.any([*obstacles.values()], axis=0)
    a, b, sign = a[tested], b[tested], edges["sign"].to_numpy()[tested]
    r, p = np.full((2, len(edges)), np.nan)
    chance = gain = margin = np.nan
    if tested.any():
        train = Training(samples)
        links = csr_array((np.ones(len(a)), (a, b)), shape=(train.taxa,) * 2)
        links += links.T
        hidden = min(len(network.gradients), Latent().gradient_counts(train)[-1])
        with workers(1):
            matrix, z_scores = scorer(
                net_of(train, hidden), direct=method.direct, ranked=method.ranked
            )
            gain, margin = _gain(train, links, hidden)
        r[tested], p[tested] = matrix[a, b], ndtr(-sign * z_scores(a, b))
        one, stranger, signs = _rewired(a, b, sign, np.sort(place[place >= 0]), links)
        held = ndtr(-signs * z_scores(one, stranger)) <= LEVEL
        chance = (held.sum() + LEVEL * STRANGERS) / (len(held) + STRANGERS)  # LEVEL, if few pairs

    outcomes = obstacles | {HOLDS: p <= LEVEL, REVERSED: p >= 1 - LEVEL}
    outcome = np.select([*outcomes.values()], [*outcomes], UNCLEAR)
    untested = pd.Series(outcome[~tested]).value_counts()
    notes = [f"Could not test {counted(n, 'edge')}: {why}." for why, n in untested.items()]
    return Replication(
        edges=edges.assign(correlation=r, p=p, holds=p <= LEVEL, outcome=outcome),
        taxa=taxa,
        cohort=samples.table.name,
        samples=len(samples),
        chance=float(chance),
        gain=gain,
        gain_low=gain - margin,
        gain_high=gain + margin,
        notes=(*notes, *on_table),
    ).made_with(samples.recipe, network.seed or 0)


def matched(
    taxonomy: pd.DataFrame, table: Table, recipe: str | Recipe
) -> tuple[Samples, pd.DataFrame, list[str]]:
    """What the filter keeps of the other table, these taxa's matches there, and notes on both."""
    theirs = table.taxonomy.reindex([*table.cells.columns, *table.variables])
    found, notes = counterparts(taxonomy, theirs)
    if found["match"].count() < 2:
        raise ValueError(
            f"{' '.join(notes)} The network has {listing(taxonomy.index, 3)}, and the other "
            f"table has {listing(theirs.index, 3)}. Give both tables a taxonomy, and collapse them "
            "to one rank."
        )
    samples = prepare(table, recipe=recipe)
    check_enough(samples.groups, what="The other table")
    return samples, found, [*notes, *table.notes, *samples.notes]


def _rewired(
    a: np.ndarray, b: np.ndarray, sign: np.ndarray, known: np.ndarray, links: csr_array
) -> tuple[np.ndarray, ...]:
    """Pairs that are no edges, each with one end and the sign of an edge."""
    strangers = known[:: 1 + len(known) // STRANGERS]
    one, signs = (np.repeat(each, len(strangers)) for each in (np.r_[a, b], np.r_[sign, sign]))
    stranger = np.tile(strangers, 2 * len(a))
    kept = (one != stranger) & (links[one, stranger] == 0)
    return one[kept], stranger[kept], signs[kept]


def _gain(train: Training, links: csr_array, hidden: int) -> tuple[float, float]:
    """The share of the linked taxa's held-out error that the links remove, and its margin."""
    linked, errors = np.diff(links.indptr) > 0, np.zeros((2, train.n))
    steps = [Step(np.nan, each, gradients=hidden) for each in (csr_array(links.shape), links)]
    for part, positions in train.inner:  # Every round of folds holds each row out once.
        held_out = train.samples.take(positions)
        rows, even = part.adjustment.view(held_out), part.adjustment.evener(held_out)
        for total, predictor in zip(errors, Latent().predictors(part, steps), strict=True):
            left = even(rows.z - predictor(rows))
            total[positions] += np.mean(left[:, linked] ** 2, axis=1)
    mean, _, margin = paired_difference(errors[0], errors[1], train.groups)
    scale = float(errors[0].mean()) + NEGLIGIBLE
    return mean / scale, margin / scale
