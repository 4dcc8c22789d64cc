"""The verdict on each of the paper's claims, from the saved tables."""

from embryome.claims.atlas import atlas_claims
from embryome.claims.atlas_similarity import domain_calls
from embryome.model.gate import rival_warning
from embryome.replicates import replicate_note
from embryome.steps.job import Job
from embryome.store.metrics import read_metrics
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    tables = {name: read_table(job.input[name]) for name in job.input if name != "retrained"}
    models = [tables] + [
        {path.stem: read_table(path) for path in folder.glob("*.tsv")}
        for evidence in job.input.all("retrained")
        for folder in sorted(evidence.glob("*-seed*"))
    ]
    claims = atlas_claims(models, job.settings)
    write_table(claims, job.output["claims"])
    claimed = job.settings["claims"]["domains"].values()
    write_table(domain_calls(models, claimed=claimed), job.output["domains"])
    counts = ", ".join(f"{n} {verdict}" for verdict, n in claims["verdict"].value_counts().items())
    job.tell(f"Claims: {counts}. See {job.output['claims']}.")
    if warning := rival_warning(read_metrics(job.input["quality"])):
        job.tell(warning)
    if note := replicate_note(tables["cells"]):
        job.tell(note)
