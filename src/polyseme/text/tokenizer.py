"""The tokenizer's settings, which are stored in the model, and its Unicode and case normalisation."""

import re
import unicodedata
from collections.abc import Sequence

import msgspec

# A string is text, and a list of strings is its tokens.
type Document = str | Sequence[str]

# U+FDD0 is a hyphen at a line's end, inside a word that was mended.
_PLAIN_FORMS = str.maketrans({"’": "'", "\u00ad": None, "\u2060": None, "\ufdd0": None})
# Letters that differ from plain ones only in type: the long s, ligatures, presentation forms, full and half
# widths, and mathematical fonts. NFKC on all text would also respell Thai and Korean.
_TYPOGRAPHIC = re.compile("[\u0132\u0133\u017f\u1e9b\ufb00-\ufdff\ufe70-\uffef\U0001d400-\U0001d7ff]+")


def plain_letters(word: str) -> str:
    return _TYPOGRAPHIC.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), word)


class Tokenizer(msgspec.Struct, frozen=True):
    keep_case: bool = False
    pretokenized: bool = False

    def normalise(self, token: str) -> str:
        """The vocabulary's spelling of a token: NFC, plain letters and apostrophes, lower case."""
        if token.isascii():
            return token if self.keep_case else token.lower()
        token = unicodedata.normalize("NFC", plain_letters(token.translate(_PLAIN_FORMS)))
        if self.keep_case:
            return token
        # Unlike casefold(), lower() keeps Maße apart from Masse and spells Greek properly.
        return unicodedata.normalize("NFC", token.replace("İ", "i").lower())
