"""Columns that follow from other columns, such as coarse + fine = 100."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pavelab.records import Floats
from pavelab.wording import number, sum_of_terms

_EXACT = 0.01
"""The residual, in standard deviations of the column, that rounding in a sheet can explain."""


@dataclass(frozen=True, eq=False)
class Identity:
    """``x[columns] @ weights == total`` in every row, to within ``slack``."""

    columns: list[int]
    weights: Floats
    total: float
    slack: float

    def gap(self, x: Floats) -> Floats:
        """How far each row is from satisfying it."""
        return x[:, self.columns] @ self.weights - self.total

    def equation(self, names: Sequence[str]) -> str:
        """The identity written out."""
        terms = zip(self.weights, (f" × {names[column]}" for column in self.columns), strict=True)
        total = 0 if abs(self.total) <= self.slack else self.total
        return f"{sum_of_terms(terms)} = {number(total)}"


def find_identities(x: Floats) -> list[Identity]:
    """Each column that is a linear function of earlier ones, among columns with no missing value."""
    complete = [j for j in range(x.shape[1]) if np.isfinite(x[:, j]).all() and np.ptp(x[:, j]) > 0]
    rows = np.unique(x[:5000, complete], axis=0)
    centre, spread = rows.mean(axis=0), rows.std(axis=0)
    varied = np.flatnonzero(spread > 0).tolist()
    z = (rows - centre) / np.where(spread > 0, spread, 1)
    basis: list[int] = []
    identities = []
    for j in varied:
        # With few distinct rows, any column is a combination of enough others.
        if basis and len(rows) >= len(basis) + 5:
            slopes = np.linalg.lstsq(z[:, basis], z[:, j])[0]
            used = [k for k, slope in zip(basis, slopes, strict=True) if abs(slope) > _EXACT]
            slopes = np.linalg.lstsq(z[:, used], z[:, j])[0]
            settings = len(np.unique(rows[:, used], axis=0)) if used else 0
            if np.std(z[:, j] - z[:, used] @ slopes) < _EXACT and settings >= len(used) + 2:
                weights = np.r_[-slopes * spread[j] / spread[used], 1.0]
                weights *= np.sign(weights[0])
                columns = [complete[k] for k in (*used, j)]
                sums = x[:, columns] @ weights
                slack = float(np.abs(sums - sums.mean()).max() + 1e-9 * spread[j])
                identities.append(Identity(columns, weights, float(sums.mean()), slack))
                continue
        basis.append(j)
    return identities
