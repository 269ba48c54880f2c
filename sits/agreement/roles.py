"""Inference of each speaker's role: moderator, audience or participant."""

import re

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from sits.agreement.mentions import find_mentions
from sits.transcripts.quotes import NO_PARENT, find_parent_rows
from sits.transcripts.speakers.names import LEADER_ROLES, normalize_name, parse_name

MODERATOR, AUDIENCE, PARTICIPANT = "moderator", "audience", "participant"

# A prompt is a turn that ends in a question or a hand-over and receives a substantial response.
PROMPT_SUFFIX_CHARACTERS = 200
MIN_RESPONSE_WORDS = 15
MIN_PROMPT_RATE = 0.28  # Of a moderator's turns
PARTICIPANT_PROMPT_RATE = 0.1  # The null hypothesis of a one-sided binomial test
SIGNIFICANCE_LEVEL = 0.011  # Two prompts in two turns are significant
# Without punctuation, a moderator is recognised by following most turns of the other speakers.
MIN_HUB_RATE, MIN_HUB_TURNS, MIN_HUB_RESPONSE_RATIO = 0.8, 8, 2
MAX_AUDIENCE_WORD_RATIO = 0.2  # Of the word-weighted mean word count of the other non-moderators

_KEYS = ["conversation", "speaker"]
_PROMPT = re.compile(
    r"\?|\b(?:go ahead|your (?:turn|response|rebuttal|reply|question)|over to you|the floor)\b",
    re.IGNORECASE,
)
_ROLE_PATTERNS = {
    MODERATOR: LEADER_ROLES,
    AUDIENCE: re.compile(
        r"(?:an? )?audience(?: member| question)?(?: \d+)?"
        r"|(?:member of (?:the )?)?(?:audience|public)|crowd|spectator|observer|questioner"
    ),
    PARTICIPANT: re.compile(
        r"participant|candidate|debater|guest|member|interviewee|respondent|witness"
    ),
}


def infer_roles(
    turns: pd.DataFrame, speakers: pd.DataFrame | None = None, mentions: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Assign a role to each speaker of each conversation.

    The sheet takes precedence over a label such as "Moderator", and the label over the structure.
    Structurally, a moderator mostly prompts others and says less than they respond; the audience
    says little in a conversation that has a moderator. Threads have neither.

    Parameters
    ----------
    turns : DataFrame
        Columns `conversation, speaker, text`, in spoken order; optionally `id, reply_to`.
        Consecutive rows of one speaker count as one turn.
    speakers : DataFrame, optional
        The speaker sheet, with `speaker` and `role`. A role that is not clearly one of the three,
        such as "panellist" or a job title, is inferred.
    mentions : DataFrame, optional
        `find_mentions(turns)`, if already computed.

    Returns
    -------
    DataFrame
        Columns `conversation, speaker, role, source`. `role` is MODERATOR, AUDIENCE or
        PARTICIPANT, and `source` is "sheet", "label" or "structure".
    """
    table = _summarize_speakers(turns, find_mentions(turns) if mentions is None else mentions)
    conversation = table["conversation"]
    sheet_roles = table["speaker"].map(_parse_sheet_roles(speakers))
    label_roles = table["speaker"].map(_parse_label_role).mask(table["is_threaded"])
    given_roles = sheet_roles.where(sheet_roles.notna(), label_roles)
    is_anonymous = table["speaker"].map(lambda label: parse_name(label).kind == "anonymous")

    is_moderator = _is_structural_moderator(table) & ~is_anonymous.astype(bool)
    is_moderator &= ~is_moderator.groupby(conversation).transform("all")
    is_moderator = (given_roles == MODERATOR) | (given_roles.isna() & is_moderator)
    words = table["words"].mask(is_moderator, 0)
    sums = (
        pd.DataFrame({"words": words, "squares": words**2}).groupby(conversation).transform("sum")
    )
    is_minor = words * sums["words"] < MAX_AUDIENCE_WORD_RATIO * sums["squares"]
    is_moderated = is_moderator.groupby(conversation).transform("any") & ~table["is_threaded"]
    is_audience = is_moderated & (is_minor | is_anonymous.astype(bool))
    inferred = np.select([is_moderator, is_audience], [MODERATOR, AUDIENCE], PARTICIPANT)
    source = np.select([sheet_roles.notna(), label_roles.notna()], ["sheet", "label"], "structure")
    roles = np.where(given_roles.notna(), given_roles, inferred)
    return table[_KEYS].assign(role=roles, source=source).astype({"role": str, "source": str})


def _parse_role(text: str) -> str | None:
    key = normalize_name(text)
    return next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(key)), None)


def _parse_label_role(label: str) -> str | None:
    """Parse labels such as "Moderator", "Audience member 2" and "Ann Lee (chair)"."""
    roles = map(_parse_role, re.split(r"[()\[\],]", label))
    return next((role for role in roles if role in (MODERATOR, AUDIENCE)), None)


def _parse_sheet_roles(speakers: pd.DataFrame | None) -> dict[str, str | None]:
    if speakers is None or "role" not in speakers:
        return {}
    rows = speakers.dropna(subset="role")
    roles = zip(
        rows["speaker"].astype(str), map(_parse_role, rows["role"].astype(str)), strict=True
    )
    return {speaker: role for speaker, role in roles if role}


def _summarize_speakers(turns: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return each speaker's counts of turns, words, prompts and words received in response."""
    texts = turns["text"].fillna("").tolist()
    rows = turns[_KEYS].reset_index(drop=True)
    rows["words"] = np.array([len(text.split()) for text in texts], dtype=int)
    rows["is_reply"] = find_parent_rows(turns) != NO_PARENT
    speakers = rows.groupby("conversation", sort=False)["speaker"]
    next_speakers = speakers.shift(-1).to_numpy()
    rows["run"] = (rows["speaker"] != speakers.shift()).groupby(rows["conversation"]).cumsum()

    mention_rows = mentions["row"].to_numpy()
    remaining = np.array([len(texts[row]) for row in mention_rows]) - mentions["end"]
    is_hand_over = (mentions["target"].to_numpy() == next_speakers[mention_rows]) & (
        mentions["is_vocative"] | (remaining < PROMPT_SUFFIX_CHARACTERS / 2)
    )
    rows["is_prompt"] = rows.index.isin(mention_rows[is_hand_over]) | np.array(
        [bool(_PROMPT.search(text[-PROMPT_SUFFIX_CHARACTERS:])) for text in texts], dtype=bool
    )
    runs = rows.groupby(["conversation", "run"], sort=False, as_index=False).agg(
        speaker=("speaker", "first"), words=("words", "sum"), is_prompt=("is_prompt", "last")
    )
    runs["response_words"] = runs.groupby("conversation")["words"].shift(-1, fill_value=0)
    runs["is_prompt"] &= runs["response_words"] >= MIN_RESPONSE_WORDS
    table = runs.groupby(_KEYS, sort=False, as_index=False).agg(
        turns=("words", "size"),
        words=("words", "sum"),
        prompts=("is_prompt", "sum"),
        response_words=("response_words", "sum"),
    )
    is_threaded = rows.groupby("conversation")["is_reply"].mean() >= 0.5
    return table.assign(is_threaded=table["conversation"].map(is_threaded).astype(bool))


def _is_structural_moderator(table: pd.DataFrame) -> pd.Series:
    turns, prompts = table["turns"], table["prompts"]
    p_values = bdtrc(prompts - 1, turns, PARTICIPANT_PROMPT_RATE)
    prompts_often = (prompts >= MIN_PROMPT_RATE * turns) & (p_values < SIGNIFICANCE_LEVEL)
    by_conversation = turns.groupby(table["conversation"])
    is_hub = (
        (turns >= MIN_HUB_RATE * (by_conversation.transform("sum") - turns))
        & (turns >= MIN_HUB_TURNS)
        & (by_conversation.transform("size") > 2)
        & (table["response_words"] >= MIN_HUB_RESPONSE_RATIO * table["words"])
    )
    is_brief = table["response_words"] >= table["words"]
    return ((prompts_often & is_brief) | is_hub) & ~table["is_threaded"]
