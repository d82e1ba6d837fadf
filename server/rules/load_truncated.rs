//! The `load-truncated` rule, which finds an instruction or memory file that is over a host's size limit. A `Fit`
//! compares a file with such a limit: it has the file's `size`, how much of a shared limit earlier files have `taken`,
//! and the span of text that is `lost`.

use super::examples::is_page_of_a_skill;
use super::prelude::*;
use crate::drift::samples::is_sample_file;
use crate::host::{Environment, HOSTS, Host, Overflow, Purpose, Start, hosts_in_use};
use crate::loading::{Fit, fit};
use crate::syntax::paths::parent_of;
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::line_at;

pub static RULE: Rule = Rule {
    name: "load-truncated",
    severity: Severity::Warning,
    applies: Applies::Files("files that a host loads"),
    topic: Topic::NotLoaded,
    // An ignore comment above the first lost line would take up room, and so change which line is the first lost.
    needs_file_wide_ignore: true,
    marks_a_size_limit: true,
    summary: "A host cuts this file, so the agent never sees a part of it.",
    details: "Codex gives all the `AGENTS.md` files from the project's top down to the working folder one limit \
        between them, so a large one at the top starves those below it. Windsurf drops the end of a long rule, \
        OpenClaw the middle of a long file, and Hermes refuses new entries once a file is full. The limits of a \
        project's files come from its own settings alone. It is an info for an `AGENTS.md` that other agents read, if Codex is neither \
        installed, set up in the project, nor named in the file.",
    fix: "None. Shorten the file, move detail to a file that is read on demand, or raise the host's limit.",
    example: "
//- .codex/config.toml
project_doc_max_bytes = 24
//- AGENTS.md
Prefer small functions.
Run the tests before each commit.
",
    check,
    ..Rule::BASE
};

/// Reports the first host whose limit the file exceeds: at the first line that is cut, or at the file's headline if
/// the host cuts nothing but refuses new entries.
fn check(cx: &mut Check) {
    // `purpose` says what a host reads a file for, as `Instructions` does for `AGENTS.md`. An ordinary note has none,
    // and no host's limit applies to it.
    if cx.note.purpose.is_none() {
        return;
    }
    let Some((host, fit)) = HOSTS.iter().find_map(|&host| Some((host, overflow(cx, host)?))) else { return };
    let note = cx.note;
    let limit = fit.amount(fit.limit.max);
    // No text is cut, so this is a host that refuses new entries once the file is full.
    let Some(lost) = fit.lost else {
        let message = public!(
            "{} keeps this file to {} and it has {}, so no new entry is saved. Shorten it.",
            host.title,
            limit,
            fit.amount(fit.size)
        );
        cx.report(note.headline(), message);
        return;
    };
    let lost = lost.trimmed(&note.text);
    let line_index = LineIndex::new(&note.text, Unit::Byte);
    let [first, last] = [lost.start(), lost.end()].map(|offset| line_index.line(offset) + 1);
    let lines =
        if first == last { public!("line {}", first) } else { public!("lines {} to {}", first, last) };
    let message = if fit.taken > 0 {
        public!(
            "{} loads {} in all, and earlier files take {}, so it cuts {}. Shorten them or this one.",
            host.title,
            limit,
            fit.amount(fit.taken),
            lines
        )
    } else {
        public!("{} loads {} of this file, so it cuts {}. Shorten the file.", host.title, limit, lines)
    };
    let severity = if is_written_for_other_hosts(cx, host) { Severity::Info } else { Severity::Warning };
    let first_lost_line = line_at(&note.text, lost.start()).span();
    cx.report(first_lost_line, message).severity(severity).decoration = Decoration::Dimming(lost);
}

/// Whether the note is an `AGENTS.md` in a project that uses other agents, and shows no sign of `host`.
fn is_written_for_other_hosts(cx: &Check, host: &Host) -> bool {
    let Check { tree, note, .. } = *cx;
    let Some(project) = tree.project.as_deref().filter(|project| note.path.starts_with(project)) else {
        return false;
    };
    let is_in_use = || {
        let start = tree.layout.start(project, parent_of(&note.path));
        hosts_in_use(&start).iter().any(|used| used.title == host.title)
    };
    note.card.file_name() == "AGENTS.md" && !note.text.contains(host.title) && !is_in_use()
}

/// Returns how the note overflows a limit of `host`, if it does.
fn overflow(cx: &Check, host: &Host) -> Option<Fit> {
    let layout = &*cx.tree.layout;
    let note = cx.note;
    let overflows = |fit: &Fit| {
        fit.lost.is_some() || (fit.limit.overflow == Overflow::NewEntries && fit.size > fit.limit.max)
    };
    // Whether the file is in the host's own folder in the user's home, such as `~/.codex`.
    let is_in_host_folder =
        layout.environment.folder_of(host).is_some_and(|home| note.path.starts_with(home));
    // A project's rule file for this host, such as `.windsurf/rules/a.md`, has a limit to itself,
    // `limit_on_demand`, which holds even if the rule loads only when it is needed. The `0` says that no earlier file
    // has taken any of that limit.
    if let Some(limit) = host.limit_on_demand.filter(|_| !is_in_host_folder && host.has_rule(&note.path)) {
        return Some(Fit::of(note, note.body_start(), limit, 0, cx.settings)).filter(overflows);
    }
    // The host has no limits, or in a project it limits only the rule files that were judged above.
    if host.limits.is_empty() || (!is_in_host_folder && host.limit_on_demand.is_some()) {
        return None;
    }
    let folder = parent_of(&note.path);
    // No agent starts in the folder of a skill, a template or a test's fixture.
    let is_sample = cx.tree.project.as_ref().is_some_and(|project| is_sample_file(note, project));
    if is_page_of_a_skill(cx.tree, note) || (is_sample && note.purpose == Some(Purpose::Instructions)) {
        return None;
    }
    // A project's file is judged without the user's own files and settings, so that every machine agrees.
    let without_home = Environment::default();
    let environment = if is_in_host_folder { &layout.environment } else { &without_home };
    // Work out what the host loads if it is started in the note's folder.
    // The host starts from the checkout's top, even if memls was run in a folder below it.
    let project = crate::vcs::checkout_of(&layout.disk, folder).filter(|_| !is_in_host_folder);
    let project = project.or(cx.tree.project.as_deref()).unwrap_or(folder);
    let start = Start { environment, ..layout.start(project, folder) };
    let sources = (host.loads)(&start);
    if !sources.iter().any(|source| source.path == note.path) {
        return None;
    }
    // `fit` reads the files in the order of loading, and applies the host's limits to them.
    let files = fit(layout, host, sources, &start);
    let note_fit = files.iter().find(|file| file.note.path == note.path)?.fit?;
    // If an earlier file has already overrun a shared limit, that file gets the finding and this note does not.
    (overflows(&note_fit) && note_fit.taken <= note_fit.limit.max).then_some(note_fit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_limit_is_reported_where_it_runs_out() {
        check_marks(
            &RULE,
            "//- .codex/config.toml\nproject_doc_max_bytes = 12\n//- AGENTS.md\none\ntwo\n//- a/AGENTS.md\nsix\nten\nend\n\
             //- a/b/AGENTS.md\nmore\n//- c/AGENTS.md\nfit\n"
                .replace("ten\n", "ten\n// < warning: Codex loads 12 bytes in all, and earlier files take 8 bytes, so it cuts lines 2 to 3. Shorten them or this one.\n")
                .as_str(),
        );
    }

    #[test]
    fn a_full_file_that_takes_no_more_is_reported() {
        let fixture = crate::fixture::Fixture::new(
            "//- ../home/.hermes/config.yaml\nmemory:\n  user_char_limit: 4\n//- ../home/.hermes/memories/USER.md\nSails.\n",
        );
        let (path, mut workspace) = (fixture.path("../home/.hermes/memories/USER.md"), fixture.workspace());
        workspace.load(&path);
        let (tree, id) = workspace.find(&path).unwrap();
        let messages: Vec<_> = crate::rules::check_note(tree, id, Default::default())
            .into_iter()
            .map(|it| it.message.to_string())
            .collect();
        assert_eq!(
            messages,
            [
                "Hermes keeps this file to 4 characters and it has 7 characters, so no new entry is saved. Shorten it."
            ]
        );
    }

    #[test]
    fn a_rule_has_its_limit_whenever_it_loads() {
        check_marks(
            &RULE,
            "//- memls.toml\nbudget.windsurf-rule-chars = 4\n//- .windsurf/rules/a.md\n---\ntrigger: manual\n---\none\ntwo\n\
             // < warning: Windsurf loads 4 characters of this file, so it cuts line 5. Shorten the file.\n\
             //- .kiro/steering/a.md\none\ntwo\n",
        );
    }

    #[test]
    fn a_page_of_a_skill_is_not_loaded_at_start() {
        check_marks(
            &RULE,
            "//- .codex/config.toml\nproject_doc_max_bytes = 4\n//- .agents/skills/a/AGENTS.md\none\ntwo\n",
        );
    }

    #[test]
    fn a_file_for_other_agents_is_only_an_info() {
        let worst = |others: &str| {
            let files =
                format!("//- .git/HEAD\n{others}//- AGENTS.md\n{}", "Keep handlers short.\n".repeat(2000));
            let findings = crate::rules::harness::findings(&crate::fixture::Fixture::new(&files));
            findings.iter().filter(|(_, it)| it.rule.name == RULE.name).map(|(_, it)| it.severity).max()
        };
        assert_eq!(worst("//- opencode.json\n{}\n"), Some(Severity::Info));
        assert_eq!(worst("//- opencode.json\n{}\n//- .codex/config.toml\n"), Some(Severity::Warning));
        assert_eq!(worst(""), Some(Severity::Warning));
    }
}
