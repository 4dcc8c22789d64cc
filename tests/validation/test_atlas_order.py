"""A whole run, with the cells, the genes and every sheet's rows in another order."""

from reordered_atlases import write_twice

SIZES = {
    "qc": {"min_genes": 30},
    "tokens": {"max_tokens": 64},
    "training": {"epochs": 5},
    "controls": {"training_seeds": [1], "draws": 5},
    "enrichment": {"permutations": 100},
    "umap": {"max_cells": 200},
    "perturbation": {"cells": 30, "repeats": 1, "hubs": 3},
}
TARGETS = ("claims.tsv", "tables/umap.tsv", "tables/enrichment.tsv", "tables/latent_pairs.tsv")


def test_no_table_changes(snakemake, tmp_path, record):
    datasets = write_twice(tmp_path, cells=1500, genes=300)
    targets = [f"results/{name}/{target}" for name in datasets for target in TARGETS]
    snakemake(tmp_path, *targets, config={"datasets": {k: v | SIZES for k, v in datasets.items()}})
    one, other = (tmp_path / "results" / name for name in datasets)
    tables = [path.relative_to(one) for path in (one / "claims.tsv", *one.glob("tables/*.tsv"))]
    changed = [
        str(path) for path in tables if (one / path).read_bytes() != (other / path).read_bytes()
    ]
    record("tables that change", f"{len(changed)} of {len(tables)}", 0)
    assert changed == []
