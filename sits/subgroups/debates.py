"""Subgroups in spoken debates: two teams, or one side per speaker.

The constants were chosen on the tuning halves that benchmarks/subgroups_speech.py defines.
"""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sits.subgroups.block_model.decoding import decode_partition
from sits.subgroups.block_model.graph import Graph
from sits.subgroups.block_model.grouping import MIN_SPOKEN_CONFIDENCE, Grouping
from sits.subgroups.block_model.interaction_models import InteractionModel
from sits.subgroups.block_model.posterior import PartitionPosterior, infer_partition
from sits.subgroups.debate_features import DebateFeatures
from sits.subgroups.settings import SubgroupSettings

MIN_DEBATE_PROBABILITY = 0.5
_ASSORTATIVITY = -1.5  # Log ratio of the contact rates within and across teams
_ALLIANCE_WEIGHT, _VOTE_WEIGHT = 1.5, 1.5
_BALANCE_WEIGHT = 8.0  # Divided by the speaker count, it is subtracted per pair within a team
_MAX_TEAM_LOG_BAYES_FACTOR = 3.0  # Duels between rivals also look like a cut, so it is capped
_MAX_DEBATERS = 100  # Only the speakers with the most words are grouped
_MIN_DEBATER_WORD_RATIO = 0.25  # Of the participants' word-weighted mean word count
_MAX_RIVALS_TEAM_PROBABILITY = 0.3  # From here to 0.5, neither teams nor rivals are reported
_MAX_MENTION_RATE = 4.0  # Higher rates occur in short chats and are no further evidence
_MAX_CONFIDENCE = 0.97


def estimate_debate_probability(features: DebateFeatures) -> float:
    """Return the probability that the conversation is a contest between its participants."""
    # Without a moderator, "the other side" is usually meant literally.
    vocabulary_rate = features.contest_rate + features.is_moderated * min(features.team_rate, 1)
    log_odds = (
        2.0 * math.log(vocabulary_rate + 0.2)
        + 2.5 * math.log(min(features.mention_rate, _MAX_MENTION_RATE) + 0.3)
        + 2.0 * math.log(2 * features.disagreement_share)
        + (1.25 if features.is_moderated else -0.75)
    )
    return float(expit(log_odds))


def group_debate(features: DebateFeatures, settings: SubgroupSettings) -> Grouping:
    """Divide the participants of a debate into two teams, or give each a side of their own.

    Parameters
    ----------
    features : DebateFeatures
    settings : SubgroupSettings

    Returns
    -------
    Grouping
        Nobody is assigned if there are no teams and more than `settings.max_sides` speakers.
    """
    speaker_count, is_debater = len(features.votes), _select_debaters(features)
    count, probability = int(is_debater.sum()), estimate_debate_probability(features)
    labels, marginals, team_probability = np.arange(count), np.ones(count), 0.0
    if count > 2:
        posterior = infer_teams(features, is_debater, settings.seed)
        team_probability = _estimate_team_probability(features, count, posterior.log_evidence)
        if team_probability > 0.5:
            labels, table = decode_partition(posterior.draws, posterior.weights)
            marginals = table[np.arange(count), labels]
    probability *= max(team_probability, 1 - team_probability)
    is_decided = not _MAX_RIVALS_TEAM_PROBABILITY < team_probability <= 0.5
    is_assigned = is_decided & (marginals >= MIN_SPOKEN_CONFIDENCE)
    if len(set(labels[is_assigned])) not in range(2, settings.max_sides + 1):
        return Grouping.create_unassigned(speaker_count, np.nan)
    grouping = Grouping.create_unassigned(speaker_count, probability)
    grouping.labels[is_debater] = np.where(is_assigned, labels, -1)
    grouping.confidence[is_debater] = is_assigned * _MAX_CONFIDENCE * probability * marginals
    return grouping


def _select_debaters(features: DebateFeatures) -> NDArray[np.bool_]:
    """Return a mask of the participants who have contacts and a substantial share of the words."""
    speakers = np.arange(len(features.word_counts))
    words = features.word_counts * np.isin(speakers, list(features.contacts))
    is_major = words * words.sum() >= _MIN_DEBATER_WORD_RATIO * (words @ words)
    return is_major & np.isin(speakers, np.argsort(-words, kind="stable")[:_MAX_DEBATERS])


def infer_teams(
    features: DebateFeatures, is_debater: NDArray[np.bool_], seed: int
) -> PartitionPosterior:
    """Return the block model's posterior over two teams of the speakers in `is_debater`.

    Its `log_evidence` is relative to a model without teams.
    """
    count = int(is_debater.sum())
    pairs = list(combinations(np.flatnonzero(is_debater).tolist(), 2))
    contacts = np.array([features.contacts.get(pair, 0) for pair in pairs], dtype=float)
    graph = Graph.from_replies(count, np.column_stack(np.triu_indices(count, 1)), contacts)
    couplings = _ALLIANCE_WEIGHT * np.sqrt([features.alliances[pair] for pair in pairs])
    couplings -= _BALANCE_WEIGHT / count
    offset = _BALANCE_WEIGHT / count * (count // 2) * ((count - 1) // 2)  # Zero for equal teams
    model = InteractionModel(True, couplings, offset, _ASSORTATIVITY, np.zeros(2))
    biases = _VOTE_WEIGHT * np.sqrt(features.votes[is_debater]) @ [1, -1]
    posterior = infer_partition(graph, [model], range(2, 3), biases, seed)
    return replace(posterior, log_evidence=posterior.log_evidence - biases.sum() / 2)


def _estimate_team_probability(features: DebateFeatures, count: int, log_evidence: float) -> float:
    size_log_odds = 1.0 if count in (4, 6) else -1.5
    limit = _MAX_TEAM_LOG_BAYES_FACTOR
    vocabulary_log_odds = 2.0 * math.log((features.team_rate + 0.1) / 0.5)
    return float(expit(size_log_odds + vocabulary_log_odds + np.clip(log_evidence, -limit, limit)))
