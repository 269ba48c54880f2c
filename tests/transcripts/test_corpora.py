from sits.transcripts.formats.dispatch import parse_file
from sits.transcripts.reading import read_transcripts
from sits.transcripts.settings import ReadSettings


def test_read_2008_debates_turn_counts(corpora):
    files = sorted(corpora.glob("pc852/*/*/data/raw/*_2008.txt"))
    lines = [
        {row.line for row in parse_file(file, file.read_bytes(), ReadSettings()).utterances}
        for file in files
    ]
    assert sum(map(len, lines)) == 671
    reading = read_transcripts(files)
    # Labels at the start of a line give 179, 156, 131 and 159; three more stand in mid-line.
    assert reading.files["turns"].tolist() == [179, 157, 132, 159]
    assert len(reading.speakers) == 9
