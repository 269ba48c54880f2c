"""From a rule's command line and standard input to a finished job."""

import gc
import os
import sys
import traceback
from argparse import SUPPRESS, ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import get_origin

from sits.core.errors import InputError
from sits.pipeline.job_client import JOB_ENVIRONMENT
from sits.pipeline.workdir import LOGS, WORK


def run_command(command_line: list[str]) -> int:
    """Run `COMMAND --INPUT PATH... --output PATH...`, and return its exit code."""
    os.environ.update(JOB_ENVIRONMENT)
    gc.disable()  # Imports allocate many objects and no garbage
    from sits.pipeline.job import Job

    function = import_module(f"sits.pipeline.commands.{command_line[0].replace('-', '_')}").run
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
    parser = ArgumentParser(argument_default=SUPPRESS, allow_abbrev=False)
    parser.add_argument("--output", nargs="+", type=Path, required=True)
    for name, annotation in function.__annotations__.items():
        value_count = "*" if get_origin(annotation) is list else "?"
        parser.add_argument(f"--{name}", nargs=value_count, type=int if annotation is int else Path)
    arguments = vars(parser.parse_args(command_line[1:]))

    job = Job(sys.stdin.read().strip(), arguments.pop("output"))
    try:
        job.run(function, arguments)
        return 0
    except InputError as error:
        job.write_status(error=str(error))
        print(error, file=sys.stderr)
    except Exception as error:
        log = (LOGS / job.output_directory.relative_to(WORK)).resolve()
        job.write_status(error=f"The job '{job.command}' failed with {error!r:.300}. See {log}.log")
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 1
