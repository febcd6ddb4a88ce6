"""Whole processes of today's linksel and of the previous release, for side-by-side timing. Needs git and GNU time."""

import os
import shlex
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from functools import cache
from io import BytesIO
from pathlib import Path

RELEASE = "b93d8ac"
ROOT = Path(__file__).parents[1]


@cache
def release_source(release: str = RELEASE) -> Path:
    """The release's source, unpacked once."""
    folder = Path(tempfile.gettempdir(), f"linksel-{release}")
    if not folder.exists():
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", release, "src"])
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder / "src"


def whole_process(command: str, source: Path = ROOT / "src", program: str = "-m linksel") -> tuple[float, float]:
    """Seconds by the clock, and the peak resident megabytes of the largest process."""
    start = time.perf_counter()
    # Through `time`, since a child's peak would otherwise start from this process's.
    arguments = ["/usr/bin/time", "-f", "%M", sys.executable, *shlex.split(f"{program} {command}")]
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def side_by_side(job: str, ours, theirs, rounds: int = 3) -> None:
    """Print a table's row from two calls that each give seconds and megabytes. A first round warms the caches."""
    runs = [(ours(), theirs()) for _ in range(rounds + 1)][1:]
    (our_s, our_mb), (their_s, their_mb) = (
        [statistics.median(values) for values in zip(*side, strict=True)] for side in zip(*runs, strict=True)
    )
    print(
        f"| {job} | {our_s:.3g} s, {our_mb:,.0f} MB | {their_s:.3g} s, {their_mb:,.0f} MB | {their_s / our_s:.1f}× |",
        flush=True,
    )
