"""Finds a figure that a cited table has, but in another row or column than the claim names."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

from pincite._core.judging.tables import cells_on, is_rule
from pincite._core.language.figures import Figure
from pincite._core.language.vocabulary import words_in
from pincite._core.locating.context import Outline
from pincite._core.rules.context import Context
from pincite._core.rules.meaning.support.cited import Cited, Group, Statement
from pincite._core.rules.meaning.support.figure_search import is_in
from pincite._core.rules.meaning.support.passages import Passage
from pincite._core.rules.meaning.support.stated import Stated, is_a_name

_LONGEST = 20_000
_MOST_FIGURES = 10
_IN_BRACKETS = re.compile(r"\([^()]*+\)")


@dataclass(eq=False)
class Cell:
    cited: Cited
    line: int
    table: int
    """The line of its header."""
    row: str
    """The first cell of its row, which names it."""
    column: str
    passage: Passage

    @cached_property
    def row_words(self) -> set[str]:
        return words_in(_IN_BRACKETS.sub(" ", self.row))

    @cached_property
    def column_words(self) -> set[str]:
        return words_in(_IN_BRACKETS.sub(" ", self.column))


class Tables:
    """What a group cites, parted into the cells of tables and all the rest."""

    def __init__(self, group: Group) -> None:
        self._cells: list[Cell] = []
        self._rest: list[Passage] = []
        self._rows: dict[tuple[str, int], set[str]] = {}  # the words of each row's cells that are no figures
        room = _LONGEST
        for cited in group.cited:
            room -= len(cited.passage.text)
            if room >= 0 and ("|" in cited.passage.text or cited.load().derived(Outline).is_one_table):
                self._read(cited)
            else:
                self._rest.append(cited.passage)

    def _read(self, cited: Cited) -> None:
        outline, text = cited.load().derived(Outline), cited.reading.text
        rest = []
        for line in range(cited.span.start_line, cited.span.end_line + 1):
            header = outline.header_line(line)
            if header is None or header == line:
                rest.append(text.value[text.line_start(line) : text.line_end(line)][:_LONGEST])
                continue
            cells = cells_on(cited.load(), line)
            if is_rule(cells):
                continue
            rest.append(cells[0])
            self._rows[cited.source, line] = words_in(
                " ".join(cell for cell in cells if not any(map(str.isdigit, cell)))
            )
            for column, cell in zip(cells_on(cited.load(), header)[1:], cells[1:], strict=False):
                self._cells.append(Cell(cited, line, header, cells[0], column, Passage(cell)))
        self._rest.append(Passage("\n".join(rest)))

    def misplaced(self, statement: Statement) -> tuple[Stated, Cell] | None:
        """Find a figure that is only in cells that the claim does not speak of, and the cell that it does."""
        if not self._cells or len(statement.figures) > _MOST_FIGURES:
            return None
        named = [cell for cell in self._cells if _names(statement.words, cell.row_words)]
        if not named:
            return None
        held = [(stated, self._holders(stated, named)) for stated in statement.figures]
        # A cell whose figure the claim gives is accounted for, as when it compares two rows.
        accounted = {cell for _, holders in held for cell in holders}
        rivals = _Rivals([cell for cell in named if cell not in accounted], statement.words)
        for stated, holders in held:
            if not holders or not stated.figure or not stated.figure.exact or is_a_name(stated):
                continue
            found = [self._rival(holder, rivals, statement.words) for holder in holders]
            if all(found) and found[0] and not is_in(stated, self._rest):
                return stated, found[0]
        return None

    @cached_property
    def _by_value(self) -> dict[object, list[Cell]]:
        cells: dict[object, list[Cell]] = defaultdict(list)
        for cell in self._cells:
            for figure in cell.passage.figures.all:
                cells[figure.value[0]].append(cell)
        return cells

    def _holders(self, stated: Stated, named: list[Cell]) -> list[Cell]:
        """Return the cells that bear a figure out: in the named rows in any form, and elsewhere with its number."""
        same = self._by_value.get(stated.figure.value[0], []) if stated.figure else []
        return [cell for cell in dict.fromkeys([*named, *same]) if is_in(stated, [cell.passage])]

    def _rival(self, holder: Cell, rivals: "_Rivals", said: set[str]) -> Cell | None:
        """Return the cell that the claim speaks of, if that is plainly not `holder`."""
        for rival in rivals.to(holder):
            own, other = (self._rows[cell.cited.source, cell.line] for cell in (holder, rival))
            # Any word of the claim that sets the holder apart from its rival may be how the writer names it.
            only_its_own = (holder.row_words - rival.row_words) | (own - other)
            names_its_row = rival.line == holder.line or said & only_its_own or _names(said, holder.row_words)
            names_its_column = rival.column == holder.column or said & (holder.column_words - rival.column_words)
            if not (names_its_row and names_its_column) and _are_alike(holder, rival):
                return rival
        return None


class CitedTables:
    """Reads a group's tables once, however many claims it has."""

    def __init__(self, _context: Context) -> None:
        self.of = cache(Tables)


class _Rivals:
    """The cells of the rows that a claim names, indexed so that finding one takes the same time in any table."""

    def __init__(self, cells: list[Cell], said: set[str]) -> None:
        self._by_column: dict[tuple[str, int, str], Cell] = {}
        self._in_named_column: dict[tuple[str, int], Cell] = {}
        for cell in cells:
            self._by_column.setdefault((cell.cited.source, cell.table, cell.column), cell)
            if _names(said, cell.column_words):
                self._in_named_column.setdefault((cell.cited.source, cell.line), cell)

    def to(self, holder: Cell) -> list[Cell]:
        """Return a cell of a named row in its column, and one of a named column in its row."""
        source = holder.cited.source
        above = self._by_column.get((source, holder.table, holder.column))
        beside = self._in_named_column.get((source, holder.line))
        return [cell for cell in (above, beside) if cell]


def _names(said: set[str], name: set[str]) -> bool:
    return bool(name) and name <= said


def _are_alike(one: Cell, other: Cell) -> bool:
    """Return whether one could be taken for the other: they share a column, or have figures of one kind."""
    if one.column == other.column:
        return bool(other.passage.text)
    return not {_kind(figure) for figure in one.passage.figures.all}.isdisjoint(map(_kind, other.passage.figures.all))


def _kind(figure: Figure) -> object:
    return figure.currency, figure.unit and figure.unit[0], figure.axis, bool(figure.points)
