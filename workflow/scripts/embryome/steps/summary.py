"""What a dataset's run found, left out and used, and its report."""

import pandas as pd
import yaml

from embryome.claims.verdicts import TEXT_COLUMNS
from embryome.report.findings import findings
from embryome.report.methods_paragraph import methods_paragraph
from embryome.report.overview import overview
from embryome.report.page import report_page
from embryome.report.run_record import run_record, skipped_analyses
from embryome.steps.job import Job
from embryome.tables import read_table, read_tables, write_table

PREFIX, TEXT = (
    "table_",
    (*TEXT_COLUMNS, "caveat", "knockout", "factors", "first_stage", "last_stage"),
)


def run(job: Job) -> None:
    name, settings = job.wildcards["dataset"], job.settings["dataset"]
    named = [key for key in job.input if key.startswith(PREFIX)]
    tables = {key[len(PREFIX) :]: read_tables(job.input.all(key), text=TEXT) for key in named}
    if networks := job.input.all("networks"):
        by_stage = dict(zip(settings["stages"], map(read_table, networks), strict=True))
        tables["edges"] = pd.concat(by_stage, names=["stage"]).reset_index("stage")
    figures = {path.stem: path for path in job.input.all("figures")}
    cells, shown = tables.get("cells"), {"simulated": settings["simulated"]}
    skipped = skipped_analyses(job.settings["skipped"], cells, settings)
    record = run_record(settings, version=job.settings["version"])
    found = findings(tables, settings)
    parts = {
        "overview": overview(name, tables["claims"], skipped, cells, **shown),
        "methods": methods_paragraph(tables, settings | {"drawn": figures}, record["versions"]),
    }
    template, script = (job.input[key].read_text("utf-8") for key in ("template", "script"))
    texts = parts | {
        "settings": yaml.safe_dump(record, sort_keys=False, allow_unicode=True),
        "findings": "".join(f"{sentence}\n" for sentence in (*found.found, *found.trust)),
        "report": report_page(
            template,
            tables,
            name=name,
            script=script,
            findings=found,
            figures=figures,
            **parts,
            **shown,
        ),
    }
    write_table(skipped, job.output["skipped"])
    for key, text in texts.items():
        job.output[key].write_text(text, encoding="utf-8")
