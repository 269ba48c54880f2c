"""Write results/paper/: the tables in three formats, the figures in two, and report.html."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

import pandas as pd

from sits.report.formats import write_table
from sits.report.page import write_page
from sits.report.style import save_figure
from sits.reproduction.nguyen import convergence, corpora, influence, segmentation, tendencies
from sits.reproduction.nguyen.figures import (
    Plot,
    list_curve_plots,
    list_start_plots,
    list_tendency_plots,
)
from sits.reproduction.nguyen.summary import DatasetSummary
from sits.reproduction.results import Claim, PaperResults, Table
from sits.reproduction.verdicts import summarise_verdicts
from sits.samplers.registry import MODELS

PAPER_CHAINS, PAPER_ITERATIONS = 10, 1000  # The shorter of the paper's two protocols
CLAIMS_CAPTION = (
    "Brackets hold 95% intervals. A claim about one figure holds if its interval lies on the"
    " claimed side, fails if it lies on the other, and is unclear otherwise; a claim of no"
    " difference needs the whole interval within its margin. A source with a remark in parentheses"
    " marks a check of something that the paper does not claim. A claim about several"
    " measures holds if all favour it and one interval does; it fails if one interval is against it"
    " and none for it. The debates are only four, so intervals over them are rough."
)


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    results: PaperResults
    plots: list[Plot] = field(default_factory=list)


def write_paper(
    output_directory: Path,
    summaries: dict[str, DatasetSummary],
    agreement: PaperResults,
    subgroups: PaperResults,
    versions: dict[str, str],
) -> None:
    """Write the papers' tables, figures, claims and page.

    Parameters
    ----------
    output_directory : Path
    summaries : dict of str to DatasetSummary
        Keyed by the data set's name in the config.
    agreement, subgroups : PaperResults
        The results for Galley et al. and Dasigi et al.
    versions : dict of str to str
        Package versions, printed on the page.
    """
    builders = [
        ("data", "Data and runs", corpora.build_corpus_results, None),
        ("segmentation", "Segmentation", segmentation.build_segmentation_results, None),
        ("tendencies", "Topic control", tendencies.build_tendency_results, list_tendency_plots),
        ("influencers", "Influencers", influence.build_influence_results, list_curve_plots),
        ("starts", "Convergence", convergence.build_convergence_results, list_start_plots),
    ]
    sections = [
        Section(
            anchor,
            title,
            build_results(summaries),
            list(list_plots(summaries)) if list_plots else [],
        )
        for anchor, title, build_results, list_plots in builders
    ]
    sections += [
        Section("agreement", "Agreement", agreement),
        Section("sides", "Subgroups", subgroups),
    ]
    claims = [claim for section in sections for claim in section.results.claims]
    claims.sort(
        key=lambda claim: (not claim.source.startswith("Nguyen"), not claim.is_stated, claim.source)
    )
    frame = pd.DataFrame(map(asdict, claims), columns=[column.name for column in fields(Claim)])
    claims_table = Table("claims", "The claims", CLAIMS_CAPTION, frame)

    tables = [claims_table, *(table for section in sections for table in section.results.tables)]
    for table in tables:
        write_table(
            table.frame, output_directory / table.name, f"{table.title}. {table.caption}".strip()
        )
    for plot in (plot for section in sections for plot in section.plots):
        save_figure(plot.draw(), output_directory / plot.name)
    write_page(
        output_directory / "report.html",
        "paper.html",
        output_directory=output_directory,
        claims=claims,
        claims_caption=CLAIMS_CAPTION,
        verdict_summary=summarise_verdicts(claims),
        sections=[section for section in sections if section.results.tables],
        shortened=any(map(_is_shortened_protocol, summaries.values())),
        versions=versions,
    )


def _is_shortened_protocol(summary: DatasetSummary) -> bool:
    specs = [MODELS[model] for model in summary.runs["model"]]
    runs = summary.runs[[not (spec.is_deterministic or spec.pools_restarts) for spec in specs]]
    return bool(((runs["chains"] < PAPER_CHAINS) | (runs["iterations"] < PAPER_ITERATIONS)).any())
