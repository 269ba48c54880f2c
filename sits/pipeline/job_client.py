"""Handing a job to the server of `job_server.py`. Imports little, because every job loads it."""

import marshal
import os
import socket
import sys
from pathlib import Path

ADDRESS_VARIABLE = "SITS_JOB_SERVER"  # The path of the server's socket; empty turns it off
STANDARD_STREAMS = (0, 1, 2)
# Set in every job before its imports. Threaded sums would differ in their last bits.
JOB_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYDANTIC_DISABLE_PLUGINS": "1",  # Looking for them reads every distribution's metadata
}


def run_on_server(command_line: list[str]) -> int | None:
    """Return the exit code of the job, or None if no server accepted it.

    The client sends its standard streams, and then its arguments, directory and environment. The
    server sends one byte when the job starts, and the exit code when it ends.
    """
    if not (address := os.environ.get(ADDRESS_VARIABLE)):
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(address)
            socket.send_fds(connection, [b"\0"], STANDARD_STREAMS)
            connection.sendall(marshal.dumps((command_line, bytes(Path.cwd()), dict(os.environb))))
            if not connection.recv(1):
                return None
        except OSError:
            return None
        if reply := connection.recv(1):
            return reply[0]
    print("The job's process was killed, perhaps for lack of memory.", file=sys.stderr, flush=True)
    return 1
