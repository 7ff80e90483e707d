"""Writing a file so that it is either whole or as it was."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write beside the file, then take its place. An OSError names the file itself."""
    unfinished = path.with_name(f"{uuid.uuid4().hex}.unfinished")
    try:
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(unfinished):
            unfinished.unlink()
