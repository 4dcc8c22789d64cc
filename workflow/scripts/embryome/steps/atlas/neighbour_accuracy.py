"""Nearest-neighbour accuracy for each label, from the model, its untrained start and PCA."""

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.atlas.estimates import embryo_means
from embryome.model.neighbours import is_predicted, principal_components, random_folds
from embryome.replicates import has_embryos
from embryome.steps.job import Job
from embryome.store.counts import blocks_with_kept
from embryome.tables import read_table, write_table

LABELS = ("cell_type", "time", "domain")
COLUMNS = ["label", "held_out", "method", "cells", "accuracy", "low", "high"]
COLUMNS += ["trained_lead", "lead_low", "lead_high"]


def run(job: Job) -> None:
    options, rng = job.settings["controls"], job.rng()
    trained = np.load(job.input["trained"])
    chosen = np.sort(rng.permutation(np.flatnonzero(trained["kept"]))[: options["accuracy_cells"]])
    cells = read_table(job.input["cells"]).iloc[chosen]
    is_chosen = np.isin(np.arange(len(trained["kept"])), chosen)
    blocks = [block[rows] for block, rows in blocks_with_kept(job.input["counts"], is_chosen)]
    methods = {
        "trained": trained["embeddings"][chosen],
        "untrained": np.load(job.input["untrained"])["embeddings"][chosen],
        "PCA": principal_components(sparse.vstack(blocks, format="csr"), rng=rng),
    }

    rows = []
    for label in (label for label in LABELS if label in cells):
        is_named = cells[[label, "embryo"]].notna().all(axis=1).to_numpy()
        if not is_named.any():
            continue
        labels, embryos = (pd.factorize(cells.loc[is_named, key])[0] for key in (label, "embryo"))
        splits = {"embryo": embryos} if has_embryos(cells) else {}
        splits["random fifth"] = random_folds(len(labels), rng=rng)
        for held_out, folds in splits.items():
            hits = np.column_stack(
                [
                    is_predicted(points[is_named], labels, folds, neighbours=options["neighbours"])
                    for points in methods.values()
                ]
            )
            scores = np.hstack([hits, hits[:, :1] - hits])
            found = embryo_means(scores, embryos, resamples=options["resamples"], rng=rng)
            rows += [
                (label, held_out, method, len(labels), *accuracy, *lead)
                for method, accuracy, lead in zip(
                    methods, found, found[len(methods) :], strict=False
                )
            ]
    write_table(pd.DataFrame(rows, columns=COLUMNS), job.output["accuracy"])
