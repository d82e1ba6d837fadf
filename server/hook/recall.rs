//! Quotes to the agent the passages of memory that bear on a prompt or a file, each once in its context.
//!
//! This is called *recall*. It runs in a host's hook, when the user sends a prompt and after the agent uses a tool.
//! The *report* is the part of the same reply that lists the findings in what the agent wrote. A *departure* is a file
//! or folder that the agent has moved or deleted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::departures::notes_naming_old_path;
use super::quoting::{QUOTES_ARE_DATA, as_text, in_quotes};
use super::reply::paragraphs;
use super::session_marks::SessionMarks;
use crate::history::Observed;
use crate::host::{Departure, Event, is_memory_or_rule_name};
use crate::note::{PublicText, public};
use crate::search::{Hit, Recall};
use crate::syntax::paths::name_of;
use crate::syntax::text::shorten;
use crate::workspace::Workspace;

const MAX_QUOTES: usize = 3;
/// The room for the quotes of one reply. With its opening, that makes about 400 tokens.
const MAX_QUOTED_BYTES: usize = 1_450;
/// Three such quotes fit in a reply, with their paths and dates.
const MAX_SHORT_QUOTE_BYTES: usize = 360;
/// How many notes one reply lists as still mentioning a departed file.
const MAX_OUTDATED_MENTIONS: usize = 10;
const OPENING: &str = "memls: from this project's memory. Heed what applies.";
/// After a longer report nothing is quoted: the host could cut the quotes off, and they would still count as told.
const MAX_REPORT_LEN: usize = 3_500;

/// Returns the quotes that bear on the user's prompt, or `None` if there is none that is new to the agent.
pub fn at_prompt(workspace: &Workspace, event: &Event) -> Option<PublicText> {
    if event.prompt.is_empty() {
        return None;
    }
    let mut quotes = Quotes::new(workspace, event)?;
    let lines = quotes.take(Recall::for_prompt(&workspace.layout, &event.cwd, &event.prompt))?;
    Some(public!("{} {}\n{}", OPENING, QUOTES_ARE_DATA, lines))
}

/// The files that a tool or a command has just used.
#[derive(Default)]
pub struct UsedFiles {
    files: Vec<PathBuf>,
    /// Those of them whose whole text is new.
    new_texts: Vec<PathBuf>,
    departures: Vec<Departure>,
}

impl UsedFiles {
    /// Collects the files that the event's tool read, wrote, moved or deleted.
    pub fn by(workspace: &Workspace, event: &Event) -> Self {
        let (disk, environment) = (workspace.disk(), &workspace.layout.environment);
        let reads = event.reads();
        let files = reads.files(disk, environment);
        let departures = reads.departures(disk, environment);
        let mut used = Self { files, departures, ..Self::default() };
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
            used.files.extend(write.from.iter().chain([&write.path]).cloned());
            if write.content.is_some() {
                used.new_texts.push(write.path.clone());
            }
        }
        used
    }

    /// Counts as new texts the files that memls's history saw appear, as after `cat > note.md`. A file that the agent's
    /// tool or command did not name is left out, as someone else may have made it. A file that was written whole, but
    /// has kept most of its text, was only edited.
    pub fn with_created(mut self, changes: &[Observed]) -> Self {
        self.new_texts.retain(|file| !changes.iter().any(|change| change.path == *file && is_edit(change)));
        for change in changes.iter().filter(|it| it.before.is_none() && self.files.contains(&it.path)) {
            if !self.new_texts.contains(&change.path) {
                self.new_texts.push(change.path.clone());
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

/// Returns what memory has on the files that were just used: notes that still mention a departed file, older notes that
/// say what a new note says, and passages that name a used file. `report` is what the same reply says already.
pub fn after_tool(
    workspace: &Workspace,
    event: &Event,
    used: &UsedFiles,
    report: &str,
) -> Option<PublicText> {
    if used.files.is_empty() && used.departures.is_empty() {
        return None;
    }
    let layout = &workspace.layout;
    let mut quotes = Quotes::new(workspace, event)?;
    // `is_memory_or_rule_name` accepts the files that could be notes: Markdown, and the hosts' rule files.
    for file in used.files.iter().filter(|file| is_memory_or_rule_name(name_of(file))) {
        quotes.mark_note_as_seen(file);
    }
    let new_notes: Vec<&PathBuf> =
        used.new_texts.iter().filter(|file| workspace.find(file).is_some()).collect();
    // Only files outside memory are looked up. A note shows its own links, and the notes that link to it are no news.
    let is_outside_memory = |file: &Path| layout.dedicated_root(file).is_none();
    let files: Vec<&PathBuf> = used.files.iter().filter(|file| is_outside_memory(file)).collect();
    let project = layout.project_of(&event.cwd);
    // A file that git ignores is most likely generated, and will be made again.
    let was_in_project = |path: &Path| {
        path.starts_with(&project) && is_outside_memory(path) && !layout.is_ignored_or_excluded(path)
    };
    let departures: Vec<&Departure> =
        used.departures.iter().filter(|departure| was_in_project(&departure.from)).collect();
    if (new_notes.is_empty() && files.is_empty() && departures.is_empty()) || report.len() > MAX_REPORT_LEN {
        return None;
    }
    let mut recall = Recall::open(layout, &event.cwd);
    let mut parts = outdated_mentions(&quotes, &recall, &departures, &event.cwd);
    for note in new_notes {
        let description = workspace.find(note).map_or("", |(tree, id)| &tree.card(id).description);
        let mut hits = recall.same_as(note, description);
        hits.retain(|hit| !is_reported_as_copy(report, hit));
        if let Some(lines) = quotes.take(hits) {
            let advice =
                "If so, keep one: update the older note, or supersede it with `memls supersede OLD NEW`.";
            parts.push(public!(
                "Memory may already say what {} says. {}\n{}",
                name(&event.cwd, note),
                advice,
                lines
            ));
        }
    }
    for file in files {
        if let Some(lines) = quotes.take(recall.naming(file)) {
            parts.push(public!("Notes that name {}:\n{}", name(&event.cwd, file), lines));
        }
    }
    let parts = paragraphs(parts.into_iter().map(Some))?;
    Some(public!("{} {}\n{}", OPENING, QUOTES_ARE_DATA, parts))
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
        let mut notes = notes_naming_old_path(layout, recall, &project, departure);
        // This is news even of a note that the agent has seen.
        notes.retain(|mention| quotes.told.mark((&mention.note, &departure.from)));
        notes.truncate(room);
        room -= notes.len();
        if notes.is_empty() {
            continue;
        }
        notes.iter().for_each(|mention| quotes.mark_note_as_seen(&mention.note));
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

/// Whether the report has a finding of the rule `duplicate-memory` that names the hit's file. The agent need not hear
/// of it twice.
fn is_reported_as_copy(report: &str, hit: &Hit) -> bool {
    let mut messages = report.lines().filter_map(|line| line.split_once("[duplicate-memory]"));
    messages.any(|(_, message)| message.contains(name_of(&hit.file)))
}

/// Chooses the quotes of one reply.
struct Quotes<'a> {
    workspace: &'a Workspace,
    /// What the agent has been told in its present context, kept between runs of the hook. `mark` records a key and
    /// returns whether it was new.
    told: SessionMarks,
    /// How many quotes the reply has so far, and how many bytes they take.
    count: usize,
    bytes: usize,
}

impl<'a> Quotes<'a> {
    /// Returns `None` if recall is turned off.
    fn new(workspace: &'a Workspace, event: &Event) -> Option<Self> {
        let layout = &workspace.layout;
        if layout.settings_at(&event.cwd).is_recall_off {
            return None;
        }
        Some(Self {
            workspace,
            told: SessionMarks::in_context(&layout.environment, event),
            count: 0,
            bytes: 0,
        })
    }

    /// The agent needs no quote from a note that it has read or written itself, even through a symbolic link.
    fn mark_note_as_seen(&self, note: &Path) {
        self.told.set(self.workspace.disk().real_path(note), &true);
    }

    /// Returns a line for each of the first hits that are new to the agent. Where the reply has no room for all of
    /// their passages, the last ones are cut down to the line that matched.
    fn take(&mut self, hits: Vec<Hit>) -> Option<PublicText> {
        // A key of the note alone means that the agent has seen all of it. With a passage, only that was quoted.
        let is_new = |hit: &&Hit| {
            let note = self.workspace.disk().real_path(&hit.file);
            self.told.get::<bool>(&note).is_none() && self.told.mark((&note, &*hit.passage))
        };
        // A quote leaves comments out, so it would show nothing of such a match.
        let quotable = hits.iter().filter(|hit| !hit.matches_only_in_comments);
        let new: Vec<&Hit> = quotable.filter(is_new).take(MAX_QUOTES - self.count).collect();
        let mut lines: Vec<PublicText> = new.iter().map(|hit| short_quote(hit)).collect();
        self.count += lines.len();
        self.bytes += lines.iter().map(|line| line.len()).sum::<usize>();
        for (hit, line) in new.into_iter().zip(&mut lines) {
            let full = full_quote(hit);
            let bytes_with_full = self.bytes - line.len() + full.len();
            if bytes_with_full <= MAX_QUOTED_BYTES {
                self.bytes = bytes_with_full;
                *line = full;
            }
        }
        if lines.is_empty() { None } else { Some(PublicText::join(lines, "\n")) }
    }
}

/// Quotes what the note is about, the headings above the passage, and the passage itself.
fn full_quote(hit: &Hit) -> PublicText {
    const MAX_CONTEXT_CHARS: usize = 200;
    // `own_description` is the front matter's alone, whereas `description` falls back on other text.
    let subject = if hit.own_description.is_empty() { &hit.title } else { &hit.own_description };
    let is_file_name = hit.file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(&**subject));
    let mut parts = Vec::new();
    if !is_file_name && !hit.passage.contains(&**subject) {
        parts.push(subject.map(|text| shorten(text, MAX_CONTEXT_CHARS)));
    }
    parts.extend([hit.heading.map(|text| shorten(text, MAX_CONTEXT_CHARS)), hit.passage.clone()]);
    parts.retain(|part| !part.is_empty());
    quote(hit, hit.passage_line, &parts)
}

/// Quotes the line that matched, or the description if that did.
fn short_quote(hit: &Hit) -> PublicText {
    // `text` is empty if the match is in the front matter, or the query has no words.
    let text = if hit.text.is_empty() { &hit.description } else { &hit.text };
    // 200 characters take far more bytes in Chinese, or once each `<` is escaped. So the cut is in escaped bytes.
    quote(hit, hit.line, &[as_text(text).cut_to(MAX_SHORT_QUOTE_BYTES)])
}

/// Returns a line such as `- memory/db.md:12 (2026-03-04): "Pool size" > "Never raise it above twenty."`.
fn quote(hit: &Hit, line: usize, parts: &[PublicText]) -> PublicText {
    let quoted = PublicText::join(parts.iter().map(in_quotes), " > ");
    let date = hit.date.as_ref().map(|date| public!(" ({})", date)).unwrap_or_default();
    let stale = hit.staleness().map(|warning| public!(" {}", warning)).unwrap_or_default();
    as_text(&public!("- {}:{}{}: {}{}", hit.path, line, date, quoted, stale))
}

fn name(cwd: &Path, file: &Path) -> PublicText {
    as_text(&PublicText::path(cwd, file))
}
