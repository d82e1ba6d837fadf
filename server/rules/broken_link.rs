//! The `broken-link` rule, which finds a link to a Markdown file that is missing. A link is `[text](pool.md)`, a file
//! name as a front-matter value, or `mem:pool`, which is how the Serena agent toolkit refers to one of its memories.

use super::absent::may_exist_elsewhere;
use super::broken_relation::fixes_to_likely_notes;
use super::examples::{is_page_of_a_skill, markdown_samples};
use super::link_bases::is_meant_from_another_folder;
use super::near_files::fixes_to_near_files;
use super::prelude::*;
use super::unlinked_names::missing_notes;
use crate::dialect::serena;
use crate::drift::code_paths::project_files;
use crate::drift::samples::{is_hedged, is_sample_file, may_be_third_party};
use crate::drift::word_lists::SAMPLE_LINK_WORDS;
use crate::refactor::generated;
use crate::syntax::paths::{
    folder, is_markdown, join, leaves_root, name_of, normalize, parent_of, relative_to,
};
use crate::syntax::text::{line_at, span_at};
use crate::syntax::words::words;

pub static RULE: Rule = Rule {
    name: "broken-link",
    severity: Severity::Warning,
    applies: Applies::Files("all dialects and instruction files"),
    // Its safe fix overwrites the link's path.
    safe_fix_may_drop_words: true,
    summary: "A relative link to a Markdown file that is not on disk.",
    details: "The agent follows it and finds nothing. A file name in front matter counts too, as does Serena's \
        `mem:name`. Exempt are examples, a link that works from the project's top, one that leaves the tree for a \
        missing folder, and a file that git ignores or that is in an absent submodule. A skill or a subagent may come \
        from elsewhere, so its link counts only if the file has moved or gone. It is an info in a note that is not \
        current, where the text over the link gives the folder that it is meant from, and where an index says \
        `see pool.md` with no link.",
    fix: "Safe when only the letter case differs, or exactly one note fits the path and git does not show it to be \
        another file; otherwise a choice of likely files.",
    example: "
//- memory/MEMORY.md
- [Pool](pool.md) — twenty per worker
//- memory/db/pool.md
Twenty.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    // A template's links are samples.
    if note.card.is_template() {
        return;
    }
    // This is `Some` if the note is a generated index with lines for files that have gone. Its `extent` is the span of
    // the generated list.
    let stale_list =
        LazyCell::new(|| generated::rebuild(tree, note).filter(|stale| stale.removed_as_stale > 0));
    // A key such as `files` may list anything, so its values count only if one of them is a note.
    let keys_that_name_notes = LazyCell::new(|| {
        let in_front = note.links.iter().filter(|link| note.front.span.covers(link.path));
        let resolved = in_front.filter(|link| tree.follow(note, link).is_some());
        resolved.map(|link| note.front.key_at(link.path.start())).collect::<BTreeSet<_>>()
    });
    // Relations such as `supersedes`, wiki links and imports have rules of their own. `Path`, `Value` and `Mem` are
    // the three forms that the top of this file lists, in that order.
    let is_plain =
        |link: &&Link| link.role == Role::Plain && matches!(link.form, Form::Path | Form::Value | Form::Mem);
    let samples = LazyCell::new(|| markdown_samples(note));
    for link in note.links.iter().filter(is_plain) {
        let target = link.target(note).text;
        let names_a_note = link.form == Form::Mem || is_markdown(&target);
        if !names_a_note || tree.destination(note, link) != Destination::Missing {
            continue;
        }
        // Whether it was surely meant to lead to a file, and is no sample or chance text, as `mem:512m` is.
        let is_reference = match link.form {
            // An instruction file is no note of Serena's, and its front matter holds a host's settings.
            Form::Mem | Form::Value if note.card.kind == Kind::Instruction => false,
            // The file that `mem:name` names may be on disk without being a note of this tree.
            Form::Mem => {
                serena::is_memory_folder(&tree.root)
                    && serena::is_reference(note, link)
                    && !tree.disk.exists(&tree.path_of(&target))
            }
            Form::Value => keys_that_name_notes.contains(&note.front.key_at(link.path.start())),
            _ if note.card.kind == Kind::Instruction => is_broken_in_instructions(cx, link, &target),
            _ => is_broken_in_note(cx, &target),
        };
        // In a generated index, the cause is that it is stale, which has a rule of its own.
        if !is_reference || stale_list.as_ref().is_some_and(|stale| stale.extent.covers(link.span)) {
            continue;
        }
        let path = normalize(&parent_of(&note.path).join(&*target));
        if span_at(&samples, link.span.start()).is_some() || may_exist_elsewhere(tree, &path) {
            continue;
        }
        // A broken link matters less in a note that is retired or tells of the past.
        let matters = status(tree, id).is_current()
            && !is_page_of_a_skill(tree, note)
            && !is_meant_from_another_folder(tree, note, link);
        report_link(cx, link, &path).severity(if matters { Severity::Warning } else { Severity::Info });
    }
    if note.card.kind == Kind::Index {
        for span in missing_notes(tree, note) {
            let message = public!("No note is called '{}'. Write it, or remove the mention.", cx.quote(span));
            cx.report(span, message).severity(Severity::Info);
        }
    }
}

/// Reports the link, which leads to `path`, with its fixes and its likely cause.
fn report_link<'c>(cx: &'c mut Check, link: &Link, path: &Path) -> &'c mut Finding {
    let Check { tree, note, .. } = *cx;
    let target = link.target(note).text;
    let mut message = public!(
        "'{}' does not exist, so the agent finds nothing there. Correct the link or remove it.",
        cx.quote(link.path)
    );
    let cause;
    // A `mem:` link holds a name and not a path, so the file's name does not show which note it means.
    let fixes = if let Some(only) = intended_note(cx, &target).filter(|_| link.form != Form::Mem) {
        cause = Some(
            "The linked notes are in other folders, so the agent finds nothing. Correct the links.".into(),
        );
        let title = public!("Point at {}", cx.mask_if_hidden_at(link.path, &tree.card(only).rel));
        vec![Fix::edits(title, [link_edits::retarget(tree, note, link, only)]).rated_safe()]
    } else if let Some(real) = in_real_case(cx, &target).filter(|_| link.form == Form::Path) {
        let shown = cx.mask_if_hidden_at(link.path, &real);
        message = public!(
            "The file is spelt '{}', so on Linux the agent finds nothing here. Correct the link.",
            shown
        );
        cause = Some("The files are spelt in another letter case, so on Linux the agent finds nothing. Correct the links.".into());
        let spelling = crate::syntax::escape::destination(&real);
        vec![Fix::replace(public!("Point at {}", shown), link.path, spelling).rated_safe()]
    } else {
        cause = cause_without_a_fix(cx, link, path);
        cx.choices_if_editor_asks(link.path, || {
            fixes_to_near_files(cx, link).into_iter().chain(fixes_to_likely_notes(cx, link))
        })
    };
    cx.report(link.path, message).fixes(fixes).cause(cause)
}

/// Returns what the link may have in common with others: a missing folder, or a list that has lost its files. `None`
/// leaves it with the other links to the same file, which have the same message.
fn cause_without_a_fix(cx: &Check, link: &Link, path: &Path) -> Option<PublicText> {
    let Check { tree, note, .. } = *cx;
    let missing = parent_of(path).ancestors().take_while(|folder| !tree.disk.is_folder(folder)).last();
    if let Some(folder) = missing.filter(|_| link.form == Form::Path) {
        let from_top = relative_to(tree.project.as_deref().unwrap_or(&tree.root), folder);
        return Some(public!(
            "The folder '{}' does not exist, so the links into it lead nowhere. Restore it, or remove them.",
            cx.mask_if_hidden_at(link.path, &from_top)
        ));
    }
    if !note.card.kind.is_list() && !note.card.is_readme() && note.card.kind != Kind::Instruction {
        return None;
    }
    Some(public!("{} links to files that do not exist. Restore them, or remove the links.", note.card))
}

/// Returns `target` as the disk spells it, if one file differs from it only in letter case.
fn in_real_case(cx: &Check, target: &str) -> Option<String> {
    let disk = &cx.tree.disk;
    let mut path = parent_of(&cx.note.path).to_owned();
    let mut parts = Vec::new();
    for part in target.split('/') {
        let mut name = part.to_owned();
        if !disk.exists(&path.join(part)) {
            let [only] = <[String; 1]>::try_from(names_in_any_case(cx.tree, &normalize(&path), part)).ok()?;
            name = only;
        }
        path.push(&name);
        parts.push(name);
    }
    Some(parts.join("/")).filter(|real| real != target)
}

/// Returns the names of the files and folders in `folder` that are `name` but for letter case.
fn names_in_any_case(tree: &Tree, folder: &Path, name: &str) -> Vec<String> {
    // The tree knows its own notes by name, which spares listing a folder of thousands at each keystroke.
    if tree.is_dedicated && folder.starts_with(&tree.root) && is_markdown(name) {
        let paths = tree.with_file_name(name).into_iter().map(|id| tree.path_of(&tree.card(id).rel));
        return paths
            .filter(|path| parent_of(path) == folder)
            .map(|path| name_of(&path).to_owned())
            .collect();
    }
    let entries = tree.disk.list(folder).unwrap_or_default().into_iter();
    let names = entries.filter_map(|(entry, _)| entry.into_string().ok());
    names.filter(|entry| entry.eq_ignore_ascii_case(name)).collect()
}

/// Returns the note that a broken link must mean. `None` if that would be a guess.
fn intended_note(cx: &Check, target: &str) -> Option<NoteId> {
    let tree = cx.tree;
    let rel = join(cx.note.card.folder(), target);
    let &[only] = tree.with_file_name(file_name(&rel)).as_slice() else { return None };
    let card = tree.card(only);
    // `vendor/setup.md` is not `setup.md`: the note's path must end with all that the link spells out.
    let written = join("", target).to_lowercase();
    let ending = format!("/{}", written.trim_start_matches("../"));
    let fits_path = format!("/{}", card.rel.to_lowercase()).ends_with(&ending);
    // The link may be written from the project's top, and mean a file that exists there.
    let is_projects_file =
        || tree.project.as_ref().is_some_and(|project| tree.disk.exists(&project.join(target)));
    // It would be a guess if the link leads out of the tree, or if the only match is the linking note itself. A
    // README's name is too common to show that this is the same file.
    let is_certain = fits_path && !leaves_root(&rel) && only != cx.id && !card.is_readme();
    if is_certain && !is_projects_file() && !may_have_meant_another(tree, &rel, &card.rel) {
        Some(only)
    } else {
        None
    }
}

/// Whether git shows that the missing file `linked` was another file than `namesake`, as when it was deleted. Both
/// paths start at the tree's root.
fn may_have_meant_another(tree: &Tree, linked: &str, namesake: &str) -> bool {
    // Until git has answered, nothing is certain.
    let Some(files) = project_files(tree) else { return tree.described_project().is_some() };
    let [linked, namesake] = [linked, namesake].map(|rel| relative_to(&files.top, &tree.path_of(rel)));
    match files.change_of(&linked) {
        Some(change) => change.to != Some(&namesake),
        // The last commit has both files, so an uncommitted change has not just moved the one.
        None => files.has(&linked) && files.has(&namesake),
    }
}

/// Whether `target`, which leads nowhere, is surely a broken link, and not a pattern or meant from another folder.
fn is_broken_in_note(cx: &Check, target: &str) -> bool {
    let Check { tree, note, .. } = *cx;
    let rel = join(note.card.folder(), target);
    let has_folder = || tree.disk.is_folder(&tree.path_of(folder(&rel)));
    // A link out of the tree, or from home memory, may be meant from the agent's working folder. It is judged only if
    // the folder that it names exists from here.
    if (leaves_root(&rel) || tree.layout.is_home_memory(&tree.root)) && !has_folder() {
        return false;
    }
    // As in `ADR-NNN.md`, `YYYY-MM-DD.md` or `{topic}.md`.
    let is_pattern =
        target.contains(['{', '<', '*', '$']) || target.contains("NNN") || target.contains("YYYY");
    // A shared index may list notes that each user keeps out of git, and that a clone therefore lacks. It is shared even
    // in an ignored folder, if it was committed before that folder was ignored.
    let is_committed =
        || project_files(tree).is_some_and(|files| files.has(&relative_to(&files.top, &note.path)));
    let is_absent_by_design = || {
        tree.layout.is_ignored_or_excluded(&tree.path_of(&rel))
            && (!tree.layout.is_ignored_or_excluded(&note.path) || is_committed())
    };
    let works_from_package = || {
        target.contains('/') && package_of(tree, note).is_some_and(|top| tree.disk.exists(&top.join(target)))
    };
    !is_pattern && !tree.exists_from_project(target) && !works_from_package() && !is_absent_by_design()
}

/// Returns the folder in which an agent works when it reads the note: `web` for `web/.claude/rules/a.md`.
fn package_of<'a>(tree: &Tree, note: &'a Note) -> Option<&'a Path> {
    let project = tree.project.as_deref()?;
    let mut folders = parent_of(&note.path).ancestors().take_while(|folder| *folder != project);
    folders.find(|folder| name_of(folder).starts_with('.')).map(parent_of)
}

/// Like `is_broken_in_note`, for an instruction file. An agent reads such a file from the project's top, often through
/// a symbolic link, and the file tends to hold examples.
fn is_broken_in_instructions(cx: &Check, link: &Link, target: &str) -> bool {
    let Check { tree, note, .. } = *cx;
    let Some(project) = tree.project.as_deref() else { return false };
    let path = tree.path_of(&join(note.card.folder(), target));
    let real = tree.disk.real_path(&note.path);
    let is_sample = target.contains(['{', '<', '[', '*', '$', '@'])
        || target.contains("path/to")
        || words(target).any(|word| SAMPLE_LINK_WORDS.contains(&word));
    if !path.starts_with(project) || is_sample {
        return false;
    }
    // The line may quote another file, links and all, as in "`docs/api.md`: See [this](setup.md)".
    let before_link = note.slice(Span::new(line_at(&note.text, link.span.start()).start, link.span.start()));
    let quoted_file =
        before_link.split('`').nth(1).filter(|code| is_markdown(code)).map(|code| project.join(code));
    let works_from_another_folder = || {
        let further_bases = package_of(tree, note).into_iter().chain(quoted_file.as_deref().map(parent_of));
        let mut bases = [project, parent_of(&real)].into_iter().chain(further_bases);
        bases.any(|base| tree.disk.exists(&base.join(target)))
    };
    // An ignored target may be there on another machine.
    let is_ignored = || {
        tree.layout.is_ignored_or_excluded(&path)
            || tree.layout.is_ignored_or_excluded(&project.join(join("", target).trim_start_matches("../")))
    };
    let is_example = || is_hedged(note, link.span) || is_sample_file(note, project);
    // A skill or a subagent may be about another project, so its link counts only if the target has moved.
    let may_mean_another_project = || may_be_third_party(note) && !has_moved(tree, note, &path);
    !(works_from_another_folder() || is_ignored() || is_example() || may_mean_another_project())
}

/// Whether git shows that the file was once there, or the note's folder has it deeper down.
fn has_moved(tree: &Tree, note: &Note, path: &Path) -> bool {
    let Some(files) = project_files(tree) else { return false };
    let rel = relative_to(&files.top, path);
    let folder = parent_of(&note.path);
    let is_below = |other: &str| path.starts_with(folder) && files.top.join(other).starts_with(folder);
    files.change_of(&rel).is_some() || files.ending_with(file_name(&rel)).any(is_below)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_files_links_count_unless_they_are_samples_or_may_work_elsewhere() {
        check_marks(
            &RULE,
            "//- .gitignore\nlocal.md\n//- setup.md\n//- web/CLAUDE.md\nRead [this](docs/release.md).\n\
             // < warning: 'docs/release.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
             Read [a](setup.md), [b](local.md), [c](../../other/c.md) and [d](path/to/d.md).\n\
             Write one line for each, e.g. [Pool](pool.md).\n\
             //- .claude/skills/a/more/api.md\n//- .claude/skills/a/SKILL.md\n[Guide](../../docs/guide.md) [B](../b/SKILL.md)\n[API](api.md)\n\
             // < warning: 'api.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n",
        );
    }

    #[test]
    fn instructions_among_a_skills_assets_are_for_another_project() {
        check_marks(
            &RULE,
            "//- .claude/skills/a/assets/web/AGENTS.md\nRead [this](docs/layout.md).\n\
             //- assets/web/AGENTS.md\nRead [this](docs/layout.md).\n\
             // < warning: 'docs/layout.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n",
        );
    }

    #[test]
    fn a_templates_links_are_samples() {
        let line = "* Status: [proposed | superseded by [ADR-0005](0005-example.md)]";
        check_marks(
            &RULE,
            &format!(
                "//- adr/0001-a.md\n# A\n//- adr/0000-template.md\n{line}\n//- adr/README.md\n{line}\n\
                 // < warning: '0005-example.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n"
            ),
        );
    }

    #[test]
    fn a_moved_note_is_found_by_its_file_name() {
        check_fix(
            &RULE,
            "//- memory/x/a.md\n[p](pool.md#top)\n\
             //  ^^^^^^^ warning: 'pool.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
             //- memory/my db/pool.md\nText\n",
            Safety::Safe,
            "[p](../my%20db/pool.md#top)",
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_link_written_where_file_names_are_blind_to_case_is_repaired() {
        check_fix(
            &RULE,
            "//- memory/a.md\n[p](DB\\Pool.md)\n\
             // < warning: 'DB\\Pool.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
             //- memory/db/pool.md\nText\n",
            Safety::Safe,
            "[p](db/pool.md)",
        );
    }

    #[test]
    fn history_gets_an_info_and_front_matter_needs_company() {
        check_marks(
            &RULE,
            "//- memory/sessions/a.md\n[g](gone.md)\n\
             // < info: 'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
             //- memory/b.md\n---\nsee: [b.md, gone.md]\n\
             //          ^^^^^^^ warning: 'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
             source: gone.md\n---\n",
        );
    }

    #[test]
    fn what_cannot_be_judged_from_here_is_left_alone() {
        check_marks(
            &RULE,
            "//- docs/a.md\n//- memory/a.md\n[a](../other/a.md) [b](docs/a.md) [c](/a.md) [w](www.example.com/a.md) [d](a.png) [e](../docs/a.md) [f](ADR-NNN.md) `[g](g.md)`\n",
        );
    }

    #[test]
    fn a_namesake_of_another_folders_file_is_only_a_choice() {
        for (target, other) in [("vendor/setup.md", ""), ("setup.md", "//- setup.md\n")] {
            let files = format!(
                "//- memory/a.md\n[s]({target})\n\
                 // < warning: '{target}' does not exist, so the agent finds nothing there. Correct the link or remove it.\n\
                 //- memory/me/setup.md\nText\n{other}"
            );
            check_fix(&RULE, &files, Safety::Choice, "[s](me/setup.md)");
        }
    }

    #[test]
    fn a_mem_reference_must_name_one_of_serenas_memories() {
        check_marks(
            &RULE,
            "//- memory/a.md\n`mem:gone`\n//- .serena/memories/db/pool.md\nText\n//- .serena/memories/a.md\n\
             `mem:db/pool` `mem:db` `mem:db/*` `mem:global/style` `mem:name` mem:512m\n\n\
             Link so, e.g. `mem:web/core`.\n\n```\nmem:heap\n```\n\nRead `mem:db/gone`.\n\
             // < warning: 'db/gone' does not exist, so the agent finds nothing there. Correct the link or remove it.\n",
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn each_link_names_the_cause_that_it_may_share() {
        let fixture = crate::fixture::Fixture::new(
            "//- .git/HEAD\n//- Setup.md\nA\n//- memory/db/moved.md\nB\n\
             //- memory/MEMORY.md\n[a](moved.md) [b](../SETUP.md) [c](old/c.md) [d](gone.md)\n",
        );
        let findings = crate::rules::harness::findings(&fixture).into_iter();
        let causes: Vec<String> =
            findings.filter_map(|(_, finding)| Some(finding.cause?.to_string())).collect();
        assert_eq!(causes.len(), 4);
        assert_eq!(
            causes[0],
            "The linked notes are in other folders, so the agent finds nothing. Correct the links."
        );
        assert_eq!(
            causes[1],
            "The files are spelt in another letter case, so on Linux the agent finds nothing. Correct the links."
        );
        assert_eq!(
            causes[2],
            "The folder 'memory/old' does not exist, so the links into it lead nowhere. Restore it, or remove them."
        );
        assert_eq!(
            causes[3],
            "MEMORY.md links to files that do not exist. Restore them, or remove the links."
        );
    }

    #[test]
    fn an_ignored_target_counts_only_from_an_ignored_note() {
        check_marks(
            &RULE,
            "//- .gitignore\nmemory/mine/\n//- memory/a.md\n[b](mine/b.md)\n//- memory/mine/c.md\n[d](d.md)\n\
             // < warning: 'd.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n",
        );
    }

    #[test]
    fn a_committed_index_may_list_the_notes_of_an_ignored_folder() {
        let fixture = crate::fixture::Fixture::new("//- .claude/memory/MEMORY.md\n- [Pool](pool.md)\n");
        for command in ["init -q", "add -A", "commit -qm start"] {
            fixture.git(command);
        }
        let count = || crate::rules::harness::findings(&fixture).len();
        assert_eq!(count(), 1);
        fixture.write(".gitignore", ".claude/memory/\n");
        assert_eq!(count(), 0);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_project_file_in_another_letter_case_is_named() {
        check_fix(
            &RULE,
            "//- Docs/Setup.md\nA\n//- AGENTS.md\nRead [this](docs/SETUP.md).\n\
             // < warning: The file is spelt 'Docs/Setup.md', so on Linux the agent finds nothing here. Correct the link.\n",
            Safety::Safe,
            "(Docs/Setup.md)",
        );
    }

    #[test]
    fn an_index_may_name_a_missing_note_without_a_link() {
        check_marks(
            &RULE,
            "//- docs/setup.md\nA\n//- memory/pool.md\nB\n//- memory/MEMORY.md\n- See pool.md, and see setup.md\n\
             - Reports are saved as daily.md\n- Details in `tabs.md`.\n\
             // < info: No note is called 'tabs.md'. Write it, or remove the mention.\n",
        );
    }

    #[test]
    fn a_link_that_is_quoted_from_another_file_works_from_there() {
        check_marks(&RULE, "//- docs/setup.md\nA\n//- CLAUDE.md\n- `docs/api.md`: See [this](./setup.md).\n");
    }

    #[test]
    fn a_link_in_an_archived_note_is_an_info() {
        let mark = "// < info: 'plan.md' does not exist, so the agent finds nothing there. Correct the link or remove it.";
        for folder in ["archive", "archives"] {
            check_marks(&RULE, &format!("//- memory/{folder}/a.md\n[Plan](plan.md)\n{mark}\n"));
        }
    }

    #[test]
    fn a_link_is_an_info_if_the_text_shows_which_folder_it_starts_from() {
        let mark = |level: &str, target: &str| {
            format!(
                "- [Pool]({target})\n// < {level}: '{target}' does not exist, so the agent finds nothing there. \
                 Correct the link or remove it.\n"
            )
        };
        let sections = [
            format!(
                "# A\nThese are in `docs/notes/`:\n{}{}",
                mark("info", "pool.md"),
                mark("warning", "gone.md")
            ),
            format!("# B (`~/notes/`)\n{}", mark("info", "mine.md")),
            format!(
                "# C\n{}{}",
                mark("warning", "pool.md"),
                mark("info", ".claude/projects/-shop/memory/a.md")
            ),
        ];
        check_marks(&RULE, &format!("//- docs/notes/pool.md\nText\n//- CLAUDE.md\n{}", sections.concat()));
    }

    #[test]
    fn a_skill_within_a_skill_is_one_of_its_pages() {
        check_marks(
            &RULE,
            "//- .claude/skills/a/SKILL.md\nText\n//- .claude/skills/a/copy/more/api.md\n//- .claude/skills/a/copy/SKILL.md\n[API](api.md)\n\
             // < info: 'api.md' does not exist, so the agent finds nothing there. Correct the link or remove it.\n",
        );
    }

    #[test]
    fn a_misspelt_file_beyond_the_tree_gets_its_near_name() {
        for (source, typed, meant) in [
            ("CLAUDE.md", "memory/pol.md", "memory/pool.md"),
            ("CLAUDE.md", "./docs/giude.md", "./docs/guide.md"),
            ("memory/a.md", "../docs/giude.md", "../docs/guide.md"),
        ] {
            let files = format!(
                "//- docs/guide.md\nText\n//- docs/api.md\nText\n//- memory/pool.md\nText\n\
                 //- memory/pol2.md\n---\nprivate: true\n---\n//- {source}\n[It]({typed}#top)\n\
                 // < warning: '{typed}' does not exist, so the agent finds nothing there. Correct the link or remove it.\n"
            );
            check_fix(&RULE, &files, Safety::Choice, &format!("[It]({meant}#top)"));
        }
    }
}
