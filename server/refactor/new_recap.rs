//! Writes a recap, the note that sums up a session, from the `<summary>` XML that an agent gives.
//!
//! ```text
//! <summary><request>…</request><learned>…</learned><completed>…</completed></summary>
//! ```
//!
//! Each element becomes a section of `sessions/<date>-<name>.md`. `docs/formats/recaps.md` has the format.

use super::{new_file, unused_rel, without_secrets};
use crate::dialect::recap::read_summary;
use crate::note::Note;
use crate::refactor::{Plan, Refusal};
use crate::syntax::text::{one_line, shorten};
use crate::syntax::words::slug;
use crate::syntax::yaml::{quoted, scalar};
use crate::workspace::Tree;

const MAX_NAME_LEN: usize = 60;
const MAX_DESCRIPTION_LEN: usize = 200;

/// Where and when the session took place.
pub struct Origin<'a> {
    pub date: jiff::civil::Date,
    /// The name of the project's folder.
    pub project: &'a str,
    pub branch: Option<String>,
}

/// Plans the recap. Its name and description come from the public text of the first section, normally the request.
/// Secrets are redacted if `redact` is set, and otherwise refused.
pub fn new_recap(tree: &Tree, xml: &str, origin: Origin, redact: bool) -> Plan {
    let Origin { date, project, branch } = origin;
    let sections = read_summary(xml);
    let (_, first) = sections.first().ok_or(Refusal::NoSummary)?;
    let body: String = sections.iter().map(|(title, text)| format!("\n## {title}\n\n{text}\n")).collect();
    let body = without_secrets(tree, "the summary", &body, redact)?;
    let request = one_line(&Note::of_text(first, &tree.settings.scanner).public_text());
    // The name is the first sentence, unless nothing in that could go into a file name.
    let name = match request.split(". ").next().unwrap_or_default().trim_end_matches('.') {
        sentence if slug(sentence).is_empty() => "Session".to_owned(),
        sentence => shorten(sentence, MAX_NAME_LEN),
    };
    let description = if request.is_empty() { name.clone() } else { shorten(&request, MAX_DESCRIPTION_LEN) };
    // This plan creates only one file, so the name need only differ from those of existing files.
    let reserved_paths = [];
    let rel = unused_rel(tree, "sessions", &format!("{date}-{}", slug(&name)), &reserved_paths);
    // `scope` is the front-matter key that says where a note applies, as in `scope: [project-shop]`.
    let scope = scalar(&format!("project-{}", slug(project)));
    let keys = format!("name: {}\ndescription: {}", scalar(&name), quoted(&description));
    let branch = branch.map(|name| format!("branch: {}\n", scalar(&name))).unwrap_or_default();
    let text =
        format!("---\n{keys}\ntype: session-recap\nscope: [{scope}]\ndate: {date}\n{branch}---\n{body}");
    Ok(new_file(tree, &rel, &text))
}
