"""From a batch's options and YAML grid to the settings of each run."""

from collections.abc import Mapping
from dataclasses import fields
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml

from mcvlib.app.series.settings import NAMES, PLACES, Settings, refuse_unknown, texts

MOST_RUNS = 1000
_LISTS = {each.name for each in fields(Settings) if each.metadata["read"] is texts}


class _TextLoader(yaml.BaseLoader):
    """Keeps values as typed (007, no, 1.10), and refuses a key that is given twice."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise yaml.YAMLError(f"{key} is given twice; list its values as {key}: [a, b]")
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value


def expand(options: Mapping[str, Any], grid: str | None = None) -> list[Settings]:
    """Every combination of the listed values, block by block, each with the shared options."""
    if not grid and "dataset" not in options:
        raise ValueError("Name the data sets to run, or give a --grid.")
    runs: list[Settings] = []
    for block in _blocks(Path(grid).expanduser()) if grid else [{}]:
        refuse_unknown(block, NAMES)
        for name in block:
            if name in PLACES or name in options:
                why = "holds for the whole batch" if name in PLACES else "is also in the command"
                raise ValueError(f"The grid sets {name}, which {why}. Give it only in the command.")
        merged = {**options, **block}
        choices = [_choices(name, value) for name, value in merged.items()]
        if len(runs) + prod(map(len, choices)) > MOST_RUNS:
            raise ValueError(f"The grid makes over {MOST_RUNS:,} runs. Split it into batches.")
        runs += [Settings(**dict(zip(merged, each, strict=True))) for each in product(*choices)]
    return list(dict.fromkeys(runs))


def _blocks(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        raise ValueError(f"There is no grid file {str(path)!r}.")
    try:
        content = yaml.load(path.read_bytes(), _TextLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"Cannot read {path} as YAML: {' '.join(str(error).split())}.") from None
    blocks = content if isinstance(content, list) else [content]
    if not blocks or not all(isinstance(block, dict) for block in blocks):
        raise ValueError(f"{path} must hold lines such as recipe: [adjusted, paper].")
    return [{name.replace("-", "_"): value for name, value in block.items()} for block in blocks]


def _choices(name: str, value: Any) -> list[Any]:
    """A list is the values to try; for a setting that is itself a list, a list of lists is."""
    if not isinstance(value, list):
        return [value]
    if name in _LISTS and not any(isinstance(each, list) for each in value):
        return [value]
    if not value:
        raise ValueError(f"The grid lists no value for {name}.")
    return value


def labels(runs: list[Settings]) -> list[str]:
    """A name for each run: its data set, and the settings that differ among that set's runs.

    >>> labels([Settings(seed=0), Settings(seed=1), Settings(dataset="data/gut.tsv")])
    ['twins seed=0', 'twins seed=1', 'data/gut.tsv']
    """
    names = []
    for run in runs:
        peers = [each for each in runs if each.dataset == run.dataset]
        varied = [name for name in NAMES if len({getattr(each, name) for each in peers}) > 1]
        names.append(" ".join([run.dataset, *(f"{n}={_shown(getattr(run, n))}" for n in varied)]))
    return names


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return "+".join(value) or "none"
    return "default" if value is None else str(value) or "none"
