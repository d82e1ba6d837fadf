"""Listing and searching agents' transcripts, at a tenth of their size and whole.

MEMLS_TEST_SESSIONS may name a folder of real Claude Code transcripts. Otherwise 370 MB are generated, with the mix of
real ones: one part in sixty is talk, and most of the rest is tools' output.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import trees
from measure import Bench, duration, row

SESSIONS = 290
EXCHANGES = 6
CALLS = 12
WARM_RUNS = 9


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float


def generated(number: int, prose: trees.Prose, output: str) -> Iterator[bytes]:
    def line(kind: str, content: object, **more: object) -> bytes:
        stamp = f"2026-05-{number % 28 + 1:02}T10:{number % 60:02}:00Z"
        record = {"type": kind, "cwd": "/", "gitBranch": "main", "timestamp": stamp, "message": {"content": content}}
        return json.dumps(record | more).encode() + b"\n"

    for _ in range(EXCHANGES):
        yield line("user", prose.phrase(100))
        for call in range(CALLS):
            start = prose.rng.randrange(len(output) // 2)
            text = output[start : start + 5_600]
            use = {"type": "tool_use", "id": f"t{call}", "name": "Bash", "input": {"command": prose.phrase(12)}}
            yield line("assistant", [{"type": "text", "text": prose.phrase(25)}, use])
            yield json.dumps({"type": "progress", "data": {"output": text}}).encode() + b"\n"
            result = {"type": "tool_result", "tool_use_id": f"t{call}", "content": text}
            yield line("user", [result], toolUseResult={"stdout": text})
        yield line("assistant", [{"type": "text", "text": prose.phrase(100)}])


def transcripts(step: int) -> Iterator[Iterator[bytes]]:
    """The lines of every `step`th transcript. Real ones go by size, so that a tenth of them is a fair sample."""
    if folder := os.environ.get("MEMLS_TEST_SESSIONS"):
        for path in sorted(Path(folder).glob("*.jsonl"), key=lambda it: it.stat().st_size)[step // 2 :: step]:
            with path.open("rb") as file:
                yield file
    else:
        prose = trees.Prose(random.Random(SESSIONS))
        output = "\n".join(prose.phrase(10) for _ in range(2_000))
        yield from (generated(number, prose, output) for number in range(0, SESSIONS, step))


def install(bench: Bench, project: Path, step: int) -> list[Path]:
    """Writes the transcripts as if they were the project's."""
    (project / ".git").mkdir(parents=True)
    folder = Path(bench.env["CLAUDE_CONFIG_DIR"]) / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
    folder.mkdir(parents=True)
    cwd = b'"cwd":' + json.dumps(str(project)).encode()
    for number, lines in enumerate(transcripts(step)):
        with (folder / f"{number:04}.jsonl").open("wb") as file:
            file.writelines(re.sub(rb'"cwd": ?"[^"]*"', lambda _: cwd, line) for line in lines)
    return sorted(folder.iterdir())


def cost(bench: Bench, project: Path, *arguments: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(
        [bench.memls, *arguments], cwd=project, env=bench.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    printed = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or b"claude" not in printed:
        raise RuntimeError(f"{arguments} found no session: {printed[:300]!r}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(bench: Bench, step: int) -> tuple[str, dict[str, Cost]]:
    project = bench.folder / f"one-in-{step}"
    files = install(bench, project, step)
    search = ("search", "--sessions", "the token before a task")

    def warm(*arguments: str) -> Cost:
        runs = [cost(bench, project, *arguments) for _ in range(WARM_RUNS)]
        middle = statistics.median_low(run.seconds for run in runs)
        return next(run for run in runs if run.seconds == middle)

    costs = {"The first search": cost(bench, project, *search), "A warm search": warm(*search)}
    with max(files, key=lambda it: it.stat().st_size).open("ab") as file:
        file.write(b'\n{"type":"user","message":{"content":"One more question"}}\n')
    costs["A search after the largest has grown"] = cost(bench, project, *search)
    costs["`sessions`"] = warm("sessions")
    costs["`sessions show last`"] = warm("sessions", "show", "last")
    return f"{sum(path.stat().st_size for path in files) / 1e6:.0f} MB", costs


def sessions(bench: Bench) -> None:
    # The cache must start empty, so nothing is kept between runs.
    shutil.rmtree(bench.folder / "sessions", ignore_errors=True)
    bench = Bench(bench.memls, bench.folder / "sessions", bench.sizes)
    small_size, small = measure(bench, step=10)
    whole_size, whole = measure(bench, step=1)
    row("Command", small_size, whole_size, "Growth of processor time", "Peak memory")
    for label, large in whole.items():
        growth = f"{large.processor_seconds / small[label].processor_seconds:.1f} times"
        row(label, duration(small[label].seconds), duration(large.seconds), growth, f"{large.megabytes:.0f} MB")
