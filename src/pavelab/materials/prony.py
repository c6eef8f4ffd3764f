"""Fitting a Prony series to a master curve."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from pavelab.materials import viscoelastic
from pavelab.materials.fitting import rms
from pavelab.records import Floats


@dataclass(frozen=True, eq=False)
class PronySeries:
    """A generalised Maxwell model: ``moduli`` in Pa at relaxation ``times`` in seconds."""

    long_term: float
    times: Floats
    moduli: Floats
    rms_log_error: float


def fit_prony(omega: Floats, modulus: Floats, phase: Floats) -> PronySeries:
    """Non-negative least squares on relative errors, with two terms a decade.

    The long-term modulus is kept only if it clearly helps, so a liquid's is exactly zero.
    """
    decades = -np.log10([omega.max(), omega.min()])
    times = 10 ** (np.arange(np.floor(2 * decades[0]) - 2, np.ceil(2 * decades[1]) + 2) / 2)
    measured = modulus * np.exp(1j * np.radians(phase))
    terms = (
        np.column_stack([viscoelastic.prony(omega, 0.0, np.eye(len(times)), times), np.ones(len(omega))])
        / modulus[:, None]
    )
    design, aim = np.vstack([terms.real, terms.imag]), np.r_[measured.real / modulus, measured.imag / modulus]
    sizes = np.linalg.norm(design, axis=0)
    solid, solid_misfit = nnls(design / sizes, aim, maxiter=100 * len(sizes))
    liquid, liquid_misfit = nnls((design / sizes)[:, :-1], aim, maxiter=100 * len(sizes))
    weights = (solid if solid_misfit < 0.95 * liquid_misfit - 1e-6 else np.r_[liquid, 0]) / sizes
    used = np.abs(terms[:, :-1] * weights[:-1]).max(axis=0) > 1e-9
    return PronySeries(float(weights[-1]), times[used], weights[:-1][used], rms(np.log10(np.abs(terms @ weights))))
