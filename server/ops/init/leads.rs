//! Adds and removes a *lead*: a line of an instruction file that leads a host to another file.
//!
//! A lead starts with a label, by which it is told from a person's own lines. It is an import for a host that has
//! imports, and a request to read for any other:
//!
//! ```text
//! Project memory (added by memls init): @.claude/memory/MEMORY.md
//! Project memory (added by memls init): read `.claude/memory/MEMORY.md` before you start.
//! ```

use std::path::{Path, PathBuf};

use super::marked_lines::{
    REQUEST_END, effective_lines, has_line, has_only_lines_of_init, with_line, without_lines,
};
use super::plan::InitPlan;
use crate::host::{COMMON_INSTRUCTIONS, Host};
use crate::loading::{self, names_path};
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::paths::{name_of, normalize, parent_of, relative_to};
use crate::syntax::text::lines;

pub const MEMORY_LABEL: &str = "Project memory (added by memls init):";
pub const INSTRUCTIONS_LABEL: &str = "Project instructions (added by memls init):";
const LABELS: [&str; 2] = [MEMORY_LABEL, INSTRUCTIONS_LABEL];

#[derive(Clone, Copy)]
enum Form {
    Import,
    Request,
}

impl Form {
    fn of(host: &Host) -> Self {
        if host.imports.is_some() { Self::Import } else { Self::Request }
    }

    fn line_start(self, label: &str) -> String {
        match self {
            Self::Import => format!("{label} @"),
            Self::Request => format!("{label} read"),
        }
    }
}

/// Returns the host's instruction file that the whole team shares, such as `CLAUDE.md`.
pub fn shared_file(plan: &InitPlan, host: &Host) -> Option<PathBuf> {
    let start = plan.start();
    let common = plan.project.join(COMMON_INSTRUCTIONS);
    match &host.wiring {
        Some(wiring) => Some((wiring.instruction_file)(&start)),
        // A host with no `wiring` gets no hooks from `init`. It can still get a lead in `AGENTS.md`, if it loads that.
        None => (host.loads)(&start).iter().any(|source| source.path == common).then_some(common),
    }
}

/// Adds the line to `file` that leads to `target`: an import if the host has imports, else a request to read `target`.
pub fn add(plan: &mut InitPlan, host: &Host, label: &str, file: &Path, target: &Path) -> Result<()> {
    let disk = plan.disk();
    let text = plan.read(file)?.unwrap_or_default();
    // The file may be a symbolic link into another folder, from where a relative import would not work. Or git may have
    // checked a link out as a file that holds only its target, such as `AGENTS.md`.
    let leaves_folder =
        disk.is_link(file) && parent_of(&disk.real_path(file)) != disk.real_path(parent_of(file));
    let is_link_as_text =
        text.ends_with(".md") && !text.contains('\n') && disk.exists(&parent_of(file).join(&text));
    if leaves_folder || is_link_as_text {
        let [file, target] = [file, target].map(|path| plan.scope.name(path));
        plan.remark(public!(
            "Left for you to do: {} is a link, so name {} in the file that it leads to.",
            file,
            target
        ));
        return Ok(());
    }
    let from_project = relative_to(&plan.project, target);
    // A space would end the import's path, so it is escaped.
    let from_file = relative_to(parent_of(file), target).replace(' ', "\\ ");
    // Some hosts take an import only if it starts with `./`.
    let spellings = [from_file.clone(), format!("./{from_file}")];
    let import = host.imports.and_then(|imports| spellings.into_iter().find(|path| (imports.accepts)(path)));
    let settings = plan.scope.workspace.layout.settings_at(&plan.project);
    // A line of the user's own may already name the target. `effective_lines` leaves out the lines that have no
    // effect: those in private text, code or a comment.
    let is_named =
        effective_lines(&text, &settings.scanner).iter().any(|line| names_path(line, &from_project));
    let line = match import {
        Some(path) => format!("{label} @{path}"),
        // A request to read would only repeat that line. An import is added all the same, as it loads the target.
        None if is_named => return Ok(()),
        None => format!("{label} read `{from_project}{REQUEST_END}"),
    };
    append(plan, file, &line)
}

/// Adds `line` to `file`, which need not exist, unless it is in effect there already.
pub fn append(plan: &mut InitPlan, file: &Path, line: &str) -> Result<()> {
    let settings = plan.scope.workspace.layout.settings_at(&plan.project);
    let after = match plan.read(file)? {
        None => Some(format!("{line}\n")),
        Some(text) if effective_lines(&text, &settings.scanner).contains(&line) => return Ok(()),
        Some(text) => with_line(&text, line, &settings.scanner),
    };
    if after.is_none() {
        let name = plan.scope.name(file);
        plan.remark(public!("Left for you to do: name the project's memory in {}. A line added there would be private text, code or a comment.", name));
        return Ok(());
    }
    // A link is written under its target's name, so that the diff names the file that really changes.
    let place = if plan.disk().is_link(file) {
        file.with_file_name(name_of(&plan.disk().real_path(file)))
    } else {
        file.to_owned()
    };
    plan.write(&place, after)
}

/// Takes out the host's leads with this label, unless a host that stays set up needs them. A file that `add` created is
/// deleted too.
pub fn remove(plan: &mut InitPlan, host: &Host, label: &str) -> Result<()> {
    // `displaced_files` are the files that the host loads only while the project has no personal file. Claude Code
    // loads `AGENTS.md`, for example, only while there is no `CLAUDE.local.md`.
    let named = host.instruction_files.iter().chain(host.wiring.iter().flat_map(|it| it.displaced_files));
    let shared = shared_file(plan, host);
    let files: Vec<PathBuf> = named.map(|name| plan.project.join(name)).chain(shared.clone()).collect();
    for file in files {
        // A personal file's lead about instructions imports the displaced file, so it must stay while the file exists.
        let is_personal = host.wiring.iter().any(|it| it.personal_instructions == Some(name_of(&file)));
        if is_personal && label == INSTRUCTIONS_LABEL {
            continue;
        }
        let Some(before) = plan.read(&file)? else { continue };
        // Several hosts read `AGENTS.md`, so there only the form of line that this host uses is taken out.
        let line_start = match name_of(&file) {
            COMMON_INSTRUCTIONS if shared.as_ref() == Some(&file) => form_used_by(host, label, &before),
            COMMON_INSTRUCTIONS => Form::of(host).line_start(label),
            _ => label.to_owned(),
        };
        let after = without_lines(&before, &line_start);
        if has_line(&after, &line_start) {
            let name = plan.scope.name(&file);
            plan.remark(public!("{} keeps a line that init added, as it has been edited since.", name));
        }
        if after == before {
            continue;
        }
        // Another host needs the line if it loads this file, and relies on the form that is being taken out.
        let needs_line = |other: &&&Host| {
            form_used_by(other, label, &before).starts_with(&line_start) && loads(plan, other, &file)
        };
        if let Some(other) = plan.remaining_hosts.iter().find(needs_line).copied() {
            let name = plan.scope.name(&file);
            let subject = if label == MEMORY_LABEL { "memory" } else { "instructions" };
            plan.remark(public!("{} keeps its line about {}, which {} needs.", name, subject, other.title));
            continue;
        }
        // `add` wrote through the link, so it is the link's target that changes or goes.
        let place = if plan.disk().is_link(&file) { plan.disk().real_path(&file) } else { file };
        // The file must stay if another lead is left in it. A personal file's lead about instructions does not count,
        // as the displaced file loads by itself again once the personal file is gone.
        let is_needed =
            has_line(&after, MEMORY_LABEL) || (!is_personal && has_line(&after, INSTRUCTIONS_LABEL));
        // `has_only_lines_of_init` takes a file that held nothing but leads to have been created by `init`.
        if has_only_lines_of_init(&before, &LABELS) && !is_needed {
            // `discard` deletes the file. One that git tracks may be older than `init`, and is only emptied.
            let text_if_tracked = String::new();
            plan.discard(&place, text_if_tracked)?;
        } else {
            plan.write(&place, Some(after))?;
        }
    }
    Ok(())
}

/// Whether the host loads `file`, by itself or through an import.
fn loads(plan: &InitPlan, host: &Host, file: &Path) -> bool {
    let start = plan.start();
    let real = plan.disk().real_path(file);
    let loaded = loading::fit(&plan.scope.workspace.layout, host, (host.loads)(&start), &start);
    loaded.iter().any(|it| plan.disk().real_path(&it.source.path) == real)
}

/// Returns how the leads in `text` that `host` relies on start, such as `<label> @`. They are in the host's own form,
/// import or request, if `text` has a lead in that form. Otherwise the host relies on the other form.
fn form_used_by(host: &Host, label: &str, text: &str) -> String {
    match Form::of(host) {
        own if has_line(text, &own.line_start(label)) => own.line_start(label),
        Form::Import => Form::Request.line_start(label),
        Form::Request => Form::Import.line_start(label),
    }
}

/// Whether the text has nothing but leads and blank lines.
pub fn has_only_leads(text: &str) -> bool {
    let is_lead = |line: &str| LABELS.iter().any(|label| line.starts_with(label));
    lines(text).all(|line| is_lead(line.text) || line.is_blank())
}

/// Whether a lead that is planned in `file` imports instructions which in turn import `index`.
pub fn imports_through_instructions(plan: &InitPlan, file: &Path, index: &Path) -> Result<bool> {
    let scanner = &plan.scope.workspace.layout.settings_at(&plan.project).scanner;
    let line_start = Form::Import.line_start(INSTRUCTIONS_LABEL);
    let text = plan.read(file)?.unwrap_or_default();
    for written in lines(&text).filter_map(|line| line.text.strip_prefix(&line_start)) {
        let instructions = normalize(&parent_of(file).join(written));
        let path = relative_to(parent_of(&instructions), index);
        let imports_index =
            |line: &&str| names_path(line, &format!("@{path}")) || names_path(line, &format!("@./{path}"));
        let imported_text = plan.read(&instructions)?.unwrap_or_default();
        if effective_lines(&imported_text, scanner).iter().any(imports_index) {
            return Ok(true);
        }
    }
    Ok(false)
}
