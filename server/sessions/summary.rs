//! Sums a session up from what it did, with no language model. The result has the sections of a *recap*, the note
//! that an agent leaves for the next session:
//!
//! ```text
//! ## Request
//!
//! > Number the invoices per year
//!
//! ## Completed
//!
//! - Changed src/invoice.ts
//! - Committed 9843002 Number invoices per year
//! ```

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::commands::{self, Recovery};
use super::session::{ContextUse, Event, Outcome, Session, Speaker, Turn};
use crate::dialect::recap::SECTIONS;
use crate::disk::Disk;
use crate::note::{PublicText, list_some, public, public_struct};
use crate::syntax::escape::controls_in_lines;
use crate::syntax::text::{one_line, shorten};
use crate::syntax::words::words;
use crate::vcs;

/// The most that is quoted of the request and of the last answer.
const MAX_QUOTE_BYTES: usize = 2_000;
/// The most that is shown of a later request, a command or a task.
const MAX_ITEM_CHARS: usize = 160;
/// A section lists at most this many later requests, commands or commits. The latest are kept.
const MAX_ITEMS: usize = 8;
const MAX_FILES: usize = 20;
/// A shorter message, such as "yes please", says nothing without the question before it.
const MIN_REQUEST_WORDS: usize = 4;

#[derive(Default, Serialize)]
pub struct Summary {
    pub request: PublicText,
    /// The user's later messages, each cut to a line.
    pub later_requests: Vec<PublicText>,
    /// The files that were read and not changed, named from the top of the session's checkout.
    pub files_read: Vec<PublicText>,
    pub files_changed: Vec<PublicText>,
    pub commits: Vec<PublicText>,
    pub recoveries: Vec<RecoveredCommand>,
    /// The session's last command, if that failed.
    pub failing_command: Option<PublicText>,
    pub open_tasks: Vec<PublicText>,
    pub last_answer: PublicText,
    pub compactions: usize,
    pub context: Option<ContextUse>,
}

public_struct!(Summary: request, later_requests, files_read, files_changed, commits, recoveries, failing_command,
    open_tasks, last_answer, compactions, context);

/// A command that failed, and the one that then worked, which may be the same.
#[derive(PartialEq, Serialize)]
pub struct RecoveredCommand {
    pub failed: PublicText,
    pub worked: PublicText,
}

public_struct!(RecoveredCommand: failed, worked);

/// One section of a recap, in Markdown.
pub struct Section {
    pub title: &'static str,
    pub text: PublicText,
}

impl Summary {
    pub fn of(session: &Session, disk: &Disk) -> Self {
        let request = session.request().map(|message| message.text);
        let asked = session.messages().filter(|message| message.speaker == Speaker::User).map(|it| it.text);
        let later = asked.filter(|text| Some(*text) != request && !is_bare_reply(text));
        let answer = session.messages().rfind(|message| message.speaker == Speaker::Agent);
        let recovered =
            |it: Recovery| RecoveredCommand { failed: as_item(it.failed), worked: as_item(it.worked) };
        let mut summary = Self {
            request: request.map(|text| text.cut_to(MAX_QUOTE_BYTES)).unwrap_or_default(),
            later_requests: later.map(as_item).collect(),
            recoveries: commands::recoveries(session).into_iter().map(recovered).collect(),
            open_tasks: session.open_tasks.iter().map(as_item).collect(),
            last_answer: answer.map(|message| message.text.cut_to(MAX_QUOTE_BYTES)).unwrap_or_default(),
            context: session.context,
            ..Self::default()
        };
        let mut seen = FxHashSet::default();
        summary.recoveries.retain(|it| seen.insert(format!("{}\n{}", it.failed, it.worked)));
        summary.add_work(session, disk);
        summary
    }

    /// Fills in the files, the commits, the failing command and the number of compactions.
    fn add_work(&mut self, session: &Session, disk: &Disk) {
        for turn in &session.turns {
            match &turn.event {
                Event::Compaction => self.compactions += 1,
                Event::Command { script, outcome: Outcome::Failed, .. } => {
                    self.failing_command = Some(as_item(script))
                }
                Event::Command { outcome: Outcome::Succeeded, .. } => self.failing_command = None,
                _ => {}
            }
        }
        let own = Work::of(&session.turns, disk);
        // What subagents read is left out, as one that explores reads far more than bears on the task.
        let delegated = Work::of(&session.subagent_turns, disk);
        // A subagent's transcript may start with a copy of the session's.
        let further_commits = delegated.commits.into_iter().filter(|commit| !own.commits.contains(commit));
        self.commits = own.commits.iter().cloned().chain(further_commits).collect();
        let top = vcs::checkout_of(disk, &session.folder).unwrap_or(&session.folder);
        // The changed files are named first, so a file that was both read and changed is listed only as changed.
        let mut named = FxHashSet::default();
        self.files_changed = names_of([own.changed, delegated.changed].concat(), top, &mut named);
        self.files_read = names_of(own.read, top, &mut named);
    }

    /// Returns the sections that have something to say, in a recap's order.
    pub fn sections(&self) -> Vec<Section> {
        let later = last_items(self.later_requests.iter().map(|text| public!("Then: {}", text)).collect());
        let recoveries = last_items(self.recoveries.iter().map(RecoveredCommand::sentence).collect());
        let commits = last_items(self.commits.iter().map(|text| public!("Committed {}", text)).collect());
        let failing =
            self.failing_command.iter().map(|script| public!("The last command failed: `{}`", script));
        let answer = quoted(&self.last_answer);
        // These are in the order of `SECTIONS`: Request, Investigated, Learned, Completed, Next steps and Notes.
        let texts = [
            PublicText::join(
                [quoted(&self.request), bullets(later)].iter().filter(|it| !it.is_empty()),
                "\n\n",
            ),
            bullets(files_item("Read", &self.files_read)),
            bullets(recoveries),
            bullets(files_item("Changed", &self.files_changed).into_iter().chain(commits)),
            bullets(self.open_tasks.iter().cloned().chain(failing)),
            if answer.is_empty() { answer } else { public!("The agent's last answer:\n\n{}", answer) },
        ];
        let sections =
            SECTIONS.into_iter().zip(texts).map(|((_element, title), text)| Section { title, text });
        sections.filter(|section| !section.text.is_empty()).collect()
    }
}

impl RecoveredCommand {
    fn sentence(&self) -> PublicText {
        if self.failed == self.worked {
            public!("`{}` failed, and later worked", self.failed)
        } else {
            public!("`{}` failed, and `{}` worked", self.failed, self.worked)
        }
    }
}

/// The files and commits of some turns, in their order.
#[derive(Default)]
struct Work {
    read: Vec<PathBuf>,
    changed: Vec<PathBuf>,
    commits: Vec<PublicText>,
}

impl Work {
    fn of(turns: &[Turn], disk: &Disk) -> Self {
        let mut work = Self::default();
        let reported = reported_subjects(turns);
        for turn in turns {
            match &turn.event {
                Event::Read(path) => work.read.push(path.clone()),
                Event::Changed(path) => work.changed.push(path.clone()),
                Event::Commit(text) => work.commits.push(as_item(text)),
                Event::Command { script, folder, outcome: Outcome::Succeeded } => {
                    let files = commands::files_of(script, folder, disk);
                    work.read.extend(files.read);
                    work.changed.extend(files.changed);
                    // A quiet commit has no `Event::Commit`, so its subject is taken from the script.
                    let subject = commands::commit_subject(script);
                    if !subject.is_empty() && !reported.contains(&*subject) {
                        work.commits.push(as_item(&subject));
                    }
                }
                Event::Command { .. } | Event::Message { .. } | Event::Compaction => {}
            }
        }
        work
    }
}

/// Returns the subjects of the commits that git reported, without their hashes.
fn reported_subjects(turns: &[Turn]) -> FxHashSet<&str> {
    let subjects = turns.iter().filter_map(|turn| match &turn.event {
        Event::Commit(text) => text.split_once(' ').map(|(_hash, subject)| subject),
        _ => None,
    });
    subjects.collect()
}

fn is_bare_reply(text: &str) -> bool {
    words(text).nth(MIN_REQUEST_WORDS - 1).is_none()
}

/// Returns each of `paths` relative to `top`, and adds it to `named`. A path that `named` has already is left out. The
/// files inside `top` come first.
fn names_of(mut paths: Vec<PathBuf>, top: &Path, named: &mut FxHashSet<PathBuf>) -> Vec<PublicText> {
    paths.retain(|path| named.insert(path.clone()));
    paths.sort_by_key(|path| !path.starts_with(top));
    paths.iter().map(|path| PublicText::path(top, path)).collect()
}

fn as_item(text: &PublicText) -> PublicText {
    text.map(|text| shorten(&one_line(text), MAX_ITEM_CHARS))
}

fn files_item(verb: &'static str, files: &[PublicText]) -> Option<PublicText> {
    if files.is_empty() { None } else { Some(public!("{} {}", verb, list_some(files, MAX_FILES))) }
}

/// Keeps the last `MAX_ITEMS`, below an item that counts the others.
fn last_items(mut items: Vec<PublicText>) -> Vec<PublicText> {
    let left_out = items.len().saturating_sub(MAX_ITEMS);
    if left_out > 0 {
        items.splice(..left_out, [public!("({} earlier left out)", left_out)]);
    }
    items
}

fn bullets(items: impl IntoIterator<Item = PublicText>) -> PublicText {
    PublicText::join(items.into_iter().map(|item| public!("- {}", item.escaped())), "\n")
}

/// Quotes a message, so that a heading in it cannot pass for a section.
fn quoted(text: &PublicText) -> PublicText {
    text.map(|text| {
        let text = controls_in_lines(text);
        text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    })
}
