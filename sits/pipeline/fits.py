"""Loading corpora with their chains."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from sits.corpus.corpus import Corpus
from sits.samplers.chain import Chain


def load_fit(corpus: Path, chains: Iterable[Path]) -> tuple[Corpus, list[Chain]]:
    """Load the corpus.json at `corpus`, and the chains that were sampled from it."""
    return Corpus.load(corpus.parent), list(map(Chain.load, chains))


def match_chains(corpora: Sequence[Path], chains: Sequence[Path]) -> list[tuple[Path, list[Path]]]:
    """Pair each of `corpora` with its run of `chains`, which are RUN/FINGERPRINT/INDEX/FILE."""
    runs = [list(paths) for _, paths in groupby(chains, lambda path: path.parents[1])]
    return list(zip(corpora, runs, strict=True))
