"""The thermal conductivity of steel-slag mixes, by five learners, and an index to rank them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from pavelab.laboratory import conductivity, mix_columns
from pavelab.learners import LEARNERS, Learner, find_learner
from pavelab.learners.catalogue import standardised
from pavelab.learners.classical import NearestNeighbours
from pavelab.learners.composite import Augmented
from pavelab.materials import published, volumetrics
from pavelab.model.fitted import Fitted
from pavelab.model.method import Method
from pavelab.model.planning import plan
from pavelab.model.problem import Problem, pose
from pavelab.model.training import train
from pavelab.parallel import run_all
from pavelab.records import Floats
from pavelab.report import charts, maps
from pavelab.report.charts import Axis, Series
from pavelab.report.document import Block, Listing, Section, Text
from pavelab.report.model_sections import ERROR_HEADERS
from pavelab.stats.describe import describe
from pavelab.stats.screens import looks_uniform
from pavelab.studies.frame import blocks
from pavelab.studies.frame.declaration import Findings, Study
from pavelab.studies.frame.equations import equation_model
from pavelab.studies.frame.factors import other_factors
from pavelab.studies.frame.published import Trial, all_scores, paper_sized, run_trial, searches
from pavelab.studies.slag.physics import TARGET, equation_and_bounds, sound_rows
from pavelab.studies.slag.ranking import Settings, rank_mixes
from pavelab.tables.schema import Matched, optional
from pavelab.validation.evaluation import held_out
from pavelab.validation.metrics import fold_means
from pavelab.validation.search import Search
from pavelab.validation.splits import Split, grouped_kfold
from pavelab.validation.trainers import UnlessBeaten
from pavelab.wording import names

COARSE = optional(
    "coarse", "Coarse aggregate (%)", "By mass of the aggregate.", r"^(coarse( aggregate)?( ratio| fraction)?|r ?c)$"
)
ROLES = (
    optional("source", "Source", "The study, laboratory or batch that the row comes from.", quantities=("source",)),
    conductivity.SLAG,
    replace(mix_columns.BINDER, required=True),
    conductivity.AIR_VOIDS,
    mix_columns.VFA,
    COARSE,
    optional(
        "fine", "Fine aggregate (%)", "The rest of the aggregate.", r"^(fine( aggregate)?( ratio| fraction)?|r ?f)$"
    ),
    optional("absorption", "Slag absorption (%)", "Of water.", r"absorption|^w ?ss$"),
    *conductivity.CONSTITUENTS,
    TARGET,
)
_TREES = [150, 200, 250]
# The paper gives ranges, not values. Their middles are used without a search.
PAPER_LEARNERS = (
    standardised("k-nearest neighbours", NearestNeighbours(5, "uniform"), n_neighbors=[4, 5, 6]),
    standardised(
        "decision tree",
        DecisionTreeRegressor(max_depth=10, min_samples_leaf=3),
        max_depth=[8, 10, 12],
        min_samples_leaf=[2, 3, 4],
    ),
    standardised(
        "random forest",
        RandomForestRegressor(200, max_depth=14, min_samples_leaf=2),
        n_estimators=_TREES,
        max_depth=[12, 14, 16],
    ),
    standardised("support vector regression", SVR(C=100, epsilon=0.01), C=[90, 100, 110]),
    standardised(
        "gradient boosting",
        GradientBoostingRegressor(n_estimators=200, max_depth=12, learning_rate=0.05),
        n_estimators=_TREES,
        max_depth=[10, 12, 14],
        learning_rate=[0.03, 0.05, 0.07],
    ),
)
_PRINTED = [
    ("random forest and gradient boosting, test R²", "0.83 to 0.85"),
    ("equation 5", "1.44 + 0.005365 slag − 0.03772 voids + 0.001581 coarse"),
    ("entropy weights", "0.3681 and 0.6319"),
]


def simulate(seed: int) -> pd.DataFrame:
    """200 mixes from 20 sources, about equation 5. Only slag, air voids and coarse aggregate have an effect."""
    random = np.random.default_rng(seed)

    def by_source(low: float, high: float, scatter: float = 0.0) -> Floats:
        return np.clip(random.uniform(low, high, 20).repeat(10) + random.normal(0, scatter, 200), low, high).round(2)

    slag, voids, vma, coarse = (
        random.choice(np.arange(0.0, 56, 5), 200),
        by_source(3.2, 5, 0.5),
        by_source(14.5, 17, 0.4),
        by_source(50, 62, 3),
    )
    values = {
        "source": [f"S{k:02}" for k in np.arange(1, 21).repeat(10)],
        "slag": slag,
        "binder": by_source(4.8, 5.6, 0.15),
        "air_voids": voids,
        "vma": vma,
        "vfa": np.round(volumetrics.filled_voids(vma, voids), 1),
        "coarse": coarse,
        "fine": (100 - coarse).round(2),
        "absorption": by_source(2, 3),
        "slag_density": by_source(3.3, 3.6),
        "slag_conductivity": by_source(2.1, 2.9),
        "aggregate_density": 2.7,
        "aggregate_conductivity": 2.2,
        "conductivity": np.round(
            published.slag_conductivity(slag, voids, coarse)
            + random.normal(0, 0.015, 20).repeat(10)
            + random.normal(0, 0.02, 200),
            3,
        ),
    }
    return pd.DataFrame({role.header: values[role.name] for role in ROLES})


def equation() -> Fitted:
    """Equation 5. Its residual SD is not printed; 0.028 is what the paper's Table 2 leaves unexplained."""
    corners = pd.MultiIndex.from_product(
        [(0, 27, 55), (3.2, 5.0), (50, 62)],
        names=[conductivity.SLAG.header, conductivity.AIR_VOIDS.header, COARSE.header],
    ).to_frame(index=False)
    values = np.asarray(published.slag_conductivity(*corners.to_numpy().T))
    caution = "The equation has no term for the aggregates' conductivity. Recalibrate it for your own materials."
    return equation_model("the slag paper's equation 5", corners, {TARGET.header: (values, 0.028)}, caution)


def analyse(found: Matched, method: Method, settings: Settings) -> Findings:
    """The paper's five learners on shuffled rows, and a line on unseen sources."""
    table = found.table
    varied = [
        role.name
        for role in ROLES
        if role.name in found
        and role.name not in ("source", "conductivity")
        and table.frame[found[role.name]].nunique() > 1
    ]
    group = found["source"] if "source" in found and table.frame[found["source"]].nunique() >= 3 else None
    paper, sampled = paper_sized(pose(table, found.present("conductivity"), found.present(*varied), group), method.seed)
    by_row = replace(
        grouped_kfold(np.arange(len(paper.x)), 5, method.seed), protocol="shuffled 5-fold", scope="on shuffled rows"
    )
    learners = [
        replace(learner.seeded(method.seed), logs=False)
        for learner in (*PAPER_LEARNERS, LEARNERS["linear"], LEARNERS["polynomial"])
    ]
    trainers = {
        learner.name: Search(learner, seed=method.seed) if method.search and k < 5 else learner
        for k, learner in enumerate(learners)
    }
    trials = [run_trial(name, paper, paper.goals[0], trainer, [by_row], method) for name, trainer in trainers.items()]

    sound, checks = sound_rows(found)
    derived = [role for role, needs in (("vfa", "vma"), ("fine", "coarse")) if needs in varied]
    inputs = found.present(*(role for role in varied if role not in derived))
    inputs += other_factors(sound, inputs)
    problem = pose(replace(sound.table, notes=(*table.notes, *checks)), found.present("conductivity"), inputs, group)
    blend = find_learner("default", method.seed)
    usual = plan(problem.goals[0], Method(seed=method.seed))
    chosen = replace(
        usual, method="a line, unless beaten", trainer=UnlessBeaten(LEARNERS["linear"], blend), rivals={"blend": blend}
    )
    fitted = train(problem, [chosen], method.seed, method.jobs)

    averaged = pd.DataFrame(
        {trial.name: _fold_means(paper, by_row, trial.assessments[0].predicted()) for trial in trials}
    ).T
    best = str(averaged["r2"].iloc[:5].idxmax())
    comparison: list[Block] = [
        Text(
            "The paper shuffles rows, so results from one source fall on both sides, and picks among flexible"
            " learners; the recommended model is a line unless something beats it on unseen"
            f" {'sources' if group else 'mixes'}. On the paper's folds its best learner, {best}, has an R² of"
            f" {averaged['r2'][best]:.2f}, and a line {averaged['r2']['linear']:.2f}."
        ),
        Listing(
            "As published, averaged over five folds",
            averaged.rename(columns=ERROR_HEADERS).rename_axis("learner").reset_index(),
        ),
        *sampled,
    ]
    mixes, coefficients, physics = equation_and_bounds(sound, problem, fitted)
    mixes, index = rank_mixes(sound, mixes, settings)
    sections = [
        Section("Equation and physical bounds", physics),
        Section("Ranking the mixes", index),
        Section("The data", _statistics(table.frame[found.present(*varied, "conductivity")])),
        Section(
            "As published",
            [*_published_blocks(paper, trials[:5]), _augmentation(paper, by_row, learners[:5], trials, method)],
        ),
    ]
    return Findings(
        fitted,
        comparison,
        sections,
        all_scores(trials),
        searches(trials),
        tables={"mixes": mixes, "coefficients": coefficients},
    )


def _fold_means(problem: Problem, split: Split, predicted: Floats) -> dict[str, float]:
    return fold_means(problem.goals[0].samples.y, predicted, split.folds)


def _statistics(numbers: pd.DataFrame) -> list[Block]:
    even = [column for column in numbers.columns[:-1] if looks_uniform(numbers[column].to_numpy())]
    screen = (
        f"{names(even)} are spread as evenly as random draws between limits, where pooled studies would cluster. Check"
        " that the rows were measured."
        if len(even) >= max(3, numbers.shape[1] / 2)
        else "The inputs cluster as measured results do; they do not look like uniform random draws."
    )
    sample = numbers[:: -(-len(numbers) // 3000)]
    return [
        Listing("Descriptive statistics", describe(numbers), "Kurtosis is the excess over a normal distribution's."),
        Text(screen),
        *(maps.histogram(column, numbers[column].to_numpy()) for column in numbers.columns),
        maps.heat_map("Pearson correlation", "", sample.corr(), centre=0, columns=6),
        maps.heat_map("Kendall correlation", "", sample.corr("kendall"), centre=0, columns=6),
    ]


def _published_blocks(paper: Problem, trials: list[Trial]) -> list[Block]:
    order, unit = np.argsort(paper.lines), paper.goals[0].unit
    errors = [
        Series(trial.name, paper.lines[order], (trial.assessments[0].predicted() - trial.target.y)[order], "line", k)
        for k, trial in enumerate(trials)
    ]
    rises = pd.DataFrame({trial.name: trial.explanation.importance.set_index("input")["rise"] for trial in trials})
    rises = rises.loc[rises.mean(axis=1).sort_values(ascending=False).index]
    scores = all_scores(trials)
    return [
        blocks.printed(_PRINTED, ["figure", "value"], "From its results."),
        *blocks.search_table(trials),
        *(blocks.trial_parity(trial, blocks.fitted_slope(trial), columns=2) for trial in trials),
        charts.xy(
            "Error traces",
            "Held-out errors in the file's order.",
            errors,
            Axis("Row"),
            Axis(f"Predicted − measured {unit}"),
            columns=6,
        ),
        *(
            charts.bars(
                ERROR_HEADERS[metric],
                "",
                scores.pivot_table(index="learner", columns="protocol", values=metric, sort=False),
                Axis(ERROR_HEADERS[metric]),
            )
            for metric in ("r2", "rmse", "mae", "mape")
        ),
        charts.bars(
            "Importance",
            "The rise in held-out RMSE when an input is shuffled, which suits all five learners.",
            rises,
            Axis("Rise in RMSE"),
        ),
        maps.heat_map(
            "Importance as shares",
            "Of each learner's total.",
            rises.clip(lower=0) / rises.clip(lower=0).sum(),
            columns=3,
        ),
        Listing(
            "Importance with intervals",
            pd.concat(trial.explanation.importance.assign(learner=trial.name) for trial in trials),
            most=0,
        ),
    ]


def _augmentation(
    paper: Problem, split: Split, learners: list[Learner], trials: list[Trial], method: Method
) -> Listing:
    samples = paper.goals[0].samples
    tasks = [
        partial(
            held_out,
            Learner(each.name, Augmented(each.estimator, random_state=method.seed), logs=False),
            samples,
            split,
        )
        for each in learners
    ]
    plain = [
        partial(held_out, each, samples, split) if method.search else trial.assessments[0].predicted
        for each, trial in zip(learners, trials, strict=False)
    ]
    errors = [
        _fold_means(paper, split, predicted)["rmse"]
        for predicted in run_all("Augmenting", [*plain, *tasks], method.jobs)
    ]
    table = pd.DataFrame(
        {"learner": [each.name for each in learners], "RMSE without": errors[:5], "RMSE with": errors[5:]}
    )
    caption = (
        "Half as many rows again are made inside each training fold, by interpolation and by resampling. Only measured"
        " rows are scored."
    )
    return Listing("Augmentation", table, caption)


STUDY = Study(
    title="Thermal conductivity of steel-slag mixes",
    paper="Ensemble-Based Material-Specific Prediction of Thermal Conductivity for Steel Slag Asphalt Mixtures",
    roles=ROLES,
    simulate=simulate,
    analyse=analyse,
    settings=Settings,
    equation=equation,
)
