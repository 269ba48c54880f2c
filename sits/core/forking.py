"""Running a function beside other work, in a forked process."""

import multiprocessing
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def run_concurrently(task: Callable[[], None], *, fork: bool) -> Iterator[None]:
    """Run `task`, which only writes files, while the `with` block runs.

    Without `fork`, outside Linux, or if the forked process fails, `task` runs in this process
    after the block, so its exceptions reach the caller.
    """
    exit_code = None
    if fork and sys.platform == "linux":
        process = multiprocessing.get_context("fork").Process(target=task)
        # The other threads are Arrow's, which it restarts after a fork.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
        try:
            yield
            process.join()
        finally:
            process.kill()
            process.join()
        exit_code = process.exitcode
    else:
        yield
    if exit_code != 0:
        task()
