"""Predicted knockouts against other seeds, shuffled genes, planted modules and real knockouts."""

import time

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import embryome as em
from embryome.atlas.perturbation.removal import removal_for
from embryome.atlas.perturbation.screen import screen
from embryome.atlas.perturbation.threshold import FDR
from embryome.settings.defaults import dataset_settings
from embryome.tables import write_table
from simulated_atlases import counts_of, make_atlas

STAGES = {
    "early": ["210-270", "270-330"],
    "middle": ["330-390", "390-450"],
    "late": ["450-510", "510-580", "580-650", "> 650"],
}
SYMBOLS = {"gene_names": "gene_short_name"}
SHUFFLED, SCREENED, COMMON = 40, 100, 50


@pytest.fixture(scope="module")
def worm(shared):
    return anndata.read_h5ad(shared / "data" / "worm" / "worm_embryo.h5ad")


@pytest.fixture(scope="module")
def worm_models(worm):
    return [em.train(worm, seed=seed, **SYMBOLS) for seed in (11, 12)]


def screened(model, adata, genes, cells=None):
    cells = pd.DataFrame({"embryo": [""] * len(adata)}) if cells is None else cells
    options = dataset_settings("atlas")["mask"] | {"genes": genes, "seed": 0}
    removal = removal_for(model.encoder(), model.tokenize(adata))
    return screen(removal, cells, stages=list(STAGES) if "stage" in cells else [], **options)


def worm_cells(worm):
    obs = worm.obs.astype(str).reset_index(drop=True)
    stage_of = {time: stage for stage, times in STAGES.items() for time in times}
    stages = obs["embryo.time.bin"].map(stage_of)
    return pd.DataFrame({"embryo": obs["batch"], "stage": stages, "cell_type": obs["cell.type"]})


def common_genes(worm, size, *, seed):
    """The columns of random genes that 50 cells hold."""
    is_unique = ~worm.var["gene_short_name"].duplicated(keep=False).to_numpy()
    common = np.flatnonzero(is_unique & (sparse.csr_matrix(worm.X).getnnz(axis=0) >= COMMON))
    return np.random.default_rng(seed).choice(common, size, replace=False)


def symbols(worm, columns):
    return worm.var["gene_short_name"].iloc[columns].tolist()


def test_knockouts_repeat_between_seeds(worm, worm_models, record):
    genes = ["ceh-36", *symbols(worm, common_genes(worm, 30, seed=1))]
    first, second = (screened(model, worm, genes).stages for model in worm_models)
    both = first.merge(second, on=["knockout", "gene"])
    both["found"] = (both["fdr_x"] < FDR) | (both["fdr_y"] < FDR)
    has_discovery = both.groupby("knockout")["found"].any()
    for column in ("log2_fold_change", "effect"):
        pairs = both.groupby("knockout")[[f"{column}_x", f"{column}_y"]]
        r = pairs.apply(lambda pair: pair.corr().iloc[0, 1])
        record(f"{column}: r for ceh-36", r["ceh-36"], ">= 0.8")
        record(f"{column}: median r of 30 random genes", r.drop("ceh-36").median())
        record(f"{column}: least r of 30 random genes", r.drop("ceh-36").min())
        record(
            f"{column}: median r of {has_discovery.sum()} with a discovery",
            r[has_discovery].median(),
        )
    assert r["ceh-36"] >= 0.8


def test_shuffled_genes_get_no_discoveries(worm, record):
    """One model serves all 40 genes, which are shuffled before it is trained."""
    columns, rng = common_genes(worm, SHUFFLED, seed=2), np.random.default_rng(2)
    shuffled, counts = worm.copy(), sparse.csr_matrix(worm.X).toarray()
    counts[:, columns] = rng.permuted(counts[:, columns], axis=0)
    shuffled.X = sparse.csr_matrix(counts)
    model, genes = em.train(shuffled, seed=13, **SYMBOLS), symbols(worm, columns)
    summary = pd.concat(
        screened(model, shuffled, genes, cells).summary for cells in (None, worm_cells(worm))
    )
    found = (summary["down"] + summary["up"]).groupby(summary["knockout"]).any().sum()
    record("genes of 40 with a discovery in all cells, a stage or a cell type", found, "<= 4")
    assert found <= 4


def test_a_planted_factors_module_leads_its_list(record):
    atlas = make_atlas(seed=5)
    adata, genes = anndata.AnnData(counts_of(atlas), atlas.obs, atlas.var), atlas.genes
    factors = genes.query("transcription_factor and role == 'module'")["gene"].tolist()
    effects = screened(em.train(adata, preset="small"), adata, factors).stages
    programs = genes.set_index("gene")["program"]
    effects["own"] = effects["gene"].map(programs) == effects["knockout"].map(programs)
    leading = effects.groupby("knockout").head(19).groupby("knockout")["own"].mean()
    discovered = effects.query("own").eval("fdr < 0.05 and effect < 0").mean()
    unrelated = effects.query("fdr < 0.05")["gene"].map(genes.set_index("gene")["role"]) != "module"
    record("mean share of the first 19 genes in the module", leading.mean(), "> 0.5")
    record("least share", leading.min(), "> 0.5")
    record("share of the modules discovered as falling", discovered, "> 0.5")
    record("share of discoveries in no module", unrelated.mean())
    assert leading.min() > 0.5
    assert discovered > 0.5


def test_predictions_match_real_knockouts_as_well_as_coexpression(shared, record):
    cells = anndata.read_h5ad(next((shared / "data" / "crispr").glob("*.h5ad")))
    cells = cells[cells.obs["guide_fraction"] > 0.8]
    counts, targets = cells.to_df(), cells.obs["target"]
    depths, is_control = counts.sum(axis=1), targets == "non-targeting"
    logs, controls = (
        np.log1p(counts.div(depths / depths.median(), axis=0)),
        cells[is_control].copy(),
    )
    model, scores = em.train(controls, qc={"min_genes": 10}), []
    for gene in ("IFNGR2", "JAK2", "STAT1"):
        t = stats.ttest_ind(logs[targets == gene], logs[is_control], equal_var=False).statistic
        real = pd.Series(t, logs.columns).drop(gene)
        predicted = em.knockout(controls, gene, model).set_index("gene")["effect"]
        rival = -logs[is_control].corrwith(logs[gene][is_control])
        scores.append([real.corr(x.reindex(real.index).fillna(0)) for x in (predicted, rival)])
        record(f"r for {gene}, and that of co-expression", np.round(scores[-1], 3).tolist())
    ours, theirs = np.mean(scores, axis=0)
    record("mean r", ours, f">= {theirs:.3f} (co-expression); aim 0.4")
    assert ours >= theirs


def test_a_screen_of_100_genes_takes_under_a_minute(worm, worm_models, tmp_path, record):
    genes, start = symbols(worm, common_genes(worm, SCREENED, seed=3)), time.process_time()
    found = screened(worm_models[0], worm, genes, worm_cells(worm))
    for name, table in found._asdict().items():
        write_table(table, tmp_path / name)
    record("CPU seconds", seconds := time.process_time() - start, "< 60")
    record(
        "genes with a discovery at some stage",
        found.stages.query("fdr < 0.05")["knockout"].nunique(),
    )
    assert seconds < 60
