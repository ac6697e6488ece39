"""The tokenizer's settings, which travel in the model, and the spelling that it gives to words."""

import unicodedata
from collections.abc import Sequence

import msgspec

# A string is text, and a list of strings is its tokens.
type Document = str | Sequence[str]

_PLAIN_FORMS = str.maketrans({"’": "'", "\u00ad": None, "\u2060": None})


class Tokenizer(msgspec.Struct, frozen=True):
    keep_case: bool = False
    pretokenized: bool = False

    def normalise(self, token: str) -> str:
        """The vocabulary's spelling of a token: NFC, with a plain apostrophe, and in lower case."""
        if token.isascii():
            return token if self.keep_case else token.lower()
        token = unicodedata.normalize("NFC", token.translate(_PLAIN_FORMS))
        if self.keep_case:
            return token
        # Unlike casefold(), lower() keeps Maße apart from Masse and spells Greek properly.
        return unicodedata.normalize("NFC", token.replace("İ", "i").lower())


def as_line(text: str) -> str:
    """One document as the scanner reads it. Offsets stay the same, and inner newlines end sentences."""
    return text.replace("\n", "\u2028") + "\n"
