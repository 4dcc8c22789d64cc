"""The `embryome` command: Snakemake with the packaged workflow, and `embryome init`."""

import os
import shutil
import sys
from pathlib import Path

from embryome import __version__
from embryome.settings.project import project_folder

USAGE = """\
embryome init                                  write config.yaml and profiles/slurm/ here
embryome --cores 2                             run the simulated example
embryome --cores 2 --configfile config.yaml    run your own data

Every other argument goes to Snakemake, whose options follow.
"""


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
    snakefile = project_folder() / "workflow" / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile), *arguments]
    os.execv(sys.executable, command)
