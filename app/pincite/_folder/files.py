"""Lists and reads files without following a link out of the folder, and without reading past a limit."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pincite._core.model.errors import InvalidInput, TooLarge


def walk(folder: Path) -> Iterator[Path]:
    """Yield all but hidden files, in a fixed order. A folder that cannot be entered is listed, to fail when read."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ("Thumbs.db", "desktop.ini", "__MACOSX"):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry.path))
        else:
            yield Path(entry.path)


def read(path: Path, limit: int, inside: Path | None = None) -> bytes:
    what = f"The file {path.name!r}"
    try:
        if inside and not os.path.realpath(path).startswith(os.path.realpath(inside).rstrip(os.sep) + os.sep):
            raise InvalidInput(f"{what} is a link that leaves the folder. Copy the file in.")
        if path.stat().st_size > limit:
            raise TooLarge(what, limit, "bytes")
        if not path.is_file():
            raise InvalidInput(f"{what} is not a regular file, or is a folder that cannot be entered.")
        return path.read_bytes()
    except (OSError, RuntimeError) as error:
        raise InvalidInput(f"{what} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def write(path: Path, data: bytes) -> None:
    """Write the file whole or not at all, and never through a link."""
    if path.is_file() and not path.is_symlink() and path.read_bytes() == data:
        return
    unfinished = path.with_name(f".pincite-{os.getpid()}.tmp")
    try:
        with unfinished.open("xb") as file:
            file.write(data)
        if path.is_file():
            shutil.copymode(path, unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
