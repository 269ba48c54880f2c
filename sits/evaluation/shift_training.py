"""The recipe of the packaged shift model: which conversations train it, and with what weight."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from sits.core.paths import get_resource_path
from sits.corpus.evidence import load_vectors, mark_sentences, split_sentences
from sits.corpus.settings import PrepareSettings
from sits.corpus.simulate import simulate
from sits.embeddings.vectors import load_english_vectors
from sits.evaluation.shift_corpora import LabelledTurns, load_genre, read_debate_segments
from sits.evaluation.splicing import (
    assign_speakers,
    place_jumps,
    remove_openings,
    replace_openings,
    splice_dyads,
    truncate_turns,
)
from sits.shifts.cues import hash_ngrams
from sits.shifts.features import compute_inputs
from sits.shifts.genre import CueSentences, Genre
from sits.shifts.train import fit_shift_model
from sits.tables import read_csv

UNANNOUNCED_GENRES = {f"unannounced {name}": name for name in ("debates", "committees", "optech")}
ANNOUNCED_GENRES = {
    f"announced {name}": name for name in ("debates", "committees", "optech", "ami")
}
SYNTHETIC_GENRES = ("spliced", "simulated", *UNANNOUNCED_GENRES, *ANNOUNCED_GENRES)
TRAINING_GENRES = {  # The weight and the credit of each
    "debates": (2.0, "US presidential and primary debates, none of 2008; model-labelled"),
    "committees": (0.4, "QMSum's committee sittings (Zhong et al. 2021), MIT"),
    "ami": (2.0, "AMI manual annotations 1.6.2 (Carletta et al. 2005), CC BY 4.0"),
    "optech": (0.7, "Bitcoin Optech podcast transcripts with their editors' headings, MIT"),
    "tiage": (0.3, "TIAGE (Xie et al. 2021), MIT"),
    "scose": (0.1, "Students' topic labels on SCoSE (Decker et al.), CC BY 3.0"),
    "vcsum": (1.2, "VCSum's Chinese meetings (Wu et al. 2023), MIT; not for English"),
    "spliced": (2.5, "Conversations spliced from the training turns above"),
    "simulated": (0.2, "Conversations simulated from P-SITS"),
    "unannounced debates": (0.6, "The debates, without the first turns of some topics"),
    "unannounced committees": (0.1, "The sittings, without the first turns of some topics"),
    "unannounced optech": (0.3, "The podcasts, without the first turns of some topics"),
    "announced debates": (0.35, "The debates, with some openings cut to a cue sentence"),
    "announced committees": (0.1, "The sittings, with some openings cut to a cue sentence"),
    "announced optech": (0.2, "The podcasts, with some openings cut to a cue sentence"),
    "announced ami": (0.2, "The meetings, with some openings cut to a cue sentence"),
}
CHINESE_SETTINGS = PrepareSettings(
    language="zh", encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
# Spliced conversations vary in length, turn length and number of speakers at one rate of jumps, so
# that none of these predicts a shift.
SPLICED_TURN_LIMITS = [(0, 0), (10, 0), (20, 0), (40, 0), (15, 250)]
SPLICED_TURN_COUNTS = [10, 20, 30, 30, 60, 120]
SPLICED_PER_KIND = 14  # For each source, pair of limits (words, characters) and dyad or group
SIMULATION_COUNT = 30
EDITED_OPENING_SHARE = 0.6
MAX_ANNOUNCEMENT_WORDS = 12
AMI_SUB_TOPIC_TARGET = 0.1
# The training label of a debate's segment, by whether its policy code is new; and by its kind.
NEW_CODE_TARGETS = {"question": 1, "pivot": 1, "follow-up": 0.45, "return": 0.45, "statement": 0.45}
SAME_CODE_TARGETS = dict.fromkeys(NEW_CODE_TARGETS, 0.15) | {"question": 0.55}
CUE_SENTENCES_CREDIT = "Single sentences that open, close or continue a topic; model-written"


def train_packaged_model(data_directory: Path, labelled_directory: Path, output_path: Path) -> None:
    """Train the model that ships with the package. See `load_genre` for the directories."""
    corpora = load_training_corpora(data_directory, labelled_directory)
    training_data = {
        name: {
            "credit": TRAINING_GENRES[name][1],
            "shifts": len(corpus.shifts),
            "conversations": corpus.turns["conversation"].unique().tolist(),
        }
        for name, corpus in corpora.items()
    }
    training_data["cue sentences"] = {"credit": CUE_SENTENCES_CREDIT}
    sub_topics = load_genre("ami", data_directory, labelled_directory, fine=True).shifts
    targets = {name: corpus.shifts.assign(target=1.0) for name, corpus in corpora.items()}
    targets["ami"] = pd.concat([sub_topics.assign(target=AMI_SUB_TOPIC_TARGET), targets["ami"]])
    targets["debates"] = _list_debate_targets()
    genres = [build_genre(name, corpus.turns, targets[name]) for name, corpus in corpora.items()]
    model = fit_shift_model(genres, load_cue_sentences(), {"training_data": training_data})
    model.save(output_path)


def load_cue_sentences() -> CueSentences:
    """Return the model-written sentences that resources/labels/README.md describes."""
    table = _read_cue_sentences()
    ngrams = hash_ngrams(load_english_vectors().count_tokens(table["text"]))
    function = table["function"].to_numpy()
    return CueSentences(ngrams, function == "opens", function == "closes")


def load_training_corpora(
    data_directory: Path, labelled_directory: Path
) -> dict[str, LabelledTurns]:
    """Return the training conversations of each of TRAINING_GENRES."""
    corpora = {
        name: load_genre(name, data_directory, labelled_directory).select("train")
        for name in TRAINING_GENRES
        if name not in SYNTHETIC_GENRES
    }
    corpora |= {"spliced": _splice_corpora(corpora), "simulated": _simulate_corpora()}
    openers = _read_cue_sentences().query("function == 'opens'")["text"]
    is_brief = openers.str.split().map(len) <= MAX_ANNOUNCEMENT_WORDS
    announcements = openers[is_brief & ~openers.str.endswith("?")].tolist()
    for name, source in UNANNOUNCED_GENRES.items():
        rng = np.random.default_rng(0)
        corpora[name] = remove_openings(corpora[source], EDITED_OPENING_SHARE, rng)
    for name, source in ANNOUNCED_GENRES.items():
        rng = np.random.default_rng(0)
        corpora[name] = replace_openings(corpora[source], announcements, EDITED_OPENING_SHARE, rng)
    return corpora


def build_genre(name: str, turns: pd.DataFrame, shifts: pd.DataFrame) -> Genre:
    """Compute the features and the sentence labels of the training genre `name`.

    `shifts` has conversation, turn, shift_offset and target. A sentence gets its highest target.
    """
    settings = CHINESE_SETTINGS if name == "vcsum" else PrepareSettings()
    sentences = split_sentences(turns, settings)
    target = np.zeros(len(sentences), dtype=np.float32)
    for _, rows in shifts[shifts["conversation"].isin(turns["conversation"])].groupby("target"):
        target[mark_sentences(sentences, turns, rows)] = rows["target"].iloc[0]
    return Genre(
        sentences,
        compute_inputs(sentences, load_vectors(sentences, settings)),
        target,
        weight=TRAINING_GENRES[name][0],
        is_synthetic=name in SYNTHETIC_GENRES,
        is_unannounced=name in SYNTHETIC_GENRES and name not in ANNOUNCED_GENRES,
    )


def _read_cue_sentences() -> pd.DataFrame:
    return read_csv(get_resource_path("labels", "cue_sentences.csv"))


def _list_debate_targets() -> pd.DataFrame:
    segments = read_debate_segments().query("kind != 'opening'")
    new, same = (segments["kind"].map(each) for each in (NEW_CODE_TARGETS, SAME_CODE_TARGETS))
    return segments.assign(target=new.where(segments["has_new_code"], same))


def _splice_corpora(corpora: dict[str, LabelledTurns]) -> LabelledTurns:
    rng = np.random.default_rng(0)
    sources = [corpora[name] for name in ("optech", "debates", "committees")]
    mixed = _concatenate(
        source.select_conversations(source.turns["conversation"].drop_duplicates()[:12])
        for source in [*sources, corpora["ami"]]
    )
    parts: list[LabelledTurns] = []
    for source in [*sources, mixed, mixed]:
        for min_words, max_characters in SPLICED_TURN_LIMITS:
            for is_group in (False, True):
                jumps = [
                    place_jumps(turn_count, int(rng.random() ** 1.5 * (turn_count // 3 + 1)), rng)
                    for turn_count in rng.choice(SPLICED_TURN_COUNTS, SPLICED_PER_KIND).tolist()
                ]
                prefix = f"spliced{len(parts)}-"
                part = splice_dyads(source, jumps, min_words, rng, prefix, candidate_count=4)
                part = truncate_turns(part, max_characters) if max_characters else part
                parts.append(assign_speakers(part, rng) if is_group else part)
    return _concatenate(parts)


def _simulate_corpora() -> LabelledTurns:
    rng = np.random.default_rng(0)
    parts = []
    for index in range(SIMULATION_COUNT):
        simulation = simulate(
            conversations=2,
            turns=int(rng.choice([30, 60, 90])),
            tendencies=rng.random(4) * rng.uniform(0.05, 0.7),
            turn_length=int(rng.choice([15, 25, 50])),
            topics=int(rng.choice([10, 25])),
            vocabulary=int(rng.choice([400, 1761])),
            alpha=rng.choice([0.05, 0.1, 0.3]),
            seed=1000 + index,
            with_evidence=False,
        )
        turns = simulation.turns.assign(conversation=f"{index}" + simulation.turns["conversation"])
        shifts = turns[simulation.shifts & (turns["turn"] > 1)][["conversation", "turn"]]
        parts.append(LabelledTurns(turns, shifts.assign(shift_offset=0)))
    return _concatenate(parts)


def _concatenate(parts: Iterable[LabelledTurns]) -> LabelledTurns:
    turns, shifts = zip(*((part.turns, part.shifts) for part in parts), strict=True)
    return LabelledTurns(pd.concat(turns, ignore_index=True), pd.concat(shifts, ignore_index=True))
