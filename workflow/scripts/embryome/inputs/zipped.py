"""A zip archive that holds one file."""

import shutil
import zipfile
import zlib
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.messages import some


def unpack(path: Path, target: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            # macOS adds a hidden twin of each file.
            names = [
                member.filename
                for member in archive.infolist()
                if not member.is_dir() and not Path(member.filename).name.startswith(".")
            ]
            if len(names) != 1:
                raise InputError(
                    f"{path} holds {len(names)} files, not one: {some(names)}. "
                    "Unpack it, and put the right file's path in the config."
                )
            with archive.open(names[0]) as member, target.open("wb") as file:
                shutil.copyfileobj(member, file, 2**24)
    except (zipfile.BadZipFile, NotImplementedError, zlib.error, EOFError) as error:
        raise InputError(
            f"{path} cannot be unpacked: {error}. Unpack it with `unzip`, or fetch it again, "
            "and put the file's path in the config."
        ) from None
