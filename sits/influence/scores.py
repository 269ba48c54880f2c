"""The influence table: the paper's measures, and a composite score with intervals."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sits.agreement.roles import infer_roles
from sits.influence import events
from sits.influence.paper import compute_paper_measures
from sits.influence.participants import Floats, Participants

if TYPE_CHECKING:
    from sits.corpus.corpus import Corpus

# The weights of the components of `influence`, chosen on the tuning halves of AMI and DeliData.
WEIGHTS = {
    "shift_share": 0.2,
    "uptake": 0.05,
    "word_uptake": 0.05,
    "proposal_uptake": 0.05,
    "agreement_drawn": 0.35,
    "floor": 0.3,
}
COMPONENT_DESCRIPTIONS = {
    "shift_share": ("Shifts", "the changes of topic that the speaker made"),
    "uptake": ("Uptake", "the words that others spent on the topics that the speaker opened"),
    "word_uptake": ("Words adopted", "the words that the speaker introduced and others then used"),
    "proposal_uptake": ("Proposals", "the agreement that the speaker's proposals received"),
    "agreement_drawn": ("Agreement drawn", "the agreement that others addressed to the speaker"),
    "floor": ("Floor", "the speaker's words"),
}
SHIFT_FREE_COMPONENTS = ("word_uptake", "proposal_uptake", "agreement_drawn", "floor")
HALF_WEIGHT_EVENTS = 3.0  # With this many events in a conversation, a component has half its weight
REPLICATE_COUNT = 200  # For the intervals; the draws are thinned or repeated to this number


def build_influence_table(
    corpus: Corpus,
    turn_shifts: NDArray[np.bool_],
    tendencies: pd.Series,
    agreement: pd.DataFrame | None = None,
    speakers: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Compute the influence measures of each speaker in each conversation.

    Parameters
    ----------
    corpus : Corpus
    turn_shifts : bool array of shape (n_draws, n_turns)
        `Posterior.turn_shifts`.
    tendencies : Series indexed by speaker
        Eq. 12's pi.
    agreement : DataFrame, optional
        Output of `tag_agreement`. Without it, the two components that use it are missing.
    speakers : DataFrame, optional
        The speaker sheet, whose `role` overrides the inferred roles.

    Returns
    -------
    DataFrame
        A row per conversation and speaker, with the columns described in docs/influence.md.
    """
    turns, participants = corpus.turns, Participants(corpus.turns)
    words, is_first = turns["words"].to_numpy(float), ~turns["conversation"].duplicated().to_numpy()
    counts = {"word_uptake": events.count_word_adoptions(corpus, participants.turn_rows)}
    if agreement is not None:
        counts["agreement_drawn"] = events.count_agreements(turns, agreement)
        counts["proposal_uptake"] = counts["agreement_drawn"] * events.find_proposals(turns)

    # A replicate combines one draw of the shifts with one Bayesian bootstrap of the turns.
    rng, mean_uptake = np.random.default_rng(0), np.zeros(len(turns))
    replicates = np.empty((2, REPLICATE_COUNT, len(participants.index)), dtype=np.float32)
    for index in range(REPLICATE_COUNT):
        shifts = turn_shifts[index * len(turn_shifts) // REPLICATE_COUNT]
        uptake = events.compute_topic_uptake(shifts, is_first, participants.turn_rows, words)
        mean_uptake += uptake / REPLICATE_COUNT
        draw = counts | {"shift_share": shifts, "uptake": uptake}
        scores = _compute_scores(participants, draw, words, rng.standard_exponential(len(turns)))
        replicates[:, index] = scores["influence"], scores["influence_beyond_talk"]

    counts |= {"shift_share": turn_shifts.mean(axis=0), "uptake": mean_uptake}
    scores = _compute_scores(participants, counts, words, np.ones(len(turns)))
    table = compute_paper_measures(turns, turn_shifts, tendencies)
    table = table.assign(
        **{name: scores.get(name, np.nan) for name in WEIGHTS if name not in table}
    )
    for name, values in zip(("influence", "influence_beyond_talk"), replicates, strict=True):
        low, high = np.quantile(values, [0.05, 0.95], axis=0)
        table[name] = scores[name]
        table[f"{name}_low"] = np.minimum(low, scores[name])
        table[f"{name}_high"] = np.maximum(high, scores[name])
    table["influence_without_floor"] = scores["influence_without_floor"]
    roles = infer_roles(turns, speakers).set_index(["conversation", "speaker"])["role"]
    table["role"] = roles.reindex(participants.index).to_numpy()
    by_role = table.groupby(["conversation", "role"])["influence"]
    return table.assign(rank_in_role=by_role.rank(method="min", ascending=False).astype(int))


def _compute_scores(
    participants: Participants, counts: dict[str, NDArray], words: Floats, turn_weights: Floats
) -> dict[str, Floats]:
    """Return the components and the scores, from per-turn event `counts` by component."""
    floor = participants.compute_shares(participants.sum_turns(turn_weights * words))
    scores, beyond_talk = {"floor": floor}, np.zeros(len(floor))
    for name, values in counts.items():
        totals = participants.sum_turns(turn_weights * values)
        scores[name] = participants.compute_shares(totals)
        event_count = participants.sum_conversations(totals)
        reliability = event_count / (event_count + HALF_WEIGHT_EVENTS)
        beyond_talk += WEIGHTS[name] * reliability * (scores[name] - floor)
    without_floor = np.average(
        [scores[name] for name in counts], axis=0, weights=[WEIGHTS[name] for name in counts]
    )
    return scores | {
        "influence": floor + beyond_talk,
        "influence_beyond_talk": beyond_talk,
        "influence_without_floor": without_floor,
    }
