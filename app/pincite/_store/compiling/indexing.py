"""The last step of a run, which needs no model: the index, and links to pages that are gone."""

from collections.abc import Mapping

from pincite._core.citing.prose import as_page
from pincite._core.compiling import links
from pincite._core.compiling.layout import Layout, replaced, with_line_ends_of
from pincite._core.compiling.links import INDEX
from pincite._core.markdown.wikilinks import link_targets
from pincite._store.compiling import planning
from pincite._store.compiling.planning import Page
from pincite._store.compiling.running import Running
from pincite._store.compiling.sending import Change, send
from pincite._store.gate import documents
from pincite._store.gate.request import Compiling

_MORE = "More pages"


def remove_dead_links(run: Running) -> None:
    """Only from pages that nobody has edited, and of which no draft is held."""
    with run.store.database.read() as tx:
        stored = planning.pages(tx, run.wiki.id)
        linking = tx.fetch_column(str, "compiling.linking_to_archived", wiki=run.wiki.id)
        own = [slug for slug in linking if not (stored[slug].is_edited or slug in (INDEX, *run.report.held))]
        found = [documents.find(tx, run.wiki.id, "page", slug) for slug in own]
    live = planning.titles(stored)
    for page in filter(None, found):
        markdown = links.without_dead_links(page.body or "", live)
        if markdown != page.body:
            send(run, Change(page.name, page, markdown, Compiling(None)), set())


def update_index(run: Running) -> None:
    """List every page. An index that somebody has edited only gains the compiled pages that it lacks."""
    with run.store.database.read() as tx:
        stored, index = planning.pages(tx, run.wiki.id), documents.find(tx, run.wiki.id, "page", INDEX)
    titles = planning.titles(stored)
    compiled = [slug for slug in titles if not stored[slug].is_edited]
    if (index and index.archived_at) or not (index or compiled):
        return
    old, is_edited = index and index.body, INDEX in stored and stored[INDEX].is_edited
    markdown = _with_links(run, old, compiled, stored) if old and is_edited else links.new_index(titles)
    if markdown == old:
        run.report.unchanged.append(INDEX)
    else:
        send(run, Change(INDEX, index, markdown, Compiling(None, is_edited)), set())


def _with_links(run: Running, index: str, slugs: list[str], stored: Mapping[str, Page]) -> str:
    linked = {key for link, _ in as_page(index, run.wiki.contract).wikilinks for key in link_targets(link)}
    missing = [slug for slug in slugs if linked.isdisjoint(stored[slug].link_keys)]
    if not missing:
        return index
    laid = Layout(replaced(index, ()))
    laid.add_paragraph(_MORE, links.link_lines(missing, planning.titles(stored)))
    return with_line_ends_of(index, laid.markdown())
