"""Convergence, which the paper does not test: one model started from no shifts and all shifts."""

import numpy as np
import pandas as pd

from sits.posterior.diagnostics import MAX_RHAT
from sits.reproduction.nguyen.summary import DatasetSummary, select_run
from sits.reproduction.results import Claim, PaperResults, Table


def build_convergence_results(summaries: dict[str, DatasetSummary]) -> PaperResults:
    """Compare the two initial states of each model that was run from both.

    Parameters
    ----------
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config.

    Returns
    -------
    PaperResults
        One table per data set and one claim per pair of runs.
    """
    tables, claims = [], []
    for name, summary in summaries.items():
        if summary.starts.empty:
            continue
        rows = [
            _compare_starts(summary, run, paired_run)
            for run, paired_run in get_start_pairs(summary).items()
        ]
        caption = (
            "Mean segments per draw over the whole data set, and R-hat of that count. Chains that"
            f" have forgotten their start have an R-hat under {MAX_RHAT} when both starts are taken"
            " together. The gap is the largest between a speaker's two tendencies."
        )
        title = f"From no shifts and from all shifts: {summary.title}"
        tables.append(Table(f"starts_{name}", title, caption, pd.DataFrame(rows)))
        claims += [_build_claim(name, row) for row in rows]
    return PaperResults(tables, claims)


def get_start_pairs(summary: DatasetSummary) -> dict[str, str]:
    """Map each run with `start: none` to the run that differs only by `start: all`."""
    return dict(zip(summary.starts["run"], summary.starts["twin"], strict=True))


def _compare_starts(summary: DatasetSummary, run: str, paired_run: str) -> dict:
    runs, joint_diagnostics = summary.runs.set_index("run"), select_run(summary.starts, run)
    rhat = joint_diagnostics.groupby("quantity")["rhat"].max()
    tendency = summary.speakers.pivot(index="speaker", columns="run", values="tendency")
    return {
        "run": run,
        "segments from none": runs.at[run, "segments"],
        "segments from all": runs.at[paired_run, "segments"],
        "R-hat from none": runs.at[run, "rhat_segments"],
        "R-hat from all": runs.at[paired_run, "rhat_segments"],
        "R-hat together": rhat["segments"],
        "R-hat together, worst tendency": rhat["tendency"],
        "tendency gap": (tendency[paired_run] - tendency[run]).abs().max(),
    }


def _build_claim(name: str, row: dict) -> Claim:
    rhat = np.fmax(row["R-hat together"], row["R-hat together, worst tendency"])
    finding = (
        f"{row['segments from none']:.0f} segments from no shifts and"
        f" {row['segments from all']:.0f} from all shifts; R-hat up to {rhat:.2f}."
    )
    return Claim(
        "Nguyen et al. 2014, 5.1 (assumed)",
        f"The protocol's draws come from the posterior, whatever the start. ({row['run']}, {name})",
        finding,
        "holds" if rhat <= MAX_RHAT else "fails" if rhat > MAX_RHAT else "untestable",
    )
