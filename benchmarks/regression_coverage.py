"""Measure the regression's coverage on simulated studies whose text is spliced from real turns.

Usage: python benchmarks/regression_coverage.py DOWNLOAD_DIRECTORY [STUDY_COUNT]

A study has 40 two-person conversations among 24 speakers. At a planted shift the text jumps to
another labelled segment of the committee corpus; otherwise it continues with the next real turn.
"""

import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

import sits
from sits.datasets import catalogue
from sits.regression.covariates import build_participant_table
from sits.regression.model import fit_regression
from sits.regression.sampling import build_stratified_sheet
from sits.regression.settings import RegressionSettings
from sits.regression.tendencies import ConversationTendencies
from sits.regression.turn_draws import TURN_KEYS
from sits.tables import write_csv

SPEAKER_COUNT, CONVERSATION_COUNT, TURN_COUNT, CODED_TURN_COUNT = 24, 40, 16, 200
BASE_RATE = 0.15
NOISE = 0.06  # Half-width of the uniform speaker and conversation effects
# `verbose` has no effect on the shifts, but doubles the length of a speaker's turns.
EFFECTS = {"party": 0.15, "treatment": 0.10, "gender": 0.0, "placebo": 0.0, "verbose": 0.0}
MIN_SOURCE_WORDS, MAX_WORDS = 25, 30


def collect_segments(turns, boundaries):
    """Return the word lists of the longer turns of each labelled segment."""
    starts = boundaries[boundaries["score"] == 1] if "score" in boundaries else boundaries
    is_start = turns.set_index(TURN_KEYS).index.isin(starts.set_index(TURN_KEYS).index)
    segment = (is_start | ~turns["conversation"].duplicated()).cumsum()
    words = turns["text"].str.split()
    is_long = words.str.len() >= MIN_SOURCE_WORDS
    return [list(group) for _, group in words[is_long].groupby(segment[is_long])]


def splice_texts(segments, shifts, rng):
    """Return a word list per turn, from a different segment after each shift."""
    lengths = np.array([len(segment) for segment in segments])
    texts, previous = [], -1
    for run_length in np.diff([*np.flatnonzero(shifts), len(shifts)]):
        is_eligible = lengths >= min(run_length, np.sort(lengths)[-2])
        previous = rng.choice(np.flatnonzero(is_eligible & (np.arange(len(lengths)) != previous)))
        start = rng.integers(max(lengths[previous] - run_length, 0) + 1)
        texts += [segments[previous][(start + i) % lengths[previous]] for i in range(run_length)]
    return texts


def sample_attributes(rng, unit, count, columns):
    """Return balanced, mutually independent binary attributes."""
    attributes = {column: rng.permutation(count) % 2 for column in columns}
    return pd.DataFrame({unit: [f"{unit}{index}" for index in range(count)], **attributes})


def simulate_study(segments, rng):
    """Return the turns with their true shifts, and the speaker and conversation sheets."""
    speakers = sample_attributes(rng, "speaker", SPEAKER_COUNT, ["party", "gender", "verbose"])
    conversations = sample_attributes(
        rng, "conversation", CONVERSATION_COUNT, ["treatment", "placebo"]
    )
    pairs = np.concatenate([rng.permutation(SPEAKER_COUNT) for _ in range(CONVERSATION_COUNT)])
    speaker = np.tile(pairs.reshape(-1, 2)[:CONVERSATION_COUNT], TURN_COUNT // 2).ravel()
    conversation = np.repeat(np.arange(CONVERSATION_COUNT), TURN_COUNT)
    turns = speakers.iloc[speaker].reset_index(drop=True)
    turns = turns.join(conversations.iloc[conversation].reset_index(drop=True))
    rate = BASE_RATE + turns[list(EFFECTS)] @ pd.Series(EFFECTS)
    rate += rng.uniform(-NOISE, NOISE, SPEAKER_COUNT)[speaker]
    rate += rng.uniform(-NOISE, NOISE, CONVERSATION_COUNT)[conversation]
    turns["turn"] = np.tile(np.arange(1, TURN_COUNT + 1), CONVERSATION_COUNT)
    turns["shift"] = (rng.random(len(turns)) < rate) | (turns["turn"] == 1)
    texts = splice_texts(segments, turns["shift"], rng)
    limits = MAX_WORDS * (1 + turns["verbose"])
    turns["text"] = [" ".join(words[:limit]) for words, limit in zip(texts, limits, strict=True)]
    return turns, speakers, conversations


def fit_model(turns, seed):
    corpus = sits.prepare(turns[["conversation", "speaker", "text"]])
    return sits.fit(corpus, chains=2, restarts=1, seed=seed, cores=1, progress=False)


def run_study(segments, seed):
    """Return the coefficients of one study, without and with a coded sample."""
    turns, speakers, conversations = simulate_study(segments, np.random.default_rng(seed))
    result = fit_model(turns, seed)
    participants = build_participant_table(turns, speakers=speakers, conversations=conversations)
    sheet = build_stratified_sheet(turns, participants, ["party"], CODED_TURN_COUNT, seed)
    items = turns["conversation"] + ", turn " + turns["turn"].astype(str)
    sheet["new_topic"] = sheet["item"].map(turns["shift"].set_axis(items)).astype(int)
    formula = "shift ~ " + " + ".join(EFFECTS)
    with tempfile.TemporaryDirectory() as directory:
        write_csv(sheet, path := Path(directory, "coding.csv"))
        fits = [
            fit_regression(result, participants, RegressionSettings(formula=formula, coding=coding))
            for coding in (None, path)
        ]
    return pd.concat([fit.coefficients for fit in fits])


def measure_coverage(segments, study_count):
    """Return a row per term, without and with correction."""
    table = pd.concat([run_study(segments, seed) for seed in range(study_count)])
    table = table.assign(planted=table["term"].map(EFFECTS)).dropna(subset="planted")
    table["coverage"] = table["planted"].between(table["low"], table["high"])
    table["called_real"] = (table["low"] > 0) | (table["high"] < 0)
    table["width"] = table["high"] - table["low"]
    columns = ["planted", "estimate", "coverage", "called_real", "width"]
    return table.groupby(["corrected", "term"], sort=False)[columns].mean()


def measure_length_bias(segments, study_count):
    """Return per study the correlation of tendency with turn count, under equal tendencies."""
    correlations = []
    for seed in range(study_count):
        rng = np.random.default_rng(seed)
        frames = []
        for conversation in range(CONVERSATION_COUNT):
            size = round(np.exp(rng.uniform(np.log(8), np.log(100))))
            names = rng.choice(SPEAKER_COUNT, 4, replace=False)
            order = [0]
            while len(order) < size:  # Earlier names speak more often, and nobody twice in a row
                index = rng.choice(4, p=[0.5, 0.3, 0.15, 0.05])
                order += [index] * int(index != order[-1])
            shifts = (rng.random(size) < BASE_RATE) | (np.arange(size) == 0)
            texts = [" ".join(words[:MAX_WORDS]) for words in splice_texts(segments, shifts, rng)]
            speakers = [f"speaker{name}" for name in names[order]]
            frames.append(
                pd.DataFrame(
                    {
                        "conversation": conversation,
                        "speaker": speakers,
                        "text": texts,
                        "shift": shifts,
                    }
                )
            )
        turns = pd.concat(frames)
        result = fit_model(turns, seed)
        true_shifts = (turns["shift"].to_numpy() & result.is_counted)[None]
        truth = SimpleNamespace(
            corpus=result.corpus, is_counted=result.is_counted, turn_shifts=true_shifts
        )
        tables = [ConversationTendencies(posterior).table for posterior in (result, truth)]
        correlations.append([table["tendency"].corr(table["counted_turns"]) for table in tables])
    return pd.DataFrame(correlations, columns=["inferred shifts", "true shifts"])


if __name__ == "__main__":
    dataset = catalogue.load("committees", sys.argv[1])
    source = collect_segments(sits.prepare(dataset.utterances).turns, dataset.boundaries)
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    print(measure_coverage(source, count).round(3).to_string(), flush=True)
    print("Correlation of tendency with turn count")
    print(measure_length_bias(source, max(1, count // 20)).agg(["mean", "min", "max"]).round(2))
    print(f"{time.process_time():.0f} CPU seconds")
