"""Writes which cells and genes pass QC, and what each filter removed."""

from embryome.atlas.qc import quality_control
from embryome.errors import InputError
from embryome.inputs.gene_groups import gene_groups
from embryome.inputs.h5ad import read_part
from embryome.steps.job import Job
from embryome.store.counts import chunks
from embryome.tables import write_table


def run(job: Job) -> None:
    path, qc = job.input["counts"], job.settings["qc"]
    genes = read_part(path, "var")
    quality = quality_control(
        chunks(path),
        min_genes=qc["min_genes"],
        min_cells=qc["min_cells"],
        groups=gene_groups(genes, qc, where=str(path)),
    )
    given, kept = quality.steps.iloc[0], quality.steps.iloc[-1]
    outcome = (
        f"QC keeps {kept['cells']:,} of {given['cells']:,} cells "
        f"and {kept['genes']:,} of {given['genes']:,} genes."
    )
    if not kept["genes"]:
        raise InputError(
            f"{outcome} The median cell has {quality.cells['n_genes'].median():g} genes. "
            f"Loosen the limits under `qc`:\n{quality.steps.to_string(index=False, na_rep='')}"
        )
    job.tell(outcome)
    for unit, published in job.settings["published"].items():
        if published:
            quality.steps[f"published_{unit}"] = published
            job.tell(f"The paper keeps {published:,} {unit}: {kept[unit] - published:+,} here.")
    quality.cells.insert(0, "cell", read_part(path, "obs").index)
    quality.genes.insert(0, "gene", genes.index)
    write_table(quality.cells, job.output["cells"])
    write_table(quality.genes, job.output["genes"])
    write_table(quality.steps, job.output["steps"])
