"""The paper's tables and claims, on chains whose shifts are planted and so have known scores."""

import re
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sits.core.paths import ROOT
from sits.corpus.prepare import prepare_corpus
from sits.corpus.simulate import simulate
from sits.evaluation.bootstrap import Estimate, bootstrap_mean
from sits.reproduction.nguyen import convergence, influence, segmentation, tendencies
from sits.reproduction.nguyen.summary import DatasetSummary, summarise_runs
from sits.reproduction.page import write_paper
from sits.reproduction.results import Claim, PaperResults, Table
from sits.reproduction.verdicts import judge_advantages, judge_equivalence
from sits.samplers.chain import Chain
from sits.samplers.registry import DEFAULT_MODEL
from sits.samplers.settings import ModelSettings
from sits.tables import read_csv

TENDENCIES = {"Lehrer": 0.6, "Brokaw": 0.6, "Schieffer": 0.6, "Ifill": 0.6, "Audience": 0.5}
TENDENCIES |= {"Obama": 0.02, "McCain": 0.2, "Biden": 0.05, "Palin": 0.05}


def create_noisy_chains(corpus, shifts, error_rate, **settings):
    """Three chains whose draws flip each turn's shift with probability `error_rate`."""
    rng = np.random.default_rng(0)
    draws = (shifts ^ (rng.random((3, 20, len(shifts))) < error_rate)) | corpus.tokens.is_first_turn
    restart = np.zeros(20, dtype=int)
    traces, topics = {"gamma": np.ones(20)}, np.zeros((0, corpus.tokens.n_words), dtype=np.float32)
    return [
        Chain(
            ModelSettings(**settings), 1, index, chain_draws, restart, restart > 0, traces, topics
        )
        for index, chain_draws in enumerate(draws)
    ]


@pytest.fixture(scope="module")
def summary():
    truth = simulate(
        conversations=6,
        turns=150,
        speakers=9,
        cast=9,
        tendencies=list(TENDENCIES.values()),
        turn_length=15,
    )
    names = dict(zip(truth.corpus.speakers, TENDENCIES, strict=True))
    corpus = prepare_corpus(truth.turns.replace({"speaker": names}), truth.corpus.settings)
    shifts = truth.shifts
    displaced = np.roll(shifts, 2)
    runs = {
        "p-sits-k25": create_noisy_chains(corpus, shifts, 0.01, model="p-sits"),
        "p-sits-k50": create_noisy_chains(corpus, displaced, 0.01, model="p-sits", topics=50),
        "single": create_noisy_chains(corpus, displaced, 0.01, model="p-nospeaker-single"),
        "all": create_noisy_chains(corpus, displaced, 0.01, model="p-nospeaker-all"),
        "np-hmm": create_noisy_chains(corpus, shifts, 0.01, model="np-hmm"),
        "np-sits": create_noisy_chains(corpus, displaced, 0.01, model="np-sits"),
        "from-all": create_noisy_chains(
            corpus, shifts | displaced, 0.01, model="p-sits", start="all"
        ),
    }
    modelled = corpus.turns.iloc[corpus.modelled_rows]
    boundaries = modelled.loc[shifts & ~corpus.tokens.is_first_turn, ["conversation", "turn"]]
    participants = corpus.turns[["conversation", "speaker"]].drop_duplicates()
    frames = summarise_runs(
        corpus, runs, boundaries, participants[participants["speaker"].map(TENDENCIES) >= 0.5], None
    )
    return DatasetSummary(
        "Planted", "debates2008", sheet=pd.DataFrame({"speaker": list(TENDENCIES)}), **frames
    )


def restrict_to_run(summary, run):
    return replace(summary, runs=summary.runs[summary.runs["run"] == run])


def get_verdict(results, substring):
    return next(claim.verdict for claim in results.claims if substring in claim.statement)


def test_segmentation_table_reports_best_k_and_planted_scores(summary):
    table = segmentation.build_segmentation_results({"planted": summary}).tables[0].frame
    unknown = table[~table["count known"]].set_index("method")
    assert unknown.index[unknown["best K"] == "best"].tolist() == ["p-sits-k25"]
    assert unknown.loc["p-sits-k25", ["Pk pooled", "WD mean", "F1"]].tolist() == [0, 0, 1]
    assert unknown.loc["p-sits-k50", "Pk pooled"] > 0.2
    assert {"no boundaries", "evenly spaced", "random"} < set(table["method"])


def test_segmentation_claims_follow_the_scores(summary):
    results = segmentation.build_segmentation_results({"planted": summary})
    assert get_verdict(results, "speakers helps on the debates") == "holds"
    assert get_verdict(results, "beats NP-HMM on the debates") == "fails"
    assert get_verdict(results, "beats TextTiling on the debates") == "untestable"
    assert get_verdict(results, "beats NP-HMM on ICSI") == "untestable"


def test_tuning_corpus_is_scored_on_held_out_half(summary):
    tuned = replace(summary, public="ami")
    odd = sorted(summary.conversations["conversation"])[1::2]
    assert sorted(set(tuned.scored_segmentation["conversation"])) == odd
    held_out = influence.build_rankings(tuned, "np-sits", held_out=True)
    assert sorted(set(held_out.table["conversation"])) == odd


def test_tendency_claims_follow_the_planted_tendencies(summary):
    results = tendencies.build_tendency_results({"planted": restrict_to_run(summary, "p-sits-k25")})
    assert get_verdict(results, "Lehrer, Brokaw and Schieffer") == "holds"
    assert get_verdict(results, "indistinguishable from Palin") == "fails"
    assert get_verdict(results, "Obama is slightly above McCain") == "fails"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-0.03, 0.49, "unclear"),
        (-0.05, 0.09, "holds"),
        (0.01, 0.05, "holds"),
        (-0.4, -0.2, "fails"),
    ],
)
def test_judge_equivalence_requires_interval_within_margin(low, high, expected):
    assert judge_equivalence(low, high, margin=0.1) == expected


def test_primary_claims_follow_the_planted_tendencies():
    planted = {"Paul": 0.6, "Santorum": 0.02, "Romney": 0.3} | dict.fromkeys("abcdefghij", 0.1)
    truth = simulate(
        conversations=6, turns=200, speakers=13, cast=13, tendencies=list(planted.values())
    )
    names = dict(zip(truth.corpus.speakers, planted, strict=True))
    corpus = prepare_corpus(truth.turns.replace({"speaker": names}), truth.corpus.settings)
    runs = {"np-sits": create_noisy_chains(corpus, truth.shifts, 0.01, model="np-sits")}
    frames = summarise_runs(corpus, runs, None, None, None)
    summary = DatasetSummary("", "primaries", sheet=pd.DataFrame({"speaker": ["a"]}), **frames)
    results = tendencies.build_tendency_results({"primaries": summary})
    assert [claim.verdict for claim in results.claims] == ["holds", "fails"]
    assert set(summary.draws["speaker"]) == {"", "Paul", "Santorum", "Romney"}


def test_influence_claims_follow_the_rankings(summary):
    planted, shuffled = (restrict_to_run(summary, run) for run in ("p-sits-k25", "np-sits"))
    assert (
        get_verdict(influence.build_influence_results({"planted": planted}), "Both topic-change")
        == "holds"
    )
    assert (
        get_verdict(influence.build_influence_results({"planted": shuffled}), "Both topic-change")
        != "holds"
    )


def test_weighting_claim_requires_both_corpora(summary):
    private = replace(summary, public=None)
    assert (
        get_verdict(influence.build_influence_results({"crossfire": private}), "Wikipedia")
        == "untestable"
    )
    both = influence.build_influence_results({"crossfire": private, "wikipedia": private})
    assert get_verdict(both, "Wikipedia") == "unclear"


def test_convergence_claim_fails_when_initial_states_disagree(summary):
    results = convergence.build_convergence_results({"planted": summary})
    row = results.tables[0].frame.iloc[0]
    assert max(row["R-hat from none"], row["R-hat from all"]) < 1.1 < row["R-hat together"]
    assert [claim.verdict for claim in results.claims] == ["fails"]


def test_write_paper_writes_page_tables_and_figures(summary, tmp_path):
    table = Table("other", "Another stage", "", pd.DataFrame({"name": ["<b>"], "value": [np.nan]}))
    PaperResults([table], [Claim("A paper", "It is so.", "1 [0, 2]", "holds")]).save(
        tmp_path / "e.json"
    )
    output_directory = tmp_path / "paper"
    write_paper(
        output_directory,
        {"debates2008": summary},
        PaperResults.load(tmp_path / "e.json"),
        PaperResults(),
        {},
    )

    page = (output_directory / "report.html").read_text()
    assert "do not quote" in page  # three chains are not the paper's ten
    assert "&lt;b&gt;" in page
    assert "It is so." in set(read_csv(output_directory / "claims.csv")["statement"])
    for path in output_directory.glob("*.csv"):
        assert all(path.with_suffix(ending).exists() for ending in (".md", ".tex"))
        assert f'href="{path.name}"' in page
    assert (
        len(list(output_directory.glob("*.pdf")))
        == len(list(output_directory.glob("*.png")))
        == page.count("<img")
        == 4
    )

    runpy.run_path(str(ROOT / "docs" / "copy_results.py"))["copy_results"](
        output_directory, tmp_path
    )
    copied = (tmp_path / "results.md").read_text()
    assert copied.count("\n### ") == len(list(output_directory.glob("*.md"))) - 1
    assert "Example shifts" not in copied


def test_update_readme_reports_strongest_baselines_and_separates_extra_checks(tmp_path):
    tables = {
        "segmentation_icsi": "method,count known,Pk pooled\n"
        f"{DEFAULT_MODEL},False,0.2\nno boundaries,False,0.4\nnp-sits,False,0.3\nrandom,True,0.1",
        "galley_table2": "method,accuracy\nrule: a,0.8\nrule: b,0.9\npackaged network,0.95",
        "agreement_f1": "units,method,macro-F1\nspurts,words,0.5\nturns,words,0.9\n"
        'spurts,packaged network,"0.7 [0.6, 0.8]"',
        "subgroups": 'method,adjusted_rand\nSD,0.1\n"sits, alone",0.3\nsits,0.4',
        "claims": "source,statement,finding,verdict\n"
        "Nguyen 5,,,holds\nNguyen 5 (assumed),,,fails\nGalley,,,fails",
    }
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
    readme = tmp_path / "README.md"
    readme.write_text("before <!-- headline:start -->stale<!-- headline:end --> after")
    runpy.run_path(str(ROOT / "docs" / "copy_results.py"))["update_readme"](tmp_path, readme)
    text = readme.read_text()
    assert re.findall(r"\| (0\.\d+) \| (.*) \|", text) == [
        ("0.200", "0.300, np-sits"),
        ("0.950", "0.900, rule: b"),
        ("0.700", "0.500, words"),
        ("0.400", "0.100, SD"),
    ]
    assert "claims: holds 1.\n" in text
    assert text.endswith("it used: fails 1.\n<!-- headline:end --> after")


def test_bootstrap_mean_resamples_whole_units():
    values = np.repeat(np.random.default_rng(0).normal(size=40), 10)
    estimate = bootstrap_mean(values, np.repeat(np.arange(40), 10))
    assert estimate.high - estimate.low == pytest.approx(3.92 * values.std() / 40**0.5, rel=0.1)


def test_judge_advantages_returns_unclear_for_conflicting_measures():
    ahead, behind, tied = Estimate(2, 1, 3), Estimate(-2, -3, -1), Estimate(0.1, -1, 1)
    assert judge_advantages([ahead, tied]) == "holds"
    assert judge_advantages([behind, tied]) == "fails"
    assert judge_advantages([ahead, behind]) == judge_advantages([tied]) == "unclear"
