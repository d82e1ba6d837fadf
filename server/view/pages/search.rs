//! The viewer's page `/search`: the search form, with its filters, and the hits.

use askama::Template;

use crate::note::{PublicText, Status};
use crate::ops::browse::facets::{Facets, notes_of_type};
use crate::search::{Answer, Filters, Hit, Question};
use crate::view::page::{Frame, Paging, Reply, Request, html};
use crate::view::urls;

const HITS_PER_PAGE: usize = 20;
/// One `<option>` of the status filter.
struct StatusOption {
    value: &'static str,
    label: &'static str,
    status: Option<Status>,
}

/// The options of the status filter. Two options cover several statuses: "In force" leaves out superseded and archived
/// notes, and "Any" leaves out nothing. "History" finds the notes that tell of the past, such as a session's.
const STATUSES: [StatusOption; 6] = [
    StatusOption { value: "", label: "In force", status: None },
    StatusOption { value: "current", label: "Current", status: Some(Status::Current) },
    StatusOption { value: "history", label: "History", status: Some(Status::History) },
    StatusOption { value: "superseded", label: "Superseded", status: Some(Status::Superseded) },
    StatusOption { value: "archived", label: "Archived", status: Some(Status::Archived) },
    StatusOption { value: "all", label: "Any", status: None },
];

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    /// What every page has around its content.
    frame: Frame,
    request: &'a Request,
    /// The trees, types and tags that the filters' menus offer.
    facets: Facets,
    hits: Vec<Hit>,
    /// Whether there is a model, with which search goes by meaning as well as by words.
    has_model: bool,
    /// Whether the notes were still being indexed, so that better hits may be missing.
    is_partial: bool,
    paging: Paging,
}

/// Answers a request such as `/search?q=pool&type=feedback&since=2026-03-01`. A tree or date that cannot be understood
/// filters nothing.
pub fn show(request: &Request) -> Reply {
    let chosen = |name| Some(request.field(name).to_owned()).filter(|value| !value.is_empty());
    let (facets, among) = request
        .app
        .memory
        .ask(|scope| Ok((Facets::of(scope), chosen("type").map(|wanted| notes_of_type(scope, &wanted)))))?;
    let filters = Filters {
        under: facets
            .trees
            .iter()
            .find(|(name, _)| **name == *request.field("tree"))
            .map(|(_, root)| root.clone()),
        among,
        tag: chosen("tag"),
        status: STATUSES
            .iter()
            .find(|option| option.value == request.field("status"))
            .and_then(|option| option.status),
        // Any choice but the default lets superseded and archived notes in, and `status` may then narrow them.
        all: chosen("status").is_some(),
        since: request.field("since").parse().ok(),
        // "Until" includes its day, and `before` does not.
        before: request.field("until").parse().ok().and_then(|day: jiff::civil::Date| day.tomorrow().ok()),
        ..Filters::default()
    };
    let question = Question {
        words: request.field("q").to_owned(),
        filters,
        skip: request.rows_before_page(HITS_PER_PAGE),
        // The extra hit tells whether there is a next page.
        limit: Some(HITS_PER_PAGE + 1),
        // The last word also matches the words that start with it.
        is_being_typed: true,
        ..Question::default()
    };
    let Answer { mut hits, has_model, is_partial } = request.app.search.find(&question)?;
    let paging = request.paging(request.page_number(), hits.len() > HITS_PER_PAGE);
    hits.truncate(HITS_PER_PAGE);
    let frame = request.frame_in_section("/search");
    html(&SearchPage { frame, request, facets, hits, has_model, is_partial, paging })
}

impl SearchPage<'_> {
    /// Returns what the user entered in a field.
    fn entered(&self, name: &str) -> PublicText {
        PublicText::from_outside(self.request.field(name))
    }

    /// Returns the HTML attribute for an `<option>`, if it is the one that the user chose.
    fn selected(&self, name: &str, value: &str) -> &'static str {
        if self.request.field(name) == value { "selected" } else { "" }
    }
}

/// Cuts a hit's line into pieces, each with whether it is a word that matched.
fn pieces(hit: &Hit) -> Vec<(&str, bool)> {
    const MAX_ENDING_LEN: usize = 3;
    const MIN_STEM_LEN: usize = 4;
    let is_match = |piece: &str| {
        let word = piece.to_lowercase();
        // A rough test for another form of the same word, as "pooling" is of "pool". It only decides the highlight.
        let is_form_of = |asked: &PublicText| {
            (word.starts_with(&**asked) && word.len() <= asked.len() + MAX_ENDING_LEN)
                || (word.len() >= MIN_STEM_LEN && asked.starts_with(&word))
        };
        piece.starts_with(char::is_alphanumeric) && hit.matched.iter().any(is_form_of)
    };
    let mut pieces = Vec::new();
    for part in hit.text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let (word, gap) = part.split_at(part.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        // The stars of `**bold**` are dropped. In a line with no `**`, such as `rm *.log`, a star is kept.
        let is_emphasis = gap == "*" && hit.text.contains("**");
        pieces.extend([(word, is_match(word)), (if is_emphasis { "" } else { gap }, false)]);
    }
    pieces
}
