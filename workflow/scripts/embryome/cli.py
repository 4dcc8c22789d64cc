"""The `embryome` command: Snakemake with the packaged workflow, and `embryome init`."""

import os
import shutil
import sys
from pathlib import Path

USAGE = """\
embryome init                                  write config.yaml and profiles/slurm/ here
embryome --cores 2                             run the simulated example
embryome --cores 2 --configfile config.yaml    run your own data

Every other argument goes to Snakemake, whose options follow.
"""


def project_folder() -> Path:
    """The folder that holds workflow/, config/ and the rest, in a wheel or in a checkout."""
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[2]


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
    if {"-h", "--help"} & {*arguments}:
        print(USAGE, flush=True)
    snakefile = project_folder() / "workflow" / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile), *arguments]
    os.execv(sys.executable, command)
