"""The commands of `sits`."""

from typing import Annotated

import typer

from sits.cli import agreement, analyze, example, read, study, subgroups, train, validate, workflow
from sits.core.version import VERSION

# Plain help, because loading rich would double the time that it takes.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("analyze")(analyze.analyze_transcripts)
app.command("read")(read.show_utterances)
app.command("sheet")(validate.export_sheet)
app.command("validate")(validate.validate_results)
app.command("regress")(study.regress)
app.command("sample")(study.sample)
app.command("train")(train.train_model)
app.command("agreement")(agreement.tag_agreement)
app.command("subgroups")(subgroups.detect_subgroups)
app.command("example")(example.write_example)
app.command("workflow", context_settings=workflow.PASS_THROUGH)(workflow.run_workflow)


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print("sits", VERSION)
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find who steers a conversation. Start with: sits analyze PATH --out DIR"""
