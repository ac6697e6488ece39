from collections import Counter

import planted
from commands import run, run_json

import polyseme


def test_examples_are_real_lines_with_their_senses(induced, corpus_file, lines):
    found = polyseme.concordance(induced, corpus_file, "bank", lines=4)
    assert {sense: examples.uses for sense, examples in found.items()} == {
        sense.id: sense.count for sense in induced.senses("bank")
    }
    for topic in ("money", "river"):
        examples = found[planted.sense_for(induced, topic)]
        assert len(examples.typical) == len(examples.random) == 4 and examples.typical != examples.random
        assert all(topic in use.left + use.right for use in examples.typical)
        for use in examples.typical + examples.random:
            assert (
                lines[int(use.source.removeprefix("corpus.txt, line ")) - 1]
                == use.left + use.text + use.right
            )


def test_collocates_are_counted_within_five_words(induced, lines):
    sense, near = planted.sense_for(induced, "river"), Counter()
    for tags in induced.tag_many(lines):
        for at in (at for at, tag in enumerate(tags) if tag.sense == sense):
            near.update(tag.text for tag in tags[max(at - 5, 0) : at + 6])
    collocates = polyseme.concordance(induced, lines, "bank")[sense].collocates
    assert len(collocates) == 10 and all(
        near[word] == count and "river" in word for word, count in collocates
    )


def test_random_lines_come_from_the_whole_corpus(induced):
    examples = polyseme.concordance(induced, ["an otter"] * 50_000, "otter", lines=40)["otter#1"]
    numbers = [int(use.source.split()[1]) for use in examples.random]
    assert 10 < sum(number > 25_000 for number in numbers) < 30 and len(examples.typical) == 1


def test_long_lines_are_cut_between_words(induced):
    for document in (
        "river1\t" * 99 + "Otter" + " river2" * 99,
        ["river1"] * 99 + ["Otter"] + ["river2"] * 99,
    ):
        use = polyseme.concordance(induced, [document], "otter")["otter#1"].random[0]
        assert (use.left, use.text, use.right) == ("… " + "river1 " * 18, "Otter", " river2" * 18 + " …")


def test_the_terminal_form(induced_file, tmp_path):
    (tmp_path / "c.jsonl").write_text('\n{"id": 7, "text": "river1 \\u001b[31m [bold] bank river2"}\n')
    command = "senses", induced_file, "bank", "--examples", tmp_path / "c.jsonl"
    assert sum(sense["examples"]["uses"] for sense in run_json(*command)) == 1
    assert (
        "river1 \\x1b[31m [bold] bank river2" in run(*command).stdout
        and "7 (c.jsonl, line 2)" in run(*command).stdout
    )


def test_a_use_in_wrapped_text_has_its_own_line_and_its_paragraphs_context(induced, tmp_path):
    text = "We walked a long way, and saw an\notter by the edge of the water there.\n"
    (tmp_path / "a.txt").write_text(f"Title\n\n{text}\n{text}")
    examples = polyseme.concordance(induced, tmp_path, "otter")["otter#1"]
    (use,) = examples.random
    assert (examples.uses, use.source, use.left) == (1, "a.txt, line 4", "We walked a long way, and saw an ")


def test_a_look_up_finds_whatever_tagging_does(model_of):
    model = model_of({word: [[1, 0]] for word in ("c#", "well", "known", "parliament")})
    for word, text in [
        ("c#", ["in", "C#"]),
        ("well", ["well's"]),
        ("known", "A well-\nknown man."),
        ("parliament", "Well known, and well-\nknown in parlia-\nment."),
    ]:
        assert polyseme.concordance(model, [text], word)[f"{word}#1"].uses == 1
