"""From single-cell data of embryos to embeddings, networks, cell types and collective modes.

Each name is imported on first use, so that a program pays only for what it calls.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embryome.api.knockout import knockout
    from embryome.api.lineage import cell_types, collective_modes, sanity
    from embryome.api.model import Zebraformer, load, train
    from embryome.api.network import network
    from embryome.api.results import Results, results
    from embryome.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Results",
    "Zebraformer",
    "cell_types",
    "collective_modes",
    "knockout",
    "load",
    "network",
    "results",
    "sanity",
    "train",
]

_HOMES = {
    "errors": ("InputError",),
    "api.knockout": ("knockout",),
    "api.lineage": ("cell_types", "collective_modes", "sanity"),
    "api.model": ("Zebraformer", "load", "train"),
    "api.network": ("network",),
    "api.results": ("Results", "results"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"embryome.{module}"), name)
    raise AttributeError(f"module 'embryome' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
