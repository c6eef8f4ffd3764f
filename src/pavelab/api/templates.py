"""Workbooks to fill, and simulated examples."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pavelab.api.output import write_outputs, write_table
from pavelab.decisions import dose_table
from pavelab.errors import InputError
from pavelab.examples import simulate_mixes
from pavelab.laboratory import binder_columns, columns, mix_columns, sweeps
from pavelab.materials import limits
from pavelab.report.spreadsheets import render_sheets
from pavelab.studies import find_study, study_names
from pavelab.tables.reader import FilePath
from pavelab.tables.schema import Role
from pavelab.wording import listing

COMMAND_ROLES: dict[str, Sequence[Role]] = {
    "curve": (columns.SAMPLE, columns.AGEING, *sweeps.ROLES),
    "grade": binder_columns.TEMPLATE,
    "dose": dose_table.ROLES,
    "mix": mix_columns.TEMPLATE,
}


def template(name: str, path: FilePath | None = None) -> Path:
    """Write the workbook to fill for a study or a command; for ``"limits"``, the limits to edit."""
    name = name.lower().replace("_", "-")
    if name not in (known := [*study_names(), *COMMAND_ROLES, "limits"]):
        raise InputError(f"There is no template '{name}'. Choose {listing(known, last='or')}.")
    location = Path(path or f"{name}.{'toml' if name == 'limits' else 'xlsx'}")
    if name == "limits":
        write_outputs(location.parent, {location.name: limits.default_text().encode()})
        return location
    roles = COMMAND_ROLES.get(name) or find_study(name).roles
    blank = pd.DataFrame(columns=[role.header for role in roles])
    if location.suffix.lower() != ".xlsx":
        write_table(blank, location)
        return location
    guide = [(role.header, "yes" if role.required else "if you have it", role.meaning, role.name) for role in roles]
    guide.append(("", "", "One row for each reading. To use another unit, change it in the header.", ""))
    sheets = {
        "Results": blank,
        "How to fill": pd.DataFrame(guide, columns=["column", "needed", "meaning", "role for --column"]),
    }
    write_outputs(location.parent, {location.name: render_sheets(sheets)})
    return location


def write_example(path: Path, study: str | None = None) -> None:
    """Write a simulated table: a study's, or one of recycled mixes."""
    if study is None:
        write_table(simulate_mixes(), path)
    else:
        from pavelab.api.studying import simulated_table

        write_table(simulated_table(study, seed=0), path)
