//! Generates projects full of awkward notes, in which every word is unique and so can be traced.

use proptest::prelude::*;
use proptest::sample::select;

use crate::secrets::samples::random;

pub const NOTES: [&str; 6] =
    ["a.md", "db/b.md", "c.md", "refine/topic.md", "decisions/ADR-001-x.md", "decisions/ADR-002-y.md"];

/// The front matters that a note may get. Here and in `LINES` and `OTHERS`, each `W` becomes a unique word, each `P` a
/// unique private word, `SECRET` a password, and `CONFLICT` a merge conflict with git's markers.
const FRONTS: [&str; 8] = [
    "",
    "---\nname: W W\ndescription: W W W\ntype: project\n---\n",
    "---\nname: W W\ndescription: W: W #W\ntype: feedback\nsupersedes: c.md\n---\n",
    "---\nname: P P\ndescription: P P P\ntype: user\nprivate: true\n---\n",
    "---\nname: W W\ndescription: \"W W\ntype: project\npassword: SECRET (note: W)\n---\n",
    "---\nname: W W\ndescription: W W <private>P P</private>\ntype: project\n",
    "---\ndescription: W W\nCONFLICT---\n",
    "---\ndescription: W W\nsuperseded_by: a.md\n---\n",
];
/// The pieces from which a note's body is made.
const LINES: [&str; 9] = [
    "W W W.\n",
    "\n## W\n\nW W W W W W W\n",
    "See [W](../gone/c.md) and [[a]] W W.\n",
    "<private>P P P</private>\n",
    "<Private>P P P</private>\n",
    "- W W W `:preference` (2026-01-01)\n",
    "The password: SECRET W W\n",
    "- W W W\n<!-- @category: Pattern -->\n",
    "CONFLICT",
];
/// The path and text of each file that every project has besides its `NOTES`.
const OTHERS: [(&str, &str); 5] = [
    (
        "MEMORY.md",
        "# Memory\n\n## W\n- [W W](a.md) — W W W\n- [W W](db/b.md) — W W W\n  W W W\n- W W W W\n- W W W W\n\n## W\n- W W W\n- W W W\n- W W W\n",
    ),
    (
        "decisions/INDEX.md",
        "| ADR | Title | Status | Notes |\n|---|---|---|---|\n| 001 | W W W | Accepted | W W |\n| 009 | W W | Reserved | W W W |\n",
    ),
    (
        "sessions/s.md",
        "## [1] User\nW W W <private>P P\n\n## [2] User\n```\nW W W\n\n## [3] User\nW W W <private>P</private>\n",
    ),
    ("corrections-queue.md", "- **2026-01-02** | correction | \"W W W\" | ref: W W\n"),
    (
        "../CLAUDE.md",
        "@memory/c.md\n## Canonical commands\n### test\nW W W\n```sh\nmake\n```\nW W W\n\n**Why:** make\n",
    ),
];

/// Generates the text of a fixture, in which `//- path` starts each file. A unique word has a form like `wz12z`. It
/// starts with `i` instead in a file that git ignores, and with `p` if it is private.
pub fn projects() -> impl Strategy<Value = String> {
    let note = (select(&FRONTS[..]), prop::collection::vec(select(&LINES[..]), 0..4));
    // Each of the 11 files, the `NOTES` and then the `OTHERS`, gets a flag that says whether git ignores it.
    (prop::array::uniform6(note), prop::collection::vec(prop::bool::weighted(0.25), 11)).prop_map(
        |(notes, ignored)| {
            let notes = NOTES.iter().zip(notes).map(|(rel, (front, lines))| {
                let title = if rel.contains("ADR") { "# W W\n\n**Status:** Accepted\n\n" } else { "" };
                (*rel, format!("{front}{title}{}", lines.concat()))
            });
            let files = notes.chain(OTHERS.map(|(rel, text)| (rel, text.to_owned())));
            let [open, middle, close] = ["<", "=", ">"].map(|mark| mark.repeat(7));
            let (mut all, mut ignore_file, mut count) = (String::new(), String::new(), 0);
            for ((rel, text), is_ignored) in files.zip(ignored) {
                let text =
                    text.replace("CONFLICT", &format!("{open} a\n  W W W\n{middle}\n  W W W\n{close} b\n"));
                let first_letter = if text.contains("private: true") {
                    'p'
                } else if is_ignored {
                    'i'
                } else {
                    'w'
                };
                all += &format!("//- memory/{rel}\n");
                for part in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
                    count += 1;
                    all += &match part.split_at(part.trim_end_matches(|c: char| !c.is_alphanumeric()).len()) {
                        ("W", rest) => format!("{first_letter}z{count}z{rest}"),
                        ("P", rest) => format!("pz{count}z{rest}"),
                        ("SECRET", rest) => format!("{}{rest}", random(12)),
                        _ => part.to_owned(),
                    };
                }
                if is_ignored {
                    ignore_file += &format!("{}\n", crate::syntax::paths::file_name(rel));
                }
            }
            format!("{all}//- .gitignore\n{ignore_file}//- memls.toml\nbudget.index-lines = 12\n")
        },
    )
}
