//! `/review`: the worklist of `memls review`, with a link for each way to settle an item.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use askama::Template;

use super::done::ShownOutcome;
use super::note::line_address;
use crate::engine::Scope;
use crate::note::{PublicText, counted};
use crate::ops::browse::lead_lines;
use crate::ops::browse::note_details::masked_opening;
use crate::ops::review::{Action, Choice, Evidence, Item, ItemKind, Worklist};
use crate::view::app::App;
use crate::view::latest::Reading;
use crate::view::markdown::{self, Markup, with_code};
use crate::view::page::{Frame, PageError, Paging, Reply, Request, html};
use crate::view::urls;

const ITEMS_PER_PAGE: usize = 10;
/// The template shows this many pieces of an item's evidence, and folds the rest away.
const MAX_OPEN_EVIDENCE: usize = 6;

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage<'a> {
    frame: Frame,
    /// `None` until the first worklist is worked out.
    worklist: Option<&'a Worklist>,
    /// Whether a newer worklist is being worked out.
    is_working: bool,
    /// What is wrong with the memory as a whole.
    lead_lines: Vec<PublicText>,
    item_count: usize,
    /// Each kind that has items, with their number.
    kinds: Vec<(ItemKind, usize)>,
    /// The name of the one kind that is listed. It is empty for all.
    chosen_kind: &'a str,
    rows: Vec<Row<'a>>,
    has_current_row: bool,
    /// What the reader has just done. It stands above the current row.
    outcome: Option<ShownOutcome>,
    paging: Paging,
}

struct Row<'a> {
    item: &'a Item,
    /// The item's first two notes, which stand side by side if the item compares notes.
    compared: Vec<ComparedNote<'a>>,
    /// The evidence, but for the claims of the compared notes.
    evidence: Vec<&'a Evidence>,
    /// Whether the reader has come back to this item, or goes on with it.
    is_current: bool,
    /// The addresses of the review at this item, and at the one after it.
    address: String,
    next_address: String,
}

struct ComparedNote<'a> {
    /// What the review quotes from the note.
    claims: Vec<&'a Evidence>,
    opening: Markup,
}

/// Returns the worklist that was worked out most recently, and whether a newer one is being worked out.
pub fn latest(app: &App) -> Reading<Worklist> {
    let search = app.search.clone();
    // The worklist is worked out again only if the memory's version has changed. It needs the search index to pair
    // notes.
    app.worklist.get(app.memory.version(), move || search.review())
}

pub fn show(request: &Request) -> Reply {
    let Reading { value: worklist, is_working } = latest(&request.app);
    let worklist: Option<Arc<Worklist>> = worklist.transpose().map_err(PageError::of_reading)?;
    let mut all: Vec<&Item> = worklist.iter().flat_map(|worklist| &worklist.items).collect();
    let settled = settled_ids(&request.app, is_working);
    all.retain(|item| !settled.contains(&*item.id));
    let mut kinds = BTreeMap::new();
    all.iter().for_each(|item| *kinds.entry(item.kind).or_default() += 1);
    let item_count = all.len();
    let chosen_kind = request.field("kind");
    all.retain(|item| chosen_kind.is_empty() || item.kind.name() == chosen_kind);

    let current = current_position(request, &all);
    let page_count = all.len().div_ceil(ITEMS_PER_PAGE).max(1);
    let page_index =
        (current.unwrap_or(request.rows_before_page(ITEMS_PER_PAGE)) / ITEMS_PER_PAGE).min(page_count - 1);
    let on_page = all.iter().enumerate().skip(page_index * ITEMS_PER_PAGE).take(ITEMS_PER_PAGE);
    let rows = request.app.memory.ask(|scope| {
        let rows = on_page.map(|(position, &item)| Row {
            item,
            compared: compared_notes(scope, item),
            evidence: item.evidence.iter().filter(|piece| !is_claim(item, piece)).collect(),
            is_current: current == Some(position),
            address: item_address(chosen_kind, Some(item), position),
            next_address: item_address(chosen_kind, all.get(position + 1).copied(), position),
        });
        Ok(rows.collect())
    })?;
    let lead_lines = match &worklist {
        Some(worklist) => request.app.memory.ask(|scope| Ok(lead_lines::of_worklist(scope, worklist)))?,
        None => Vec::new(),
    };
    html(&ReviewPage {
        frame: request.frame_in_section("/review"),
        worklist: worklist.as_deref(),
        is_working,
        lead_lines,
        item_count,
        kinds: kinds.into_iter().collect(),
        chosen_kind,
        rows,
        has_current_row: current.is_some(),
        outcome: ShownOutcome::named_in(request, "done"),
        paging: request.paging(page_index + 1, page_index + 1 < page_count),
    })
}

/// Returns the ids that were just settled, which the last worklist still has while a newer one is being worked out.
pub(super) fn settled_ids(app: &App, is_working: bool) -> BTreeSet<String> {
    let mut settled = app.settled_items.lock();
    if !is_working {
        settled.clear();
    }
    settled.clone()
}

/// Returns the address of the page that has `item`, which is at `position` in the list of one kind or of all.
fn item_address(kind: &str, item: Option<&Item>, position: usize) -> String {
    let position = position.to_string();
    let fields = [("kind", kind), ("item", item.map_or("", |item| &item.id)), ("at", &position)];
    urls::with_query("/review", fields.into_iter().filter(|(_, value)| !value.is_empty()))
}

/// Returns the position of the item that an `item_address` names. If that item is gone, the one that has taken its
/// place is meant.
fn current_position(request: &Request, items: &[&Item]) -> Option<usize> {
    let former_position: usize = request.field("at").parse().ok()?;
    let position = items.iter().position(|item| *item.id == *request.field("item"));
    Some(position.unwrap_or(former_position).min(items.len().checked_sub(1)?))
}

/// How many of an item's notes stand side by side.
fn compared_count(item: &Item) -> usize {
    if item.kind.compares_notes() { 2 } else { 0 }
}

/// Whether the evidence is a quote from one of the notes that stand side by side.
fn is_claim(item: &Item, evidence: &Evidence) -> bool {
    evidence.note.is_some_and(|position| position < compared_count(item))
}

fn compared_notes<'a>(scope: &Scope, item: &'a Item) -> Vec<ComparedNote<'a>> {
    let notes = item.notes.iter().take(compared_count(item)).enumerate();
    let compared = notes.map(|(position, note)| ComparedNote {
        claims: item.evidence.iter().filter(|piece| piece.note == Some(position)).collect(),
        opening: markdown::excerpt(&masked_opening(scope, &note.file)),
    });
    compared.collect()
}

/// Returns the path of the note that the evidence is about, or `None` if it is about all the item's notes.
pub(super) fn path_of<'a>(item: &'a Item, evidence: &Evidence) -> Option<&'a PublicText> {
    item.notes.get(evidence.note?).map(|note| &note.path)
}

/// Returns the label that `review.html` shows for a kind of item.
pub(super) fn kind_title(kind: &ItemKind) -> &'static str {
    match kind {
        ItemKind::Error => "Error",
        ItemKind::Cut => "Cut off",
        ItemKind::Outdated => "Out of date",
        ItemKind::NearCopy => "Near copies",
        ItemKind::SameSubject => "May disagree",
        ItemKind::Unfinished => "Left in progress",
        ItemKind::Unreachable => "Unreachable",
        ItemKind::LongIndexLine => "Long index lines",
    }
}

/// Returns the link for one of the item's choices: the note itself if it must be edited by hand, or else the page that
/// previews the change.
fn choice_address(row: &Row, choice: &Choice) -> String {
    if let Action::Edit { file, line } = &choice.action {
        let note = row.item.notes.iter().find(|note| note.file == *file);
        return line_address(note.map_or("", |note| &note.path), line);
    }
    // The `/change` page, in `action.rs`, reads these fields.
    let fields = [
        ("do", "settle"),
        ("item", &*row.item.id),
        ("choice", &*choice.key),
        ("back", &row.address),
        ("next", &row.next_address),
    ];
    urls::with_query("/change", fields)
}
