"""What all results share: how they were made, and saving."""

import io
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import mcvlib
from mcvlib._utils import archive
from mcvlib._utils.atomic import write_whole
from mcvlib.training.recipe import Recipe


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """The base of every result, such as a :class:`Network` or a :class:`Comparison`.

    Attributes:
        recipe: The recipe that it was made with; None for a result that was put together by hand.
        seed: The number that seeded every random choice, also if ``random_state`` was None.
        version: The version of mcvlib that made it.
    """

    recipe: Recipe | None = None
    seed: int | None = None
    version: str = field(default_factory=lambda: mcvlib.__version__)

    def save(self, path: str | Path) -> None:
        """Write the whole result to a zip of JSON and CSV files, which :func:`mcvlib.read` opens.

        Args:
            path: The file. One that is there is replaced, and only once the new one is complete.

        Example:
            >>> import tempfile
            >>> network = mcvlib.infer(mcvlib.load("twins"), "pearson", random_state=7)
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     network.save(f"{folder}/network.zip")
            ...     mcvlib.read(f"{folder}/network.zip").seed
            7
        """
        archive.dump(self, content := io.BytesIO())
        path = Path(path).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path.resolve(), content.getvalue())

    def made_with(self, recipe: Recipe, seed: int) -> Self:
        """A copy that records this recipe and seed, as do the results inside it."""

        def marked(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: marked(each) for key, each in value.items()}
            return value.made_with(recipe, seed) if isinstance(value, Result) else value

        parts = {each.name: marked(getattr(self, each.name)) for each in fields(self) if each.init}
        return replace(replace(self, **parts), recipe=recipe, seed=seed)
