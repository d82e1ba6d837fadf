#!/usr/bin/env python3
"""Measures search on LoCoMo, a benchmark whose questions other people wrote and labelled, beside plain BM25.

The data is data/locomo10.json of github.com/dial481/locomo-audit. Its licence, CC BY-NC, keeps it out of this project.
Each conversation becomes a project, and each of its sessions a note with a paragraph for each turn. Tune on the first
three conversations only, so that the others stay a fair test.
"""

import argparse
import json
import math
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import Memls, Record, add_run_options, link_models

TUNING_CONVERSATIONS = 3


def notes_of(conversation: Record) -> dict[str, str]:
    notes = {}
    for key, turns in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            paragraphs = "\n\n".join(f"{turn['speaker']}: {turn['text'].strip()}" for turn in turns)
            notes[f"memory/{key}.md"] = f"# {conversation[key + '_date_time']}\n\n{paragraphs}\n"
    return notes


def answers_of(question: Record) -> set[str]:
    """The notes that hold its evidence, which names turns as in D3:12."""
    return {f"memory/session_{int(number)}.md" for number in re.findall(r"D:?(\d+)", " ".join(question["evidence"]))}


def write_project(folder: Path, notes: dict[str, str]) -> None:
    (folder / "memory").mkdir(parents=True, exist_ok=True)
    (folder / "memls.toml").write_text('include = ["memory"]\n', encoding="utf-8")
    for path, text in notes.items():
        (folder / path).write_text(text, encoding="utf-8")


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def bm25(question: str, notes: dict[str, Counter[str]]) -> list[str]:
    """The notes, best first: k1 = 1.2 and b = 0.75, with no stems and no stop words."""
    average = sum(counts.total() for counts in notes.values()) / len(notes)
    scores = dict.fromkeys(notes, 0.0)
    for word in set(words(question)):
        having = [path for path, counts in notes.items() if word in counts]
        idf = math.log(1 + (len(notes) - len(having) + 0.5) / (len(having) + 0.5))
        for path in having:
            count, length = notes[path][word], notes[path].total()
            scores[path] += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / average))
    return sorted(scores, key=lambda path: -scores[path])


def figures(results: list[tuple[list[str], set[str]]]) -> str:
    """How often the first hit holds evidence, and the mean share of a question's notes among the first five hits."""
    first = sum(bool(answers.intersection(hits[:1])) for hits, answers in results) / len(results)
    five = sum(len(answers.intersection(hits[:5])) / len(answers) for hits, answers in results) / len(results)
    return f"{first * 100:.1f} | {five * 100:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the file locomo10.json")
    add_run_options(parser)
    options = parser.parse_args()
    # Each is the hits and the answers of one question.
    results: dict[tuple[str, str], list[tuple[list[str], set[str]]]] = {}
    with tempfile.TemporaryDirectory() as temporary:
        home = (options.keep or Path(temporary)).resolve()
        link_models(home, None if options.lexical else options.model)
        memls = Memls(options.bin.resolve(), home, options.lexical)
        for number, sample in enumerate(json.loads(options.data.read_text(encoding="utf-8"))):
            print(f"Measuring conversation {number + 1}", file=sys.stderr)
            notes, project = notes_of(sample["conversation"]), home / f"locomo/{number}"
            write_project(project, notes)
            memls.index(project)
            counted = {path: Counter(words(text)) for path, text in notes.items()}
            parts = ["all"] if number < TUNING_CONVERSATIONS else ["all", "held-out"]
            for question in sample["qa"]:
                if answers := answers_of(question):
                    text = question["question"]
                    for system, hits in ("memls", memls.search(text, project)), ("BM25", bm25(text, counted)):
                        for part in parts:
                            results.setdefault((part, system), []).append((hits, answers))
    print("| Conversations | Questions | Search | Hit at 1 | Recall at 5 |\n|---|---|---|---|---|")
    for (part, system), outcomes in results.items():
        print(f"| {part} | {len(outcomes)} | {system} | {figures(outcomes)} |")


if __name__ == "__main__":
    main()
