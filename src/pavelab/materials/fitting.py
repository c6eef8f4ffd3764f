"""Curves through measurements: an equation's few constants within bounds, or a spline."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from scipy.optimize import leastsq

from pavelab.records import Floats

_NUDGE = 1e-7


def fit_within(residuals: Callable[[Floats], Floats], start: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    """The constants with the least squared residuals.

    ``residuals`` is given a column of trial values for each constant, and returns a row for each
    trial, so that one call gives the whole Jacobian. The search is MINPACK's, over angles whose sines
    span the bounds (James and Roos, 1975): SciPy's own bounded search spends its time between steps.
    """
    middle, half = np.add(high, low) / 2, np.subtract(high, low) / 2
    nudges = _NUDGE * np.eye(len(middle), len(middle) + 1, 1)

    def at(angles: Floats) -> Floats:
        return residuals((middle[:, None] + half[:, None] * np.sin(angles))[:, :, None])

    def jacobian(angles: Floats) -> Floats:
        rows = at(angles[:, None] + nudges)
        return (rows[1:] - rows[0]) / _NUDGE

    first = np.arcsin(np.clip(np.subtract(start, middle) / half, -0.999, 0.999))
    # Short first steps, alike in every angle, keep it from swinging through a bound.
    steps = {"factor": 0.1, "diag": np.ones(len(first)), "ftol": 1e-7, "maxfev": 150}
    found = leastsq(
        lambda angles: at(angles[:, None])[0], first, (), jacobian, full_output=True, col_deriv=True, **steps
    )
    return middle + half * np.sin(found[0])


def through_points(x: Floats, y: Floats) -> Callable[[Floats], Floats]:
    """A smooth curve through points with rising ``x``. It does not overshoot them, and goes on straight beyond."""
    spline, slopes = PchipInterpolator(x, y), np.diff(y) / np.diff(x)

    def curve(asked: Floats) -> Floats:
        within = np.clip(asked, x[0], x[-1])
        return spline(within) + np.where(asked < within, slopes[0], slopes[-1]) * (asked - within)

    return curve


def rms(values: Floats) -> float:
    """The root mean square; NaN of nothing."""
    return float(np.sqrt(np.mean(values**2))) if len(values) else np.nan
