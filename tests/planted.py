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


def dated_records(count=900, seed=5):
    """From 1900 to 1989. "bank" is only a river's until 1950, and then mostly money's."""
    random, records = np.random.default_rng(seed), []
    for number in range(count):
        year = 1900 + number % 90
        topic = "money" if year >= 1950 and random.random() < 0.7 else "river"
        text = f"{sentence(random, topic, 'bank')}. {sentence(random, topic)}."
        records.append({"id": f"letter {number}", "year": year, "topic": topic, "text": text})
    return records


def sense_for(model, topic):
    return model.disambiguate(sentence(np.random.default_rng(0), topic, "bank"), word="bank").sense
