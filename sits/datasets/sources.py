"""The pinned files of each upstream repository, and their download."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pooch

from sits.core.errors import InputError
from sits.core.paths import get_resource_path

DEFAULT_ORIGIN = "https://raw.githubusercontent.com"
MIRROR_VARIABLE = "SITS_DATA_MIRROR"
PARALLEL_DOWNLOADS = 4
RETRY_COUNT = 2
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Source:
    """The files that are used from one commit of an upstream repository."""

    checksums: dict[str, str]  # OWNER/REPO/COMMIT/PATH -> SHA-256

    @classmethod
    def from_name(cls, name: str) -> Source:
        """Read `name`.sha256: a format line, OWNER/REPO/COMMIT, then `sha256sum` output."""
        listing = get_resource_path("datasets", f"{name}.sha256").read_text(encoding="utf-8")
        _, header, *lines = listing.splitlines()
        base = header.removeprefix("# ")
        pairs = (line.split("  ", 1) for line in lines)
        return cls({f"{base}/{path}": checksum for checksum, path in pairs})

    def list_files(self, directory: Path, pattern: str = "*") -> list[Path]:
        """Return the sorted paths that match `pattern`; raise InputError if one is missing."""
        paths = sorted(directory / name for name in self.checksums if Path(name).match(pattern))
        for path in paths:
            if not path.is_file():
                raise InputError(
                    f"{path}: not downloaded. Run `make paper` again, or call"
                    " sits.datasets.catalogue.download first."
                )
        return paths

    def fetch_files(self, directory: Path) -> None:
        """Download the files that are missing from `directory` or fail their checksum.

        The first failure cancels the pending downloads and raises InputError.
        """
        origin = os.environ.get(MIRROR_VARIABLE) or DEFAULT_ORIGIN
        is_remote = origin.startswith(("http://", "https://"))
        registry = pooch.create(
            directory,
            base_url=origin,
            registry=self.checksums,
            urls={
                name: f"{origin.rstrip('/')}/{quote(name) if is_remote else name}"
                for name in self.checksums
            },
            retry_if_failed=RETRY_COUNT if is_remote else 0,
        )
        pooch.get_logger().setLevel(logging.WARNING)
        with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
            list(pool.map(partial(_fetch_file, registry, is_remote), self.checksums))


def _fetch_file(registry: pooch.Pooch, is_remote: bool, name: str) -> None:
    """Fetch one file of `registry`, and translate pooch's errors to InputError."""

    def transfer_file(url: str, output_file: str, _: pooch.Pooch) -> None:
        # pooch creates `output_file` with mode 0600; recreating it applies the user's umask.
        Path(output_file).unlink()
        if is_remote:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, output_file, registry)
        else:
            shutil.copyfile(Path(url).expanduser(), output_file)

    # pooch creates the parent directory without exist_ok, which is a race between threads.
    (registry.abspath / name).parent.mkdir(parents=True, exist_ok=True)
    url = registry.get_url(name)
    remedy = (
        f"Run again to retry, or set {MIRROR_VARIABLE} to a directory or a base URL that contains"
        f" {name}."
    )
    try:
        registry.fetch(name, downloader=transfer_file)
    except OSError as error:  # Includes the exceptions of `requests`
        raise InputError(f"{url}: could not be fetched ({error}). {remedy}") from error
    except ValueError as error:  # Checksum mismatch
        raise InputError(
            f"{url}: corrupt or changed, and not kept (its SHA-256 is not"
            f" {registry.registry[name]}). {remedy}"
        ) from error
