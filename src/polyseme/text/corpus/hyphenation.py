"""Dehyphenates words that are broken over line ends, using the text's own words as the dictionary."""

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
    halves = {at: words.spelling(at - 1, at).lower().split(chr(LINE_END_HYPHEN)) for at in seconds}
    hashes = words.spans.hashes.copy()
    hashes[words.after_line_end] = hashes[words.after_line_end - 1] = 0
    table = FormTable(len(hashes) + 1)
    table.number(words.points, words.spans._replace(hashes=hashes))
    known = set(map(str.lower, table.forms()))
    whole = {second for second, pair in halves.items() if "".join(pair) in known}
    apart = {second for second, pair in halves.items() if second not in whole and known.issuperset(pair)}
    is_common = len(seconds) >= _PRINTERS_RATE * len(hashes)
    if len(whole) < len(apart) or not (is_common or 2 * len(whole) > len(seconds)):
        suffixes = {at: halves[at][1] for at in whole if len(halves[at][1]) <= _LONGEST_SUFFIX}
        return words.joined([at for at, suffix in suffixes.items() if suffix not in known])
    text = from_code_points(words.points).lower()
    compounds = {at for at, pair in halves.items() if known.issuperset(pair) and "-".join(pair) in text}
    return words.joined([at for at in seconds if at not in compounds])
