"""Galley et al.'s two maximum entropy models: the addressee ranker and the tagger."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax

from sits.agreement.arrays import FloatArray, IntArray, take_or_default
from sits.agreement.candidates import Candidates
from sits.agreement.features.addressee import FEATURE_GROUPS, extract_galley_features
from sits.agreement.features.encoding import Feature, encode_bag, encode_category, encode_number
from sits.agreement.features.language_models import (
    LanguageModels,
    compute_out_of_fold_log_perplexity,
)
from sits.agreement.features.spurt import (
    extract_durational_features,
    extract_lexical_features,
    extract_structural_features,
)
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.dependencies import CONTEXTS, find_context_links, run_beam_search
from sits.agreement.models.fitting import TrainingSet, fit_maxent, fit_maxent_with_selection
from sits.agreement.models.scorer import Scorer
from sits.agreement.settings import GalleySettings
from sits.agreement.spurts import Spurts
from sits.agreement.tags import LABELS, OTHER

MIN_FEATURE_COUNT = 10
RANKER_PRIOR_VARIANCE = 0.1
TAGGER_PRIOR_VARIANCE = 0.5
UNSMOOTHED_PRIOR_VARIANCE = 100.0  # Only keeps the weights finite


@dataclass(frozen=True)
class Ranker:
    """The addressee ranker: a softmax over candidates."""

    scorer: Scorer
    groups: tuple[str, ...]
    look_ahead: bool

    @classmethod
    def fit(
        cls,
        train: LabelledSpurts,
        settings: GalleySettings,
        groups: tuple[str, ...] = FEATURE_GROUPS,
        look_ahead: bool = True,
        prior_variance: float = RANKER_PRIOR_VARIANCE,
        select_features: bool = False,
    ) -> Self:
        """Fit on the second parts in `train`. See `extract_galley_features` for the features."""
        candidates, targets = train.build_ranking_cases()
        features = extract_galley_features(candidates, groups, look_ahead)
        option_mask = candidates.indices >= 0
        data = TrainingSet.for_ranking(features, option_mask, targets, MIN_FEATURE_COUNT)
        fit_model = fit_maxent_with_selection if select_features else fit_maxent
        return cls(fit_model(data, prior_variance, settings.iterations), groups, look_ahead)

    def predict(self, candidates: Candidates) -> IntArray:
        """Return the index of the spurt that each query responds to, or -1."""
        features = extract_galley_features(candidates, self.groups, self.look_ahead)
        return candidates.select_best(self.scorer.compute_scores(features, candidates.pair_count))


@dataclass(frozen=True)
class TaggerInputs:
    """The tagger's inputs, which contain no reference label.

    Attributes
    ----------
    spurts : Spurts
    antecedents : int array of shape (n_spurts,)
        The ranker's predictions.
    log_perplexity : float array of shape (n_spurts, n_tags)
    """

    spurts: Spurts
    antecedents: IntArray
    log_perplexity: FloatArray

    @classmethod
    def for_prediction(cls, spurts: Spurts, ranker: Ranker, models: LanguageModels) -> Self:
        """Build the inputs of spurts that `models` were not fitted on."""
        antecedents = ranker.predict(Candidates.from_spurts(spurts))
        return cls(spurts, antecedents, models.compute_log_perplexity(spurts.tokens))

    @classmethod
    def for_training(cls, train: LabelledSpurts, ranker: Ranker) -> Self:
        """Build the inputs of training spurts, with out-of-fold perplexities."""
        spurts = train.spurts
        log_perplexity = compute_out_of_fold_log_perplexity(
            spurts.tokens, train.tags, spurts.conversation_ids
        )
        return cls(spurts, ranker.predict(Candidates.from_spurts(spurts)), log_perplexity)

    def extract_features(self, groups: tuple[str, ...]) -> Iterator[Feature]:
        """Yield the features of Table 3 that belong to `groups`."""
        if "structural" in groups:
            yield from extract_structural_features(self.spurts, self.antecedents)
        if "durational" in groups:
            yield from extract_durational_features(self.spurts)
        if "lexical" in groups:
            yield from extract_lexical_features(self.spurts)
            # Only the differences between a spurt's perplexities discriminate between tags.
            centred = self.log_perplexity - self.log_perplexity.mean(axis=1, keepdims=True)
            for label, column in zip(LABELS, centred.T, strict=True):
                yield encode_number(f"perplexity {label}", column, unit=0.3)
                yield encode_bag(f"log perplexity {label}", self.spurts.indices, 0, column / 2)

    def find_links(self, window: int) -> IntArray:
        """Return `find_context_links` for the predicted addressees."""
        spurts = self.spurts
        previous = spurts.get_neighbours(-1)
        addressee_ids = spurts.get_speaker_ids(self.antecedents)
        return find_context_links(previous, spurts.speaker_ids, addressee_ids, window)


@dataclass(frozen=True)
class Tagger:
    """The tagger: a classifier on local features and, optionally, five context tags."""

    scorer: Scorer
    groups: tuple[str, ...]
    use_dependencies: bool
    settings: GalleySettings

    @classmethod
    def fit(
        cls,
        inputs: TaggerInputs,
        tags: IntArray,
        settings: GalleySettings,
        groups: tuple[str, ...] = FEATURE_GROUPS,
        use_dependencies: bool = True,
    ) -> Self:
        """Fit by logistic regression, using the reference `tags` as context tags."""
        features = list(inputs.extract_features(groups))
        if use_dependencies:
            features += _encode_context_tags(tags, inputs.find_links(settings.window))
        data = TrainingSet.for_classification(features, tags, len(LABELS), MIN_FEATURE_COUNT)
        scorer = fit_maxent(data, TAGGER_PRIOR_VARIANCE, settings.iterations)
        return cls(scorer, groups, use_dependencies, settings)

    def predict(self, inputs: TaggerInputs) -> tuple[IntArray, FloatArray]:
        """Decode the tag sequence.

        Returns
        -------
        tags : int array of shape (n_spurts,)
        log_probabilities : float array of shape (n_spurts, n_tags)
            Conditional on the decoded tags of the earlier spurts.
        """
        compute_scores = self.scorer.compute_scores
        spurt_count = len(inputs.spurts)
        local = compute_scores(inputs.extract_features(self.groups), spurt_count).astype(float)
        if not self.use_dependencies:
            return local.argmax(axis=1), log_softmax(local, axis=1)
        all_tags = np.arange(len(LABELS))
        weights = np.array(
            [compute_scores([encode_category(name, all_tags)], len(LABELS)) for name in CONTEXTS],
            float,
        )
        links = inputs.find_links(self.settings.window)
        meetings = np.split(inputs.spurts.indices, np.flatnonzero(links[:, 0] < 0)[1:])
        tags = np.concatenate(
            [
                run_beam_search(local[rows], weights, links[rows] - rows[0], self.settings.beam)
                for rows in meetings
            ]
        )
        context_scores = compute_scores(_encode_context_tags(tags, links), spurt_count)
        return tags, log_softmax(local + context_scores, axis=1)


def _encode_context_tags(tags: IntArray, links: IntArray) -> list[Feature]:
    context_tags = take_or_default(tags, links, OTHER)
    columns = np.where(context_tags >= 0, context_tags, OTHER).T
    return list(map(encode_category, CONTEXTS, columns, strict=True))
