"""Prediction of antecedents and tags.

A spurt's antecedent is the spurt that it responds to; its speaker is the addressee.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, log_softmax, softmax

from sits.agreement.arrays import BoolArray, FloatArray, IntArray, take_or_default
from sits.agreement.batches import UNKNOWN_PARENT, Batch, Genre
from sits.agreement.candidates import Candidates
from sits.agreement.features import addressee, spurt
from sits.agreement.features.moderated import extract_moderated_features
from sits.agreement.features.reply import extract_answer_features, extract_reply_features
from sits.agreement.features.statements import find_statement
from sits.agreement.models.networks import Networks
from sits.agreement.models.scorer import Scorer
from sits.agreement.models.stance import StanceModel
from sits.agreement.spurts import Spurts
from sits.agreement.tags import AGREE, BACKCHANNEL, DISAGREE, LABELS, OTHER

CALIBRATED_TAGS = [AGREE, DISAGREE, OTHER]
# Mixture weight of an explicit stance in speech, whose training data has few.
STATEMENT_WEIGHT = 0.6
MIN_LONG_TURN_WORDS = 12  # Geometric mean over a conversation; MRDA's meetings are far below it
# "I disagree", and a yes or no to "Do you agree?", are stances although they follow a question.
_AGREEMENT_VERB = re.compile(r"\b(?:dis)?agreed?\b", re.IGNORECASE)
_AGREEMENT_QUESTION = re.compile(r"\b(?:dis)?agree\b(?:[^.?]|(?<=Mr)\.)*\?\s*$", re.IGNORECASE)


def predict_antecedents(
    ranker: Scorer, spurts: Spurts, queries: IntArray | None = None
) -> tuple[IntArray, FloatArray]:
    """Predict the antecedent of the spurts at `queries`, by default of all.

    Returns
    -------
    antecedents : int array of shape (n_queries,)
        The addressee's latest spurt, or -1 if no other speaker has spoken.
    probabilities : float array of shape (n_queries,)
    """
    candidates = Candidates.from_spurts(spurts, queries)
    features = addressee.extract_network_features(candidates)
    scores = ranker.compute_scores(features, candidates.pair_count)
    return candidates.select_best(scores), candidates.compute_probabilities(scores).max(axis=1)


@dataclass(frozen=True)
class CalibratorInputs:
    """The outputs of the networks and of the reply model on one batch.

    Attributes
    ----------
    batch : Batch
    antecedents : int array of shape (n_spurts,)
        Given by `reply_to`; else the previous turn if moderated; else the ranker's choice.
    matrix : float array of shape (n_spurts, n_inputs)
        The first two columns are the reply model's log odds.
    backchannel_probabilities : float array of shape (n_spurts,)
    """

    batch: Batch
    antecedents: IntArray
    matrix: FloatArray
    backchannel_probabilities: FloatArray

    @classmethod
    def from_batch(cls, batch: Batch, networks: Networks, reply_model: Scorer) -> Self:
        """Run `networks` and `reply_model`, which is `StanceModel.reply`, on `batch`."""
        spurts = batch.spurts
        antecedents, confidences = batch.parents, np.ones(len(spurts))
        is_unknown = antecedents == UNKNOWN_PARENT
        if batch.genre is Genre.MODERATED:
            previous = Candidates.from_spurts(spurts).indices[:, 0]
            antecedents = np.where(is_unknown, previous, antecedents)
        elif is_unknown.any():
            ranked, probabilities = predict_antecedents(networks.ranker, spurts)
            antecedents = np.where(is_unknown, ranked, antecedents)
            confidences = np.where(is_unknown, probabilities, 1)
        features = spurt.extract_network_features(spurts, antecedents, confidences)
        scores = networks.tagger.compute_scores(features, len(spurts)).astype(float)
        network_odds = scores[:, [AGREE, DISAGREE]] - scores[:, [OTHER]]
        features = extract_reply_features(batch.texts, batch.get_texts(antecedents))
        reply_odds = reply_model.compute_scores(features, len(spurts)).astype(float)
        if batch.genre is Genre.THREAD:
            columns = [reply_odds]
        elif batch.genre is Genre.MODERATED:
            columns = [
                reply_odds,
                network_odds,
                extract_moderated_features(batch, reply_odds[:, 0]),
            ]
        else:
            log_lengths = np.log1p(spurts.tokens.lengths)[:, None]
            columns = [reply_odds, network_odds, reply_odds * log_lengths, log_lengths]
        backchannel = np.exp(log_softmax(scores, axis=1)[:, BACKCHANNEL])
        return cls(batch, antecedents, np.hstack(columns), backchannel)

    def compute_probabilities(self, weights: FloatArray) -> FloatArray:
        """Apply `Calibrator.weights`, and return probabilities of shape (n_spurts, n_tags)."""
        probabilities = np.empty((len(self.matrix), len(LABELS)))
        probabilities[:, BACKCHANNEL] = self.backchannel_probabilities
        conditional = softmax(self.matrix @ weights[:-1] + weights[-1], axis=1)
        probabilities[:, CALIBRATED_TAGS] = conditional * (1 - probabilities[:, [BACKCHANNEL]])
        one_hot = np.eye(len(LABELS))
        if self.batch.genre is not Genre.THREAD:
            stances = np.array([find_statement(text)[0] for text in self.batch.texts])
            rows = stances != OTHER
            probabilities[rows] += STATEMENT_WEIGHT * (one_hot[stances[rows]] - probabilities[rows])
        is_unscored = (self.batch.spurts.tokens.lengths == 0) | (self.antecedents < 0)
        probabilities[is_unscored] = one_hot[OTHER]
        return probabilities


@dataclass(frozen=True)
class Predictions:
    """Predictions for one batch. AGREE and DISAGREE include answers of yes and no.

    Attributes
    ----------
    antecedents, tags : int arrays of shape (n_spurts,)
    probabilities : float array of shape (n_spurts, n_tags)
    answer_probabilities : float array of shape (n_spurts,)
        The probability of an answer to a question, given the tag AGREE or DISAGREE.
    """

    antecedents: IntArray
    tags: IntArray
    probabilities: FloatArray
    answer_probabilities: FloatArray


def predict_tags(batch: Batch, networks: Networks, model: StanceModel) -> Predictions:
    """Tag `batch`. `networks` are the timed ones if its spurts are timed."""
    inputs = CalibratorInputs.from_batch(batch, networks, model.reply)
    calibrator = model.calibrators[batch.genre]
    probabilities = inputs.compute_probabilities(calibrator.weights)
    offsets = np.tile(calibrator.class_offsets, (len(probabilities), 1))
    if batch.genre is Genre.MEETING:
        # Long untimed turns may be speech or posts without `reply_to`, so average both genres.
        rows = _has_long_turns(batch.spurts)
        as_thread = replace(
            inputs, batch=replace(batch, genre=Genre.THREAD), matrix=inputs.matrix[:, :2]
        )
        thread_probabilities = as_thread.compute_probabilities(
            model.calibrators[Genre.THREAD].weights
        )
        probabilities[rows] = (probabilities[rows] + thread_probabilities[rows]) / 2
        offsets[rows] = 0
    tags = (probabilities * np.exp(offsets)).argmax(axis=1)
    answer_probabilities = _predict_answers(batch, inputs.antecedents, model.answer)
    return Predictions(inputs.antecedents, tags, probabilities, answer_probabilities)


def _has_long_turns(spurts: Spurts) -> BoolArray:
    """Return per spurt whether its conversation's turns average MIN_LONG_TURN_WORDS or more."""
    log_lengths, ids = np.log(spurts.tokens.lengths.clip(1)), spurts.conversation_ids
    return (np.bincount(ids, log_lengths) / np.bincount(ids))[ids] >= np.log(MIN_LONG_TURN_WORDS)


def _predict_answers(batch: Batch, antecedents: IntArray, model: Scorer) -> FloatArray:
    parents = batch.get_texts(antecedents)
    follows_moderator = ~take_or_default(batch.is_participant, antecedents, True)
    features = extract_answer_features(batch.texts, parents, follows_moderator)
    log_odds = model.compute_scores(features, len(parents))[:, 0].astype(float)
    is_stance = [
        bool(_AGREEMENT_VERB.search(reply, 0, 60) or _AGREEMENT_QUESTION.search(parent[-300:]))
        for reply, parent in zip(batch.texts, parents, strict=True)
    ]
    return np.where(is_stance, 0.0, expit(log_odds))
