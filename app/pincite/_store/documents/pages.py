"""Writing, reading, listing and archiving pages."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from pincite._core.contracts import Contract
from pincite._core.inputs.structured import PageInput
from pincite._core.markdown.pages import parse_page
from pincite._core.model import limits
from pincite._core.model.errors import NotFound, PreconditionFailed, PreconditionRequired, TooLarge
from pincite._core.model.names import path_name
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record
from pincite._store.gate import gate
from pincite._store.search import index
from pincite._store.status import revisions
from pincite._store.store import Store


def etag(revision: int) -> str:
    return f'"{revision}"'


def matching(if_match: str | None, dry_run: bool) -> Callable[[Record], None]:
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in (if_match or "").split(",")} - {""}

    def precondition(page: Record) -> None:
        live = page.current_revision and page.archived_at is None
        # A dry run replaces nothing, so it need not say what it would replace.
        if live and not tags and not dry_run:
            raise PreconditionRequired("The page exists. Send If-Match with its ETag, or If-Match: * to overwrite it.")
        if tags and "*" not in tags and not (live and str(page.current_revision) in tags):
            now = f"is now at revision {page.current_revision}" if live else "does not exist, or is archived"
            raise PreconditionFailed(f"The page {now}. Read it again and repeat your edit.")

    return precondition


def request(slug: str, page: bytes | PageInput, contract: Contract) -> gate.Write:
    if isinstance(page, PageInput):
        return gate.Write(slug, page.draft(slug, contract), contract, page.markdown)
    return gate.Write(slug, parse_page(slug, page, contract), contract, original=lambda: page)


def put(
    store: Store, wiki: str, slug: str, page: bytes | PageInput, if_match: str | None, author: str, dry_run: bool
) -> gate.Landed:
    slug = path_name(slug, "slug")
    if isinstance(page, bytes) and len(page) > limits.PAGE_BYTES:
        raise TooLarge("The page", limits.PAGE_BYTES, "bytes")

    def under(contract: Contract) -> gate.Landed:
        write = request(slug, page, contract)
        write.precondition = matching(if_match, dry_run)
        return gate.write(store, wiki, write, author, dry_run)

    # A contract hardly ever changes, and the gate says when it has.
    with suppress(gate.OtherContract):
        if wiki in store.contracts:
            return under(store.contracts[wiki])
    store.contracts[wiki] = wikis.load(store, wiki).contract
    return under(store.contracts[wiki])


def get(store: Store, wiki: str, slug: str, revision: int | None = None, as_of: datetime | None = None) -> replies.Page:
    with store.database.read() as tx:
        return revisions.read(
            tx, store, wikis.find(tx, wiki), "page", path_name(slug, "slug"), revision, as_of
        ).as_page()


def list_pages(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[replies.PageSummary]:
    with store.database.read() as tx:
        found = wikis.find(tx, wiki)
        rows = tx.all("documents.list", wiki=found.id, kind="page", after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.PageSummary(**row._asdict()) for row in rows], limit, lambda page: page.slug)


def archive(store: Store, wiki: str, slug: str, author: str, if_match: str | None = None, pruned: bool = False) -> None:
    slug = path_name(slug, "slug")
    with store.database.write(author) as tx:
        key = {"wiki": (wiki_id := wikis.enter(tx, wiki).id), "kind": "page", "name": slug}
        tx.run("gate.lock_document", **key)
        page = tx.first("gate.document", **key)
        if page is None:
            raise NotFound(f"There is no page {slug!r}.")
        matching(if_match or "*", dry_run=False)(page)
        tx.run("documents.archive", **key, pruned=pruned)
        index.remove(tx, wiki_id, document=page.document_id)
