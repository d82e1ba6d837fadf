"""Search and the prompt hook, by words and with the model whose folder MEMLS_TEST_MODEL names."""

import json
import os
import shutil
import statistics
import uuid
from pathlib import Path

from measure import Bench, duration, row

CAT = ["find", "memory", "-type", "f", "-exec", "cat", "{}", "+"]
PROMPT = "the nightly export keeps timing out against the staging database, can you find out why and fix it"
MAX_EMBEDDED = 10_000


def prompt_hook(bench: Bench, project: Path) -> float:
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4()), "prompt": PROMPT}
    return bench.once([bench.memls, "hook"], project, json.dumps(payload).encode())


def recall(bench: Bench) -> None:
    model = os.environ.get("MEMLS_TEST_MODEL")
    if model is None:
        raise SystemExit("recall: set MEMLS_TEST_MODEL to the folder of a fetched model")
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
