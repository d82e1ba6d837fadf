//! `/review`: the worklist of `memls review`, with a link for each way to settle an item.

use std::sync::Arc;

use askama::Template;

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
    /// Each kind that has items, with their number.
    kinds: Vec<(ItemKind, usize)>,
    /// The name of the one kind that is listed. It is empty for all.
    chosen_kind: &'a str,
    /// Each item, with the text of its notes if they are to be compared.
    items: Vec<(&'a Item, Vec<Markup>)>,
    paging: Paging,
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
    let all = worklist.iter().flat_map(|worklist| &worklist.items);
    let mut kinds = std::collections::BTreeMap::new();
    all.clone().for_each(|item| *kinds.entry(item.kind).or_default() += 1);
    let chosen_kind = request.field("kind");
    let skipped = request.rows_before_page(ITEMS_PER_PAGE);
    let mut listed =
        all.filter(|item| chosen_kind.is_empty() || item.kind.name() == chosen_kind).skip(skipped);
    let items = request.app.memory.ask(|scope| {
        let texts = |item: &Item| {
            // These two kinds of item are about a pair of notes, whose openings are shown for comparing.
            let is_pair = matches!(item.kind, ItemKind::NearCopy | ItemKind::SameSubject);
            let compared = item.notes.iter().take(if is_pair { 2 } else { 0 });
            compared.map(|note| markdown::excerpt(&masked_opening(scope, &note.file))).collect()
        };
        Ok(listed.by_ref().take(ITEMS_PER_PAGE).map(|item| (item, texts(item))).collect())
    })?;
    html(&ReviewPage {
        frame: request.frame_in_section("/review"),
        worklist: worklist.as_deref(),
        is_working,
        kinds: kinds.into_iter().collect(),
        chosen_kind,
        items,
        paging: request.paging(listed.next().is_some()),
    })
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
fn choice_address(item: &Item, choice: &Choice, position: &usize) -> String {
    match &choice.action {
        Action::Edit { file, .. } => {
            let path: Option<&PublicText> =
                item.notes.iter().find(|note| note.file == *file).map(|note| &note.path);
            urls::note(path.map_or("", |path| path))
        }
        // The `/change` page, in `action.rs`, reads these fields. `way` is the choice's position in the item.
        _ => urls::with_query(
            "/change",
            [("do", "settle"), ("item", &*item.id), ("way", &position.to_string())],
        ),
    }
}
