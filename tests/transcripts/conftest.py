import io

import pytest

from sits.transcripts.reading import read_transcripts
from sits.transcripts.settings import ReadSettings
from sits.transcripts.turns import merge_into_turns


@pytest.fixture
def read_files(tmp_path):
    """Write invented files, given by name, into a directory and read it."""

    def write_and_read(files, **settings):
        directory = tmp_path / "in"
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        directory.mkdir(exist_ok=True)
        return read_transcripts(directory, ReadSettings(**settings))

    return write_and_read


@pytest.fixture
def read_turns(read_files):
    """Read one invented file, and return its turns as (speaker, text)."""

    def read_one_file(name, content, **settings):
        turns = merge_into_turns(read_files({name: content}, **settings).utterances)
        return list(zip(turns["speaker"], turns["text"], strict=True))

    return read_one_file


@pytest.fixture
def make_pdf():
    """Render pages, each a list of lines or of (line, font size), as a PDF with a text layer."""
    from reportlab.pdfgen.canvas import Canvas

    def render_pages(pages):
        canvas = Canvas(buffer := io.BytesIO())
        for page in pages:
            for index, line in enumerate(page):
                text, size = (line, 10) if isinstance(line, str) else line
                canvas.setFont("Helvetica", size)
                indent = 5 * (len(text) - len(text.lstrip()))
                canvas.drawString(50 + indent, 800 - 13 * index, text.strip())
            canvas.showPage()
        canvas.save()
        return buffer.getvalue()

    return render_pages
