"""A Snakemake logger plugin: each phase as it starts, and at the end the findings or the error.

Steps write their own notes and bars. All that is left out here is in Snakemake's log file.
"""

import logging
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from embryome.terminal import fresh_line

PHASES = {
    "Downloading": "download download_reads",
    "Simulating data": "simulate_atlas simulate_embryos",
    "Checking the inputs": "validate_atlas validate_lineage",
    "Aligning reads": "star_index star_align",
    "Filtering cells and genes": "qc",
    "Searching for settings": "search",
    "Training the model": "train",
    "Training it again from other seeds": "train_again",
    "Embedding cells and genes": "embed_cells gene_cosines",
    "Linking genes": "link_genes",
    "Perturbing genes": "perturb knockout mask_genes",
    "Running the controls": "model_controls control_networks similarity_controls",
    "Estimating expression": "expression",
    "Finding cell types": "cell_types",
    "Testing for collective variation": "variation",
    "Fitting models and their modes": "hypotheses penalised_fits collective_modes",
    "Judging the claims": "atlas_claims lineage_claims",
    "Writing the report": "summary",
}
PHASE_OF = {rule: phase for phase, rules in PHASES.items() for rule in rules.split()}


def say(text: str) -> None:
    """On a terminal, it first clears any bar from the line."""
    print(fresh_line(sys.stderr) + text, file=sys.stderr, flush=True)


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.started = time.monotonic()
        self.phases: set[tuple[str, str]] = set()
        self.jobs: dict[int, Any] = {}
        self.reports: list[Path] = []
        self.failures: list[Any] = []
        self.log_hint = ""
        # If no job runs, Snakemake was asked for something else, and its words are the answer.
        self.held: list[logging.LogRecord] = []

    def emit(self, record: Any) -> None:
        event, text = getattr(record, "event", None), record.getMessage()
        is_news = record.levelno == logging.WARNING or text.startswith("Creating conda")
        if is_news or self.common_settings.dryrun:
            say(self.format(record))
        elif event == LogEvent.JOB_INFO:
            self.start(record)
        elif event == LogEvent.JOB_FINISHED and (job := self.jobs.get(record.job_id)):
            self.reports += [Path(path) for path in job.output if path.endswith("/report.html")]
        elif event == LogEvent.JOB_ERROR:
            self.failures.append(record)
        elif text.startswith("Complete log"):
            self.log_hint = text
        elif record.levelno >= logging.ERROR or not (self.jobs or event):
            self.held.append(record)

    def start(self, job: Any) -> None:
        if not self.jobs:
            self.held.clear()
        self.jobs[job.jobid], dataset = job, job.wildcards.get("dataset", "")
        first_time = job.rule_name.removesuffix("_again")
        if (phase := PHASE_OF.get(job.rule_name) or PHASE_OF.get(first_time)) and (
            dataset,
            phase,
        ) not in self.phases:
            self.phases.add((dataset, phase))
            say(f"[{dataset}] {phase} (at {self.elapsed()})")

    def elapsed(self) -> timedelta:
        return timedelta(seconds=round(time.monotonic() - self.started))

    def conclude(self) -> None:
        for report in self.reports:
            findings = report.with_name("findings.txt").read_text("utf-8").splitlines()
            say("\n  ".join([f"\n{report.parent.name}", *findings, f"Open {report}"]))
        if self.failures:  # the workflow has just repeated the job's own message
            first = self.failures[0]
            say(
                f"\nThe run stopped at `{first.rule_name}`. Finished work is kept for the next run."
            )
        elif self.held:
            say("\n".join(map(self.format, self.held)))
        elif self.jobs:
            say(f"\nFinished in {self.elapsed()}.")
        if self.jobs and self.log_hint:
            say(self.log_hint)

    def close(self) -> None:
        if not getattr(self, "_closed", False):  # Python closes every handler again on exit
            self.conclude()
        super().close()
