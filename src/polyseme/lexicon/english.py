"""English's closed word classes, which tell an English text from others and are never split into senses."""

from collections.abc import Sequence

CLOSED_CLASS_WORDS = frozenset(
    """
    a an the this that these those some any no every each either neither all both another such
    i me my myself you your yours yourself he him his himself she her hers herself it its itself
    we us our ours ourselves they them their theirs themselves who whom whose which what
    am is are was were be been being has have had having do does did shall should would could must
    about above across after against along among around as at before behind below between beyond by during
    for from in into of off on onto out over through to toward towards under until up upon with within without
    and but or nor if because although though unless whether while than so not there here when where why how
    also very too then thus however 's
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
    billion
    """.split()  # noqa: SIM905
)
# In English they are about 45% of the words. Dutch and German share a few of them, such as "in" and "was".
_MIN_SHARE, _MIN_DISTINCT = 0.25, 20


def is_numeral(word: str) -> bool:
    """In digits or signs, and so in any language."""
    return not any(map(str.isalpha, word))


def is_closed_class(word: str) -> bool:
    return word.lower() in CLOSED_CLASS_WORDS or is_numeral(word)


def is_english(words: Sequence[str], counts: Sequence[int]) -> bool:
    found = [count for word, count in zip(words, counts, strict=True) if word.lower() in CLOSED_CLASS_WORDS]
    return len(found) >= _MIN_DISTINCT and sum(found) >= _MIN_SHARE * sum(counts)
