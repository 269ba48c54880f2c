import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sits.core.errors import InputError
from sits.datasets.catalogue import download, get_sources, load
from sits.datasets.names import NAMES
from sits.datasets.sources import Source

NAME = "owner/repo/commit/Transcripts (txt)/Group #1.txt"
CONTENT = b"A: hello\n"
SOURCE = Source({NAME: hashlib.sha256(CONTENT).hexdigest()})


class FlakyHandler(SimpleHTTPRequestHandler):
    """Fails the server's first two requests, so that every download depends on the retries."""

    def do_GET(self):
        self.server.request_count += 1
        if self.server.request_count <= 2:
            self.send_error(503)
        else:
            super().do_GET()


@pytest.fixture(params=["directory", "server"])
def mirror_file(request, tmp_path, monkeypatch):
    """The only file of a mirror that SITS_DATA_MIRROR names as a directory or a URL."""
    mirror = tmp_path / "mirror"
    (mirror / NAME).parent.mkdir(parents=True)
    (mirror / NAME).write_bytes(CONTENT)
    if request.param == "directory":
        monkeypatch.setenv("SITS_DATA_MIRROR", str(mirror))
        yield mirror / NAME
        return
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)  # The delay between retries
    handler = partial(FlakyHandler, directory=mirror)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.request_count = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SITS_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield mirror / NAME
        server.shutdown()


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def test_fetch_files_skips_valid_file(mirror_file, tmp_path):
    SOURCE.fetch_files(tmp_path / "data")
    mirror_file.unlink()
    SOURCE.fetch_files(tmp_path / "data")
    assert [path.read_bytes() for path in list_files(tmp_path / "data")] == [CONTENT]


def test_fetch_files_applies_default_permissions(mirror_file, tmp_path):
    SOURCE.fetch_files(tmp_path / "data")
    assert (tmp_path / "data" / NAME).stat().st_mode == mirror_file.stat().st_mode


def test_fetch_files_replaces_corrupt_copy(mirror_file, tmp_path):
    SOURCE.fetch_files(tmp_path / "data")
    (tmp_path / "data" / NAME).write_bytes(CONTENT[:3])
    SOURCE.fetch_files(tmp_path / "data")
    assert (tmp_path / "data" / NAME).read_bytes() == CONTENT


def test_fetch_files_discards_corrupt_download_and_names_remedy(mirror_file, tmp_path):
    mirror_file.write_bytes(CONTENT[:3])
    with pytest.raises(InputError, match=r"corrupt.*set SITS_DATA_MIRROR"):
        SOURCE.fetch_files(tmp_path / "data")
    assert list_files(tmp_path / "data") == []


def test_fetch_files_leaves_no_file_after_failure_and_names_remedy(mirror_file, tmp_path):
    mirror_file.unlink()
    with pytest.raises(InputError, match=r"could not be fetched.*set SITS_DATA_MIRROR"):
        SOURCE.fetch_files(tmp_path / "data")
    assert list_files(tmp_path / "data") == []


def test_every_file_is_pinned_to_commit_and_checksum():
    for checksums in (source.checksums for name in NAMES for source in get_sources(name)):
        assert {len(name.split("/")[2]) for name in checksums} == {40}
        assert {len(checksum) for checksum in checksums.values()} == {64}


def test_load_rejects_missing_download(tmp_path):
    with pytest.raises(InputError, match="not downloaded"):
        load("gap", tmp_path)


def test_download_rejects_unknown_corpus_and_lists_names(tmp_path):
    with pytest.raises(InputError, match="Choose from icsi"):
        download("crossfire", tmp_path)
