"""Real late-stage cells, and scores of a table of edges against what is known of their genes."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA

from embryome.atlas.networks.known import known_pairs, known_share
from embryome.inputs.gene_sets import read_gene_sets

ATLASES = {
    "worm": (
        "worm/worm_embryo.h5ad",
        "embryo.time.bin",
        ["450-510", "510-580", "580-650", "> 650"],
    ),
    "amphioxus": ("amphioxus/amphioxus.h5ad", "stage", ["N1", "N3", "L0"]),
}
LARGEST_SET = 200  # WormCat's larger sets are such as "Unassigned"


def atlas_and_late_cells(shared, name):
    path, column, late = ATLASES[name]
    atlas = anndata.read_h5ad(shared / "data" / path)
    if "gene_short_name" in atlas.var:  # by which WormNet and WormCat know the genes
        atlas.var_names = atlas.var["gene_short_name"].astype(str).tolist()
    return atlas, atlas[atlas.obs[column].isin(late)].copy()


def log_expression(cells, model, genes):
    """Cells x genes, as the peers are usually given them: log(1 + counts per 10,000)."""
    tokens = model.tokenize(cells)
    counts = tokens.counts[tokens.kept]
    shares = counts[:, tokens.vocabulary.tokens_of(genes)].toarray() / counts.sum(axis=1).A
    return pd.DataFrame(np.log1p(1e4 * shares), columns=genes)


def low_rank_edges(expression, rank):
    """Each gene's five nearest by the cosine of its PCA loadings."""
    loadings = PCA(rank, random_state=0).fit(expression.to_numpy()).components_.T
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    nearest = np.argpartition(2 * np.eye(len(loadings)) - loadings @ loadings.T, 5)[:, :5]
    genes = expression.columns
    return pd.DataFrame({"source": genes.repeat(5), "target": genes[nearest.ravel()]})


def worm_scorer(shared, genes):
    """For edges among `genes`: the share that WormNet knows, and that in one WormCat set."""
    genes, folder = pd.Index(genes), shared / "data" / "worm"
    pairs = pd.read_csv(folder / "wormnet.tsv.gz", sep="\t", keep_default_na=False)
    ends = np.stack([genes.get_indexer(pairs[end]) for end in ("source", "target")])
    sets = read_gene_sets(folder / "wormcat.gmt.gz").values()
    members = sparse.csr_array([genes.isin(own) for own in sets if len(own) <= LARGEST_SET])
    known = {
        "WormNet": known_pairs(*ends[:, (ends >= 0).all(axis=0)], size=len(genes)),
        "WormCat": known_pairs(*(members.T @ members).nonzero(), size=len(genes)),
    }

    def score(edges):
        source, target = (genes.get_indexer(edges[end]) for end in ("source", "target"))
        shares = {name: linked[source, target].mean() for name, linked in known.items()}
        return shares | {
            f"{name}, of genes that it has": known_share(source, target, linked)["precision"]
            for name, linked in known.items()
        }

    return score
