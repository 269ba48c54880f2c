"""Training of the packaged models.

The networks' hyperparameters were chosen on MRDA's validation split, the reply model's on half of
each forum corpus, and the moderated calibrator's by cross-validation on its training turns.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from sits.agreement.arrays import FloatArray, IntArray
from sits.agreement.batches import Batch, Genre, iterate_batches
from sits.agreement.features import addressee, spurt
from sits.agreement.features.encoding import Feature, encode_bag
from sits.agreement.features.reply import extract_answer_features, extract_reply_features
from sits.agreement.gold import LabelledSpurts
from sits.agreement.labelled import (
    FORUM_CORPORA,
    match_turn_labels,
    read_reply_pairs,
    read_turn_labels,
)
from sits.agreement.models.fitting import TrainingSet, fit_network
from sits.agreement.models.networks import Networks, get_model_file_name
from sits.agreement.models.scorer import Scorer
from sits.agreement.models.stance import Calibrator, StanceModel
from sits.agreement.models.thresholds import tune_class_offsets
from sits.agreement.predict import CALIBRATED_TAGS, CalibratorInputs, predict_antecedents
from sits.agreement.tags import AGREE, DISAGREE, LABELS, OTHER

REPLY_PENALTY, ANSWER_PENALTY, CALIBRATOR_PENALTY = 6.0, 3.0, 10.0  # L2
MEETING_PAIR_WEIGHT = 0.3  # In the reply model, relative to a forum pair
MODERATED_TURN_WEIGHT = 10.0  # In the answer model, relative to a pair
MODERATED_CLASS_OFFSETS = (0.4, 0.4, 0.0, 0.0)  # In the order of LABELS
# Model-labelled stances, as (tag, is_answer).
_STANCES = {
    "agree": (AGREE, False),
    "disagree": (DISAGREE, False),
    "yes": (AGREE, True),
    "no": (DISAGREE, True),
    "other": (OTHER, False),
}


def train_networks(utterances: pd.DataFrame, timed: bool) -> Networks:
    """Train the addressee ranker and the tagger.

    Parameters
    ----------
    utterances : DataFrame
        The corpus `icsi-all`. Only the rows whose `split` is "train" are read.
    timed : bool
        Whether to train on spurts with timing features, or on turns without.
    """
    train = LabelledSpurts.from_utterances(utterances[utterances["split"] == "train"], timed)
    candidates, targets = train.build_ranking_cases()
    features = addressee.extract_network_features(candidates)
    data = TrainingSet.for_ranking(features, candidates.indices >= 0, targets, min_count=10)
    ranker = fit_network(data, unit_count=32, epoch_count=6, learning_rate=0.05, dropout_rate=0.2)

    antecedents = predict_antecedents(ranker, train.spurts)
    features = spurt.extract_network_features(train.spurts, *antecedents)
    data = TrainingSet.for_classification(features, train.tags, len(LABELS), min_count=20)
    tagger = fit_network(data, unit_count=48, epoch_count=8, learning_rate=0.03, dropout_rate=0.35)
    return Networks(ranker, tagger)


def train_stance_model(
    mrda: pd.DataFrame,
    moderated: Mapping[str, pd.DataFrame],
    tables: Mapping[str, Path],
    networks_directory: Path,
) -> StanceModel:
    """Train the reply and answer models and each genre's calibrator.

    Parameters
    ----------
    mrda : DataFrame
        The corpus `icsi-all`. Only the rows whose `split` is "val" are read.
    moderated : mapping of DataFrame
        The utterances of the corpora `debates`, `primaries` and `committees`, by name.
    tables : mapping of Path
        See `read_reply_pairs`.
    networks_directory : Path
        Holds the results of `train_networks`, named by `get_model_file_name`.
    """
    pairs = read_reply_pairs(tables)
    reply_model = fit_reply_model(pairs)
    networks = {
        timed: Networks.load(networks_directory / get_model_file_name(timed))
        for timed in (True, False)
    }
    calibrators = {Genre.THREAD: _fit_thread_calibrator(pairs)}
    for genre, timed in {Genre.TIMED_MEETING: True, Genre.MEETING: False}.items():
        gold = LabelledSpurts.from_utterances(mrda[mrda["split"] == "val"], timed)
        inputs = CalibratorInputs.from_batch(
            Batch.from_meetings(gold.spurts), networks[timed], reply_model
        )
        weights = _fit_softmax(inputs.matrix, gold.tags)
        log_probabilities = np.log(inputs.compute_probabilities(weights).clip(1e-12))
        calibrators[genre] = Calibrator(weights, tune_class_offsets(log_probabilities, gold.tags))
    matrix, turns = build_moderated_cases(moderated, networks[False], reply_model)
    weights = _fit_softmax(matrix, turns["tag"].to_numpy())
    calibrators[Genre.MODERATED] = Calibrator(weights, np.array(MODERATED_CLASS_OFFSETS))
    cases = pd.concat([pairs.assign(follows_moderator=False), turns.assign(corpus="moderated")])
    answer_model = _fit_answer_model(cases)
    return StanceModel(reply_model, answer_model, calibrators)


def fit_reply_model(pairs: pd.DataFrame) -> Scorer:
    """Fit `StanceModel.reply` on the rows of `read_reply_pairs` that are not answers."""
    pairs = pairs[~pairs["is_answer"] & ~pairs["is_subsampled_out"]]
    tags, is_forum = pairs["tag"].to_numpy(), pairs["corpus"].isin(FORUM_CORPORA).to_numpy()
    features = extract_reply_features(pairs["reply"].tolist(), pairs["parent"].tolist())
    # Corpus intercepts absorb the differences in class priors. Prediction omits them.
    intercepts = encode_bag("corpus", np.arange(len(pairs)), pd.factorize(pairs["corpus"])[0], 3.0)
    weights = np.where(is_forum, 1.0, MEETING_PAIR_WEIGHT)
    tasks = [(tags == AGREE, weights * (tags != OTHER)), (tags != OTHER, weights * is_forum)]
    return _fit_binary_models([*features, intercepts], tasks, REPLY_PENALTY)


def build_moderated_cases(
    corpora: Mapping[str, pd.DataFrame], networks: Networks, reply_model: Scorer
) -> tuple[FloatArray, pd.DataFrame]:
    """Return the calibrator inputs of the model-labelled training turns, and a row per turn.

    The columns are `conversation, reply, parent, tag, is_answer, follows_moderator`.
    """
    labels = read_turn_labels("moderated_stances.csv")
    matrices, tables = [], []
    for name, utterances in corpora.items():
        corpus_labels = labels[labels["corpus"] == name]
        selected = utterances[utterances["conversation"].isin(corpus_labels["conversation"])]
        for batch in iterate_batches(selected):
            if batch.genre is not Genre.MODERATED:
                continue
            inputs = CalibratorInputs.from_batch(batch, networks, reply_model)
            matched = match_turn_labels(corpus_labels, batch.spurts.table)
            rows = matched["row"].to_numpy()
            matrices.append(inputs.matrix[rows])
            table = pd.DataFrame(
                [_STANCES[stance] for stance in matched["stance"]], columns=["tag", "is_answer"]
            )
            table["conversation"] = matched["conversation"].to_numpy()
            table["reply"] = batch.get_texts(rows)
            table["parent"] = batch.get_texts(inputs.antecedents[rows])
            table["follows_moderator"] = ~batch.is_participant[inputs.antecedents[rows]]
            tables.append(table)
    return np.vstack(matrices), pd.concat(tables, ignore_index=True)


def _fit_thread_calibrator(pairs: pd.DataFrame) -> Calibrator:
    """Fit on each forum corpus as scored without it, so that probabilities suit a new forum."""
    scores, tags = [], []
    for corpus in FORUM_CORPORA:
        held_out = pairs[pairs["corpus"] == corpus]
        features = extract_reply_features(held_out["reply"].tolist(), held_out["parent"].tolist())
        model = fit_reply_model(pairs[pairs["corpus"] != corpus])
        scores.append(model.compute_scores(features, len(held_out)))
        tags.append(held_out["tag"].to_numpy())
    fitted = _fit_softmax(np.vstack(scores), np.concatenate(tags))
    return Calibrator(fitted, np.zeros(len(LABELS)))


def _fit_answer_model(pairs: pd.DataFrame) -> Scorer:
    pairs = pairs[pairs["tag"] != OTHER]
    follows_moderator = pairs["follows_moderator"].to_numpy(bool)
    replies, parents = pairs["reply"].tolist(), pairs["parent"].tolist()
    features = extract_answer_features(replies, parents, follows_moderator)
    weights = np.where(pairs["corpus"] == "moderated", MODERATED_TURN_WEIGHT, 1.0)
    return _fit_binary_models(features, [(pairs["is_answer"].to_numpy(), weights)], ANSWER_PENALTY)


def _fit_binary_models(
    features: Iterable[Feature], tasks: list[tuple[NDArray, FloatArray]], penalty: float
) -> Scorer:
    """Fit one logistic regression without intercept per (targets, sample weights) in `tasks`."""
    data = TrainingSet.for_classification(features, tasks[0][0].astype(int), 2, min_count=3)
    regression = LogisticRegression(alpha=penalty, fit_intercept=False, max_iter=1000)
    columns = [
        regression.fit(data.matrix[weights > 0], targets[weights > 0], weights[weights > 0]).coef_[
            0
        ]
        for targets, weights in tasks
    ]
    return Scorer(data.keys, np.column_stack(columns).astype(np.float16))


def _fit_softmax(matrix: NDArray, tags: IntArray) -> FloatArray:
    """Fit `Calibrator.weights` on the rows whose tag is in CALIBRATED_TAGS."""
    rows = np.isin(tags, CALIBRATED_TAGS)
    model = LogisticRegression(alpha=CALIBRATOR_PENALTY, max_iter=1000).fit(
        matrix[rows], tags[rows]
    )
    return np.vstack([model.coef_.T, model.intercept_])
