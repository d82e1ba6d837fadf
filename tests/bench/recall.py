"""Search and the prompt hook, by words and with the model whose folder MEMLS_TEST_MODEL names."""

import json
import os
import shutil
import statistics
import subprocess
import time
import uuid
from collections import Counter
from pathlib import Path

from measure import Bench, duration, row

CAT = ["find", "memory", "-type", "f", "-exec", "cat", "{}", "+"]
PROMPT = "the nightly export keeps timing out against the staging database, can you find out why and fix it"
MAX_EMBEDDED = 10_000
CODE = (".py", ".rs", ".go", ".ts", ".js", ".ps1")


def prompt_hook(bench: Bench, project: Path) -> float:
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4()), "prompt": PROMPT}
    return bench.once([bench.memls, "hook"], project, json.dumps(payload).encode())


def required(variable: str, meaning: str) -> str:
    if variable not in os.environ:
        raise SystemExit(f"set {variable} to {meaning}")
    return os.environ[variable]


def recall(bench: Bench) -> None:
    model = required("MEMLS_TEST_MODEL", "the folder of a fetched model")
    row("Notes", "cat", "check", "First search by words", "By words", "First indexing", "By meaning", "Prompt hook")
    for count in bench.sizes:
        project, runs = bench.memory(count).parent, 21
        shutil.rmtree(bench.env["XDG_CACHE_HOME"], ignore_errors=True)
        by_meaning = [bench.memls, "search", PROMPT]
        commands = [CAT, [bench.memls, "check"], [*by_meaning, "--lexical"]]
        first, indexing, settings = bench.once(commands[2], project), "not run", project / "memls.toml"
        try:
            if count <= MAX_EMBEDDED:
                settings.write_text(f"[search]\nmodel = {json.dumps(model)}\n")
                indexing = duration(bench.once([bench.memls, "model", "fetch"], project))
                commands.append(by_meaning)
            rounds = [[*(bench.once(it, project) for it in commands), prompt_hook(bench, project)] for _ in range(runs)]
        finally:
            settings.unlink(missing_ok=True)
        cat, check, words, *meaning, hook = (duration(statistics.median(it)) for it in zip(*rounds, strict=True))
        row(count, cat, check, duration(first), words, indexing, *(meaning or ["not run"]), hook)


def tool_hook(bench: Bench, project: Path, moment: str, tool: str, tool_input: dict[str, str], session: str) -> float:
    payload = {"hook_event_name": moment, "session_id": session, "tool_name": tool, "tool_input": tool_input}
    return bench.once([bench.memls, "hook"], project, json.dumps(payload).encode())


def write_hook(bench: Bench, project: Path, note: Path, text: str) -> float:
    """Writes a note as an agent does, and times the hook after it."""
    tool_input, session = {"file_path": str(note), "content": text}, str(uuid.uuid4())
    tool_hook(bench, project, "PreToolUse", "Write", tool_input, session)
    note.write_text(text, encoding="utf-8")
    return tool_hook(bench, project, "PostToolUse", "Write", tool_input, session)


def output(bench: Bench, project: Path, *command: str) -> str:
    return subprocess.run(command, cwd=project, env=bench.env, capture_output=True, text=True, check=True).stdout


def real(bench: Bench) -> None:
    """The hook in each checkout under MEMLS_TEST_TREES. One note in each is rewritten and one added, for a time."""
    model = Path(required("MEMLS_TEST_MODEL", "the folder of a fetched model"))
    projects = sorted(Path(required("MEMLS_TEST_TREES", "a folder of checkouts that have memory")).resolve().iterdir())
    columns = ["check", "After a read", "Share", "After a note's rewrite", "Share", "After a new note", "Share"]
    row("Project", "Notes", "Process start", *columns, "At a prompt", "First indexing")
    for project in projects:
        cache = Path(bench.env["XDG_CACHE_HOME"])
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(model, cache / "memls/models/sentence-transformers--all-MiniLM-L6-v2")
        indexing = bench.once([bench.memls, "model", "fetch"], project)
        listing = output(bench, project, bench.memls, "search", "--limit", "100000", "--format", "json")
        hits = json.loads(listing)["hits"]
        notes = sorted({hit["path"] for hit in hits if hit["status"] == "current"})
        # The note of median size, and the source file that has changed most of late, which notes are likely to name.
        note = project / sorted(notes, key=lambda path: (project / path).stat().st_size)[len(notes) // 2]
        changed = Counter(output(bench, project, "git", "log", "-200", "--format=", "--name-only").splitlines())
        source = next(path for path, _ in changed.most_common() if path.endswith(CODE) and (project / path).is_file())
        original, new_note, rounds = note.read_bytes(), note.with_name("nightly-export-timing.md"), []
        try:
            for number in range(12):
                start = bench.once([bench.memls, "--version"], project)
                check = bench.once([bench.memls, "check"], project)
                write = write_hook(bench, project, note, f"{original.decode()}\nThe export took {number} minutes.\n")
                new_text = f"# Nightly export\n\nRun {number} of the export waits for the replica to catch up.\n"
                create = write_hook(bench, project, new_note, new_text)
                new_note.unlink()
                # The first prompt after a write dates the note and embeds its new passage; the second is warm.
                time.sleep(0.05)
                prompt_hook(bench, project)
                prompt = prompt_hook(bench, project)
                read = tool_hook(bench, project, "PostToolUse", "Read", {"file_path": source}, str(uuid.uuid4()))
                rounds.append([start, check, read, write, create, prompt])
        finally:
            note.write_bytes(original)
            new_note.unlink(missing_ok=True)
        start, check, *after_tools, prompt = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
        cells = [duration(start), duration(check)]
        for hook in after_tools:
            cells += [duration(hook), f"1/{(check - start) / (hook - start):.1f}"]
        row(project.name, len({hit["path"] for hit in hits}), *cells, duration(prompt), duration(indexing))
