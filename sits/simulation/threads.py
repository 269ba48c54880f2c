"""Simulated threads with planted subgroups. The phrases are model-written."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_AGREEMENTS = (
    "I agree with you.", "Exactly.", "You are absolutely right.", "Well said!", "Good point.",
    "I love your thinking.", "Yes, that is how I see it.", "Couldn't agree more.",
)  # fmt: skip
_DISAGREEMENTS = (
    "I disagree.", "You are wrong.", "No, that won't do.", "That is simply not true.",
    "I don't think so.", "Your reasoning is dreadful.", "What nonsense.", "I can't agree.",
)  # fmt: skip
_OPTIONS = ("tram", "bypass", "ferry", "cycleway", "tunnel", "bridge")
_NEUTRAL_SENTENCES = (
    "The council meets again on the first Monday of the month.",
    "The figures are in the second part of the report.",
    "My street was counted twice in the survey last spring.",
    "It would take about four years to build.",
    "The county pays for half of it.",
    "There is a map on the wall of the town hall.",
    "Most people here travel to work before eight.",
    "The consultation runs until the end of May.",
)


@dataclass(frozen=True)
class Style:
    """The parameters of a simulated thread."""

    ally_odds: float = 1.0  # Odds of replying to an ally's post against an opponent's
    attitude_rate: float = 1.0  # Fraction of replies with an explicit agreement or disagreement
    noise_rate: float = 0.0  # Fraction of those attitudes whose sign is flipped
    stance_rate: float = 0.0  # Fraction of posts that praise one option and criticise another
    quoting_rate: float = 0.0  # Fraction of replies that start with their parent's text


STYLES = {
    "outspoken": Style(),
    "hostile": Style(ally_odds=0.05),
    "friendly": Style(ally_odds=6),
    "quoting": Style(ally_odds=0.4, quoting_rate=0.7),
    "reserved": Style(ally_odds=3, attitude_rate=0.4),
    "noisy": Style(noise_rate=0.1),
    "opinions only": Style(attitude_rate=0, stance_rate=0.8),
    "replies only": Style(ally_odds=0.01, attitude_rate=0),
}


def simulate_thread(
    sizes: list[int], style: Style, seed: int, posts_per_speaker: int = 5, name: str = "planted"
) -> pd.DataFrame:
    """Simulate a forum thread with planted subgroups.

    Parameters
    ----------
    sizes : list of int
        The number of speakers in each subgroup.
    style : Style
    seed : int
    posts_per_speaker : int
    name : str
        The value of the `conversation` column.

    Returns
    -------
    DataFrame
        A row per post: `conversation, id, reply_to, speaker, text`, and the author's `side`.
    """
    rng = np.random.default_rng(seed)
    subgroups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    authors = np.concatenate([rng.permutation(len(subgroups)) for _ in range(posts_per_speaker)])
    unquoted_texts: list[str] = []
    rows = []
    for index, author in enumerate(authors):
        side, earlier = subgroups[author], authors[:index]
        text = str(rng.choice(_NEUTRAL_SENTENCES))
        if rng.random() < style.stance_rate:
            rejected = rng.choice([other for other in range(max(len(sizes), 2)) if other != side])
            text = f"The {_OPTIONS[side]} is wonderful. The {_OPTIONS[rejected]} is awful. {text}"
        parent, quotation = None, ""
        odds = np.where(subgroups[earlier] == side, style.ally_odds, 1.0) * (earlier != author)
        if odds.any():
            parent = rng.choice(index, p=odds / odds.sum())
            if rng.random() < style.attitude_rate:
                agrees = (subgroups[earlier[parent]] == side) != (rng.random() < style.noise_rate)
                text = f"{rng.choice(_AGREEMENTS if agrees else _DISAGREEMENTS)} {text}"
            quotation = f"{unquoted_texts[parent]}\n\n" if rng.random() < style.quoting_rate else ""
        unquoted_texts.append(text)
        reply_to = None if parent is None else str(parent)
        rows.append((name, str(index), reply_to, f"person{author}", quotation + text, side))
    return pd.DataFrame(rows, columns=["conversation", "id", "reply_to", "speaker", "text", "side"])
