"""polyseme demo"""

import click

import polyseme
from polyseme.cli.options import json_option
from polyseme.cli.output import print_json, print_table
from polyseme.cli.progress import shown_progress
from polyseme.cli.senses import describe_senses, print_senses

_WORD, _WORDS_SHOWN = "apollo", 3
_TAG_FIELDS = ("start", "end", "text", "sense", "probability")
_SENTENCES = (
    "Apollo carried three astronauts into orbit around the Moon.",
    "The Greeks built a temple at Delphi for Apollo, the son of Zeus.",
)


@click.command()
@click.option("-o", "--output", metavar="MODEL", help="Keep the model.")
@json_option
def demo(output: str | None, as_json: bool) -> None:
    """Train on a hundred Wikipedia articles, then show senses and tag two sentences."""
    from polyseme.cli.demo_text import wikipedia_sample

    with wikipedia_sample() as sample, shown_progress() as progress:
        click.echo("Training on the Wikipedia sample that comes with gensim.", err=True)
        model = polyseme.train(sample, output=output, progress=progress, vector_size=100)
    words = dict.fromkeys([_WORD, *(word for word, _ in model.most_ambiguous(_WORDS_SHOWN))])
    senses = [sense for word in words for sense in describe_senses(model, word, topn=6)]
    tags = {sentence: model.disambiguate(sentence, word=_WORD) for sentence in _SENTENCES}
    if as_json:
        tagged = [
            {"text": sentence, "tags": [{name: getattr(tag, name) for name in _TAG_FIELDS}]}
            for sentence, tag in tags.items()
        ]
        print_json({"tokens": model.provenance.tokens, "senses": senses, "sentences": tagged})
        return
    click.echo(f"\nLearned from {model.provenance.tokens:,} tokens:\n")
    print_senses(senses)
    click.echo()
    rows = [(tag.sense, tag.probability, sentence) for sentence, tag in tags.items()]
    print_table(("sense", "probability", "sentence"), rows)
