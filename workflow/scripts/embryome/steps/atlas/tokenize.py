"""Counts to rank tokens, with the dataset's own vocabulary or that of a trained model."""

from collections.abc import Iterator
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_matrix

from embryome.arrays import Bools
from embryome.model.ranking import nonzero_medians, rank_tokens
from embryome.model.tokens import FIRST_GENE, PAD, Vocabulary
from embryome.steps.job import Job
from embryome.store.counts import blocks_with_kept
from embryome.store.pretrained import pretrained_vocabulary
from embryome.store.tokens import as_arrow, read_max_tokens, write_encoding
from embryome.tables import read_table, write_table


def own_vocabulary(counts: Path, kept: Bools, genes: pd.DataFrame) -> Vocabulary:
    def kept_blocks() -> Iterator[csr_matrix]:
        return (block[rows] for block, rows in blocks_with_kept(counts, kept))

    medians = nonzero_medians(kept_blocks, n_genes=len(genes))
    has_token = genes["kept"].to_numpy(dtype=bool) & ~np.isnan(medians)
    return Vocabulary(genes["gene"][has_token].tolist(), medians[has_token])


def run(job: Job) -> None:
    counts, genes = job.input["counts"], read_table(job.input["genes"])
    kept = read_table(job.input["cells"])["kept"].to_numpy(dtype=bool)
    if model := job.input.get("pretrained"):
        vocabulary = pretrained_vocabulary(model, genes["gene"].tolist())
        max_tokens = read_max_tokens(model)
    else:
        vocabulary = own_vocabulary(counts, kept, genes)
        max_tokens = job.settings["tokens"]["max_tokens"]
    tokens = vocabulary.tokens_of(genes["gene"])
    medians = np.pad(vocabulary.medians, (FIRST_GENE, 0))[tokens]

    batches, gene_totals = [], np.zeros(len(genes))
    for block, block_kept in blocks_with_kept(counts, kept):
        ids = rank_tokens(block, tokens, medians, max_tokens=max_tokens)
        batches.append(as_arrow(ids, block_kept))
        gene_totals += np.bincount(block.indices, block.data, minlength=len(genes))
    datasets.disable_progress_bars()
    # Left to itself, `datasets` would hash the whole table to name it.
    dataset = datasets.Dataset(pa.Table.from_batches(batches), fingerprint=job.code)
    dataset.save_to_disk(job.output["tokens"].resolve())
    write_encoding(job.output["tokens"], vocabulary, max_tokens=max_tokens)

    is_expressed, is_outside = gene_totals > 0, tokens == PAD
    coverage = {
        "share_of_expressed_genes_outside": is_outside[is_expressed].mean(),
        "share_of_counts_outside": gene_totals[is_outside].sum() / gene_totals.sum(),
        "share_of_vocabulary_expressed": (is_expressed & ~is_outside).sum() / len(vocabulary.genes),
    }
    write_table(pd.DataFrame(coverage.items(), columns=["metric", "value"]), job.output["coverage"])
    (job.tell if model else print)(
        f"{coverage['share_of_expressed_genes_outside']:.1%} of the expressed genes and "
        f"{coverage['share_of_counts_outside']:.1%} of the counts are outside the model's "
        f"vocabulary of {len(vocabulary.genes):,} genes."
    )
