import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from sits.core.errors import InputError
from sits.evaluation.bootstrap import draw_resamples, select_held_out
from sits.evaluation.influencers import Rankings, score_influence


def make_study(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"conversation": np.repeat(list("abcdefghijkl"), 4)})
    table["speaker"] = list("wxyz") * 12
    is_influencer = (table["speaker"] == "x").to_numpy()
    table["turns"] = rng.poisson(3 + 2 * is_influencer)  # with many ties
    table["words"] = rng.normal(is_influencer)
    return table, table.loc[is_influencer, ["conversation", "speaker"]], is_influencer


@pytest.mark.parametrize("seed", range(5))
def test_measures_match_scikit_learn(seed):
    table, influencers, is_influencer = make_study(seed)
    scores = score_influence(table, influencers).set_index("method")
    for method in ("turns", "words"):
        assert scores.loc[method, "auc_roc"] == pytest.approx(
            roc_auc_score(is_influencer, table[method])
        )
        assert scores.loc[method, "auc_pr"] == pytest.approx(
            average_precision_score(is_influencer, table[method])
        )
    top = table["words"].rank(ascending=False) <= is_influencer.sum()
    assert scores.loc["words", "f1"] == pytest.approx(f1_score(is_influencer, top))


def test_tied_ranking_scores_chance():
    table, influencers, _ = make_study()
    assert Rankings(table.assign(turns=1), influencers).score("turns").tolist() == [0.25, 0.5, 0.25]


def test_replicate_equals_score_of_resampled_series():
    table, influencers, _ = make_study()
    influencers = influencers.assign(series=np.arange(12) // 3)
    replicates = Rankings(table, influencers).compute_replicates("turns")
    for index in (0, 1, 150):
        resampled = pd.concat(
            [table[table.index // 12 == series] for series in draw_resamples(4)[index]]
        )
        assert replicates[1 + index, 1] == pytest.approx(
            roc_auc_score(resampled["speaker"] == "x", resampled["turns"])
        )


def test_differences_are_paired():
    table, influencers, _ = make_study()
    rankings = Rankings(table.assign(words=2 * table["turns"]), influencers)
    assert rankings.compute_estimates("words", minus="turns")["auc_roc"] == (0, 0, 0)


def test_score_influence_rejects_unknown_speaker():
    table, influencers, _ = make_study()
    with pytest.raises(InputError, match="'nobody' in 'a'"):
        score_influence(table, influencers.assign(speaker="nobody"))


def test_select_held_out_keeps_series_at_odd_indices():
    labels = pd.DataFrame({"conversation": ["c1", "b1", "a1", "b2", "d1"], "series": list("cbabd")})
    assert select_held_out(labels)["conversation"].tolist() == ["b1", "b2", "d1"]
    assert select_held_out(labels.drop(columns="series"))["conversation"].tolist() == ["c1", "b1"]
