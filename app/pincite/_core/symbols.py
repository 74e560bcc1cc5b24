"""Finds a named function, class, constant or key in a source file.

Python is parsed. Other languages are read by their definition keywords and their indentation.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property

from pincite._core.text import BOM, LINE_END, Span, Text

_Lines = tuple[int, int]
_KEYWORDS = (
    "def|class|fn|func|fun|function\\*?|struct|enum|trait|impl|interface|type|const|static|let|var|val|mod|module"
    "|namespace|object|record|union|macro_rules!|#define|table|view|index|trigger|procedure|sub"
)
_COMMENT = re.compile(r"\s*+(?:#(?!define)|//|/?\*|--\s|<!--)")
_CLOSER = re.compile(r"\s*+(?:[)\]}{]|end\b|where\b)")
_MOST_SCOPES = 50


def parts_of(symbol: str) -> list[str]:
    """`Store.get()`, `Config::new` and `results[0].cases` each name one thing inside another."""
    return re.findall(r"[\w$-]+", re.sub(r"\(.*|\[[^\]]*\]", "", symbol))


class Symbols:
    def __init__(self, name: str, text: Text) -> None:
        self._name, self._text = name, text

    def find(self, symbol: str) -> Span | None:
        parts = parts_of(symbol)
        if not parts or not self._text.value:
            return None
        if self._tree:
            module = self._name.rpartition("/")[2].partition(".")[0]
            lines = _in_python(self._tree, parts) or (parts[0] == module and _in_python(self._tree, parts[1:]))
        else:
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
        """The best reading first: definitions, then keys and assignments, then any use outside a comment."""
        name = rf"(?<![\w$-]){re.escape(parts[0])}(?![\w$-])"
        rows = [n for n in range(scope[0], scope[1] + 1) if parts[0] in self._lines[n]]
        rows = [n for n in rows if not _COMMENT.match(self._lines[n])]
        shapes = [
            rf"(?:^|\s)(?i:{_KEYWORDS})(?:<[^>]*+>)?\s++(?:\([^()]*+\)\s*+|mut\s++|\w++\s++for\s++)?{name}",
            rf"^[\s\w<>\[\]*&,.]{{0,200}}?{name}\s*+\([^;]*+$",
            rf"^[\s\[-]*+(?:export\s++)?[\"']?{name}[\"']?\s*+[:=\]]|[\"']{name}[\"']\s*+:",
            *([name] if len(parts) == 1 else []),
        ]
        for shape in shapes:
            for row in [n for n in rows if re.search(shape, self._lines[n])][:_MOST_SCOPES]:
                block = (row, row) if shape is name else (row, self._block_end(row, scope[1]))
                if len(parts) == 1:
                    yield block
                elif len(outer) < 8:
                    yield from self._search(parts[1:], [*outer, parts[0]], block)
        if len(parts) == 2 and not outer:
            # A method that names its type on its own line, as in Go and C++, or a dotted key.
            member = re.compile(rf"{name}(?:\)\s*+|::|\.){re.escape(parts[1])}(?![\w$-])")
            yield from ((row, self._block_end(row, scope[1])) for row in rows if member.search(self._lines[row]))

    def _block_end(self, first: int, limit: int) -> int:
        def indent(line: str) -> int:
            return len(line) - len(line.lstrip())

        depth, last = indent(self._lines[first]), first
        is_table = self._lines[first].startswith("[") and self._name.endswith((".toml", ".ini", ".cfg"))
        for number in range(first + 1, limit + 1):
            line = self._lines[number]
            if not line.strip():
                continue
            inside = indent(line) > depth or (indent(line) == depth and _CLOSER.match(line))
            if line.startswith("[") if is_table else not inside:
                break
            last = number
        return last


def _in_python(scope: ast.AST, parts: list[str]) -> _Lines | None:
    if not parts:
        return None
    nodes = list(ast.walk(scope))[1:]
    for node in nodes:
        if parts[0] in _defined_by(node):
            if len(parts) == 1:
                assert isinstance(node, ast.stmt)
                first = min([node.lineno, *(line.lineno for line in getattr(node, "decorator_list", ()))])
                return first, node.end_lineno or node.lineno
            if inner := _in_python(node, parts[1:]):
                return inner
    # Not defined here, but it may be imported, called, or a parameter or key. A comment does not count.
    for node in nodes:
        used = (getattr(node, field, None) for field in ("id", "attr", "arg", "name", "value"))
        dotted = isinstance(node, ast.Attribute) and node.attr == parts[-1] and ast.unparse(node) == ".".join(parts)
        if (dotted or (len(parts) == 1 and parts[0] in used)) and (line := getattr(node, "lineno", None)):
            return line, getattr(node, "end_lineno", line)
    return None


def _defined_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [getattr(target, "id", None) or getattr(target, "attr", "") for target in targets]
