"""What commands share: the store, the author, and common arguments."""

import getpass
import os
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.output import note, progress
from pincite._store.settings import Settings

if TYPE_CHECKING:
    from pincite._store.store import Store

Wiki = Annotated[str, typer.Argument(metavar="WIKI", help="The wiki's name.")]
Every = Annotated[bool, typer.Option("--all", help="Show every warning, not only the first few of each rule.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and keep nothing.")]
Embed = Annotated[bool, typer.Option(help="Make the vectors now. Otherwise `pincite embed` or the server does.")]


def open_store() -> "Store":
    from pincite._store.store import Store

    return Store(Settings.from_environment())


def author() -> str:
    try:
        return f"cli:{getpass.getuser()}"
    except (KeyError, OSError):
        return f"cli:{os.getuid()}"


def make_vectors(store: "Store", wiki: str) -> int:
    """How many entries were embedded."""
    from pincite._store import wikis
    from pincite._store.search import vectors

    pending = wikis.describe(store, wiki).pending_embeddings
    if not pending:
        vectors.build_index(store, wiki)
        return 0
    return sum(progress((1 for size in vectors.drain(store, wiki) for _ in range(size)), "Vectors", pending))


def keep_up(store: "Store", wiki: str, embed: bool = True) -> None:
    """What follows a write. It has committed, so a missing model is worth a note and no more."""
    from pincite._models.embedder import NoEmbedder
    from pincite._store import wikis
    from pincite._store.search import upkeep

    upkeep.merge(store, wiki)
    try:
        if embed and make_vectors(store, wiki) and (failed := wikis.describe(store, wiki).failed_embeddings):
            note(f"The model refused {failed:,} texts. To try them again: pincite reindex {wiki}", "yellow")
    except NoEmbedder as why:
        note(f"No vectors were made, because {why}. Keyword search works; later, run: pincite embed {wiki}", "yellow")
