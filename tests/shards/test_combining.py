"""Given the same issues and draws, the shards' combined tables equal those of one `Agenda`."""

import numpy as np
import pandas as pd
import pytest

import sits
from sits.core.paths import get_resource_path
from sits.issues.agenda import TABLE_NAMES
from sits.issues.definition import IssueDefinition
from sits.issues.settings import IssueSettings
from sits.pipeline.artifacts import load_tables, save_tables
from sits.shards.draws import join_shards
from sits.shards.result import CombinedResult
from sits.shards.summaries import ShardSummaries, summarise_shard


def fit_texttiling(turns, stem):
    """TextTiling segments each conversation alone, so sharding cannot change its shifts."""
    return sits.fit(
        sits.prepare(turns, stem=stem), model="texttiling", progress=False, agreement=None
    )


@pytest.fixture(scope="module")
def turns():
    return sits.read(get_resource_path("example", "transcripts"))


@pytest.mark.parametrize("stem", [False, True])
def test_combined_issue_tables_equal_unsharded_tables(turns, tmp_path, stem):
    whole = fit_texttiling(turns, stem)
    sheet = whole.agenda.issue_sheet.copy()
    sheet.loc[1, "name"] = sheet["name"][0]  # Merges two issues
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    settings = IssueSettings(sheet=tmp_path / "sheet.csv")
    save_tables(tmp_path / "issues", vars(IssueDefinition.from_corpus(whole.corpus, settings)))
    definition = IssueDefinition(**load_tables(tmp_path / "issues"))

    groups = turns.groupby(turns["conversation"] > "03")
    shards = {tmp_path / str(key): fit_texttiling(rows, stem) for key, rows in groups}
    for directory, shard in shards.items():
        save_tables(directory, summarise_shard(shard, definition, None))
    posterior = join_shards((shard.corpus, shard.chains) for shard in shards.values())
    summaries = ShardSummaries(list(shards))
    combined = CombinedResult(posterior, summaries, definition, whole.participants, settings, {})

    expected, readers = whole.find_issues(sheet=settings.sheet), combined.get_batch_readers()
    for name in TABLE_NAMES:
        actual = pd.concat(readers[name]()) if name in readers else combined.agenda.tables[name]
        pd.testing.assert_frame_equal(
            actual.reset_index(drop=True), getattr(expected, name), rtol=1e-3, atol=2e-4, obj=name
        )


def test_shard_with_fewer_restarts_keeps_its_shift_probabilities(turns):
    shards = [
        sits.fit(sits.prepare(rows), chains=2, restarts=restarts, progress=False, agreement=None)
        for restarts, (_, rows) in enumerate(turns.groupby(turns["conversation"] > "03"), 1)
    ]
    joined = join_shards((shard.corpus, shard.chains) for shard in shards)
    expected = np.hstack([shard.turn_shifts.mean(axis=0) for shard in shards])
    np.testing.assert_allclose(joined.turn_shifts.mean(axis=0), expected)
    assert len(joined.turn_shifts) == len(shards[1].turn_shifts) > len(shards[0].turn_shifts)
