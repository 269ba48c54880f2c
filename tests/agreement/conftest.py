import numpy as np
import pandas as pd
import pytest

_COLUMNS = "conversation speaker text start end word_times act pairs split"
_REPLIES = {
    "s^aa": ["yes exactly .", "yeah that works .", "right i like it ."],
    "s^ar": ["no i doubt it .", "no not really .", "well not that one ."],
    "b": ["uhhuh .", "huh ."],
}


@pytest.fixture(scope="session")
def meetings():
    """Invented meetings in MRDA's columns. Half of the pairs enclose a backchannel."""
    rng, rows = np.random.default_rng(0), []
    for number, split in enumerate(["train"] * 5 + ["val", "test"] * 2):
        clock = 0.0
        for pair in range(1, 41):
            proposer, responder, listener = rng.choice(list("ABCD"), 3, replace=False)
            proposal = " ".join(rng.choice(["we", "test", "the", "new", "data", "first"], 7))
            act = rng.choice(["s^aa", "s^ar"])
            exchange = [(proposer, proposal + " .", "s", f"{pair}a")]
            if rng.random() < 0.5:
                exchange.append((listener, rng.choice(_REPLIES["b"]), "b", ""))
            exchange.append((responder, rng.choice(_REPLIES[act]), act, f"{pair}b"))
            for speaker, text, act, pairs in exchange:
                end = clock + 0.3 * len(text.split())
                rows.append((f"m{number}", speaker, text, clock, end, None, act, pairs, split))
                clock = end + 0.7
    frame = pd.DataFrame(rows, columns=_COLUMNS.split())
    return frame.assign(turn=frame.groupby("conversation").cumcount() + 1)
