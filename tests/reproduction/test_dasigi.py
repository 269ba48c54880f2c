import pandas as pd
import pytest

from sits.reproduction.dasigi.methods import DEFAULT, MAX_CUT, group_by_every_method
from sits.reproduction.dasigi.results import (
    PUBLISHED,
    _judge_claims,
    build_dasigi_results,
    build_published_results,
)
from sits.simulation.threads import STYLES, simulate_thread
from sits.subgroups.settings import SubgroupSettings


def test_dasigi_results_score_labelled_threads():
    posts = pd.concat(
        simulate_thread([4, 4], STYLES["hostile"], n, 8, name=str(n)) for n in range(4)
    )
    sides = posts[["conversation", "speaker", "side"]].drop_duplicates()
    predictions = group_by_every_method(posts.drop(columns="side"), SubgroupSettings())
    table, confidence, clusters, data, attitudes = build_dasigi_results(
        predictions, sides, SubgroupSettings()
    ).tables
    rand = table.frame.set_index("method")["adjusted_rand"]
    assert (rand["one group"], rand["sits"], rand["max-cut, no text"]) == (0, 1, 1)
    assert table.frame["paper_cd_f"].notna().sum() == 9
    assert clusters.frame["ours"].tolist() == [8, 2, 2]
    assert data.frame["ours"][[0, 1, 5]].tolist() == [4, 64, 8]
    positive, negative = attitudes.frame["ours"][:2]
    assert negative > positive
    assert "over 2 threads" in table.caption
    assert set(confidence.frame["right"]) == {1}


def test_published_results_explain_missing_threads():
    results = build_published_results()
    assert "was not made" in results.tables[0].caption
    assert {claim.verdict for claim in results.claims} == {"untestable"}


@pytest.mark.parametrize(
    ("purity", "entropy", "f_measure", "expected"),
    [(0.6, 0.4, 0.6, "holds"), (0.4, 0.6, 0.6, "unclear"), (0.4, 0.6, 0.4, "fails")],
)
def test_claims_are_judged_by_three_measures(purity, entropy, f_measure, expected):
    baseline = pd.DataFrame(0.5, range(4), ["purity", "entropy", "f_measure", "adjusted_rand"])
    scores = dict.fromkeys([*PUBLISHED, DEFAULT, MAX_CUT], baseline)
    scores["SD"] = baseline.assign(purity=purity, entropy=entropy, f_measure=f_measure)
    (claim,) = (c for c in _judge_claims(scores) if c.statement.startswith("Sentiment towards"))
    assert claim.verdict == expected
