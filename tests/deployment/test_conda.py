"""Needs `conda` on the path."""

import pandas as pd
import yaml

# The two runs have other versions of numpy and SciPy, so a fit or a layout may end elsewhere.
# What comes before any such search must agree.
EXACT = ("cells.tsv", "qc_steps.tsv", "cell_types.tsv", "model_quality.tsv", "gene_similarity.tsv")


def test_the_example_runs_under_conda(snakemake, local_results, differing_tables, tmp_path):
    snakemake(tmp_path, "--sdm", "conda")
    record = yaml.safe_load((tmp_path / "results/simulated-atlas/settings.yaml").read_text())
    assert "snakemake" not in record["versions"], "the steps saw the launcher's packages"

    differing = differing_tables(tmp_path / "results", rtol=1e-3)
    print("Tables that differ:", *differing, sep="\n")
    assert not [path for path in differing if path.endswith(EXACT)]
    for path in (tmp_path / "results").glob("*/claims.tsv"):
        ours, local = (
            pd.read_csv(each, sep="\t").verdict
            for each in (path, local_results / path.parent.name / path.name)
        )
        assert not {*zip(ours, local, strict=True)} & {
            ("supported", "not supported"),
            ("not supported", "supported"),
        }
