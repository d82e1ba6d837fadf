#!/usr/bin/env python3
"""Replays a repository's commits through `memls check --since`, and prints each warning for labelling.

It takes the latest commits of the first-parent line that delete or move a file while the project has memory, and
checks each against its parent. The repository is only read: the commits are checked out in a temporary clone.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Bench

# An instruction file, or Markdown in a folder such as `memory/`, `memories/` or `memory-bank/`.
MEMORY_PATH = re.compile(r"(^|/)((CLAUDE|AGENTS|GEMINI)\.md|\.?memor(y|ies|y-bank)/.*\.md)$", re.MULTILINE)


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", errors="replace").stdout


def chosen_commits(repository: Path, head: str) -> Iterator[str]:
    """Yields the latest first. With `--no-renames`, a move counts as a deletion."""
    options = ["--first-parent", "--no-renames", "--diff-filter=D", "--no-patch", "--format=%H"]
    for commit in git(repository, "log", *options, head).split():
        if MEMORY_PATH.search(git(repository, "ls-tree", "-r", "--name-only", f"{commit}^")):
            yield commit


def print_warnings(bench: Bench, clone: Path, commit: str) -> None:
    git(clone, "checkout", "--quiet", "--force", "--detach", commit)
    command = [bench.memls, "check", "--since", "HEAD^", "--format", "json", "--fail-on", "never"]
    # This rule goes by today's date, so it would blame an old commit for a note that has expired since.
    command += ["--ignore", "expired-note"]
    report = subprocess.run(command, cwd=clone, env=bench.env, check=True, stdout=subprocess.PIPE).stdout
    for finding in json.loads(report)["findings"]:
        if finding["severity"] == "warning":
            place = f"{finding['path']}:{finding['line']}"
            print(commit[:8], finding["rule"], place, finding["message"], sep="\t", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone with its whole history")
    parser.add_argument("--memls", type=Path, required=True, help="the program to run")
    parser.add_argument("--head", default="HEAD", help="the commit to go back from (default: HEAD)")
    parser.add_argument("--commits", type=int, default=34, help="how many to replay (default: 34)")
    options = parser.parse_args()
    repository = options.repository.resolve()
    commits = list(itertools.islice(chosen_commits(repository, options.head), options.commits))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(options.memls.resolve()), Path(folder), sizes=[])
        clone = bench.folder / "clone"
        git(bench.folder, "clone", "--quiet", "--shared", "--no-checkout", str(repository), str(clone))
        # The oldest comes first, so that memls's cache of the history serves the next commit.
        for commit in reversed(commits):
            print_warnings(bench, clone, commit)
    print(f"Replayed {len(commits)} commits.", file=sys.stderr)


if __name__ == "__main__":
    main()
