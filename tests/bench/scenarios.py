"""The cases that only memls is measured on."""

import json
import resource
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import trees
from lsp import Server
from measure import Bench, duration, row, spread
from peers import FAULTS, first_link, typing


def start_to_link(bench: Bench, path: Path, link: str) -> str:
    """The median of nine starts, with `link` added to the note."""
    text, times = f"{path.read_text()}\n{link}\n", []
    for _ in range(9):
        server = Server([bench.memls, "lsp"], path.parent.parent, bench.env)
        server.open(path, text)
        times.append(first_link(server, path, len(text) - 6))
        server.stop()
    return spread(times)


def editing(bench: Bench) -> None:
    root = bench.memory(10_000)
    note, other = root / f"{trees.name(7)}.md", trees.name(5_000)
    row("Start to a wiki link by a note's name", start_to_link(bench, note, f"[[{other}]]"))
    row("Start to a loosely spelt one, which needs every note", start_to_link(bench, note, f"[[{other.upper()}]]"))
    server = Server([bench.memls, "lsp"], root.parent, bench.env)
    large = "".join((root / f"{trees.name(number)}.md").read_text().split("---\n")[2] for number in range(420))
    for label, path, text, needle in [
        ("Typing in a 1 MB note", root / f"{trees.name(9)}.md", large, "\n\nSee"),
        ("Typing in MEMORY.md", root / "MEMORY.md", "", "# Mem"),
        ("Typing in a sub-index of 1,000 lines", root / "MEMORY-0.md", "", "# Not"),
        ("Typing in a description", note, "", 'description: "'),
        ("Typing in a link", root / f"{trees.name(8)}.md", "", "](note-"),
    ]:
        text = text or path.read_text()
        server.open(path, text)
        server.wait_until_idle()
        row(label, spread(typing(server, path, text.index(needle) + len(needle))))
        server.close(path)
    originals = {path: path.read_text() for path in (root / f"{trees.name(number)}.md" for number in range(1_000))}
    server.wait_until_idle()
    start = time.perf_counter()
    for path, text in originals.items():
        path.write_text(text + FAULTS)
    written = time.perf_counter()
    server.wait(lambda _: sum(map(bool, server.diagnostics.values())) >= len(originals))
    row("A branch switch that rewrites 1,000 files", f"{duration(time.perf_counter() - written)} after the last write")
    row("The writes themselves", duration(written - start))
    for path, text in originals.items():
        path.write_text(text)
    # The server's last look for stale names comes up to five seconds after a change.
    time.sleep(6)
    server.wait_until_idle()
    before = server.cpu_ticks()
    time.sleep(5)
    row("Processor time in five idle seconds", f"{server.cpu_ticks() - before} ticks")
    server.stop()


def repository(bench: Bench) -> None:
    root = trees.large_repository(bench.folder / "repository")
    path = root / f"{trees.name(7)}.md"
    row("200,000 files: start to the first link", start_to_link(bench, path, f"[next]({trees.name(8)}.md)"))
    row("200,000 files: to one that needs every note", start_to_link(bench, path, f"[[{trees.name(8).upper()}]]"))
    server = Server([bench.memls, "lsp"], root.parent, bench.env)
    server.open(path, path.read_text())
    server.wait_until_idle()
    row("200,000 files: watches and peak memory", f"{server.watches()}, {server.megabytes():.0f} MB")
    server.stop()


def hook(bench: Bench) -> None:
    root = bench.memory(200)
    note = root / f"{trees.name(7)}.md"
    for label, event, path in [
        ("Before a write to a source file", "PreToolUse", root.parent / "src" / "main.rs"),
        ("Before a write to other Markdown", "PreToolUse", root.parent / "docs" / "guide.md"),
        ("Before a write to one of 200 notes", "PreToolUse", note),
        ("After a write to one of 200 notes", "PostToolUse", note),
        ("Session start with 200 notes", "SessionStart", note),
    ]:
        tool = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": note.read_text()}}
        payload = json.dumps({"hook_event_name": event, "cwd": str(root.parent), **tool}).encode()
        base, seconds = bench.race([[bench.memls, "--version"], [bench.memls, "hook"]], root.parent, 200, payload)
        row(label, duration(seconds), f"{seconds / base:.1f} times --version")
    hook_before_a_command(bench)


def hook_before_a_command(bench: Bench) -> None:
    project = bench.memory(1_000).parent
    rules = project / "CLAUDE.md"
    rules.write_text("Never run `git stash`.\n\nUse pnpm. <!-- memls-never: npm install -->\n")
    for label, command in [
        ("Before a command, with 1,000 notes", "cd src && git status | head"),
        ("Before a command that is refused", "npm install"),
    ]:
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project), **tool}
        commands = [[bench.memls, "--version"], [bench.memls, "hook"]]
        base, seconds = bench.race(commands, project, 200, json.dumps(event).encode())
        row(label, duration(seconds), f"{seconds / base:.1f} times --version")
    rules.unlink()


def refine(bench: Bench) -> None:
    for megabytes in (5, 50):
        folder = bench.folder / f"transcripts-{megabytes}"
        trees.transcripts(folder, megabytes)
        command = ["sh", "-c", 'rm -rf memory/refine; "$0" refine prepare', bench.memls]
        row(f"refine prepare, {megabytes} MB", duration(*bench.race([command], folder, 3)))


def limits(bench: Bench) -> None:
    """Each input at a tenth of its size and whole, with 1 GiB of address space and 20 s."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def front(yaml: str) -> str:
        return f"---\n{yaml}\n---\n"

    inputs: list[tuple[str, Callable[[int], str], int]] = [
        ("A 5 MB line", lambda n: "word key " * (n // 9), 5_000_000),
        ("200,000 nested quotes", lambda n: ">" * n + " deep", 200_000),
        ("500,000 open brackets", lambda n: "[" * n, 500_000),
        ("50,000 findings", lambda n: "[a](gone.md)\n" * n, 50_000),
        ("50,000 findings on one line", lambda n: "é <!-- @category: x --> " * n, 50_000),
        ("6,000 file names under one key", lambda n: front("files: [" + "a0.md, " * n + "]"), 6_000),
        ("20,000 links to headings", lambda n: "".join(f"# h{i}\n[[a#h{i}]]\n" for i in range(n)), 20_000),
        ("Refused: a file of 40 MiB", lambda n: "" if n < 1 << 25 else "x" * n, 40 << 20),
        ("Refused: 1 MB of front matter", lambda n: front("a: " + "x" * n), 1_000_000),
        ("Refused: 30,000 levels", lambda n: front("a: " + "[" * n), 30_000),
        ("Refused: 2,000 aliases", lambda n: front("a: &a [x, y]\nb: [" + "*a, " * n + "]"), 2_000),
    ]
    row("Input", "A tenth", "Whole")
    for label, make, size in inputs:
        folder, times = bench.folder / "limits", []
        for amount in (size // 10, size):
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "memory").mkdir(parents=True)
            (folder / "memory" / "a.md").write_text(make(amount))
            command, start = [bench.memls, "check", "--format", "json"], time.perf_counter()
            done = subprocess.run(
                command, cwd=folder, env=bench.env, capture_output=True, timeout=20, preexec_fn=cap, check=False
            )
            times.append(duration(time.perf_counter() - start))
        assert done.returncode in (0, 1) and (b"file-skipped" in done.stdout) == label.startswith("Refused"), label
        row(label, *times)
