"""Weighting criteria by their spread."""

import numpy as np
from scipy import special

from pavelab.records import Floats


def entropy_weights(criteria: Floats) -> Floats:
    """Shannon's weights for non-negative columns. They measure spread, not importance; a constant gets 0."""
    totals = criteria.sum(axis=0)
    entropy = special.entr(criteria / np.where(totals > 0, totals, 1)).sum(axis=0) / np.log(len(criteria))
    information = np.where(np.ptp(criteria, axis=0) > 0, 1 - entropy, 0)
    return information / (information.sum() or 1)
