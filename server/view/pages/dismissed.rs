//! `/dismissed`: the items and folders that the user has set aside in the review, each with a link that puts it back,
//! and a form that dismisses a folder.

use askama::Template;

use super::done::ShownOutcome;
// `line_address`, `kind_title`, `path_of` and `with_code` are for the template.
use super::note::line_address;
use super::review::{self, kind_title, path_of};
use crate::note::PublicText;
use crate::ops::browse::proposal::folders_with_items;
use crate::ops::review::{DismissedFolder, Item, ItemKind, Worklist};
use crate::view::latest::Reading;
use crate::view::markdown::with_code;
use crate::view::page::{Frame, PageError, Paging, Reply, Request, html};
use crate::view::urls;

const ITEMS_PER_PAGE: usize = 20;
/// The most pieces of evidence that the template shows, as a reminder of what an item is.
const MAX_EVIDENCE: usize = 3;

#[derive(Template)]
#[template(path = "dismissed.html")]
struct DismissedPage<'a> {
    frame: Frame,
    /// `None` until the first worklist is worked out.
    worklist: Option<&'a Worklist>,
    /// Whether a newer worklist is being worked out.
    is_working: bool,
    folders: Vec<&'a DismissedFolder>,
    /// This page of the dismissed items.
    items: Vec<&'a Item>,
    /// The folders that the form offers to dismiss.
    open_folders: Vec<PublicText>,
    /// What the reader has just done.
    outcome: Option<ShownOutcome>,
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let Reading { value, is_working } = review::latest(&request.app);
    let worklist = value.transpose().map_err(PageError::of_reading)?;
    let worklist = worklist.as_deref();
    let settled = review::settled_ids(&request.app, is_working);
    let folders = worklist.iter().flat_map(|worklist| &worklist.dismissed_folders);
    let items = worklist.iter().flat_map(|worklist| &worklist.dismissed);
    let items: Vec<&Item> = items.filter(|item| !settled.contains(&*item.id)).collect();
    let page_count = items.len().div_ceil(ITEMS_PER_PAGE).max(1);
    let page_index = (request.rows_before_page(ITEMS_PER_PAGE) / ITEMS_PER_PAGE).min(page_count - 1);
    html(&DismissedPage {
        frame: request.frame_in_section("/review"),
        worklist,
        is_working,
        folders: folders.filter(|folder| !settled.contains(&*folder.id)).collect(),
        items: items.into_iter().skip(page_index * ITEMS_PER_PAGE).take(ITEMS_PER_PAGE).collect(),
        open_folders: worklist.map(folders_with_items).unwrap_or_default().into_keys().collect(),
        outcome: ShownOutcome::named_in(request, "done"),
        paging: request.paging(page_index + 1, page_index + 1 < page_count),
    })
}

impl DismissedPage<'_> {
    /// Whether the item comes back only with a dismissed folder that it lies in.
    fn is_in_dismissed_folder(&self, item: &Item) -> bool {
        self.worklist.is_some_and(|worklist| worklist.restore(&[item.id.to_string()]).is_err())
    }

    /// Returns the link that previews putting the item or folder with this id back in the review.
    fn undismiss_address(&self, id: &str) -> String {
        let here = format!("/dismissed?page={}", self.paging.number);
        urls::with_query("/change", [("do", "undismiss"), ("item", id), ("back", &*here), ("next", &*here)])
    }
}

/// Returns the words for the kind of item that is dismissed in the folder.
fn dismissed_kind(folder: &DismissedFolder) -> &'static str {
    ItemKind::ALL.iter().find(|kind| *kind.name() == *folder.kind).map_or("Every kind", kind_title)
}
