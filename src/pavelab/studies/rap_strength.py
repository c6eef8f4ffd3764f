"""The tensile strength and moisture loss of rejuvenated high-RAP mixes, by regression, SVM and networks."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.svm import SVR

from pavelab.laboratory import mix_columns, tensile
from pavelab.laboratory.mix_identity import find_mixes
from pavelab.learners import Learner
from pavelab.learners.catalogue import standardised
from pavelab.learners.classical import SteppedRegression
from pavelab.learners.composite import Averaged
from pavelab.learners.perceptron import Perceptron
from pavelab.learners.samples import Samples, Trainer
from pavelab.materials import published
from pavelab.materials.limits import limits_with
from pavelab.materials.strength import moisture_loss
from pavelab.model.fitted import Fitted
from pavelab.model.matrix import to_frame
from pavelab.model.method import Method
from pavelab.model.planning import fit_problem, plan
from pavelab.model.prediction import Forecaster
from pavelab.model.problem import Goal, Problem, pose
from pavelab.predictors.surface import Input
from pavelab.records import Floats, Record
from pavelab.report import charts
from pavelab.report.charts import Axis
from pavelab.report.document import Block, Listing, Section, Text
from pavelab.stats.describe import row_codes
from pavelab.stats.regression import Regression, eliminate, independent_columns
from pavelab.studies.frame import blocks
from pavelab.studies.frame.declaration import Findings, Study
from pavelab.studies.frame.equations import equation_model
from pavelab.studies.frame.factors import other_factors
from pavelab.studies.frame.published import Trial, all_scores, paper_sized, run_trial, searches
from pavelab.tables.columns import cell_text
from pavelab.tables.grouping import same_rows
from pavelab.tables.schema import Matched, Role, optional
from pavelab.tables.table import Table
from pavelab.validation.search import Search
from pavelab.validation.splits import Split, grouped_kfold, leave_one_group_out, replicate_split
from pavelab.wording import amount, count, number

ITS, LOSS = "ITS (kPa)", "Moisture loss (%)"
ROLES = (
    Role(
        "rejuvenator",
        "Rejuvenator",
        "Its type; None for a control mix.",
        r"^((rejuvenator|rejuvenating agent|recycling agent|oil|agent|additive)( type)?|type( of rejuvenator)?)$",
    ),
    Role(
        "dose",
        "Dose (%)",
        "Per cent of the reclaimed binder's mass.",
        r"\b(dose|dosage)$|^(rejuvenator|rejuvenation|oil|agent)( content| percentage)?$",
    ),
    replace(mix_columns.RAP, required=True),
    replace(mix_columns.BINDER, required=True),
    *tensile.ROLES,
    optional("loss", LOSS, "100 (1 - TSR), in place of wet strengths.", r"\bloss$"),
)
_MIX = "Recipe number"
_INPUTS = ("rejuvenator", "dose", "rap", "binder")
_CONTROL = re.compile(r"(?i)none|no|nil|control|virgin|without|no (rejuvenator|oil|agent)|[-–0]")

LAYOUTS = [*((first,) for first in range(1, 12)), *itertools.product(range(1, 12), repeat=2)]
_PAPER_LAYERS = {ITS: (11, 8), LOSS: (6, 8)}
REGRESSION = Learner("regression", SteppedRegression(), logs=False)
# The paper's "alpha 0.1, B 0.17" are read as epsilon and gamma = 1/6. It gives no C.
SVM = replace(standardised("support vector machine", SVR(C=10, epsilon=0.1, gamma=1 / 6)), logs=False)
_PRINTED = [
    ("ITS", 0.81, 0.65, 0.64, 739_798.0, 395_844.0, 54, 104),
    ("loss", 0.82, 0.67, 0.66, 5010.0, 2450.0, 49, 114),
]


def design() -> pd.DataFrame:
    """The paper's 75 mixes, as its counts imply them."""
    agents = [*itertools.product(("WCO", "WEO"), (13, 20, 27)), ("Standard", 7), ("Standard", 13)]
    bases = [
        ("None", 0, 0, 6.1),
        *((*agent, rap, optimum) for agent in agents for rap, optimum in ((30, 5.5), (40, 5.2), (50, 5.0))),
    ]
    rows = [(*base[:3], round(base[3] + offset, 1)) for base in bases for offset in (-0.5, 0, 0.5)]
    return pd.DataFrame(rows, columns=[role.header for role in ROLES[:4]])


def _equations(mixes: pd.DataFrame) -> tuple[Floats, Floats]:
    kind, (dose, rap, binder) = mixes.iloc[:, 0].to_numpy(), mixes.iloc[:, 1:4].to_numpy(dtype=float).T
    return published.rap_tensile_strength(kind, dose, binder), published.rap_moisture_loss(kind, dose, binder, rap)


def simulate(seed: int) -> pd.DataFrame:
    """Triplicates about the paper's equations. Each mix has an error of its own, and RAP does nothing to ITS."""
    random, mixes = np.random.default_rng(seed), design()
    rows = mixes.loc[mixes.index.repeat(3)].reset_index(drop=True)
    strength, loss = _equations(rows)
    rows[ITS] = (strength + random.normal(0, 45, len(mixes)).repeat(3) + random.normal(0, 24, len(rows))).round()
    rows[LOSS] = (loss + random.normal(0, 3.2, len(mixes)).repeat(3) + random.normal(0, 2, len(rows))).round(1)
    return rows


def equation() -> Fitted:
    """Equations 7 and 8, with the residual SDs of the paper's Table 1."""
    strength, loss = _equations(design())
    caution = (
        "The paper's formula for ITS lacks the factor 2, so its level is in doubt. The loss is no AASHTO T 283 result."
    )
    return equation_model(
        "the RAP paper's equations 7 and 8", design(), {ITS: (strength, 52.4), LOSS: (loss, 4.14)}, caution
    )


def analyse(found: Matched, method: Method, settings: Record) -> Findings:
    """The paper's three models on its split of replicates, and the same on unseen mixes."""
    table = _strengths(found)
    targets = [column for column in (ITS, LOSS) if column in table.columns]
    problem = pose(table, targets, [column for column in table.columns if column not in (*targets, _MIX)], _MIX)
    fitted = fit_problem(problem, method.changed(search=False))
    place = {role: [spec.name for spec in problem.inputs].index(found[role]) for role in _INPUTS}
    sample, sampled = paper_sized(problem, method.seed, problem.replicates, fewest=100)
    paper, whole = _with_switches(sample, place), _with_switches(problem, place)
    comparison: list[Block] = [*sampled]
    everything, sections, effects, coefficients = [], [], [], []
    for k, (goal, switched) in enumerate(zip(sample.goals, paper.goals, strict=True)):
        by_mix = replace(grouped_kfold(goal.samples.groups, 5, method.seed), protocol="unseen mixes")
        splits = [replicate_split(sample.replicates[goal.rows], method.seed), by_mix]
        trials = [
            run_trial(name, paper, switched, trainer, splits, method)
            for name, trainer in _paper_trainers(goal.column, method).items()
        ]
        levels = [
            replace(
                leave_one_group_out(np.unique(goal.samples.x[:, place[role]], return_inverse=True)[1]),
                protocol=f"an unseen {name}",
            )
            for role, name in (("rap", "RAP content"), ("dose", "dose"))
        ]
        corrected = Learner(
            "", Averaged([Perceptron((6,), decay=0.03, random_state=method.seed + n) for n in range(3)]), logs=False
        )
        ours = [
            run_trial("networks, corrected", paper, switched, corrected, splits, method),
            run_trial(
                "recommended",
                sample,
                goal,
                plan(goal, Method(seed=method.seed)).trainer,
                [*splits, *(split for split in levels if 2 <= split.folds.max() < 8)],
                method,
            ),
        ]
        by_terms, net, mix_blocks = _by_mix(problem, problem.goals[k], whole.goals[k].samples, place)
        everything += [*trials, *ours]
        effects.append(net.assign(target=goal.name))
        coefficients.append(by_terms.assign(target=goal.name))
        comparison += [_flattery(goal, trials[2], ours[1]), _side_by_side(goal, [*trials, *ours])]
        sections += [
            Section(f"Effects: {goal.name}", mix_blocks),
            Section(f"As published: {goal.name}", _published_blocks(trials, ours)),
        ]
    tables = {
        "net_effects": pd.concat(effects, ignore_index=True),
        "coefficients": pd.concat(coefficients, ignore_index=True),
    }
    if LOSS in table.columns:
        tables["moisture"], moisture = _moisture(fitted)
        sections.insert(0, Section("Moisture", moisture))
    columns = ["target", "R", "R²", "adjusted R²", "model SS", "residual SS", "F", "support vectors"]
    sections.append(Section("The paper", [blocks.printed(_PRINTED, columns, "From its Tables 1 and 2.")]))
    return Findings(fitted, comparison, sections, all_scores(everything), searches(everything), tables=tables)


def _strengths(found: Matched) -> Table:
    """The inputs, each row's recipe, the dry strength, and the loss: as given, or once for each mix."""
    table, strengths = found.table, tensile.read_tensile(found)
    frame = table.frame[found.present(*_INPUTS)].copy()
    kind, dose = found.present("rejuvenator", "dose")
    frame[kind] = (
        frame[kind]
        .map(cell_text)
        .replace("", None)
        .mask(frame[kind].isna() & (frame[dose].fillna(0) == 0), "None")
        .astype("str")
    )
    frame[dose] = frame[dose].mask(frame[dose].isna() & frame[kind].str.fullmatch(_CONTROL), 0)
    recipes, tidied = (
        same_rows(frame, list(frame.columns)),
        table.frame.assign(**{kind: frame[kind], dose: frame[dose]}),
    )
    factors = other_factors(replace(found, table=replace(table, frame=tidied)), list(frame.columns))
    identity = find_mixes(replace(found, table=replace(table, frame=tidied[[*found.columns.values(), *factors]])))
    frame, mixes = (
        tidied[list(dict.fromkeys([*frame.columns, *identity.columns]))],
        row_codes(identity.mixes, identity.treatments),
    )
    given = tensile.given_ratio(found)
    ratio = np.where(np.isnan(given), strengths.ratio(identity.mixes, identity.treatments), given)
    loss = pd.Series(np.where(np.isnan(found.numbers("loss")), moisture_loss(ratio), found.numbers("loss")))
    # A mix's one ratio, repeated on each of its rows, is still one result.
    once = loss.mask((loss.groupby(mixes).transform("nunique") == 1) & (loss.notna().groupby(mixes).cumsum() > 1))
    results = {
        name: values for name, values in ((ITS, strengths.dry), (LOSS, once.to_numpy())) if not np.isnan(values).all()
    }
    if not results:
        raise found.lacking("its", "load")
    notes = (
        *table.notes,
        *found.notes,
        (
            "The dose is taken as per cent of the reclaimed binder, and the loss as 100 (1 - TSR) under your own"
            " conditioning."
        ),
    )
    units = {column: unit for column, unit in table.units.items() if column in frame} | {ITS: "kPa", LOSS: "%"}
    return replace(table, frame=frame.assign(**results, **{_MIX: recipes + 1.0}), units=units, notes=notes, unread={})


def _control_level(spec: Input) -> int | None:
    return next((k for k, level in enumerate(spec.levels) if _CONTROL.fullmatch(level)), None)


def _with_switches(problem: Problem, place: dict[str, int]) -> Problem:
    """The paper's inputs: a switch for each rejuvenator against the control, then binder, RAP and dose."""
    kind, numbers = problem.inputs[place["rejuvenator"]], [place[role] for role in ("binder", "rap", "dose")]
    levels = [k for k in range(len(kind.levels)) if k != (_control_level(kind) or 0)]
    inputs = (*(Input(name=kind.levels[k]) for k in levels), *(problem.inputs[j] for j in numbers))
    x = np.column_stack([np.equal.outer(problem.x[:, place["rejuvenator"]], levels), problem.x[:, numbers]])
    return problem.with_inputs(inputs, np.where(np.isnan(x), np.nanmedian(x, axis=0), x))


def _paper_trainers(target: str, method: Method) -> dict[str, Trainer]:
    network = Learner(
        "network",
        Perceptron(_PAPER_LAYERS[target], "logistic", random_state=method.seed),
        {"layers": LAYOUTS},
        logs=False,
    )

    def two_to_one(samples: Samples) -> Split:
        return replicate_split(np.zeros(len(samples.y), dtype=np.intp), method.seed)

    return {
        REGRESSION.name: REGRESSION,
        SVM.name: SVM,
        network.name: Search(network, len(LAYOUTS), method.seed, two_to_one) if method.search else network,
    }


def _flattery(goal: Goal, network: Trial, recommended: Trial) -> Text:
    seen, unseen = (assessment.scores["rmse"][0] for assessment in network.assessments)
    return Text(
        f"{goal.name}: the paper tests on a third replicate of mixes that it trained on, while the recommended model is"
        f" scored on unseen mixes. The network's RMSE is {amount(seen, goal.unit)} the first way and"
        f" {amount(unseen, goal.unit)} the second ({100 * (unseen / seen - 1):+.0f} %), against"
        f" {amount(recommended.assessments[1].scores['rmse'][0], goal.unit)} for the recommended model."
        + (
            " ASTM D6931 puts the test's own SD at 80 kPa, and the strongest mix is not always the best."
            if goal.column == ITS
            else ""
        )
    )


def _side_by_side(goal: Goal, trials: list[Trial]) -> Listing:
    table = all_scores(trials).pivot_table(index="learner", columns="protocol", values="rmse", sort=False).reset_index()
    caption = "The corrected networks are three seeds averaged, with weight decay and a linear output."
    return Listing(f"RMSE of {goal.name}, as published and recommended", table, caption)


def _published_blocks(trials: list[Trial], ours: list[Trial]) -> list[Block]:
    regression, machine, network = trials
    x, y = regression.fitted.x[regression.target.rows][regression.training], regression.on_training[0]
    labels, kept = [spec.label for spec in regression.fitted.inputs], eliminate(x, y)
    line = Regression(x[:, kept], y)
    scores = all_scores(trials).query("protocol != 'unseen mixes'")
    vectors = blocks.support_vectors(machine)
    return [
        blocks.regression_fit(line),
        Listing(
            "Coefficients",
            line.terms([labels[j] for j in kept]),
            "After eliminating terms that are not significant at 5 %.",
        ),
        *(blocks.trial_parity(trial, columns=2) for trial in trials),
        *(
            charts.bars(
                title,
                "",
                scores.pivot_table(index="learner", columns="protocol", values=metric, sort=False),
                Axis(title),
            )
            for metric, title in (("mae", f"MAE ({regression.target.unit})"), ("mape", "MAPE (%)"))
        ),
        blocks.score_table("Scores", [*trials, *ours], "MAPE means little for losses near zero; go by MAE."),
        *blocks.search_table(trials),
        Text(
            f"The machine has {count(len(vectors), 'support vector')} among {len(y)} training rows. They and the"
            " network's weights are in results.xlsx."
        ),
        Listing("Support vectors", vectors, most=0),
        Listing("Network weights", blocks.network_weights(network), most=0),
    ]


def _by_mix(
    problem: Problem, goal: Goal, switched: Samples, place: dict[str, int]
) -> tuple[pd.DataFrame, pd.DataFrame, list[Block]]:
    """The regression on mixes' means, its lack of fit, and each rejuvenator's net effect at each dose."""
    kept = independent_columns(switched.x)
    means = pd.DataFrame(np.column_stack([switched.x[:, kept], switched.y])).groupby(switched.groups).mean().to_numpy()
    line = Regression(means[:, :-1], means[:, -1])
    terms = line.terms([switched.inputs[j].label for j in kept])
    kind, dose = goal.samples.x[np.unique(switched.groups, return_index=True)[1]][
        :, [place["rejuvenator"], place["dose"]]
    ].T
    spec = problem.inputs[place["rejuvenator"]]
    is_control = kind == _control_level(spec)
    base = line.x[is_control if is_control.any() else slice(None)].mean(axis=0)
    settings = pd.DataFrame(line.x[~is_control]).groupby([kind[~is_control], dose[~is_control]]).mean()
    net = line.contrasts(np.column_stack([np.zeros(len(settings)), settings.to_numpy() - base]))[
        ["estimate", "low", "high", "p"]
    ]
    net.insert(0, "rejuvenator", [spec.text(level) for level, _ in settings.index])
    net.insert(1, "dose", [value for _, value in settings.index])
    test = Regression(switched.x[:, kept], switched.y).lack_of_fit(switched.groups)
    fit = "There are no replicates, so lack of fit cannot be tested."
    if not np.isnan(test.p):
        meaning = (
            "mixes depart from the line by more than replicates scatter"
            if test.p < 0.05
            else "the line fits as well as replicates allow"
        )
        fit = (
            f"Lack of fit against pure error: F({test.freedom}, {test.error_freedom}) = {number(test.f)}, p ="
            f" {number(test.p, 2)}, so {meaning}."
        )
    against = (
        "the control mixes, including the RAP that comes with it"
        if is_control.any()
        else "the average mix, since there is no control"
    )
    shown = net.set_index(net["rejuvenator"] + net["dose"].map(" at {:g}".format))
    return (
        terms,
        net,
        [
            charts.bars(
                "Net effect of each rejuvenator",
                f"Type and dose together, against {against}; 95 % intervals.",
                shown[["estimate"]],
                Axis(f"Change in {goal.name}"),
                (net["low"], net["high"]),
                columns=6,
            ),
            Listing("Regression on mixes' means", terms, "Each mix counts once, since replicates are not independent."),
            Text(fit),
        ],
    )


def _moisture(fitted: Fitted) -> tuple[pd.DataFrame, list[Block]]:
    forecaster, least = Forecaster(fitted, fitted.targets[-1]), limits_with().moisture.tsr_min
    x = pd.DataFrame(fitted.x).drop_duplicates().to_numpy()
    loss = forecaster.target.surface.predict(x)
    chance = forecaster.probability(x, -np.inf, float(moisture_loss(least)))
    table = to_frame(x, fitted.inputs).assign(**{LOSS: loss, "TSR": 1 - loss / 100, "probability": chance.round(3)})
    table = table.sort_values("TSR", ascending=False, ignore_index=True)
    summary = (
        f"{count(int((chance >= 0.9).sum()), 'mix', 'mixes')} of {len(x)} would reach a TSR of {least:.2f} in a new"
        " test with probability 0.9 or more."
    )
    return table, [
        Text(summary),
        Listing(
            f"Probability of TSR ≥ {least:.2f}", table, "Predicted for each tested recipe, the best first.", most=10
        ),
    ]


STUDY = Study(
    title="Tensile strength of rejuvenated RAP mixes",
    paper=(
        "Predicting Indirect Tensile Strength of Rejuvenated Asphalt Mixes Using Machine Learning with High Reclaimed"
        " Asphalt Pavement Content"
    ),
    roles=ROLES,
    simulate=simulate,
    analyse=analyse,
    equation=equation,
)
