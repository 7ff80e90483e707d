"""What a run found, and how to say it."""

from dataclasses import dataclass

import pandas as pd

from mcvlib import words
from mcvlib._utils.checks import counted
from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.conditions import CLOSEST, Conditions
from mcvlib.evaluation.replication import Replication
from mcvlib.methods import METHODS, Method
from mcvlib.network import Network
from mcvlib.training.samples import Samples
from mcvlib.tuning.evidence import FOUND_Q
from mcvlib.words import REPRODUCIBLE, joined, sentence, title

FRAGILE = 0.25  #: with a smaller share of reproducible edges, a network is mostly unsteady
MUCH_FALSE = 1 / 3  #: with a larger share of false edges, there is one for every two true ones


@dataclass(frozen=True, eq=False)
class Findings:
    """The results that a report shows.

    Attributes:
        samples: The table, and what the filter kept of it.
        network: The headline network, with the columns of ``edge_confidence``.
        comparison: The methods compared, ``depth`` among them.
        conditions: The conditions compared, if any were.
        left_out: Sentences on analyses that were not done.
        replication: The headline network in a second cohort, if one was given.
    """

    samples: Samples
    network: Network
    comparison: Comparison
    conditions: Conditions | None = None
    left_out: tuple[str, ...] = ()
    replication: Replication | None = None

    @property
    def reproducible(self) -> int:
        """The number of edges that most subsamples select again."""
        return int((self.network.edges["frequency"] >= REPRODUCIBLE).sum())

    @property
    def labels(self) -> pd.Series:
        """A label for every node, and for every taxon that was set aside."""
        return self.network.taxa["label"].combine_first(self.samples.table.labels)

    @property
    def rivals(self) -> dict[str, Network]:
        """The networks of the other methods, baselines aside."""
        return {
            name: network
            for name, network in self.comparison.networks.items()
            if name != self.network.method and not METHODS.get(name, Method).baseline
        }

    @property
    def baseline(self) -> str:
        """What a network has to beat, in words."""
        return "depth and the covariates" if self.samples.table.covariates else "depth alone"

    @property
    def doubts(self) -> list[str]:
        """Why the network as a whole is in doubt, each as a clause."""
        doubts = []
        if words.gain_interval(self.comparison, self.network.method)[1] <= 0:
            doubts.append(f"they do not clearly predict better than {self.baseline}")
        if self.network.false_share > MUCH_FALSE:
            doubts.append(f"about {self.network.false_share:.0%} of them may be false")
        if 2 * len(words.causes(self.network)) > len(self.network.edges):
            doubts.append("most of them can be put down to something that both taxa follow")
        if self.reproducible < FRAGILE * len(self.network.edges):
            doubts.append("few of them come back in most subsamples")
        return doubts

    @property
    def doubtful(self) -> bool:
        """Whether the network offers leads at best."""
        return self.network.edges.empty or bool(self.doubts)

    @property
    def verdict(self) -> str:
        """How far the network can be trusted, in a sentence."""
        if self.network.edges.empty:
            return "These samples support no edge. That does not show that there are none."
        doubts, sure = self.doubts, (self.network.edges["q"] <= FOUND_Q).sum()
        if len(doubts) == 1 and self.network.false_share > MUCH_FALSE and sure:
            return (
                f"The edges predict held-out samples, but {doubts[0]}: rely on the {sure:,} with "
                f"q <= {FOUND_Q}."
            )
        if doubts:
            return f"Treat these edges as leads to confirm, not as findings: {'; '.join(doubts)}."
        return "The network as a whole holds up on held-out samples. Single edges may not."

    @property
    def on_network(self) -> str:
        """The headline network, and how sturdy its edges are."""
        network = self.network
        said = [words.network(network), words.false_edges(network)]
        if network.edges.empty:
            return " ".join([*said, "The report lists the likeliest pairs, as leads."])
        return " ".join([*said, words.confidence(network)])

    @property
    def on_hubs(self) -> str:
        """The hubs, and whether they were seen often enough to be believed."""
        return words.hubs(self.network, len(self.samples))

    @property
    def on_condition_edges(self) -> str:
        """What the table of the conditions' pairs holds, after its file's name."""
        assert self.conditions
        taxa = len(next(iter(self.conditions.networks.values())).taxa)
        listed, pairs = len(self.conditions.edges), taxa * (taxa - 1) // 2
        if listed == pairs:
            return f"has the correlations of all {counted(pairs, 'pair')} that were tested."
        return (
            f"has the correlations of {listed:,} of the {pairs:,} pairs that were tested: those "
            f"that differ or are an edge in some condition, and the {CLOSEST} nearest to differing."
        )

    @property
    def on_methods(self) -> str:
        """Which method predicts best, and by how much over depth alone."""
        comparison = self.comparison
        best, *tied = comparison.contenders
        if not self._a_network_leads:
            plain = self.baseline if "depth" in (best, *tied) else title("featureless")
            return f"No network predicts held-out samples clearly better than {plain}."
        gain, low, high = words.gain_interval(comparison, best)
        lead = sentence(
            f"{title(best)} predicts held-out samples best, with {gain:.1%} less error than "
            f"{self.baseline} (95% interval {low:.1%} to {high:.1%})."
        )
        if not tied:
            return f"{lead} It is clearly ahead of every other method."
        rivals = f"{joined(map(title, tied))} {'is' if len(tied) == 1 else 'are'}"
        return f"{lead} There is no clear winner: {rivals} tied with it."

    @property
    def answer(self) -> list[str]:
        """What the report leads with: the verdict, then a paragraph for each finding."""
        network, comparison = self.network, self.comparison
        found = [self.on_network]
        if len(network.edges) and network.nodes["hub"].any():
            found.append(self.on_hubs)
        if len(network.gradients):
            found.append(words.gradients(network))
        if len(words.causes(network)):
            found.append(words.explained(network))
        scores = [self.on_methods, *[self.on_choice] * self._a_network_leads]
        if len(network.edges) and (network.method != comparison.best or not self._a_network_leads):
            scores.insert(0, words.against_depth(comparison, network.method, self.baseline))
        further = [each.verdict for each in (self.replication, self.conditions) if each]
        cautions = [*self.samples.on_kin, *self._on_this_network]
        paragraphs = [self.verdict, *map(" ".join, (found, cautions, scores)), *further]
        return [paragraph for paragraph in paragraphs if paragraph]

    @property
    def _on_this_network(self) -> list[str]:
        """Its own notes, less those on the filter and the one that repeats the verdict."""
        own = (note for note in self.network.notes if note not in self.samples.notes)
        return [note for note in own if not note.startswith("The network is empty")]

    @property
    def on_choice(self) -> str:
        """Why the headline is this method; or, if another was asked for, what the rule picks."""
        comparison, choice = self.comparison, self.comparison.choice
        if self.network.method != choice:
            edges = counted(comparison.summary.loc[choice, "edges"], "edge")
            return (
                f"This report shows {title(self.network.method)}, as was asked. "
                f"{comparison.reason} Its network of {edges} is in edges_{choice}.csv."
            )
        if choice in comparison.contenders or METHODS.get(comparison.best, Method).direct:
            return comparison.reason
        return f"{comparison.reason} A correlation is passed over: it also links taxa indirectly."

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
        if samples.kin is None and not table.groups:
            limits.append(
                "Samples were taken to be independent. Where they are related in a way that the "
                "table does not show, errors look too low and false edges appear."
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
        particular = (*map(sentence, self.comparison.notes), *self.left_out)
        return [*limits, *dict.fromkeys(note for note in particular if note not in samples.notes)]
