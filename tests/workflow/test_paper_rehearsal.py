"""config/paper.yaml from download to figures, against a server that stands in for the archives."""

import anndata as ad
import numpy as np
import pytest
import yaml

import simulated_archives as archives
from embryome.tables import read_table
from loopback import serving

pytestmark = pytest.mark.usefixtures("installed_star")
SIMULATIONS = {
    "atlas": {"extends": "simulated-atlas", "simulate": {"cells": 1500, "genes": 300}},
    "embryos": {
        "extends": "simulated-reads",
        "simulate": {"embryos": {"4": 2, "16": 6}, "genes": 260, "reads_per_gene": 20},
    },
}
ATLAS_SIZES = {
    "preset": "small",
    "qc": {"min_genes": 30},
    "tokens": {"max_tokens": 32},
    "model": {"width": 32, "feed_forward": 64},
    # The paper's task and networks, with a recipe that suits so few cells.
    "training": {"task": "masked_tokens", "start": "informed", "epochs": 4, "batch_size": 16},
    "network": {"method": "attention"},
    "enrichment": {"permutations": 100},
    "controls": {"training_seeds": [], "draws": 5},
    "trends": {"resamples": 100},
    "umap": {"max_cells": 200},
    "perturbation": {"cells": 30, "repeats": 1, "hubs": 3},
    "figures": {"dpi": 50},
}
EMBRYO_SIZES = {
    "preset": "small",
    "gene_classes": archives.BUILT_IN["simulated-reads"]["gene_classes"],
    "covariances": {"draws": 5},
    "components": {"count": 2},
    "figures": {"dpi": 50},
}


def test_the_papers_config_leads_from_the_archives_to_every_figure(snakemake, tmp_path):
    truth, work = tmp_path / "truth", tmp_path / "work"
    atlas, embryos = (truth / "results" / name / "simulated" for name in SIMULATIONS)
    targets = [
        path.relative_to(truth) for path in (atlas / "atlas.h5ad", embryos / "read_cells.tsv")
    ]
    snakemake(truth, *targets, config={"datasets": SIMULATIONS})

    with serving() as server:
        archives.publish_atlas(server, atlas)
        archives.publish_gene_sets(server, atlas)
        archives.publish_embryos(server, truth, "embryos")
        # The built-in markers name the genes of real embryos.
        markers = server.serve(
            "https://lab.test/markers.tsv", (embryos / "markers.tsv").read_bytes()
        )
        datasets = {
            "zebrahub": archives.on_loopback(server, "zebrahub", **ATLAS_SIZES),
            "phallusia": archives.on_loopback(server, "phallusia", markers=markers, **EMBRYO_SIZES),
        }
        work.mkdir()
        (work / "overrides.yaml").write_text(yaml.safe_dump({"datasets": datasets}))
        configs = ["--configfile", archives.CONFIG / "paper.yaml", "overrides.yaml"]
        said = snakemake(work, *configs)
        assert "Nothing to be done" in snakemake(work, *configs)
        assert not any(server.faults.values())

    zebrahub, phallusia = work / "results/zebrahub", work / "results/phallusia"
    for folder, numbers in ((zebrahub, "12345"), (phallusia, "124567")):
        for number in numbers:
            assert (folder / f"figures/fig{number}.pdf").read_bytes().startswith(b"%PDF")

    given = ad.read_h5ad(atlas / "atlas.h5ad")
    stored = ad.read_h5ad(zebrahub / "counts.h5ad")
    assert stored.shape == given.shape
    given = given[stored.obs_names, stored.var_names]
    assert (stored.X != given.X).nnz == 0
    cells = read_table(zebrahub / "tables/cells.tsv")
    for column in ("domain", "cell_type"):
        assert cells[column].tolist() == given.obs[column].tolist()
    sources = read_table(zebrahub / "tables/sources.tsv")
    assert (len(sources), sources["verified"].sum()) == (15, 11)
    assert "The paper keeps 111,249 cells" in said
    assert said.count(" names ") >= 3

    counted, planted = (
        ad.read_h5ad(phallusia / "counts.h5ad"),
        ad.read_h5ad(embryos / "embryos.h5ad"),
    )
    counted = counted[planted.obs_names, planted.var_names].X.toarray()
    assert np.corrcoef(counted.ravel(), planted.X.ravel())[0, 1] > 0.99
    assert "in the paper: 11." in said
    assert said.index(f"The download is {planted.n_obs} FASTQ files") < said.index(".fastq.gz gave")
    assert read_table(phallusia / "tables/sources.tsv")["verified"].sum() == planted.n_obs
