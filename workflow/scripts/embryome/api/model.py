"""Train, save, load and use a Zebraformer, as the workflow does."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import yaml
from anndata import AnnData

from embryome.api.counts import WHERE, by_name, raw_counts
from embryome.arrays import Bools, Floats
from embryome.atlas.qc import kept_cells, labelled_quality
from embryome.errors import InputError
from embryome.inputs.cell_sheet import as_text
from embryome.inputs.counts import Counts
from embryome.inputs.messages import suggest
from embryome.inputs.name_order import with_genes_in_order
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.gate import judge, rival_warning
from embryome.model.hardware import choose_device
from embryome.model.quality import model_quality
from embryome.model.tokenizer import HIDDEN_MOLECULES, Tokenizer, batch_numbers, own_vocabulary
from embryome.model.tokens import Tokens, Vocabulary
from embryome.settings.defaults import dataset_settings
from embryome.store.metrics import read_metrics
from embryome.store.model import Bert, write_model
from embryome.store.pretrained import (
    SETTINGS,
    pretrained_vocabulary,
    require_room_for_model,
    require_shared_genes,
)
from embryome.store.tokens import read_json

# The settings that a model keeps: how it was trained, and how it is used.
TRAINING = ("preset", "model", "training", "seed")
USE = ("layer", "gene_names", "spike_ins", "round_counts", "qc", "inference")
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Zebraformer:
    """A trained model, from `train` or `load`.

    `settings` holds every setting of an atlas. `quality` has the rows of `model_quality.tsv` and
    `curve` those of `training_curve.tsv`, or None where they are not known.
    """

    bert: Bert
    vocabulary: Vocabulary
    settings: dict[str, Any]
    quality: pd.Series | None = None
    curve: pd.DataFrame | None = None

    def __repr__(self) -> str:
        genes, width = len(self.vocabulary.genes), self.bert.config["hidden_size"]
        return f"Zebraformer({genes:,} genes, width {width}, {self.bert.max_tokens} tokens a cell)"

    def embed(self, adata: AnnData) -> Floats:
        """Cells x width, in input order. A cell with none of the model's genes gets NaN.

        For example: `adata.obsm["X_zebraformer"] = model.embed(adata)`.
        """
        counts = raw_counts(adata, self.settings)
        tokens = self._tokens(counts, np.ones(len(counts.cells), dtype=bool), with_counts=False)
        return cell_embeddings(
            self.encoder(**self.settings["inference"]), tokens.ids, levels=tokens.levels
        )

    def tokenize(self, adata: AnnData) -> Tokens:
        """Each cell's tokens and counts, with genes matched by name. `kept` marks QC's choice."""
        counts = raw_counts(adata, self.settings)
        kept = kept_cells(counts.blocks(), counts.genes, self.settings["qc"], where=str(WHERE))
        return self._tokens(counts, kept, with_counts=True)

    def _tokens(self, counts: Counts, kept: Bools, *, with_counts: bool) -> Tokens:
        genes = counts.genes.index.tolist()
        require_shared_genes(self.vocabulary, genes, where="the model's vocabulary")
        tokenizer = Tokenizer(self.vocabulary, genes, max_tokens=self.bert.max_tokens)
        tokens = tokenizer.whole(counts.blocks(), kept, counts=with_counts)
        if tokenizer.gene_totals.any():
            is_poor = tokenizer.coverage()["share_of_counts_outside"] > 0.5
            (log.warning if is_poor else log.info)(tokenizer.describe_coverage())
        return tokens

    def encoder(self, *, mixed_precision: bool = False) -> Encoder:
        """The network itself, on the device of `settings["device"]`."""
        return self.bert.encoder(device=self.settings["device"], mixed_precision=mixed_precision)

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes the workflow's `model/` format, for `load` and for the setting `pretrained`.

        It replaces a model in that folder, and no other file.
        """
        require_room_for_model(folder := Path(folder).expanduser())
        kept = {key: self.settings[key] for key in (*TRAINING, *USE)}
        write_model(folder, self.bert, self.vocabulary, kept)


@contextmanager
def own_torch_state(*, device: str, threads: int) -> Iterator[None]:
    """Training seeds torch, and its rounding depends on the threads. The caller gets both back."""
    cards = range(torch.cuda.device_count() if choose_device(device).type == "cuda" else 0)
    before = torch.get_num_threads()
    torch.set_num_threads(min(threads, before))
    try:
        with torch.random.fork_rng(cards), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)


def own_tokens(adata: AnnData, settings: Mapping[str, Any]) -> Tokens:
    """After QC, with a vocabulary made from these cells."""
    counts = with_genes_in_order(raw_counts(adata, settings))
    qc = labelled_quality(
        counts.blocks(), counts.cells, counts.genes, settings["qc"], where=str(WHERE)
    )
    kept = qc.cells["kept"].to_numpy(dtype=bool)
    vocabulary = own_vocabulary(counts.blocks, kept, qc.genes, task=settings["training"]["task"])
    tokenizer = Tokenizer(vocabulary, qc.genes["gene"].tolist(), **settings["tokens"])
    tokens = tokenizer.whole(counts.blocks(), kept)
    if (column := settings["columns"]["batch"]) is None:
        return tokens
    if column not in adata.obs:
        hint = suggest(column, map(str, adata.obs.columns))
        raise InputError(
            f"The AnnData has no column {column!r}, which `columns.batch` names. {hint}"
        )
    return replace(tokens, batches=batch_numbers(as_text(adata.obs[column])))


def train(adata: AnnData, **settings: Any) -> Zebraformer:
    """Trains on raw counts, after QC. It refuses a model that does not pass the gate.

    `settings` are those of an atlas in the config, with their defaults, and a section is a dict.
    For example: `train(adata, preset="small", seed=0, training={"epochs": 10})`.
    """
    from embryome.model.fitting import train_model  # only training needs transformers

    settings = dataset_settings("atlas", **settings)
    if settings["pretrained"] or settings["search"]["use_best"]:
        raise InputError(
            "`train` takes neither `pretrained` nor `search.use_best`. Open a trained model with "
            "`load`, or pass the sections of a run's search/best.json as settings."
        )
    tokens = own_tokens(by_name(adata), settings)
    with own_torch_state(device=settings["device"], threads=settings["model_threads"]):
        model, curve = train_model(tokens, settings)
        bert = Bert.of(model)
        quality = model_quality(bert.encoder(device=settings["device"]), tokens, settings)
    verdict = judge(quality, **settings["gate"], origin=settings["training"]["start"])
    if not verdict.passed:
        raise InputError(verdict.message)
    (log.warning if rival_warning(quality) else log.info)(verdict.message)
    scores = pd.Series(quality, name="value").rename_axis("metric")
    return Zebraformer(bert, tokens.vocabulary, settings, scores, curve)


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        key: base[key] | value
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def load(folder: str | PathLike[str], **settings: Any) -> Zebraformer:
    """Opens a run's `model/`, or a saved model. It refuses one that its run's gate refused.

    The model keeps its settings, and `settings` changes them.
    For example: `load("results/mine/model", device="cpu", layer="counts")`.
    """
    folder = Path(folder).expanduser()
    vocabulary, bert = pretrained_vocabulary(folder), Bert.read(folder)
    stored = read_json(folder / SETTINGS) if (folder / SETTINGS).is_file() else {}
    kept: dict[str, Any] = {"inference": {"mixed_precision": False}}  # unless the folder says
    if vocabulary.weights is None:
        kept["preset"] = "paper"  # whose limits suit a model of the paper's task
    kept |= {key: stored[key] for key in (*TRAINING, *USE) if key in stored}
    run, quality = folder.resolve().parent, None
    is_in_run = folder.resolve().name == "model" and (run / "gate/verdict.json").is_file()
    if is_in_run and (run / "settings.yaml").is_file():
        latest = yaml.safe_load((run / "settings.yaml").read_bytes())["settings"]
        kept |= {key: latest[key] for key in ("preset", "seed", *USE)}
    kept["tokens"] = {"max_tokens": bert.max_tokens}
    # The folder's format tells the task. A setting that has since been removed no longer matters.
    recipe = kept.get("training", {})
    known = dataset_settings("atlas")["training"]
    task = "masked_tokens" if vocabulary.weights is None else HIDDEN_MOLECULES
    kept["training"] = {key: recipe[key] for key in recipe if key in known} | {"task": task}
    chosen = dataset_settings("atlas", **overlaid(kept, settings))
    if is_in_run:
        verdict = read_json(run / "gate/verdict.json")
        if not verdict["passed"] and chosen["gate"]["min_gain"] is not None:
            raise InputError(verdict["message"])
        if (table := run / "tables/model_quality.tsv").is_file():
            quality = pd.Series(read_metrics(table), name="value").rename_axis("metric")
    return Zebraformer(bert, vocabulary, chosen, quality)
