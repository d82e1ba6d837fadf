//! Quotes the memory that bears on a tool that has just run: notes on a command's error, notes on the files that the
//! tool used, and any *pin* that a command ignored. A pin is memory's one right command for a task.
//!
//! The *report* is the part of the same reply that lists the findings in what the agent wrote. A *departure* is a file
//! or folder that the agent has moved or deleted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::failure::quotes_on_error;
use super::quote::Quote;
use super::quotes::Quotes;
use super::with_opening;
use crate::history::Observed;
use crate::hook::departures::notes_naming_old_path;
use crate::hook::quoting::as_text;
use crate::host::{Departure, Event, is_memory_or_rule_name};
use crate::loading::triggers::ActivePin;
use crate::note::{PublicText, public};
use crate::search::{ErrorOutput, Hit, Occasion, Recall};
use crate::syntax::paths::name_of;
use crate::workspace::{Workspace, drop_in_background};

/// How many notes one reply lists as still mentioning a departed file.
const MAX_OUTDATED_MENTIONS: usize = 10;
/// If the report has more bytes than this, nothing is quoted. The host could cut the quotes off the end of the reply,
/// and the hook would still record that the agent had heard them.
const MAX_REPORT_LEN: usize = 3_500;

/// The files that a tool or a command has just used.
#[derive(Default)]
pub struct UsedFiles {
    files: Vec<PathBuf>,
    /// The members of `files` that were created or wholly rewritten.
    new_texts: Vec<PathBuf>,
    /// The possible notes that the agent has read or written whole.
    seen_whole: Vec<PathBuf>,
    /// The possible notes of which it has changed a part.
    edited: Vec<PathBuf>,
    departures: Vec<Departure>,
}

impl UsedFiles {
    /// Collects the files that the event's tool read, wrote, moved or deleted.
    pub fn by(workspace: &Workspace, event: &Event) -> Self {
        let (disk, environment) = (workspace.disk(), &workspace.layout.environment);
        let reads = event.reads();
        let files = reads.files(disk, environment);
        let departures = reads.departures(disk, environment);
        let seen_whole = reads.whole_notes(disk, environment);
        let mut used = Self { files, seen_whole, departures, ..Self::default() };
        for write in &event.writes {
            // `write.from` is set if the write also moves the file.
            let from = write.from.as_ref().unwrap_or(&write.path);
            // A patch that deletes a file is read as one that empties it.
            if (write.from.is_some() || write.content.as_deref() == Some("")) && !disk.exists(from) {
                used.departures.push(Departure {
                    from: from.clone(),
                    to: write.from.as_ref().map(|_| write.path.clone()),
                });
            }
            used.files.extend(write.paths().cloned());
            if write.content.is_some() {
                used.new_texts.push(write.path.clone());
            }
            if is_memory_or_rule_name(name_of(&write.path)) {
                let list = if write.content.is_some() { &mut used.seen_whole } else { &mut used.edited };
                list.push(write.path.clone());
            }
        }
        used
    }

    /// Returns the files that could be notes: Markdown, and the hosts' rule files.
    pub fn possible_notes(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| is_memory_or_rule_name(name_of(file)))
    }

    /// Counts as new texts the files that memls's history saw appear, as after `cat > note.md`. A file that the agent's
    /// tool or command did not name is left out, as someone else may have made it. A file that was written whole, but
    /// has kept most of its text, was only edited.
    pub fn with_created(mut self, changes: &[Observed]) -> Self {
        self.new_texts.retain(|file| !changes.iter().any(|change| change.path == *file && is_edit(change)));
        for change in changes.iter().filter(|it| it.before.is_none() && self.files.contains(&it.path)) {
            if !self.new_texts.contains(&change.path) {
                self.new_texts.push(change.path.clone());
                self.seen_whole.push(change.path.clone());
            }
        }
        self
    }
}

/// Whether at least three quarters of the file's text is in lines that it had before.
fn is_edit(change: &Observed) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
    let old_lines: HashSet<&str> = before.lines().collect();
    let new_bytes: usize = after.lines().filter(|line| !old_lines.contains(line)).map(str::len).sum();
    new_bytes * 4 <= after.len()
}

/// Returns the quotes that bear on what the tool did, the most pressing first. `pins` are the pins whose task the
/// tool's command did in another way. `report` is the list of findings that the same reply has already.
pub fn after_tool(
    workspace: &Workspace,
    event: &Event,
    used: &UsedFiles,
    pins: &[ActivePin],
    report: &str,
) -> Option<PublicText> {
    let mut quotes = Quotes::new(workspace, event)?;
    for note in &used.seen_whole {
        quotes.mark_note_as_seen(note);
    }
    for note in &used.edited {
        quotes.mark_note_as_edited(note);
    }
    if report.len() > MAX_REPORT_LEN {
        return None;
    }
    let mut parts = Vec::new();
    // `take` returns the lines of the quotes that are new to the agent and fit in the reply.
    let pin_quotes = pins.iter().map(|pin| Quote::of_text(&event.cwd, &pin.file, pin.line, &pin.parts));
    if let Some(lines) = quotes.take(pin_quotes) {
        parts.push(public!("That command differs from the one that is pinned for its task:\n{}", lines));
    }
    let error_output = event.failure_output.as_deref().and_then(ErrorOutput::new);
    let subjects = Subjects::of(workspace, event, used);
    // Most commands end here, without opening the search index.
    if error_output.is_none() && subjects.is_empty() {
        return with_opening(parts);
    }
    let mut recall = Recall::open(&workspace.layout, &event.cwd);
    let on_error = error_output.map(|output| quotes_on_error(workspace, event, &recall, &output));
    if let Some(lines) = quotes.take(on_error.unwrap_or_default()) {
        parts.push(public!("Memory knows this error:\n{}", lines));
    }
    parts.extend(outdated_mentions(&quotes, &recall, &subjects.departures, &event.cwd));
    for note in subjects.new_notes {
        parts.extend(earlier_notes(&mut quotes, &mut recall, note, report, &event.cwd));
    }
    for file in subjects.files {
        parts.extend(notes_on_file(&mut quotes, &recall, file, &event.cwd));
    }
    drop_in_background(recall);
    with_opening(parts)
}

/// The used files that are worth looking up in memory.
struct Subjects<'a> {
    new_notes: Vec<&'a PathBuf>,
    /// Only files outside memory folders. A note shows its own links, and the notes that link to it are no news.
    files: Vec<&'a PathBuf>,
    departures: Vec<&'a Departure>,
}

impl<'a> Subjects<'a> {
    fn of(workspace: &Workspace, event: &Event, used: &'a UsedFiles) -> Self {
        let layout = &workspace.layout;
        let project = layout.project_of(&event.cwd);
        let is_outside_memory = |file: &Path| layout.dedicated_root(file).is_none();
        // A file that git ignores is most likely generated, and will be made again.
        let was_in_project = |path: &Path| {
            path.starts_with(&project) && is_outside_memory(path) && !layout.is_ignored_or_excluded(path)
        };
        Self {
            new_notes: used.new_texts.iter().filter(|file| workspace.find(file).is_some()).collect(),
            files: used.files.iter().filter(|file| is_outside_memory(file)).collect(),
            departures: used.departures.iter().filter(|departure| was_in_project(&departure.from)).collect(),
        }
    }

    fn is_empty(&self) -> bool {
        self.new_notes.is_empty() && self.files.is_empty() && self.departures.is_empty()
    }
}

/// Returns a paragraph on the older notes that say what a new note says.
fn earlier_notes(
    quotes: &mut Quotes,
    recall: &mut Recall,
    note: &Path,
    report: &str,
    cwd: &Path,
) -> Option<PublicText> {
    let description = quotes.workspace.find(note).map_or("", |(tree, id)| &tree.card(id).description);
    let mut hits = recall.same_as(note, description);
    hits.retain(|hit| !is_reported(report, hit));
    let lines = quotes.take_hits(&hits)?;
    let advice = "If so, keep one: update the older note, or supersede it with `memls supersede OLD NEW`.";
    Some(public!("Memory may already say what {} says. {}\n{}", name(cwd, note), advice, lines))
}

/// Returns a paragraph on the passages that name the file, and another on the notes whose front matter says, under
/// `relevance`, that they apply to the file.
fn notes_on_file(quotes: &mut Quotes, recall: &Recall, file: &Path, cwd: &Path) -> Vec<PublicText> {
    let mut parts = Vec::new();
    if !recall.has_note(file)
        && let Some(lines) = quotes.take_hits(&recall.naming(file))
    {
        parts.push(public!("Notes that name {}:\n{}", name(cwd, file), lines));
    }
    if let Ok(in_project) = file.strip_prefix(quotes.workspace.layout.project_of(cwd)) {
        let hits = recall.due_at(Occasion::File(in_project), quotes);
        if let Some(lines) = quotes.take_hits(&hits) {
            parts.push(public!("Notes that apply to {}:\n{}", name(cwd, file), lines));
        }
    }
    parts
}

/// Returns a paragraph for each file that has moved or gone while notes still mention it.
fn outdated_mentions(
    quotes: &Quotes,
    recall: &Recall,
    departures: &[&Departure],
    cwd: &Path,
) -> Vec<PublicText> {
    let layout = &quotes.workspace.layout;
    let project = layout.project_of(cwd);
    let mut parts = Vec::new();
    let mut room = MAX_OUTDATED_MENTIONS;
    for departure in departures {
        let mentions = notes_naming_old_path(layout, recall, &project, departure).into_iter();
        // Each pair of note and old path is told once: `mark` is true only the first time. A note that the agent has
        // read is listed too, as the agent may not have noticed that the mention is now outdated.
        let untold = mentions.filter(|mention| quotes.told.mark((&mention.note, &departure.from)));
        // The filter is lazy, so a mention that has no room is not marked as told.
        let notes: Vec<_> = untold.take(room).collect();
        room -= notes.len();
        if notes.is_empty() {
            continue;
        }
        let what_happened = match &departure.to {
            Some(to) => public!("has moved to {}", name(cwd, to)),
            None => "is gone".into(),
        };
        let places = PublicText::join(
            notes.iter().map(|mention| public!("- {}:{}", name(cwd, &mention.note), mention.line)),
            "\n",
        );
        let file = name(cwd, &departure.from);
        parts.push(public!(
            "{} {}. These still mention it, so update them:\n{}",
            file,
            what_happened,
            places
        ));
    }
    parts
}

/// Whether the report already names the hit's file as a copy of the new note, or as one that it supersedes. The agent
/// need not hear of that twice.
fn is_reported(report: &str, hit: &Hit) -> bool {
    let messages_of = |rule| report.lines().filter_map(move |line| line.split_once(rule));
    let mut messages = ["[duplicate-memory]", "[one-way-supersedes]"].into_iter().flat_map(messages_of);
    messages.any(|(_, message)| message.contains(name_of(&hit.file)))
}

fn name(cwd: &Path, file: &Path) -> PublicText {
    as_text(&PublicText::path(cwd, file))
}
