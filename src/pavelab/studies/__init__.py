"""One module a paper. A module or package here defines ``STUDY``, which is named as it is, with hyphens."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from pavelab.errors import InputError
from pavelab.wording import listing

if TYPE_CHECKING:
    from pavelab.studies.frame.declaration import Study


def study_names() -> list[str]:
    """Every study's name."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__) if module.name != "frame"]


def find_study(name: str) -> "Study":
    """The study of a name."""
    if (key := name.lower().replace("_", "-")) not in study_names():
        raise InputError(f"There is no study '{name}'. Choose {listing(study_names(), last='or')}.")
    return importlib.import_module(f"{__name__}.{key.replace('-', '_')}").STUDY
