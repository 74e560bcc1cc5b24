"""A compiled page's frontmatter. Each source makes a contribution, and `merge`'s rules combine them."""

from collections.abc import Collection, Mapping, Sequence

import yaml

from pincite._core.citing.prose import with_pins
from pincite._core.compiling.readings import Confidence, cut
from pincite._core.contracts import Contract
from pincite._core.contracts.base import file_of, quoted
from pincite._core.contracts.code_paths import BLOBS
from pincite._core.editing.merge.fields import comments_in, merge_frontmatter
from pincite._core.language.terms import DEFAULT_LANGUAGE, words
from pincite._core.markdown.frontmatter import apply_merge_keys, body_start
from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Version

_LISTS_OF_SOURCES = ("sources", "source_paths", BLOBS)
_DISAGREES = "It disagrees with "
_QUERY_WORDS = 12


def contribution(version: Version, confidence: Confidence, contract: Contract, rivals: Collection[str] = ()) -> str:
    """Return what one source adds, with the pin that the contract demands. It disagrees with `rivals`."""
    lines = []
    if contract.pins_queries:
        lines += [
            "sources:",
            f"  - id: {quoted('query ' + version.source)}",
            f"    vault_query: {quoted(_query(version))}",
        ]
    elif not contract.cites_only_pins:
        lines += ["sources:", f"  - {quoted(version.source)}"]
    lines.append(f"confidence: {confidence}")
    if rivals:
        reason = f"{_DISAGREES}{', '.join(sorted(rivals))}."
        lines += ["contradictedBy:", f"  - slug: {quoted(version.source)}", f"    reason: {quoted(reason)}"]
    head = with_pins("---\n" + "\n".join(lines) + "\n---\n", contract, [version])
    return head[: body_start(head)]


def _query(version: Version) -> str:
    """Return a phrase by which a vault finds the document: its first words."""
    first = cut(version, DEFAULT_LANGUAGE)[0][0].within(version)
    return '"' + " ".join(words(first.text)[:_QUERY_WORDS]) + '"'


def for_new_page(title: str, contributions: Mapping[str, str]) -> str:
    """`contributions` go by their sources' names."""
    head = merge_frontmatter([("the title", f"---\ntitle: {quoted(title)}\n---"), *sorted(contributions.items())], [])
    root = _root(head)
    fields = {key.value: value for key, value in root.value}
    if len(contributions) == 1:
        fields["provenanceState"].value = "extracted"
    if "contradictedBy" not in fields:
        root.value.append((yaml.compose("contradictedBy"), yaml.compose("[]")))
    return _written(root)


def for_edited_page(head: str, outdated: Collection[str], contributions: Mapping[str, str]) -> str:
    """Keep what a person wrote, but for the pins of `outdated` sources, and the disagreements that `compile` noted."""
    root = _root(head)
    for key, value in root.value:
        name = str(key.value).lower()
        if name in _LISTS_OF_SOURCES and isinstance(value, yaml.CollectionNode):
            value.value = [item for item in value.value if not any(file_of(text) in outdated for text in _texts(item))]
        elif name in _LISTS_OF_SOURCES and file_of(value.value) in outdated:
            value.tag, value.value, value.style = "tag:yaml.org,2002:null", "", None
        elif name == "contradictedby" and isinstance(value, yaml.SequenceNode):
            value.value = [item for item in value.value if not any(t.startswith(_DISAGREES) for t in _texts(item))]
    merged = merge_frontmatter([("the page", _written(root)), *sorted(contributions.items())], [])
    # Merging loses the places of comments, so they go to the top.
    return "\n".join(["---", *comments_in(_yaml_of(head)), merged.removeprefix("---\n"), ""])


def pinned_names(page: Draft) -> list[str]:
    return [file_of(marker.content) for marker in page.pins]


def _texts(item: yaml.Node | Sequence[yaml.Node]) -> list[str]:
    """Return the plain values of a list's item, or of a mapping's pair."""
    if isinstance(item, yaml.MappingNode):
        item = [value for _, value in item.value]
    nodes = [item] if isinstance(item, yaml.Node) else item
    return [node.value for node in nodes if isinstance(node, yaml.ScalarNode)]


def _yaml_of(head: str) -> str:
    return "\n".join(head.strip().split("\n")[1:-1])


def _root(head: str) -> yaml.MappingNode:
    root = yaml.compose(_yaml_of(head), yaml.CSafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return yaml.MappingNode("tag:yaml.org,2002:map", [])
    apply_merge_keys(root)
    return root


def _written(root: yaml.Node) -> str:
    return f"---\n{yaml.serialize(root, Dumper=yaml.SafeDumper, allow_unicode=True, width=1_000_000)}---\n"
