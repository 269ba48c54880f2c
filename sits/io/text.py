"""Reading input files: size limits, decompression and text decoding."""

import gzip
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sits.core.errors import InputError

MAX_BYTES = 256 * 2**20  # per file, compressed or decompressed
DEFAULT_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_COMPATIBILITY_CHARACTERS = re.compile("[\xa0\\u202f０-９\ufb00-\ufb06]")
_CONTROL_CHARACTERS = re.compile(
    r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x14\x16-\x1b]"
)  # CHAT uses \x15


def get_suffix(path: Path) -> str:
    """Return the lower-case suffix of `path`, ignoring a trailing `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def translate_parser_errors(path: Path, format_name: str) -> Iterator[None]:
    """Convert any exception of a parsing library into an `InputError`.

    Parameters
    ----------
    path : Path
        The file being parsed.
    format_name : str
        The format as the message names it, such as "workbook".
    """
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: not a readable {format_name}; it may be truncated or protected by a "
            "password. "
            "Save or download it again."
        ) from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path}: is larger than {MAX_BYTES // 2**20} MB, the limit for one file. Split it."
        )


def read_bytes(path: Path) -> bytes:
    """Return the content of `path`, decompressed if its suffix is `.gz`.

    Raises
    ------
    InputError
        If the file is unreadable or larger than `MAX_BYTES`.
    """
    try:
        _check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}. Check the path and its permissions."
        ) from error
    return decompress_gzip(path, data)


def decompress_gzip(path: Path, data: bytes) -> bytes:
    """Return `data`, decompressed if the suffix of `path` is `.gz`, and enforce `MAX_BYTES`."""
    if path.suffix.lower() == ".gz":
        with translate_parser_errors(path, "gzip file"), gzip.open(io.BytesIO(data)) as stream:
            data = stream.read(MAX_BYTES + 1)
    _check_size(path, len(data))
    return data


def check_archive(path: Path, data: bytes) -> None:
    """Raise `InputError` if the zip archive `data` decompresses to more than `MAX_BYTES`."""
    with (
        translate_parser_errors(path, f"{get_suffix(path)} file"),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        _check_size(path, sum(member.file_size for member in archive.infolist()))


def _normalize_match(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with ASCII spaces and digits and without control characters."""
    return unicodedata.normalize(
        "NFC", _COMPATIBILITY_CHARACTERS.sub(_normalize_match, _CONTROL_CHARACTERS.sub("", text))
    )


def decode_text(path: Path, data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Decode and normalize the content of a file.

    Parameters
    ----------
    path : Path
        Used in error messages only.
    data : bytes
    encoding : str, optional
        By default UTF-8 if `data` is valid in it, else detected among `DEFAULT_ENCODINGS`.

    Returns
    -------
    text : str
    encoding : str
        The encoding that was used.
    """
    # Detection is statistical and can prefer Windows-1252. NUL bytes indicate UTF-16 or binary.
    if encoding in (None, "utf-8") and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return normalize_text(data.decode("utf-8-sig")), "utf_8"
    from charset_normalizer import from_bytes

    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else DEFAULT_ENCODINGS,
        threshold=0.75,  # accent-heavy French passes; Cyrillic read as Windows-1252 does not
        preemptive_behaviour=False,
    ).best()
    if match is None or str(match).count("\0") > len(str(match)) / 100:
        raise InputError(
            f"{path}: binary, truncated, or not text in {encoding or 'UTF-8 or Windows-1252'}. "
            "Save it as UTF-8 text, or name its encoding (--encoding)."
        )
    return normalize_text(str(match)), match.encoding
