"""Where the workflow's own files are."""

from pathlib import Path


def project_folder() -> Path:
    """The folder that holds workflow/, config/ and the rest, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[2]
