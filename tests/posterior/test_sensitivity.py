import pandas as pd
import pytest
from scipy.stats import spearmanr

from sits.corpus.settings import PrepareSettings
from sits.posterior.sensitivity import build_sensitivity_table, format_sensitivity_verdict
from sits.posterior.variants import list_variants
from sits.samplers.settings import ModelSettings


def make_ranking(order, unranked=""):
    ranks = pd.array([*range(1, len(order) + 1)] + [None] * len(unranked), dtype="Int64")
    estimates = {"tendency": 0.2, "tendency_low": 0.1, "tendency_high": 0.3}
    return pd.DataFrame({"speaker": [*order, *unranked], **estimates, "rank": ranks})


def test_list_variants_changes_one_setting_each():
    prepare, model = PrepareSettings(), ModelSettings(topics=25)
    chosen = dict(prepare) | dict(model)
    changes = {
        label: {key: value for key, value in [*a, *b] if value != chosen[key]}
        for label, (a, b) in list_variants(prepare, model).items()
    }
    assert changes == {
        "finer": {"granularity": "finer"},
        "coarser": {"granularity": "coarser"},
        "topics-12": {"topics": 12},
        "topics-50": {"topics": 50},
        "min-tokens-3": {"min_tokens": 3},
        "min-tokens-8": {"min_tokens": 8},
    }


def test_list_variants_skips_inapplicable_settings():
    minimum_settings = PrepareSettings(min_tokens=1)
    assert list(list_variants(minimum_settings, ModelSettings(model="np-sits"))) == ["min-tokens-4"]
    assert "finer" not in list_variants(minimum_settings, ModelSettings(granularity="finest"))
    assert list_variants(minimum_settings, ModelSettings(segments=6))["finer"][1].segments == 9


def test_sensitivity_table_reports_rank_changes():
    others = {"finer": make_ranking("BCAD"), "min-tokens-8": make_ranking("ACD", "B")}
    table = build_sensitivity_table(make_ranking("ABCD"), others)
    by_variant = table.set_index(["variant", "speaker"])
    assert by_variant["rank_change"]["finer"].to_dict() == {"B": 1, "C": 1, "A": -2, "D": 0}
    assert by_variant["rank_change"]["min-tokens-8"].dropna().tolist() == [0, 0, 0]
    expected = spearmanr([1, 2, 3, 4], [3, 1, 2, 4]).statistic
    assert by_variant["rank_correlation"]["finer", "A"] == pytest.approx(expected)
    assert "to A with the chosen ones, but to B with finer" in format_sensitivity_verdict(table)


def test_sensitivity_verdict_handles_unchanged_and_empty_rankings():
    unchanged = build_sensitivity_table(
        make_ranking("AB"), {"finer": make_ranking("AB"), "coarser": make_ranking("AB")}
    )
    assert format_sensitivity_verdict(unchanged).endswith("No speaker changes places.")
    empty_ranking = build_sensitivity_table(
        make_ranking("", "AB"), {"finer": make_ranking("", "AB")}
    )
    assert "Too few speakers" in format_sensitivity_verdict(empty_ranking)
