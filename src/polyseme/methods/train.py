"""polyseme.train: from text to a model, by any method."""

import itertools
from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import xxhash
from threadpoolctl import threadpool_limits

from polyseme.encoders import stored
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import OptionError
from polyseme.kernels.cuda.device import torch_device
from polyseme.lexicon.annotated import read_annotated, with_tag_counts
from polyseme.lexicon.english import is_english
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.catalogue import look_up, require_parallel
from polyseme.methods.config import make_config
from polyseme.methods.induced.in_space import Text
from polyseme.methods.shared.start_vectors import match_vectors
from polyseme.model.provenance import Provenance, source_names
from polyseme.model.sense_model import SenseModel, load_english
from polyseme.model.storage.model_file import MODEL_FILE, ModelParts
from polyseme.model.storage.vector_files import read_vectors
from polyseme.support.extras import require_extra
from polyseme.support.files import PathLike, file_name
from polyseme.support.machine import usable_cores
from polyseme.support.outputs import require_output
from polyseme.support.progress import Progress, silent
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.passages import split_block
from polyseme.text.corpus.reading import Corpus
from polyseme.text.readers import InputFormat
from polyseme.text.readers.encodings import Encoding
from polyseme.text.readers.sources import Source
from polyseme.text.tokenizer import Tokenizer
from polyseme.training.checkpoints import Checkpoints
from polyseme.training.devices import open_backend
from polyseme.training.loop import Trainer
from polyseme.training.ranks import Ranks, place_on_machine
from polyseme.version import __version__
lazy from polyseme.methods.glossary.recipe import train_on_base
lazy from polyseme.training.distributed import joined

_BLOCKS_PEEKED = 4  # Enough to get past a preface or a licence in another language.


def train(
    corpus: Source | None = None,
    method: str | None = None,
    *,
    base: SenseModel | PathLike | None = None,
    encoder: str | None = None,
    preset: str = "default",
    output: PathLike | None = None,
    resume: bool = False,
    device: str = "cpu",
    distributed: bool = False,
    inventory: PathLike | None = None,
    inventory_encoding: str = "utf-8",
    annotated: PathLike | None = None,
    init_vectors: PathLike | None = None,
    keep_case: bool = False,
    pretokenized: bool = False,
    encoding: Encoding = "utf-8",
    text_field: str = "text",
    input_format: InputFormat | None = None,
    progress: Progress = silent,
    **options: Any,
) -> SenseModel:
    """Trains word and sense embeddings on a corpus, with a selector that tags each use with its sense.

    Parameters
    ----------
    corpus : a path, a list of paths, an index, or an iterable of strings or of token lists.
    method : "induced", "linked", "muse", "cnn-vmssg", "mssg", "np-mssg", "skipgram" or "cbow".
        The default is "induced", or "linked" if there is an `inventory`.
    encoder : what reads a use: "fast", "accurate", "multilingual" or "corpus". For "induced", the default is
        "fast" if the corpus is English. For other text, and for the other methods, it is "corpus".
    base : a model such as "en". It is adapted to the corpus, and gains the senses that it lacks. With an
        `inventory`, its encoder makes that dictionary's senses in place of its own, and needs no corpus.
    preset : "default", or "paper" for the published settings of MUSE, CNN-VMSSG, MSSG or NP-MSSG.
    output, resume : where to save the model, and whether to go on from a stopped run's checkpoint beside it.
    device, distributed : "cpu" or "cuda", and whether every process of a torchrun job makes this same call.
    inventory, inventory_encoding : "wordnet", a WordNet folder or a dictionary file, and the file's encoding.
    annotated : sense-tagged text such as SemCor, which "linked" also learns from.
    init_vectors : a file of pretrained word vectors to start from.
    keep_case, pretokenized : whether to skip lower-casing, and whether to split only at spaces and tabs.
    encoding, text_field, input_format : the files' encoding, the records' text field, and the files' format.
    progress : called with a stage's name, the work done and the total.
    **options : the method's own, such as vector_size, window, min_count, epochs, workers and seed.

    Returns
    -------
    SenseModel

    Examples
    --------
    >>> lines = ["the boat reached the river bank", "the bank lent us the money"] * 50
    >>> model = polyseme.train(lines, "skipgram", vector_size=16, epochs=1)
    >>> len(model), "bank" in model
    (8, True)
    """
    reading = {"encoding": encoding, "text_field": text_field, "input_format": input_format}
    if base is not None:
        unused = {"method": method, "annotated": annotated, "init_vectors": init_vectors, "resume": resume}
        unused |= {"keep_case": keep_case, "pretokenized": pretokenized, "distributed": distributed}
        unused |= {"preset": preset != "default"}
        options |= {name: value for name, value in unused.items() if value}
        text = None if corpus is None else Corpus(corpus, **reading)
        return train_on_base(
            base, encoder, device, text, inventory, inventory_encoding, output, progress, options
        )
    if corpus is None:
        raise OptionError("give a corpus, or else --base en with --inventory")
    if method is None:
        method = "induced" if inventory is None else "linked"
    config_type, recipe = look_up(method, preset, inventory is not None, annotated is not None)
    if device == "cuda" or distributed:
        require_parallel(method, preset)
    local_rank, local_ranks = place_on_machine() if distributed else (0, 1)
    gpu = torch_device(device, local_rank)
    in_space = _chosen_encoder(encoder, method, gpu)
    options.setdefault("workers", max(usable_cores() // local_ranks, 1))
    blocks = None if init_vectors is None else read_vectors(init_vectors)
    if blocks is not None:
        first_block = next(blocks)
        blocks, size = itertools.chain([first_block], blocks), first_block.vectors.shape[1]
        if options.setdefault("vector_size", size) != size:
            raise OptionError(f"{init_vectors} has vectors of size {size}; leave out --vector-size")
    name = method if preset == "default" else f"{method}'s {preset} preset"
    config = make_config(config_type, options, name)
    backend = open_backend(device, config.workers, config.window, local_rank)
    folder = Path(output).resolve().parent if output else None
    if distributed:
        require_extra("torch", "torch")
    with backend.in_use(), joined(backend.device) if distributed else nullcontext(Ranks()) as ranks:
        if ranks.rank:
            output, resume, folder = None, False, folder if folder and folder.is_dir() else None
        if output is not None:
            require_output(output, MODEL_FILE)
        checkpoints = Checkpoints(output, resume)
        opened = Corpus(corpus, **reading)
        resources, described = _read_resources(inventory, inventory_encoding, annotated)

        tokenizer = Tokenizer(bool(keep_case), bool(pretokenized))
        may_be_english = encoder is None and method == "induced" and _starts_in_english(opened)
        # The encoders of the sense space read the text again, which an index allows even for a pipe.
        index = Index(opened, config.workers, progress) if in_space or may_be_english else None
        encoded = encode(index or opened, tokenizer, config.min_count, folder, progress, config.workers)
        vocabulary = encoded.vocabulary
        if index:
            in_english = is_english(vocabulary.words, vocabulary.counts.tolist())
            if in_space := in_space or (stored.shipped("fast", gpu) if in_english else None):
                english = load_english() if in_english or in_space.description.is_english else None
                resources["text"] = Text(index, in_space, english)
                described |= {"encoder": in_space.name, "counts": "estimated"}
        start = None if blocks is None else match_vectors(blocks, encoded)
        settings = msgspec.structs.asdict(config)
        settings |= {"preset": preset, "init_vectors": init_vectors and file_name(init_vectors)} | described
        # A run may go on with another number of workers or ranks, or on another device.
        identity = {"encoder": None} | settings
        identity |= {"method": method, "corpus": encoded.fingerprint, "workers": None}
        checkpoints.bind(identity)
        ranks.require_same(identity | {"device": device})
        trainer = Trainer(encoded, config.workers, config.seed, checkpoints, progress, backend, ranks)
        with threadpool_limits(config.workers, "blas"):
            learned = recipe(trainer, config, start, **resources)

    provenance = Provenance(
        method=method,
        config=settings | {"epochs": trainer.reports[-1].epochs, "device": device, "ranks": ranks.size},
        sources=source_names(opened.paths),
        tokens=encoded.tokens_read,
        corpus_fingerprint=encoded.fingerprint,
        stages=trainer.reports,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        polyseme_version=__version__,
        repeated_tokens=encoded.tokens_repeated,
    )
    model = SenseModel(ModelParts(*learned, tokenizer, provenance).compacted())
    if output is not None:
        model.save(output)
        checkpoints.discard()
    return model


def _chosen_encoder(name: str | None, method: str, gpu: str | None) -> SpaceEncoder | None:
    if name in (None, "corpus"):
        return None
    if name not in stored.ENCODER_NAMES:
        raise OptionError(f"there is no encoder {name!r}; choose corpus, {', '.join(stored.ENCODER_NAMES)}")
    if method != "induced":
        remedy = "use --base en" if method in ("linked", "cnn-vmssg") else "use the default method"
        raise OptionError(f"{method} trains the corpus encoder; leave --encoder out, or {remedy}")
    return stored.shipped(name, gpu)


def _starts_in_english(corpus: Corpus) -> bool:
    blocks = corpus.peek(_BLOCKS_PEEKED)
    counts = Counter(word.lower() for block in blocks for word in split_block(block, False).texts())
    return is_english(list(counts), list(counts.values()))


def _read_resources(
    source: PathLike | None, encoding: str, annotated: PathLike | None
) -> tuple[dict[str, object], dict[str, str]]:
    """Reads any inventory and tagged text. Returns the recipe's arguments, and their provenance."""
    if source is None:
        return {}, {}
    inventory = read_inventory(source, encoding)
    names = {"inventory": inventory.name}
    if annotated is None:
        return {"inventory": inventory}, names | {"inventory_fingerprint": inventory.fingerprint}
    texts = read_annotated(annotated)
    inventory = with_tag_counts(inventory, texts)
    names["annotated"] = file_name(annotated)
    fingerprint = xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode([inventory.fingerprint, texts]))
    return {"inventory": inventory, "annotated": texts}, names | {"inventory_fingerprint": fingerprint}
