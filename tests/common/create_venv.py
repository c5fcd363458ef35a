"""Prints the interpreter of an empty virtual environment in the directory `argv[1]`, creating it if it is absent."""

import contextlib
import sys
import tempfile
import venv
import zlib
from pathlib import Path

directory = Path(sys.argv[1], f"python-{zlib.crc32((sys.executable + sys.version).encode()):08x}")
if not directory.exists():
    directory.parent.mkdir(parents=True, exist_ok=True)
    staging_directory = Path(tempfile.mkdtemp(dir=directory.parent))
    venv.create(staging_directory, symlinks=True)
    # Another test process may create it first.
    with contextlib.suppress(OSError):
        staging_directory.rename(directory)
print(directory / "bin" / "python", end="")
