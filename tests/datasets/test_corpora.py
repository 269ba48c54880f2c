"""The public corpora against the counts that their authors and earlier users report."""

import pytest

from sits.datasets.catalogue import download, load


def test_load_icsi_drops_cut_and_digit_segments(corpora):
    icsi = load("icsi", corpora)
    assert icsi.boundaries["conversation"].nunique() == 25
    assert icsi.boundaries["score"].sum() == 184 - 25 - 47  # first, and dropped, segments
    turns = icsi.utterances.groupby("conversation")["turn"].max()
    assert turns.sum() == pytest.approx(19_200, abs=50)


def test_load_icsi_all_includes_split_and_word_times(corpora):
    utterances = load("icsi-all", corpora).utterances
    assert (len(utterances), utterances["speaker"].nunique()) == (112_027, 52)
    meetings = utterances.groupby("split")["conversation"].nunique().to_dict()
    assert meetings == {"train": 51, "val": 12, "test": 12}
    row = utterances.set_index("id").loc["Bed003-c3_0038951_0039261"]
    assert (row["word_times"], row["act"], row["pairs"]) == ([(38.951, 39.261)], "z", "10a")


def test_load_debates2008_has_nine_speakers_and_scores_every_turn(corpora):
    debates = load("debates2008", corpora)
    roles = debates.speakers["role"].value_counts().to_dict()
    assert roles == {"moderator": 4, "candidate": 4, "audience": 1}
    turns = debates.utterances.groupby("conversation")["turn"].max()
    assert turns.tolist() == pytest.approx([179, 156, 131, 159], abs=2)
    assert len(debates.boundaries) == pytest.approx(turns.sum(), abs=3)  # labels in mid-line


def test_load_debates_separates_namesakes_and_joins_split_files(corpora):
    debates = load("debates", corpora)
    assert debates.utterances["conversation"].nunique() == 40
    assert (debates.speakers["role"] != "").all()
    years = debates.utterances["conversation"].str[-4:].groupby(debates.utterances["speaker"])
    assert set(years.get_group("George W. Bush")) == {"2000", "2004"}
    assert set(years.get_group("Hillary Clinton")) == {"2016"}


def test_load_primaries_assigns_every_speaker_a_role(corpora):
    primaries = load("primaries", corpora)
    assert primaries.utterances["conversation"].unique()[2:4].tolist() == ["96660", "96659"]
    assert (primaries.speakers["role"] != "").all()
    assert (primaries.speakers["role"] == "candidate").sum() == 10


def test_load_ami_does_not_leak_roles_in_names(corpora):
    ami = load("ami", corpora)
    assert len(ami.influencers) == ami.utterances["conversation"].nunique() == 137
    assert (ami.influencers.groupby("series")["speaker"].nunique() == 1).all()
    assert set(ami.influencers["speaker"].str[-1]) == set("ABCD")
    assert "role" not in ami.utterances
    assert not ami.utterances["text"].str.contains("{", regex=False).any()


def test_load_committees_resolves_chairs_to_names(corpora):
    committees = load("committees", corpora)
    assert committees.boundaries["conversation"].nunique() == 24
    assert not committees.speakers["speaker"].str.contains(r"Chair|\(").any()


def test_load_gap_after_download_has_one_tied_influencer(corpora, tmp_path):
    download("gap", tmp_path)
    gap = load("gap", tmp_path)
    assert (len(gap.speakers), len(gap.influencers)) == (84, 28 + 1)
    assert gap.influencers["speaker"].iloc[0] == "group01 Green"


def test_load_sits2008_has_expected_turn_count(corpora):
    utterances = load("sits2008", corpora).utterances
    assert (len(utterances), utterances["speaker"].nunique()) == (627, 9)
