"""Conversion of a sheet's strings to the numeric or categorical variables of a formula."""

import numpy as np
import pandas as pd

from sits.core.errors import InputError

DATE_REMEDY = "Write it as YYYY-MM-DD; a spreadsheet keeps that form in a workbook."
_MISSING_MARKERS = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
_DAYS_PER_YEAR = 365.25


def mask_missing(values: pd.Series) -> pd.Series:
    """Replace empty strings and the usual markers of a missing value by NaN."""
    return values.mask(values.isin(_MISSING_MARKERS))


def parse_dates(values: pd.Series) -> pd.Series:
    """Parse ISO 8601 dates. Any other string gives NaT, since 01/02/2024 is ambiguous."""
    is_iso = values.str.match(r"\d{4}($|[-/]\d)")
    return pd.to_datetime(values.where(is_iso), format="ISO8601", errors="coerce", utc=True)


def convert_variable(name: str, values: pd.Series, *, is_categorical: bool) -> pd.Series:
    """Convert a column without missing values to numbers, or validate it as categories.

    Parameters
    ----------
    name : str
        The column's name.
    values : Series of str
    is_categorical : bool
        Whether the formula declares the column categorical, so that it may mix numbers and words.

    Returns
    -------
    Series
        Numbers, strings, or for dates the years since the earliest one.
    """
    levels = pd.Series(values.unique())
    if is_categorical:
        numbers = pd.to_numeric(levels, errors="coerce")
        if numbers.notna().all() and numbers.is_unique:
            return pd.to_numeric(values)
        return _validate_categories(name, values, levels)
    if name == "date" or levels.str.match(r"\d{4}-\d\d-\d\d").all():
        dates = parse_dates(levels)
        if dates.isna().any():
            invalid = levels[dates.isna()].iloc[0]
            raise InputError(f"The column '{name}' has '{invalid}', not a date. {DATE_REMEDY}")
        years = (dates - dates.min()) / pd.Timedelta(days=_DAYS_PER_YEAR)
        return values.map(years.set_axis(levels))
    # A comma before three digits may be a decimal or a thousands separator, so it is not converted.
    normalized = levels.str.replace(r"^([-+]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", regex=True)
    numbers = pd.to_numeric(normalized, errors="coerce")
    is_number = np.isfinite(numbers)
    if is_number.all():
        return values.map(numbers.set_axis(levels))
    if levels.str.fullmatch(r"[-+−(]?[$€£]?\s*\d[\d\s.,'’]*[%$€£)]?").mean() > 0.5:
        raise InputError(
            f"The column '{name}' is numeric, but '{levels[~is_number].iloc[0]}' is not a plain "
            f"number. Correct the cell, or write C({name}) to treat the values as categories."
        )
    return _validate_categories(name, values, levels)


def _validate_categories(name: str, values: pd.Series, levels: pd.Series) -> pd.Series:
    variants = levels[levels.str.casefold().duplicated(keep=False)]
    if len(variants):
        first, second = sorted(variants, key=str.casefold)[:2]
        raise InputError(
            f"The column '{name}' has both '{first}' and '{second}', which would be two "
            "categories. Spell them alike."
        )
    return values
