#!/usr/bin/env python3
"""Measures a release build of memls, on Linux. Peers that are not on PATH are skipped."""

import argparse
import tempfile
from pathlib import Path

import drift
import growth
import history
import peers
import recall
import scenarios
import sessions
import soak
import view
from measure import Bench

PARTS = {
    "check": peers.check,
    "servers": peers.servers,
    "editing": scenarios.editing,
    "repository": scenarios.repository,
    "hook": scenarios.hook,
    "history": history.history,
    "recall": recall.recall,
    "real": recall.real,
    "drift": drift.drift,
    "view": view.view,
    "refine": scenarios.refine,
    "sessions": sessions.sessions,
    "limits": scenarios.limits,
    "growth": growth.growth,
    "soak": soak.soak,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all but real)")
    parser.add_argument("--bin", type=Path, default=Path("target/release/memls"))
    parser.add_argument("--sizes", default="100,1000,10000", help="notes in each tree")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the generated trees between runs")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        bench = Bench(str(options.bin.resolve()), folder, [int(size) for size in options.sizes.split(",")])
        for part in options.parts or [part for part in PARTS if part != "real"]:
            print(f"\n{part}", flush=True)
            PARTS[part](bench)


if __name__ == "__main__":
    main()
