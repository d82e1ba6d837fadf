//! The `not-loaded` rule, which finds a file that a host passes over because of its name, its place or its front
//! matter. Here a "rule" file is a host's own kind of instruction file, such as a Cursor rule.

use super::prelude::*;
use crate::change::FileOutcome;
use crate::host::misnamed::{Misnaming, host_needing_description};
use crate::host::{self, Environment, Purpose, Start, loose_value};
use crate::loading::{fit, is_subagents};
use crate::note::{INDEX_NAME, links};
use crate::syntax::paths::{display, name_of, parent_of};
use crate::syntax::text::{Line, lines_from};
use crate::syntax::words::words;
use crate::workspace::imports::read_alone;

pub static RULE: Rule = Rule {
    name: "not-loaded",
    severity: Severity::Warning,
    applies: Applies::Files("files that are written for a host"),
    topic: Topic::NotLoaded,
    summary: "A file is written for an agent, and the agent never loads it.",
    details: "Cursor reads only `.mdc` rules, Claude Code only `.md`, and Copilot only `.instructions.md`. On Linux, \
        `Claude.md` or `agents.md` at the project's top, a `skill.md` and a subagent's `memory.md` are not found. \
        Claude Code follows no link from `CLAUDE.md` to `AGENTS.md` (an info if the line says to read it), stops loading `AGENTS.md` once there is a \
        `CLAUDE.local.md`, and reads one memory folder for each subagent. Codex and Gemini CLI drop a skill that has \
        no description. A README, a page without a rule's front matter and an imported file are exempt. For a memory \
        folder, ask `memls context`.",
    fix: "Unsafe, as the agent then loads more: rename the file, or add the import. Write a description, or join \
        two memory folders, by hand.",
    example: "
//- .cursor/rules/tests.md
---
alwaysApply: true
---
Run the tests before each commit.
",
    check,
    ..Rule::BASE
};

/// Picks the test by what a host would read the file for. A note of a memory tree has no such purpose.
fn check(cx: &mut Check) {
    match cx.note.purpose {
        Some(Purpose::Misnamed) => check_name(cx),
        Some(Purpose::Skill) => check_skill(cx),
        Some(Purpose::Instructions) if cx.note.card.file_name() == "CLAUDE.md" => check_link_to_agents_md(cx),
        Some(Purpose::Instructions) if cx.note.card.file_name() == host::claude::PERSONAL_FILE => {
            check_personal_file(cx);
        }
        // A fault of a whole memory folder is reported once, on its `MEMORY.md`.
        None if cx.note.rel() == INDEX_NAME => check_subagent_folder(cx),
        None if cx.note.rel().eq_ignore_ascii_case(INDEX_NAME) => check_index_name(cx),
        _ => {}
    }
}

/// Reports a wrong ending, such as `.md` for Cursor's `.mdc`, or a wrong letter case, such as `Claude.md`.
fn check_name(cx: &mut Check) {
    let note = cx.note;
    let Some(misnaming) = Misnaming::of(&cx.tree.disk, &note.path) else { return };
    let has_key = |key: &&str| loose_value(&note.text, key).is_some();
    let loadable_path = misnaming.right_path(&note.path);
    match misnaming {
        // `rules` describes the host's folder of rule files. Only one of the front-matter keys of such files, such as
        // `globs` or `alwaysApply`, shows that this file was meant for the host.
        Misnaming::Ending(rules) if rules.keys.iter().any(has_key) => {
            let message = public!(
                "{} reads only {} files here, so this rule never loads. Rename it.",
                rules.host.title,
                rules.ending
            );
            report_name(cx, loadable_path, message);
        }
        // With one of these keys, a `gemini.md` is a page of a website.
        Misnaming::Case(name) if !["title", "layout", "permalink"].iter().any(has_key) => {
            report_case(cx, name);
        }
        _ => {}
    }
}

/// Reports a `memory.md` where Claude Code looks for `MEMORY.md`: in a subagent's memory, or in
/// `~/.claude/projects/<project>/memory`.
fn check_index_name(cx: &mut Check) {
    let root = &cx.tree.root;
    let is_claude_project_memory =
        cx.tree.layout.is_home_memory(root) && parent_of(parent_of(root)).ends_with("projects");
    // In `.claude/memory`, the name matters only if the file lists the notes, and no instruction gives it as it is.
    let is_meant_as_index = || {
        name_of(parent_of(root)) == host::claude::FOLDER
            && claude::entries(cx.note).any(|entry| cx.tree.follow(cx.note, entry.link).is_some())
            && !cx.tree.layout.is_named_by_instructions(&cx.note.path)
    };
    if is_subagents(cx.tree) || is_claude_project_memory || is_meant_as_index() {
        report_case(cx, INDEX_NAME);
    }
}

fn report_case(cx: &mut Check, name: &'static str) {
    let message = public!("Agents look for {}, so on Linux this file never loads. Rename it.", name);
    report_name(cx, cx.note.path.with_file_name(name), message);
}

/// Reports the file, with a fix that renames it to `loadable_path`. It reports nothing if that path exists already.
fn report_name(cx: &mut Check, loadable_path: PathBuf, message: PublicText) {
    let Check { tree, note, .. } = *cx;
    // On a disk that ignores letter case, `exists` would take `Claude.md` for `CLAUDE.md`, so the folder is listed.
    // `exists` is still needed: it makes this check run again when that file changes, and it sees a planned deletion.
    if tree.disk.children(parent_of(&loadable_path)).contains(&loadable_path)
        && tree.disk.exists(&loadable_path)
    {
        return;
    }
    // The new name must be free, and must not turn a file that git ignores into one that it sees.
    let can_move = !tree.is_taken(&loadable_path) && !tree.layout.exposes(&note.path, &loadable_path);
    let title = public!("Rename to {}", PublicText::from_outside(name_of(&loadable_path)));
    let id = cx.id;
    let rename = Fix::planned(title, move |tree| {
        let mut change = Change::default();
        change.amend_file(tree.note(id), |file| file.outcome = FileOutcome::MovesTo(loadable_path.clone()));
        Ok(change)
    });
    let finding = cx.report(note.headline(), message);
    if can_move {
        finding.fix(rename.rated_unsafe());
    }
}

/// Reports a skill with no description, if it lies in the folder of a host that needs one.
fn check_skill(cx: &mut Check) {
    let note = cx.note;
    let has_description = note.value("description").is_some_and(|value| !value.text.trim().is_empty());
    // Front matter that fails to load has rules of its own.
    if has_description || !note.front.block_faults.is_empty() || !note.front.value_faults.is_empty() {
        return;
    }
    if let Some(host) = host_needing_description(&note.path) {
        let message = public!(
            "{} drops a skill that has no description. Add one to the front matter, saying when to use the skill.",
            host.title
        );
        cx.report(note.headline(), message);
    }
}

/// Reports a `CLAUDE.md` that does little but send its reader to `AGENTS.md`.
fn check_link_to_agents_md(cx: &mut Check) {
    const MAX_BYTES: usize = 500;
    /// A title, and a heading above the pointer.
    const MAX_HEADINGS: usize = 2;
    let layout = &*cx.tree.layout;
    let note = cx.note;
    // A longer file, or one with several sections, has instructions of its own. One with an `@path` import may load
    // `AGENTS.md` that way.
    let has_own_instructions = note.body().len() > MAX_BYTES || note.markdown.headings.len() > MAX_HEADINGS;
    if has_own_instructions || note.links.iter().any(|link| link.form == Form::Import) {
        return;
    }
    let Some(line) = lines_from(&note.text, note.body_start()).find(|line| points_to_agents_md(note, line))
    else {
        return;
    };
    // Claude Code loads both `CLAUDE.md` and `.claude/CLAUDE.md`, so the other of the two may do the importing.
    let is_in_claude_folder = name_of(parent_of(&note.path)) == host::claude::FOLDER;
    let (import, other_claude_md) = if is_in_claude_folder {
        ("../AGENTS.md", "../CLAUDE.md")
    } else {
        ("AGENTS.md", ".claude/CLAUDE.md")
    };
    let beside = |name| crate::syntax::paths::normalize(&parent_of(&note.path).join(name));
    let target = beside(import);
    let disk = &layout.disk;
    let is_target = |path: &Path| disk.real_path(path) == disk.real_path(&target);
    let other_claude_md_loads_it =
        read_alone(layout, &beside(other_claude_md)).is_some_and(|other_claude_md| {
            is_target(&other_claude_md.path) || !links::imports(&other_claude_md).is_empty()
        });
    // Nothing is said if `AGENTS.md` is missing, if this file is a symbolic link to it, if it loads already, or if git
    // ignores it but not this file. In the last case, a shared file would import a file that teammates lack.
    if !disk.exists(&target)
        || is_target(&note.path)
        || other_claude_md_loads_it
        || layout.exposes(&target, &note.path)
    {
        return;
    }
    let message = public!(
        "Claude Code loads this file in place of AGENTS.md, and follows no link. Import it with @{}.",
        import
    );
    // An agent that is told to read the file mostly does, at the cost of a step.
    let is_told_to_read = words(line.text).any(|word| word.eq_ignore_ascii_case("read"));
    let severity = if is_told_to_read { Severity::Info } else { Severity::Warning };
    cx.report(line.span(), message).severity(severity).fix(import_fix(note, import));
}

/// Reports a `CLAUDE.local.md` without which Claude Code would load the `AGENTS.md` beside it. The file is one person's
/// own, so that person's settings count: they may have the host load both.
fn check_personal_file(cx: &mut Check) {
    let layout = &*cx.tree.layout;
    let note = cx.note;
    let host = &host::claude::HOST;
    let folder = parent_of(&note.path);
    let project = layout.project_of(folder);
    let start = layout.start(&project, folder);
    let is_other_file = |path: &Path| path != note.path;
    let start_without = Start { filter: Some(&is_other_file), ..start };
    let loads = |start: &Start, path: &Path| {
        let files = fit(layout, host, (host.loads)(start), start);
        files.iter().any(|file| layout.disk.real_path(&file.source.path) == layout.disk.real_path(path))
    };
    for name in host::claude::AGENTS_FILES {
        let Some(shared) = read_alone(layout, &folder.join(name)) else { continue };
        // A tool may have copied the shared instructions into the personal file. A blank file passes this test too.
        let is_copied = note.text.contains(shared.body().trim());
        // `loads` reads the disk, which does not have the import yet while a fix is being tried.
        let is_imported = links::imports(note).iter().any(|link| link.target(note).text == name);
        if !is_copied && !is_imported && !loads(&start, &shared.path) && loads(&start_without, &shared.path) {
            let message = public!(
                "Because of this file, Claude Code no longer loads {}. Import it with @{}.",
                name,
                name
            );
            cx.report(note.headline(), message).fix(import_fix(note, name));
            return;
        }
    }
}

/// Adds an import of `path`, an `AGENTS.md`, at the end of the note.
fn import_fix(note: &Note, path: &str) -> Fix {
    let eol = note.eol();
    let gap = if note.text.ends_with('\n') { "" } else { eol };
    let edit = Edit::insert(note.text.len(), format!("{gap}{eol}@{path}{eol}"));
    Fix::edits("Import AGENTS.md", [edit]).rated_unsafe()
}

/// Whether the line sends its reader to `AGENTS.md`, by a link or a word such as `see`, and has no negation. `don` is
/// what is left of `don't` as a word.
fn points_to_agents_md(note: &Note, line: &Line) -> bool {
    let text = line.text.to_lowercase();
    let says = |wanted: &[&str]| words(&text).any(|word| wanted.contains(&word));
    let has_link = note.links.iter().any(|link| line.span().covers(link.span));
    line.text.contains("AGENTS.md")
        && (has_link || says(&["see", "read", "refer", "follow"]))
        && !says(&["not", "don", "never", "ignore"])
}

/// Reports a subagent's memory, such as `web/.claude/agent-memory/reviewer`, that is not the folder which the
/// subagent loads. A subagent leaves such a second folder behind when it works in a sub-folder, or when its `memory`
/// setting changes.
fn check_subagent_folder(cx: &mut Check) {
    let tree = cx.tree;
    let no_home = Environment::default();
    let name = name_of(&tree.root);
    let claude_folder = parent_of(parent_of(&tree.root));
    if !is_subagents(tree) || name_of(claude_folder) != host::claude::FOLDER {
        return;
    }
    let owner = parent_of(claude_folder);
    // `owner`, such as `web`, counts as a project of its own if its `.claude` has agents or settings.
    let has_agent_setup =
        ["agents", "settings.json"].iter().any(|child| tree.disk.exists(&claude_folder.join(child)));
    let project = if has_agent_setup { owner.to_owned() } else { tree.layout.project_of(owner) };
    // `start` describes an agent that starts at the project's top. It has no home folder, so subagents that the user
    // defines there are left out, and the result is the same on every machine.
    let start = Start { environment: &no_home, ..tree.layout.start(&project, &project) };
    let loadable_path = match host::claude::subagent_definition(&start, name) {
        Some(definition) => host::claude::subagent_memory(&start, name, Some(&definition)),
        None => {
            // With no definition to go by, a folder of the same name at the project's top is taken for the right one.
            let at_top = tree.root.strip_prefix(owner).ok().map(|below| project.join(below));
            at_top.filter(|folder| tree.disk.is_folder(folder))
        }
    };
    if let Some(loadable_path) =
        loadable_path.filter(|loadable_path| tree.disk.real_path(loadable_path) != tree.real_root)
    {
        let message = public!(
            "This subagent loads its memory from {}, and not from this second folder. Move these notes there.",
            PublicText::from_outside(display(&tree.layout.project_of(owner), &loadable_path))
        );
        cx.report(cx.note.headline(), message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_needs_its_hosts_ending() {
        check_marks(
            &RULE,
            "//- .cursor/rules/a.md\n---\n\
             // < warning: Cursor reads only .mdc files here, so this rule never loads. Rename it.\n\
             globs: *.ts\n---\nA\n\
             //- .github/instructions/go-instructions.md\n---\n\
             // < warning: GitHub Copilot reads only .instructions.md files here, so this rule never loads. Rename it.\n\
             applyTo: '**'\n---\nB\n\
             //- .cursor/rules/README.md\n---\nglobs: a\n---\n//- .cursor/rules/notes.md\nPlain.\n\
             //- .cursor/rules/b.md\n---\nglobs: a\n---\n//- .cursor/rules/b.mdc\nB\n\
             //- .cursor/rules/c.md\n---\nglobs: a\n---\n//- CLAUDE.md\n@.cursor/rules/c.md\n",
        );
    }

    #[test]
    fn letter_case_counts_only_where_a_host_looks() {
        let misnamed = |path, name| {
            format!(
                "//- {path}\nWords.\n// < warning: Agents look for {name}, so on Linux this file never loads. Rename it.\n"
            )
        };
        let files = [
            misnamed("Claude.md", "CLAUDE.md"),
            misnamed(".claude/skills/ship/skill.md", "SKILL.md"),
            misnamed(".claude/agent-memory/reviewer/memory.md", "MEMORY.md"),
        ];
        let others = "//- .git/HEAD\n//- docs/site/claude.md\nA\n//- gemini.md\n---\ntitle: Gemini\n---\n//- memory/agents.md\nA\n\
            //- .claude/memory/memory.md\nA\n//- .claude/skills/ship/notes/skill.md\nA\n";
        check_marks(&RULE, &(files.concat() + others));
        check_marks(&RULE, "//- .git/HEAD\n//- CLAUDE.md\n@agents.md\n//- agents.md\nA\n");
    }

    #[test]
    fn a_link_to_agents_md_becomes_an_import() {
        check_fix(
            &RULE,
            "//- AGENTS.md\nA\n//- CLAUDE.md\nSee AGENTS.md.\n\
             // < warning: Claude Code loads this file in place of AGENTS.md, and follows no link. Import it with @AGENTS.md.\n",
            Safety::Unsafe,
            "See AGENTS.md.\n\n@AGENTS.md\n",
        );
        for text in ["Do not read AGENTS.md.", "Keep AGENTS.md short.", "See AGENTS.md:\n@AGENTS.md"] {
            check_marks(&RULE, &format!("//- AGENTS.md\nA\n//- CLAUDE.md\n{text}\n"));
        }
    }

    #[test]
    fn a_personal_file_must_import_the_agents_md_that_it_displaces() {
        check_fix(
            &RULE,
            "//- AGENTS.md\nUse tabs.\n//- CLAUDE.local.md\nMine.\n\
             // < warning: Because of this file, Claude Code no longer loads AGENTS.md. Import it with @AGENTS.md.\n",
            Safety::Unsafe,
            "Mine.\n\n@AGENTS.md\n",
        );
        for personal in [
            "",
            "<!-- Nothing yet. -->\n",
            "Use tabs.\nMine.\n",
            "@mine.md\n//- mine.md\n@AGENTS.md\n",
            "Mine.\n//- CLAUDE.md\nFor Claude Code.\n",
            "Mine.\n//- .claude/rules/all.md\n@../../AGENTS.md\n",
            "Mine.\n//- .claude/settings.json\n{\"claudeMdExcludes\": [\"**/AGENTS.md\"]}\n",
        ] {
            check_marks(&RULE, &format!("//- AGENTS.md\nUse tabs.\n//- CLAUDE.local.md\n{personal}"));
        }
    }

    #[test]
    fn only_some_hosts_need_a_skills_description() {
        check_marks(
            &RULE,
            "//- .agents/skills/a/SKILL.md\nShip.\n\
             // < warning: Codex drops a skill that has no description. Add one to the front matter, saying when to use the skill.\n\
             //- .agents/skills/b/SKILL.md\n---\nname: b\ndescription: >\n  Ships.\n---\n//- .claude/skills/a/SKILL.md\nShip.\n",
        );
    }

    #[test]
    fn a_subagent_has_one_memory_folder() {
        let mark = "// < warning: This subagent loads its memory from .claude/agent-memory/a, and not from this second folder. Move these notes there.\n";
        check_marks(
            &RULE,
            &format!(
                "//- .git/HEAD\n//- .claude/agents/a.md\n---\nmemory: project\n---\n//- .claude/agent-memory/a/MEMORY.md\nA\n\
                 //- web/.claude/agent-memory/a/MEMORY.md\nB\n{mark}//- .claude/agent-memory-local/a/MEMORY.md\nC\n{mark}\
                 //- api/.claude/agents/a.md\n---\nmemory: project\n---\n//- api/.claude/agent-memory/a/MEMORY.md\nD\n\
                 //- web/.claude/agent-memory/b/MEMORY.md\nE\n//- .claude/memory/MEMORY.md\nF\n"
            ),
        );
    }

    #[test]
    fn a_copied_cursor_rule_and_a_misspelt_index_do_not_load() {
        check_marks(
            &RULE,
            "//- .claude/rules/a.mdc\n---\n\
             // < warning: Claude Code reads only .md files here, so this rule never loads. Rename it.\n\
             globs: a\n---\nA\n//- .claude/memory/b.md\nB\n//- .claude/memory/Memory.md\n- [B](b.md)\n\
             // < warning: Agents look for MEMORY.md, so on Linux this file never loads. Rename it.\n",
        );
    }

    #[test]
    fn an_order_to_read_agents_md_is_only_an_info() {
        check_marks(
            &RULE,
            "//- AGENTS.md\nUse tabs.\n//- CLAUDE.md\nRead AGENTS.md first.\n\
             // < info: Claude Code loads this file in place of AGENTS.md, and follows no link. Import it with @AGENTS.md.\n",
        );
    }
}
