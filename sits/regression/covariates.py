"""The participant table: the attributes of each speaker in each conversation, as strings."""

from fnmatch import filter as filter_names
from os import PathLike
from pathlib import Path

import pandas as pd

from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.evaluation.labels import raise_for_invalid_rows
from sits.regression.variables import DATE_REMEDY, mask_missing, parse_dates
from sits.tables.grid import normalize_column_name, read_table
from sits.transcripts.sheet import OWN_COLUMNS

KEYS = ["conversation", "speaker"]
type Sheet = pd.DataFrame | PathLike[str] | str


def build_participant_table(
    turns: pd.DataFrame,
    *,
    speakers: Sheet | None = None,
    conversations: Sheet | None = None,
    participants: Sheet | None = None,
    metadata: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Join every source of attributes. Where several fill a cell, the last one below is used.

    Parameters
    ----------
    turns : DataFrame
        With conversation and speaker.
    metadata : DataFrame, optional
        From `summarize_metadata`, or an earlier participant table.
    speakers : DataFrame or path, optional
        The speaker sheet. Speakers without turns are ignored.
    conversations : DataFrame or path, optional
        The conversation sheet: conversation and any other columns.
    participants : DataFrame or path, optional
        The participant sheet: conversation, speaker and any other columns.

    Returns
    -------
    DataFrame
        A row per conversation and speaker. An unknown attribute is the empty string.
    """
    table = turns[KEYS].drop_duplicates().reset_index(drop=True)
    sources = []
    if metadata is not None:
        sources.append(_convert_to_strings(metadata))
    if speakers is not None:
        sheet, _ = _load_sheet(speakers, "speakers", ["speaker"])
        attributes = [name for name in sheet if normalize_column_name(str(name)) not in OWN_COLUMNS]
        by_speaker = sheet[attributes].mask(sheet[attributes] == "").groupby(sheet["speaker"])
        sources.append(table[KEYS].join(by_speaker.first(), on="speaker"))
    if conversations is not None:
        sources.append(_expand_sheet(conversations, "conversations", ["conversation"], table))
    if participants is not None:
        sources.append(_expand_sheet(participants, "participants", KEYS, table))
    for source in sources:
        aligned = table[KEYS].merge(source, on=KEYS, how="left").drop(columns=KEYS).fillna("")
        for name, values in aligned.astype(str).items():
            table[name] = values.where(values != "", table.get(name, ""))
    return table


def build_conversation_table(participant_table: pd.DataFrame) -> pd.DataFrame:
    """Return a row per conversation, with the non-empty columns that never vary within one."""
    attributes = participant_table.drop(columns=KEYS)
    groups = attributes.groupby(participant_table["conversation"], sort=False)
    is_constant = (groups.nunique() == 1).all() & (attributes != "").any()
    columns = ["conversation", *attributes.columns[is_constant.to_numpy(bool)]]
    return participant_table[columns].drop_duplicates("conversation", ignore_index=True)


def summarize_metadata(utterances: pd.DataFrame, metadata: pd.DataFrame) -> pd.DataFrame:
    """Reduce an input table's extra columns to a row per conversation and speaker.

    A column that is filled only in the conversations' first rows applies to all their speakers. A
    column that varies between a speaker's rows in one conversation is not an attribute.

    Parameters
    ----------
    utterances : DataFrame
        With conversation and speaker.
    metadata : DataFrame
        The extra columns, with the index of `utterances`.
    """
    keys = utterances[KEYS].astype(str).reset_index(drop=True)
    table = keys.drop_duplicates()
    extra = _convert_to_strings(metadata.drop(columns=KEYS, errors="ignore"))
    for name, cells in extra.reset_index(drop=True).items():
        values = cells.mask(cells == "")
        by_participant = values.groupby([keys["conversation"], keys["speaker"]])
        if by_participant.nunique().max() != 1:
            continue
        by_conversation = values.groupby(keys["conversation"])
        is_first_row_only = values[keys["conversation"].duplicated()].isna().all()
        groups = by_conversation if is_first_row_only else by_participant
        table = table.assign(**{str(name): groups.transform("first").fillna("")})
    return table.reset_index(drop=True)


def _convert_to_strings(frame: pd.DataFrame) -> pd.DataFrame:
    strings = frame.convert_dtypes().astype("string").fillna("").astype(str).rename(columns=str)
    return strings.apply(lambda column: column.str.strip()) if strings.size else strings


def _load_sheet(sheet: Sheet, parameter: str, keys: list[str]) -> tuple[pd.DataFrame, Path]:
    """Return the sheet as strings indexed by line, and its name in messages."""
    if isinstance(sheet, pd.DataFrame):
        path = Path(f"The table `{parameter}`")
        if missing := [key for key in keys if key not in sheet]:
            raise InputError(f"{path} has no column {format_truncated_list(missing)}. Add it.")
        frame = _convert_to_strings(sheet).set_axis(range(1, len(sheet) + 1))
    else:
        path = Path(sheet).expanduser()
        frame = read_table(path, keys)
    frame = frame.loc[:, frame.columns != ""].rename(
        columns=lambda name: key if (key := name.casefold()) in ("date", "role", "party") else name
    )
    if len(duplicates := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"{path}: two columns are named '{duplicates[0]}'. Rename one.")
    return frame, path


def _expand_sheet(
    sheet: Sheet, parameter: str, keys: list[str], participants: pd.DataFrame
) -> pd.DataFrame:
    """Return a row per participant whom the sheet matches. An exact name overrides a pattern."""
    frame, path = _load_sheet(sheet, parameter, keys)
    if frame.empty:
        raise InputError(f"{path}: no rows below the headings. Add a row per {keys[-1]}.")
    if "speaker" not in keys and "speaker" in map(normalize_column_name, frame.columns):
        raise InputError(f"{path} has a column 'speaker'. Give it as the participant sheet.")
    if "date" in frame:
        dates = mask_missing(frame["date"]).dropna()
        raise_for_invalid_rows(path, dates[parse_dates(dates).isna()], "is not a date", DATE_REMEDY)
    names = dict.fromkeys(participants["conversation"])
    matches = {
        pattern: [pattern] if pattern in names else filter_names(names, pattern.replace("[", "[[]"))
        for pattern in frame["conversation"].unique()
    }
    matched = frame["conversation"].astype(object).map(matches.get)
    raise_for_invalid_rows(
        path,
        frame["conversation"][matched.map(len) == 0],
        "is not a conversation of this study",
        f"Name it as `sits read` does: {format_truncated_list(names)}.",
    )
    rows = frame[keys].assign(conversation=matched, _line=frame.index).explode("conversation")
    rows = rows.astype({"conversation": str}).merge(participants[KEYS], on=keys)
    raise_for_invalid_rows(
        path,
        frame[keys[-1]][~frame.index.isin(rows["_line"])],
        "does not speak in that conversation",
        "Write the name as `sits read` does.",
    )
    rows = rows.set_index("_line")
    is_pattern = ~frame["conversation"].isin(names)
    table = rows.drop_duplicates()
    for name in frame.columns.difference(keys, sort=False):
        cells = rows.assign(value=frame[name], is_pattern=is_pattern)
        cells = cells[cells["value"] != ""].drop_duplicates()
        conflicts = cells["value"][cells.duplicated([*KEYS, "is_pattern"]).to_numpy()]
        cause = f"contradicts an earlier row's '{name}'"
        raise_for_invalid_rows(path, conflicts[~conflicts.index.duplicated()], cause, "Keep one.")
        values = cells.sort_values("is_pattern").groupby(KEYS)["value"].first()
        table = table.join(values.rename(name), on=KEYS)
    return table
