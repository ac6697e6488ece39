"""The supersenses of nouns and verbs in STREUSLE (Schneider and Smith 2015)."""

from polyseme.errors import InputError
from polyseme.evaluation.report import Report
from polyseme.evaluation.tagging import FirstSenses, require_inventory
from polyseme.evaluation.tasks.treebank import accuracy
from polyseme.evaluation.tasks.treebank.sentences import read_sentences, tagged_words
from polyseme.lexicon.supersenses import SUPERSENSES, supersense
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

STREUSLE_FILE = "streusle.ud_dev.conllulex"
# WordNet's name for each of STREUSLE's labels, in lower case. Two were renamed.
_WORDNET_NAMES = {
    f"{name[0]}.{name.partition('.')[2].lower()}": name
    for name in SUPERSENSES
    if name.startswith(("noun", "verb"))
} | {"n.naturalobject": "noun.object", "n.other": "noun.Tops"}


def score(model: SenseModel, path: PathLike) -> Report:
    """A multiword expression is one item, and gets the tag of its first word."""
    require_inventory(model, "streusle")
    sentences, firsts, outcomes = read_sentences(path, STREUSLE_FILE), FirstSenses(model), []
    if not any(word.supersense.lower() in _WORDNET_NAMES for _, _, words in sentences for word in words):
        raise InputError(f"{path} has no noun or verb supersenses in column 14; give a .conllulex file")
    for word, tag in tagged_words(model, sentences):
        if gold := _WORDNET_NAMES.get(word.supersense.lower()):
            first = supersense(firsts.find(word.expression, gold.partition(".")[0]) or "")
            outcomes.append(accuracy.Outcome(word.pos, gold, tag.supersense if tag else None, first))
    return accuracy.report(outcomes, "first_sense", ("NOUN", "PROPN", "VERB", "AUX"))
