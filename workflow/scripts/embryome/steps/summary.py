import yaml

from embryome.claims.verdicts import TEXT_COLUMNS
from embryome.overview import overview
from embryome.run_record import run_record, skipped_analyses
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    name, settings = job.wildcards["dataset"], job.settings["dataset"]
    cells = read_table(path) if (path := job.input.get("cells")) else None
    claims = read_table(job.input["claims"], text=TEXT_COLUMNS)
    skipped = skipped_analyses(job.settings["skipped"], cells, settings)
    page = overview(name, claims, skipped, cells, simulated=settings["simulated"])
    record = yaml.safe_dump(run_record(settings), sort_keys=False, allow_unicode=True)
    write_table(skipped, job.output["skipped"])
    job.output["overview"].write_text(page, encoding="utf-8")
    job.output["settings"].write_text(record, encoding="utf-8")
