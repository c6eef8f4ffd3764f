"""Labels and recipes that are typed once, on the first row of their block."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pavelab.records import Bools
from pavelab.tables.glossary import Kind, recognise
from pavelab.tables.grid import Cells, is_word
from pavelab.tables.headings import MEASURED
from pavelab.tables.layout import Layout
from pavelab.wording import names

_SUMMARY = re.compile(r"(?i)(?<![a-z])(avg|ave|average|mean|median|sd|std|stdev|cov|cv|ratio|range)(?![a-z])")


def filled_down(layout: Layout, headers: Sequence[str]) -> Layout:
    """The layout with each block's first row repeated in the blanks below it, if the table is written that way.

    The first column sets the blocks, and those after it may part them further. Results are never
    filled, and a blank on a block's first row stays blank.
    """
    cells, rows = layout.sheet.cells, layout.rows
    starts, nested, sources = np.zeros(len(rows), dtype=bool), True, {}
    for header, column in zip(headers, layout.columns, strict=True):
        typed, quantity = cells[rows, column] != "", recognise(header)
        counts_rows = quantity.kind is Kind.BOOKKEEPING or (quantity.name == "specimen" and typed.all())
        if counts_rows or not typed.any():
            continue
        describes = quantity.kind not in MEASURED and not _SUMMARY.search(header)
        nested = (
            nested and describes and typed[starts].all() and _heads_blocks(cells[rows, column], typed, quantity.kind)
        )
        starts = typed if nested else starts
        if not starts.any():
            return layout
        if describes and not typed[~starts].any():
            sources[header, column] = np.maximum.accumulate(np.where(starts, np.arange(len(rows)), 0))
    if not sources:
        return layout
    cells = cells.copy()
    for (_, column), source in sources.items():
        cells[rows, column] = cells[rows[source], column]
    note = f"Filled down {names(dict.fromkeys(header for header, _ in sources))} from the first row of each block."
    return replace(layout, sheet=replace(layout.sheet, cells=cells), notes=(*layout.notes, note))


def _heads_blocks(cells: Cells, typed: Bools, kind: Kind) -> bool:
    """Whether a column's blanks mean "as above": its values stand alone, and are never typed twice running."""
    lengths = np.diff(np.r_[np.flatnonzero(typed), len(typed)])
    if not typed[0] or np.mean(lengths > 1) < 0.6 or (typed[1:] & (cells[1:] == cells[:-1])).any():
        return False
    # Gaps in a column of numbers are blocks only if they are as regular as replicates.
    is_name = kind is Kind.LABEL or (is_word(cells[0]) and kind is not Kind.RECIPE)
    return is_name or (len(lengths) > 1 and np.bincount(lengths)[2:].max() > 0.7 * len(lengths))
