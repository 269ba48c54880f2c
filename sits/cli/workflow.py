"""`sits workflow`: the shipped Snakefile, run from any directory."""

import os

import typer

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}


def run_workflow(
    context: typer.Context,
    slurm: bool = typer.Option(False, "--slurm", help="Submit the chains to SLURM."),
) -> None:
    """Run the Snakemake workflow in this directory.

    Other arguments go to Snakemake, as in: sits workflow paper --cores 8
    """
    from sits.pipeline.launch import build_snakemake_command

    command = build_snakemake_command(context.args, slurm=slurm)
    os.execv(command[0], command)
