//! `/note/<path>`: one note, with its findings, its triggers and a graph of its links. With `?line=12`, the block at
//! that line is highlighted.

use askama::Template;
use axum::http::StatusCode;

use crate::note::PublicText;
use crate::ops::browse::note_details::{NoteDetails, NoteLabel, details};
use crate::ops::check::report::Row;
use crate::ops::history::note_history;
use crate::syntax::text::{capitalised, shorten};
use crate::view::markdown::{Links, Markup, Renderer, with_code};
use crate::view::page::{Frame, Link, PageError, Reply, Request, html};
use crate::view::urls;

/// The most notes that the graph shows in each direction.
const MAX_DRAWN: usize = 6;
/// The most notes that the template lists as linking here.
const MAX_BACKLINKS: usize = 30;
/// The height of one note in the graph, in SVG units.
const ROW_HEIGHT: usize = 28;
const MAX_LABEL_CHARS: usize = 32;

#[derive(Template)]
#[template(path = "note.html")]
struct NotePage<'a> {
    frame: Frame,
    note: &'a NoteDetails,
    /// The keys and values of the front matter.
    fields: Vec<(&'a str, String)>,
    /// The findings in the front matter. Those in the body are part of `body`.
    field_findings: Vec<Markup>,
    body: Markup,
    link_graph: LinkGraph<'a>,
}

#[derive(Template)]
#[template(path = "finding.html")]
struct Finding<'a> {
    /// What each of the viewer's addresses starts with.
    root: &'a str,
    row: &'a Row,
}

/// The graph of links: the notes that link here stand above the note, and those that it links to below.
struct LinkGraph<'a> {
    nodes: Vec<Node<'a>>,
    /// The vertical position of the note itself.
    own_y: usize,
    height: usize,
    /// How many linked notes there was no room for.
    not_drawn: usize,
}

struct Node<'a> {
    note: &'a NoteLabel,
    y: usize,
    is_incoming: bool,
}

pub fn show(request: &Request) -> Reply {
    let note = request.app.memory.ask(|scope| details(scope, &request.note_path()));
    let note = note.map_err(|error| gone_note(request).unwrap_or_else(|| error.into()))?;
    let first_line = note.body_first_line;
    let (in_fields, in_body): (Vec<&Row>, Vec<&Row>) =
        note.findings.iter().partition(|row| row.line < first_line);
    let root = &request.app.root;
    let renderer = Renderer {
        links: Links { root, notes: note.links.iter().map(|(target, path)| (&**target, &**path)).collect() },
        findings: in_body
            .into_iter()
            .map(|row| (row.line - first_line, Markup::of(&Finding { root, row })))
            .collect(),
        marked_line: request.field("line").parse().ok().and_then(|line: usize| line.checked_sub(first_line)),
        title: &note.this_note.title,
        is_excerpt: false,
    };
    html(&NotePage {
        // The frame is the navigation around the page. None of its links is marked as current on a note's page.
        frame: request.frame_outside_sections(),
        note: &note,
        fields: fields(&note.front_matter),
        field_findings: in_fields.into_iter().map(|row| Markup::of(&Finding { root, row })).collect(),
        body: renderer.render(&note.body),
        link_graph: LinkGraph::of(&note),
    })
}

/// Returns the error page that leads to the note's history, if the note was deleted or moved and the history has it.
fn gone_note(request: &Request) -> Option<PageError> {
    let path = request.note_path();
    let history = request
        .app
        .memory
        .ask_on_copy(|scope| note_history(scope, &path, /* skip */ 0, /* count */ 1));
    let history = history.ok().filter(|history| history.is_gone)?;
    Some(PageError {
        advice: "Its history tells which, and has its text.",
        next_link: Link::new(urls::history(&history.path), "See its history"),
        ..PageError::new(
            StatusCode::NOT_FOUND,
            "This note is no longer here",
            "It was moved or deleted".into(),
        )
    })
}

/// Returns the address of a note's page that shows its `line`, counted from 1.
pub(super) fn line_address(path: &str, line: &usize) -> String {
    format!("{}?line={line}#line", urls::note(path))
}

impl NotePage<'_> {
    /// Returns the address of the page that previews bringing the note back from the archive.
    fn unarchive_address(&self) -> String {
        urls::with_query("/change", [("do", "unarchive"), ("note", &*self.note.this_note.path)])
    }
}

/// Returns the keys and values of the front matter, but for `name` and `description`, which head the page. It reads
/// line by line, so that invalid YAML is shown too. A line with no key continues the last value.
fn fields(front_matter: &PublicText) -> Vec<(&str, String)> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for line in front_matter.lines().map(str::trim).filter(|line| !matches!(*line, "" | "---" | "...")) {
        let is_key = |key: &str| key.starts_with(char::is_alphabetic) && !key.contains(' ');
        let field = line
            .split_once(": ")
            .or(line.strip_suffix(':').map(|key| (key, "")))
            .filter(|(key, _)| is_key(key));
        match (field, fields.last_mut()) {
            // YAML's marks for a value that follows on the next lines.
            (Some((key, ">" | "|" | ">-" | "|-")), _) => fields.push((key, String::new())),
            (Some((key, value)), _) => fields.push((key, value.trim().trim_matches('"').to_owned())),
            (None, Some((_, value))) => *value = format!("{value}\n{line}").trim_start().to_owned(),
            (None, None) => fields.push(("", line.to_owned())),
        }
    }
    fields.retain(|(key, value)| !value.is_empty() && !matches!(*key, "name" | "description"));
    fields
}

impl Finding<'_> {
    /// Returns the address of the page that previews this finding's fix.
    fn fix_address(&self) -> String {
        urls::with_query("/change", [("do", "fix"), ("note", &*self.row.path), ("rule", self.row.rule)])
    }
}

impl<'a> LinkGraph<'a> {
    fn of(note: &'a NoteDetails) -> Self {
        let y_of = |row: usize| row * ROW_HEIGHT + ROW_HEIGHT / 2;
        let own_row = note.linked_from.len().min(MAX_DRAWN);
        let incoming = note.linked_from.iter().zip(0..own_row).map(|(note, row)| Node {
            note,
            y: y_of(row),
            is_incoming: true,
        });
        let outgoing = note.links_to.iter().take(MAX_DRAWN).zip(own_row + 1..);
        let nodes: Vec<Node> = incoming
            .chain(outgoing.map(|(note, row)| Node { note, y: y_of(row), is_incoming: false }))
            .collect();
        let not_drawn = note.linked_from.len() + note.links_to.len() - nodes.len();
        Self { own_y: y_of(own_row), height: (nodes.len() + 1) * ROW_HEIGHT, not_drawn, nodes }
    }
}

/// Returns a title short enough for the graph. The template `note.html` calls it.
fn label(note: &NoteLabel) -> String {
    shorten(&note.title, MAX_LABEL_CHARS)
}
