"""Recipes: the choices between a table of counts and a network, as plain data."""

from dataclasses import dataclass
from typing import Literal

TRANSFORMS = ("yeo-johnson", "log", "scale")


@dataclass(frozen=True)
class Recipe:
    """How a table is filtered, transformed and scored. The defaults are recipe ``adjusted``.

    Change one choice with :func:`dataclasses.replace`:

    >>> from dataclasses import replace
    >>> replace(RECIPES["adjusted"], min_prevalence=0.2).min_prevalence
    0.2

    Attributes:
        min_prevalence: Taxa present in a smaller share of the samples are set aside.
        min_depth: Samples with fewer reads than this share of the median are set aside.
        transform: Applied to each taxon before standard scaling; ``"scale"`` applies none.
        inside_folds: Fit the transform on training rows only, not on the whole table.
        depth: Find edges net of sequencing depth, and give depth to every predictor.
        reweight: Solve again with less penalty on strong edges (``lasso`` and ``ggm``).
        refit: Score a network by least squares on its edges, not by its own coefficients.
        step: Each level of the path is this share of the one before.
        floor: The path ends here, or 1 / (taxa - 1) higher when depth is taken out.
        stop_early: Leave the path once validation error has clearly turned upwards.
        cautious: Take the sparsest level that is almost as good as the best, and the empty
            network unless the best clearly beats it. Otherwise the least error wins.
        related: Find related samples, and weigh them as a mixed model would.
        screen: End the path where chance sets in, keep only edges that their q-values support, and
            leave out denser levels only on evidence.
        steady: Deal the inner folds by the samples' values, several times over in a small study, so
            that neither the seed nor the order of the rows changes a network.
        per_taxon: ``lasso`` tunes a penalty for each taxon, not one for all.
        likelihood: ``ggm`` is tuned by held-out likelihood, not by squared error.
    """

    min_prevalence: float = 0.1
    min_depth: float = 0.1
    transform: Literal["yeo-johnson", "log", "scale"] = "yeo-johnson"
    inside_folds: bool = True
    depth: bool = True
    reweight: bool = True
    refit: bool = True
    step: float = 0.87
    floor: float = 0.1
    stop_early: bool = True
    cautious: bool = True
    per_taxon: bool = False
    likelihood: bool = False
    related: bool = True
    screen: bool = True
    steady: bool = True

    def __post_init__(self) -> None:
        if self.transform not in TRANSFORMS:
            raise ValueError(f"transform must be one of {TRANSFORMS}, not {self.transform!r}.")
        for name in ("min_prevalence", "min_depth"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise ValueError(f"{name} is a share from 0 to 1 (0.1 for 10%), not {value!r}.")
        for name in ("step", "floor"):
            if not 0 < (value := getattr(self, name)) < 1:
                raise ValueError(f"{name} must lie between 0 and 1, not {value!r}.")
        if self.likelihood and self.depth:
            raise ValueError(
                "Values net of depth sum to about zero, so they have no likelihood. "
                "Set likelihood=False or depth=False."
            )

    @property
    def needs_counts(self) -> bool:
        """Whether any of these choices makes sense only for abundances."""
        return bool(
            self.depth or self.min_prevalence or self.min_depth or self.transform != "scale"
        )


RECIPES = {
    "adjusted": Recipe(),
    "paper": Recipe(
        min_prevalence=0,
        min_depth=0,
        inside_folds=False,
        depth=False,
        reweight=False,
        refit=False,
        step=0.9,
        floor=0.01,
        stop_early=False,
        cautious=False,
        likelihood=True,
        related=False,
        screen=False,
        steady=False,
    ),
    "continuous": Recipe(min_prevalence=0, min_depth=0, transform="scale", depth=False, floor=0.02),
}


def as_recipe(recipe: str | Recipe) -> Recipe:
    """The recipe with this name, or the recipe itself."""
    if isinstance(recipe, Recipe):
        return recipe
    if not isinstance(recipe, str) or recipe not in RECIPES:
        raise ValueError(f"Unknown recipe {recipe!r}. Use {', '.join(RECIPES)} or a Recipe.")
    return RECIPES[recipe]
