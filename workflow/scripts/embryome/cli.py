"""The `embryome` command: Snakemake with the packaged workflow, and `init` and `plan`."""

import shutil
import sys
from pathlib import Path

from embryome import __version__
from embryome.settings.project import project_folder

USAGE = """\
embryome init                                  write config.yaml and profiles/slurm/ here
embryome --cores 2                             run the simulated example
embryome --cores 2 --configfile config.yaml    run your own data
embryome plan --configfile config.yaml         check the inputs, and say what a run would take

Every other argument goes to Snakemake, whose options follow.
"""
# Whoever gives one of these wants Snakemake's own output.
OWN_OUTPUT = {"--logger", "--verbose", "--debug-dag", "--printshellcmds", "-p", "--quiet", "-q"}


def init(folder: Path) -> None:
    templates = {
        "config/template.yaml": "config.yaml",
        "profiles/slurm/config.yaml": "profiles/slurm/config.yaml",
    }
    for template, name in templates.items():
        if (folder / name).exists():
            print(f"Kept {name}, which exists already.")
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project_folder() / template, folder / name)
        print(f"Wrote {name}")


def run_snakemake(arguments: list[str]) -> None:
    from snakemake.cli import main as snakemake
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    from embryome import display

    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_embryome", display)
    is_plain = OWN_OUTPUT & {argument.partition("=")[0] for argument in arguments}
    logger = [] if is_plain else ["--logger", "embryome"]
    snakefile = project_folder() / "workflow" / "Snakefile"
    snakemake([*logger, "--snakefile", str(snakefile), *arguments])


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["init"]:
        if arguments[1:]:
            sys.exit(USAGE)
        return init(Path.cwd())
    if {"-v", "--version"} & {*arguments}:
        return print(f"embryome {__version__}")
    if {"-h", "--help"} & {*arguments}:
        print(USAGE, flush=True)
    if arguments[:1] == ["plan"]:  # a target that must speak each time, and needs no `--cores`
        arguments[1:1] = ["--forcerun", "plan_dataset", "--cores", "all"]
    run_snakemake(arguments)
