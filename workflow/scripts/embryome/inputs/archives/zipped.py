"""A zip archive that holds one file."""

import lzma
import shutil
import zipfile
import zlib
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.messages import some

DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, UnicodeDecodeError)
# What zipfile raises for a password, and for a method such as Windows's Deflate64.
UNSUPPORTED = RuntimeError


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
    except (UNSUPPORTED, *DAMAGE) as error:
        cause = "it needs a password" if "password" in str(error) else error
        raise InputError(
            f"Python cannot unpack {path.resolve()}: {cause}. Unpack it with `unzip` or `7z x`, "
            "and put the unpacked file's path in the config. If they fail too, fetch it again."
        ) from None
