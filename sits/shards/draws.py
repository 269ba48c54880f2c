"""The draws of all shards as one posterior, over a corpus without its text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sits.corpus.corpus import Corpus
from sits.corpus.tokens import Tokens
from sits.posterior.pooling import Posterior
from sits.samplers.chain import Chain

_TURN_COLUMNS = ["conversation", "turn", "speaker", "words", "tokens", "modelled"]


def join_shards(shards: Iterable[tuple[Corpus, Sequence[Chain]]]) -> Posterior:
    """Join the i-th chain of every shard into the i-th chain of the whole corpus.

    The result supports what depends on the shifts and speakers alone: tendencies, diagnostics,
    boundaries and regressions. It has no text and no topics.

    Parameters
    ----------
    shards : iterable of (Corpus, sequence of Chain)
        In the order of the corpus, with equal settings. Only one is held in memory at a time.
    """
    turns, shard_chains = [], []
    vocabulary: set[str] = set()
    notes: list[str] = []
    no_topics = np.empty((0, 0), dtype=np.float32)
    for corpus, chains in shards:
        turns.append(corpus.turns[_TURN_COLUMNS].copy())
        shard_chains.append([replace(chain, topic_words=no_topics) for chain in chains])
        vocabulary.update(corpus.vocabulary)
        notes += [note for note in corpus.notes if note not in notes]
        settings = corpus.settings
        del corpus, chains
    table = pd.concat(turns, ignore_index=True)
    speaker, speakers = pd.factorize(table["speaker"], sort=True)
    tokens = _build_turn_arrays(table, speaker, len(vocabulary))
    joined = [
        _join_chains([chains.pop(0) for chains in shard_chains])
        for _ in range(len(shard_chains[0]))
    ]
    return Posterior(
        Corpus(table, tokens, sorted(vocabulary), speakers.tolist(), settings, notes), joined
    )


def _build_turn_arrays(turns: pd.DataFrame, speaker: np.ndarray, word_count: int) -> Tokens:
    """Return Tokens whose per-turn arrays are real, and whose per-token arrays take no memory."""
    row = np.flatnonzero(turns["modelled"])
    turn_start = np.append(0, turns["tokens"].to_numpy()[row].cumsum())
    conversation = pd.factorize(turns["conversation"])[0][row]
    conversation_start = np.flatnonzero(np.diff(conversation, prepend=-1, append=-1))
    unknown = np.broadcast_to(np.int32(-1), turn_start[-1])
    return Tokens(
        word=unknown,
        position=unknown,
        turn_start=turn_start,
        conversation_start=conversation_start.astype(np.int32),
        speaker=speaker[row].astype(np.int32),
        n_words=word_count,
        n_speakers=int(speaker.max()) + 1,
        row=row,
    )


def _join_chains(chains: Sequence[Chain]) -> Chain:
    """Concatenate the shifts along the turns, and average the traces weighted by turn count.

    The number of restarts depends on a shard's size, so shorter chains repeat their draws.
    """
    longest = max(chains, key=lambda chain: len(chain.shifts))
    draws = np.arange(len(longest.shifts))
    traces = {
        name: np.average(
            [chain.traces[name].take(draws, mode="wrap") for chain in chains],
            axis=0,
            weights=[chain.shifts.shape[1] for chain in chains],
        )
        for name in longest.traces
    }
    shifts = np.hstack([chain.shifts.take(draws, axis=0, mode="wrap") for chain in chains])
    return replace(longest, shifts=shifts, traces=traces)
