"""Measures this job's share of the control networks, and rewires the model's own."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy import sparse

from embryome.atlas.networks.control_names import BALANCED, REWIRED
from embryome.atlas.networks.measures import known_share, rewired, topology
from embryome.steps.job import Job
from embryome.tables import write_table

ARRAYS = ["tokens", "source", "target", "weight"]


def run(job: Job) -> None:
    options, stored = job.settings["controls"], pq.ParquetFile(job.input["networks"])
    limits = {"starts": options["starts"], "min_tail": job.settings["topology"]["min_tail"]}
    known = sparse.load_npz(path) if (path := job.input.get("known")) else None
    rows = []
    for index in range(int(job.wildcards["part"]), stored.num_row_groups, options["jobs"]):
        # Each network has its own stream, whichever job it falls to.
        rng = np.random.default_rng([job.settings["seed"], index])
        network = stored.read_row_group(index)
        (facts,) = network.drop_columns(ARRAYS).to_pylist()
        tokens, source, target, weight = (network[name][0].values.to_numpy() for name in ARRAYS)
        n_genes = len(tokens)
        facts["genes"] = n_genes
        facts["density_before_pruning"] = facts["edges_before_pruning"] / max(
            1, n_genes * (n_genes - 1)
        )
        targets = {facts["control"]: target}
        if facts["control"] == BALANCED:
            targets[REWIRED] = rewired(source, target, rng=rng)
        for control, ends in targets.items():
            row = facts | topology(source, ends, weight, n_genes=n_genes, rng=rng, **limits)
            if known is not None:
                row |= known_share(source, ends, known[tokens][:, tokens])
            rows.append(row | {"control": control})
    write_table(pd.DataFrame(rows), job.output["measures"])
