"""A folder of results that changes only when a run is complete, and only in our own files.

A JSON record lists every file that a run wrote, with its hash. A later run may replace those
files, if nobody has edited them, and no others.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mcvlib._utils.checks import listing
from mcvlib.app.series.settings import Settings

#: Of the folder. A record that states none has format 1, which lacks the saved results.
FORMAT = 2
PAGE, SAVED, BATCH_RECORD, UNFINISHED = "index.html", "saved", "batch.json", ".mcv-unfinished"
_OURS = ("figures", "tables", "notebooks", "network.graphml", PAGE)


@dataclass(frozen=True)
class Output:
    """A folder, and the name of the record in it."""

    folder: Path
    record_name: str = "run.json"

    def record(self) -> dict[str, Any]:
        """The record of the results that are here; empty if mcv wrote none."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads((self.folder / self.record_name).read_bytes())
            if "mcvlib" in record["versions"] and isinstance(record["files"], dict):
                return record
        return {}

    def intact(self) -> bool:
        """Whether results are here, with every file as it was written."""
        files = self.record().get("files", {})
        return bool(files) and all(_hash(self.folder / name) == files[name] for name in files)

    def obstacles(self, names: Iterable[str] = ()) -> list[str]:
        """What new results with these files would destroy: edited files, and other people's."""
        ours = self.record().get("files", {})
        if not ours:
            names = [*names, *_OURS, self.record_name]
        return sorted(
            name
            for name in {*ours, *names}
            if _exists(path := self.folder / name) and _hash(path) != ours.get(name, "none")
        )

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse a folder that cannot take new results without loss."""
        if _exists(self.folder) and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is not a folder. Choose another --out.")
        if obstacles := self.obstacles(names):
            raise ValueError(
                f"New results would overwrite {listing(obstacles)} in {self.folder}, which mcv "
                "did not write or which you have edited. Move that away, or choose another --out."
            )

    @contextmanager
    def staged(self, record: dict[str, Any]) -> Iterator[Path]:
        """An empty folder to fill. If nothing fails, it and ``record`` replace the old results."""
        self.check()
        made = [each for each in (self.folder, *self.folder.parents) if not each.exists()]
        work = self.folder / UNFINISHED
        work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(work / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ValueError(
                f"Another run is writing to {self.folder}. Wait for it, or choose another --out."
            ) from None
        files = work / "files"
        try:
            shutil.rmtree(files, ignore_errors=True)  # what a killed run left
            (files / "results").mkdir(parents=True)
            yield files / "results"
            self._seal(files / "results", record)
            try:
                self._publish(files / "results", files / "old", record)
            except OSError as error:
                raise self._blocked(error, files) from error
        finally:
            shutil.rmtree(files, ignore_errors=True)
            lock.release()
            (work / "lock").unlink(missing_ok=True)
            _remove_if_empty([work, *made])

    def _seal(self, new: Path, record: dict[str, Any]) -> None:
        paths = sorted(path for path in new.rglob("*") if path.is_file())
        record["files"] = {path.relative_to(new).as_posix(): _hash(path) for path in paths}
        text = json.dumps(
            {"format": FORMAT} | record, indent=2, ensure_ascii=False, allow_nan=False
        )
        (new / self.record_name).write_text(text + "\n", encoding="utf-8")

    def _publish(self, new: Path, old: Path, record: dict[str, Any]) -> None:
        """Move the old files out, then the new ones in. The page leaves first and comes last."""
        self.check(record["files"])
        leaving = [name for name in self._in_order(self.record()) if self._holds(name)][::-1]
        moves = [(self.folder / name, old / name) for name in leaving]
        moves += [(new / name, self.folder / name) for name in self._in_order(record)]
        try:
            with ExitStack() as undo:
                for source, target in moves:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    undo.callback(_move_back, source, target)
                    source.rename(target)
                undo.pop_all()
        except BaseException:
            if any(path.is_file() for path in old.rglob("*")):  # Even undoing failed.
                old.rename(_unused(self.folder / "old-results"))
            raise
        _remove_if_empty({(self.folder / name).parent for name in leaving})

    def _blocked(self, error: OSError, files: Path) -> OSError:
        """Keep new results that cannot take their place: Windows moves no file that is open."""
        (files / "results").rename(kept := _unused(self.folder / "new-results"))
        named = [str(each) for each in (error.filename, error.filename2) if each]
        file = next((name for name in named if UNFINISHED not in name), self.folder)
        return OSError(
            f"Could not replace {file} ({error.strerror or error}). Is it open in another program, "
            f"such as Excel? The earlier results are kept, and the new ones are in {kept}. To "
            "put them in place, close the file and run the command again."
        )

    def _in_order(self, record: dict[str, Any]) -> list[str]:
        files = sorted(record.get("files", ()), key=lambda name: name == PAGE)
        return [self.record_name, *files] if record else []

    def _holds(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and path.resolve().is_relative_to(self.folder.resolve())


def free_output(
    folder: Path, identity: dict[str, Any], record_name: str = Output.record_name
) -> Output:
    """The first of folder, folder-2, ... that is unused or holds this very analysis, unedited."""
    for path in _numbered(folder):
        output = Output(path, record_name)
        record = output.record()
        known = record | {"parameters": _in_todays_terms(record.get("parameters"))}
        same = not record or all(known.get(key) == value for key, value in identity.items())
        if same and not path.is_file() and not output.obstacles():
            break
    return output


def _in_todays_terms(parameters: Any) -> Any:
    """A run's or a batch's parameters, with the settings that an earlier version lacked."""
    if isinstance(parameters, list):
        return list(map(_in_todays_terms, parameters))
    with suppress(ValueError, TypeError):
        return Settings.of(parameters).analysis()


def _numbered(folder: Path) -> Iterator[Path]:
    yield folder
    yield from (folder.with_name(f"{folder.name}-{number}") for number in count(2))


def _unused(folder: Path) -> Path:
    return next(path for path in _numbered(folder) if not _exists(path))


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.rename(source)


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _hash(path: Path) -> str | None:
    if not path.is_file() or path.is_symlink():
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
