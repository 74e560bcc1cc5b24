"""Commands that make vectors."""

import typer

from pincite._cli.context import Wiki, open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, count, emit, progress, say


def _drain(wiki: str, format: Format, requeue: bool) -> None:
    from pincite._models.embedder import NoEmbedder
    from pincite._store import wikis
    from pincite._store.search import upkeep

    with open_store() as store:
        try:
            made = upkeep.embed(store, operator(), wiki, progress, requeue)
        except NoEmbedder as why:
            raise NoEmbedder(f"No vectors can be made, because {why}.") from None
        now = wikis.describe(store, operator(), wiki)
    if format is Format.JSON:
        emit(
            {
                "processed": made,
                "pending": now.pending_embeddings,
                "failed": now.failed_embeddings,
                "embedder": now.embedder,
            }
        )
    else:
        show_notices(now.notices)
        others = f" {now.pending_embeddings:,} more are with another worker." if now.pending_embeddings else ""
        say(f"Took {count(made, 'text')} from the queue; {now.failed_embeddings:,} failed.{others}")
    raise typer.Exit(now.failed_embeddings > 0)


def embed(wiki: Wiki, format: FormatOption = Format.TEXT) -> None:
    """Make the vectors that are still to be made."""
    _drain(wiki, format, requeue=False)


def reindex(wiki: Wiki, format: FormatOption = Format.TEXT) -> None:
    """Change a wiki over to the model in PINCITE_EMBEDDER, and try again whatever failed."""
    _drain(wiki, format, requeue=True)
