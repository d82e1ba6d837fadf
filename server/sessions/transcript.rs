//! One transcript file, read with its host's reader.

use std::path::PathBuf;

use super::formats::{Format, LineKind};
use super::lines::{Bookmark, Lines};
use super::note_phrases::NotePhrases;
use super::recorder::{Header, Recorder};
use super::session::Session;
use crate::disk::Disk;
use crate::secrets::Scanner;
use crate::syntax::paths::name_of;
use crate::syntax::text::without_bom;

/// Sessions that each start from the last one's plan can form a long chain, and each would otherwise read all of it.
const MAX_PLAN_SOURCES: usize = 4;

pub(super) struct Transcript {
    pub format: &'static Format,
    pub path: PathBuf,
    /// The folder in which the agent was started, if that is known without reading the file.
    pub folder: Option<PathBuf>,
}

/// How far to read.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    Header,
    End,
}

/// What one pass over a transcript found, before it is masked.
#[derive(Default)]
pub(super) struct Reading {
    pub recorder: Recorder,
    pub bookmark: Bookmark,
    /// Whether the reading failed: the file cannot be opened, or has lines of an unknown kind and no conversation. It
    /// is false for a healthy transcript in which nothing has been said yet.
    pub gave_nothing: bool,
}

impl Transcript {
    /// Reads only as far as the header, which is usually the first line or two.
    pub fn read_header(&self, disk: &Disk) -> Reading {
        self.read_until(disk, &Bookmark::default(), Until::Header)
    }

    /// Reads the earlier lines whose offsets `bookmark` holds, and then every line after the point where it stopped.
    pub fn read_from(&self, disk: &Disk, bookmark: &Bookmark) -> Reading {
        self.read_until(disk, bookmark, Until::End)
    }

    /// Returns the session as far as `bookmark` and the lines after it tell, without its subagents' work.
    pub fn session(
        &self,
        disk: &Disk,
        bookmark: &Bookmark,
        scanner: &Scanner,
        saved: &NotePhrases,
    ) -> Session {
        let mut recorder = self.read_from(disk, bookmark).recorder;
        self.learn_from_plan_sources(disk, &mut recorder);
        recorder.finish(self.format.host, self.id_by_name(), scanner, saved)
    }

    /// Reads every line, and the transcripts of the session's subagents too.
    pub fn whole_session(&self, disk: &Disk, scanner: &Scanner, saved: &NotePhrases) -> Session {
        let mut recorder = self.read_from(disk, &Bookmark::default()).recorder;
        self.learn_from_plan_sources(disk, &mut recorder);
        self.read_subagents(disk, &mut recorder);
        recorder.finish(self.format.host, self.id_by_name(), scanner, saved)
    }

    /// A copied plan may repeat a password or a private name that only its *source* marks: the transcript in which the
    /// plan was made. So the recorder learns the secrets of that transcript, and of that transcript's sources in turn.
    fn learn_from_plan_sources(&self, disk: &Disk, recorder: &mut Recorder) {
        let mut names = std::mem::take(&mut recorder.plan_sources);
        for _ in 0..MAX_PLAN_SOURCES {
            let Some(name) = names.pop() else { return };
            let source = Self { format: self.format, path: self.path.with_file_name(name), folder: None };
            let mut earlier = source.read_from(disk, &Bookmark::default()).recorder;
            names.append(&mut earlier.plan_sources);
            recorder.learn_secrets_of(earlier);
        }
    }

    fn read_subagents(&self, disk: &Disk, recorder: &mut Recorder) {
        let Some(subagents) = &self.format.subagents else { return };
        recorder.start_subagents();
        for path in (subagents.find)(disk, &self.path) {
            let Ok(mut lines) = Lines::open(disk, &path, &Bookmark::default()) else { continue };
            while let Some(line) = lines.next_line() {
                (subagents.read_line)(without_bom(&String::from_utf8_lossy(line)), recorder);
            }
        }
    }

    /// Returns the session's id, given the transcript's header.
    pub fn id(&self, header: Option<Header>) -> String {
        header.and_then(|header| header.id).unwrap_or_else(|| self.id_by_name().to_owned())
    }

    fn id_by_name(&self) -> &str {
        name_of(&self.path).split('.').next().unwrap_or_default()
    }

    fn read_until(&self, disk: &Disk, bookmark: &Bookmark, until: Until) -> Reading {
        match Lines::open(disk, &self.path, bookmark) {
            Ok(lines) => self.read_lines(lines, until),
            // A file that was deleted a moment ago is no fault.
            Err(_) => Reading { gave_nothing: !disk.is_missing(&self.path), ..Reading::default() },
        }
    }

    fn read_lines(&self, mut lines: Lines, until: Until) -> Reading {
        let mut reader = (self.format.new_reader)();
        let mut recorder = Recorder::default();
        recorder.folder = self.folder.clone().unwrap_or_default();
        let mut has_conversation = false;
        let mut has_unknown_line = false;
        while let Some(line) = lines.next_line() {
            // A blank line still has its line break. An empty `line` stands for a line that was too long to read.
            let is_blank = !line.is_empty() && line.trim_ascii().is_empty();
            let kind = match str::from_utf8(line) {
                Ok(text) => reader.read_line(without_bom(text), &mut recorder),
                Err(_) => reader.read_line(&String::from_utf8_lossy(line), &mut recorder),
            };
            has_conversation |= kind == LineKind::Conversation;
            has_unknown_line |= kind == LineKind::Unknown && !is_blank && !lines.may_be_half_written();
            // The bookmark keeps the offset of each line that a later reading will need again.
            if recorder.take_line_needed() {
                lines.keep_line();
            }
            if until == Until::Header && recorder.header.is_some() {
                return Reading { recorder, ..Reading::default() };
            }
        }
        reader.finish(&mut recorder);
        // In a *replayed* format a later line can change earlier ones, so the next reading must start at the top.
        let bookmark = if self.format.is_replayed { Bookmark::default() } else { lines.into_bookmark() };
        Reading { recorder, bookmark, gave_nothing: has_unknown_line && !has_conversation }
    }
}

/// Returns the session that each host's reader makes of `bytes`.
#[cfg(any(test, feature = "fuzzing"))]
pub fn read_in_every_format(bytes: &[u8]) -> Vec<Session> {
    let read = |format: &'static Format| {
        let transcript = Transcript { format, path: PathBuf::new(), folder: None };
        let lines = Lines::of_stream(std::io::Cursor::new(bytes.to_vec()));
        transcript.read_lines(lines, Until::End).recorder.finish(
            format.host,
            "",
            &Scanner::default(),
            &NotePhrases::default(),
        )
    };
    super::formats::FORMATS.into_iter().map(read).collect()
}
