"""Rewriting a formula so that it means the same cells after rows or columns have moved."""

import re
from dataclasses import dataclass

from .areas import Corner, Span
from .book import Book
from .moves import Moves, TornError
from .package import WorkbookError
from .sheet import Cell, Sheet
from .tokens import Place, Token, field_parts, joined, places, tokens

_BY_POSITION = {"OFFSET", "ROWS", "COLUMNS", "ROW", "COLUMN"}
"""These ask where a cell is, not what it holds."""
_COUNTING = {("VLOOKUP", "column"): (1, 2), ("HLOOKUP", "row"): (1, 2), ("INDEX", "column"): (0, 2)}
"""Functions that pick a line of a range by its number: the range's argument, and the number's."""


@dataclass(frozen=True)
class Follower:
    book: Book
    sheet: Sheet
    moves: Moves

    def formula(self, formula: str, owner: str, home: str | None, cell: Cell | None = None) -> str:
        """Each reference follows its cells. A `cell` whose result this may change is marked as touched."""
        original = tokens(formula)
        words, where = list(original), places(original)
        for index, word in enumerate(original):
            try:
                if word.kind == "call" and word.function == "INDIRECT":
                    self._refuse_spelled_out(original, owner, home)
                elif word.kind in ("field", "name"):
                    self._follow_name(words, where, index, home, cell)
                elif word.kind == "cells" and self._concerns(word, home):
                    self._follow_cells(words, where, index, home, cell)
            except TornError as error:
                raise WorkbookError(f"{owner} uses {word.prefix}{word.text}, {error}: change that first.") from None
        return joined(words)

    def pattern(self, formula: str, owner: str, home: str | None) -> str:
        """For a formula that serves many cells, where a reference without `$` is a distance, and stays one."""
        axis, words = self.moves.axis, []
        for word in tokens(formula):
            if word.kind == "cells" and not all(c.fixed(axis) for c in word.corners) and self._concerns(word, home):
                pinned = [c.at(axis, self.moves.slot(c.line(axis))) if c.fixed(axis) else c for c in word.corners]
                word = word.to(*pinned)._replace(kind="done")
            words.append(word)
        # The others follow as usual. Meanwhile a text holds the place of each that is done.
        masked = joined(Token("text", '"\0"') if word.kind == "done" else word for word in words)
        done = (word.prefix + word.text for word in words if word.kind == "done")
        return re.sub('"\0"', lambda _: next(done), self.formula(masked, owner, home))

    def _concerns(self, word: Token, home: str | None) -> bool:
        return self.sheet in self.book.sheets_of(word, home) and self.moves.reaches(word.area)

    def _follow_cells(
        self, words: list[Token], where: list[Place], index: int, home: str | None, cell: Cell | None
    ) -> None:
        word, moves, axis = words[index], self.moves, self.moves.axis
        old = word.area.span(axis)
        beside = [other.text for other in words[max(index - 1, 0) : index + 2]]
        if (where[index].function in _BY_POSITION and where[index].argument == 0) or ":" in beside:
            new = self._by_position(old, word, where[index], cell, starts=beside[0] != ":")
        else:
            new = self._renumber(words, where, index, old) or moves.span(old, self._grows(word, cell))
        if axis == "row" and moves.straddles(word.area):
            new = min(old[0], new[0]), max(old[1], new[1])  # The cells beside the table have stayed.
        elif moves.straddles(word.area) and old[0] > moves.last and new != old:
            raise TornError("of which only the rows beside the table would move")
        if cell and (old[1] - old[0] != new[1] - new[0] or not moves.rigid(old) or moves.straddles(word.area)):
            cell.sheet.touched.add(cell)
        if len(self.book.sheets_of(word, home)) > 1 and new != old:
            raise TornError(f"whose cells would move on {self.sheet.name} but not on the other sheets")
        if new != old:
            ends = new if word.corners[0].line(axis) <= word.corners[-1].line(axis) else new[::-1]
            words[index] = word.to(*(corner.at(axis, end) for corner, end in zip(word.corners, ends, strict=False)))

    def _by_position(self, old: Span, word: Token, place: Place, cell: Cell | None, starts: bool) -> Span:
        moves = self.moves
        own = cell and cell.sheet is self.sheet and old == (cell.row, cell.row)
        if (moves.axis == "column" and place.function != "COLUMNS") or own:
            if place.function == "OFFSET" and moves.axis == "column" and not moves.rigid((moves.first, moves.last)):
                raise TornError("and counts columns from there")
            return moves.span(old)
        start, end = moves.slots(old)
        return (start, end) if len(word.corners) > 1 else (start, start) if starts else (end, end)

    def _grows(self, word: Token, cell: Cell | None) -> bool:
        """A range of the data grows with it. A record's range over its own row, or up to it, does not."""
        if self.moves.axis == "column" or len(word.corners) == 1:
            return False
        end = max(word.corners, key=lambda corner: corner.row)
        if cell and cell.sheet is self.sheet and end.row == cell.row and not end.row_fixed:
            return False
        return word.area.top < word.area.bottom or self.moves.first == self.moves.last

    def _follow_name(
        self, words: list[Token], where: list[Place], index: int, home: str | None, cell: Cell | None
    ) -> None:
        """A name follows by itself, but a column of it may be picked by number, or be removed."""
        word, axis = words[index], self.moves.axis
        at = (cell.sheet, cell.row, cell.column) if cell else ()
        if cell and self._names_sheet(word, cell):
            cell.sheet.touched.add(cell)
        if (table := self.book.table_of(word, *at)) and table.sheet is self.sheet:
            parts = field_parts(word)[1] if word.kind == "field" else []
            area = table.cells(parts, table.body.top)
            if area and self.moves.reaches(area) and axis == "column":
                ends = [self.moves.to(end) for end in area.span(axis)]
                named = any(not part.startswith("#") for part in parts)
                if named and list(self.moves.span(area.span(axis))) != ends:
                    raise TornError("whose first or last column would change")
                self._renumber(words, where, index, area.span(axis))
        elif word.kind == "name":
            meant = tokens(self.book.meaning(word, home) or "")
            if len(meant) == 1 and meant[0].kind == "cells" and self._concerns(meant[0], home):
                self._renumber(words, where, index, meant[0].area.span(axis))

    def _names_sheet(self, name: Token, cell: Cell) -> bool:
        for word in self.book.words(name.prefix + name.text, cell.sheet.name):
            if word.kind == "cells" and self.sheet in self.book.sheets_of(word, cell.sheet.name):
                return True
            if (table := self.book.table_of(word, cell.sheet, cell.row, cell.column)) and table.sheet is self.sheet:
                return True
        return False

    def _renumber(self, words: list[Token], where: list[Place], index: int, old: Span) -> Span | None:
        """Keep the 3 of `VLOOKUP(x, A:D, 3)` on the same column. Returns the range's new span, if it is such."""
        place, moves = where[index], self.moves
        ranged, counted = _COUNTING.get((place.function, moves.axis), (None, 0))
        if place.function == "INDEX" and not any(at == place._replace(argument=counted) for at in where):
            counted = 1 if words[index].corners and words[index].area.top == words[index].area.bottom else -1
        inside = [n for n, at in enumerate(where) if at == place._replace(argument=counted)]
        number = [n for n in inside if words[n].kind != "space" and words[n].text != ","]
        if place.argument != ranged or moves.rigid(old) or not number or words[number[0]].text == "0":
            return None
        pieces, is_lookup = moves.pieces(old), place.function != "INDEX"
        if not pieces or (is_lookup and moves.to(old[0]) != pieces[0][0]):
            raise TornError(f"whose first {moves.axis}, where it searches, would change")
        if words[number[0]].kind == "call" and words[number[0]].function in ("MATCH", "XMATCH"):
            return None
        if len(number) > 1 or not words[number[0]].text.isdigit():
            raise TornError(f"and picks a {moves.axis} of it by a number that cannot be adjusted")
        if (picked := moves.to(old[0] + int(words[number[0]].text) - 1)) is None:
            raise TornError(f"whose {moves.axis} {words[number[0]].text} would be removed")
        words[number[0]] = Token("number", str(picked - pieces[0][0] + 1))
        return pieces[0][0], pieces[-1][1]

    def _refuse_spelled_out(self, words: tuple[Token, ...], owner: str, home: str | None) -> None:
        """`INDIRECT("B7")` holds its reference as text, which nothing can adjust."""
        texts, axis = [word.text[1:-1] for word in words if word.kind == "text"], self.moves.axis
        sheets = [text.rpartition("!")[0].strip("'").casefold() for text in texts if "!" in text]
        if not ({"", self.sheet.name.casefold()} & set(sheets) if sheets else home == self.sheet.name):
            return
        for text in texts:
            for end in text.rpartition("!")[2].split(":"):
                if re.fullmatch(r"\$?[A-Za-z]{1,3}(\$?\d+)?", end):
                    line = Corner.parse(end).line(axis)
                    if line and (self.moves.to(line) != line or (":" in text and line == self.moves.last)):
                        raise WorkbookError(
                            f"{owner} spells out {text} for INDIRECT, which cannot follow: change that."
                        )
