"""The input of the authors' Java SITS: six files with one stem, a line per turn."""

from pathlib import Path

from sits.core.errors import InputError
from sits.io.text import decode_text, read_bytes
from sits.transcripts.transcript import Transcript, Utterance, number_lines


def _read_lines(words_path: Path, suffix: str) -> list[str]:
    path = words_path.with_suffix(suffix)
    if not path.exists():
        raise InputError(
            f"{path}: missing. The Java SITS's input needs it beside {words_path.name}."
        )
    return [
        line.strip() for _, line in number_lines(decode_text(path, read_bytes(path))[0].rstrip())
    ]


def _look_up_index(names: list[str], number: str) -> str:
    if int(number) < 0:
        raise IndexError
    return names[int(number)]


def read_java(words_path: Path, *, original_text: bool = False) -> Transcript:
    """Read the Java SITS's input, a turn per line.

    Parameters
    ----------
    words_path : Path
        The `.words` file; the others have the same stem.
    original_text : bool
        Take the text from `.text` instead of joining the tokens.

    Returns
    -------
    Transcript
    """
    _, *rows = _read_lines(words_path, ".words")
    declared_count, rows = "".join(rows[:1]), rows[1:]
    authors, shows, vocabulary, people = (
        _read_lines(words_path, suffix) for suffix in (".authors", ".shows", ".voc", ".whois")
    )
    texts = _read_lines(words_path, ".text") if original_text else []
    turns = [row for row, author in enumerate(authors) if author != "-1"]
    if declared_count != str(len(authors)) or not turns or min(len(rows), len(shows)) <= turns[-1]:
        raise InputError(
            f"{words_path}: its second line declares {declared_count[:20] or 'no'} lines, but "
            ".words has "
            f"{len(rows)}, .authors {len(authors)} and .shows {len(shows)}. Copy the files again."
        )
    transcript = Transcript(
        "Java SITS", notes=["the text is the tokens of .words"] * (not original_text)
    )
    for row in turns:
        try:
            count, *tokens = rows[row].split()
            if int(count) != len(tokens):
                raise ValueError
            text = " ".join(_look_up_index(vocabulary, token) for token in tokens)
            text = texts[row].split("\t", 2)[-1] if original_text else text
            speaker = _look_up_index(people, authors[row])
        except (ValueError, IndexError) as error:
            raise InputError(
                f"{words_path}, line {row + 3}: the count or a number does not fit the line, .voc "
                "or "
                ".whois. Use the six files of one run."
            ) from error
        transcript.utterances.append(
            Utterance(speaker, text, row + 3, conversation=shows[row], id=str(row + 1))
        )
    return transcript
