"""`python -m sits.pipeline COMMAND --INPUT PATH... --output PATH... < DESCRIPTION`."""

import os
import sys

from sits.pipeline.job_client import run_on_server

if (exit_code := run_on_server(sys.argv[1:])) is None:
    from sits.pipeline.command_line import run_command

    exit_code = run_command(sys.argv[1:])
os._exit(exit_code)  # Interpreter shutdown can take longer than a short job
