from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from sits.agreement.features.encoding import encode_bag
from sits.agreement.features.language_models import LanguageModels
from sits.agreement.features.spurt_tokens import SpurtTokens
from sits.agreement.gold import LabelledSpurts
from sits.agreement.models.dependencies import find_context_links, run_beam_search
from sits.agreement.models.fitting import (
    TrainingSet,
    fit_maxent,
    fit_maxent_with_selection,
    fit_network,
)
from sits.agreement.models.maxent import Ranker, Tagger, TaggerInputs
from sits.agreement.models.thresholds import compute_f1, count_confusions
from sits.agreement.settings import GalleySettings
from sits.agreement.spurts import build_timed_spurts
from sits.agreement.tags import OTHER


def encode_columns(matrix):
    return [
        encode_bag(str(i), np.arange(len(matrix)), 0, column) for i, column in enumerate(matrix.T)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_beam_search_matches_exhaustive_search(seed):
    rng, spurt_count = np.random.default_rng(seed), 4 + seed % 4
    local, weights = rng.normal(size=(spurt_count, 4)), 2 * rng.normal(size=(5, 4, 4))
    links = np.array([rng.integers(-1, index, size=5) for index in range(spurt_count)])
    paths = np.array(list(product(range(4), repeat=spurt_count)))
    total = np.zeros(len(paths))
    for index in range(spurt_count):
        scores = local[index] + sum(
            weights[k, paths[:, link] if link >= 0 else np.full(len(paths), OTHER)]
            for k, link in enumerate(links[index])
        )
        total += log_softmax(scores, axis=1)[np.arange(len(paths)), paths[:, index]]
    assert run_beam_search(local, weights, links).tolist() == paths[total.argmax()].tolist()


def test_find_context_links_matches_paper_definitions():
    a, b, x = range(3)
    speaker, addressee = np.array([(x, a), (b, a), (b, x), (x, a), (a, b), (b, a)]).T
    previous = np.arange(6) - 1
    assert find_context_links(previous, speaker, addressee, 10)[5].tolist() == [4, 1, 4, 0, 2]
    assert find_context_links(previous, speaker, addressee, 3)[5].tolist() == [4, -1, 4, -1, 2]


def test_fit_maxent_matches_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 5))
    y = (x @ rng.normal(size=(5, 4)) + rng.gumbel(size=(300, 4))).argmax(axis=1)
    actual = fit_maxent(
        TrainingSet.for_classification(encode_columns(x), y, 4, 1), 0.5, 200
    ).compute_scores(encode_columns(x), 300)
    reference = LogisticRegression(alpha=2, fit_intercept=False, tol=1e-8).fit(x, y)
    assert softmax(actual, axis=1) == pytest.approx(reference.predict_proba(x), abs=2e-3)
    predicted = actual.argmax(axis=1)
    assert compute_f1(count_confusions(y, predicted, 4)) == pytest.approx(
        f1_score(y, predicted, average=None)
    )


def test_feature_selection_recovers_generating_weights():
    rng = np.random.default_rng(0)
    option_mask = np.arange(4) < rng.integers(2, 5, size=(2000, 1))
    x = rng.normal(size=(option_mask.sum(), 80))
    utility = np.full(option_mask.shape, -np.inf)
    utility[option_mask] = 2 * x[:, 0] - x[:, 1] + rng.gumbel(size=len(x))
    data = TrainingSet.for_ranking(encode_columns(x), option_mask, utility.argmax(axis=1), 1)
    model = fit_maxent_with_selection(data, 10, 50, round_count=1)
    assert len(model.keys) == 50
    assert model.compute_scores(encode_columns(np.eye(80)), 80).ravel() == pytest.approx(
        [2, -1] + [0] * 78, abs=0.25
    )


def test_fit_network_learns_xor():
    x = np.random.default_rng(0).normal(size=(2000, 2))
    y = (x.prod(axis=1) > 0).astype(int)
    model = fit_network(TrainingSet.for_classification(encode_columns(x), y, 2, 1), 16, 10, 0.2, 0)
    assert (model.compute_scores(encode_columns(x), len(x)).argmax(axis=1) == y).mean() > 0.95


def test_log_perplexity_matches_closed_form():
    models = LanguageModels.fit(
        SpurtTokens.from_texts(["yes", "yes yes", "no"]), np.array([0, 0, 1])
    )
    # Under the first tag: 5 events (yes 3 times, the end twice), and 3 types plus the unknown one.
    start_probability, end_probability = (2 + 20 * 4 / 9) / (2 + 20), (2 + 20 * 3 / 9) / (3 + 20)
    predicted = models.compute_log_perplexity(SpurtTokens.from_texts(["yes"]))[0, 0]
    assert predicted == pytest.approx(-np.log(start_probability * end_probability) / 2)


def test_galley_models_predict_without_reference_labels(meetings):
    train, settings = (
        LabelledSpurts.from_utterances(meetings[meetings["split"] == "train"]),
        GalleySettings(),
    )
    ranker = Ranker.fit(train, settings)
    models = LanguageModels.fit(train.spurts.tokens, train.tags)
    tagger = Tagger.fit(TaggerInputs.for_training(train, ranker), train.tags, settings)
    rows = meetings[meetings["split"] == "test"]
    gold = LabelledSpurts.from_utterances(rows)
    inputs = TaggerInputs.for_prediction(gold.spurts, ranker, models)
    unlabelled_inputs = TaggerInputs.for_prediction(
        build_timed_spurts(rows.drop(columns=["act", "pairs"]))[0], ranker, models
    )
    tags, log_probabilities = tagger.predict(inputs)
    assert (tags == gold.tags).mean() > 0.95
    assert (gold.spurts.get_speaker_ids(inputs.antecedents) == gold.addressee_ids)[
        gold.starts_second_part
    ].mean() > 0.9
    assert np.array_equal(unlabelled_inputs.antecedents, inputs.antecedents)
    assert np.array_equal(tagger.predict(unlabelled_inputs)[1], log_probabilities)
