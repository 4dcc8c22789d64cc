# A user's file reruns a job when its content changes, and no job ever removes it.

import os

USER_FILES = launcher_module("launcher/user_files.py")
plain_name = USER_FILES["plain_name"]
STAMPED = {}
OUTPUTS_IN_USE = {}


def is_output(path):
    return any(rule.is_producer(path) for rule in workflow.rules)


def watched(dataset, path):
    """The input that stands for a file. Dates alone would miss `cp -p`, and rerun for a `touch`."""
    if not isinstance(path, str):
        return [watched(dataset, each) for each in path]
    if is_output(plain := os.path.normpath(path)):
        return plain
    if not os.path.exists(path):
        return path.translate(str.maketrans("{}", "()"))  # for Snakemake to report as missing
    stamp = str(USER_FILES["stamp"](Path(path), folder=Path("results", dataset, ".inputs")))
    STAMPED[stamp] = path
    return stamp


def real_path(path):
    return STAMPED.get(str(path), str(path))


def protect_named_files():
    """Refuses a dataset that reads its own output. Another's may be read while it stays as it is."""
    for dataset, key, output in USER_FILES["outputs_in_use"](DATASETS, Path("results"), is_output):
        OUTPUTS_IN_USE[output] = (
            f"Config: datasets.{dataset}.{key} leads to {output}, which the workflow would "
            "overwrite. Copy it to a folder outside results/, and name the copy."
        )
        if Path(output).is_relative_to(Path("results", dataset)):
            raise WorkflowError(OUTPUTS_IN_USE[output])


def refuse_to_clear_named_files():
    for job in workflow.dag.needrun_jobs() if OUTPUTS_IN_USE else ():
        for output in OUTPUTS_IN_USE.keys() & job.products():
            raise WorkflowError(OUTPUTS_IN_USE[output])
