"""What a run found, and how to say it."""

from dataclasses import dataclass

from mcvlib._utils.checks import counted
from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.conditions import Conditions
from mcvlib.methods import METHODS, Method
from mcvlib.network import Network
from mcvlib.training.samples import Samples

REPRODUCIBLE = 0.8  #: the selection frequency from which the report calls an edge reproducible


def title(method: str) -> str:
    """A method's name within a sentence."""
    return METHODS.get(method, Method).title or method


def joined(words: list[str]) -> str:
    """Words as a list in a sentence.

    >>> joined(["a", "b", "c"]), joined(["a"])
    ('a, b and c', 'a')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(words: str) -> str:
    """With a capital at the start, and the rest as it is."""
    return words[:1].upper() + words[1:]


@dataclass(frozen=True, eq=False)
class Findings:
    """The results that a report shows.

    Attributes:
        samples: The table, and what the filter kept of it.
        network: The headline network, with the columns of ``edge_confidence``.
        comparison: The methods compared, ``depth`` among them.
        conditions: The conditions compared, if any were.
        left_out: Sentences on analyses that were not done.
    """

    samples: Samples
    network: Network
    comparison: Comparison
    conditions: Conditions | None = None
    left_out: tuple[str, ...] = ()

    @property
    def reproducible(self) -> int:
        """The number of edges that most subsamples select again."""
        return int((self.network.edges["frequency"] >= REPRODUCIBLE).sum())

    @property
    def on_network(self) -> str:
        """The headline network in a sentence or two."""
        edges, taxa, name = self.network.edges, len(self.network.taxa), title(self.network.method)
        if edges.empty:
            return sentence(f"{name} finds no edges among {taxa:,} taxa: the network is empty.")
        kinds = {"positive": 1, "negative": -1, "unsigned": 0}
        counts = {kind: int((edges["sign"] == sign).sum()) for kind, sign in kinds.items()}
        signs = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return sentence(
            f"{name} finds {counted(len(edges), 'edge')} among {taxa:,} taxa ({signs}), of which "
            f"{self.reproducible:,} come{'s' * (self.reproducible == 1)} back in at least "
            f"{REPRODUCIBLE:.0%} of subsamples."
        )

    @property
    def on_methods(self) -> str:
        """Which method predicts best, and by how much over depth alone."""
        comparison = self.comparison
        best, *tied = comparison.contenders
        baseline = "depth and the covariates" if self.samples.table.covariates else "depth alone"
        if not self._a_network_leads:
            plain = baseline if "depth" in (best, *tied) else title("featureless")
            return f"No network predicts held-out samples clearly better than {plain}."
        pair = comparison.differences.set_index(["method", "other"]).loc[("depth", best)]
        gain, low, high = pair[["difference", "low", "high"]] / comparison.summary["mse"]["depth"]
        lead = sentence(
            f"{title(best)} predicts held-out samples best, with {gain:.1%} less error than "
            f"{baseline} (95% interval {low:.1%} to {high:.1%})."
        )
        if not tied:
            return f"{lead} It is clearly ahead of every other method."
        rivals = f"{joined([*map(title, tied)])} {'is' if len(tied) == 1 else 'are'}"
        return f"{lead} There is no clear winner: {rivals} within the margin of error."

    @property
    def answer(self) -> list[str]:
        """What the report leads with."""
        on_conditions = [self.conditions.verdict] if self.conditions else []
        on_methods = self.on_methods
        if self.network.method not in self.comparison.contenders and self._a_network_leads:
            # A wide interval can keep a method in contention with more error than the headline.
            summary = self.comparison.summary
            ahead = summary["mse"] < summary["mse"].get(self.network.method, float("inf"))
            edges = summary.loc[ahead & summary.index.isin(self.comparison.contenders), "edges"]
            pick = edges.idxmin()
            why = ", the sparsest of those that beat it" * (len(edges) > 1)
            on_methods += (
                f" {sentence(title(self.network.method))} is behind. For the network of "
                f"{title(pick)}{why}, run again with --method {pick}."
            )
            if not METHODS.get(pick, Method).direct:
                on_methods += " It need not be truer: a correlation also links taxa indirectly."
        return [self.on_network, on_methods, *on_conditions]

    @property
    def _a_network_leads(self) -> bool:
        return not {"depth", "featureless"} & set(self.comparison.contenders)

    @property
    def limits(self) -> list[str]:
        """What this result cannot show, from the general to the particular."""
        samples, recipe, table = self.samples, self.samples.recipe, self.samples.table
        limits = [
            "Edges are associations, not interactions. Two taxa may rise together because both "
            "follow diet, site or anything else that was not adjusted for."
        ]
        if not table.groups:
            limits.append(
                "Samples were taken to be independent. If a subject gave several, give that "
                "column as the groups; otherwise errors look too low and false edges appear."
            )
        if recipe.depth:
            limits.append(
                "If half of the taxa truly rise and fall together, that looks like sequencing "
                "depth and is taken out with it."
            )
        elif recipe.needs_counts:
            limits.append(
                "This recipe does not take out sequencing depth. On reads of uneven depth it "
                "links taxa that are independent; recipe adjusted does not."
            )
        if recipe.refit:
            limits.append(
                "The score favours sparse networks, so weak edges are missed: the absence of an "
                "edge is no evidence of independence."
            )
        limits.append("Errors from different recipes or filters cannot be compared.")
        particular = (*self.network.notes, *map(sentence, self.comparison.notes), *self.left_out)
        return [*limits, *dict.fromkeys(note for note in particular if note not in samples.notes)]
