"""The frontmatter of a merged page. It stays a graph of YAML nodes throughout, so no alias is ever expanded."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from pincite._core.contracts.base import file_of
from pincite._core.contracts.code_paths import BLOBS
from pincite._core.markdown.frontmatter import apply_merge_keys
from pincite._core.markdown.provenance import read_confidence
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge
from pincite._core.model.names import nfc, shorten

Given = tuple[str, Node]
"""A value, and the name of the contribution that it is from."""

_TAG = "tag:yaml.org,2002:"
_LISTS = ("aliases", "alias", "tags", "hubs")
_PINS = re.compile(r"url|path|file|captured|vault_\w+|local_\w+")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


def merge_frontmatter(heads: Sequence[tuple[str, str]], notices: list[str]) -> str:
    """Return the merged frontmatter. `heads` has each contribution's name and readable frontmatter, with its dashes."""
    roots: list[Given] = []
    for name, head in heads:
        source = "".join(f"{line}\n" for line in head.strip().split("\n")[1:-1])
        if root := yaml.compose(source, yaml.CSafeLoader):
            apply_merge_keys(root)
            roots.append((name, root))
        if "#" in source and comments_in(source):
            notices.append(f"{name}: the comments in its frontmatter were left out.")
    roots.append(("", MappingNode(_TAG + "map", [(_scalar("provenanceState"), _scalar("merged"))])))
    try:
        merging = _Merging(notices)
        root = merging.mapping(roots, merging.field)
        root.flow_style = False
        written = yaml.serialize(root, Dumper=yaml.SafeDumper, allow_unicode=True, width=limits.FRONTMATTER_CHARS)
    except RecursionError:
        raise InvalidInput(
            "Aliases in the frontmatter nest too deeply, or in a circle. Write the values out."
        ) from None
    return "---\n" + written.removesuffix("...\n") + "---"


def comments_in(source: str) -> list[str]:
    found, position = [], 0
    for token in yaml.scan(source, yaml.CSafeLoader):
        assert token.start_mark and token.end_mark  # a scanned token has both
        found += _COMMENT.findall(source[position : token.start_mark.index])
        position = max(position, token.end_mark.index)
    return found


def _scalar(text: str) -> ScalarNode:
    return ScalarNode(_TAG + "str", text)


def _text(node: Node) -> str:
    return nfc(node.value).strip() if isinstance(node, ScalarNode) and node.tag != _TAG + "null" else ""


def _shown(node: Node) -> str:
    return f'"{shorten(_text(node))}"' if isinstance(node, ScalarNode) else "a list or mapping"


class _Merging:
    def __init__(self, notices: list[str]) -> None:
        self._notices = notices
        self._value_ids: dict[object, int] = {}
        self._ids_by_node: dict[Node, int] = {}
        self._steps = 0

    def field(self, key: str, values: list[Given]) -> Node:
        """Combine the values of a top-level field by that field's rule. The names are llmwiki's."""
        match key.lower():
            case "provenancestate":
                return _scalar("merged")
            case "confidence":
                return self._least_confidence(values)
            case "createdat" | "updatedat" if all(_text(node) for _, node in values):
                choose = min if key.lower() == "createdat" else max
                return choose((node for _, node in values), key=_text)
            case "contradictedby" | "contradicted_by":
                return self._union(key, values, self._slug, self._entry)
            case "sources" | "source_paths":
                self._check_digests(values)
                return self._union(key, values, self._source, self._pin)
            case name if name == BLOBS and all(isinstance(node, MappingNode) for _, node in self._items(values)):
                return self.mapping(self._items(values), self._blob, file_of)
            case name if name in _LISTS and (len(values) > 1 and not self._alike(values)):
                return self._union(key, values, self._value_id, self._any)
        return self._any(key, values)

    def mapping(
        self, given: list[Given], combine: Callable[[str, list[Given]], Node], same: Callable[[str], str] = str.lower
    ) -> MappingNode:
        keys: dict[object, Node] = {}
        values: dict[object, list[Given]] = defaultdict(list)
        for name, node in given:
            for key, value in self._children(node):
                identity: object = same(_text(key)) or self._value_id(key)
                keys.setdefault(identity, key)
                values[identity].append((name, value))
        pairs = []
        for identity, key in keys.items():
            filled = [(name, node) for name, node in values[identity] if node.tag != _TAG + "null"]
            pairs.append((key, combine(_text(key), filled) if filled else values[identity][0][1]))
        return MappingNode(_TAG + "map", pairs, flow_style=bool(given and getattr(given[0][1], "flow_style", False)))

    def _any(self, key: str, values: list[Given]) -> Node:
        """Combine values that have no rule of their own. Of plain ones that differ, the first is kept."""
        if self._alike(values):
            return values[0][1]
        if all(isinstance(node, MappingNode) for _, node in values):
            return self.mapping(values, self._any, str)
        if all(isinstance(node, SequenceNode) for _, node in values):
            return self._union(key, values, self._value_id, self._any)
        (first, kept), *others = values
        lost = (f"{_shown(node)} of {name}" for name, node in others if self._value_id(node) != self._value_id(kept))
        self._notices.append(
            f"`{shorten(key)}` is {_shown(kept)}, from {first}. Left out: {shorten(', '.join(lost), 500)}."
        )
        return kept

    def _union(
        self,
        key: str,
        values: list[Given],
        identity: Callable[[Node], object],
        combine: Callable[[str, list[Given]], Node],
    ) -> Node:
        same: dict[object, list[Given]] = defaultdict(list)
        for name, item in self._items(values):
            same[identity(item)].append((name, item))
        items = [combine(key, given) for given in same.values()]
        return SequenceNode(_TAG + "seq", items, flow_style=bool(getattr(values[0][1], "flow_style", False)))

    def _least_confidence(self, values: list[Given]) -> Node:
        read = [(read_confidence(_text(node)), name, node) for name, node in self._items(values)]
        for level, name, node in read:
            if level is None:
                raise InvalidInput(f"{name}: `confidence` is {_shown(node)}. Write 0 to 1, or high, medium or low.")
        return min(read, key=lambda item: item[0] or 0)[2] if read else values[0][1]

    def _slug(self, node: Node) -> object:
        return _text(node) or self._fields(node).get("slug") or self._value_id(node)

    def _entry(self, key: str, values: list[Given]) -> Node:
        """Combine the entries for one thing. One with fields says all that its bare name does."""
        mappings = [given for given in values if isinstance(given[1], MappingNode)]
        return self.mapping(mappings, self._any) if len(mappings) > 1 else (mappings or values)[0][1]

    def _source(self, node: Node) -> object:
        fields = self._fields(node)
        if "id" in fields and any(map(_PINS.fullmatch, fields)):
            return "id", fields["id"]
        named = _text(node) or fields.get("path") or fields.get("file") or fields.get("id")
        return named.removeprefix("./") if named else self._value_id(node)

    def _pin(self, key: str, values: list[Given]) -> Node:
        (first, kept), *others = values
        if not isinstance(self._source(kept), tuple):
            return self._entry(key, values)  # only pins that share an id can conflict
        for name, node in others:
            ours, theirs = self._pinning(kept), self._pinning(node)
            if differing := sorted(field for field in ours | theirs if ours.get(field) != theirs.get(field)):
                raise InvalidInput(
                    f'{first} and {name} have two pins with the id "{shorten(self._fields(kept)["id"])}": their '
                    f"`{differing[0]}` differs. Make them agree, or rename one along with its citations."
                )
        return self._entry(key, values)

    def _pinning(self, node: Node) -> dict[str, str]:
        pins = {field: value for field, value in self._fields(node).items() if _PINS.fullmatch(field)}
        return {
            k: v.lower().removeprefix("sha256:") if k.endswith("_sha256") else v.removeprefix("./")
            for k, v in pins.items()
        }

    def _check_digests(self, values: list[Given]) -> None:
        digests: dict[str, list[Given]] = defaultdict(list)
        for name, node in self._items(values):
            pins = self._pinning(node)
            for field, path in pins.items():
                given = digests[path]
                if f"{field}_sha256" in pins:
                    given.append((name, _scalar(pins[f"{field}_sha256"])))
        for path, given in digests.items():
            if len({name for name, _ in given}) > 1:
                self._blob(path, given)

    def _blob(self, path: str, values: list[Given]) -> Node:
        (first, kept), *others = values
        for name, node in others:
            if _text(node).lower() != _text(kept).lower():
                raise InvalidInput(
                    f"{first} pins {shorten(path)} as {_shown(kept)}, and {name} as {_shown(node)}. "
                    "Bring the older one up to date with `pincite repin`, and merge again."
                )
        return kept

    def _fields(self, node: Node) -> dict[str, str]:
        pairs = self._children(node) if isinstance(node, MappingNode) else ()
        return {_text(key).lower(): _text(value) for key, value in pairs if _text(value)}

    def _items(self, values: list[Given]) -> list[Given]:
        """Return the items of all the lists. A single value stands for a list of one."""
        items: list[Given] = []
        for name, node in values:
            listed = self._children(node) if isinstance(node, SequenceNode) else [node]
            items += [(name, item) for item in listed if item.tag != _TAG + "null"]
        return items

    def _alike(self, values: list[Given]) -> bool:
        return len(values) == 1 or len({self._value_id(node) for _, node in values}) == 1

    def _value_id(self, node: Node) -> int:
        """Return a number that equal values share. Each node is looked at once, however many aliases it has."""
        if node not in self._ids_by_node:
            if isinstance(node, MappingNode):
                value: object = frozenset((self._value_id(key), self._value_id(item)) for key, item in node.value)
            else:
                value = node.value if isinstance(node, ScalarNode) else tuple(map(self._value_id, node.value))
            self._ids_by_node[node] = self._value_ids.setdefault(value, len(self._value_ids))
        return self._ids_by_node[node]

    def _children(self, node: Node) -> list[Any]:
        """Return a node's items or pairs, and count them, since a union copies a list for each alias of it."""
        self._steps += len(node.value)
        if self._steps > limits.FRONTMATTER_CHARS:
            raise TooLarge("The merged frontmatter", limits.FRONTMATTER_CHARS, "values")
        return list(node.value)
