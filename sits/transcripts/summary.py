"""Plain-text summary of a `Reading`."""

import re
from collections import Counter, defaultdict

from sits.core.formatting import format_count
from sits.transcripts.reading import Reading
from sits.transcripts.transcript import Reason, format_examples

_MAX_NOTES = 30


def format_reading_summary(reading: Reading, show_examples: bool = False) -> str:
    """Return each file's format, counts, merges and warnings, followed by the notes.

    Parameters
    ----------
    reading : Reading
    show_examples : bool
        Quote the first lines that were left out. They may be private, as a cover sheet is, so
        this is for the terminal only.
    """
    left_out = defaultdict(list)
    pairs = zip(reading.left_out["file"], reading.left_out["reason"], strict=True)
    for (name, reason), count in Counter(pairs).items():
        left_out[name].append(f"{reason} ({count:,})")
    examples = defaultdict(list)
    if show_examples:
        quotable = reading.left_out[
            ~reading.left_out["reason"].isin([Reason.DIRECT_MESSAGE, Reason.SHEET])
        ]
        for name, number, text, _ in quotable.groupby("file").head(4).to_numpy():
            examples[name].append(f"{number} {reading.redact(text[:200])[:40]!r}")
    lines = []
    for file in reading.files.to_dict("records"):
        if file["format"] == "skipped":
            lines.append(f"{file['file']}: skipped: {file['notes']}")
            lines += ["  CHECK: this file may be a transcript, and was not read"] * bool(
                file["warnings"]
            )
            continue
        counts = [format_count(file["turns"], "turn"), format_count(file["speakers"], "speaker")]
        if file["conversations"] > 1:
            counts.insert(0, format_count(file["conversations"], "conversation"))
        lines.append(f"{file['file']} ({file['format']}): {', '.join(counts)}")
        details = {
            "names": file["merged"],
            f"{format_count(file['left_out'], 'line')} left out": ", ".join(left_out[file["file"]]),
            "such as": format_examples(examples[file["file"]], 3),
            "note": file["notes"],
            "CHECK": file["warnings"],
        }
        lines += [f"  {title}: {text}" for title, text in details.items() if text]
    lines += reading.notes[:_MAX_NOTES]
    if remaining := reading.notes[_MAX_NOTES:]:
        lines.append(f"... and {len(remaining):,} more such pairs.")
    files = reading.files
    totals = [
        format_count(files["conversations"].sum(), "conversation"),
        format_count(files["turns"].sum(), "turn"),
        format_count(len(reading.speakers), "speaker"),
    ]
    skipped = format_count((files["format"] == "skipped").sum(), "file")
    excluded = f", {reading.excluded_count:,} excluded" if reading.excluded_count else ""
    lines.append(f"In all: {', '.join(totals)}; {skipped} skipped{excluded}.")
    # Remove control characters, which a terminal would interpret.
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)
