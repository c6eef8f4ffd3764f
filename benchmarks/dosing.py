"""``pavelab.dose`` against a quadratic on measured SBS doses, and the time of a million copula draws.

python benchmarks/dosing.py DATA
"""

import itertools
import sys
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

import pavelab
from pavelab.studies import oil_dosage


def main() -> None:
    rows = pd.read_csv(Path(sys.argv[1]) / "dosage/sbs.csv").query("go_pct == 0").set_index("sbs_pct")
    errors = []
    for inner in itertools.combinations(rows.index[1:-1], 2):
        train = rows.loc[[0, *inner, 13]]
        test, curves = rows.drop(index=train.index), pavelab.dose(train.reset_index()).curves
        for name in ("penetration_25C_mm", "softening_point_C", "ductility_5C_mm"):
            ours = np.interp(test.index, curves["dose"], curves[f"{name}_predicted"])
            quadratic = np.polyval(np.polyfit(train.index, train[name], 2), test.index)
            errors.append((name, *(np.sqrt(np.mean((each - test[name]) ** 2)) for each in (ours, quadratic))))
    print(pd.DataFrame(errors, columns=["mean RMSE", "pavelab", "quadratic"]).groupby("mean RMSE").mean().round(3))
    table = oil_dosage.simulate(0).iloc[:, :5].to_numpy().T
    anchors = oil_dosage.as_published.Anchors(table[0], table[[1, 3]], table[[2, 4]])
    print(f"\na million draws: {min(timeit.repeat(lambda: anchors.draw(1_000_000, 0), number=1)):.2f} s")


if __name__ == "__main__":
    main()
