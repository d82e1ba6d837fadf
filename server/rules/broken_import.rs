//! The `broken-import` rule, which finds an import that does not load. In an instruction file such as `CLAUDE.md`,
//! `@docs/style.md` makes the host load that file too, and that file may import others. Each such step is a *hop*.

use super::absent::may_exist_elsewhere;
use super::examples::is_page_of_a_skill;
use super::prelude::*;
use crate::drift::samples::is_sample_file;
use crate::host::{self, Purpose, claude};
use crate::note::links;
use crate::refactor::link_edits::path_edit;
use crate::syntax::paths::{is_markdown, normalize, parent_of, relative_to};
use crate::syntax::text::without_bom;
use crate::workspace::imports::{Importer, read_alone};

pub static RULE: Rule = Rule {
    name: "broken-import",
    severity: Severity::Warning,
    applies: Applies::Files("instruction files"),
    topic: Topic::NotLoaded,
    summary: "An `@path` import that will not load.",
    details: "Claude Code skips it without a word when the file is missing, when `:` or `,` follows the path, when the \
        path has a space, or when it is more than four hops deep. A path is relative to the importing file. Packages \
        and handles are not imports, and a file that git ignores or that lies outside the checkout is exempt. A \
        `CLAUDE.md` that holds only a path is a symbolic link that was checked out as text. After the fix, run `git rm \
        --cached CLAUDE.md` and add it again, or git keeps it as a link.",
    fix: "Safe when one repair makes it resolve.",
    example: "
//- docs/style.md
Prefer small functions.
//- CLAUDE.md
Follow @docs/style.md, always.
",
    check,
    ..Rule::BASE
};

/// What a sentence may put after an import, and the host then takes for a part of the path.
const TRAILING_PUNCTUATION: [char; 9] = [':', ',', '.', ';', ')', '!', '?', '"', '\''];

/// Reports each import that does not load, with its likeliest cause: a space, punctuation, or a missing file.
fn check(cx: &mut Check) {
    let layout = &*cx.tree.layout;
    let note = cx.note;
    if let Some(path) = symlink_target_as_text(cx) {
        let message = "This file holds only a path, like a symbolic link checked out as text, so nothing loads. Import the path.";
        cx.report(path, message)
            .fix(Fix::edits("Make it an import", [Edit::insert(path.start(), "@")]).rated_safe());
    }
    if note.card.kind != Kind::Instruction
        || !note.links.iter().any(|link| link.form == Form::Import)
        || !imports_are_read(cx)
    {
        return;
    }
    let importer = Importer::of(layout, &note.path);
    // The files that load: this one, and those that the imports checked so far bring in.
    let mut reached_files = vec![note.path.clone()];
    for link in note.links.iter().filter(|link| link.form == Form::Import) {
        let written = link.target(note).text;
        let loads = |path: &str| importer.file_at(note, path).is_some();
        if loads(&written) {
            // Hops count from the file that the host loads by itself, not from one that is imported.
            if note.purpose != Some(Purpose::Import) {
                check_depth(cx, &importer, link, &mut reached_files);
            }
            continue;
        }
        // An import that is indented by four spaces is in a Markdown code block, and so is only an example.
        if note.text.before(link.span.start()).ends_with("\n    ") {
            continue;
        }
        // The space was escaped, as in `@a\ b.md`, but this host (Gemini CLI) has no such escape.
        if written.contains(' ') && importer.target(note, &written).is_none() {
            cx.report(
                link.span,
                "This host reads no space in an import, so the file does not load. Rename it.",
            );
            continue;
        }
        let unpunctuated = written.trim_end_matches(TRAILING_PUNCTUATION);
        if unpunctuated.len() < written.len() && loads(unpunctuated) {
            let end = link.path.end() - (written.len() - unpunctuated.len()).min(link.path.len());
            // Only `:` and `,` are known to break an import, so any other mark gets a lower level.
            let severity =
                if note.text.after(end).starts_with([':', ',']) { Severity::Warning } else { Severity::Info };
            let fix = Fix::edits("Put a space after the path", [Edit::insert(end, " ")]).rated_safe();
            let message = "The mark after this path is read as a part of it, so the file does not load. Put a space between.";
            cx.report(link.span, message).severity(severity).fix(fix);
        } else if let Some(path) = path_with_spaces(cx, link).filter(|span| loads(note.slice(*span))) {
            let fix =
                Fix::replace("Escape the spaces", path, note.slice(path).replace(' ', "\\ ")).rated_safe();
            let message =
                "An import ends at a space, so this file does not load. Escape the spaces, or rename it.";
            cx.report(link.span, message).fix(fix);
        } else if is_surely_missing(cx, unpunctuated) {
            report_missing(cx, link, unpunctuated, &written);
        }
    }
}

/// Where git cannot make a symbolic link, it writes a file that holds the link's target. Returns that path.
fn symlink_target_as_text(cx: &Check) -> Option<Span> {
    let note = cx.note;
    let path = without_bom(&note.text).trim();
    // The fix makes the path an import, so the file's host must have imports.
    host::by_instruction_file(note.card.file_name())?.imports?;
    if !is_markdown(path) || path.contains(char::is_whitespace) {
        return None;
    }
    let target = Importer::of(&cx.tree.layout, &note.path).file_at(note, path)?;
    // A symbolic link would not point to itself, so a `CLAUDE.md` that says only `CLAUDE.md` is not reported.
    if target != note.path { Some(note.span_of(path)) } else { None }
}

/// Whether any host follows the imports of this file. Codex takes an `@` for plain text. So `AGENTS.md` has imports
/// only if a host with imports loads it, as through a `CLAUDE.md` that imports it or is a link to it.
fn imports_are_read(cx: &Check) -> bool {
    let layout = &*cx.tree.layout;
    let path = &cx.note.path;
    // Imports are read in any Markdown file that belongs to a host with imports, as `CLAUDE.md` does, or whose name
    // no host claims, as with an imported `docs/style.md`.
    if host::by_instruction_file(cx.note.card.file_name()).is_none_or(|host| host.imports.is_some()) {
        return is_markdown(cx.note.card.file_name());
    }
    // What is left is a file such as `AGENTS.md`. The instruction files of other hosts in its folder may load it.
    let folder = parent_of(path);
    let loads_this_file = |other: &Note| {
        let importer = Importer::of(layout, &other.path);
        layout.disk.real_path(&other.path) == layout.disk.real_path(path)
            || links::imports(other)
                .iter()
                .any(|link| importer.target(other, &link.target(other).text).as_ref() == Some(path))
    };
    let hosts = host::HOSTS.iter().filter(|host| host.imports.is_some());
    let others: Vec<Note> = hosts
        .flat_map(|host| host.instruction_files)
        .filter_map(|name| read_alone(layout, &folder.join(name)))
        .collect();
    // In a project with a `.claude` folder and no `CLAUDE.md`, Claude Code is taken to load `AGENTS.md` instead.
    let is_fallback = others.is_empty()
        && path.ends_with("AGENTS.md")
        && layout.disk.is_folder(&folder.join(claude::FOLDER));
    is_fallback || others.iter().any(loads_this_file)
}

/// Reports a missing file, with a fix if the path works from the project's top. `written` is the import's path, and
/// `unpunctuated` is that path without `TRAILING_PUNCTUATION`.
fn report_missing(cx: &mut Check, link: &Link, unpunctuated: &str, written: &str) {
    let Check { tree, note, .. } = *cx;
    let shown = cx.quote(Span::sized(link.path.start(), unpunctuated.len()));
    let message =
        public!("'{}' does not exist from this file, so nothing is loaded. Correct the path.", shown);
    let from_project =
        tree.project.as_ref().map(|project| project.join(unpunctuated)).filter(|path| tree.disk.exists(path));
    let loses_nothing = from_project.as_ref().is_some_and(|path| loads_anyway(tree, path));
    // A template's imports are meant for the place to which it is copied, and no agent starts in a skill's folder.
    let is_not_loaded_here = is_page_of_a_skill(tree, note)
        || tree.project.as_ref().is_some_and(|project| is_sample_file(note, project));
    let finding = cx.report(link.span, message).severity(if loses_nothing || is_not_loaded_here {
        Severity::Info
    } else {
        Severity::Warning
    });
    // With punctuation after it, the corrected path would still not load.
    if let Some(path) = from_project.filter(|_| unpunctuated == written) {
        let edit = path_edit(note, link, &relative_to(parent_of(&note.path), &path));
        finding.fix(Fix::edits("Make the path relative to this file", [edit]).rated_safe());
    }
}

/// Whether the file loads without the broken import: it is in `.claude/rules`, it is the project's `CLAUDE.md`, or
/// that file imports it.
fn loads_anyway(tree: &Tree, path: &Path) -> bool {
    if path.ancestors().any(claude::is_rules_folder) {
        return true;
    }
    let Some(top) =
        tree.project.as_ref().and_then(|project| read_alone(&tree.layout, &project.join("CLAUDE.md")))
    else {
        return false;
    };
    let importer = Importer::of(&tree.layout, &top.path);
    let mut loaded = vec![top.path.clone()];
    for link in links::imports(&top) {
        importer.follow(&top, &link, &mut loaded);
    }
    loaded.contains(&normalize(path))
}

/// Reports an import that leads, through further imports, deeper than the host follows. The files that the import
/// does load are added to `reached_files`.
fn check_depth(cx: &mut Check, importer: &Importer, link: &Link, reached_files: &mut Vec<PathBuf>) {
    let hops = importer.hops;
    let chain = importer.follow(cx.note, link, reached_files);
    // A file that is too deep on this route is not lost if a shorter one reaches it.
    if let Some(lost) = chain.iter().find(|file| !file.loads && !reached_files.contains(&file.note.path)) {
        let card = &lost.note.card;
        let message = public!(
            "Imports stop after {} hops, so {} does not load. Import it from nearer the top.",
            hops,
            card
        );
        cx.report(link.span, message);
    }
}

/// Returns the path as far as the next `.md` on its line: `my notes.md` for the import `@my` in `@my notes.md`.
fn path_with_spaces(cx: &Check, link: &Link) -> Option<Span> {
    const MAX_BYTES: usize = 120;
    let rest = cx.note.text.after(link.path.end()).before(MAX_BYTES).lines().next()?;
    Some(Span::new(link.path.start(), link.path.end() + rest.find(".md")? + ".md".len()))
}

/// Whether `path` is absent, and surely meant as a file that every checkout should have.
fn is_surely_missing(cx: &Check, path: &str) -> bool {
    let extension = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_document = matches!(extension, "md" | "mdx" | "mdc" | "txt" | "rst");
    let folder = parent_of(&cx.note.path);
    let first_folder_exists =
        || path.split_once('/').is_some_and(|(first, _)| cx.tree.disk.is_folder(&folder.join(first)));
    // `@types/node` is a package and `@pytest.fixture` a decorator. So a file must be a document, or have an
    // extension and start in a real folder, or be the `package.json` that is so often imported.
    let is_file = is_document
        || (extension.starts_with(char::is_alphabetic) && first_folder_exists())
        || path == "package.json";
    let target = cx.tree.layout.environment.expand(folder, path);
    // A file outside the project, as in a home folder, may be there on another machine.
    let is_inside = cx.tree.project.as_ref().is_none_or(|project| target.starts_with(project))
        && !path.starts_with(['~', '/']);
    // As in `@docs/<topic>.md`.
    let is_pattern = path.contains(['*', '{', '<', '[', '$', '@']);
    if !is_file || !is_inside || is_pattern {
        return false;
    }
    // A file that the project's ignore files or settings leave out may be there on another machine.
    !cx.tree.disk.exists(&target)
        && !cx.tree.layout.is_ignored_or_excluded(&target)
        && !may_exist_elsewhere(cx.tree, &target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repair_that_resolves_is_safe() {
        check_fix(
            &RULE,
            "//- a.md\n//- CLAUDE.md\n@a.md: read it\n\
             // < warning: The mark after this path is read as a part of it, so the file does not load. Put a space between.\n",
            Safety::Safe,
            "@a.md : read",
        );
        check_fix(
            &RULE,
            "//- my notes.md\n//- CLAUDE.md\n@my notes.md\n\
             // < warning: An import ends at a space, so this file does not load. Escape the spaces, or rename it.\n",
            Safety::Safe,
            "@my\\ notes.md",
        );
        check_fix(
            &RULE,
            "//- docs/a.md\n//- .claude/CLAUDE.md\n@docs/a.md\n\
             // < warning: 'docs/a.md' does not exist from this file, so nothing is loaded. Correct the path.\n",
            Safety::Safe,
            "@../docs/a.md",
        );
    }

    #[test]
    fn a_link_checked_out_as_text_becomes_an_import() {
        check_fix(
            &RULE,
            "//- AGENTS.md\nA\n//- GEMINI.md\ngone.md\n//- .claude/CLAUDE.md\n../AGENTS.md\n\
             // < warning: This file holds only a path, like a symbolic link checked out as text, so nothing loads. Import the path.\n",
            Safety::Safe,
            "^@../AGENTS.md",
        );
    }

    #[test]
    fn gemini_takes_no_escaped_space() {
        check_marks(
            &RULE,
            "//- a b.md\n//- CLAUDE.md\n@./a\\ b.md\n//- GEMINI.md\n@./a\\ b.md\n\
             // < warning: This host reads no space in an import, so the file does not load. Rename it.\n",
        );
    }

    #[test]
    fn the_fifth_hop_does_not_load() {
        let chain: String = (1..=5).map(|hop| format!("//- {hop}.md\n@{}.md\n", hop + 1)).collect();
        check_marks(
            &RULE,
            &format!(
                "{chain}//- 6.md\n//- CLAUDE.md\n@1.md\n\
                // < warning: Imports stop after 4 hops, so 5.md does not load. Import it from nearer the top.\n\
                //- GEMINI.md\n@./2.md\n"
            ),
        );
    }

    #[test]
    fn packages_handles_and_personal_files_are_left_alone() {
        check_marks(
            &RULE,
            "//- .gitignore\nlocal.md\n//- CLAUDE.md\n@types/node @ops @pytest.fixture @/lib/a.ts a@b.md `@a.md` @~/me.md @local.md\n//- AGENTS.md\n@gone.md\n",
        );
    }

    #[test]
    fn another_mark_after_the_path_is_only_an_info() {
        check_marks(
            &RULE,
            "//- a.md\n//- CLAUDE.md\nRead @a.md; then start.\n\
            // < info: The mark after this path is read as a part of it, so the file does not load. Put a space between.\n",
        );
    }

    #[test]
    fn a_file_that_is_copied_elsewhere_may_find_its_import_there() {
        check_marks(
            &RULE,
            "//- templates/cli/GEMINI.md\n@docs/style.md\n\
             // < info: 'docs/style.md' does not exist from this file, so nothing is loaded. Correct the path.\n\
             //- dot_claude/CLAUDE.md\n@me.md\n//- dot_claude/encrypted_me.md.age\n",
        );
    }
}
