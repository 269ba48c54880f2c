"""Update docs/results.md, docs/tendencies.png and the README's headline figures from `make paper`.

python docs/copy_results.py [results/paper]
"""

import re
import shutil
import sys
from pathlib import Path

import pandas as pd

from sits.report.formats import format_markdown_table
from sits.reproduction.results import Claim
from sits.reproduction.verdicts import summarise_verdicts
from sits.samplers.registry import DEFAULT_MODEL
from sits.tables import read_csv

DOCS_DIRECTORY = Path(__file__).parent
FIGURE = "tendencies_debates2008_p-sits-k25.png"
HEADLINE = re.compile(r"(?s)(?<=<!-- headline:start -->).*?(?=<!-- headline:end -->)")
# Heading -> glob patterns of its tables. The example shifts are omitted: they quote transcripts
# that may not be redistributed.
SECTIONS = {
    "Claims": ["claims"],
    "Data and runs": ["corpora", "corpora_influencers", "conversations_*", "runs"],
    "Segmentation": ["segmentation_*", "emd_*"],
    "Topic control": ["tendencies_*", "top_speakers_*"],
    "Influencers": ["influencers_*", "influence_score_*"],
    "Convergence": ["starts_*"],
    "Agreement and subgroups": ["*"],
}
INTRODUCTION = """# Results

The tables of `make paper`, copied by `python docs/copy_results.py`. [paper.md](paper.md) has the
protocol and every departure from the paper, and [data.md](data.md) the data and their credits.

![Tendencies in the 2008 debates](tendencies.png)

Tendencies to shift the topic in the 2008 debates: P-SITS with 25 topics, chains pooled.
"""


def copy_results(results_directory: Path, docs_directory: Path) -> None:
    """Write results.md and tendencies.png in `docs_directory`."""
    excluded = set(results_directory.glob("examples_*.md"))
    parts = [INTRODUCTION]
    for heading, patterns in SECTIONS.items():
        parts.append(f"## {heading}\n")
        for pattern in patterns:
            for path in sorted(set(results_directory.glob(f"{pattern}.md")) - excluded):
                excluded.add(path)
                table, _, caption = path.read_text(encoding="utf-8").partition("\n\n")
                parts += [f"### {path.stem}\n", caption, f"{table}\n"]
    shutil.copyfile(results_directory / FIGURE, docs_directory / "tendencies.png")
    (docs_directory / "results.md").write_text("\n".join(parts), encoding="utf-8")


def format_headline(results_directory: Path) -> str:
    """Return the README's table of scores, each beside its strongest baseline, and the verdicts."""

    def read_scores(name: str, column: str, condition: str | None = None) -> pd.Series:
        table = read_csv(results_directory / f"{name}.csv")
        cells = (table.query(condition) if condition else table).set_index("method")[column]
        return cells.astype(str).str.split().str[0].astype(float)  # Drops "[low, high]"

    pk = read_scores("segmentation_icsi", "Pk pooled", "not `count known`")
    addressees = read_scores("galley_table2", "accuracy")
    tags = read_scores("agreement_f1", "macro-F1", "units == 'spurts'")
    addressees = addressees.rename(
        lambda name: (
            name if name.startswith(("packaged", "rule")) else f"Galley et al.'s ranker ({name})"
        )
    )
    sides = read_scores("subgroups", "adjusted_rand")
    # Task, scores, the row of sits, and the strongest row among the baselines.
    comparisons = [
        (
            "Topic boundaries in ICSI meetings, count unknown (Pk; lower is better). Not trained on"
            " them; half helped to set constants",
            pk,
            DEFAULT_MODEL,
            pk.drop(DEFAULT_MODEL).idxmin(),
        ),
        (
            "Whom a speaker answers (accuracy)",
            addressees,
            "packaged network",
            addressees.filter(regex="^(?!packaged)").idxmax(),
        ),
        (
            "Agree, disagree, backchannel or other, in meetings (macro-F1)",
            tags,
            "packaged network",
            tags.filter(regex="^(?!packaged)").idxmax(),
        ),
        (
            "Sides in forum threads (adjusted Rand index)",
            sides,
            "sits",
            sides.filter(regex="^(?!sits)").idxmax(),
        ),
    ]
    table = pd.DataFrame(
        [
            (task, scores[method], f"{scores[baseline]:.3f}, {baseline}")
            for task, scores, method, baseline in comparisons
        ],
        columns=["Task", "sits", "Strongest baseline"],
    )
    claims = [Claim(*row) for row in read_csv(results_directory / "claims.csv").to_numpy()]
    return f"{format_markdown_table(table)}\n{summarise_verdicts(claims)}\n"


def update_readme(results_directory: Path, readme_path: Path) -> None:
    """Replace the text between the headline markers of `readme_path`."""
    headline = f"\n{format_headline(results_directory)}"
    text, count = HEADLINE.subn(lambda _: headline, readme_path.read_text(encoding="utf-8"))
    if count != 1:
        sys.exit(f"{readme_path} needs one pair of headline:start and headline:end comments.")
    readme_path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    directory = Path(sys.argv[1] if len(sys.argv) > 1 else "results/paper")
    if not (directory / FIGURE).is_file():
        sys.exit(f"{directory / FIGURE} is missing. Run `make paper` first.")
    copy_results(directory, DOCS_DIRECTORY)
    update_readme(directory, DOCS_DIRECTORY.parent / "README.md")
