"""A synthetic language with topics, in which "bank" has two meanings and "otter" has one."""

import numpy as np

TOPICS = ("money", "river", "music", "sport", "space", "farm")
COMMON = ("the", "of", "and", "to")
WORDS_PER_TOPIC = 40
QUICK = {"vector_size": 32, "sample": 0, "epochs": 2, "workers": 1}


def sentence(random, topic, target=None, length=14):
    words = [
        random.choice(COMMON) if random.random() < 0.2 else f"{topic}{random.integers(WORDS_PER_TOPIC)}"
        for _ in range(length)
    ]
    if target:
        words.insert(random.integers(len(words)), target)
    return " ".join(words)


def corpus(lines=6000, seed=0, length=14):
    random = np.random.default_rng(seed)
    targets = {"money": [None, "bank", "bank"], "river": [None, "bank", "otter"]}
    topics = random.choice(TOPICS, lines)
    return [sentence(random, topic, random.choice(targets.get(topic, [None])), length) for topic in topics]


def agreement(model, word="bank"):
    """How well unseen uses' tags tell the two topics apart: 0 by chance, 1 if no sense serves both."""
    random = np.random.default_rng(99)
    tags = [
        [model.disambiguate(sentence(random, topic, word), word=word).sense for _ in range(200)]
        for topic in ("money", "river")
    ]
    return sum(abs(tags[0].count(sense.id) - tags[1].count(sense.id)) for sense in model.senses(word)) / 400
