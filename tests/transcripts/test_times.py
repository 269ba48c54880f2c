import pytest

from sits.transcripts.times import parse_seconds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1:21", 81),
        ("0:0:3.5", 3.5),
        ("01:00:00,250", 3600.25),
        ("1M 21S", 81),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("8.1e1", 81),
        ("81,5", 81.5),
        ("1:05 PM", 47100),
        ("9/26/16", None),
    ],
)
def test_parse_seconds(text, expected):
    assert parse_seconds(text) == expected
