"""The planted language as prose, with capitals and periods, and the ways in which people wrap it."""

import textwrap

import numpy as np
import planted


def paragraphs(count=60, seed=0, topics=planted.TOPICS):
    random = np.random.default_rng(seed)

    def sentence(topic):
        target = "bank" if topic in ("money", "river") else None
        return planted.sentence(random, topic, target, random.integers(6, 20)).capitalize() + "."

    return [
        " ".join(sentence(topic) for _ in range(random.integers(2, 7)))
        for topic in random.choice(topics, count)
    ]


def wrapped(texts, width=70, between="\n\n", **options):
    return between.join(textwrap.fill(text, width, **options) for text in texts) + "\n"


def hyphenated(text):
    """Moves the first three letters of each line up to the line before, as a printer would."""
    lines = text.split("\n")
    for at in range(1, len(lines), 3):
        if lines[at - 1] and lines[at][:4].isalpha() and lines[at].islower():
            lines[at - 1], lines[at] = f"{lines[at - 1]} {lines[at][:3]}-", lines[at][3:]
    return "\n".join(lines)
