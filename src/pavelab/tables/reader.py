"""The one way in: a file or a data frame becomes a table."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from pavelab.errors import InputError
from pavelab.records import Ints
from pavelab.tables.columns import Column, cell_text, split_scatter, table_decimal, type_column
from pavelab.tables.glossary import SWEEP_RESPONSES, recognise
from pavelab.tables.grid import MOST_FILE_BYTES, Sheet, parse_box
from pavelab.tables.headers import parse_header
from pavelab.tables.headings import key_column
from pavelab.tables.instruments import Part, split_export, trios_sweeps
from pavelab.tables.layout import FORM, find_layout
from pavelab.tables.numerals import Decimal
from pavelab.tables.sheets import open_sheets
from pavelab.tables.stacking import stack
from pavelab.tables.table import Source, Table
from pavelab.tables.unpivot import Tidy, unpivot
from pavelab.wording import count, listing, names

FilePath: TypeAlias = str | os.PathLike[str]
TableLike: TypeAlias = Table | pd.DataFrame | FilePath
Sheets: TypeAlias = Mapping[str, Callable[[], Sheet]]

SIMULATED = "simulated"
"""A column of this name marks a table as generated, wherever the table is copied."""
EVERY_SHEET = "all"


def read_bytes(path: FilePath) -> bytes:
    """A file's content, or an error that the user can act on."""
    try:
        with Path(path).open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MOST_FILE_BYTES
            content = b"" if too_large else file.read(MOST_FILE_BYTES + 1 if not Path(path).is_file() else -1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    if too_large or len(content) > MOST_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_FILE_BYTES / 1e6:,.0f} MB. Split it.")
    return content


def read(
    path: FilePath,
    sheet: str | None = None,
    *,
    cells: str | None = None,
    across: str | None = None,
    skip_hidden: bool = False,
    encoding: str | None = None,
    decimal: Decimal | None = None,
) -> Table:
    """Read a file of test results as a tidy table.

    Parameters
    ----------
    path
        Delimited text; an xlsx, xls or ods workbook; or a RheoCompass, TRIOS or AMPT export.
    sheet
        A sheet's name, or ``"all"``. By default the first table, with any like it on sheets that are
        named for ageing states, temperatures or replicates.
    cells
        A range such as ``"A3:F40"``, where a sheet holds more than one table.
    across
        What bare numbers across the top are, such as ``"Frequency (Hz)"``.
    skip_hidden
        Leave out hidden and filtered rows. By default they are used, and listed.
    encoding
        The code page of a text file that is not UTF-8, UTF-16 or Windows-1252.
    decimal
        ``"."`` or ``","``. Needed only where the numbers themselves do not show it.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not '{decimal}'.")
    content = read_bytes(path)

    def tabulate(load: Callable[[], Sheet]) -> Table:
        parts = [Part(load().only(parse_box(cells)))] if cells else split_export(load())
        return stack([table_of(part) for part in parts], label="")

    def table_of(part: Part) -> Table:
        return _typed(unpivot(find_layout(part.sheet), across), part.constants, decimal, skip_hidden)

    try:
        sheets = open_sheets(content, encoding, decimal)
        if sheet is not None:
            table = _named_sheets(sheets, sheet, tabulate)
        elif not cells and (steps := trios_sweeps(sheets)):
            table = stack([table_of(step) for step in steps], label="")
        else:
            table = _first_table(sheets, tabulate)
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None
    digest = hashlib.sha256(content).hexdigest()
    return replace(
        table, source=replace(table.source, name=Path(path).name, sha256=digest, sheets=tuple(filter(None, sheets)))
    )


def _named_sheets(sheets: Sheets, wanted: str, tabulate: Callable[[Callable[[], Sheet]], Table]) -> Table:
    chosen = [name for name in sheets if name.lower().split() == wanted.lower().split()]
    if not chosen and wanted.lower() != EVERY_SHEET:
        known = (
            f"The sheets are {names(sheets, most=40)}." if any(sheets) else "This is a text file, so leave out --sheet."
        )
        raise InputError(f"There is no sheet '{wanted}'. {known}")
    return _stack_sheets({name: tabulate(sheets[name]) for name in chosen or sheets})


def _first_table(sheets: Sheets, tabulate: Callable[[Callable[[], Sheet]], Table]) -> Table:
    """The first sheet with numbers under headers, and the sheets that continue it."""
    tables: dict[str, Table] = {}
    refusals = []
    for name, load in sheets.items():
        try:
            table = tabulate(load)
        except InputError as refusal:
            # A cover sheet is passed over; a table with a fault in it is not.
            if not tables and "no table here" not in str(refusal) and "no values below" not in str(refusal):
                raise
            refusals.append(refusal)
            continue
        first = next(iter(tables.values()), None)
        if first is None and (len(sheets) == 1 or any(map(table.is_numeric, table.columns))):
            tables[name] = table
            is_sweep = any(recognise(column).name in SWEEP_RESPONSES for column in table.columns)
            if not key_column([name], "")[0] and not (is_sweep and len(sheets) <= 12):
                break
        elif first and [parse_header(column).stem.lower() for column in table.columns] == [
            parse_header(column).stem.lower() for column in first.columns
        ]:
            tables[name] = table
    if not tables:
        raise refusals[0] if refusals else InputError("No sheet has a table of numbers.")
    table = _stack_sheets(tables)
    if others := [name for name in sheets if name not in tables]:
        return replace(
            table,
            notes=(f"Read the sheet {names(tables)}, and not {names(others)}. Choose with --sheet.", *table.notes),
        )
    return table


def _stack_sheets(tables: Mapping[str, Table]) -> Table:
    if len(tables) == 1:
        return next(iter(tables.values()))
    label, values = key_column(list(tables), "Sample")
    label = (
        "Sheet"
        if any(
            label.lower() == parse_header(column).stem.lower() for table in tables.values() for column in table.columns
        )
        else label
    )
    keyed = [
        table.beside(from_frame(pd.DataFrame({label: values[name]}, range(len(table.frame)))))
        for name, table in tables.items()
    ]
    table = stack(keyed, label="", names=list(tables))
    return replace(table, notes=(f"Stacked the sheets {names(tables)}, whose names became '{label}'.", *table.notes))


def _typed(tidy: Tidy, constants: Mapping[str, str], decimal: Decimal | None, skip_hidden: bool) -> Table:
    mark, sheet = decimal or tidy.sheet.decimal or table_decimal(tidy.body), tidy.sheet
    columns = {
        name: ("", Column(pd.Series([value] * len(tidy.rows), dtype="str"))) for name, value in constants.items()
    }
    notes = list(tidy.notes)
    for k, (header, unit) in enumerate(zip(tidy.headers, tidy.units, strict=True)):
        unit = unit or parse_header(header).unit
        for name, cells in split_scatter(header, tidy.body[:, k]).items():
            if name == header or name not in tidy.headers:
                columns[name] = unit, type_column(name, cells, unit, mark, partial(tidy.address, k))
        if (name := next(reversed(columns))) != header:
            notes.append(f"Read the numbers after ± in '{header}' as '{name}'.")
    if not len(tidy.rows):
        raise InputError("There are no values below the header.")
    unread, filled = sum(len(column.unread) for _, column in columns.values()), int((tidy.body[:2000] != "").sum())
    if unread > 20 and len(tidy.body) < 2000 and unread > 0.1 * filled:
        raise InputError(FORM)
    used = tidy.sources[tidy.sources >= 0]
    extent = f"{sheet.address(tidy.rows.min(), used.min())}:{sheet.address(tidy.rows.max(), used.max())}"
    table = _assemble(columns, tidy.rows + 1, notes, partial(Source, sheet=sheet.name, cells=extent))
    if (hidden := np.isin(tidy.rows, sheet.hidden_rows)).any():
        rows = np.unique(table.lines[hidden])
        what = f"{count(len(rows), 'hidden row')}: {listing(rows, most=30)}."
        note = f"Left out {what}" if skip_hidden else f"Used {what} To leave them out, give --skip-hidden."
        table = replace(table.take(np.flatnonzero(~hidden)) if skip_hidden else table, notes=(*table.notes, note))
        table.frame.index = pd.RangeIndex(len(table.frame))
    return table


def from_frame(frame: pd.DataFrame, name: str = "a data frame") -> Table:
    """Type a data frame's columns as a file's would be. Its index is kept."""
    headers = [cell_text(header) for header in frame.columns]
    if repeated := sorted({header for header in headers if headers.count(header) > 1}):
        raise InputError(f"More than one column is called {names(repeated)}. Give each its own name.")
    columns = {}
    for header, (_, series) in zip(headers, frame.items(), strict=True):
        unit = parse_header(header).unit
        if series.dtype.kind in "iuf" and not np.isinf(values := series.to_numpy(float, na_value=np.nan)).any():
            columns[header] = unit, Column(values)
        else:
            cells = series.astype(object).where(series.notna(), "").to_numpy(dtype=object)
            address = lambda position: f"row {position + 1}"  # noqa: E731
            columns[header] = unit, type_column(header, cells, unit, None, address)
    digest = hashlib.sha256(repr(headers).encode())
    for _, column in columns.values():
        digest.update(pd.util.hash_array(np.asarray(column.values)).tobytes())
    table = _assemble(columns, np.arange(1, len(frame) + 1), (), partial(Source, name, digest.hexdigest()))
    table.frame.index = frame.index
    return table


def as_table(data: TableLike) -> Table:
    """A table from whatever the user has: a table, a data frame or a path."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return from_frame(data)
    if isinstance(data, str | os.PathLike):
        return read(data)
    raise InputError(f"Expected a path, a DataFrame or a pavelab table, not {type(data).__name__}.")


def _assemble(
    columns: dict[str, tuple[str, Column]], lines: Ints, notes: Iterable[str], source: Callable[..., Source]
) -> Table:
    frame = pd.DataFrame({header: column.values for header, (_, column) in columns.items()}, range(len(lines)))
    units = {header: unit or column.unit for header, (unit, column) in columns.items()}
    marks = [frame[header] for header in columns if header.lower() == SIMULATED]
    simulated = any(cell_text(cell).lower() in ("yes", "true", "1") for mark in marks for cell in mark.unique())
    return Table(
        frame,
        units={header: unit for header, unit in units.items() if unit and frame[header].dtype.kind == "f"},
        lines=lines,
        notes=(*notes, *(note for _, column in columns.values() for note in column.notes)),
        source=source(simulated=simulated),
        unread={(row, header): text for header, (_, c) in columns.items() for row, text in c.unread.items()},
    )
