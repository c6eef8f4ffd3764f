"""A table of DSR, BBR, MSCR and penetration results, sorted by sample and ageing state."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pavelab.errors import InputError
from pavelab.laboratory import columns
from pavelab.laboratory.binder_columns import RESULTS, ROLES
from pavelab.laboratory.samples import Sample, could_label, is_known_label, split_samples
from pavelab.materials.ageing import SHORT_TERM_HOURS, parse_ageing
from pavelab.materials.viscoelastic import fatigue_parameter, isotherms, rutting_parameter
from pavelab.records import Bools, Floats
from pavelab.tables.columns import cell_text
from pavelab.tables.glossary import recognise
from pavelab.tables.grouping import same_rows
from pavelab.tables.headers import parse_header, words
from pavelab.tables.schema import Matched, match_roles
from pavelab.tables.table import Table
from pavelab.wording import count, listing, names

_USUAL_STATE = {
    **dict.fromkeys(("fatigue", "stiffness", "m_value"), "pav"),
    **dict.fromkeys(("jnr", "jnr_low_stress", "jnr_difference", "retained_penetration", "mass_change"), "rtfo"),
}
_NEEDS_TEMPERATURE = ("modulus", "rutting", "fatigue", "stiffness", "m_value")
_UNSTATED = 1e9
_STATE_IN_HEADER = re.compile(r"(?i)(?:after[ _])?(?<![a-z])(original|unaged|rtfot?|pav)(?![a-z])")


@dataclass(frozen=True, eq=False)
class BinderTests:
    """One sample's ``readings``: for each result and ageing state, a row of temperatures and a row of values."""

    name: str
    readings: Mapping[tuple[str, str], Floats]

    def mean(self, result: str, state: str | None = None) -> float:
        """A result's mean over its readings in one state, or in any; NaN if there are none."""
        values = [rows[1] for key, rows in self.readings.items() if key[0] == result and state in (None, key[1])]
        return float(np.concatenate(values).mean()) if values else math.nan

    def by_temperature(self, result: str, state: str) -> dict[float, float]:
        """A result's mean over replicates at each test temperature; under infinity if none was given."""
        if (result, state) not in self.readings:
            return {}
        temperatures, values = self.readings[result, state]
        # Set points are whole degrees, and a logged 63.98 must not cost a binder its 64.
        nominal = isotherms(np.nan_to_num(temperatures, nan=_UNSTATED), wander=0.5)
        nominal = np.where(np.abs(nominal - nominal.round()) <= 0.1, nominal.round(), nominal)
        levels, which = np.unique(np.where(nominal == _UNSTATED, math.inf, nominal), return_inverse=True)
        return dict(zip(levels.tolist(), (np.bincount(which, values) / np.bincount(which)).tolist(), strict=True))


def read_binder_tests(
    table: Table, chosen: Mapping[str, str], state: str | None
) -> tuple[list[BinderTests], list[str]]:
    """Each sample's readings, and notes. The ageing state is in a column of its own, or in a result's header."""
    by_state = _tables_by_state(table)
    matches = {key: match_roles(part, ROLES, chosen if key == "" else {}) for key, part in by_state.items()}
    found = matches[""]
    if not any(role.name in match for match in matches.values() for role in RESULTS if role.name != "phase"):
        raise found.lacking("rutting", "stiffness", "jnr", "penetration")
    notes = [*table.notes, *dict.fromkeys(note for match in matches.values() for note in match.notes)]
    labelled = _states(found, state, notes)
    standard = _at_standard_frequency(found, notes)
    parts = []
    for key, match in matches.items():
        states = np.full(len(labelled), key) if key else labelled
        for result, values in _results(match).items():
            rows = np.flatnonzero(~np.isnan(values) & standard)
            temperature = match.numbers("temperature") if "temperature" in match else found.numbers("temperature")
            if result in _NEEDS_TEMPERATURE and np.isnan(temperature[rows]).any():
                raise InputError(
                    f"Row {table.lines[rows][np.isnan(temperature[rows])][0]} has a result but no test temperature."
                )
            if result not in ("softening_point", "mass_change", "jnr_difference") and (values[rows] <= 0).any():
                raise InputError(
                    f"Row {table.lines[rows][values[rows] <= 0][0]} has a {result.replace('_', ' ')} that is not"
                    " positive."
                )
            usual = _USUAL_STATE.get(result, "original") if result in match else "original"
            given = np.where(states[rows] == "", usual, states[rows])
            parts.append(
                pd.DataFrame(
                    {
                        "row": rows,
                        "result": result,
                        "state": given,
                        "temperature": temperature[rows],
                        "value": values[rows],
                    }
                )
            )
    readings = pd.concat(parts, ignore_index=True)
    if "ageing" not in found and state is None and set(found.columns) & {"modulus", "rutting"}:
        notes.append(
            "There is no ageing column, so DSR results were taken as the original binder's. If not, give --state."
        )
    _note_unused(readings, table, notes)
    used = [column for key, match in matches.items() for column in _originals(table, key, match)]
    return _by_sample(readings, split_samples(table, _labels(table, used))), notes


def _by_sample(readings: pd.DataFrame, samples: list[Sample]) -> list[BinderTests]:
    owner = {row: k for k, sample in enumerate(samples) for row in sample.rows.tolist()}
    numbers = readings[["temperature", "value"]].to_numpy().T
    own: list[dict[tuple[str, str], Floats]] = [{} for _ in samples]
    grouped: Any = readings.groupby([readings["row"].map(owner), "result", "state"]).indices
    for (k, result, state), rows in grouped.items():
        own[k][result, state] = numbers[:, rows]
    return [BinderTests(sample.name, each) for sample, each in zip(samples, own, strict=True)]


def _state_of(header: str) -> tuple[str, str]:
    """The ageing state that a result's header names, and the header without it."""
    match = _STATE_IN_HEADER.search(header)
    rest = re.sub(r"\(\s*\)", "", _STATE_IN_HEADER.sub("", header)).strip(" _-,:")
    if not match or not any(role.is_spelled(rest) for role in (*RESULTS, columns.TEMPERATURE)):
        return "", header
    return {"u": "original", "o": "original", "r": "rtfo", "p": "pav"}[match[1][0].lower()], rest


def _tables_by_state(table: Table) -> dict[str, Table]:
    renames: dict[str, dict[str, str]] = {"": {}}
    for column in table.columns:
        state, rest = _state_of(column)
        renames.setdefault(state, {})[column] = rest
    return {state: table.select(names) for state, names in renames.items()}


def _originals(table: Table, state: str, match: Matched) -> list[str]:
    return [
        column
        for column in table.columns
        if _state_of(column)[0] == state and _state_of(column)[1] in match.columns.values()
    ]


def _results(match: Matched) -> dict[str, Floats]:
    for role in ("modulus", "rutting", "fatigue"):
        match.require_unit(role, "Pa and kPa are five grades apart")
    results = {role.name: match.numbers(role.name) for role in RESULTS if role.name in match}
    if "modulus" in match and "phase" not in match and not {"rutting", "fatigue"} & results.keys():
        raise match.lacking("phase")
    modulus, phase = match.numbers("modulus"), match.numbers("phase")
    if ((phase <= 0) | (phase > 90)).any():
        raise InputError(f"Row {match.table.lines[(phase <= 0) | (phase > 90)][0]} has a phase angle outside 0 to 90°.")
    for name, formula in (("rutting", rutting_parameter), ("fatigue", fatigue_parameter)):
        results[name] = np.where(np.isnan(match.numbers(name)), formula(modulus, phase), match.numbers(name))
    return results


def _states(found: Matched, state: str | None, notes: list[str]) -> "np.ndarray[tuple[int], np.dtype[np.str_]]":
    """Each row's state: original, rtfo or pav; else its own label, or nothing if it has none."""
    standard = {0.0: state or "original", SHORT_TERM_HOURS: "rtfo", SHORT_TERM_HOURS + 20: "pav"}
    labels = (
        [cell_text(cell) for cell in found.table.frame[found["ageing"]]]
        if "ageing" in found
        else [""] * len(found.table.frame)
    )
    meaning = {"": state or ""}
    for label in set(labels) - {""}:
        hours = parse_ageing(label)
        if hours is None and state is None:
            raise InputError(
                f"'{label}' in '{found['ageing']}' is not an ageing state that pavelab knows. Write Original, RTFO or"
                " PAV, or give --state."
            )
        meaning[label] = standard.get(round(hours or 0.0, 6), label)
    return np.array([meaning[label] for label in labels], dtype=object)


def _at_standard_frequency(found: Matched, notes: list[str]) -> Bools:
    found.require_unit("frequency", "grades are set at 10 rad/s, which is 1.59 Hz")
    other = np.abs(found.numbers("frequency") / 10 - 1) > 0.02
    if other.all():
        raise InputError("No row is at 10 rad/s (1.59 Hz), the frequency at which binders are graded.")
    if other.any():
        notes.append(f"Left out {count(other.sum(), 'row')} at other frequencies than 10 rad/s.")
    return ~other


def _note_unused(readings: pd.DataFrame, table: Table, notes: list[str]) -> None:
    """Name the rows whose ageing state no criterion uses, such as BBR on unaged binder."""
    wanted = {"rutting": ("original", "rtfo"), "penetration": ("original", "rtfo"), "softening_point": ("original",)}
    wanted |= {result: (state,) for result, state in _USUAL_STATE.items()}
    counts = [
        state in wanted.get(result, ()) or result in ("mass_change", "retained_penetration")
        for result, state in readings[["result", "state"]].to_numpy()
    ]
    idle = sorted(set(readings["row"]) - set(readings["row"][counts]))
    if not any(counts):
        raise InputError(
            f"No result is in the ageing state that its limit is for; found {names(readings['state'].unique())}. MSCR"
            " is for RTFO residue and BBR for PAV. For a binder recovered from a pavement, give --state rtfo."
        )
    if idle:
        notes.append(f"No limit applies to the ageing state of row {listing(table.lines[idle])}, so it was not used.")


def _labels(table: Table, used: list[str]) -> list[str]:
    """The columns that name a binder. Replicates are averaged."""
    labels: list[str] = []
    possible = [column for column in could_label(table, used) if recognise(column).name != "replicate"]
    named = [column for column in possible if recognise(column).name != "specimen"]
    for column in (*named, *(column for column in possible if column not in named)):
        # Beside a binder's name, a specimen number only counts its replicates.
        counts_specimens = labels and column not in named and words(parse_header(column).stem) != "sample"
        is_reading = (
            table.is_numeric(column) and not is_known_label(column) and (table.frame[column].dropna() % 1 != 0).any()
        )
        splits = same_rows(table.frame, [*labels, column]).max() > same_rows(table.frame, labels).max()
        if not is_reading and not counts_specimens and (splits or (not labels and not table.is_numeric(column))):
            labels.append(column)
    return sorted(labels, key=table.columns.index)
