//! Writes a new decision record, with the next free number and in the style of the records beside it.

use std::collections::BTreeMap;

use super::generated::record_index;
use super::{generated, new_file, numbering, plan_in_draft, refuse_secrets, supersede};
use crate::dialect::new_record::new_record_text;
use crate::dialect::today;
use crate::note::{Card, Note, record};
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::paths::join;
use crate::syntax::words::{date_shape, slug};
use crate::syntax::{Slice, Span};
use crate::workspace::{Flag, Key, NoteId, Tree};

/// Plans the record, and marks the notes in `supersedes` as superseded by it. If one of those notes is a record, the
/// new record goes into the same *log*, or folder of records.
pub fn new_record(tree: &Tree, title: &str, tags: &[String], supersedes: &[NoteId]) -> Plan {
    let superseded: Vec<&Card> = supersedes.iter().map(|&id| tree.card(id)).collect();
    plan_in_draft(tree, |draft| {
        let log = superseded.iter().find(|old| old.record.is_some()).map(|old| old.folder());
        let rel = create_in(draft, title, tags, log)?;
        superseded.iter().try_for_each(|old| supersede::supersede_in(draft, &old.rel, &rel))
    })
}

/// Creates a record within a draft, and returns its path. It goes in the folder `log`, or else in the one that
/// `.adr-dir` names, or else in the largest log. Its file name is modelled on the log's latest record, and its text on
/// the latest record that is not private.
pub(super) fn create_in(draft: &mut Draft, title: &str, tags: &[String], log: Option<&str>) -> Plan<String> {
    let tree = &draft.tree;
    let advice = "Take it out";
    refuse_secrets(tree, "the title or a tag", &format!("{title}\n{}", tags.join("\n")), advice)?;
    // The title goes into the file's name, where `<private>` tags can hide nothing.
    if !Note::of_text(&format!("{title} {}", tags.join(" ")), &tree.settings.scanner).private.is_empty() {
        return Err(Refusal::PrivateTitle);
    }
    if slug(title).is_empty() {
        return Err(Refusal::UnusableTitle);
    }
    let mut records = tree.lookup(Key::Flag(Flag::Record)).to_vec();
    records.retain(|&id| !tree.card(id).is_archived());
    let mut record_counts: BTreeMap<&str, usize> = BTreeMap::new();
    for &id in &records {
        *record_counts.entry(tree.card(id).folder()).or_default() += 1;
    }
    let largest = record_counts.into_iter().max_by_key(|(_, size)| *size).map(|(folder, _)| folder);
    // With no log yet, one starts in `decisions/`, unless the tree itself is a folder such as `adr/`.
    let default_log = if record::is_log_folder(&tree.root) { "" } else { "decisions" };
    // The log that a `.adr-dir` file names, if it is in this tree.
    let configured_log = tree.layout.roots.named_logs.iter().find_map(|log| tree.rel_of(log));
    let log = log.or(configured_log.as_deref()).or(largest).unwrap_or(default_log).to_owned();
    let mut log_records: Vec<NoteId> =
        records.into_iter().filter(|&id| tree.card(id).folder() == log).collect();
    log_records.sort_by_key(|&id| record::number_of(tree.card(id).file_name()));
    // An empty log has no file name to copy, so a made-up record 0 stands in, and the first record is `ADR-001-….md`.
    // With a `.adr-dir` it is `0001-….md`, as adr-tools, which writes that file, needs a name to start with digits.
    let before_first = if configured_log.is_some() { "0000-first.md" } else { "ADR-000-first.md" };
    let latest_name = log_records.last().map_or(before_first, |&id| tree.card(id).file_name());
    // The next free number, padded like the latest. `None` if the log's files have no numbers.
    let digits = record::digits_of(latest_name).map(|like| numbering::next_digits(tree, &log, like));
    let rel = join(&log, &file_name(latest_name, digits.as_deref(), &slug(title)));
    let mut latest_first = log_records.iter().rev().map(|&id| tree.note(id));
    // A record with no title has no heading to copy.
    let model = latest_first.find(|note| !note.card.is_private && record::record_heading(note).is_some());
    let text = new_record_text(model, digits.as_deref(), title, tags, &today());
    draft.apply(new_file(tree, &rel, &text))?;
    // A log of `ADR-…` files gets an `INDEX.md` if it has none, and the new record is then listed.
    draft.step(|tree| Ok(record_index::create_missing(tree)))?;
    generated::rebuild_around(draft, &[&rel]).map(|()| rel)
}

/// Returns a name like `latest`, with the new `digits`. A log without numbers, such as `20260302-a.md`, gets
/// today's date.
fn file_name(latest: &str, digits: Option<&str>, slug: &str) -> String {
    let now = jiff::ZonedDateTime::now();
    let (Some(old), Some(digits)) = (record::digits_of(latest), digits) else {
        let date = now.strftime(if date_shape(latest).is_some() { "%Y-%m-%d" } else { "%Y%m%d" });
        return format!("{date}-{slug}.md");
    };
    let old = Span::locate(latest, old);
    let rest = latest.after(old.end());
    let count_digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit()).then_some(part.len());
    // Some logs put the date and the time after the number: `ADR-010-20260302-0915-a.md`.
    let has_timestamp =
        rest.split('-').skip(1).take(2).map(count_digits).eq([Some("YYYYMMDD".len()), Some("HHMM".len())]);
    let timestamp = if has_timestamp { now.strftime("-%Y%m%d-%H%M").to_string() } else { String::new() };
    let separator = if rest.starts_with('_') { '_' } else { '-' };
    format!("{}{digits}{timestamp}{separator}{slug}.md", latest.before(old.start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_named_like_the_latest() {
        let shape =
            |latest, digits| file_name(latest, digits, "x").replace(|c: char| c.is_ascii_digit(), "0");
        assert_eq!(file_name("0009-a.md", Some("0010"), "x"), "0010-x.md");
        assert_eq!(shape("ADR-010-20260302-0915-a.md", Some("011")), "ADR-000-00000000-0000-x.md");
        assert_eq!(shape("20260302-a.md", None), "00000000-x.md");
    }
}
