from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sits import api
from sits.analysis.result import Result
from sits.corpus.simulate import simulate
from sits.posterior.pooling import Posterior
from sits.regression.covariates import build_participant_table
from sits.regression.settings import RegressionSettings
from sits.report.study import write_report

NAMES = [
    '<img src=x onerror="window.ran=1">',
    "</script><script>window.ran=1</script>",
    r"$\nonsense{$ 50% & _co_ #1",
    "=HYPERLINK(1)",
    "习近平",
    'O\'Neil " onclick="window.ran=1',
]


SEARCH_TEXTS = {
    20: "Health care costs.",
    160: "We CARE about 😀 health.",
    170: "Healthcare. Scared of a résumé? 医疗保险改革",
    180: "Mental health scares.",
}


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def study():
    """A result and the rest of write_report's arguments, with markup wherever users write."""
    turns = simulate(conversations=3, turns=150, speakers=6, turn_length=12, topics=8).turns
    turns["speaker"] = turns["speaker"].map(lambda name: NAMES[int(name[1:]) - 1])
    turns["conversation"] = "=<!--<script> &#$" + turns["conversation"] + "^$"
    turns["text"] += " </script><img src=x onerror='window.ran=1'> {{ 7 * 7 }}"
    # Text for the search: compounds, accents, and a script without spaces.
    for row, text in SEARCH_TEXTS.items():
        turns.loc[row, "text"] += f" {text}"
    agreement = turns.iloc[1:40].assign(
        addressee=turns["speaker"].shift(),
        addressee_turn=turns["turn"] - 1,
        label=["agree", "disagree", "other"] * 13,
        quote=turns["text"],
        p_agree=0.6,
        p_disagree=[0.3, 0.3, 0.3, 0.7, 0.7, 0.7] * 6 + [0.3] * 3,
    )
    sides = pd.DataFrame(
        {
            "conversation": turns["conversation"][0],
            "speaker": NAMES,
            "group": [1, 1, 2, 2, 3, 0],
            "confidence": 0.8,
            "sides": 3,
            "sides_probability": 0.9,
            "posts": 5,
            "ally": [NAMES[1], NAMES[0], "", "", "", ""],
            "ally_turn": [5, 5, 0, 0, 0, 0],
            "ally_quote": [NAMES[2], NAMES[2], "", "", "", ""],
            "opponent": "",
            "quote": NAMES[::-1],
            "quote_turn": 3,
            "note": "",
        }
    )
    files = pd.DataFrame({"file": NAMES, "turns": 1, "speakers": 1, "left_out": 0})
    files[["format", "merged", "notes", "warnings"]] = NAMES[0]
    fitted = api.fit(
        api.prepare(turns),
        "p-sits",
        topics=8,
        chains=2,
        iterations=60,
        start="all",
        cores=1,
        progress=False,
    )
    # A short fit finds few shifts, so they are replaced by noisy draws of one every 13 turns.
    rng, tokens = np.random.default_rng(0), fitted.corpus.tokens
    probability = np.where(np.arange(tokens.n_turns) % 13 == 0, 0.9, 0.02)
    chains = [
        replace(chain, shifts=(rng.random(chain.shifts.shape) < probability) | tokens.is_first_turn)
        for chain in fitted.chains
    ]
    sheet = pd.DataFrame({"speaker": NAMES, "role": NAMES[:3] * 2, NAMES[1]: NAMES[3:] * 2})
    dates = pd.DataFrame(
        {"conversation": turns["conversation"].unique(), "date": ["2021-03-01", "2020-01-15", ""]}
    )
    participants = build_participant_table(turns, speakers=sheet, conversations=dates)
    result = Result(
        Posterior(fitted.corpus, chains),
        agreement,
        participants=participants,
        regressions={NAMES[0]: RegressionSettings(formula="shift ~ role")},
    )
    return result, {
        "sheet": sheet,
        "files": files,
        "subgroups": sides,
        "notes": ["Former names remain in the spoken text: <b>."],
        "provenance": {"dataset": NAMES[0], "inputs": {NAMES[1]: "00ff"}},
    }


@pytest.fixture(scope="session")
def report_directory(study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    result, arguments = study
    write_report(directory, result, **arguments)
    return directory
