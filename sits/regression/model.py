"""Regression of turn-level outcomes on the attributes of speakers and conversations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.issues.agenda import Agenda
from sits.posterior.pooling import Posterior
from sits.regression.covariates import KEYS
from sits.regression.formula import (
    ParsedFormula,
    build_design_matrix,
    parse_formula,
    validate_columns,
    validate_rank,
)
from sits.regression.inference import (
    CodedSample,
    Labels,
    estimate_over_draws,
    estimate_with_correction,
    select_clusterings,
)
from sits.regression.sampling import read_coded_sample
from sits.regression.settings import RegressionSettings
from sits.regression.turn_draws import TurnDraws
from sits.regression.variables import convert_variable, mask_missing

MIN_CODED_PER_CLASS = 10  # With fewer shifts or non-shifts the normal approximation fails


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted regression. docs/regression.md defines the columns of `coefficients`."""

    settings: RegressionSettings
    coefficients: pd.DataFrame
    notes: list[str]  # Omitted turns, undefined intervals and other facts that a reader needs

    def __repr__(self) -> str:
        columns = ["term", "estimate", "low", "high", "df", "p_value"]
        table = self.coefficients[columns].to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([self.settings.formula, table, *self.notes])


def fit_regression(
    posterior: Posterior,
    participants: pd.DataFrame,
    settings: RegressionSettings,
    agenda: Agenda | None = None,
) -> Regression:
    """Fit a linear probability model over the draws of `posterior`.

    Parameters
    ----------
    posterior : Posterior
    participants : DataFrame
        From `build_participant_table`.
    settings : RegressionSettings
    agenda : Agenda, optional
        The issues, for an outcome that needs them; by default those of the default settings.
    """
    turn_issues = (agenda or Agenda(posterior)).turn_issues if needs_issues(settings) else None
    return regress_turns(TurnDraws.from_posterior(posterior), participants, settings, turn_issues)


def needs_issues(settings: RegressionSettings) -> bool:
    """Return whether the outcome of `settings` depends on the issues."""
    return settings.issue is not None or parse_formula(settings.formula).outcome != "shift"


def regress_turns(
    draws: TurnDraws,
    participants: pd.DataFrame,
    settings: RegressionSettings,
    turn_issues: pd.DataFrame | None = None,
) -> Regression:
    """Do the work of `fit_regression`. `turn_issues` is required if `needs_issues(settings)`."""
    formula = parse_formula(settings.formula)
    data, notes = _select_turns(draws, participants, formula, settings.subset)
    rows = data.index.to_numpy()
    clusterings = _choose_clusterings(data, formula, notes)
    variables = _convert_variables(data, formula)
    factor = _compute_outcome_factor(formula.outcome, settings, turn_issues, len(draws.turns))[rows]
    if formula.outcome == "share":
        mean_outcome, outcomes = factor, factor[None]
    else:
        mean_outcome = draws.turns["shift_probability"].to_numpy()[rows] * factor
        outcomes = draws.shifts[:, rows] * factor

    with threadpool_limits(1):  # Threaded sums differ in their last bits
        design = build_design_matrix(formula, variables)
        arguments = design.to_numpy(), np.eye(design.shape[1]), list(clusterings.values())
        table = estimate_over_draws(*arguments, mean_outcome, outcomes)
        if settings.coding is not None:
            coded, sheet_notes = read_coded_sample(settings.coding, draws.turns)
            sample = _select_coded_turns(coded, data.index, factor, design)
            uncorrected = table["estimate"]
            table = estimate_with_correction(*arguments, mean_outcome, sample)
            table["uncorrected"] = uncorrected
            notes += [*sheet_notes, f"Corrected with {len(sample.rows):,} coded turns."]
        elif formula.outcome != "share":
            notes.append(
                "Not corrected by a coded sample: the model's errors shrink effects towards zero, "
                "and can create one between groups whose turns differ in length or style."
            )
    table.insert(0, "term", design.columns)
    if len(undefined := table["term"][table["std_error"].isna()]):
        notes.append(
            f"No interval for {format_truncated_list(undefined)}: the estimate rests on a single "
            f"{' or '.join(clusterings)}{' of the coded turns' if settings.coding else ''}, or the "
            "outcome does not vary."
        )
    table = table.assign(
        turns=len(data),
        speakers=data["speaker"].nunique(),
        conversations=data["conversation"].nunique(),
        clusters=" and ".join(clusterings),
        corrected=settings.coding is not None,
    )
    return Regression(settings, table, notes)


def _select_turns(
    draws: TurnDraws,
    participants: pd.DataFrame,
    formula: ParsedFormula,
    subset: dict[str, list[str]],
) -> tuple[pd.DataFrame, list[str]]:
    """Return the subset's complete cases, indexed by their rows in `draws.turns`, and notes."""
    turns = draws.turns.reset_index(drop=True)
    by_conversation = turns.groupby("conversation", sort=False)["turn"]
    lengths = by_conversation.transform("size")
    position = by_conversation.cumcount() / (lengths - 1).clip(lower=1)
    built_in = turns[["turn", "words"]].assign(position=position, conversation_turns=lengths)
    used = list(dict.fromkeys(formula.variables + formula.clusters))
    available = dict.fromkeys([*participants.columns, *built_in.columns])
    validate_columns(used, available, "The formula")
    validate_columns(subset, participants.columns, "The subset")
    attributes = participants.filter(list(dict.fromkeys([*KEYS, *used, *subset])))
    data = turns[KEYS].merge(attributes, on=KEYS, how="left")
    data = data.join(built_in.drop(columns=participants.columns, errors="ignore"))[draws.is_counted]
    for name, values in subset.items():
        levels = participants[name].str.casefold()
        for value in values:
            if value.casefold() not in levels.array:
                known = format_truncated_list(participants[name].unique(), 10)
                raise InputError(f"The subset names {name} '{value}'. Choose from {known}.")
        data = data[data[name].str.casefold().isin([value.casefold() for value in values])]
    notes = []
    for name in [name for name in used if name not in KEYS]:
        is_missing = mask_missing(data[name]).isna()
        if is_missing.any():
            notes.append(
                f"{is_missing.sum():,} turns without a value for '{name}' were omitted, by "
                f"{format_truncated_list(data['speaker'][is_missing].unique())} in "
                f"{format_truncated_list(data['conversation'][is_missing].unique())}."
            )
            data = data[~is_missing]
    if data.empty:
        raise InputError(
            " ".join(["No turn is left after the subset and the empty cells.", *notes])
        )
    return data, notes


def _convert_variables(data: pd.DataFrame, formula: ParsedFormula) -> pd.DataFrame:
    """Return the formula's variables as numbers or as categories, the reference category first."""
    variables = data[formula.variables].copy()
    for name in formula.variables:
        values, is_categorical = data[name], name in formula.categorical
        if name not in KEYS and values.dtype.kind == "O":
            values = convert_variable(name, values, is_categorical=is_categorical)
        if is_categorical or values.dtype.kind == "O":
            # A reference with a single speaker would leave every contrast without an interval.
            is_single = data[KEYS].groupby(values).nunique().min(axis=1) < 2
            values = values.astype(pd.CategoricalDtype(is_single.sort_values(kind="stable").index))
        variables[name] = values
    return variables


def _choose_clusterings(
    data: pd.DataFrame, formula: ParsedFormula, notes: list[str]
) -> dict[str, Labels]:
    """Return the cluster labels by column. Appends to `notes` where they limit the conclusion."""

    def list_attributes(unit: str) -> list[str]:
        groups = data.groupby(unit)
        return [name for name in formula.variables if groups[name].nunique().max() == 1]

    units = [
        unit
        for unit in ("speaker", "conversation")
        if unit not in formula.variables and data[unit].nunique() > 1
    ]
    columns = list(formula.clusters or units)
    # A treatment of whole conversations is replicated only as often as there are conversations.
    if (
        "conversation" in units
        and "conversation" not in columns
        and list_attributes("conversation")
    ):
        columns.append("conversation")
    clusterings = select_clusterings(data, columns)
    if not 1 <= len(clusterings) <= 2:
        raise InputError(
            f"A regression needs one or two crossed columns to cluster by, not {len(clusterings)}. "
            "By default they are speaker and conversation, unless one is a term or has one value."
        )
    is_speaker_clustered = "speaker" not in select_clusterings(data, ["speaker", *clusterings])
    is_speaker_clustered |= "speaker" in columns
    if "speaker" in units and not is_speaker_clustered and (names := list_attributes("speaker")):
        notes.append(
            f"Without (1 | speaker), the intervals of {format_truncated_list(names)} are about "
            "these speakers only."
        )
    return clusterings


def _compute_outcome_factor(
    outcome: str, settings: RegressionSettings, turn_issues: pd.DataFrame | None, turn_count: int
) -> NDArray[np.float64]:
    """Return per turn the issue's share, or else 1 where a shift counts towards the outcome."""
    factor = np.ones(turn_count)
    if turn_issues is None:
        return factor
    if outcome == "share" and (settings.issue is None or settings.coding is not None):
        raise InputError("The outcome 'share' needs an issue, and takes no coding sheet.")
    if settings.issue is not None:
        issues = turn_issues[["issue", "name"]].drop_duplicates().sort_values("issue")
        matches = issues["issue"][issues["name"].str.casefold() == settings.issue.casefold()]
        if matches.empty:
            matches = issues["issue"][issues["issue"].astype(str) == settings.issue]
        if matches.empty:
            raise InputError(
                f"No turn has the issue '{settings.issue}'. Give a number or a name from the issue "
                f"table: {format_truncated_list(issues['name'], 5)}."
            )
        if outcome == "share":
            return turn_issues[f"share_{matches.iloc[0]}"].to_numpy(float)
        factor *= turn_issues["issue"].to_numpy() == matches.iloc[0]
    return factor if outcome == "shift" else factor * (turn_issues["kind"].to_numpy() == outcome)


def _select_coded_turns(
    coded: pd.DataFrame, turn_rows: pd.Index, factor: NDArray, design: pd.DataFrame
) -> CodedSample:
    """Return the coded turns that are in the regression, if they can correct every term."""
    coded = coded[coded["row"].isin(turn_rows)]
    rows = np.asarray(turn_rows.get_indexer(pd.Index(coded["row"])))
    outcome = coded["coded"].to_numpy() * factor[rows]
    remedy = "Code more turns; `sits sample --by COLUMN` covers every group."
    shift_count = int(outcome.sum())
    if min(shift_count, len(rows) - shift_count) < MIN_CODED_PER_CLASS:
        raise InputError(
            f"The coding sheet has {len(rows):,} turns in this regression, {shift_count:,} of them "
            f"with the outcome. A correction needs {MIN_CODED_PER_CLASS} with it and "
            f"{MIN_CODED_PER_CLASS} without. {remedy}"
        )
    validate_rank(design.iloc[rows], "The coded turns cannot correct every term", remedy)
    return CodedSample(rows, outcome, coded["weight"].to_numpy())
