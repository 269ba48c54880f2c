"""Reduce one data set's chains to the small frames that the paper's tables need."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from sits.corpus.corpus import Corpus
from sits.evaluation.bootstrap import get_series, select_held_out
from sits.evaluation.segmentation import (
    BASELINES,
    Reference,
    predict_boundaries,
)
from sits.influence.paper import compute_paper_measures
from sits.influence.scores import build_influence_table
from sits.posterior.pooling import Posterior
from sits.samplers.chain import Chain

POOLED = 0  # Value of the column `chain` for pooled chains; single chains count from 1
MAX_SPEAKERS_WITH_DRAWS = 12  # With more, only the draws of PRIMARY_CANDIDATES are stored
PRIMARY_CANDIDATES = ("Paul", "Santorum", "Romney")  # Compared in section 6.3
EXAMPLES_PER_SPEAKER = 2
_SETTINGS = ["model", "topics", "paths", "start", "iterations", "burn_in", "lag"]
_CORPORA_WITH_TUNING_SPLIT = ("ami", "committees")
_BOUNDARY_NOTES = {"debates2008": "The reference is a stand-in, from model-labelled topic codes."}
_INFLUENCER_NOTES = {
    "ami": "AMI's project managers stand in for influencers.",
    "gap": "In GAP, whoever ranked the items most like the group stands in for an influencer.",
}


@dataclass(frozen=True)
class DatasetSummary:
    """The frames of one data set.

    The fields from `runs` on have a column `run`. A frame that does not apply is empty.
    """

    title: str
    public: str | None  # Name of the public corpus; None for the user's own data
    conversations: pd.DataFrame
    vocabulary: pd.DataFrame
    sheet: pd.DataFrame
    influencers: pd.DataFrame
    runs: pd.DataFrame  # settings and diagnostics
    speakers: pd.DataFrame
    examples: pd.DataFrame  # each speaker's most probable shifts
    draws: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Per chain and conversation, with the count known and unknown.
    segmentation: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Per chain, conversation and speaker.
    influence: pd.DataFrame = field(default_factory=pd.DataFrame)
    # The diagnostics of a run pooled with the run in the column `twin` (`start: all`).
    starts: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def paper_runs(self) -> pd.DataFrame:
        """The runs that start as the paper's do, and sample minimal paths if any."""
        return self.runs[(self.runs["start"] != "all") & (self.runs["paths"] != "exact")]

    def find_run(self, model: str) -> str | None:
        """Return the name of the first of `paper_runs` that uses `model`, or None."""
        return next(iter(self.paper_runs["run"][self.paper_runs["model"] == model]), None)

    @property
    def main_run(self) -> str:
        """NP-SITS if it was run, and else the first run."""
        return self.find_run("np-sits") or self.runs["run"].iloc[0]

    @property
    def has_tuning_split(self) -> bool:
        """Whether defaults were tuned on half of the corpus, and are scored on the other half."""
        return self.public in _CORPORA_WITH_TUNING_SPLIT

    @property
    def scored_segmentation(self) -> pd.DataFrame:
        return select_held_out(self.segmentation) if self.has_tuning_split else self.segmentation

    @property
    def boundary_note(self) -> str:
        return _BOUNDARY_NOTES.get(self.public or "", "")

    @property
    def influencer_note(self) -> str:
        return _INFLUENCER_NOTES.get(self.public or "", "")


def select_run(frame: pd.DataFrame, run: str) -> pd.DataFrame:
    """Return the rows of `frame` whose column `run` equals `run`, without that column."""
    return frame[frame["run"] == run].drop(columns="run")


def summarise_runs(
    corpus: Corpus,
    runs: Mapping[str, Sequence[Chain]],
    boundaries: pd.DataFrame | None,
    influencers: pd.DataFrame | None,
    agreement: pd.DataFrame | None,
) -> dict[str, pd.DataFrame]:
    """Compute the frames of a `DatasetSummary`, except `sheet`.

    Parameters
    ----------
    corpus : Corpus
    runs : mapping of str to sequence of Chain
        The chains of each run, by run name.
    boundaries, influencers : DataFrame or None
        Reference labels.
    agreement : DataFrame or None
        Agreement tags, for the influence score.

    Returns
    -------
    dict of str to DataFrame
        Keyed by field name. Frames that do not apply are omitted.
    """
    frames_by_name: dict[str, list[pd.DataFrame]] = defaultdict(list)
    reference = None if boundaries is None else Reference(corpus.turns, boundaries)
    for run, chains in runs.items():
        posterior = Posterior(corpus, chains)
        frames = {
            "runs": _describe_run(posterior),
            "speakers": posterior.speakers,
            "examples": _select_examples(posterior),
        }
        is_small = len(corpus.speakers) <= MAX_SPEAKERS_WITH_DRAWS
        if is_small or set(PRIMARY_CANDIDATES) <= set(corpus.speakers):
            draws = posterior.draws[["chain", "draw", "quantity", "speaker", "value"]]
            frames["draws"] = draws[is_small | draws["speaker"].isin(["", *PRIMARY_CANDIDATES])]
        if reference is not None:
            frames["segmentation"] = pd.concat(_score_segmentations(posterior, reference))
        if influencers is not None:
            frames["influence"] = pd.concat(
                _build_influence_tables(posterior, influencers, agreement)
            )
        if twin := _find_paired_run(posterior, runs):
            frames["starts"] = _diagnose_jointly(corpus, [*chains, *runs[twin]]).assign(twin=twin)
        for name, frame in frames.items():
            frames_by_name[name].append(frame.assign(run=run))
    if reference is not None:
        frames_by_name["segmentation"] += [
            scores.assign(run=name, chain=POOLED, count_known=BASELINES[name])
            for name, scores in reference.score_baselines().items()
        ]
    if boundaries is not None:
        scores = pd.concat(frames_by_name["segmentation"]).reset_index(names="conversation")
        frames_by_name["segmentation"] = [
            scores.assign(series=scores["conversation"].map(get_series(boundaries)))
        ]
    frames_by_name["influencers"] = [pd.DataFrame() if influencers is None else influencers]
    frames_by_name["conversations"] = [_summarise_conversations(corpus, reference)]
    frames_by_name["vocabulary"] = [pd.DataFrame({"word": corpus.vocabulary})]
    return {name: pd.concat(frames, ignore_index=True) for name, frames in frames_by_name.items()}


def _summarise_conversations(corpus: Corpus, reference: Reference | None) -> pd.DataFrame:
    turns = corpus.turns.assign(tokens=corpus.turns["tokens"] * corpus.turns["modelled"])
    table = turns.groupby("conversation", sort=False).agg(
        speakers=("speaker", "nunique"),
        turns=("turn", "size"),
        modelled_turns=("modelled", "sum"),
        words=("words", "sum"),
        tokens=("tokens", "sum"),
    )
    counts = reference.count_segments() if reference else {}
    return table.assign(boundaries=pd.Series(counts, dtype=float) - 1).reset_index()


def _describe_run(posterior: Posterior) -> pd.DataFrame:
    diagnostics = posterior.diagnostics.reindex(columns=["quantity", "mean", "rhat"])
    segments = diagnostics[diagnostics["quantity"] == "segments"].iloc[0]
    row = {name: getattr(posterior.settings, name) for name in _SETTINGS} | {
        "chains": len(posterior.chains),
        "segments": segments["mean"],
        "rhat_segments": segments["rhat"],
        "rhat_tendency": diagnostics["rhat"][diagnostics["quantity"] == "tendency"].max(),
    }
    counts = dict.fromkeys(["topics", "iterations", "burn_in", "lag"], "Int64")
    return pd.DataFrame([row]).astype(counts).fillna({"paths": "", "start": ""})


def _select_examples(posterior: Posterior) -> pd.DataFrame:
    corpus = posterior.corpus
    turns = corpus.turns[["conversation", "turn", "speaker", "text"]]
    # The context is the modelled turn before, since that is the one the model compares with.
    previous = turns.iloc[corpus.modelled_rows].shift()[["speaker", "text"]].add_prefix("previous_")
    probability = posterior.turn_shifts.mean(axis=0)
    turns = turns.join(previous).assign(shift_probability=probability)[probability > 0]
    ranked = turns.sort_values("shift_probability", ascending=False, kind="stable")
    return ranked.groupby("speaker").head(EXAMPLES_PER_SPEAKER)


def _iterate_posteriors(pooled: Posterior) -> Iterator[tuple[int, Posterior]]:
    yield POOLED, pooled
    for chain_number, chain in enumerate(pooled.chains, 1):
        yield chain_number, Posterior(pooled.corpus, [chain])


def _score_segmentations(pooled: Posterior, reference: Reference) -> Iterator[pd.DataFrame]:
    for chain_number, posterior in _iterate_posteriors(pooled):
        probability = posterior.turn_shifts.mean(axis=0)
        scores = reference.score(predict_boundaries(posterior), probability)
        yield scores.assign(chain=chain_number, count_known=False)
        if not posterior.settings.spec.is_deterministic:  # Otherwise boundaries have no ranking
            predicted = predict_boundaries(posterior, reference.count_segments())
            yield reference.score(predicted).assign(chain=chain_number, count_known=True)


def _build_influence_tables(
    pooled: Posterior, influencers: pd.DataFrame, agreement: pd.DataFrame | None
) -> Iterator[pd.DataFrame]:
    for chain_number, posterior in _iterate_posteriors(pooled):
        tendencies = posterior.speakers.set_index("speaker")["tendency"]
        corpus, shifts = posterior.corpus, posterior.turn_shifts
        if chain_number == POOLED:
            table = build_influence_table(corpus, shifts, tendencies, agreement)
        else:
            table = compute_paper_measures(corpus.turns, shifts, tendencies)
        yield table[table["conversation"].isin(influencers["conversation"])].assign(
            chain=chain_number
        )


def _find_paired_run(posterior: Posterior, runs: Mapping[str, Sequence[Chain]]) -> str | None:
    if posterior.settings.start != "none":
        return None
    expected = posterior.settings.model_copy(update={"start": "all"})
    return next((run for run, chains in runs.items() if chains[0].settings == expected), None)


def _diagnose_jointly(corpus: Corpus, chains: Sequence[Chain]) -> pd.DataFrame:
    """Compute the diagnostics of chains from both initial states as one run."""
    relabelled = [
        replace(chain, settings=chains[0].settings, index=index)
        for index, chain in enumerate(chains)
    ]
    return Posterior(corpus, relabelled).diagnostics
