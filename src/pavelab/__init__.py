"""pavelab: what an untested binder or mix will measure, and how far to trust that."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pavelab.errors import InputError, PavelabError

if TYPE_CHECKING:
    from pavelab.api.curves import curve
    from pavelab.api.designing import design, suggest
    from pavelab.api.dosing import dose
    from pavelab.api.fitting import fit
    from pavelab.api.grading import grade
    from pavelab.api.inspecting import inspect
    from pavelab.api.mixing import mix
    from pavelab.api.model import Model, load
    from pavelab.api.studying import study
    from pavelab.api.templates import template
    from pavelab.parallel import cluster
    from pavelab.tables.reader import read
    from pavelab.tables.table import Table

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Model",
    "PavelabError",
    "Table",
    "cluster",
    "curve",
    "design",
    "dose",
    "fit",
    "grade",
    "inspect",
    "load",
    "mix",
    "read",
    "study",
    "suggest",
    "template",
]

# Imported on first use, so that `pavelab --help` waits for no scientific library.
_HOMES = {
    "Model": "api.model",
    "Table": "tables.table",
    "cluster": "parallel",
    "curve": "api.curves",
    "grade": "api.grading",
    "study": "api.studying",
    "template": "api.templates",
    "mix": "api.mixing",
    "design": "api.designing",
    "suggest": "api.designing",
    "dose": "api.dosing",
    "fit": "api.fitting",
    "inspect": "api.inspecting",
    "load": "api.model",
    "read": "tables.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pavelab' has no attribute '{name}'")
    return getattr(import_module(f"pavelab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
