//! The worklist of `memls review`, as text and as JSON.
//!
//! As text, an item is a line with its kind, its note and its id, then its evidence, and a `→` line for each way to
//! settle it.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::{first_screen, formats};
use crate::note::{PublicText, counted, public, with_commas};
use crate::ops::browse::lead_lines::stale_path_count;
use crate::ops::review::{Action, Evidence, Item, ItemKind, Worklist};
use crate::syntax::escape::controls;
use crate::syntax::text::shorten;

/// How many pieces of evidence an item shows from each rule that found any.
const MAX_EVIDENCE: usize = 4;
/// An item about several notes shows more, as its evidence is what names those notes.
const MAX_EVIDENCE_OF_GROUP: usize = 15;

const MAX_DESCRIPTION_LEN: usize = 160;

fn count_by_kind(items: &[Item]) -> BTreeMap<ItemKind, usize> {
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.kind).or_default() += 1);
    counts
}

/// `shown` and `past_limit` are the list's items within `--limit` and past it. `not_compared` counts the notes that
/// there was no time to compare by meaning.
pub fn json(&(list, shown, past_limit): &(&Worklist, &[Item], &[Item])) -> String {
    formats::pretty_json(&json!({
        "version": 1,
        "items": shown,
        "not_shown": count_by_kind(past_limit),
        "dismissed": list.dismissed.len(),
        "dismissed_folders": list.dismissed_folders,
        "has_model": list.has_model,
        "not_compared": list.not_compared,
    }))
}

/// Returns the lines that lead the list, as they lead `check`'s report: what is wrong with the memory as a whole.
pub fn lead(list: &Worklist) -> String {
    first_screen::faults_of_the_whole(&list.not_loaded, stale_path_count(list), &list.arguments)
}

/// Returns the closing lines of `--dismissed`: the dismissed folders, and how many items are dismissed.
pub fn dismissed_summary(list: &Worklist, past_limit: &[Item]) -> Vec<PublicText> {
    let mut lines = Vec::new();
    for folder in &list.dismissed_folders {
        lines.push(public!("folder: {} ({})  [{}]", folder.path.escaped(), folder.kind.escaped(), folder.id));
    }
    lines.push(public!("{} dismissed.{}", counted(list.dismissed.len(), "item"), not_shown(past_limit)));
    if !list.dismissed.is_empty() || !list.dismissed_folders.is_empty() {
        lines.push("--restore ID puts one back on the list.".into());
    }
    lines
}

/// Counts, by kind, the items that `--limit` leaves out.
fn not_shown(past_limit: &[Item]) -> PublicText {
    if past_limit.is_empty() {
        return PublicText::default();
    }
    let counts = count_by_kind(past_limit)
        .into_iter()
        .map(|(kind, count)| public!("{} {}", with_commas(count), kind.name()));
    public!(" Past --limit: {}.", PublicText::join(counts, ", "))
}

/// Returns the closing lines: how many items there are, and what the list leaves out.
pub fn summary(list: &Worklist, past_limit: &[Item]) -> Vec<PublicText> {
    let mut lines = vec![match list.items.len() {
        0 => "Nothing to review.".into(),
        count => public!("{} to review.{}", counted(count, "item"), not_shown(past_limit)),
    }];
    if !list.dismissed.is_empty() {
        lines.push(public!("--dismissed lists {} set aside.", counted(list.dismissed.len(), "item")));
    }
    if list.other_warnings > 0 {
        lines.push(public!("`memls check` has {}.", counted(list.other_warnings, "other warning")));
    }
    if !list.has_model {
        lines.push("To compare notes by meaning too, run `memls model fetch`.".into());
    } else if list.not_compared > 0 {
        let notes = counted(list.not_compared, "note");
        lines.push(public!("There was no time to compare {} by meaning. The next review goes on.", notes));
    }
    lines
}

/// Renders one item. If `is_dismissed`, the line that offers to dismiss it is left out.
pub fn text(item: &Item, is_dismissed: bool) -> String {
    // The kinds are ordered by harm. The worst two are red: `Error`, and `Cut`, which is text that no agent loads.
    let colour = if item.kind <= ItemKind::Cut { AnsiColor::Red } else { AnsiColor::Yellow };
    let label = colour.on_default().bold();
    let dim = Style::new().dimmed();
    let subject = match item.notes.as_slice() {
        [note] => controls(&note.path).into_owned(),
        notes => counted(notes.len(), "note").to_string(),
    };
    let mut text = format!("{label}{}{label:#}: {subject}  {dim}[{}]{dim:#}\n", item.kind.name(), item.id);
    let mut lines = Vec::new();
    // To settle an item of these kinds, the user must choose between its notes, so each note is described.
    if item.kind.compares_notes() {
        for note in &item.notes {
            let about = if note.description.is_empty() { &note.title } else { &note.description };
            let date = note.date.map(|date| format!(" ({date})")).unwrap_or_default();
            lines.extend([
                format!("{}{date}", note.path),
                format!("  {}", shorten(about, MAX_DESCRIPTION_LEN)),
            ]);
        }
    }
    lines.extend(evidence(item));
    lines.iter().for_each(|line| text += &format!("  {}\n", controls(line)));
    for choice in &item.actions {
        let title = controls(&choice.title);
        text += &match (&choice.command, &choice.action) {
            (_, Action::Dismiss) if is_dismissed => continue,
            (Some(command), _) => format!("  {dim}→ {title}:{dim:#} {}\n", controls(command)),
            (None, _) => format!("  {dim}→ {title}{dim:#}\n"),
        };
    }
    text + "\n"
}

/// Words the evidence: the first few pieces of each rule, and a count of the rest.
fn evidence(item: &Item) -> Vec<String> {
    let mut by_rule: Vec<Vec<&Evidence>> = Vec::new();
    for piece in &item.evidence {
        match by_rule.iter_mut().find(|pieces| pieces.first().is_some_and(|first| first.rule == piece.rule)) {
            Some(pieces) => pieces.push(piece),
            None => by_rule.push(vec![piece]),
        }
    }
    let max_pieces = if item.notes.len() > 1 { MAX_EVIDENCE_OF_GROUP } else { MAX_EVIDENCE };
    let mut lines = Vec::new();
    for pieces in by_rule {
        let mut last_message = None;
        for piece in pieces.iter().take(max_pieces) {
            // If the item has only one note, its first line has named it already.
            let note =
                piece.note.and_then(|position| item.notes.get(position)).filter(|_| item.notes.len() > 1);
            let is_repeat = last_message.replace(&piece.message) == Some(&piece.message);
            let message = if is_repeat { "The same." } else { &piece.message };
            lines.push(match (note, piece.line) {
                (Some(note), Some(line)) => format!("{}:{line}: {message}", note.path),
                (None, Some(line)) => format!("line {line}: {message}"),
                (_, None) => message.to_owned(),
            });
        }
        if let Some(next) = pieces.get(max_pieces) {
            let more = with_commas(pieces.len() - max_pieces);
            lines.push(format!("... and {more} more {}", next.rule.unwrap_or_default()));
        }
    }
    lines
}
