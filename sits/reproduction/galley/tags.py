"""Tables 6 and 7, and the F1 of each tag, which the paper does not give."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from sits.agreement.arrays import FloatArray, IntArray
from sits.agreement.batches import Batch
from sits.agreement.features.addressee import FEATURE_GROUPS
from sits.agreement.features.encoding import Feature, combine_hashes, encode_bag, encode_number
from sits.agreement.features.language_models import LanguageModels
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.fitting import TrainingSet, fit_maxent
from sits.agreement.models.maxent import Ranker, Tagger, TaggerInputs
from sits.agreement.models.networks import load_packaged_networks
from sits.agreement.models.stance import load_packaged_stance_model
from sits.agreement.models.thresholds import compute_f1, count_confusions, tune_class_offsets
from sits.agreement.predict import predict_tags
from sits.agreement.settings import GalleySettings
from sits.agreement.spurts import Spurts
from sits.agreement.tags import BACKCHANNEL, LABELS, OTHER
from sits.reproduction.galley.statistics import BootstrapStatistic, build_claim
from sits.reproduction.results import PaperResults, Table

FEATURE_SETS = {
    "lexical": ("lexical",),
    "structural + durational": FEATURE_GROUPS[:2],
    "all": FEATURE_GROUPS,
}
# Accuracy by features and whether label dependencies are used.
PUBLISHED_TABLE_6 = {
    ("lexical", False): 0.8495,
    ("structural + durational", False): 0.7123,
    ("all", False): 0.8562,
    ("all", True): 0.8692,
}
PUBLISHED_TABLE_7 = {
    ("lexical", False): 0.8262,
    ("lexical", True): 0.8354,
    ("structural + durational", False): 0.5886,
    ("structural + durational", True): 0.6210,
    ("all", False): 0.8311,
    ("all", True): 0.8407,
}
MAJORITY, WORD_REGRESSION = "always other", "logistic regression on words and length"
TUNED_REGRESSION = "the same, tuned thresholds"


@dataclass(frozen=True)
class TagScores:
    """Confusion counts of shape (n_meetings, n_tags, n_tags): meeting, expected, predicted."""

    counts: IntArray

    @classmethod
    def from_predictions(cls, gold: LabelledSpurts, predicted: IntArray) -> Self:
        meeting_ids = gold.spurts.conversation_ids
        masks = [
            (meeting_ids == meeting_id) & (gold.tags >= 0) for meeting_id in np.unique(meeting_ids)
        ]
        return cls(
            np.array(
                [count_confusions(gold.tags[mask], predicted[mask], len(LABELS)) for mask in masks]
            )
        )

    @property
    def accuracy(self) -> BootstrapStatistic:
        return BootstrapStatistic.from_counts(
            self.counts, lambda counts: np.einsum("rii->r", counts) / counts.sum(axis=(1, 2))
        )

    def compute_mean_f1(self, *tags: int) -> BootstrapStatistic:
        """Return the mean F1 over `tags`, by default over those in the reference."""
        selected = list(tags) or np.flatnonzero(self.counts.sum(axis=(0, 2)))
        return BootstrapStatistic.from_counts(
            self.counts, lambda counts: compute_f1(counts)[:, selected].mean(axis=1)
        )


def build_tag_results(
    meetings: dict[str, pd.DataFrame],
    splits: dict[str, LabelledSpurts],
    ranker: Ranker,
    settings: GalleySettings,
) -> PaperResults:
    """Build Tables 6 and 7, the F1 table and their claims.

    Parameters
    ----------
    meetings : dict of DataFrame
        Utterances by split: "train", "val" and "test".
    splits : dict of LabelledSpurts
        The timed spurts of `meetings`.
    ranker : Ranker
        Fitted on the training split.
    settings : GalleySettings
    """
    train, test = splits["train"], splits["test"]
    models = LanguageModels.fit(train.spurts.tokens, train.tags)
    train_inputs = TaggerInputs.for_training(train, ranker)
    validation_inputs, test_inputs = (
        TaggerInputs.for_prediction(splits[split].spurts, ranker, models)
        for split in ("val", "test")
    )

    def fit_taggers(tags: IntArray, variants: dict) -> dict[tuple[str, bool], Tagger]:
        return {
            key: Tagger.fit(train_inputs, tags, settings, FEATURE_SETS[key[0]], key[1])
            for key in variants
        }

    three_class_test = _merge_backchannels(test)
    taggers = fit_taggers(_merge_backchannels(train).tags, PUBLISHED_TABLE_6)
    three_class_scores = {
        key: TagScores.from_predictions(three_class_test, tagger.predict(test_inputs)[0])
        for key, tagger in taggers.items()
    }
    taggers = fit_taggers(train.tags, PUBLISHED_TABLE_7)
    four_class_scores = {
        key: TagScores.from_predictions(test, tagger.predict(test_inputs)[0])
        for key, tagger in taggers.items()
    }

    full_tagger = taggers["all", True]
    offsets = tune_class_offsets(full_tagger.predict(validation_inputs)[1], splits["val"].tags)
    spurt_scores = _score_baselines(splits, settings) | {
        "Galley et al.'s tagger": four_class_scores["all", True],
        "Galley et al.'s tagger, tuned thresholds": TagScores.from_predictions(
            test, (full_tagger.predict(test_inputs)[1] + offsets).argmax(axis=1)
        ),
        "packaged network": _score_packaged_networks(test),
        "packaged network, no punctuation": _score_packaged_networks(
            LabelledSpurts.from_utterances(_remove_punctuation(meetings["test"]))
        ),
    }
    by_unit = {"spurts": spurt_scores}
    for unit, timed in {"spurts without word times": True, "turns, text alone": False}.items():
        unit_splits = {
            split: LabelledSpurts.from_utterances(rows.drop(columns="word_times"), timed)
            for split, rows in meetings.items()
        }
        by_unit[unit] = _score_baselines(unit_splits, settings) | {
            "packaged network": _score_packaged_networks(unit_splits["test"])
        }

    meeting_count = test.spurts.conversation_ids.max() + 1
    source = (
        f"{(test.tags >= 0).sum():,} spurts of {meeting_count} test meetings,"
        " with predicted addressees and 95% intervals over meetings. Tags come from MRDA's dialogue"
        " acts and include plain yes and no, so figures do not compare with the published ones."
    )
    tables = [
        Table(
            "galley_table6",
            "Galley et al., Table 6: three tags",
            f"Backchannels count as other. {source} The paper cites 0.82 for Hillard et al. 2003.",
            _build_accuracy_table(three_class_test, three_class_scores, PUBLISHED_TABLE_6),
        ),
        Table(
            "galley_table7",
            "Galley et al., Table 7: four tags",
            f"One fixed split stands in for leaving each meeting out. {source}",
            _build_accuracy_table(test, four_class_scores, PUBLISHED_TABLE_7),
        ),
        Table(
            "agreement_f1",
            "Agreement: F1 of each tag",
            f"The first rows score the {source} The gain is over the tuned regression on the same"
            " units. Thresholds were tuned on the validation meetings.",
            _build_f1_table(by_unit),
        ),
    ]
    claims = [
        build_claim(
            table_name,
            f"Label dependencies improve the tagging of {name} classes.",
            "Gain in accuracy",
            scores["all", True].accuracy - scores["all", False].accuracy,
        )
        for table_name, name, scores in [
            ("Table 6", "three", three_class_scores),
            ("Table 7", "four", four_class_scores),
        ]
    ]
    lexical_gain = (
        four_class_scores["lexical", False].accuracy
        - four_class_scores["structural + durational", False].accuracy
    )
    statement = "Lexical features tag better than structural and durational ones."
    return PaperResults(
        tables, [*claims, build_claim("Table 7", statement, "Gain in accuracy", lexical_gain)]
    )


def _merge_backchannels(labelled: LabelledSpurts) -> LabelledSpurts:
    return replace(labelled, tags=np.where(labelled.tags == BACKCHANNEL, OTHER, labelled.tags))


def _remove_punctuation(utterances: pd.DataFrame) -> pd.DataFrame:
    return utterances.assign(text=utterances["text"].str.replace(r"[.?!]", "", regex=True))


def _score_majority_class(test: LabelledSpurts) -> TagScores:
    return TagScores.from_predictions(test, np.full_like(test.tags, OTHER))


def _score_packaged_networks(test: LabelledSpurts) -> TagScores:
    networks = load_packaged_networks(test.spurts.is_timed)
    batch = Batch.from_meetings(test.spurts)
    predictions = predict_tags(batch, networks, load_packaged_stance_model())
    return TagScores.from_predictions(test, predictions.tags)


def _score_baselines(
    splits: dict[str, LabelledSpurts], settings: GalleySettings
) -> dict[str, TagScores]:
    def extract_features(spurts: Spurts) -> list[Feature]:
        tokens = spurts.tokens
        # Binary word features outperform counts.
        is_first = ~pd.Index(combine_hashes(tokens.hashes, tokens.spurt_indices)).duplicated()
        return [
            encode_bag("word", tokens.spurt_indices[is_first], tokens.hashes[is_first]),
            encode_number("length", tokens.lengths),
        ]

    def predict_log_probabilities(spurts: Spurts) -> FloatArray:
        return log_softmax(model.compute_scores(extract_features(spurts), len(spurts)), axis=1)

    train, validation, test = splits["train"], splits["val"], splits["test"]
    data = TrainingSet.for_classification(
        extract_features(train.spurts), train.tags, len(LABELS), min_count=2
    )
    model = fit_maxent(data, prior_variance=1.0, max_iterations=settings.iterations)
    offsets, predicted = (
        tune_class_offsets(predict_log_probabilities(validation.spurts), validation.tags),
        predict_log_probabilities(test.spurts),
    )
    return {
        MAJORITY: _score_majority_class(test),
        WORD_REGRESSION: TagScores.from_predictions(test, predicted.argmax(axis=1)),
        TUNED_REGRESSION: TagScores.from_predictions(test, (predicted + offsets).argmax(axis=1)),
    }


def _build_accuracy_table(
    test: LabelledSpurts,
    scores: dict[tuple[str, bool], TagScores],
    published: dict[tuple[str, bool], float],
) -> pd.DataFrame:
    rows = [(MAJORITY, "", _score_majority_class(test), "")] + [
        (key[0], "with" if key[1] else "without", scores[key], f"{published_value:.3f}")
        for key, published_value in published.items()
    ]
    return pd.DataFrame(
        [
            (
                name,
                dependencies,
                f"{score.accuracy:.3f}",
                f"{score.compute_mean_f1():.3f}",
                published_text,
            )
            for name, dependencies, score, published_text in rows
        ],
        columns=["features", "dependencies", "accuracy", "macro-F1", "published accuracy"],
    )


def _build_f1_table(by_unit: dict[str, dict[str, TagScores]]) -> pd.DataFrame:
    baselines = {unit: row[TUNED_REGRESSION].compute_mean_f1() for unit, row in by_unit.items()}
    return pd.DataFrame(
        {"units": unit, "method": name}
        | {label: f"{scores.compute_mean_f1(tag):.2f}" for tag, label in enumerate(LABELS)}
        | {
            "macro-F1": f"{scores.compute_mean_f1():.3f}",
            "gain": f"{scores.compute_mean_f1() - baselines[unit]:+.3f}",
        }
        for unit, methods in by_unit.items()
        for name, scores in methods.items()
    )
