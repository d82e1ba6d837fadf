#!/usr/bin/env python3
"""Measures how often the prompt hook quotes the right lesson from a real file of many.

The prompts are in lessons.json, with the source and commit of each file. A model wrote and labelled them: two for each
lesson drawn at random, one in its words and one in others. The files have 18 to 284 lessons, and each is
alone in its project. Tune only on the part named "tune", which asks about other lessons of the same files.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from locomo import write_project
from measure import Memls, add_run_options, link_models, share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=Path, required=True, help="a folder with a checkout of each source, by name")
    parser.add_argument("--part", choices=["tune", "held-out"], default="tune", help="(default: tune)")
    add_run_options(parser)
    options = parser.parse_args()
    data = json.loads(Path(__file__).with_name("lessons.json").read_text(encoding="utf-8"))
    unrelated = json.loads(Path(__file__).with_name("questions.json").read_text(encoding="utf-8"))["unrelated"]
    quoted: dict[str, list[bool]] = {"same": [], "other": []}
    spoke = []
    with tempfile.TemporaryDirectory() as temporary:
        home = (options.keep or Path(temporary)).resolve()
        link_models(home, None if options.lexical else options.model)
        memls = Memls(options.bin.resolve(), home, options.lexical)
        for file in data["files"]:
            path, project = options.trees / file["name"] / file["path"], home / "lessons" / file["name"]
            if not path.is_file():
                sys.exit(f"{path} is missing: check out github.com/{file['source']} at {file['commit']}")
            write_project(project, {"memory/lessons.md": path.read_text(encoding="utf-8")})
            memls.index(project)
            for question in data["questions"]:
                if question["file"] == file["name"] and question["part"] == options.part:
                    first, last = question["lines"]
                    lines = re.findall(r"- memory/lessons\.md:(\d+)", memls.hook(question["text"], project))
                    quoted[question["wording"]].append(any(first <= int(line) <= last for line in lines))
            prompts = [prompt["text"] for prompt in unrelated if prompt["part"] == options.part]
            spoke += [memls.hook(prompt, project).strip() not in ("", "{}") for prompt in prompts]
    print("| Hook quotes the lesson | In its words | In other words | Hook speaks to unrelated |\n|---|---|---|---|")
    cells = [quoted["same"] + quoted["other"], quoted["same"], quoted["other"], spoke]
    print("| " + " | ".join(map(share, cells)) + " |")


if __name__ == "__main__":
    main()
