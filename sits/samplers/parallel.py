"""Run several chains in a thread pool. The kernels release the GIL, so threads use all cores."""

from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from threading import Event

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from sits.corpus.tokens import Tokens
from sits.samplers.chain import Chain
from sits.samplers.run import count_planned_sweeps, sample_chain
from sits.samplers.settings import ModelSettings


def sample_chains(
    tokens: Tokens, settings: ModelSettings, seed: int, chains: int, cores: int, progress: bool
) -> list[Chain]:
    """Sample independent chains in parallel.

    Ctrl-C, or an exception in one chain, stops all chains before it is raised.

    Parameters
    ----------
    tokens : Tokens
        The corpus.
    settings : ModelSettings
        The model and its schedule.
    seed : int
        Root seed, from which each chain's seed is derived.
    chains : int
        Number of chains.
    cores : int
        Number of threads. It does not affect the result.
    progress : bool
        Whether to show a progress bar on standard error.

    Returns
    -------
    list of Chain
        The chains, ordered by index.
    """
    stop_event = Event()
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        "sweeps",
        console=Console(stderr=True),
        redirect_stdout=False,
        disable=not progress,
    )
    task = bar.add_task(settings.model, total=chains * count_planned_sweeps(tokens, settings))

    def report_progress(sweeps: int) -> None:
        if stop_event.is_set():
            raise CancelledError
        bar.advance(task, sweeps)

    with bar, ThreadPoolExecutor(cores) as pool:
        try:
            futures = [
                pool.submit(sample_chain, tokens, settings, seed, index, progress=report_progress)
                for index in range(chains)
            ]
            running = set(futures)
            while running:
                # The timeout lets the main thread handle a SIGINT delivered to another thread.
                done, running = wait(running, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
            return [future.result() for future in futures]
        finally:
            stop_event.set()
            pool.shutdown(cancel_futures=True)
