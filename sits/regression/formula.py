"""Parsing of a formula, and its design matrix."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.issues.kinds import KINDS

OUTCOMES = ("shift", *KINDS, "share")
MAX_TERMS = 200
MAX_DESIGN_CELLS = 50_000_000
_FUNCTIONS = ("C", "I", "Treatment", "center", "scale", "log", "poly", "bs")
_SYNTAX = (ast.Expression, ast.Call, ast.keyword, ast.Name, ast.Load, ast.Constant, ast.List)
_OPERATORS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop)
_CLUSTER_TERM = re.compile(r"\+?\s*\(\s*1\s*\|\s*(?:`([^`]+)`|(\w+))\s*\)")
_EXAMPLE = "shift ~ party * treatment + (1 | speaker)"


@dataclass(frozen=True)
class ParsedFormula:
    """The parts of a formula."""

    outcome: str
    predictors: SimpleFormula
    variables: list[str]  # The columns that the predictors use
    categorical: set[str]  # Those of them inside C()
    clusters: list[str]  # The columns of the (1 | column) terms


def parse_formula(formula: str) -> ParsedFormula:
    """Parse `formula`. It may call only the documented functions, so a config cannot run code."""
    outcome, separator, right_side = (part.strip() for part in formula.partition("~"))
    if not separator or outcome not in OUTCOMES:
        raise InputError(
            f"The formula '{formula}' must start with one of {', '.join(OUTCOMES)} and a ~, as in "
            f"'{_EXAMPLE}'."
        )
    clusters = [quoted or plain for quoted, plain in _CLUSTER_TERM.findall(right_side)]
    try:
        predictors = Formula(_CLUSTER_TERM.sub("", right_side).strip() or "1")
    except (FormulaicError, SyntaxError) as error:
        cause = str(error).splitlines()[0]
        if "|" in cause:
            cause = "The only term with a | is (1 | column)."
        raise InputError(f"The formula '{formula}' is not valid: {cause}") from None
    if not isinstance(predictors, SimpleFormula) or not len(predictors):
        raise InputError(f"The formula '{formula}' needs one list of terms, as in '{_EXAMPLE}'.")
    variables, categorical = [], set()
    for factor in (factor for term in predictors for factor in term.factors):
        if factor.eval_method.value == "lookup":
            variables.append(factor.expr)
        elif factor.eval_method.value == "python":
            names = _list_expression_variables(factor.expr)
            variables += names
            if factor.expr.startswith("C(") and len(names) == 1:
                categorical.update(names)
    return ParsedFormula(
        outcome,
        predictors,
        list(dict.fromkeys(variables)),
        categorical,
        list(dict.fromkeys(clusters)),
    )


def validate_columns(names: Iterable[str], available: Iterable[str], source: str) -> None:
    """Raise an `InputError` for the first of `names`, used by `source`, that is not `available`."""
    available = list(available)
    for name in names:
        if name not in available:
            similar = get_close_matches(name, available, 1)
            raise InputError(
                f"{source} names the column '{name}', which no sheet has. "
                + (f"Write '{similar[0]}' if you meant that. " if similar else "")
                + f"The columns are {format_truncated_list(available, 20)}."
            )


def build_design_matrix(formula: ParsedFormula, data: pd.DataFrame) -> pd.DataFrame:
    """Return the design matrix of `data`, shape (n_turns, n_terms), which has full column rank."""
    for name in formula.variables:
        if data[name].nunique() < 2:
            raise InputError(
                f"The design is rank-deficient: '{name}' is '{data[name].iloc[0]}' in every turn "
                "of the regression. Remove it from the formula, or widen the subset."
            )
    _validate_size(formula, data)
    try:
        with np.errstate(all="ignore"):
            matrix = formula.predictors.get_model_matrix(data, context={}, na_action="ignore")
        design = pd.DataFrame(matrix.to_numpy(float), columns=list(matrix.columns))
    except (FormulaicError, ValueError, TypeError) as error:
        raise InputError(f"The formula cannot be evaluated: {error}") from None
    if len(invalid := design.columns[~np.isfinite(design.to_numpy()).all(axis=0)]):
        raise InputError(f"The term '{invalid[0]}' is not finite in every turn. Transform it.")
    validate_rank(design, "The design is rank-deficient", "Remove a term, or merge categories.")
    return design


def validate_rank(design: pd.DataFrame, problem: str, remedy: str) -> None:
    """Raise an `InputError` for the first column of `design` that depends on earlier ones."""
    row_count, term_count = design.shape
    if row_count <= term_count:
        raise InputError(f"{problem}: {row_count:,} turns for {term_count} terms. {remedy}")
    norms = np.linalg.norm(design, axis=0)
    triangle = np.linalg.qr(design.to_numpy() / np.where(norms > 0, norms, 1), mode="r")
    if not len(dependent := np.flatnonzero(np.abs(triangle.diagonal()) < 1e-9)):
        return
    index = int(dependent[0])
    cause = "is 0 in every turn, because that category or combination does not occur"
    if norms[index] > 0:
        loadings = np.linalg.solve(triangle[:index, :index], triangle[:index, index])
        others = design.columns[:index][np.abs(loadings) > 1e-6]
        cause = f"is a linear combination of {format_truncated_list(others, 5)}"
    raise InputError(f"{problem}: '{design.columns[index]}' {cause}. {remedy}")


def _list_expression_variables(expression: str) -> list[str]:
    quoted = re.findall("`([^`]*)`", expression)
    try:
        nodes = list(ast.walk(ast.parse(re.sub("`[^`]*`", "0", expression), mode="eval")))
    except SyntaxError:
        raise InputError(f"The term '{expression}' is not valid.") from None
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    is_allowed = (
        all(isinstance(node, _SYNTAX + _OPERATORS) for node in nodes)
        and all(isinstance(node, ast.Name) and node.id in _FUNCTIONS for node in functions)
        # Inside quotes, backticks could hide part of the expression from this check.
        and not any(re.search("[\"'\\\\#]", name) for name in quoted)
    )
    if not is_allowed:
        raise InputError(
            f"The term '{expression}' is not allowed. A formula may use arithmetic, comparisons "
            f"and the functions {', '.join(_FUNCTIONS)}."
        )
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
    return quoted + names


def _validate_size(formula: ParsedFormula, data: pd.DataFrame) -> None:
    """Reject an oversized design before it is built."""
    widths = {
        name: data[name].nunique() - 1
        for name in formula.variables
        if data[name].dtype == "category"
    }
    term_count = 0.0
    for term in formula.predictors:
        names = [
            name
            for factor in term.factors
            for name in (
                _list_expression_variables(factor.expr)
                if factor.expr.startswith("C(")
                else [factor.expr]
            )
        ]
        term_count += np.prod([widths.get(name, 1) for name in names], dtype=float)
    if term_count > MAX_TERMS or term_count * len(data) > MAX_DESIGN_CELLS:
        raise InputError(
            f"The formula has {term_count:,.0f} terms for {len(data):,} turns. The limits are "
            f"{MAX_TERMS} terms and {MAX_DESIGN_CELLS:,} turns times terms. Merge categories, or "
            "cluster with (1 | column) instead."
        )
