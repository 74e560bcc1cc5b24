"""Finds a named function, class, constant or key in a source file.

Python is parsed. Other languages are read by their definition keywords and their indentation.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from pincite._core.model.text import BOM, LINE_END, Span, Text

_Lines = tuple[int, int]
_KEYWORDS = (
    "def|class|fn|func|fun|function\\*?|struct|enum|trait|impl|interface|type|const|static|let|var|val|mod|module"
    "|namespace|object|record|union|macro_rules!|#define|table|view|index|trigger|procedure|sub"
)
_COMMENT = re.compile(r"\s*+(?:#(?!define)|//|/?\*|--\s|<!--)")
_CLOSER = re.compile(r"\s*+(?:[)\]}{]|end\b|where\b)")
_STRING = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])'|//.*""")
_MOST_SCOPES = 50


def parts_of(symbol: str) -> list[str]:
    """Return the names in a symbol such as `Store.get()`, `Config::new` or `results[0].cases`, outermost first."""
    return re.findall(r"[\w$-]+", re.sub(r"\(.*|\[[^\]]*\]", "", symbol))


class Symbols:
    def __init__(self, name: str, text: Text) -> None:
        self._name, self._text = name, text
        self._scopes: dict[ast.AST, _Scope] = {}

    def find(self, symbol: str) -> Span | None:
        parts = parts_of(symbol)
        if not parts or not self._text.value:
            return None
        if self._tree:
            module = self._name.rpartition("/")[2].partition(".")[0]
            lines = self._in_python(self._tree, parts) or (
                parts[0] == module and self._in_python(self._tree, parts[1:])
            )
        else:
            self._searched: set[tuple[int, _Lines]] = set()
            lines = next(self._search(parts, [], (1, self._text.line_count)), None)
        return self._text.lines(*lines) if lines else None

    @cached_property
    def _tree(self) -> ast.Module | None:
        if not self._name.endswith((".py", ".pyi")):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._text.value.removeprefix(BOM))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None

    @cached_property
    def _lines(self) -> list[str]:
        return ["", *LINE_END.split(self._text.value)]

    def _search(self, parts: list[str], outer: list[str], scope: _Lines) -> Iterator[_Lines]:
        """Yield the best reading first: definitions, then keys and assignments, then any use outside a comment."""
        if (len(parts), scope) in self._searched:
            return
        self._searched.add((len(parts), scope))
        name = rf"(?<![\w$-]){re.escape(parts[0])}(?![\w$-])"
        rows = [n for n in range(scope[0], scope[1] + 1) if parts[0] in self._lines[n]]
        rows = [n for n in rows if not _COMMENT.match(self._lines[n])]
        for shape in _shapes(name, is_last=len(parts) == 1):
            for row in [n for n in rows if re.search(shape, self._lines[n])][:_MOST_SCOPES]:
                block = (row, row) if shape is name else (row, self._block_end(row, scope[1]))
                if len(parts) == 1:
                    yield block
                elif len(outer) < 8:
                    yield from self._search(parts[1:], [*outer, parts[0]], block)
        if len(parts) == 2 and not outer:
            yield from self._members(name, parts[1], rows, scope[1])

    def _members(self, owner: str, member: str, rows: list[int], limit: int) -> Iterator[_Lines]:
        """Find a method that names its type on its own line, as in Go and C++, or a dotted key."""
        pattern = re.compile(rf"{owner}(?:\)\s*+|::|\.){re.escape(member)}(?![\w$-])")
        return ((row, self._block_end(row, limit)) for row in rows if pattern.search(self._lines[row]))

    def _block_end(self, first: int, limit: int) -> int:
        def indent(line: str) -> int:
            return len(line) - len(line.lstrip())

        depth, last = indent(self._lines[first]), first
        is_table = self._lines[first].startswith("[") and self._name.endswith((".toml", ".ini", ".cfg"))
        braces = _open_braces(self._lines[first])
        for number in range(first + 1, limit + 1):
            line = self._lines[number]
            if not line.strip():
                continue
            # While a brace is open, a line at the margin is a preprocessor line or part of a string.
            inside = braces > 0 or indent(line) > depth or (indent(line) == depth and _CLOSER.match(line))
            ends = line.startswith("[") if is_table else not inside
            if ends:
                break
            last, braces = number, braces + _open_braces(line)
        return last

    def _in_python(self, node: ast.AST, parts: list[str]) -> _Lines | None:
        if not parts:
            return None
        if node not in self._scopes:
            self._scopes[node] = _Scope(node)
        scope = self._scopes[node]
        definitions = scope.definitions.get(parts[0], [])
        if len(parts) > 1:
            inner = (self._in_python(definition, parts[1:]) for definition in definitions[:_MOST_SCOPES])
            return next(filter(None, inner), None) or scope.uses.get(".".join(parts))
        # Overloads, and a property's getter and setter, are one symbol.
        same = [each for each in definitions if scope.parents[each] is scope.parents[definitions[0]]]
        starts = [line.lineno for each in same for line in (each, *getattr(each, "decorator_list", ()))]
        return (min(starts), max(each.end_lineno or 1 for each in same)) if same else scope.uses.get(parts[0])


class _Scope:
    """What a module, class or function defines, outermost first; and what it imports, takes or has as a key."""

    def __init__(self, root: ast.AST) -> None:
        self.definitions: dict[str, list[ast.stmt]] = {}
        self.parents: dict[ast.AST, ast.AST] = {}
        self.uses: dict[str, _Lines] = {}
        for parent in ast.walk(root):
            for node in ast.iter_child_nodes(parent):
                self.parents[node] = parent
                for name in _defined_by(node):
                    self.definitions.setdefault(name, []).append(cast(ast.stmt, node))
                # A bare call does not count: it outlives the function that it calls.
                names = [getattr(node, field, None) for field in ("arg", "name", "asname", "value")]
                if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id != "self":
                    names += [f"{node.value.id}.{node.attr}", node.attr]
                for used in names:
                    if isinstance(used, str) and (line := getattr(node, "lineno", None)):
                        self.uses.setdefault(used, (line, getattr(node, "end_lineno", line)))


def _shapes(name: str, is_last: bool) -> list[str]:
    """Return patterns for a line that has the name. Only the last part of a symbol may be a bare use of it."""
    shapes = [
        rf"(?:^|\s)(?i:{_KEYWORDS})(?:<[^>]*+>)?\s++(?:\([^()]*+\)\s*+|mut\s++|\w++\s++for\s++)?{name}",
        rf"^[\s\w<>\[\]*&,.]{{0,200}}?{name}\s*+\([^;]*+$",
        rf"^[\s\[-]*+(?:export\s++)?[\"']?{name}[\"']?\s*+[:=\]]|[\"']{name}[\"']\s*+:",
    ]
    return [*shapes, name] if is_last else shapes


def _open_braces(line: str) -> int:
    code = _STRING.sub("", line)
    return code.count("{") - code.count("}")


def _defined_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [node.name]
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [getattr(target, "id", None) or getattr(target, "attr", "") for target in targets]
