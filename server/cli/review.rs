//! `memls review`: its arguments, and the worklist as text.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::args::{PlainFormat, ReviewArgs, Writing};
use super::console::{Exit, complain, print, say};
use super::{commands, formats};
use crate::host::Environment;
use crate::note::{PublicText, counted, public, with_commas};
use crate::ops::review::{Action, Evidence, Item, ItemKind, Review, Worklist};
use crate::syntax::escape::controls;
use crate::syntax::text::shorten;

const MAX_EVIDENCE: usize = 4;
/// In a group, the evidence is what names the notes.
const MAX_EVIDENCE_OF_GROUP: usize = 15;

pub fn run(environment: &Environment, args: ReviewArgs) -> Exit {
    let review = Review { paths: args.paths, home: args.home };
    let (list, warnings) = review.run(environment, &super::progress::Bar::new())?;
    warnings.iter().for_each(|warning| complain(public!("{}", warning)));
    if !args.dismiss.is_empty() {
        let writing = Writing { dry_run: args.dry_run, ..Writing::default() };
        return commands::write(environment, &list.dismiss(&args.dismiss)?, &writing);
    }
    let items = if args.dismissed { &list.dismissed } else { &list.items };
    let (shown, rest) = items.split_at(args.limit.min(items.len()));
    match (args.format, &list.nothing_found) {
        (PlainFormat::Json, _) => print(&PublicText::render(&(&list, shown, rest), json)),
        (_, Some(advice)) => say(advice.clone()),
        _ => {
            print(&PublicText::render(&(shown, args.dismissed), |&(items, is_dismissed)| {
                items.iter().map(|item| text(item, is_dismissed)).collect()
            }))?;
            if args.dismissed {
                return say(public!("{} dismissed.{}", counted(items.len(), "item"), not_shown(rest)));
            }
            summary(&list, rest).into_iter().try_for_each(say)
        }
    }
}

fn count_by_kind(items: &[Item]) -> BTreeMap<ItemKind, usize> {
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.kind).or_default() += 1);
    counts
}

fn json(&(list, shown, rest): &(&Worklist, &[Item], &[Item])) -> String {
    formats::pretty(&json!({
        "version": 1,
        "items": shown,
        "not_shown": count_by_kind(rest),
        "dismissed": list.dismissed.len(),
        "has_model": list.has_model,
        "not_compared": list.not_compared,
    }))
}

fn not_shown(rest: &[Item]) -> PublicText {
    if rest.is_empty() {
        return PublicText::default();
    }
    let counts =
        count_by_kind(rest).into_iter().map(|(kind, it)| public!("{} {}", with_commas(it), kind.name()));
    public!(" Past --limit: {}.", PublicText::join(counts, ", "))
}

fn summary(list: &Worklist, rest: &[Item]) -> Vec<PublicText> {
    let mut lines = vec![match list.items.len() {
        0 => "Nothing to review.".into(),
        count => public!("{} to review.{}", counted(count, "item"), not_shown(rest)),
    }];
    if !list.dismissed.is_empty() {
        lines.push(public!("--dismissed lists {} set aside.", counted(list.dismissed.len(), "item")));
    }
    if list.other_warnings > 0 {
        lines.push(public!("`memls check` has {}.", counted(list.other_warnings, "other warning")));
    }
    if !list.has_model {
        lines.push("To find notes that may disagree too, run `memls model fetch`.".into());
    } else if list.not_compared > 0 {
        let notes = counted(list.not_compared, "note");
        lines.push(public!("There was no time to compare {} by meaning. The next review goes on.", notes));
    }
    lines
}

fn text(item: &Item, is_dismissed: bool) -> String {
    let colour = if item.kind <= ItemKind::Cut { AnsiColor::Red } else { AnsiColor::Yellow };
    let (label, dim) = (colour.on_default().bold(), Style::new().dimmed());
    let subject = match item.notes.as_slice() {
        [note] => controls(&note.path).into_owned(),
        notes => counted(notes.len(), "note").to_string(),
    };
    let mut text = format!("{label}{}{label:#}: {subject}  {dim}[{}]{dim:#}\n", item.kind.name(), item.id);
    let mut lines = Vec::new();
    if matches!(item.kind, ItemKind::NearCopy | ItemKind::SameSubject) {
        for note in &item.notes {
            let about = if note.description.is_empty() { &note.title } else { &note.description };
            let date = note.date.map(|date| format!(" ({date})")).unwrap_or_default();
            lines.extend([format!("{}{date}", note.path), format!("  {}", shorten(about, 160))]);
        }
    }
    lines.extend(evidence(item));
    lines.iter().for_each(|line| text += &format!("  {}\n", controls(line)));
    for way in &item.actions {
        let title = controls(&way.title);
        text += &match (&way.command, &way.action) {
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
        match by_rule.iter_mut().find(|same| same.first().is_some_and(|it| it.rule == piece.rule)) {
            Some(same) => same.push(piece),
            None => by_rule.push(vec![piece]),
        }
    }
    let most = if item.notes.len() > 1 { MAX_EVIDENCE_OF_GROUP } else { MAX_EVIDENCE };
    let mut lines = Vec::new();
    for same in by_rule {
        let mut last_message = None;
        for piece in same.iter().take(most) {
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
        if let Some(next) = same.get(most) {
            let more = with_commas(same.len() - most);
            lines.push(format!("... and {more} more {}", next.rule.unwrap_or_default()));
        }
    }
    lines
}
