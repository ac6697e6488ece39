"""An invented WordNet over the planted language, written out in the database's own format."""

from collections import defaultdict

FILES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
TYPES = dict(zip("12345", "nvars", strict=True))


def about(topic, first=0):
    return " ".join(["the", *(f"{topic}{number}" for number in range(first, first + 6))])


# Each synset's members, as (spelling, sense key, tag count), then its gloss and its links.
SYNSETS = [
    (
        [("bank", "bank%1:17:01::", 3)],
        f'{about("river")}; "on the bank"; "a steep bank" - a saying',
        [("@", 3)],
    ),
    ([("bank", "bank%1:14:00::", 2), ("money_box", "money_box%1:14:11::", 0)], about("money"), []),
    ([("bank", "bank%1:06:00::", 0)], about("space"), []),
    ([("shore", "shore%1:17:00::", 0)], about("river", 6), [("~", 0)]),
    ([("Banks", "banks%1:18:00::", 0)], about("music"), []),
    ([("goose", "goose%1:05:00::", 1)], about("farm"), []),
    ([("dog", "dog%1:05:00::", 4)], about("farm", 6), []),
    ([("hot_dog", "hot_dog%1:13:00::", 0)], about("sport"), []),
    ([("hot_dog_stand", "hot_dog_stand%1:06:00::", 0)], about("sport", 6), []),
    ([("has-been", "has-been%1:18:00::", 0)], about("music", 6), []),
    ([("St._Louis", "st._louis%1:15:00::", 0)], about("river", 12), []),
    ([("At", "at%1:27:00::", 0)], about("space", 6), []),
    ([("otter", "otter%1:05:00::", 0)], about("river", 18), []),
    ([("bank", "bank%2:40:00::", 0)], about("money", 6), [("+", 1)]),
    ([("take", "take%2:35:00::", 9)], about("sport", 12), []),
    ([("take_place", "take_place%2:30:00::", 5)], about("sport", 18), []),
    ([("gut", "gut%2:35:00::", 0)], about("farm", 12), []),
    ([("able(a)", "able%3:00:02::", 7)], about("sport", 24), [("&", 18)]),
    ([("able(p)", "able%5:00:00:able:02", 1)], about("sport", 30), [("&", 17)]),
    ([("well", "well%4:02:00::", 0)], about("music", 12), []),
]
EXCEPTIONS = {"noun": "geese goose\n", "verb": "took take\ntaken take\n"}


def write(folder, first_offset=1000):
    files = defaultdict(str, {f"{name}.exc": text for name, text in EXCEPTIONS.items()})
    for name in set(FILES.values()):
        files[f"data.{name}"] = files[f"index.{name}"] = "  1 WordNet 0.1 Copyright nobody.  \n"
    digits = [members[0][1].split("%")[1][0] for members, _, _ in SYNSETS]
    offsets = [f"{first_offset + 100 * number:08}" for number in range(len(SYNSETS))]
    index, sense_index = defaultdict(list), []
    for (members, gloss, links), digit, offset in zip(SYNSETS, digits, offsets, strict=True):
        words = " ".join(f"{spelling} {int(key.split(':')[2]):x}" for spelling, key, _ in members)
        pointers = "".join(f"{kind} {offsets[to]} {TYPES[digits[to]]} 0000 " for kind, to in links)
        head = f"{offset} {members[0][1].split(':')[1]} {TYPES[digit]} {len(members):02x}"
        files[f"data.{FILES[digit]}"] += f"{head} {words} {len(links):03} {pointers}| {gloss}  \n"
        for _, key, count in members:
            listed = index[FILES[digit], key.split("%")[0]]
            listed.append(offset)
            sense_index.append(f"{key} {offset} {len(listed)} {count}\n")
            files["cntlist.rev"] += f"{key} {len(listed)} {count}\n" if count else ""
    for (name, lemma), listed in sorted(index.items()):
        files[f"index.{name}"] += (
            f"{lemma} {name[0]} {len(listed)} 1 @ {len(listed)} 0 {' '.join(listed)}  \n"
        )
    files["index.sense"] = "".join(sorted(sense_index))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder
