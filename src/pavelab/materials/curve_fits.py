"""Fitting the published equations to a master curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pavelab.materials import viscoelastic
from pavelab.materials.fitting import fit_within, rms
from pavelab.records import Floats, Numbers

_LOG_GLASSY = np.log10(viscoelastic.GLASSY_MODULUS)
_DEGREES_PER_DECADE = np.degrees(np.log(10))
"""The phase angle that weighs as much as a decade of modulus, since ln G* = ln |G*| + iδ."""


@dataclass(frozen=True, eq=False)
class CurveModel:
    """A fitted equation: ``evaluate(omega)`` gives the modulus and the phase angle (NaN if it has none)."""

    name: str
    constants: dict[str, float]
    evaluate: Callable[[Numbers], tuple[Floats, Floats]]
    rms_log_error: float
    rms_phase_error: float


@dataclass(frozen=True)
class _Constant:
    """A constant's label, start and bounds; as a base-10 logarithm if ``log``. ``pull`` ties it weakly to its start."""

    label: str
    start: float
    low: float
    high: float
    log: bool = False
    pull: float = 0.0


def _polar(modulus: NDArray[np.complex128]) -> tuple[Floats, Floats]:
    return np.abs(modulus), np.angle(modulus, deg=True)


def fit_curve_models(omega: Floats, modulus: Floats, phase: Floats, is_mix: bool) -> list[CurveModel]:
    """CA, CAM and 2S2P1D for a binder; the sigmoid and 2S2P1D for a mix. The best fit to the modulus is first.

    ``omega`` is reduced. ``phase`` is NaN where it was not measured.
    """
    top, middle = np.log10(modulus.max()), np.log10(omega).mean()
    # Without cold data the glassy modulus is not determined, so it is tied to its usual value.
    glassy = _Constant(
        "glassy modulus (Pa)", max(10.4 if is_mix else _LOG_GLASSY, top + 0.05), top - 0.1, top + 12, True, 0.1
    )
    crossover = np.interp(glassy.start - 2, np.sort(np.log10(modulus)), np.sort(np.log10(omega)))
    location = _Constant("ωc (rad/s)", crossover, crossover - 20, crossover + 20, True)
    elements = [
        _Constant("a", 0.5, -2, 2.5, True, 0.01),
        _Constant("k", 0.25, 0.02, 0.45, pull=0.03),
        _Constant("h", 0.62, 0.451, 0.99, pull=0.03),
        _Constant("β", 2.5, -3, 9, True, 0.003),
        _Constant("τ (s)", -crossover - 2.5, -crossover - 25, -crossover + 25, True),
    ]

    def fit(name: str, equation: Callable[..., tuple[Floats, Floats]], *constants: _Constant) -> CurveModel:
        return _fit_model(name, equation, constants, omega, modulus, phase)

    def analogue(*arguments: Numbers) -> tuple[Floats, Floats]:
        return _polar(viscoelastic.two_s_two_p_one_d(*arguments))

    if is_mix:
        floor = np.log10(modulus.min())
        static = _Constant("static modulus (Pa)", min(7.5, floor - 0.3), floor - 6, floor + 0.1, True, 0.003)
        beta = _Constant("β", -1 + 0.5 * middle, -30, 30)

        def sigmoid(omega: Numbers, *constants: float) -> tuple[Floats, Floats]:
            magnitude = viscoelastic.sigmoid(omega / (2 * np.pi), *constants)
            return magnitude, np.full(np.shape(magnitude), np.nan)

        models = [
            fit("sigmoid", sigmoid, static, glassy, beta, _Constant("γ", -0.5, -3, -0.05)),
            fit("2S2P1D", analogue, glassy, *elements, static),
        ]
    else:
        models = [
            fit("CA", viscoelastic.christensen_anderson, glassy, location, _Constant("R", 2, 0.1, 10)),
            fit("CAM", viscoelastic.cam, glassy, location, _Constant("v", 0.15, 0.03, 3), _Constant("m", 1, 0.1, 3)),
            fit("2S2P1D", analogue, glassy, *elements),
        ]
    return sorted(models, key=lambda model: round(model.rms_log_error, 5))


def _fit_model(
    name: str,
    equation: Callable[..., tuple[Floats, Floats]],
    constants: Sequence[_Constant],
    omega: Floats,
    modulus: Floats,
    phase: Floats,
) -> CurveModel:
    start, low, high, log, pull = (
        np.array([getattr(c, key) for c in constants]) for key in ("start", "low", "high", "log", "pull")
    )

    def natural(free: Floats) -> Floats:
        return np.where(log, 10.0**free.T, free.T).T

    def misfits(free: Floats) -> tuple[Floats, Floats]:
        predicted, angle = equation(omega, *natural(free))
        return np.log10(np.maximum(predicted, 1e-100) / modulus), angle - phase

    def residuals(free: Floats) -> Floats:
        decades, degrees = misfits(free)
        turns = np.where(np.isnan(degrees), 0, degrees) / _DEGREES_PER_DECADE
        return np.concatenate([decades, turns, pull * (free.T[0] - start)], axis=1)

    with np.errstate(over="ignore"):
        free = fit_within(residuals, start, low, high)
    decades, degrees = misfits(free)
    values = natural(free)
    labelled = {constant.label: float(value) for constant, value in zip(constants, values, strict=True)}
    return CurveModel(
        name, labelled, lambda omega: equation(omega, *values), rms(decades), rms(degrees[~np.isnan(degrees)])
    )
