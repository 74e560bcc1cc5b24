"""Hands over a pack, as a folder or as a zip. Either appears whole or not at all."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from urllib.parse import quote

from pincite._core.model import limits
from pincite._core.model.errors import SetupError, WrongUsage
from pincite._schemas.packs import Pack, Period
from pincite._store.callers import Caller, operation
from pincite._store.log import checkpoints
from pincite._store.progress import Progress, no_progress
from pincite._store.reports.packs import file_names
from pincite._store.reports.packs.writer import Writer
from pincite._store.store import Store


class Zipped:
    """A pack in a temporary file, which is gone once it has been read."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        self.headers = {
            "Content-Type": "application/zip",
            "Content-Length": str(file.tell()),
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
            "Cache-Control": "no-store",
        }

    def parts(self) -> Iterator[bytes]:
        with self._file:
            self._file.seek(0)
            while part := self._file.read(limits.MIB):
                yield part


@operation("reviewer")
def to_folder(
    store: Store, caller: Caller, wiki: str, source: str, period: Period, out: Path, progress: Progress = no_progress
) -> Pack:
    """Write a pack beside `out`, and then give it that name."""
    target = out.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise WrongUsage(f"{out} is not an empty folder. Name a new one, so that the pack holds nothing else.")
    if target == Path.cwd():
        raise WrongUsage("The pack cannot take the place of the current folder. Name a new one.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".pincite-report-", dir=target.parent) as scratch:
        draft = Path(scratch, "pack")
        draft.mkdir()
        pack = _write(store, caller, wiki, source, period, draft, progress)
        draft.rename(target)  # which fails if somebody has put a file there meanwhile
    return pack


@operation("reviewer")
def as_zip(store: Store, caller: Caller, wiki: str, source: str, period: Period) -> Zipped:
    try:
        with TemporaryDirectory(prefix="pincite-report-") as scratch, ExitStack() as unless_done:
            pack = _write(store, caller, wiki, source, period, Path(scratch), no_progress)
            file = unless_done.enter_context(TemporaryFile())
            _zip(Path(scratch), file)
            unless_done.pop_all()
    except OSError as error:
        raise SetupError(f"The server could not write the pack in its temporary folder: {error.strerror}.") from error
    return Zipped(file, f"pack-{file_names.safe(pack.source_id)}.zip")


def _write(
    store: Store, caller: Caller, wiki: str, source: str, period: Period, folder: Path, progress: Progress
) -> Pack:
    with checkpoints.signed(store, caller, wiki) as checkpoint:
        return Writer(checkpoint, source, period, folder).write(progress)


def _zip(folder: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
