"""The `index-count` rule."""

from collections.abc import Iterator, Sequence

from pincite._core.model.draft import PageFile
from pincite._core.model.findings import Finding
from pincite._core.rules.rule import Examples, Rule


def check_folder(pages: Sequence[PageFile], indexes: Sequence[PageFile]) -> Iterator[Finding]:
    from pincite._core.rules.folders.index_count.counts import miscounts

    for page, fault in miscounts(pages, indexes):
        line, column = fault.place or (None, None)
        yield Finding(RULE.name, RULE.severity, fault.message, page.slug, line, column, suggestion=fault.suggestion)


RULE = Rule(
    name="index-count",
    severity="error",
    explanation=(
        "An index or hub declares a count that the pages do not bear out, or a page's `hubs` are not the hubs "
        "that list it. It fails a lint or import run, and never a page."
    ),
    examples=Examples(
        failing="`[Libs](hubs/libs.md) -- shared code (53 pages)`, where the hub lists 52.",
        passing="the same with `(52 pages)`.",
        form="situation",
    ),
    scope="folder",
    check_folder=check_folder,
)
