"""Measures one stage's network, and exports it with its modules and hubs."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from embryome.atlas.networks.degrees import degree_distribution, fit_power_law
from embryome.atlas.networks.topology import (
    ALGORITHMS,
    build_graph,
    clustering_coefficient,
    describe_genes,
    find_modules,
)
from embryome.errors import InputError
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    options, stage, rng = job.settings["topology"], job.wildcards["stage"], job.rng()
    unpruned = np.load(job.input["attention"])
    graph = build_graph(read_table(job.input["edges"]), unpruned["genes"].tolist())
    if graph.ecount() == 0:
        raise InputError(
            f"The network of stage {stage!r} has no edge: its cells hold no two genes that occur "
            "in every stage. Put more time points in each of the `stages`."
        )

    n_genes, n_unpruned = graph.vcount(), int(unpruned["n_edges"])
    network = {
        "cells": int(unpruned["n_cells"]),
        "stage_genes": int(unpruned["n_stage_genes"]),
        "genes": n_genes,
        "edges_before_pruning": n_unpruned,
        "density_before_pruning": n_unpruned / (n_genes * (n_genes - 1)),
        "edges": graph.ecount(),
        "clustering": clustering_coefficient(graph),
    }
    genes = describe_genes(graph, hubs=options["hubs"])
    genes["cells"] = unpruned["occurrences"]
    genes["sent_before_pruning"] = unpruned["sent"]
    genes["received_before_pruning"] = unpruned["received"]
    for algorithm in ALGORITHMS:
        modules = find_modules(graph, algorithm=algorithm, starts=options["starts"], rng=rng)
        genes[f"{algorithm}_module"] = modules.best
        for measure in ("modularity", "cross_module_weight", "n_modules"):
            values = getattr(modules, measure)
            network[f"{algorithm}_{measure}"] = values.mean()
            network[f"{algorithm}_{measure}_sd"] = values.std(ddof=1)

    in_degrees = genes["in_degree"].to_numpy()
    fit = fit_power_law(in_degrees, min_tail=options["min_tail"])
    tables = {
        "network": pd.DataFrame([network | asdict(fit)]),
        "genes": genes,
        "degrees": degree_distribution(in_degrees, fit),
    }
    for name, table in tables.items():
        write_table(table.assign(stage=stage)[["stage", *table]], job.output[name])
    for column in genes.columns.drop("gene"):
        graph.vs[column] = genes[column].tolist()
    graph.write_graphml(str(job.output["graphml"]))
