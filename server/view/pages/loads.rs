//! `/loads`: the files that each agent loads at the start of a session, and where it cuts one off.

use askama::Template;

use super::done::ShownOutcome;
use crate::note::{PublicText, counted, with_commas};
use crate::ops::context::loads::{AgentLoad, CutFix, LoadedFile, Loads};
use crate::syntax::text::shorten;
use crate::view::markdown::with_invisibles_shown;
use crate::view::page::{Frame, Paging, Reply, Request, html};
use crate::view::urls;

const LINES_PER_PAGE: usize = 400;
const MAX_LINE_LEN: usize = 2_000;
/// `templates/loads.html` lists this many of an agent's files, the largest first, and folds the rest away.
const MAX_FILES: usize = 8;

#[derive(Template)]
#[template(path = "loads.html")]
struct LoadsPage<'a> {
    frame: Frame,
    loads: &'a Loads,
    /// The file whose text is shown, and its agent.
    chosen: Option<(&'a AgentLoad, &'a LoadedFile)>,
    /// The fix for the chosen file's cut, if memls has one.
    cut_fix: Option<CutFix>,
    /// This page of the chosen file's lines. `None` if no file is chosen, or if the file is not memory and so must not
    /// be shown, as with a `.env` that `CLAUDE.md` imports.
    lines: Option<Vec<Line>>,
    /// What the reader has just done.
    outcome: Option<ShownOutcome>,
    paging: Paging,
}

struct Line {
    number: usize,
    text: String,
    /// Whether the line lies past the agent's limit, and so is not loaded.
    is_lost: bool,
    /// Whether the template draws the mark of the cut above this line.
    is_first_lost: bool,
}

/// Returns the agent and the file that the request's fields `agent` and `file` name. The default agent is the first
/// that cuts a file off, or else the first of all. The default file is the agent's file that is nearest to a limit.
fn choose<'a>(loads: &'a Loads, request: &Request) -> Option<(&'a AgentLoad, &'a LoadedFile)> {
    let is_cut = |agent: &&AgentLoad| agent.files.iter().any(|file| file.loaded.cut.is_some());
    let named = loads.agents.iter().find(|agent| *agent.key == *request.field("agent"));
    let agent = named.or(loads.agents.iter().find(is_cut)).or(loads.agents.first())?;
    Some((agent, agent.files.iter().find(|file| *file.name == *request.field("file")).or(agent.fullest())?))
}

pub fn show(request: &Request) -> Reply {
    let (loads, text, cut_fix) = request.app.memory.ask(|scope| {
        let loads = Loads::of(scope);
        let file = choose(&loads, request).map(|(_, file)| file);
        let text = file.and_then(|file| file.text(scope));
        let cut_fix = file.and_then(|file| file.cut_fix(scope));
        Ok((loads, text, cut_fix))
    })?;
    let chosen = choose(&loads, request);
    // The lines on earlier pages.
    let skipped = request.rows_before_page(LINES_PER_PAGE);
    let cut = chosen.and_then(|(_, file)| file.loaded.cut.as_ref());
    let line = |(text, number): (&str, usize)| Line {
        number,
        text: with_invisibles_shown(&shorten(text, MAX_LINE_LEN)),
        is_lost: cut.is_some_and(|cut| (cut.line..=cut.last_line).contains(&number)),
        is_first_lost: cut.is_some_and(|cut| number == cut.line),
    };
    let page_of =
        |text: &PublicText| text.lines().zip(1..).skip(skipped).take(LINES_PER_PAGE).map(line).collect();
    let has_more = text.as_ref().is_some_and(|text| skipped + LINES_PER_PAGE < text.lines().count());
    html(&LoadsPage {
        frame: request.frame_in_section("/loads"),
        loads: &loads,
        chosen,
        cut_fix,
        lines: text.as_ref().map(page_of),
        outcome: ShownOutcome::named_in(request, "done"),
        paging: request.paging(request.page_number(), has_more),
    })
}

impl LoadsPage<'_> {
    fn is_chosen(&self, agent: &AgentLoad) -> bool {
        self.chosen.is_some_and(|(chosen, _)| chosen.key == agent.key)
    }
}

/// Returns the link to this page with the agent, and perhaps one of its files, chosen.
fn address(agent: &AgentLoad, file: Option<&LoadedFile>) -> String {
    urls::with_query(
        "/loads",
        [("agent", &*agent.key)].into_iter().chain(file.map(|file| ("file", &*file.name))),
    )
}

/// Returns the link to the line at which the agent cuts the file off.
fn cut_address(agent: &AgentLoad, file: &LoadedFile) -> String {
    let line = file.loaded.cut.as_ref().map_or(1, |cut| cut.line);
    format!("{}&page={}#cut", address(agent, Some(file)), line.div_ceil(LINES_PER_PAGE))
}

/// Returns the link that previews the fix, and then leads back to this agent and file.
fn fix_address(fix: &CutFix, agent: &AgentLoad, file: &LoadedFile) -> String {
    let here = address(agent, Some(file));
    let fields =
        [("do", "fix"), ("note", &*fix.note), ("rule", fix.rule), ("back", &*here), ("next", &*here)];
    urls::with_query("/change", fields)
}

/// Returns the CSS class for a gauge at this percentage of its limit.
fn fullness(percent: &usize) -> &'static str {
    match percent {
        101.. => "over",
        80.. => "near",
        _ => "fine",
    }
}

/// Returns the file's size as a share of the agent's largest.
fn bar_percent(agent: &AgentLoad, file: &LoadedFile) -> usize {
    // An agent's files are sorted with the largest first.
    (file.loaded.bytes * 100).div_ceil(agent.files.first().map_or(1, |largest| largest.loaded.bytes.max(1)))
}
