#!/usr/bin/env python3
"""Measures how often memls finds the note that answers a question, and how often it speaks when no note does.

The questions are in questions.json, with the source and commit of each tree. A model wrote and labelled them,
from the first 1,500 characters of notes drawn at random from public trees of 6 to 1,129 notes. Half of them use other
words than the note's. Each unrelated prompt is sent to every tree, apart from those that it lists under "except".
Tune on the part named "tune" only, so that the figures for "held-out" stay a fair test.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# A tree, a question or an unrelated prompt, as questions.json has it.
Record = dict[str, Any]


@dataclass
class Memls:
    binary: Path
    home: Path
    lexical: bool

    def run(self, arguments: list[str], tree: Path, stdin: str = "") -> str:
        folders = {
            "HOME": ".",
            "CLAUDE_CONFIG_DIR": ".claude",
            "XDG_CACHE_HOME": ".cache",
            "XDG_CONFIG_HOME": ".config",
            "XDG_DATA_HOME": ".local/share",
            "XDG_STATE_HOME": ".local/state",
        }
        # An agent that runs this script sets variables that would point memls at the agent's own project.
        env = {name: value for name, value in os.environ.items() if not name.startswith("CLAUDE")}
        env |= {name: str(self.home / folder) for name, folder in folders.items()}
        env["HF_HUB_OFFLINE"] = "1"
        command = [str(self.binary), *arguments]
        done = subprocess.run(
            command, cwd=tree, env=env, input=stdin, capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode != 0:
            sys.exit(f"{command} exited {done.returncode} in {tree}: {done.stderr}")
        return done.stdout

    def index(self, tree: Path) -> None:
        """Embeds all of the tree, if there is a model. One search would stop after a minute."""
        if (self.home / ".cache/memls/models").exists():
            self.run(["model", "fetch"], tree)

    def search(self, words: str, tree: Path) -> list[str]:
        """The paths of the hits, best first."""
        flags = ["--lexical"] if self.lexical else []
        reply = self.run(["search", "--format", "json", "--limit", "10", *flags, "--", words], tree)
        return [hit["path"] for hit in json.loads(reply)["hits"]]

    def hook(self, prompt: str, tree: Path) -> str:
        # The hook quotes a passage only once in a session, so each prompt has a session of its own.
        session = str(uuid.uuid4())
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(tree), "prompt": prompt}
        return self.run(["hook"], tree, json.dumps(event))


@dataclass
class Answered:
    """What came of one question. Its rank is None if no answer was among the hits."""

    wording: str
    rank: int | None
    named: bool


@dataclass
class Unrelated:
    """What came of one unrelated prompt in one tree."""

    hook_spoke: bool
    found_nothing: bool


@dataclass
class Results:
    questions: list[Answered] = field(default_factory=list)
    unrelated: list[Unrelated] = field(default_factory=list)


def measure(memls: Memls, tree: Path, questions: list[Record], prompts: list[Record], misses: bool) -> Results:
    results = Results()
    memls.index(tree)
    searches = [memls.search(question["text"], tree) for question in questions]
    for question, hits in zip(questions, searches, strict=True):
        answers = question["answers"]
        rank = next((place for place, path in enumerate(hits, 1) if path in answers), None)
        reply = memls.hook(question["text"], tree)
        named = any(path in reply for path in answers)
        results.questions.append(Answered(question["wording"], rank, named))
        if misses and (rank is None or rank > 3 or not named):
            print(f"{question['tree']}: rank {rank or 'none'}, {'named' if named else 'not named'}: {question['text']}")
            print(f"    wanted {', '.join(answers)}\n    found  {', '.join(hits[:3]) or 'nothing'}")
    for prompt in prompts:
        found_nothing = not memls.search(prompt["text"], tree)
        reply = memls.hook(prompt["text"], tree).strip()
        spoke = reply not in ("", "{}")
        results.unrelated.append(Unrelated(spoke, found_nothing))
        if misses and spoke:
            print(f"{tree.name}: spoke to {prompt['text']!r}\n    {reply}")
    return results


def share(outcomes: Iterable[bool]) -> str:
    values = list(outcomes)
    return f"{sum(values)}/{len(values)} ({sum(values) / len(values):.1%})" if values else "-"


def row(label: str, results: Results) -> None:
    questions, unrelated = results.questions, results.unrelated
    reciprocal = sum(1 / question.rank for question in questions if question.rank)
    cells = [
        label,
        share(question.rank is not None and question.rank <= 3 for question in questions),
        f"{reciprocal / len(questions):.2f}" if questions else "-",
        share(question.named for question in questions),
        share(prompt.hook_spoke for prompt in unrelated),
        share(prompt.found_nothing for prompt in unrelated),
    ]
    print("| " + " | ".join(cells) + " |")


def report(trees: list[Record], results: dict[str, Results]) -> None:
    """Prints a table. Each language is a group of its own, since a model may know only one."""
    print("| | Top three | Mean reciprocal rank | Hook names it | Hook speaks to unrelated | Nothing for unrelated |")
    print("|---|---|---|---|---|---|")
    for language in dict.fromkeys(tree["language"] for tree in trees):
        names = [tree["name"] for tree in trees if tree["language"] == language]
        questions = [question for name in names for question in results[name].questions]
        unrelated = [prompt for name in names for prompt in results[name].unrelated]
        row(f"**{language}, overall**", Results(questions, unrelated))
        for wording in ("same", "other"):
            row(f"{wording} words", Results([question for question in questions if question.wording == wording]))
        for name in names:
            row(name, results[name])


def link_models(home: Path, models: Path | None) -> None:
    link = home / ".cache/memls/models"
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.is_symlink():
        link.unlink()
    elif link.exists():
        sys.exit(f"{link} is in the way: give --keep a folder that only this script uses")
    if models:
        link.symlink_to(models.resolve())


def check_trees(data: Record, folder: Path) -> None:
    """A missing note would pass for a miss, so it stops the run."""
    trees = {tree["name"]: tree for tree in data["trees"]}
    for question in data["questions"]:
        tree = trees[question["tree"]]
        for answer in question["answers"]:
            path = folder / tree["name"] / answer
            if not path.is_file():
                sys.exit(f"{path} is missing: check out github.com/{tree['source']} at {tree['commit']}")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bin", type=Path, default=Path("target/release/memls"))
    parser.add_argument("--model", type=Path, help="the folder memls/models of a cache (default: no model)")
    parser.add_argument("--lexical", action="store_true", help="search by words, and give the hook no model")
    parser.add_argument("--keep", type=Path, metavar="HOME", help="a folder in which to keep the cache between runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=Path, required=True, help="a folder with a checkout of each tree, by name")
    parser.add_argument("--part", choices=["tune", "held-out", "all"], default="tune", help="(default: tune)")
    parser.add_argument("--misses", action="store_true", help="list each miss and each needless reply of the hook")
    add_run_options(parser)
    options = parser.parse_args()
    if options.model and not options.model.is_dir():
        parser.error(f"no such folder: {options.model}")
    data = json.loads(Path(__file__).with_name("questions.json").read_text(encoding="utf-8"))
    check_trees(data, options.trees)
    questions = [question for question in data["questions"] if options.part in ("all", question["part"])]
    prompts = [prompt for prompt in data["unrelated"] if options.part in ("all", prompt["part"])]
    results = {}
    with tempfile.TemporaryDirectory() as temporary:
        home = (options.keep or Path(temporary)).resolve()
        link_models(home, None if options.lexical else options.model)
        memls = Memls(options.bin.resolve(), home, options.lexical)
        for name in (tree["name"] for tree in data["trees"]):
            print(f"Measuring {name}", file=sys.stderr)
            asked = [question for question in questions if question["tree"] == name]
            unrelated = [prompt for prompt in prompts if name not in prompt.get("except", [])]
            results[name] = measure(memls, (options.trees / name).resolve(), asked, unrelated, options.misses)
    report(data["trees"], results)


if __name__ == "__main__":
    main()
