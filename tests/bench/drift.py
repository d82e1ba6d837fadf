"""What it costs to hold memory against the code, in a project with a long history."""

import random
import shutil
import statistics
import subprocess
from pathlib import Path

import trees
from measure import Bench, duration, row

COMMITS = 1_000
NOTES = 1_000
SOURCES = 2_000
RUNS = 15
COLD_RUNS = 3
BRANCH_COMMITS = 20


def source_path(number: int, folder: str = "src") -> str:
    return f"{folder}/part{number % 40}/unit{number}.rs"


def source(number: int, verb: str = "load") -> str:
    constants = "".join(f"const LIMIT_{number}_{line}: usize = {line};\n" for line in range(30))
    return f"pub fn {verb}_unit_{number}() {{}}\n{constants}"


def data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def written(path: str, text: str) -> str:
    return f"M 100644 inline {path}\n{data(text)}"


def change(number: int) -> str:
    """Of twenty commits, one moves a file, one deletes a file and one renames a function. The rest are edits."""
    path = source_path(number)
    if number % 20 == 0:
        return f"D {path}\n" + written(source_path(number, "engine"), source(number) + "// Moved.\n")
    if number % 20 == 1:
        return f"D {path}\n"
    return written(path, source(number, "fetch") if number % 20 == 2 else source(number) + "// Edited.\n")


def project(bench: Bench) -> Path:
    memory = trees.memory(bench.folder / "project", NOTES)
    top, rng = memory.parent, random.Random(COMMITS)
    for number in range(NOTES):
        whole, tail = rng.randrange(SOURCES), rng.randrange(SOURCES)
        with (memory / f"{trees.name(number)}.md").open("a") as note:
            note.write(f"\nCall `load_unit_{whole}()` in `{source_path(whole)}`.\n")
            note.write(f"See also `{source_path(tail).removeprefix('src/')}`.\n")
    first = [written(source_path(number), source(number)) for number in range(SOURCES)]
    first += [written(path.relative_to(top).as_posix(), path.read_text()) for path in sorted(memory.rglob("*.md"))]
    stream = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.org> {1_700_000_000 + at * 3_600} +0000\n{data('Work')}{files}"
        for at, files in enumerate(["".join(first), *map(change, range(1, COMMITS))])
    )
    shutil.rmtree(top / ".git", ignore_errors=True)
    for arguments, stdin in [("init -q -b main", ""), ("fast-import --quiet", stream), ("reset -q --hard", "")]:
        subprocess.run(["git", *arguments.split()], cwd=top, env=bench.env, input=stdin.encode(), check=True)
    return top


def cold(bench: Bench, command: list[str], top: Path) -> float:
    times = []
    for _ in range(COLD_RUNS):
        shutil.rmtree(bench.env["XDG_CACHE_HOME"], ignore_errors=True)
        times.append(bench.once(command, top))
    return statistics.median(times)


def drift(bench: Bench) -> None:
    shutil.rmtree(bench.folder / "drift", ignore_errors=True)
    bench = Bench(bench.memls, bench.folder / "drift", bench.sizes)
    top = project(bench)
    check, review = [bench.memls, "check"], [bench.memls, "review"]
    log = ["git", "log", "-M", "--name-status", "--diff-filter=RD"]
    row("Command", "Empty cache", "Warm")
    first = cold(bench, check, top)
    since = [*check, "--since", f"HEAD~{BRANCH_COMMITS}"]
    first_since = cold(bench, since, top)
    warm, warm_since, without, git = bench.race([check, since, [*check, "--ignore", "stale-path"], log], top, RUNS)
    row("`memls check`", duration(first), duration(warm))
    row(f"`memls check --since HEAD~{BRANCH_COMMITS}`", duration(first_since), duration(warm_since))
    row("`memls check --ignore stale-path`", "", duration(without))
    row("One `git log` of the moves and deletions", "", duration(git))
    row("`memls review`", duration(cold(bench, review, top)), duration(bench.race([review], top, RUNS)[0]))
