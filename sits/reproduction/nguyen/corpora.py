"""Section 4: the corpora (Tables 1, 3 and 8), and the runs on them."""

import pandas as pd

from sits.reproduction.nguyen.summary import DatasetSummary
from sits.reproduction.results import PaperResults, Table


def build_corpus_results(summaries: dict[str, DatasetSummary]) -> PaperResults:
    """Tabulate the sizes of the data sets and the settings of their runs.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config.

    Returns
    -------
    PaperResults
        Tables only.
    """
    datasets = list(summaries.values())
    tables = [_build_statistics_table(datasets)]
    tables += [
        _build_conversation_table(name, dataset)
        for name, dataset in summaries.items()
        if dataset.public == "primaries"
    ]
    if labelled := [dataset for dataset in datasets if not dataset.influencers.empty]:
        tables.append(_build_influencer_table(labelled))
    return PaperResults([*tables, _build_run_table(summaries)])


def _build_statistics_table(summaries: list[DatasetSummary]) -> Table:
    rows = []
    for summary in summaries:
        totals = summary.conversations.sum(numeric_only=True, min_count=1)
        rows.append(
            {
                "data set": summary.title,
                "conversations": len(summary.conversations),
                "speakers": summary.speakers["speaker"].nunique(),
                "turns": int(totals["turns"]),
                "modelled turns": int(totals["modelled_turns"]),
                "tokens": int(totals["tokens"]),
                "vocabulary": len(summary.vocabulary),
                "boundaries": totals["boundaries"],
                "influencers": len(summary.influencers) or None,
            }
        )
    frame = pd.DataFrame(rows).astype({"boundaries": "Int64", "influencers": "Int64"})
    caption = "Tokens and vocabulary are those of the modelled turns, without stop words."
    return Table("corpora", "The data sets (Table 1)", caption, frame)


def _build_conversation_table(name: str, summary: DatasetSummary) -> Table:
    columns = ["conversation", "speakers", "turns", "modelled_turns", "words"]
    frame = summary.conversations[columns].rename(columns=lambda column: column.replace("_", " "))
    caption = (
        "In order of date, with the American Presidency Project's document number. The paper used"
        " nine debates, and which nine is unknown."
    )
    return Table(f"conversations_{name}", f"{summary.title} (Table 3)", caption, frame)


def _build_influencer_table(summaries: list[DatasetSummary]) -> Table:
    rows = []
    for summary in summaries:
        is_labelled = summary.conversations["conversation"].isin(
            summary.influencers["conversation"]
        )
        labelled = summary.conversations[is_labelled]
        rows.append(
            {
                "data set": summary.title,
                "labelled conversations": len(labelled),
                "speakers per conversation": labelled["speakers"].mean(),
                "turns per conversation": labelled["turns"].mean(),
                "words per turn": labelled["words"].sum() / labelled["turns"].sum(),
                "influencers": len(summary.influencers),
                "share of speakers": len(summary.influencers) / labelled["speakers"].sum(),
            }
        )
    caption = " ".join(filter(None, (summary.influencer_note for summary in summaries)))
    title = "The data sets with influencers (Table 8)"
    return Table("corpora_influencers", title, caption, pd.DataFrame(rows))


def _build_run_table(summaries: dict[str, DatasetSummary]) -> Table:
    runs = pd.concat([dataset.runs.assign(name=name) for name, dataset in summaries.items()])
    headings = {
        "name": "data set",
        "run": "run",
        "chains": "chains",
        "iterations": "iterations",
        "burn_in": "burn-in",
        "lag": "lag",
        "segments": "segments",
        "rhat_segments": "R-hat, segments",
        "rhat_tendency": "R-hat, worst tendency",
    }
    caption = (
        "Segments is the mean per draw over the whole data set. Chains that agree have an R-hat"
        " near 1. The restarts of ensemble are not meant to converge, and have none."
    )
    return Table("runs", "The runs", caption, runs[list(headings)].rename(columns=headings))
