//! `/review`: the worklist of `memls review`, with a link for each way to settle an item.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;

use super::done::{ShownOutcome, list_paging};
use crate::engine::Scope;
use crate::note::{PublicText, counted};
use crate::ops::browse::note_details::masked_opening;
use crate::ops::review::{Action, Choice, Item, ItemKind, Worklist};
use crate::view::app::App;
use crate::view::latest::Reading;
use crate::view::markdown::{self, Markup};
use crate::view::page::{Frame, PageError, Paging, Reply, Request, html};
use crate::view::urls;

const ITEMS_PER_PAGE: usize = 10;
/// The most notes that the template lists for one item.
const MAX_NOTES: usize = 8;

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage<'a> {
    frame: Frame,
    /// `None` until the first worklist is worked out.
    worklist: Option<&'a Worklist>,
    /// Whether a newer worklist is being worked out.
    is_working: bool,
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
    /// The text of its notes, if they are to be compared.
    texts: Vec<Markup>,
    /// Whether the reader has come back to this item, or goes on with it.
    is_current: bool,
    /// The addresses of the review at this item, and at the one after it.
    address: String,
    next_address: String,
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
    drop_settled(&request.app, &mut all, is_working);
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
            texts: texts_to_compare(scope, item),
            is_current: current == Some(position),
            address: item_address(chosen_kind, Some(item), position),
            next_address: item_address(chosen_kind, all.get(position + 1).copied(), position),
        });
        Ok(rows.collect())
    })?;
    html(&ReviewPage {
        frame: request.frame_in_section("/review"),
        worklist: worklist.as_deref(),
        is_working,
        item_count,
        kinds: kinds.into_iter().collect(),
        chosen_kind,
        rows,
        has_current_row: current.is_some(),
        outcome: ShownOutcome::named_in(request, "done"),
        paging: list_paging("/review", &[("kind", chosen_kind)], page_index + 1, page_count),
    })
}

/// While a newer worklist is being worked out, the last one still has the items that were just settled.
fn drop_settled(app: &App, items: &mut Vec<&Item>, is_working: bool) {
    let mut settled = app.settled_items.lock();
    if is_working {
        items.retain(|item| !settled.contains(&*item.id));
    } else {
        settled.clear();
    }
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

/// Returns the openings of the item's two notes, if it is about a pair.
fn texts_to_compare(scope: &Scope, item: &Item) -> Vec<Markup> {
    let is_pair = matches!(item.kind, ItemKind::NearCopy | ItemKind::SameSubject);
    let compared = item.notes.iter().take(if is_pair { 2 } else { 0 });
    compared.map(|note| markdown::excerpt(&masked_opening(scope, &note.file))).collect()
}

/// Returns the label that `review.html` shows for a kind of item.
fn kind_title(kind: &ItemKind) -> &'static str {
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

/// Returns the link for an item's choice at `position`: the note itself if it must be edited by hand, or else the
/// page that previews the change.
fn choice_address(row: &Row, choice: &Choice, position: &usize) -> String {
    let item = row.item;
    match &choice.action {
        Action::Edit { file, .. } => {
            let path: Option<&PublicText> =
                item.notes.iter().find(|note| note.file == *file).map(|note| &note.path);
            urls::note(path.map_or("", |path| path))
        }
        // The `/change` page, in `action.rs`, reads these fields. `way` is the choice's position in the item.
        _ => urls::with_query(
            "/change",
            [
                ("do", "settle"),
                ("item", &*item.id),
                ("way", &position.to_string()),
                ("back", &row.address),
                ("next", &row.next_address),
            ],
        ),
    }
}
