"""A wrong name in any setting stops the validation, and so every long job."""

import anndata as ad
import numpy as np
import pandas as pd
import pytest
import yaml

from embryome.errors import InputError
from embryome.inputs.checks.atlas import validate_atlas
from embryome.settings.defaults import dataset_settings


@pytest.fixture
def validate(tmp_path):
    counts = np.array([[5, 1, 0], [4, 2, 0], [3, 1, 1], [1, 1, 0]])
    obs = pd.DataFrame({"time": ["1h", "1h", "2h", "2h"], "tissue": "crest"}, index=list("abcd"))
    var = pd.DataFrame(index=["sox2", "pax6", "rare"])
    ad.AnnData(counts, obs=obs, var=var).write_h5ad(tmp_path / "a.h5ad")

    def run(text, edges="SOX2,pax6"):
        (tmp_path / "known.csv").write_text(f"source,target\n{edges}\n")
        dataset = {"columns": {"domain": "tissue"}, "qc": {"min_genes": 1}}
        dataset |= {"stages": {"early": ["1h"], "late": ["2h"]}} | yaml.safe_load(text)
        settings = dataset_settings("atlas", **dataset)
        notes = validate_atlas(tmp_path / "a.h5ad", settings, known_network=tmp_path / "known.csv")
        return " ".join(notes["note"])

    return run


def test_right_names_pass_and_an_absent_listed_gene_is_noted(validate):
    notes = validate("""
        {mask: {genes: [sox2]}, controls: {depth: 5}, claims: {domains: {neural_crest: crest}},
         qc: {min_genes: 1, mitochondrial: [rare, nd1], max_mitochondrial_percent: 50}}""")
    assert "1 of the 1 edges" in notes
    assert "not in the counts: 'nd1'" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mask: {genes: [sox22]}", "not in the counts. Did you mean 'sox2'"),
        ("mask: {genes: [rare]}", "'rare' will have no token"),
        ("knockout: [sox2, sox22]", "knockout: 'sox22' is not in the counts. Did you mean 'sox2'"),
        ("knockout: [rare]", "knockout: 'rare' will have no token"),
        ("controls: {depth: 6}", "no cell of late has 6 counts"),
        ("claims: {domains: {neural_crest: crst}}", "Did you mean 'crest'"),
    ],
)
def test_a_setting_that_does_not_fit_the_data_is_refused(validate, text, message):
    with pytest.raises(InputError, match=message):
        validate(text)


def test_a_known_network_of_other_genes_is_refused(validate):
    with pytest.raises(InputError, match="no edge of"):
        validate("{}", edges="ENSG1,sox2")
