"""The part of a context that knows word order: the two words on each side."""

from polyseme.jit import helper
from polyseme.kernels.cpu.rows import add_row, clear_row
from polyseme.kernels.tables import NEIGHBOUR_PLACES, Floats, Tokens
from polyseme.text.marks import AFTER_BREAK, WORD


@helper
def neighbour_context(tokens: Tokens, at: int, table: Floats, context: Floats) -> None:
    """Sums a row from each quarter of `table`: for the first and second word on the left, then the right.

    A quarter ends with a row that all rarer words share, and one for a place beyond a break.
    """
    rows = len(table) // NEIGHBOUR_PLACES
    clear_row(context)
    for side in range(2):
        direction, other, is_open = 2 * side - 1, at, True
        for step in range(2):
            last, other = other, other + direction
            is_open = is_open and 0 <= other < len(tokens) and not tokens[max(last, other)] & AFTER_BREAK
            row = min(tokens[other] & WORD, rows - 2) if is_open else rows - 1
            add_row(context, 1, table[(2 * side + step) * rows + row])
