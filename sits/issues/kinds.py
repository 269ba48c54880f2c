"""The kind of shift that each turn would be, from the questions and calls that precede it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.corpus.words import split_words

KINDS = ("question", "floor", "pivot", "answer", "other")
_TAIL_LENGTH = 160  # Characters at the end of a turn in which a question mark makes it a question
_MAX_CALL_WORDS = 12
_MAX_CALL_TOKENS = 4
_MIN_QUESTIONER_RATE = 0.3  # Of a speaker's substantive turns in a conversation
_PRIOR_TURNS = 2  # Added to those turns, so that one rhetorical question does not suffice
_QUESTION_LIFETIME = 4  # Turns for which a call renews the caller's question
_MIN_INNER_SHIFT_PROBABILITY = 0.1  # For a reply that starts on the question to be a pivot
_TITLES = ("the", "mr", "mrs", "ms", "dr", "hon", "of")
_QUESTION_MARK = "[?？؟]"
_HANDOVER = r"\b(?:go ahead|your turn|over to you|the floor|response|rebuttal|minutes?|seconds)\b"


class _Prompt(NamedTuple):
    is_question: bool
    is_call: bool  # Hands the floor to the next speaker
    is_by_questioner: bool  # Its speaker mostly asks, so it is a question even after a prompt


def classify_turns(
    turns: pd.DataFrame,
    issue: NDArray[np.integer],
    related_issues: NDArray[np.integer],
    language: str,
) -> list[str]:
    """Return, per turn, the one of KINDS that a shift at that turn would be.

    docs/issues.md defines the kinds.

    Parameters
    ----------
    turns : DataFrame
        With conversation, speaker, text, words, tokens, shift_probability and shift_offset.
    issue : int array of shape (n_turns,)
        Each turn's main issue.
    related_issues : int array of shape (n_turns, n_related)
        The issues nearest each turn's own words. A reply on one of a question's is not a pivot.
    language : str
    """
    prompts = _find_prompts(turns, language)
    is_first = ~turns["conversation"].duplicated()
    is_continuation = turns["speaker"] == turns["speaker"].shift()
    is_likely = turns["shift_probability"] >= _MIN_INNER_SHIFT_PROBABILITY
    shifts_inside = (is_likely & (turns["shift_offset"] > 0)).to_numpy()
    kinds = []
    last_questions: dict[str, int] = {}  # Row, by speaker
    open_question: int | None = None  # The row of the question that the current turn follows
    is_called = False
    rows = zip(turns["speaker"], is_first, is_continuation, prompts, strict=True)
    for row, (speaker, starts_conversation, continues, prompt) in enumerate(rows):
        if starts_conversation:
            last_questions = {}
        if starts_conversation or continues:
            open_question, is_called = None, False
        if prompt.is_question and (
            prompt.is_by_questioner or (open_question is None and not is_called)
        ):
            kinds.append("question")
        elif open_question is not None:
            expected = (issue[open_question], *related_issues[open_question])
            kinds.append("pivot" if shifts_inside[row] or issue[row] not in expected else "answer")
        else:
            kinds.append("floor" if is_called else "other")

        open_question, is_called = None, prompt.is_call
        if prompt.is_question:
            open_question = last_questions[speaker] = row
        elif is_called and row - last_questions.get(speaker, -np.inf) <= _QUESTION_LIFETIME:
            open_question = last_questions[speaker]
    return kinds


def _find_prompts(turns: pd.DataFrame, language: str) -> list[_Prompt]:
    """Determine whether each turn asks a question or only calls on the next speaker."""
    text = turns["text"]
    is_short = (turns["words"] <= _MAX_CALL_WORDS) & (turns["tokens"] <= _MAX_CALL_TOKENS)
    ends_with_question = text.str[-_TAIL_LENGTH:].str.contains(_QUESTION_MARK)
    next_names = [*_find_distinctive_name_words(turns, language)[1:], set()]
    names_next = np.array(
        [
            not names.isdisjoint(split_words(tail, language)[-_MAX_CALL_WORDS:])
            for names, tail in zip(next_names, text.str[-_TAIL_LENGTH:], strict=True)
        ]
    )
    is_bare_call = is_short & (names_next | text.str.contains(_HANDOVER, case=False))
    is_minor = is_bare_call | (is_short & ~ends_with_question)
    participants = [turns["conversation"], turns["speaker"]]
    questions = ends_with_question.astype(float).mask(is_minor).groupby(participants)
    question_rate = questions.transform("sum") / (questions.transform("count") + _PRIOR_TURNS)
    is_by_questioner = question_rate >= _MIN_QUESTIONER_RATE
    # A questioner's question may precede other sentences, or be an imperative.
    is_prompt = is_by_questioner & (text.str.contains(_QUESTION_MARK) | names_next)
    is_question = (ends_with_question | is_prompt) & ~is_bare_call
    return list(map(_Prompt, is_question, is_bare_call | names_next, is_by_questioner, strict=True))


def _find_distinctive_name_words(turns: pd.DataFrame, language: str) -> list[set[str]]:
    """Return, per turn, the words of its speaker's name that no one else present shares."""
    present = turns[["conversation", "speaker"]].drop_duplicates()
    words = present.assign(word=present["speaker"].map(lambda name: _split_name(name, language)))
    words = words.explode("word").dropna().drop_duplicates(["conversation", "word"], keep=False)
    by_speaker: dict[tuple[str, str], set[str]] = {}
    for conversation, speaker, word in words.to_numpy().tolist():
        by_speaker.setdefault((conversation, speaker), set()).add(word)
    keys = zip(turns["conversation"], turns["speaker"], strict=True)
    return [by_speaker.get(key, set()) for key in keys]


def _split_name(name: str, language: str) -> list[str]:
    """Return the words of `name`, omitting initials and abbreviated titles."""
    words = [word for word in split_words(name, language) if len(word) > 1]
    return [word for word in words[:-1] if word not in _TITLES] + words[-1:]
