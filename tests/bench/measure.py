"""What every part of the benchmark shares: its settings, a clock and a way to print."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import trees


@dataclass
class Bench:
    memls: str
    folder: Path
    sizes: list[int]

    @property
    def env(self) -> dict[str, str]:
        home = self.folder / "home"
        home.mkdir(parents=True, exist_ok=True)
        folders = {"HOME": home, "CLAUDE_CONFIG_DIR": home / ".claude", "XDG_STATE_HOME": home / ".local/state"}
        folders["XDG_CACHE_HOME"] = home / ".cache"
        return {**os.environ, **{name: str(path) for name, path in folders.items()}, "NO_COLOR": "1"}

    def memory(self, count: int) -> Path:
        return trees.memory(self.folder / f"notes-{count}", count)

    def once(self, command: list[str], folder: Path, stdin: bytes = b"") -> float:
        env = self.env
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=folder, env=env, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
        )
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{command} exited {done.returncode}: {done.stderr[-300:]!r}")
        return time.perf_counter() - start

    def race(self, commands: list[list[str]], folder: Path, runs: int, stdin: bytes = b"") -> list[float]:
        """Each command's median wall time, after one run that warms the file cache.

        They take turns, so that a slow spell of the machine falls on all of them.
        """
        rounds = [[self.once(command, folder, stdin) for command in commands] for _ in range(runs + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def spread(times: list[float]) -> str:
    ordered = sorted(times)
    tail = f" (p99 {duration(ordered[len(ordered) * 99 // 100])})" if len(ordered) >= 100 else ""
    return duration(statistics.median(ordered)) + tail


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
