"""What a dataset's run found, left out and used, and its report."""

import yaml

from embryome.claims.verdicts import TEXT_COLUMNS
from embryome.report.findings import findings
from embryome.report.methods_paragraph import methods_paragraph
from embryome.report.overview import overview
from embryome.report.page import Contents, report_page
from embryome.report.run_record import run_record, skipped_analyses
from embryome.steps.job import Job
from embryome.tables import read_stages, read_tables, write_table

TABLE = "table_"
TEXT = (*TEXT_COLUMNS, "caveat", "knockout", "factors", "first_stage", "last_stage")


def run(job: Job) -> None:
    name, settings = job.wildcards["dataset"], job.settings["dataset"]
    named = [key for key in job.input if key.startswith(TABLE)]
    tables = {key.removeprefix(TABLE): read_tables(job.input.all(key), text=TEXT) for key in named}
    if networks := job.input.all("networks"):
        tables["edges"] = read_stages(networks, settings["stages"])
    if "patterns" in tables:
        stages = tables["shares"]["stage"].unique()
        tables["positions"] = read_stages(job.input.all("table_positions"), stages)
    figures = {path.stem: path for path in job.input.all("figures")}
    cells, simulated = tables.get("cells"), settings["simulated"]
    skipped = skipped_analyses(job.settings["skipped"], cells, settings)
    record, found = (
        run_record(settings, version=job.settings["version"]),
        findings(tables, settings),
    )
    claims = overview(name, tables["claims"], skipped, cells, simulated=simulated)
    methods = methods_paragraph(tables, settings | {"drawn": figures}, record["versions"])
    contents = Contents(name, simulated, found, claims, methods, figures)
    page = (job.input[key].read_text("utf-8") for key in ("template", "script"))
    texts = {
        "overview": claims,
        "methods": methods,
        "settings": yaml.safe_dump(record, sort_keys=False, allow_unicode=True),
        "findings": "".join(f"{sentence}\n" for sentence in (*found.found, *found.trust)),
        "report": report_page(contents, tables, *page),
    }
    write_table(skipped, job.output["skipped"])
    for key, text in texts.items():
        job.output[key].write_text(text, encoding="utf-8")
