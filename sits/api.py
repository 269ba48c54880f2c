"""The Python API. It validates arguments and calls the same stage functions as the workflow."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import Field

from sits.analysis import stages
from sits.analysis.result import Result
from sits.core.errors import InputError
from sits.core.formatting import format_truncated_list
from sits.core.settings import Settings
from sits.core.validation import validate_settings
from sits.corpus.corpus import Corpus
from sits.corpus.settings import PrepareSettings
from sits.regression.covariates import KEYS, summarize_metadata
from sits.samplers.registry import DEFAULT_MODEL
from sits.samplers.settings import ChainCount, ModelSettings, Seed
from sits.subgroups.settings import SubgroupSettings
from sits.transcripts.settings import ReadSettings
from sits.transcripts.utterances import pack_utterances, select_timed_utterances

if TYPE_CHECKING:
    from sits.evaluation.adaptation import TrainingResult

_TURN_COLUMNS = [
    *KEYS,
    *[
        "turn",
        "text",
        "start",
        "end",
        "id",
        "reply_to",
        "word_times",
        "utterances",
        "file",
        "line",
        "words",
        "tokens",
        "modelled",
    ],
]

type FilePath = str | os.PathLike[str]


class _SamplingOptions(Settings):
    chains: ChainCount
    seed: Seed
    cores: int | None = Field(ge=1)


def read(
    paths: FilePath | Iterable[FilePath], *, utterances: bool = False, **settings: Any
) -> pd.DataFrame:
    """Read transcripts.

    Parameters
    ----------
    paths : path or iterable of paths
        Files and directories, in any mix of formats.
    utterances : bool
        Return a row per line, cue or paragraph instead of a row per turn.
    **settings
        The keys of `read:` in the config, such as `speakers="sheet.csv"`.

    Returns
    -------
    DataFrame
        `conversation, turn, speaker, text`, and `start, end, id, reply_to` where known. Timed
        turns also have `utterances`, which keeps their pauses for the agreement tagger. Any
        attributes from the speaker sheet or from an input table's other columns follow.
    """
    from sits.transcripts.reading import read_transcripts

    if isinstance(paths, pd.DataFrame):
        raise InputError("sits.read takes files and directories. Give a DataFrame to sits.prepare.")
    path_list = [paths] if isinstance(paths, str | os.PathLike) else paths
    reading = read_transcripts(
        [Path(path).expanduser() for path in path_list], validate_settings(ReadSettings, settings)
    )
    files = reading.files
    if len(flagged := files["file"][(files["format"] == "skipped") | (files["warnings"] != "")]):
        names = format_truncated_list(flagged)
        warnings.warn(f"Skipped, or read with warnings: {names}. See `sits read`.", stacklevel=2)
    table = reading.utterances if utterances else pack_utterances(reading.utterances)
    participants = stages.list_participants(reading)
    is_attribute = (participants != "").any() & ~participants.columns.isin(_TURN_COLUMNS)
    table = table.merge(participants[[*KEYS, *participants.columns[is_attribute]]], "left", KEYS)
    table.attrs["former_names"] = reading.former_names
    return table


def prepare(turns: pd.DataFrame, **settings: Any) -> Corpus:
    """Tokenise a table of turns or utterances.

    Parameters
    ----------
    turns : DataFrame
        `conversation, speaker, text`, in spoken order; optionally `start, end, id, reply_to`.
        Other columns, such as `role`, become attributes of the speaker in that conversation.
    **settings
        The keys of `prepare:` in the config, such as `language`, `stop_words` or `min_tokens`.
    """
    validated = validate_settings(PrepareSettings, settings)
    corpus = stages.prepare_corpus(
        turns, validated, getattr(turns, "attrs", {}).get("former_names")
    )
    attributes = turns.drop(columns=_TURN_COLUMNS, errors="ignore")
    return replace(
        corpus,
        utterances=select_timed_utterances(turns, corpus.turns),
        participants=summarize_metadata(turns, attributes) if attributes.size else None,
    )


def train(turns: pd.DataFrame, labels: pd.DataFrame, **settings: Any) -> TrainingResult:
    """Adapt the default model, its granularity included, to labelled turns.

    Parameters
    ----------
    turns : DataFrame
        As for `prepare`.
    labels : DataFrame
        `conversation, turn` of the turns that open a topic. With a column `new_topic` (1 or 0),
        only the listed turns count as labelled.
    **settings
        As for `prepare`.

    Returns
    -------
    TrainingResult
        Its `scores` are cross-validated; `save(path)` writes a file for `prepare(shift_model=)`.
    """
    from sits.evaluation.adaptation import train_shift_model

    return train_shift_model(turns, labels, validate_settings(PrepareSettings, settings))


def fit(
    corpus: Corpus,
    model: str = DEFAULT_MODEL,
    *,
    chains: int = 10,
    seed: int = 1,
    cores: int | None = None,
    progress: bool = True,
    agreement: stages.Agreement = "auto",
    **settings: Any,
) -> Result:
    """Sample independent chains and pool them. Ctrl-C stops every chain.

    Parameters
    ----------
    corpus : Corpus
        The output of `prepare`.
    model : str
        "ensemble", or one of the paper's models such as "p-sits".
    chains, seed : int
        The number of chains and the root seed. They determine every number in the result.
    cores : int, optional
        Number of threads; by default one per core. It changes no result.
    progress : bool
        Whether to show a progress bar on standard error.
    agreement : DataFrame, "auto" or None
        The tags for `Result.influence`: the output of `tag_agreement`, computed on first use, or
        none.
    **settings
        The model's settings, such as `topics`, `iterations` or `granularity`.
    """
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"sits.fit takes a corpus, not a {type(corpus).__name__}. Call sits.prepare first."
        )
    _validate_agreement(agreement)
    model_settings = validate_settings(ModelSettings, settings | {"model": model})
    options = validate_settings(_SamplingOptions, {"chains": chains, "seed": seed, "cores": cores})
    return stages.fit_model(
        corpus,
        model_settings,
        chain_count=options.chains,
        seed=options.seed,
        core_count=options.cores,
        show_progress=progress,
        agreement=agreement,
    )


def tag_agreement(turns: pd.DataFrame) -> pd.DataFrame:
    """Tag whom each spurt of English speech addresses, and whether it agrees.

    Parameters
    ----------
    turns : DataFrame
        Turns or utterances, as for `prepare`.

    Returns
    -------
    DataFrame
        A row per spurt, or per turn without times; docs/agreement.md defines the columns.
    """
    return stages.tag_agreement(turns, turns)


def find_sides(
    turns: pd.DataFrame, agreement: stages.Agreement = "auto", **settings: Any
) -> pd.DataFrame:
    """Find the side that each speaker takes in each English conversation.

    Parameters
    ----------
    turns : DataFrame
        Turns or utterances, as for `prepare`.
    agreement : DataFrame, "auto" or None
        The output of `tag_agreement`; "auto" computes it for speech, and None does without.
    **settings
        The keys of `subgroups:` in the config, such as `max_sides`.

    Returns
    -------
    DataFrame
        A row per conversation and speaker; docs/subgroups.md defines the columns.
    """
    _validate_agreement(agreement)
    return stages.detect_subgroups(
        turns, turns, agreement, validate_settings(SubgroupSettings, settings)
    )


def _validate_agreement(agreement: object) -> None:
    if not isinstance(agreement, pd.DataFrame | None) and agreement != "auto":
        raise InputError("agreement: give 'auto', None, or a frame from sits.tag_agreement.")
