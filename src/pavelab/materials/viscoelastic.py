"""Master-curve models, and the parameters that specifications take from |G*| and the phase angle."""

import numpy as np
from numpy.typing import NDArray

from pavelab.records import Floats, Numbers

GLASSY_MODULUS = 1e9
"""The usual glassy shear modulus of bitumen, in Pa."""


def cam(omega: Numbers, glassy: float, location: float, v: float, m: float) -> tuple[Floats, Floats]:
    """|G*| and the phase angle by Christensen, Anderson and Marasteanu.

    ``location``, in rad/s, is the crossover frequency only if ``m`` is 1. With ``m`` above 1 the
    equation passes 90° at low frequencies; the angle is held there.
    """
    ratio = (location / np.asarray(omega)) ** v
    return glassy * (1 + ratio) ** (-m / v), np.minimum(90 * m * ratio / (1 + ratio), 90)


def christensen_anderson(omega: Numbers, glassy: float, crossover: float, r_value: float) -> tuple[Floats, Floats]:
    """|G*| and the phase angle by Christensen and Anderson (1992), for unmodified binders."""
    return cam(omega, glassy, crossover, np.log10(2) / r_value, 1.0)


def two_s_two_p_one_d(
    omega: Numbers,
    glassy: Numbers,
    a: Numbers,
    k: Numbers,
    h: Numbers,
    beta: Numbers,
    tau: Numbers,
    static: Numbers = 0.0,
) -> NDArray[np.complex128]:
    """The complex modulus of two springs, two parabolic elements and a dashpot (Olard and Di Benedetto, 2003).

    ``0 < k < h < 1``; ``tau`` is in seconds. ``static`` is zero for a binder.
    """
    log_time = np.log(np.multiply(omega, tau))

    def element(power: Numbers) -> NDArray[np.complex128]:
        return np.exp(-power * log_time) * np.exp(-0.5j * np.pi * power)

    return static + (glassy - static) / (1 + a * element(k) + element(h) + element(1.0) / beta)


def sigmoid(frequency_hz: Numbers, lowest: float, highest: float, beta: float, gamma: float) -> Floats:
    """|E*| of a mix, between the moduli ``lowest`` and ``highest`` (AASHTO R 84). ``gamma`` is negative."""
    share = 0.5 - 0.5 * np.tanh((beta + gamma * np.log10(frequency_hz)) / 2)
    return lowest * (highest / lowest) ** share


def prony(omega: Numbers, long_term: float, moduli: Floats, times: Floats) -> NDArray[np.complex128]:
    """The complex modulus of a generalised Maxwell model with relaxation ``times`` in seconds."""
    scaled = 1j * np.multiply.outer(omega, times)
    return long_term + (scaled / (1 + scaled)) @ moduli


def rutting_parameter(modulus: Numbers, phase: Numbers) -> Floats:
    """|G*| / sin δ, in the modulus's unit (AASHTO M 320, at 10 rad/s)."""
    return modulus / np.sin(np.radians(phase))


def fatigue_parameter(modulus: Numbers, phase: Numbers) -> Floats:
    """|G*| sin δ, in the modulus's unit (AASHTO M 320, at 10 rad/s)."""
    return modulus * np.sin(np.radians(phase))


GLOVER_ROWE_TEMPERATURE, GLOVER_ROWE_OMEGA = 15.0, 0.005


def glover_rowe(modulus: Numbers, phase: Numbers) -> Floats:
    """|G*| cos² δ / sin δ, in the modulus's unit. Its limits are for 15 °C and 0.005 rad/s."""
    return rutting_parameter(modulus, phase) * np.cos(np.radians(phase)) ** 2


def r_value(crossover_modulus: Numbers, glassy: float = GLASSY_MODULUS) -> Floats:
    """The rheological index: the decades from the modulus at 45° up to the glassy modulus."""
    return np.log10(glassy / np.asarray(crossover_modulus))


def r_value_from_point(modulus: Numbers, phase: Numbers, glassy: float = GLASSY_MODULUS) -> Floats:
    """The rheological index from one measurement, by the Christensen-Anderson model. Best above 10 MPa."""
    return np.log10(2) * np.log10(np.asarray(modulus) / glassy) / np.log10(1 - np.asarray(phase) / 90)


def isotherms(temperatures: Floats, wander: float = 1.5) -> Floats:
    """Each logged temperature as the median of its run, where a run has no gap wider than ``wander``.

    A run wider than three times that is a ramp, not a wandering set point, and is cut into steps.
    """
    order = np.argsort(temperatures)
    rising = temperatures[order]
    runs = np.cumsum(np.diff(rising, prepend=rising[0]) > wander)
    lowest, highest = rising[np.searchsorted(runs, runs)], rising[np.searchsorted(runs, runs, side="right") - 1]
    steps = np.where(highest - lowest > 3 * wander, (rising - lowest) // wander, 0)
    codes = runs * (steps.max() + 1) + steps
    middle = np.searchsorted(codes, codes) + np.searchsorted(codes, codes, side="right") - 1
    nominal = np.empty(len(order))
    nominal[order] = (rising[middle // 2] + rising[(middle + 1) // 2]) / 2
    return nominal
