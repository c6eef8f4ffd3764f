"""Fitting the published laws to shift factors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pavelab.materials import shifts
from pavelab.materials.fitting import fit_within, rms
from pavelab.records import Floats, Numbers


@dataclass(frozen=True, eq=False)
class ShiftLaw:
    """An equation for log aT with its fitted constants, and its RMS misfit in decades."""

    name: str
    constants: dict[str, float]
    log_shift: Callable[[Numbers], Floats]
    rms: float


def fit_shift_laws(temperatures: Floats, log_shifts: Floats, reference: float) -> list[ShiftLaw]:
    """Arrhenius from two isotherms on, WLF from three, and Kaelble from four."""
    if len(temperatures) < 2:
        return []
    below = max(reference - temperatures.min(), 0)
    slope = max(-np.polyfit(temperatures, log_shifts, 1)[0], 0.01)
    # Each constant's start and bounds.
    laws: dict[str, tuple[Callable[..., Floats], dict[str, tuple[float, float, float]]]] = {
        "Arrhenius": (lambda t, r, kj: shifts.arrhenius(t, r, 1e3 * kj), {"Ea (kJ/mol)": (200, -1e4, 1e4)}),
        "WLF": (shifts.wlf, {"C1": (slope * (below + 120), 0, 1e4), "C2 (°C)": (below + 120, below + 1, below + 5000)}),
        "Kaelble": (shifts.kaelble, {"C1": (19, 0, 500), "C2 (°C)": (92, 10, 5000), "Td (°C)": (-5, -60, 40)}),
    }

    def fitted(name: str) -> ShiftLaw:
        law, constants = laws[name]
        values = fit_within(
            lambda c: law(temperatures, reference, *c) - log_shifts, *np.array(list(constants.values())).T
        )
        misfit = rms(law(temperatures, reference, *values) - log_shifts)
        return ShiftLaw(
            name, dict(zip(constants, values.tolist(), strict=True)), lambda t: law(t, reference, *values), misfit
        )

    return [fitted(name) for name, (_, constants) in laws.items() if len(constants) < len(temperatures)]
