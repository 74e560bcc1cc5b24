"""Reads and writes `pincite.lock`."""

import json
from pathlib import Path

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._core.model.fields import validated
from pincite._core.staleness.lock import Lock
from pincite._folder import files
from pincite._folder.layout import LOCK


def read_lock(root: Path) -> Lock:
    if not (root / LOCK).exists():
        return Lock()
    mend = "Restore it from version control, or export again; without it, what was stale or retracted looks sound."
    try:
        data = json.loads(files.read(root / LOCK, limits.LOCK_BYTES, root).decode("utf-8-sig"))
        if isinstance(data, dict) and data.get("format") not in (1, 2):
            raise WrongUsage(f"{LOCK} is in a format that this pincite does not know. Install a newer pincite.")
        return validated(Lock, data, LOCK)
    except (ValueError, RecursionError) as error:
        raise WrongUsage(f"{LOCK} is not valid UTF-8 JSON: {error}. {mend}") from None
    except InvalidInput as error:
        raise WrongUsage(f"{error}. {mend}") from None


def write_lock(root: Path, lock: Lock) -> None:
    files.write(root / LOCK, lock.as_bytes())
