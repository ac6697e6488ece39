from english import run

import polyseme


def test_a_sentence_fails_unless_its_tag_is_an_answer(tmp_path):
    rows = [
        "a\tThe [geese] swam.\tgoose.n.01 goose.n.02 goose.n.03",
        "b\tThe [geese] swam.\tbank.n.01",
        "c\t[The] end.\t",
    ]
    (tmp_path / "sentences.tsv").write_text("\n".join(["kind\tsentence\tanswers", *rows]))
    count, failures = run.sentence_failures(polyseme.load("en"), tmp_path / "sentences.tsv")
    assert (count, [failure[0] for failure in failures]) == (3, ["b", "c"])


def test_recall_is_averaged_over_senses_and_no_sense_is_wrong(tmp_path):
    (tmp_path / "glossary.tsv").write_text("lemma\tid\tgloss\ngoose\tgoose-0\ta large water bird\n")
    (tmp_path / "goose").mkdir()
    (tmp_path / "goose/test.data.txt").write_text(
        "1\tthe goose swam\n0\tthe goose swam\n" + "1\ta goose\n" * 3
    )
    (tmp_path / "goose/test.gold.txt").write_text("0\n0\n1\n1\n1\n")
    model = polyseme.train(base="en", inventory=tmp_path / "glossary.tsv")
    assert run.mean_recall(model, tmp_path) == 25
