"""Ageing protocols on one scale: the hours of PAV that would age a binder as much.

The constants are round figures that rank protocols and space them plausibly. They are not a
kinetic model of any one binder; a fitted model learns how strongly its own binder responds.
"""

import re

import numpy as np

from pavelab.materials.shifts import arrhenius
from pavelab.records import Floats, Numbers

SHORT_TERM_HOURS = 3.5
"""RTFO, in hours of PAV."""
_TFOT = 0.95 * SHORT_TERM_HOURS
_PAV_HOURS = 20
_ACTIVATION_ENERGY = 60e3

_NUMBER = r"(?<!\d)(\d{1,6}(?:\.\d+)?)"
_UNAGED = re.compile(
    r"(un|non|not) ?aged|no (lab(oratory)? )?age?ing|recovered|extracted|as received"
    r"|original|orig|ob|virgin|fresh|tank|neat|none|0( ?h\w*)?"
)
_BY_TERM = {"short term": "rtfo", "long term": "pav"}
_DURATION = re.compile(rf"{_NUMBER} ?(h(?:ou)?rs?|h|min(?:ute)?s?|d(?:ays?)?)(?![a-z])")
_TEMPERATURE = re.compile(rf"(?<![\d.]){_NUMBER} ?(?:°|º|deg)? ?c(?![a-z])|(?:at|@) ?{_NUMBER}$")
_PAV_CYCLES = re.compile(r"(?<![\d.])(\d) ?[x×]? ?pav|pav ?[x×]? ?(\d)(?![\d.])")
_PAV_BARE_HOURS = re.compile(r"pav ?(\d{2,3})$")


def oven_hours(hours: Numbers, temperature: Numbers) -> Floats:
    """Hours in a thin-film oven as hours of PAV, by Arrhenius's law about the TFOT's 5 h at 163 °C."""
    return _TFOT * np.asarray(hours) / 5 * 10 ** -arrhenius(temperature, 163, _ACTIVATION_ENERGY)


def severity(pav_hours: Numbers) -> Floats:
    """Oxidation goes in a spurt and then at a constant rate (Petersen, 2009); 20 h of the latter is 1."""
    cycles = np.asarray(pav_hours) / _PAV_HOURS
    return cycles + 0.35 * (1 - np.exp(-4 * np.maximum(cycles, 0)))


def parse_ageing(label: str) -> float | None:
    """A label such as ``Unaged``, ``RTFO``, ``2PAV`` or ``5 h–200 °C`` as hours of PAV; None if unknown.

    PAV follows RTFO, so it includes it.
    """
    text = " ".join(re.sub(r"[_\-–—/()]", " ", label.lower()).replace(",", ".").split())
    text = _BY_TERM.get(re.sub(r" (aged|age?ing)$", "", text), text)
    if _UNAGED.fullmatch(text.removesuffix(" binder")):
        return 0.0
    duration, oven = _DURATION.search(text), _TEMPERATURE.search(text)
    hours = duration and float(duration[1]) * {"h": 1, "m": 1 / 60, "d": 24}[duration[2][0]]
    if "pav" in text:
        cycles, bare = _PAV_CYCLES.search(text), _PAV_BARE_HOURS.search(text)
        if hours is None or hours < 2:
            hours = float(bare[1]) if bare else _PAV_HOURS * (int(cycles[1] or cycles[2]) if cycles else 1)
        return SHORT_TERM_HOURS + hours
    temperature = float(oven[1] or oven[2]) if oven else 163.0
    if temperature > 400:
        return None
    if "rtfo" in text:
        return float(oven_hours(5 * SHORT_TERM_HOURS / _TFOT * (hours or 85 / 60) / (85 / 60), temperature))
    if "tfo" in text or (hours is not None and oven):
        return float(oven_hours(5 if hours is None else hours, temperature))
    return None
