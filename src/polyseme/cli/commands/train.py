"""`polyseme train`: trains a model on a corpus or on a dictionary alone, and saves it."""

import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import polyseme
from polyseme.cli.commands.info import summary
from polyseme.cli.options import device_option, json_option, reading_options, refuse_given
from polyseme.cli.output import print_json
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert
from polyseme.support.progress import silent
lazy from polyseme.training.checkpoints import checkpoint_path
lazy from polyseme.training.ranks import launched_rank

# Those that `polyseme.train` cannot tell from their defaults. It refuses the others itself.
_CORPUS_OPTIONS = "preset", "resume", "encoding", "text_field", "input_format"
_NEW_SENSES_LISTED = 20


@click.command()
@click.argument("corpus", nargs=-1)
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to save the model.")
@click.option(
    "--method",
    metavar="NAME",
    help="induced, linked, muse, cnn-vmssg, mssg, np-mssg, skipgram or cbow.  "
    "[default: induced; linked with --inventory]",
)
@click.option("--preset", metavar="NAME", help="'paper' follows the method's paper, weaknesses included.")
@click.option(
    "--inventory",
    metavar="PATH",
    help="Senses to tie to: 'wordnet', a wordnet's folder or file, or a TSV or CSV dictionary.",
)
@click.option(
    "--inventory-encoding", metavar="NAME", help="That of a TSV or CSV dictionary.  [default: utf-8]"
)
@click.option(
    "--base",
    metavar="MODEL",
    help="en: adapt it to CORPUS, or make the senses of --inventory from its glosses.",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help="fast, accurate, multilingual or corpus.  [default: fast to induce English senses, or corpus]",
)
@click.option("--annotated", metavar="PATH", help="linked: also learn from SemCor or unified WSD XML.")
@click.option("--init-vectors", metavar="FILE", help="Start from word2vec or GloVe vectors.")
@click.option("--vector-size", type=int, help="Dimensions.  [default: 300]")
@click.option("--window", type=int, help="Neighbours on each side.  [default: 5]")
@click.option("--negative", type=int, help="Noise words for each pair.  [default: by method]")
@click.option("--min-count", type=int, help="Ignore rarer words.  [default: 5]")
@click.option(
    "--sample", type=float, help="Thin out words above this frequency; 0 for none.  [default: 1e-4]"
)
@click.option("--alpha", type=float, help="The first learning rate.  [default: by method]")
@click.option("--epochs", type=int, help="Passes over the text.  [default: 1 to 30, by method and text]")
@click.option("--workers", type=int, help="Threads; only 1 repeats exactly.  [default: all cores]")
@device_option
@click.option("--seed", type=int, help="[default: 1]")
@click.option("--max-senses", type=int, help="Induced senses for a word, at most.  [default: by method]")
@click.option(
    "--learning", metavar="RULE", help="muse: policy, greedy, epsilon-greedy or boltzmann (default)."
)
@click.option("--selector-alpha", type=float, help="muse: the selector's first learning rate.")
@click.option("--selector-start", metavar="HOW", help="muse: clusters (default) or zero.")
@click.option(
    "--split-count", type=int, help="Rarer words get one induced sense.  [default: 100, or 50 by text]"
)
@click.option("--warm-epochs", type=int, help="Passes of word vectors before senses.  [default: 3 to 30]")
@click.option("--new-sense-below", type=float, help="np-mssg: a context under this cosine opens a sense.")
@click.option("--composer", metavar="NAME", help="cnn-vmssg: cnn (default), average or random.")
@click.option("--gloss-epochs", type=int, help="cnn-vmssg: the CNN's passes, at most.  [default: 8]")
@click.option(
    "--prior-weight", type=float, help="With --inventory: 0 ignores how common senses are.  [default: 1]"
)
@click.option(
    "--unseen-weight", type=float, help="cnn-vmssg: scales the prior of senses never met.  [default: 0.5]"
)
@click.option("--merge-above", type=float, help="cnn-vmssg: merge a lemma's senses above this cosine.")
@click.option("--keep-case", is_flag=True, help="Keep Apple apart from apple.")
@click.option("--pretokenized", is_flag=True, help="Split at spaces and tabs only, and keep punctuation.")
@reading_options
@click.option("--resume", is_flag=True, help="Go on from MODEL.checkpoint, if there is one.")
@json_option
def train(corpus: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Learn a model from files, folders, or - for standard input.

    Reads plain text, HTML, TEI, DOCX, PDF, JSON Lines, CSV, Parquet, CoNLL-U, vertical files, MediaWiki dumps
    and indexes.
    Under torchrun, its processes share the work.

    With --base en and --inventory, it needs no corpus.
    """
    if not corpus and options["base"] is None:
        raise click.UsageError("Missing argument 'CORPUS...': give text, or --base en with --inventory.")
    if not corpus:
        refuse_given(_CORPUS_OPTIONS, "a corpus")
    if options["inventory"] is None:
        refuse_given(["inventory_encoding"], "--inventory")
    began = time.perf_counter()
    files = [path if path == "-" else Path(path) for path in corpus]
    given = {name: value for name, value in options.items() if value is not None}
    rank = launched_rank()
    try:
        with nullcontext(silent) if rank else shown_progress() as progress:
            model = polyseme.train(
                files or None, output=output, distributed=rank is not None, progress=progress, **given
            )
    except KeyboardInterrupt as interrupt:
        if checkpoint_path(output).exists():
            interrupt.add_note("To go on, repeat the command with --resume.")
        raise
    if rank:
        return
    report = summary(model) | {"output": output, "seconds": time.perf_counter() - began}
    if as_json:
        print_json(report)
    elif not corpus:
        line = "{output}: {senses:,} senses from their glosses, by the {encoder} encoder, in {seconds:.1f} s."
        click.echo(inert(line.format(**report)))
    elif options["base"]:
        new = model.provenance.config["new_senses"]
        line = "{output}: adapted to {tokens:,} tokens by the {encoder} encoder in {seconds:.1f} s."
        listed = f": {', '.join(new[:_NEW_SENSES_LISTED])}" + ", and others that info lists" * (
            len(new) > _NEW_SENSES_LISTED
        )
        click.echo(inert(f"{line.format(**report)} New senses{listed if new else ': none'}."))
    else:
        line = "{output}: {words:,} words, {senses:,} senses from {tokens:,} tokens in {seconds:.1f} s."
        if report["method"] == "induced":
            line += " The {encoder} encoder found the senses."
        if model.provenance.has_estimated_counts:
            line += " Their counts are estimates, from a sample of each word's uses."
        if report["repeated_tokens"]:
            line += " Repeated passages counted once, which left out {repeated_tokens:,} more."
        if "inventory_senses" in report:
            line += " The text has {inventory_senses_seen:,} of the inventory's {inventory_senses:,} senses."
        if model.parts.selector and not model.headwords.has_siblings().any():
            line += " No word has several senses: that takes more text, or longer documents."
        click.echo(inert(line.format(**report)))
