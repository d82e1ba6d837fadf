//! Finds the links to code, such as `[the pool](../src/pool.ts)`, whose file git shows to have been moved or deleted.
//!
//! The `broken-link` rule judges only links to Markdown, as any other missing file may be built, downloaded or a sample.
//! So a link counts here only if git has had a file at just that path.

use std::cell::LazyCell;

use super::claims::{is_a_destination, makes_no_claim};
use super::mentions::{Mention, path_mentions};
use super::past::{is_said_to_be_gone, sentence_around};
use super::stale_paths::{PathStatus, ProjectCode, StalePath, mentions_in, should_be_current};
use crate::note::{Form, Kind, Link, Note};
use crate::syntax::Span;
use crate::syntax::paths::{is_markdown, normalize, parent_of, relative_to};
use crate::vcs::has_tail;

/// Returns the stale links that the note claims to work. `mentioned` has the stale paths in its backticks.
pub fn stale_links(code: &ProjectCode, note: &Note, mentioned: &[StalePath]) -> Vec<StalePath> {
    // A decision record, or a note that is no longer current, describes the past.
    if note.card.kind == Kind::Record || !note.card.status.is_current() {
        return Vec::new();
    }
    let describes_today = LazyCell::new(|| should_be_current(note));
    let mentions = LazyCell::new(|| Vec::from_iter(path_mentions(note)));
    let mut stale = Vec::new();
    for link in note.links.iter().filter(|link| link.form == Form::Path && !link.path.is_empty()) {
        let Some(status) = status_of_link(code, note, link) else { continue };
        // In ``[`a.rs`](a.rs)``, a move needs a fix for each path, but a deletion is reported once.
        let is_reported = !matches!(status, PathStatus::Moved { .. })
            && mentioned.iter().any(|found| link.span.covers(found.span));
        let is_exempt = || {
            let is_deleted = matches!(status, PathStatus::Deleted { .. });
            let after_bracket = Span::new(link.span.start() + 1, link.span.end());
            (is_deleted && is_a_destination(note, after_bracket))
                || knows_that_it_is_gone(note, &mentions, link, &status)
                || is_said_to_be_gone(note, link.span)
                || makes_no_claim(note, link.span)
        };
        if !is_reported && *describes_today && !is_exempt() {
            stale.push(StalePath { span: link.path, status });
        }
    }
    stale
}

/// Whether a path in backticks shows that the writer knows: it is the file's new place in the link's sentence, or the
/// note says of it elsewhere that it is gone.
fn knows_that_it_is_gone(note: &Note, mentions: &[Mention], link: &Link, status: &PathStatus) -> bool {
    let target = link.target(note).text;
    let is_new_place = |other: &Mention| matches!(status, PathStatus::Moved { to, .. } if other.path.contains('/') && has_tail(to, other.path));
    mentions_in(mentions, sentence_around(note, link.span))
        .filter(|other| !link.span.covers(other.span))
        .any(is_new_place)
        || mentions.iter().any(|other| has_tail(&target, other.path) && is_said_to_be_gone(note, other.span))
}

/// Returns what became of the linked file. A new path starts from the same folder as the link's.
fn status_of_link(code: &ProjectCode, note: &Note, link: &Link) -> Option<PathStatus> {
    let target = link.target(note).text;
    if is_markdown(&target) {
        return None;
    }
    // An agent also writes links from the project's top.
    let bases = [parent_of(&note.path), code.project];
    let disk = &code.layout.disk;
    if bases.iter().any(|base| disk.exists(&normalize(&base.join(&*target)))) {
        return None;
    }
    let files = code.files.of(disk, code.project)?;
    bases.into_iter().find_map(|base| {
        let path = normalize(&base.join(&*target));
        let from_top = relative_to(&files.top, &path);
        let is_tracked = files.has(&from_top) || files.has(&format!("{from_top}/"));
        if (!is_tracked && files.change_of(&from_top).is_none()) || code.layout.is_ignored_or_excluded(&path)
        {
            return None;
        }
        Some(match code.status_of(&files, note, &relative_to(code.project, &path))? {
            PathStatus::Moved { to, commit } => {
                PathStatus::Moved { to: relative_to(base, &normalize(&code.project.join(to))), commit }
            }
            status => status,
        })
    })
}
