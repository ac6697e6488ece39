"""Mends words that are broken over line ends, where there is no vocabulary yet to ask."""

from polyseme.text.characters import LINE_END_HYPHEN, from_code_points
from polyseme.text.forms import FormTable
from polyseme.text.words import Words


def mend_by_own_words(words: Words) -> Words:
    """Printers break "govern-ment", but most programs break only "well-known". A block's words show which.

    If its broken words are mostly found whole elsewhere in it, all are joined but those that it hyphenates.
    If mostly just their halves are, none is.
    """
    seconds = words.after_line_end.tolist()
    if not seconds:
        return words
    halves = {
        second: words.spelling(second - 1, second).lower().split(chr(LINE_END_HYPHEN)) for second in seconds
    }
    is_word = words.spans.is_word.copy()
    is_word[words.after_line_end] = is_word[words.after_line_end - 1] = False
    table = FormTable(len(is_word) + 1)
    table.number(words.points, words.spans._replace(is_word=is_word))
    known = set(map(str.lower, table.forms()))
    whole = {second for second, pair in halves.items() if "".join(pair) in known}
    apart = {second for second, pair in halves.items() if second not in whole and known.issuperset(pair)}
    if len(apart) > len(whole):
        return words
    text = from_code_points(words.points).lower()
    return words.joined(
        [second for second in seconds if second not in apart or "-".join(halves[second]) not in text]
    )
