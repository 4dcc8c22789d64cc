# Ties a rule to one step of the package, and to just the code and settings that it uses.

import functools
import json
import shlex
import sys
from pathlib import PurePosixPath

from snakemake.settings.types import DeploymentMethod

RUN_STEP = "{params.command} {log:q} <<< {params.job:q}"
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if USES_CONDA else sys.executable


def read_module(name):
    try:
        path = package_file(PurePosixPath(*name.split(".")[1:]).with_suffix(".py"))
        return path.read_text(encoding="utf-8")
    except (OSError, WorkflowError):
        return None  # a package, or a name inside a module


code_digest = launcher_module("launcher/digest.py")["CodeDigests"](read_module).of


def step_runner():
    # A remote module fetches these here.
    code_digest("embryome.errors", "embryome.steps.job", "embryome.launcher.warm")
    runner, package = project_file("workflow/scripts/run_step.py"), package_file("errors.py").parent
    return [PYTHON, "-P", str(runner), str(package)]


WARM = launcher_module("launcher/warm.py")


def start_warm():
    """Copying a process is safe only on Linux, and only this machine's Python can be copied."""
    if sys.platform == "linux" and not (USES_CONDA or workflow.non_local_exec):
        WARM["start"]([*step_runner(), "--serve"])


def rest_between_jobs():
    """Under its default limit on submissions, Snakemake wakes each second for every job so far."""
    limiter = workflow.scheduler.job_rate_limiter
    if workflow.local_exec and limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def step(name, *keys, draws=None, fetches=False, compiles=True, reads={}, writes={}):
    """Params for a rule that runs `embryome.steps.<name>` and reads these config keys.

    A step that `fetches` has no digest, so that a code change never repeats a download.
    `reads` and `writes` give the rule's name for a file that the step knows by another.
    A file that it `reads` may be an output, which an earlier step of the rule wrote.
    """
    modules = [f"embryome.steps.{name}"] + ([f"embryome.figures.{draws}"] if draws else [])

    def settings(wildcards):
        return SETTINGS["chosen_settings"](DATASETS[wildcards.dataset], keys)

    def named(files):
        return {
            key: real_path(value) if isinstance(value, str) else list(map(real_path, value))
            for key, value in files.items()
        }

    # Snakemake never reruns a job for a param that takes `input`, so paths belong in these two.
    def command(wildcards, input):
        return shlex.join(["env", "NUMBA_DISABLE_JIT=1"] * (not compiles) + step_runner())

    def job(wildcards, input, output, threads):
        inputs, outputs = named(input), named(output)
        description = dict(
            step=name,
            draws=draws,
            code=code_digest(*modules),
            input=inputs | {own: (outputs | inputs)[key] for own, key in reads.items()},
            output=outputs | {own: outputs[key] for own, key in writes.items()},
            wildcards=dict(wildcards.items()),
            settings=settings(wildcards),
            threads=threads,
        )
        return json.dumps([description])

    code = name if fetches else lambda wildcards: code_digest(*modules)
    return dict(code=code, settings=settings, command=command, job=job)


def with_untracked(params, extra):
    """Gives a step more settings, whose change does not rerun it."""

    def job(wildcards, input, output, threads):
        (description,) = json.loads(params["job"](wildcards, input, output, threads))
        description["settings"] |= extra(wildcards)
        return json.dumps([description])

    return params | dict(job=job)


def in_turn(*steps):
    """Params for a rule that runs several steps in one job, each with its own settings."""

    def of_each(key):
        return lambda wildcards: [params[key](wildcards) for params in steps]

    def job(wildcards, input, output, threads):
        listed = (json.loads(params["job"](wildcards, input, output, threads)) for params in steps)
        return json.dumps(sum(listed, []))

    return steps[0] | dict(code=of_each("code"), settings=of_each("settings"), job=job)


def reported(path, caption, section="Tables"):
    """An output that is in the report, with `report/<caption>.rst` beneath it."""
    name = PurePosixPath(path).stem
    return report(
        path,
        caption=f"../report/{caption}.rst",
        category="{dataset}",
        subcategory=section,
        labels={"name": name},
    )


def megabytes(paths):
    """A file that is not there yet raises, which makes Snakemake ask again later."""
    files = [file for path in map(Path, map(real_path, paths)) for file in (path, *path.rglob("*"))]
    return sum(file.stat().st_size for file in files) / 1e6


def needs(memory_gb=2, minutes=10, gpu=False, streams=False):
    """Resources that grow with a job's input, and double with each retry."""

    def scaled(base, per_input_mb):
        def amount(wildcards, input, attempt):
            refuse_to_clear_named_files()  # resources are asked for before any output is cleared
            return int((base + per_input_mb * megabytes(input)) * 2 ** (attempt - 1))

        return amount

    memory = scaled(1000 * memory_gb, 0.2 if streams else 2)
    resources = dict(mem_mb=memory, runtime=scaled(minutes, minutes / 2000))
    if gpu:
        resources["gpu"] = lambda wildcards: int(DATASETS[wildcards.dataset]["device"] != "cpu")
    return resources


def repeat_errors(run_logs):
    """Ends a failed run with each job's own message, which a cluster would leave in its log."""
    record = "".join(Path(path).read_text(errors="replace") for path in run_logs)
    for path in dict.fromkeys(re.findall(r"log: (.+) \(check log file", record)):
        text = Path(path).read_text(errors="replace") if Path(path).exists() else ""
        if "\nError: " in text:
            print(f"\n{path}:", text[text.rindex("\nError: ") :], file=sys.stderr, end="")
