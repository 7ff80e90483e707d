"""A methods paragraph, from the settings that a run really had."""

import inspect
from typing import Any

import numpy as np

from mcvlib._utils.checks import counted
from mcvlib.app.report.findings import Findings
from mcvlib.app.series.settings import AUTO
from mcvlib.evaluation import confidence
from mcvlib.evaluation.comparison import MARGIN
from mcvlib.evaluation.replication import LEVEL
from mcvlib.methods import METHODS, Method
from mcvlib.topology.keystones import HIGH_PI, HIGH_ZI
from mcvlib.topology.measures import HUB_DEGREE, HUB_DEVIATIONS, HUB_Q, HUB_SEEN
from mcvlib.training.depth import OFTEN_ABSENT
from mcvlib.training.folds import INNER_FOLDS, inner_fold_count
from mcvlib.tuning.choice import GAIN_KEPT
from mcvlib.words import joined, sentence, title

SUBSAMPLES = inspect.signature(confidence.edge_confidence).parameters["subsamples"].default
_TRANSFORMS = {
    "yeo-johnson": "Yeo-Johnson transformed and standardised",
    "log": "log-transformed and standardised",
    "scale": "standardised",
}


def methods_paragraph(findings: Findings, record: dict[str, Any]) -> str:
    """Text for a manuscript. ``record`` is the content of run.json."""
    parameters = record["parameters"]
    opening = (
        f"Co-occurrence networks were inferred with mcvlib {record['versions']['mcvlib']} (recipe "
        f"{parameters['recipe']}, seed {record['seed']}), which builds on the cross-validation of "
        "Agyapong, Propster, Marks and Hocking (2023, arXiv:2309.15225)."
    )
    parts = _data(findings, parameters), _network(findings), _evaluation(findings, parameters)
    return " ".join([opening, *(each for part in parts for each in part)])


def _data(findings: Findings, parameters: dict[str, Any]) -> list[str]:
    samples = findings.samples
    table, recipe, said = samples.table, samples.recipe, []
    if parameters["select"]:
        said.append(f"Samples were selected by {joined(parameters['select'])}.")
    if parameters["exclude"]:
        said.append(f"Taxa matching {joined(parameters['exclude'])} were excluded.")
    if parameters["rank"]:
        said.append(f"Taxa were taken at the rank of {parameters['rank']}.")
    filters = [
        *[f"samples below {100 * recipe.min_depth:g}% of the median depth"]
        * bool(recipe.min_depth),
        *[f"taxa present in under {100 * recipe.min_prevalence:g}% of samples"]
        * bool(recipe.min_prevalence),
        "constant taxa",
        *["unassigned bins"] * bool(table.unassigned),
    ]
    rows, columns = table.shape
    said.append(
        f"Setting aside {joined(filters)} left {len(samples):,} of {rows:,} samples and "
        f"{len(samples.taxa):,} of {columns:,} taxa."
    )
    where = "within each training set" if recipe.inside_folds else "on the whole table"
    said.append(f"For prediction, each taxon was {_TRANSFORMS[recipe.transform]} {where}.")
    depth = "sequencing depth (a weighted mean of a sample's transformed values)"
    if nuisance := [*[depth] * recipe.depth, *table.covariates]:
        scale = "these values"
        if own := METHODS[findings.network.method].scale:
            scale = own
            nuisance = [*["the number of reads"] * recipe.depth, *table.covariates]
        elif METHODS[findings.network.method].ranked:
            scale = "their ranks"
        elif recipe.depth:
            scale += f" (normal scores for taxa absent from over {OFTEN_ABSENT:.0%} of samples)"
        said.append(f"Associations were estimated on {scale}, net of {joined(nuisance)}.")
    found = bool(samples.kin and samples.kin.found.nnz)
    related = [
        *[f"shared a {table.groups}"] * bool(table.groups),
        *[f"lay close in {table.time}"] * bool(table.time and samples.kin),
        *["were far more alike than the rest"] * found,
    ]
    if related:
        weighed = "were weighed by a mixed model for each taxon, and " * bool(samples.kin)
        groups = counted(len(np.unique(samples.groups)), "group")
        said.append(f"Samples that {' or '.join(related)} {weighed}stayed in one fold ({groups}).")
    return said


def _network(findings: Findings) -> list[str]:
    network, recipe = findings.network, findings.samples.recipe
    method = METHODS[network.method]()
    value = f" ({network.level:.3g})" if np.isfinite(network.level) else ""
    folds = inner_fold_count(findings.samples.groups, INNER_FOLDS)
    scored = network.criterion
    if recipe.refit and scored == Method().criterion(recipe):
        inputs = [
            "its neighbours",
            *["the covariates"] * bool(findings.samples.table.covariates),
            *["the mean of the other taxa"] * recipe.depth,
        ]
        scored += f" of predicting each taxon by {method.refit_word} on {joined(inputs)}"
    said = [
        f"The network was inferred on all kept samples by {method.describe(recipe)}.",
        f"Its {method.level_word}{value} was chosen by {folds}-fold cross-validation, "
        f"on the {scored}.",
    ]
    if recipe.cautious and method.screened(recipe):
        said.append(
            f"The rule was to take the sparsest network that kept {GAIN_KEPT:.0%} of the gain of "
            "every denser one with a standard error to spare, less the edges that their q-values "
            "did not support, or no edges if neither the error nor the best pairs showed any."
        )
    elif recipe.cautious:
        said.append(
            f"The rule was to take the sparsest network with at least {GAIN_KEPT:.0%} of the "
            "largest gain over the empty network whose 95% interval excluded zero, or no edges if "
            "there was no such gain."
        )
    if network.edges.empty:
        return [*said, "The resulting network had no edges."]
    units = "groups" if findings.samples.table.groups else "samples"
    return [
        *said,
        f"An edge's weight is {method.weight}.",
        f"Its q-value (Benjamini-Hochberg over all pairs, weighted by sign and shared taxonomy) is "
        f"for the null of {'no direct link' if method.direct else 'no correlation'}.",
        f"Each edge's selection frequency and sign agreement were measured over {SUBSAMPLES} "
        f"subsamples, each of {confidence.SHARE:.0%} of the {units}.",
        "Modules were found by the Louvain method, ignoring negative edges.",
        f"Hubs were taxa with at least {HUB_DEGREE} edges and a degree {HUB_DEVIATIONS} or more "
        f"standard deviations above the mean of the linked taxa, counting edges with q <= {HUB_Q}, "
        f"and seen in at least {HUB_SEEN} samples.",
    ]


def _evaluation(findings: Findings, parameters: dict[str, Any]) -> list[str]:
    comparison = findings.comparison
    methods = [title(name) for name in comparison.summary.index]
    said = [
        sentence(
            f"{joined(methods)} were compared by mean squared error on the same "
            f"{comparison.assignment.nunique()} test folds, with tuning nested in each training "
            "set and 95% intervals from paired differences."
        )
    ]
    if parameters["method"] == AUTO:
        said.append(
            "By a rule fixed beforehand, the LASSO was to be reported unless another method for "
            f"direct links had edges and over {MARGIN:.0%} less error, with an interval that "
            "excluded zero."
        )
    if len(findings.network.edges):
        said.append(
            "Centralities ignored the signs of edges. Roles among modules followed Guimerà and "
            f"Amaral (2005), with bounds of {HIGH_ZI} for Zi and {HIGH_PI} for Pi."
        )
    if replication := findings.replication:
        said.append(
            f"Edges were tested in a second cohort of {replication.samples:,} samples, filtered "
            f"and adjusted by itself, for the same sign at one-sided p <= {LEVEL}."
        )
    if conditions := findings.conditions:
        said.append(
            f"For each value of {conditions.column} ({joined([*conditions.networks])}), a network "
            "was inferred from its own samples, at a level shared by all. Whether the taxa's "
            f"correlations differ between them was tested on {conditions.summary['tested'].sum():,}"
            f" samples, with {len(conditions.null):,} permutations of the labels."
        )
    return said
