"""A table of doses and properties, as curves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pavelab.decisions.dose_curve import DoseCurve
from pavelab.decisions.requirements import parse_amount
from pavelab.errors import InputError
from pavelab.laboratory.samples import split_samples
from pavelab.records import Floats
from pavelab.stats.copula import correlation_from_ranks
from pavelab.stats.describe import replicate_scatter
from pavelab.tables.glossary import Kind, is_logarithm, recognise
from pavelab.tables.grouping import same_rows
from pavelab.tables.headers import find_column, parse_header, words
from pavelab.tables.schema import Role, optional
from pavelab.tables.table import Table
from pavelab.tables.units import convert_difference, dimension
from pavelab.wording import count, listing, names

ROLES = (
    Role(
        "dose",
        "Dose (%)",
        "The additive's content.",
        r"\b(dose|dosage)$|^(waste )?(frying |cooking )?(oil|wfo|wco|additive|modifier)( content)?$",
    ),
    Role(
        "penetration",
        "Penetration (dmm)",
        "At 25 °C. Add a column for any other property.",
        r"^pen(etration)?( (at )?25 ?c?)?( mean)?$",
    ),
    optional(
        "penetration_sd",
        "Penetration SD (dmm)",
        "If the row is a mean; or give each test its own row.",
        r"^pen\w*.* (sd|std|stdev)$",
    ),
    Role("softening_point", "Softening point (°C)", "Ring and ball.", r"^(softening( point)?|sp)( mean)?$"),
    optional(
        "softening_point_sd", "Softening point SD (°C)", "If the row is a mean.", r"^(softening|sp\b).* (sd|std|stdev)$"
    ),
    optional("tests", "Tests", "How many tests a mean is of.", r"^(n|tests|replicates|count|no of tests)$"),
    optional("batch", "Batch", "If a dose was blended more than once.", r"^batch"),
)
_SD = re.compile(r"\b(sd|std|stdev|std dev|standard deviation)\b")
_MONOTONE = ("penetration", "grade temperature", "shear modulus")
_GRADE = re.compile(r"\b(pg|htpg|ltpg|grade|tc)\b")


@dataclass(frozen=True, eq=False)
class Property:
    """A property's curve, on a log scale if it is ``logged``, and the rows that it was fitted to."""

    name: str
    unit: str
    logged: bool
    curve: DoseCurve
    doses: Floats
    values: Floats

    def natural(self, working: Floats) -> Floats:
        """From the working scale to the property's unit."""
        return np.exp(np.clip(working, -300, 300)) if self.logged else working


@dataclass(frozen=True, eq=False)
class DoseSeries:
    """One additive in one binder. ``correlation`` is that of the properties' replicate errors."""

    name: str
    dose: str
    properties: list[Property]
    correlation: Floats

    def find(self, name: str) -> Property:
        """The property that a name means; its first words will do."""
        known = [each.name for each in self.properties]
        begun = [other for other in known if words(other).startswith(words(name) + " ")]
        return self.properties[
            known.index(begun[0] if len(begun) == 1 and name not in known else find_column(name, known))
        ]


def is_grade(name: str) -> bool:
    """Whether a property is a performance-grade temperature."""
    return bool(_GRADE.search(words(name))) and "delta" not in words(name)


def read_doses(
    table: Table, dose: str | None, wanted: Sequence[str], batch_sd: Mapping[str, str], fewest: int = 3
) -> tuple[list[DoseSeries], list[str]]:
    """A series for each combination of the other factors that has enough doses, and notes."""
    special = {role.name: column for role in ROLES[-2:] for column in table.columns if role.is_spelled(column)}
    usable = [
        column
        for column in table.columns
        if column not in special.values()
        and recognise(column).kind is not Kind.BOOKKEEPING
        and table.frame[column].notna().any()
    ]
    sds = [column for column in usable if _SD.search(words(column))]
    dose = table.find(dose) if dose else _find_dose(table, [column for column in usable if column not in sds])
    others = [column for column in usable if column not in (*sds, dose)]
    chosen = [table.find(name) for name in wanted]
    factors = [column for column in others if column not in chosen and _is_factor(table, column, dose)]
    properties = chosen or [
        column
        for column in others
        if column not in factors
        and table.is_numeric(column)
        and recognise(column).kind is not Kind.LABEL
        and table.frame[column].nunique() > 1
    ]
    if not properties:
        raise InputError(f"There is no measured property beside '{dose}'. The columns are {names(table.columns)}.")
    notes = [
        *table.notes,
        f"Took '{dose}' as the dose" + (f", with a series for each {names(factors)}." if factors else "."),
    ]
    if sds and "tests" not in special:
        notes.append("There is no column of how many tests each mean is of, so each was taken to be of three.")
    given = {find_column(name, properties): text for name, text in batch_sd.items()}
    found, few = [], []
    for sample in split_samples(table, factors):
        part = table.take(sample.rows[~np.isnan(table.numbers(dose)[sample.rows])])
        enough = [column for column in properties if part.frame[dose][part.frame[column].notna()].nunique() >= fewest]
        few += [
            f"{sample.name}: '{column}'" if factors and enough else sample.name if factors else f"'{column}'"
            for column in properties
            if column not in enough
        ]
        if enough:
            fitted = [
                _fit(part, dose, column, _sd_of(column, sds, properties), special, given.get(column))
                for column in enough
            ]
            found.append(DoseSeries(sample.name if factors else "", dose, fitted, _correlation(part, dose, enough)))
    if not found:
        raise InputError(f"A curve takes at least {fewest} doses, and no property has so many values of '{dose}'.")
    if few:
        notes.append(f"Left out, with fewer than {count(fewest, 'dose')}: {listing(dict.fromkeys(few))}.")
    return found, notes


def _find_dose(table: Table, columns: list[str]) -> str:
    numbers = [column for column in columns if table.is_numeric(column) and table.frame[column].nunique() > 1]
    spelled = [column for column in numbers if ROLES[0].is_spelled(column)]
    shares = [
        column
        for column in numbers
        if recognise(column).kind is Kind.RECIPE
        or (recognise(column).kind is Kind.UNKNOWN and table.units.get(column) == "%" and column == numbers[0])
    ]
    if not spelled and not shares:
        raise InputError(f"Name the column of doses with --dose. The columns are {names(table.columns)}.")
    return max(spelled or shares, key=lambda column: table.frame[column].nunique())


def _is_factor(table: Table, column: str, dose: str) -> bool:
    """Whether a column is something else that was varied: it has levels, and parts rows of one dose."""
    frame, kind = table.frame, recognise(column).kind
    parts = same_rows(frame, [dose, column]).max() > same_rows(frame, [dose]).max()
    levels = 1 < frame[column].nunique() <= len(frame) / 2
    if not table.is_numeric(column):
        return bool(levels and frame.groupby(column)[dose].nunique().max() > 1)
    return bool(
        levels
        and parts
        and (
            kind in (Kind.RECIPE, Kind.CONDITION)
            or (kind is Kind.UNKNOWN and frame.groupby(column)[dose].nunique().max() >= 3)
        )
    )


def _sd_of(column: str, sds: list[str], properties: Sequence[str]) -> str | None:
    """The column of a property's SDs: the one whose name, less "SD", begins that property's alone."""
    for sd in sds:
        stem = " ".join(_SD.sub("", words(parse_header(sd).stem)).removeprefix(" of").split())
        begun = [other for other in properties if f"{words(other)} ".startswith(f"{stem} ")]
        if begun and column == min(begun, key=len):
            return sd
    return None


def _fit(
    table: Table, dose: str, column: str, sd: str | None, special: Mapping[str, str], batch_sd: str | None
) -> Property:
    table = table.take(np.flatnonzero(table.frame[column].notna()))
    doses, values, unit = table.numbers(dose), table.numbers(column), table.units.get(column, "")
    has_zero = dimension(unit) == "temperature" or recognise(column).name == "grade temperature" or is_grade(column)
    logged = values.min() > 0 and not has_zero and not is_logarithm(column)
    y, scale = (np.log(values), values) if logged else (values, np.ones(len(values)))
    tests = (
        np.nan_to_num(table.numbers(special["tests"]), nan=1).clip(1)
        if "tests" in special
        else np.full(len(y), 3.0 if sd else 1.0)
    )
    levels, level = np.unique(doses, return_inverse=True)
    # Rows that are means of their own were blended apart, unless a column says otherwise.
    blend = (
        np.arange(len(y))
        if sd and "batch" not in special
        else same_rows(table.frame, [dose, *([special["batch"]] if "batch" in special else [])])
    )
    within = replicate_scatter(y, blend)
    repeatability = within.sd if within else np.nan
    if sd and table.frame[sd].notna().any():
        sds = convert_difference(table.numbers(sd), table.units.get(sd, ""), unit)
        repeatability = float(np.sqrt(np.nanmean((sds / scale) ** 2)))
    blends = (
        pd.DataFrame({"y": y, "level": level, "tests": tests})
        .groupby(blend)
        .agg({"y": "mean", "level": "first", "tests": "sum"})
    )
    between = replicate_scatter(blends["y"].to_numpy(), blends["level"].to_numpy())
    batch = (
        np.sqrt(max(between.sd**2 - np.nan_to_num(repeatability) ** 2 / blends["tests"].mean(), 0))
        if between
        else np.nan
    )
    if batch_sd is not None:
        if not (amount := parse_amount(batch_sd)) or amount[0] < 0:
            raise InputError(f"The batch SD of '{column}' must be a number in its unit, not '{batch_sd}'.")
        batch = amount[0] / np.median(scale)
    means, sizes, batches = (
        blends.groupby("level").agg(mean=("y", "mean"), tests=("tests", "sum"), batches=("y", "size")).to_numpy().T
    )
    monotone = recognise(column).name in _MONOTONE or is_grade(column)
    return Property(
        column,
        unit,
        bool(logged),
        DoseCurve(levels, means, sizes, batches, repeatability, float(batch), monotone),
        doses,
        values,
    )


def _correlation(table: Table, dose: str, columns: list[str]) -> Floats:
    """Of residuals at a fixed dose. That of the anchors would only show that both follow the dose."""
    values = table.frame[columns].dropna()
    doses = table.frame[dose][values.index].to_numpy()
    if len(values) - len(np.unique(doses)) < 5 + len(columns):
        return np.eye(len(columns))
    ranks = (values - values.groupby(doses).transform("mean")).corr("spearman").fillna(0).to_numpy()
    return np.where(np.eye(len(columns)), 1, correlation_from_ranks(ranks))
