"""The complex modulus of aged polymer-modified bitumen, by random forest and gradient boosting."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

from pavelab.errors import InputError
from pavelab.laboratory import columns
from pavelab.laboratory.binder_parameters import ageing_table
from pavelab.learners import Learner
from pavelab.learners.catalogue import standardised
from pavelab.learners.samples import Samples, Trainer
from pavelab.learners.sweep_trainer import SweepTrainer
from pavelab.materials import shifts, viscoelastic
from pavelab.model.assessment import errors_by
from pavelab.model.matrix import to_frame
from pavelab.model.method import Method
from pavelab.model.planning import plan
from pavelab.model.problem import Problem, pose
from pavelab.model.training import train
from pavelab.predictors.surface import Input
from pavelab.records import Record
from pavelab.report import charts
from pavelab.report.charts import Axis, Series
from pavelab.report.document import Block, Listing, Points, Section, Text
from pavelab.report.model_sections import ERROR_HEADERS, explanation_blocks
from pavelab.stats.describe import row_codes
from pavelab.studies.frame import blocks
from pavelab.studies.frame.declaration import Findings, Study
from pavelab.studies.frame.factors import other_factors
from pavelab.studies.frame.published import Trial, all_scores, paper_sized, run_trial, searches
from pavelab.tables.columns import cell_text
from pavelab.tables.glossary import recognise
from pavelab.tables.schema import Matched, optional
from pavelab.validation.metrics import Bootstrap, score
from pavelab.validation.search import Search
from pavelab.validation.splits import Split, stratified_holdout, stratified_kfold
from pavelab.validation.trainers import UsingOnly
from pavelab.wording import count, number

ROLES = (
    optional(
        "binder",
        "Binder",
        "The binder's name, if there are several.",
        r"^(binder|bitumen|material|sample)( (id|name|type|code))?$",
    ),
    columns.AGEING,
    optional(
        "hours",
        "Ageing time (h)",
        "In place of a label: hours of PAV or, with the next column, in an oven.",
        r"^((age?ing|oven|r?tfot?|pav) )?(time|hours|duration)$",
        ("ageing time",),
    ),
    optional("oven", "Oven temperature (°C)", "The temperature of ageing.", quantities=("oven temperature",)),
    columns.TEMPERATURE,
    columns.FREQUENCY,
    columns.MODULUS,
    columns.PHASE,
    optional("carbonyl", "Carbonyl index", "From FTIR, if measured. Add a column for any other FTIR index."),
)

PAPER_SEED = 42
CANDIDATES = (50, 100)
# The paper's Table 2: best values, then ranges. Its "auto" meant all features.
FOREST = standardised(
    "random forest",
    RandomForestRegressor(600, max_depth=20, max_features="sqrt", min_samples_leaf=3, random_state=PAPER_SEED),
    n_estimators=range(100, 1001, 50),
    max_depth=range(5, 51),
    max_features=[1.0, "sqrt", "log2"],
    min_samples_leaf=range(1, 11),
)
BOOSTING = standardised(
    "gradient boosting",
    GradientBoostingRegressor(
        n_estimators=450, learning_rate=0.08, max_depth=8, subsample=0.85, min_samples_leaf=2, random_state=PAPER_SEED
    ),
    n_estimators=range(100, 801, 50),
    learning_rate=[k / 100 for k in range(1, 31)],
    max_depth=range(3, 16),
    subsample=[k / 20 for k in range(10, 21)],
    min_samples_leaf=range(1, 11),
)
_PRINTED = [
    ("test rows", "random forest", 0.962, 2_124_701.0, 4_417_213.0),
    ("test rows", "gradient boosting", 0.992, 1_068_572.0, 2_042_866.0),
    ("5 h at 200 °C left out", "random forest", 0.909, 4_807_668.0, 8_995_463.0),
    ("5 h at 200 °C left out", "gradient boosting", 0.914, 4_782_413.0, 8_754_246.0),
]


def simulate(seed: int) -> pd.DataFrame:
    """The paper's design, 5 states × 8 temperatures × 3 frequencies, on an invented 2S2P1D binder."""
    random = np.random.default_rng(seed)
    states = {"Unaged": 0.0, "2 h_140C": 0.1, "5 h_140C": 0.16, "2 h_200C": 0.42, "5 h_200C": 1.05}
    rows = pd.DataFrame(
        itertools.product(states, range(0, 71, 10), (0.1, 1, 10)),
        columns=["Ageing", "Temperature (°C)", "Frequency (Hz)"],
    )
    aged = np.asarray(rows["Ageing"].map(states), dtype=np.float64)
    omega = (
        2
        * np.pi
        * rows["Frequency (Hz)"].to_numpy()
        * 10 ** (shifts.wlf(rows["Temperature (°C)"].to_numpy(), 22, 15.5, 125) * (1 + 0.06 * aged))
    )
    modulus = viscoelastic.two_s_two_p_one_d(
        omega, 1e9, 9 + aged, 0.29 - 0.02 * aged, 0.68 - 0.04 * aged, 700 * 2.5**aged, 1e-4 * 5**aged
    )
    specimen = random.normal(0, 0.015, 40).repeat(3)
    rows["G* (Pa)"] = (np.abs(modulus) * np.exp(specimen + random.normal(0, 0.01, len(rows)))).round()
    rows["Phase angle (°)"] = (np.angle(modulus, deg=True) + random.normal(0, 0.25, len(rows))).round(1)
    return rows


def analyse(found: Matched, method: Method, settings: Record) -> Findings:
    """The paper's 13 steps, and the master-curve model on the same splits."""
    found.require_unit("frequency", "Hz and rad/s differ by a factor of 6.3")
    ageing = (
        found.present("hours", "oven") if "oven" in found and "hours" in found else found.present("ageing", "hours")[:1]
    )
    if not ageing:
        raise found.lacking("ageing", "hours")
    ftir = [
        column
        for column in found.table.columns
        if recognise(column).name == "FTIR index" and found.table.frame[column].nunique() > 1
    ]
    binder = [column for column in found.present("binder") if found.table.frame[column].nunique() > 1]
    binder += other_factors(found, [*binder, *ageing, *found.present("frequency")])
    problem = pose(
        found.canonical("temperature", "frequency", "modulus", "phase"), *_columns(found, [*binder, *ageing, *ftir])
    )
    plans = [plan(goal, method.changed(search=False)) for goal in problem.goals]
    recommended = plans[0].trainer
    if not isinstance(recommended, SweepTrainer):
        raise InputError(
            "The study needs positive moduli at two or more temperatures and frequencies for each ageing state. For"
            " other tables use pavelab fit."
        )
    fitted = train(problem, plans, method.seed, method.jobs)

    materials = [j for j, spec in enumerate(problem.inputs) if spec.name in binder]
    sample, sampled = paper_sized(problem, method.seed, row_codes(problem.x[:, materials]), fewest=4)
    paper, paper_splits = _as_the_paper_saw_it(sample, found, ageing, binder)
    trials = [
        run_trial(
            learner.name,
            paper,
            paper.goals[0],
            _paper_trainer(learner, candidates, method.search),
            paper_splits,
            method,
            intervals=True,
        )
        for learner, candidates in zip((FOREST, BOOSTING), CANDIDATES, strict=True)
    ]
    layout = recommended.layout
    blind = UsingOnly([j for j, spec in enumerate(problem.inputs) if spec.name not in (*ageing, *ftir)], recommended)
    ours = [
        run_trial(name, sample, sample.goals[0], trainer, paper_splits, method)
        for name, trainer in (("recommended", recommended), ("recommended, ignoring ageing", blind))
    ]
    names = [spec.name for spec in problem.inputs]
    parameters = ageing_table(fitted, layout.temperature, layout.frequency, [names.index(column) for column in ageing])
    caption = (
        "Predicted by the recommended model. An index is the value over that of the least aged state. Glover-Rowe's "
        "frequency is below those tested, and rests on time-temperature superposition."
    )
    return Findings(
        fitted,
        comparison=[*_comparison(trials, ours), *sampled],
        sections=[
            Section("Ageing", [Listing("Parameters and ageing indices", parameters, caption)]),
            Section("As published", _published_blocks(paper, trials, ours[0])),
            Section("As published: what drives the boosting", _interpretation(*trials)),
        ],
        scores=all_scores([*trials, *ours]),
        searches=searches(trials),
        published={trial.name: trial.fitted for trial in trials},
        tables={"ageing": parameters},
    )


def _columns(found: Matched, materials: list[str]) -> tuple[list[str], list[str]]:
    return found.canonical_names("modulus", "phase"), [*found.canonical_names("temperature", "frequency"), *materials]


def _as_the_paper_saw_it(
    problem: Problem, found: Matched, ageing: list[str], binder: list[str]
) -> tuple[Problem, list[Split]]:
    """Temperature, frequency and one-hot ageing; the 80/20 split of rows, and leave-one-condition-out."""
    names, goal = [spec.name for spec in problem.inputs], problem.goals[0]
    aged, plain = (
        [names.index(column) for column in group]
        for group in (ageing, [*found.canonical_names("temperature", "frequency"), *binder])
    )
    states = row_codes(problem.x[:, aged])
    first = problem.x[np.unique(states, return_index=True)[1]]
    labels = [
        " at ".join(f"{cell_text(problem.inputs[j].text(row[j]))} {problem.inputs[j].unit}".strip() for j in aged)
        for row in first
    ]
    inputs = (Input(name="Ageing condition", levels=tuple(labels)), *(problem.inputs[j] for j in plain))
    x = np.column_stack([states, problem.x[:, plain]])
    rows, states = np.argsort(np.argsort(problem.lines[goal.rows])), states[goal.rows]
    if states.max() == 0:
        raise InputError("The study needs at least two ageing states. For one, use pavelab fit or pavelab curve.")
    paper = problem.with_inputs(inputs, x)
    samples = replace(paper.goals[0].samples, groups=rows, limits=(-np.inf, np.inf))
    splits = [
        replace(stratified_holdout(rows, states, 0.2, PAPER_SEED), protocol="test rows", scope="between tested points"),
        Split("left-out ageing states", states, states, "for an untested ageing state"),
    ]
    return replace(paper, goals=(replace(goal, samples=samples),)), splits


def paper_folds(samples: Samples) -> Split:
    """The search's five folds, stratified by ageing condition."""
    return stratified_kfold(samples.groups, samples.x[:, 0].astype(np.intp), 5, PAPER_SEED)


def _paper_trainer(learner: Learner, candidates: int, search: bool) -> Trainer:
    in_pascals = replace(learner, logs=False)
    return Search(in_pascals, candidates, PAPER_SEED, paper_folds) if search else in_pascals


def _comparison(trials: list[Trial], ours: list[Trial]) -> list[Block]:
    boosting, recommended = (trial.assessments[0].scores.iloc[0] for trial in (trials[1], ours[0]))
    return [
        Text(
            "The paper fits G* in pascals, where only the coldest points count, while the recommended model fits a"
            f" master curve to log G*: on the paper's own test rows the boosting has an R² of {boosting['r2']:.3f} yet"
            f" is {number(boosting['mape'], 2)} % out on average, against {number(recommended['mape'], 2)} %."
        ),
        blocks.score_table(
            "As published and recommended",
            [*trials, *ours],
            "All on the paper's splits. Over decades of G*, go by MAPE.",
        ),
    ]


def _published_blocks(paper: Problem, trials: list[Trial], recommended: Trial) -> list[Block]:
    samples = paper.goals[0].samples
    settings = pd.DataFrame(samples.x).dropna()
    grid = np.prod(
        [len(np.unique(viscoelastic.isotherms(settings[j].to_numpy()) if j == 1 else settings[j])) for j in settings]
    )
    distinct = len(settings.drop_duplicates())
    left_out = [trial.assessments[1] for trial in trials]
    contest = Bootstrap(left_out[0].groups).compare(
        left_out[0].measured, left_out[1].predicted(), left_out[0].predicted()
    )
    impossible = int(np.sum(left_out[1].predicted() <= 0))
    checks = [
        (
            f"{count(len(settings) - distinct, 'row')} repeat the ageing state, temperature and frequency of another."
            f" The full grid has {count(int(grid), 'point')}, of which {max(int(grid) - distinct, 0):,} were not"
            " measured."
        ),
        (
            "Ageing is one-hot encoded, with a switch for every state. The split is 80/20, stratified by state, with"
            f" seed {PAPER_SEED}."
        ),
        (
            f"With states left out, the boosting's RMSE is {number(contest.ratio, 2)} times the forest's"
            f" ({number(contest.low, 2)} to {number(contest.high, 2)}):"
            f" {'a tie' if contest.outcome == 'tie' else contest.outcome}."
        ),
        f"With states left out, the boosting predicts a modulus of zero or less in {count(impossible, 'row')}.",
    ]
    everyone = [*trials, recommended]
    residuals = [
        Series(trial.name, test.predicted(), test.measured - test.predicted(), colour=k)
        for k, (trial, test) in enumerate((trial, trial.assessments[0]) for trial in trials)
    ]
    return [
        Points(checks),
        *blocks.search_table(trials),
        blocks.printed(_PRINTED, ["scored on", "learner", "R²", "MAE (Pa)", "RMSE (Pa)"], "From its Tables 3 and 4."),
        *(blocks.trial_parity(trial, "In pascals, as in the paper.") for trial in trials),
        charts.residuals(
            "Residuals", "On the test rows.", residuals, Axis("Predicted G* (Pa)"), Axis("Measured − predicted (Pa)")
        ),
        *_errors_by_condition(samples, everyone),
        _by_state("Test rows by ageing state", samples, everyone, 0),
        _by_state("Each ageing state left out", samples, everyone, 1),
    ]


def _by_state(title: str, samples: Samples, trials: list[Trial], split: int) -> Listing:
    states = samples.x[trials[0].assessments[split].evidence.folds >= 0, 0]
    rows = [
        {
            "state": samples.inputs[0].text(state),
            "learner": trial.name,
            "rows": int(mine.sum()),
            **score(held.measured[mine], held.predicted()[mine]),
        }
        for state, mine in ((state, states == state) for state in np.unique(states))
        for trial, held in ((trial, trial.assessments[split]) for trial in trials)
    ]
    return Listing(title, pd.DataFrame(rows).drop(columns="cc").rename(columns=ERROR_HEADERS), "RMSE and MAE in Pa.")


def _errors_by_condition(samples: Samples, trials: list[Trial]) -> list[Block]:
    x = samples.x[trials[0].assessments[0].evidence.folds >= 0]
    figures: list[Block] = []
    for j, values, log in ((1, viscoelastic.isotherms(np.nan_to_num(x[:, 1])), False), (2, x[:, 2], True)):
        errors = [
            errors_by(values, trial.assessments[0].measured, trial.assessments[0].predicted())["mape"]
            for trial in trials
        ]
        series = [
            Series(trial.name, mape.index, mape, "joined", k)
            for k, (trial, mape) in enumerate(zip(trials, errors, strict=True))
        ]
        name = "temperature" if j == 1 else "frequency"
        figures.append(
            charts.xy(
                f"Error by {name}",
                "On the test rows.",
                series,
                Axis(samples.inputs[j].label, log),
                Axis("MAPE (%)", True),
            )
        )
    return figures


def _interpretation(forest: Trial, boosting: Trial) -> list[Block]:
    explanation = boosting.explanation
    shares = pd.DataFrame(
        {trial.name: trial.explanation.importance.set_index("input")["impurity"] for trial in (forest, boosting)}
    )
    rows, joint = to_frame(explanation.x, explanation.fitted.inputs), explanation.interaction(0, 1)
    series = [
        Series(state, rows.iloc[:, 1][mine], joint[mine], colour=k)
        for k, state in enumerate(explanation.fitted.inputs[0].levels)
        if (mine := (rows.iloc[:, 0] == state).to_numpy()).any()
    ]
    return [
        *explanation_blocks(explanation, impurity=shares),
        charts.xy(
            "Temperature × ageing",
            "The SHAP interaction. In pascals it is large wherever G* is.",
            series,
            Axis(explanation.labels[1]),
            Axis("Joint contribution (Pa)"),
        ),
    ]


STUDY = Study(
    title="Complex modulus of aged binder",
    paper=(
        "Machine Learning-Based Prediction of Complex Shear Modulus of Polymer-Modified Bitumen Aged Under Modified"
        " TFOT Conditions"
    ),
    roles=ROLES,
    simulate=simulate,
    analyse=analyse,
)
