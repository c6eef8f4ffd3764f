"""The aged-binder paper's searches against scikit-learn's RandomizedSearchCV on all cores.

python benchmarks/searching.py [FILE]

FILE holds one binder's sweeps under the template's headers; without it the simulated example is used.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold

import pavelab
from pavelab.studies.aged_binder import as_published as paper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?")
    file, start = parser.parse_args().file, time.perf_counter()
    result = pavelab.study("aged-binder", file, search=True)
    result.contents  # noqa: B018 - the whole study includes its report
    whole, rows = time.perf_counter() - start, {}
    for search, learner in zip(result.findings.searches, (paper.FOREST, paper.BOOSTING), strict=True):
        fitted = result.findings.published[learner.name]
        target = fitted.targets[0]
        x, y, held_out = fitted.x[target.rows], target.y, target.evidence[0].folds >= 0
        encoded = np.column_stack([pd.get_dummies(x[:, 0]), x[:, 1:]])
        folds = StratifiedKFold(5, shuffle=True, random_state=paper.PAPER_SEED)
        peer = RandomizedSearchCV(
            learner.estimator.estimator,
            {name.rpartition("__")[2]: list(values) for name, values in learner.space.items()},
            n_iter=search.candidates,
            scoring="neg_mean_squared_error",
            cv=list(folds.split(x[~held_out], x[~held_out, 0])),
            n_jobs=-1,
            random_state=paper.PAPER_SEED,
        )
        start = time.perf_counter()
        peer.fit(encoded[~held_out], y[~held_out])
        rows[learner.name] = {
            "seconds": search.seconds,
            "peer_seconds": time.perf_counter() - start,
            "rmse": np.sqrt(np.mean((target.surface.predict(x[held_out]) - y[held_out]) ** 2)),
            "peer_rmse": np.sqrt(np.mean((peer.predict(encoded[held_out]) - y[held_out]) ** 2)),
        }
    table = pd.DataFrame(rows).T
    print(table.round(2).to_string())
    plain = table["peer_seconds"].sum()
    print(f"searches: {plain / table['seconds'].sum():.1f} times faster")
    print(f"whole nested study: {whole:.0f} s, {plain / whole:.1f} times faster than the plain search")


if __name__ == "__main__":
    main()
