"""The lemma, part of speech and synset that go with a tag."""

import msgspec

from polyseme.lexicon.supersenses import supersense
from polyseme.lexicon.universal import NOUN, PARTICLE, PROPN, WORD_CLASSES, WORDNET_CLASSES
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.tags import Lexeme

_CLASS_OF_LETTER = {letter: NOUN + number for number, letter in enumerate(WORDNET_CLASSES)}


def universal_pos(word_class: int) -> str:
    return "ADP" if word_class == PARTICLE else WORD_CLASSES[word_class]


def sense_lexeme(table: SenseTable, row: int, word_class: int | None = None) -> Lexeme:
    """The part of speech is the sense's own, unless the encoder has found a `word_class` for the use."""
    if not table.labels or row < table.first_tied:
        return Lexeme()
    word_class = _CLASS_OF_LETTER.get(table.pos_of(row) or "") if word_class is None else word_class
    synset = table.labels.synsets[table.labels.synset_of_sense[row]]
    pos = None if word_class is None else universal_pos(word_class)
    return Lexeme(table.word_of(row), pos, synset, supersense(table.usual_id(row)))


def glossed_lexeme(table: SenseTable, row: int, word_class: int | None = None) -> Lexeme:
    if (lexeme := sense_lexeme(table, row, word_class)).lemma is None:
        return lexeme
    key = table.usual_id(row) if table.reads_wordnet(row) else None
    return msgspec.structs.replace(lexeme, gloss=table.stored_gloss(row), sense_key=key)


def senseless_lexeme(table: SenseTable, text: str, word_class: int, lemma_sense: int) -> Lexeme:
    """A name is its own lemma, and so in lower case is a word that the inventory does not list."""
    if not any(map(str.isalnum, text)):
        return Lexeme(text, "PUNCT")
    is_kept = word_class == PROPN or text == "I"
    lemma = text if is_kept else table.word_of(lemma_sense) if lemma_sense >= 0 else text.lower()
    return Lexeme(" ".join(lemma.split()), universal_pos(word_class))
