"""Waste frying oil against penetration and softening point, by copula and Monte Carlo."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.signal import savgol_filter

from pavelab.decisions import dose_table
from pavelab.decisions.dosing import DoseWishes, Dosing, plan_dosing
from pavelab.errors import InputError
from pavelab.materials.limits import limits_with
from pavelab.model.method import Method
from pavelab.parallel import run_all
from pavelab.records import Floats, Ints
from pavelab.report import charts, maps
from pavelab.report.charts import Axis, Series
from pavelab.report.document import Block, Listing, Points, Section, Text
from pavelab.report.dose_sections import dose_blocks, dose_verdicts
from pavelab.stats.copula import correlated_normals, correlation_from_ranks
from pavelab.studies.frame import blocks
from pavelab.studies.frame.declaration import Findings, Study
from pavelab.tables.reader import from_frame
from pavelab.tables.schema import Matched
from pavelab.tables.table import Table
from pavelab.tables.units import convert_difference
from pavelab.validation.metrics import score
from pavelab.wording import listing, number

PROPERTIES = ("Penetration (dmm)", "Softening point (°C)")
_ROLES = ("penetration", "softening_point")
_BIN, _WINDOW, _SEEDS = 0.2, 11, 10
# Used only where the table gives no SDs: a share of the penetration, and degrees.
_ASSUMED_SDS = (0.05, 1.0)
_PRINTED = [(PROPERTIES[0], 0.9801, 13.5), (PROPERTIES[1], 0.9375, -1.68)]


class Settings(DoseWishes):
    """As for ``pavelab dose``, with the number of Monte Carlo draws."""

    grade: str | None = "70/100"
    draws: Annotated[int, Field(ge=10_000, le=5_000_000)] = 1_000_000


def simulate(seed: int) -> pd.DataFrame:
    """The paper's two end points. It prints no others, so the inner anchors and all SDs are invented."""
    random, doses = np.random.default_rng(seed), np.array([0.0, 1.5, 3.0, 5.0])
    inner = np.array([0, 1, 1, 0])
    penetration = (47 * (113 / 47) ** (doses / 5) * np.exp(inner * random.normal(0, 0.02, 4))).round()
    softening = (54 - 2.2 * doses + inner * random.normal(0, 0.4, 4)).round(1)
    columns = [doses, penetration, (0.03 * penetration).round(1), softening, np.full(4, 0.5), np.full(4, 3)]
    frame = pd.DataFrame(dict(zip((role.header for role in dose_table.ROLES), columns, strict=False)))
    return frame.assign(Note=np.where(inner, "simulated anchor", "the paper's mean, with a simulated SD"))


@dataclass(frozen=True, eq=False)
class Anchors:
    """Doses in rising order, with two rows of means and of SDs, and the dose that draws go up to."""

    doses: Floats
    means: Floats
    sds: Floats
    up_to: float = 10.0

    @property
    def correlation(self) -> float:
        """From the anchors' rank correlation, as in the paper."""
        return correlation_from_ranks(pd.DataFrame(self.means.T).corr("spearman").fillna(0).to_numpy())[0, 1]

    def draw(self, size: int, seed: int) -> tuple[Floats, Floats]:
        """Random doses, and both properties at each, less the draws that are physically impossible."""
        random = np.random.default_rng(seed)
        doses, values = random.uniform(0, self.up_to, size), correlated_normals(size, self.correlation, random)
        # The paper does not say how it goes past the anchors; here their overall slope continues.
        beyond = doses - np.clip(doses, self.doses[0], self.doses[-1])
        for row, means, sds in zip(values, self.means, self.sds, strict=True):
            row *= np.interp(doses, self.doses, sds)
            row += np.interp(doses, self.doses, means) + np.polyfit(self.doses, means, 1)[0] * beyond
        possible = (values > 0).all(axis=0)
        return doses[possible], values[:, possible]


def analyse(found: Matched, method: Method, settings: Settings) -> Findings:
    """The paper's simulation and quadratics, beside the curves of ``pavelab dose``."""
    everything = dose_table.read_doses(found.table, found["dose"], found.present(*_ROLES), {}, fewest=1)[0]
    if len(everything) > 1:
        raise InputError(
            "The study is of one oil in one binder, but the table has a series for"
            f" {listing(f'[{each.name}]' for each in everything)}. Keep the rows of one, or use pavelab dose, which"
            " fits them all."
        )
    (series,), notes = dose_table.read_doses(
        _in_standard_form(found), dose_table.DOSE.header, PROPERTIES, settings.batch_sd
    )
    anchors, assumed = _anchors(found, settings.up_to or 10.0)
    dosing = plan_dosing(series, settings.changed(up_to=anchors.up_to), limits_with().paving_grades, method.seed)

    doses, values = anchors.draw(settings.draws, method.seed)
    figures: list[Block] = []
    rows = []
    for k, name in enumerate(PROPERTIES):
        grid, smooth = _modes(doses, values[k], anchors.up_to)
        quadratic = np.polynomial.Polynomial.fit(grid.columns.to_numpy(dtype=float), smooth, 2).convert()
        rows.append(
            {
                "property": name,
                "equation": (
                    " ".join(
                        f"{'−' if value < 0 else '+'} {number(abs(value), 4)}{term}"
                        for value, term in zip(quadratic.coef.astype(float), ("", " x", " x²"), strict=False)
                    ).removeprefix("+ ")
                ),
                "R² at the anchors": score(anchors.means[k], quadratic(anchors.doses))["r2"],
                "change per 1 % of oil": float(np.diff(quadratic(anchors.doses[[0, -1]]))[0] / np.ptp(anchors.doses)),
                f"at {anchors.up_to:g} %": float(quadratic(anchors.up_to)),
            }
        )
        lines = [
            Series("smoothed modes", grid.columns, smooth, "dashed", 6),
            Series("quadratic", grid.columns, quadratic(grid.columns), "line", 2),
            Series("anchors", anchors.doses, anchors.means[k], colour=1),
        ]
        caption = "The shading is the density of the draws. It shows the SDs that were put in, not confidence."
        figures.append(maps.density(name, caption, grid / grid.max(), Axis("Oil (%)"), Axis(name), over=lines))
    quadratics = pd.DataFrame(rows)
    facts = [
        (
            f"{settings.draws:,} draws with the dose uniform from 0 to {anchors.up_to:g} %;"
            f" {100 * (1 - len(doses) / settings.draws):.2f} % were impossible and rejected."
        ),
        (
            f"The copula's correlation is {anchors.correlation:.2f}, from the anchors' ranks. Those reflect the dose,"
            " not the scatter at one dose."
        ),
        (
            f"Modes are taken in bins of {_BIN} % and smoothed over {_WINDOW} bins by a second-order Savitzky-Golay"
            " filter."
        ),
        *assumed,
    ]
    published = [
        Points(facts),
        *figures,
        *_convergence(anchors, settings.draws, method),
        blocks.printed(
            _PRINTED,
            ["property", "R²", "change per 1 % of oil"],
            "Its end points give 2.2 °C per %, so its 43 °C at 5 % is uncertain.",
        ),
    ]
    given = Listing("Anchors", found.table.frame.drop(columns="simulated", errors="ignore"))
    return Findings(
        None,
        comparison=[*dose_verdicts(dosing), *_comparison(quadratics, dosing)],
        sections=[
            Section("Recommended", dose_blocks(dosing)),
            Section("As published", published),
            Section("Data and assumptions", [given, Points([*notes, *found.notes])]),
        ],
        tables={"quadratics": quadratics, "uncertainties": dosing.uncertainties, "curves": dosing.curves},
    )


def _in_standard_form(found: Matched) -> Table:
    """The table under the template's headers, and in its units."""
    columns: dict[str, object] = {}
    for name, column in found.columns.items():
        values = (
            _sds(found, name.removesuffix("_sd"))
            if name.endswith("_sd")
            else None
            if name == "batch"
            else found.numbers(name)
        )
        columns[found.roles[name].header] = found.table.frame[column].to_numpy() if values is None else values
    return replace(from_frame(pd.DataFrame(columns)), notes=found.table.notes)


def _sds(found: Matched, role: str) -> Floats:
    """An SD without a unit of its own is in its property's."""
    if f"{role}_sd" not in found:
        return found.numbers(f"{role}_sd")
    unit = found.table.units.get(found[f"{role}_sd"]) or found.table.units.get(found[role], "")
    return convert_difference(found.table.numbers(found[f"{role}_sd"]), unit, found.roles[role].unit)


def _anchors(found: Matched, up_to: float) -> tuple[Anchors, list[str]]:
    doses, means, sds, assumed = found.numbers("dose"), [], [], []
    known = ~np.isnan(doses + found.numbers(_ROLES[0]) + found.numbers(_ROLES[1]))
    if len(np.unique(doses[known])) < 3:
        raise InputError("The study needs both the penetration and the softening point at three or more doses.")
    for role, default in zip(_ROLES, _ASSUMED_SDS, strict=True):
        rows = pd.DataFrame({"value": found.numbers(role), "sd": _sds(found, role)})[known].groupby(doses[known])
        sd = rows["sd"].mean().fillna(rows["value"].std())
        if sd.isna().any():
            assumed.append(
                f"Where '{found[role]}' has no SD or replicates, the draws assume {'5 %' if default < 1 else '1 °C'}."
            )
        means.append(rows["value"].mean().to_numpy())
        sds.append(np.where(sd.isna(), default * means[-1] if default < 1 else default, sd))
    return Anchors(np.unique(doses[known]), np.array(means), np.array(sds), max(up_to, doses[known].max())), assumed


def _modes(doses: Floats, values: Floats, up_to: float) -> tuple[pd.DataFrame, Floats]:
    """The counts of draws by value and dose, and each dose bin's smoothed mode."""
    bins = int(np.clip(round(up_to / _BIN), _WINDOW, 200))
    counts, value_edges, dose_edges = np.histogram2d(
        values, doses, (150, bins), ((values.min(), values.max()), (0, up_to))
    )
    grid = pd.DataFrame(counts, (value_edges[1:] + value_edges[:-1]) / 2, (dose_edges[1:] + dose_edges[:-1]) / 2)
    return grid, savgol_filter(grid.idxmax().to_numpy(dtype=float), _WINDOW, 2)


def _running_means(anchors: Anchors, draws: int, seed: int, sizes: Ints) -> Floats:
    values = anchors.draw(draws, seed)[1]
    return np.array([values[:, :size].mean(axis=1) for size in sizes])


def _convergence(anchors: Anchors, draws: int, method: Method) -> list[Block]:
    sizes = np.geomspace(100, draws, 12).astype(np.intp)
    runs = np.array(
        run_all(
            "Ten seeds",
            [partial(_running_means, anchors, draws, method.seed + k, sizes) for k in range(_SEEDS)],
            method.jobs,
        )
    )
    caption = "Ten seeds. This measures the Monte Carlo error alone: more draws add no information about the binder."
    return [
        charts.xy(
            f"Convergence: {name}",
            caption,
            [
                Series(f"seed {seed}", sizes, run[:, k], "line", legend=False)
                for seed, run in enumerate(runs, method.seed)
            ],
            Axis("Draws", True),
            Axis("Running mean"),
            height=260,
        )
        for k, name in enumerate(PROPERTIES)
    ]


def _comparison(quadratics: pd.DataFrame, dosing: Dosing) -> list[Block]:
    last = dosing.curves.iloc[-1]
    ours = [
        f"{number(last[f'{name}_predicted'])} ({number(last[f'{name}_lower'])} to {number(last[f'{name}_upper'])})"
        for name in PROPERTIES
    ]
    recommended = pd.DataFrame(
        {
            "property": PROPERTIES,
            "leave-one-out RMSE": dosing.uncertainties["leave-one-out RMSE"],
            quadratics.columns[-1]: ours,
        }
    )
    return [
        Text(
            "The paper scores its quadratics on the anchors that built them and extends them far past the last; the"
            " recommended curves are monotone, are scored on anchors left out, and carry the uncertainty that so few"
            " anchors leave."
        ),
        Listing("As published", quadratics, "x is the oil in per cent."),
        Listing(
            "Recommended",
            recommended,
            "The brackets are 90 % intervals. Past the last anchor, both methods are guessing.",
        ),
    ]


STUDY = Study(
    title="Dosing waste frying oil",
    paper=(
        "A Hybrid Modelling Architecture for Predicting Rheological Performance of Waste Frying Oil–Modified Asphalt"
        " Binders via Stochastic–Physical Integration"
    ),
    roles=dose_table.ROLES,
    simulate=simulate,
    analyse=analyse,
    settings=Settings,
)
