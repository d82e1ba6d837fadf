//! The `missing-from-index` rule, which finds a note that the agent has no way to come across.

use super::prelude::*;
use crate::dialect::serena;
use crate::host::claude::FOLDER;
use crate::workspace::{
    Unreached, has_room_for_a_line, is_named_like_a_working_file, must_not_be_listed_in, unreached,
    usage_by_instructions, working_file_usage,
};

pub static RULE: Rule = Rule {
    name: index::MISSING_NOTE_RULE,
    severity: Severity::Warning,
    applies: super::DIALECTS_WITH_MEMORY_MD,
    topic: Topic::Unreachable,
    summary: "A note that cannot be reached from `MEMORY.md`.",
    details: "The agent loads only the index, and opens a note only if something leads there: a link or a mention of \
        its file name, through any number of notes. A `feedback` or `user` note must be within two steps. History, \
        superseded and private notes, READMEs and Serena's memories are exempt, and so is a file that a skill or an \
        instruction file names as memory. A tool's own file, such as `HANDOFF.md`, is an info, and so is a \
        note with a `type` that only a skill or an instruction file names, or any note outside `.claude` whose `MEMORY.md` \
        names files but links none.",
    fix: "Unsafe, as the owner may have retired the note: add a line from its name and description. Once `MEMORY.md` \
        is 90% full, the line needs a sub-index. A note that git ignores gets no line in a shared index.",
    example: "
//- .claude/memory/MEMORY.md
# Memory
//- .claude/memory/pool.md
---
name: pool
description: Twenty connections per worker
type: project
---
Twenty.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, id, .. } = *cx;
    let Some(reason) = unreached(tree, id) else { return };
    // An empty note is left to `empty-note`, and a note that is not current, such as a superseded one, needs no line.
    if !index::belongs_in_index(tree, id) {
        return;
    }
    // Serena gives the agent the names of all its memories, whatever an index lists.
    if serena::is_memory_folder(&tree.root) || working_file_usage(tree, cx.note).is_some() {
        return;
    }
    // A note that git ignores must not be named in an index that is shared.
    if tree.index().is_some_and(|index| must_not_be_listed_in(tree, tree.card(index))(&cx.note.card)) {
        let message = "The agent is unlikely to find this note. Git ignores it, so it gets no line in the shared MEMORY.md.";
        cx.report(cx.note.headline(), message).severity(Severity::Info);
        return;
    }
    let is_named_elsewhere = usage_by_instructions(tree, cx.note).is_some();
    let message = if is_named_elsewhere {
        "Only a skill or an instruction file leads to this note. Add a line for it to MEMORY.md."
    } else if reason == Unreached::TooFar {
        "This note steers the agent, but is more than two steps from MEMORY.md and unlikely to be read. Add a line for it."
    } else {
        "Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it."
    };
    let fix = Fix::planned("Add it to the index", move |tree| index::add_missing_note(tree, id));
    let is_harmless = is_named_elsewhere
        || may_have_another_loader(tree)
        || is_named_like_a_working_file(&cx.note.card)
        || is_skeleton(cx.note);
    let severity = if is_harmless { Severity::Info } else { Severity::Warning };
    let finding = cx.report(cx.note.headline(), message).severity(severity);
    if has_room_for_a_line(tree) {
        finding.fix(fix.rated_unsafe());
    }
}

/// Whether the owner's own tools may load the folder. Claude Code does not know its place, and its `MEMORY.md` names
/// files but links none, so it may be a description of the folder and no index.
fn may_have_another_loader(tree: &Tree) -> bool {
    let Some(index) = tree.index().map(|id| tree.note(id)) else { return false };
    let is_claude_codes =
        tree.layout.is_home_memory(&tree.root) || tree.root.iter().any(|name| name == FOLDER);
    !is_claude_codes && index.links.is_empty() && index.text.contains(".md`")
}

/// Whether the note has only headings and comments, as a file that a template left to be filled in has. A title with
/// no comment may be the whole fact, as `# Never use sed` is.
fn is_skeleton(note: &Note) -> bool {
    let body = note.markdown.outside_comments(Span::new(note.body_start(), note.text.len()));
    let mut lines = body.into_iter().flat_map(|part| note.slice(part).lines());
    !note.has_front_matter()
        && !note.markdown.comments.is_empty()
        && lines.all(|line| line.trim().is_empty() || line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: &str = "---\nname: n\ndescription: d\ntype: feedback\n---\n";

    #[test]
    fn a_line_is_added_in_the_indexs_style() {
        let files = "//- .claude/memory/MEMORY.md\n* [A](a.md): one\n//- .claude/memory/a.md\nA\n//- .claude/memory/db/lost.md\n# Lost\n\
            // < warning: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it.\n";
        check_fix(&RULE, files, Safety::Unsafe, "* [A](a.md): one\n* [Lost](db/lost.md)\n");
    }

    #[test]
    fn a_full_index_hands_the_line_to_its_sub_index() {
        let files = format!(
            "//- .claude/memory/MEMORY.md\n{}- [More](MEMORY-more.md)\n//- .claude/memory/MEMORY-more.md\n# More\n//- .claude/memory/x.md\nX\n\
             // < warning: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it.\n",
            "- fact\n".repeat(185)
        );
        check_fix(&RULE, &files, Safety::Unsafe, "# More\n\n- [x](x.md)\n");
    }

    #[test]
    fn a_note_that_git_ignores_is_only_mentioned() {
        check_marks(
            &RULE,
            "//- .git/HEAD\n//- .gitignore\nlocal.md\n//- .claude/memory/MEMORY.md\n# Memory\n//- .claude/memory/local.md\n# Local\n\
             // < info: The agent is unlikely to find this note. Git ignores it, so it gets no line in the shared MEMORY.md.\n",
        );
    }

    #[test]
    fn an_index_that_cannot_be_read_accuses_no_note() {
        check_marks(
            &RULE,
            &format!("//- memory/MEMORY.md\n---\na: {}\n---\n//- memory/lost.md\n{NOTE}", "[".repeat(99)),
        );
    }

    #[test]
    fn feedback_must_be_near() {
        let chain = "//- memory/MEMORY.md\n[[a]]\n//- memory/a.md\n[[b]]\n//- memory/b.md\n[[far]] [[c]]\n//- memory/c.md\nC\n";
        check_marks(
            &RULE,
            &format!("{chain}//- memory/far.md\n{}", NOTE.replace("n\ndesc", "n\n\
                // < warning: This note steers the agent, but is more than two steps from MEMORY.md and unlikely to be read. Add a line for it.\n\
                desc")),
        );
    }

    #[test]
    fn mentions_wildcards_and_archives_all_count() {
        let notes: String = ["one", "two words", "plan-a", "db/x", "old", "README", "2026-01-02-log", "三"]
            .map(|name| format!("//- memory/{name}.md\n{NOTE}"))
            .concat();
        check_marks(
            &RULE,
            &format!(
                "//- memory/MEMORY.md\n**one**, see two words.md, `plan-*` and db/; 见三.md文件\n//- memory/MEMORY-archive.md\n- [[old]]\n{notes}"
            ),
        );
    }

    #[test]
    fn a_file_that_a_skill_names_is_reached_unless_it_is_an_example() {
        check_marks(
            &RULE,
            "//- .claude/skills/go/SKILL.md\nStart with `next.md` in memory.\nKeep memory by topic (e.g. `bugs.md`).\n\
             //- .claude/memory/MEMORY.md\n# Memory\n//- .claude/memory/next.md\nShip.\n//- .claude/memory/bugs.md\nNone.\n\
             // < warning: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it.\n",
        );
    }

    #[test]
    fn a_note_that_a_skill_names_by_its_stem_is_an_info() {
        check_marks(
            &RULE,
            "//- .claude/skills/go/SKILL.md\nFirst read project_launch.\n//- .claude/memory/MEMORY.md\n# Memory\n\
             //- .claude/memory/project_launch.md\n---\nname: n\n\
             // < info: Only a skill or an instruction file leads to this note. Add a line for it to MEMORY.md.\n\
             description: d\ntype: project\n---\nShip.\n",
        );
    }

    #[test]
    fn an_index_without_links_may_only_describe_a_folder_that_another_tool_loads() {
        for (folder, level) in [("vault/memory", "info"), (".claude/memory", "warning")] {
            let mark = format!(
                "// < {level}: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it."
            );
            let marked = NOTE.replace("n\ndesc", &format!("n\n{mark}\ndesc"));
            let index = "| `a.md` | Who you are |";
            check_marks(
                &RULE,
                &format!(
                    "//- {folder}/MEMORY.md\n{index}\n//- {folder}/a.md\n{NOTE}//- {folder}/b.md\n{marked}"
                ),
            );
        }
    }
}
