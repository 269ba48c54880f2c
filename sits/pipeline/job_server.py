"""A fork server, so that a run imports its libraries once and not once per job.

A rule's command passes its job to this server, which forks a process for it. The job has the
command's arguments, streams, directory and environment, and ends if the command is killed. The
server loads only libraries: a job imports the code of sits itself, so its fingerprint holds.
"""

import gc
import marshal
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from sits.pipeline.job_client import ADDRESS_VARIABLE, JOB_ENVIRONMENT, STANDARD_STREAMS

# In the order of first use. A job waits for one import at most, so large ones come in parts.
PRELOADED_MODULES = """
    numpy pydantic.main pydantic.fields pydantic.types pydantic.validate_call_decorator argparse
    pandas pyarrow.parquet pyarrow.dataset pyarrow.pandas_compat pandas.io.formats.csvs
    pandas.core.arrays.arrow.extension_types regex charset_normalizer rapidfuzz selectolax.lexbor
    stopwordsiso Stemmer scipy.sparse scipy.special scipy.linalg tokenizers scipy.sparse.csgraph
    jinja2 pypdfium2 tabulate matplotlib matplotlib.figure matplotlib.backends.backend_pdf
    fontTools.subset scipy.spatial scipy.optimize scipy.interpolate scipy.stats sklearn
    sklearn.metrics sklearn.cluster formulaic pandas.io.formats.style
"""
_ALLOCATOR_ENVIRONMENT = {"JE_ARROW_MALLOC_CONF": "background_thread:false"}  # No thread at a fork


@contextmanager
def start_job_server() -> Iterator[None]:
    """Serve the jobs of child processes, unless ADDRESS_VARIABLE is set or fork is unsafe."""
    if sys.platform != "linux" or ADDRESS_VARIABLE in os.environ:
        yield
        return
    address = Path(tempfile.mkdtemp(prefix="sits-"), "jobs")  # Only this user can connect
    try:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(address))
            listener.listen()
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
                env=os.environ | JOB_ENVIRONMENT | _ALLOCATOR_ENVIRONMENT,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,  # Closes when this process ends, which stops the server
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
    except OSError:  # Such as a temporary directory whose path is too long for a socket
        server = None
    try:
        os.environ[ADDRESS_VARIABLE] = str(address) if server else ""
        yield
    finally:
        os.environ.pop(ADDRESS_VARIABLE, None)
        if server:
            server.kill()
            server.communicate()
        shutil.rmtree(address.parent, ignore_errors=True)


def _serve(listener: socket.socket) -> None:
    """Fork a process per connection until standard input closes, and import libraries when idle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, _reap_children)
    gc.disable()  # A collection in a job would copy every page that it shares with the server
    modules = PRELOADED_MODULES.split()
    while True:
        ready, _, _ = select.select([listener, sys.stdin], [], [], 0 if modules else None)
        if sys.stdin in ready:
            shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
            return
        if ready:
            with listener.accept()[0] as connection:
                if not os.fork():
                    listener.close()
                    _run_job(connection)
        else:
            with suppress(ImportError):  # A job that needs the module reports the error
                import_module(modules.pop(0))


def _reap_children(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _run_job(connection: socket.socket) -> NoReturn:
    import fcntl

    exit_code = 1
    try:
        for number in signal.SIGINT, signal.SIGCHLD, signal.SIGIO:
            signal.signal(number, signal.SIG_DFL)
        _, descriptors, _, _ = socket.recv_fds(connection, 1, len(STANDARD_STREAMS))
        for descriptor, stream in zip(descriptors, STANDARD_STREAMS, strict=True):
            os.dup2(descriptor, stream)
            os.close(descriptor)
        command_line, directory, environment = marshal.load(connection.makefile("rb"))
        os.chdir(directory)
        os.environb.clear()
        os.environb.update(environment)
        # The client sends nothing more, so SIGIO means that it has ended, and terminates the job.
        fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
        connection.sendall(b"\0")

        from sits.pipeline.command_line import run_command

        exit_code = run_command(command_line)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            connection.sendall(bytes([exit_code]))
        os._exit(exit_code)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
