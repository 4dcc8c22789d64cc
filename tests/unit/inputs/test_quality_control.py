import anndata as ad
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse

from embryome.atlas.qc import quality_control
from embryome.errors import InputError
from embryome.inputs.gene_groups import gene_groups

UNSET = dict.fromkeys(
    ["mitochondrial", "noncoding", "max_mitochondrial_percent", "max_noncoding_percent"]
)
GENES = pd.DataFrame(
    {"nc": np.isin(np.arange(60), [2, 3, 4])}, index=["mt-co1", "MT-ND1", *map(str, range(58))]
)


@pytest.mark.parametrize("block", [1, 37, 200])
def test_qc_in_blocks_equals_scanpy_on_the_whole_matrix(block):
    rng = np.random.default_rng(1)
    rates = rng.uniform(0.1, 1, (200, 1)) * np.geomspace(3, 0.005, 60)
    counts = sparse.csr_matrix(rng.poisson(rates), dtype=np.int32)
    groups = gene_groups(GENES, UNSET | {"max_mitochondrial_percent": 30}, where="")
    blocks = [counts[start : start + block] for start in range(0, 200, block)]
    quality = quality_control(blocks, min_genes=6, min_cells=3, groups=groups)

    data = ad.AnnData(counts.toarray(), var=GENES.assign(mt=np.arange(60) < 2))
    sc.pp.filter_cells(data, min_genes=6)
    left = [200, data.n_obs]
    sc.pp.calculate_qc_metrics(data, qc_vars=["mt", "nc"], percent_top=None, inplace=True)
    for column, limit in (("pct_counts_mt", 30), ("pct_counts_nc", 15)):
        data = data[data.obs[column].round(9) <= limit].copy()
        left.append(data.n_obs)
    sc.pp.filter_genes(data, min_cells=3)

    assert len(set(left)) == 4
    assert quality.steps["cells"].tolist() == [*left, left[-1]]
    assert quality.steps["genes"].iloc[-1] == data.n_vars < 60
    assert np.flatnonzero(quality.cells["kept"]).tolist() == list(map(int, data.obs_names))
    assert list(GENES.index[quality.genes["kept"]]) == list(data.var_names)


@pytest.mark.parametrize(("given", "count"), [("nc", 3), ("mt-", 1), (["0", "7", "absent"], 2)])
def test_a_group_is_a_flag_a_pattern_or_a_list(given, count):
    groups = gene_groups(GENES, UNSET | {"mitochondrial": given}, where="")
    assert groups["mitochondrial"].is_member.sum() == count


@pytest.mark.parametrize("setting", [{"mitochondrial": "mt-"}, {"max_mitochondrial_percent": 15}])
def test_only_a_filter_that_the_user_set_must_match(setting):
    genes = pd.DataFrame(index=["WBGene1", "mtor"])
    assert gene_groups(genes, UNSET, where="") == {}
    with pytest.raises(InputError, match=r"mitochondrial filter matches no gene of worm\.h5ad"):
        gene_groups(genes, UNSET | setting, where="worm.h5ad")
