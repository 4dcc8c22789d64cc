"""The verdict on each of the paper's claims, from the saved tables."""

from embryome.atlas.stages import focus_order
from embryome.claims.atlas_model import model_claims
from embryome.claims.atlas_networks import network_claims
from embryome.claims.atlas_perturbation import perturbation_claims
from embryome.claims.atlas_rows import with_replicate_caveat
from embryome.claims.atlas_similarity import similarity_claims
from embryome.claims.verdicts import claims_table
from embryome.replicates import replicate_note
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    tables = {name: read_table(job.input[name]) for name in job.input}
    settings, focus = job.settings, focus_order(job.settings)
    margins = settings["claims"]["comparable_within"]
    claims = [
        *similarity_claims(tables, domains=settings["claims"]["domains"]),
        *network_claims(tables, focus=focus, margin=margins["modularity"]),
        *perturbation_claims(tables, focus=focus, margin=margins["perturbation"]),
        *model_claims(
            tables,
            margin=margins["loss"],
            is_pretrained=bool(settings["pretrained"]),
            resamples=settings["controls"]["resamples"],
            rng=job.rng(),
        ),
    ]
    table = claims_table(with_replicate_caveat(claims, tables["cells"]))
    write_table(table, job.output["claims"])
    counts = ", ".join(f"{n} {verdict}" for verdict, n in table["verdict"].value_counts().items())
    job.tell(f"Claims: {counts}. See {job.output['claims']}.")
    if note := replicate_note(tables["cells"]):
        job.tell(note)
