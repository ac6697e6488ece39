"""Mends words that are broken over line ends, where there is no vocabulary yet to ask."""

from polyseme.text.characters import LINE_END_HYPHEN, from_code_points
from polyseme.text.forms import FormTable
from polyseme.text.words import Words

# Printers break a word in every few hundred. Compounds that happen to meet the margin are far rarer.
_PRINTERS_RATE = 0.003
_LONGEST_SUFFIX = 6


def mend_by_own_words(words: Words) -> Words:
    """Printers break "govern-ment", but most programs break only "well-known". A block's words show which.

    In a printer's text, every broken word is joined unless the block hyphenates it elsewhere.
    In any other, only those are that the block has whole, and whose second halves are mere suffixes.
    """
    seconds = words.after_line_end.tolist()
    if not seconds:
        return words
    halves = {
        second: words.spelling(second - 1, second).lower().split(chr(LINE_END_HYPHEN)) for second in seconds
    }
    hashes = words.spans.hashes.copy()
    hashes[words.after_line_end] = hashes[words.after_line_end - 1] = 0
    table = FormTable(len(hashes) + 1)
    table.number(words.points, words.spans._replace(hashes=hashes))
    known = set(map(str.lower, table.forms()))
    whole = {second for second, pair in halves.items() if "".join(pair) in known}
    apart = {second for second, pair in halves.items() if second not in whole and known.issuperset(pair)}
    is_common = len(seconds) >= _PRINTERS_RATE * len(hashes)
    if len(whole) < len(apart) or not (is_common or 2 * len(whole) > len(seconds)):
        return words.joined(
            [
                second
                for second in whole
                if len(rest := halves[second][1]) <= _LONGEST_SUFFIX and rest not in known
            ]
        )
    text = from_code_points(words.points).lower()
    return words.joined(
        [
            second
            for second, pair in halves.items()
            if not known.issuperset(pair) or "-".join(pair) not in text
        ]
    )
