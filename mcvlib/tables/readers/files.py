"""From a path to the bytes of one table, through compression and archives, within limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from mcvlib._utils.checks import listing
from mcvlib._utils.memory import memory_limit

MAX_BYTES = 2_000_000_000
MAX_CELLS = 500_000_000

#: What reading takes for each cell: its code and its value, each with a copy.
_CELL_BYTES = 24
_ALWAYS_FITS = 10_000_000
_FIRST_READ = 200_000_000
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_SUFFIXES = (
    r"(\.(gz|bz2|xz|zip|csv|tsv|tab|txt|biom|json|qza|xlsx|shared|rds|rda|rdata|h5ad|out|kaiju|motus"
    r"|k2?report2?|kraken2?|report|bracken|mpa))+$"
)
_WAY_ROUND = (
    "Drop rare taxa or collapse to a rank in your pipeline first, or read the table yourself and "
    "pass the DataFrame to mcv.Table."
)


def stem(path: PurePath) -> str:
    """A file's name without the suffixes that only state its format."""
    return re.sub(_SUFFIXES, "", path.name, flags=re.I) or path.name


def is_litter(path: PurePath) -> bool:
    """Whether macOS, Windows or Excel put this file beside the user's."""
    return path.name.startswith((".", "~$")) or path.name.lower() in (
        "desktop.ini",
        "thumbs.db",
        "icon\r",
    )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES / 1e9:g} GB"
        raise ValueError(f"Unpacked, it is larger than the limit of {limit}. {_WAY_ROUND}")
    check_memory(3 * size)  # the bytes, the text, and one copy


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise ValueError(f"It has {cells:,} cells, past the limit of {MAX_CELLS:,}. {_WAY_ROUND}")
    check_memory(_CELL_BYTES * cells)


def check_memory(needed: int) -> None:
    if needed > _ALWAYS_FITS and needed > (limit := memory_limit()):
        raise ValueError(
            f"Reading it would take about {needed / 1e9:.1f} GB of memory, past this process's "
            f"limit of {limit / 1e9:.1f} GB. Save it as BIOM 2, which is kept sparse, or drop rare "
            "taxa in your pipeline first."
        )


def artifact_notes(path: Path) -> list[str]:
    """A note if this is a QIIME 2 artifact of anything but counts."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        about = b"".join(
            archive.read(n) for n in archive.namelist() if n.split("/")[1:] == ["metadata.yaml"]
        )
    found = re.search(r"FeatureTable\[(?!Frequency)(\w+)", about.decode(errors="replace"))
    if not found:
        return []
    added = " (pseudocounts added, so no taxon looks absent)" * (found[1] == "Composition")
    return [f"The artifact is a {found[1]}{added}, not a Frequency. The counts would serve better."]


def is_workbook(data: bytes) -> bool:
    """Whether these unpacked bytes are an Excel workbook, the one archive that is left whole."""
    return data.startswith(b"PK\x03\x04")


def unpack(path: Path) -> bytes:
    """A file's content. Its first bytes tell how it is packed, since suffixes often mislead."""
    try:
        check_bytes(path.stat().st_size)
        data = _decompressed(path.read_bytes())
        if data.startswith(b"PK\x03\x04"):
            data = _decompressed(_only_member(data))
    except _DAMAGE as error:
        raise ValueError(f"It is damaged, cut short or unreadable ({error}).") from error
    if not data or data.isspace():
        raise ValueError("It is empty.")
    return data


def _decompressed(data: bytes) -> bytes:
    for magic, opener in _OPENERS.items():
        if data.startswith(magic):
            with opener(io.BytesIO(data)) as stream:
                start = stream.read(_FIRST_READ)
                check_bytes(stream.seek(MAX_BYTES + 1))  # measures the rest without keeping it
                stream.seek(len(start))
                return start + stream.read()
    return data


def _only_member(data: bytes) -> bytes:
    """The one file in a zip archive, or the payload of a QIIME 2 artifact."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            return data
        paths = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
        paths = [path for path in paths if not is_litter(path)]
        if any(path.parts[1:] == ("VERSION",) for path in paths):
            paths = [path for path in paths if path.parts[1:2] == ("data",)]
            if len(paths) != 1 or paths[0].suffix not in (".biom", ".tsv"):
                raise ValueError(
                    f"This QIIME 2 file holds {listing(path.name for path in paths)}. Give a "
                    "FeatureTable artifact as the table, and FeatureData[Taxonomy] as the taxonomy."
                )
        if len(paths) != 1:
            raise ValueError(
                f"The archive must hold one table, but it holds {listing(paths)}. Unpack it and "
                "name the table, or save a spreadsheet as .xlsx or .csv."
            )
        return archive.read(str(paths[0]))
