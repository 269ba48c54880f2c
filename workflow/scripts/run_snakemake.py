"""`python -m snakemake`, without garbage collection during its imports or at exit."""

import atexit
import gc
import sys

if __name__ == "__main__":
    gc.disable()
    from snakemake.cli import main

    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
    atexit.register(gc.freeze)
    sys.argv[0] = "snakemake"
    main()
