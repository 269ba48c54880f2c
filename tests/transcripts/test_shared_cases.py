"""Misread inputs collected outside the repository; SITS_READER_CASES names their directory."""

import csv
import os
from pathlib import Path

import pytest

from sits.transcripts.reading import read_transcripts
from sits.transcripts.turns import merge_into_turns


def test_reader_cases_give_expected_turns_and_speakers():
    if not (root := os.environ.get("SITS_READER_CASES")):
        pytest.skip("set SITS_READER_CASES to a directory with readers/expected.tsv")
    directory = Path(root, "readers")
    cases = list(
        csv.DictReader((directory / "expected.tsv").read_text().splitlines(), delimiter="\t")
    )
    actual = {}
    for case in cases:
        turns = merge_into_turns(read_transcripts(directory / case["file"]).utterances)
        actual[case["file"]] = (len(turns), set(turns["speaker"]))
    assert cases
    assert actual == {c["file"]: (int(c["turns"]), set(c["speakers"].split(";"))) for c in cases}
