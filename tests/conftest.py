import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    """A directory that holds the public corpora as OWNER/REPO/COMMIT/PATH."""
    mirror = os.environ.get("SITS_DATA_MIRROR")
    if not mirror or not Path(mirror).is_dir():
        pytest.skip("needs the public corpora: set SITS_DATA_MIRROR to a directory that holds them")
    return Path(mirror).resolve()
