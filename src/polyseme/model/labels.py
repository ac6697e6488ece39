"""What a model keeps of its inventory, so that it never has to open that again."""

import msgspec


class Labels(msgspec.Struct, frozen=True):
    """`ids` and `lemmas` describe the model's last senses, those that are tied to the inventory.

    `synset_of_sense` covers all senses, with -1 for none. For an untied sense, it is where that started.
    `merged` gives, for the id of each sense that was merged away, the id of the one that took it in.
    """

    inventory: str
    ids: list[str]
    lemmas: list[str]
    synset_of_sense: list[int]
    synsets: list[str]
    parts_of_speech: list[str]
    glosses: list[str]
    merged: dict[str, str] = {}
