"""Per-turn counts of the events for which a turn's speaker is credited."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.influence.participants import Floats

if TYPE_CHECKING:
    from sits.corpus.corpus import Corpus

HALF_UPTAKE_WORDS = 100  # Words by other speakers at which a topic's uptake is 0.5
ADOPTION_DECAY_TURNS = 10  # The credit for an adopted word falls by a factor e over this distance
# Model-written, English.
_PROPOSAL = re.compile(
    r"\b(?:we (?:should|need to|have to|must|ought to|could|can)|let['’]?s|sh(?:all|ould) we"
    r"|how about|what about|why (?:don['’]t|not) we|i (?:would )?(?:suggest|propose|move|vote"
    r"|recommend)|i(?: would|['’]d) (?:say|put|go)|my (?:proposal|suggestion))\b"
)


def compute_topic_uptake(
    shifts: NDArray[np.bool_], is_first: NDArray[np.bool_], speakers: NDArray, words: Floats
) -> Floats:
    """Return per turn, from 0 to 1, how far others take up the topic that it opens in one draw.

    Parameters
    ----------
    shifts, is_first : bool array of shape (n_turns,)
        True at a topic shift, and at a conversation's first turn.
    speakers : int array of shape (n_turns,)
    words : float array of shape (n_turns,)
    """
    starts = np.flatnonzero(shifts | is_first)
    openers = np.repeat(speakers[starts], np.diff(starts, append=len(shifts)))
    other_words = np.add.reduceat(words * (openers != speakers), starts)
    uptake = np.zeros(len(shifts))
    uptake[starts] = shifts[starts] * other_words / (other_words + HALF_UPTAKE_WORDS)
    return uptake


def count_word_adoptions(corpus: Corpus, turn_rows: NDArray[np.integer]) -> Floats:
    """Return per turn how often other speakers adopt a word that it introduces.

    Each other speaker's first use of a word in the conversation counts once, and less the later
    it comes. `turn_rows` numbers the conversation and speaker of each turn.
    """
    tokens = corpus.tokens
    turns = np.repeat(corpus.modelled_rows, np.diff(tokens.turn_start))
    words = tokens.word.astype(np.int64)
    _, first_uses = np.unique(turn_rows[turns] * tokens.n_words + words, return_index=True)
    first_uses.sort()
    turns, words = turns[first_uses], words[first_uses]
    conversations = pd.factorize(corpus.turns["conversation"])[0][turns]
    _, introductions, inverse = np.unique(
        conversations * tokens.n_words + words, return_index=True, return_inverse=True
    )
    origins = turns[introductions][inverse]
    credits = (turns > origins) * np.exp((origins - turns) / ADOPTION_DECAY_TURNS)
    return np.bincount(origins, credits, len(corpus.turns)).astype(float)


def count_agreements(turns: pd.DataFrame, agreement: pd.DataFrame) -> Floats:
    """Return per row of `turns` the expected number of spurts in `agreement` that agree with it."""
    received = agreement.groupby(["conversation", "addressee_turn"])["p_agree"].sum()
    keys = pd.MultiIndex.from_frame(turns[["conversation", "turn"]])
    return received.reindex(keys, fill_value=0).to_numpy(float)


def find_proposals(turns: pd.DataFrame) -> NDArray[np.bool_]:
    """Return per row of `turns` whether it has a phrase such as "we should" or "let's"."""
    return np.array([bool(_PROPOSAL.search(text.lower())) for text in turns["text"]], dtype=bool)
