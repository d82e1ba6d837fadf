//! Decides whether a file is a plain note, an index, a decision record and so on, from its name and its contents.

use memchr::memmem;

use super::record_likelihood::RecordLikelihood;
use super::{FrontMatterStyle, Note, record};
use crate::host::{Purpose, is_instruction_name};
use crate::syntax::markdown::RawLink;
use crate::syntax::paths::{file_name, name_of, parent_of, stem};
use crate::syntax::text::{BOM, after_bullet, line_at, lines_from};

pub const INDEX_NAME: &str = "MEMORY.md";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Note,
    /// The tree's `MEMORY.md`.
    Index,
    /// Any other list of notes.
    SubIndex,
    /// A list of archived notes.
    ArchiveIndex,
    /// A decision record.
    Record,
    /// The `INDEX.md` of decision records.
    RecordIndex,
    /// A log of a conversation, under `sessions/`.
    Transcript,
    /// A file that a host reads and that is not memory: `CLAUDE.md` and its imports, a Cursor rule, a skill.
    Instruction,
    /// A coding guideline in a folder such as `~/.claude/architectural-rules`. Such folders form tiers, and a rule in
    /// one tier may override a rule in another. See `dialect::tiers`.
    TierRule,
    /// `canonical-commands.md`, which lists the one right command for each task. See `dialect::pins`.
    Pins,
    /// `.inbox.md`, in which `memls refine prepare` hands parts of transcripts to an agent. It is never checked.
    Inbox,
}

impl Kind {
    /// Returns the kind that can be told without parsing the file.
    pub(super) fn by_path(note: &Note) -> Self {
        let name = file_name(note.rel());
        // The tree's root is as many folders up as `rel` has parts.
        let root = note.path.ancestors().nth(note.rel().split('/').count()).unwrap_or(&note.path);

        let is_record_index =
            || record::is_log_folder(parent_of(&note.path)) || record::has_index_table(&note.text);
        let in_tier_folder = name_of(root).starts_with("architectural-rules");
        // A file has a `purpose` if a host or another tool reads it for its name or place, as with a skill or an
        // import. An ordinary note of a memory folder has none.
        match name {
            _ if is_instruction_name(name) => Self::Instruction,
            "canonical-commands.md" => Self::Pins,
            // This purpose marks a record in the log that the project's `.adr-dir` file names.
            _ if note.purpose == Some(Purpose::Record) => Self::Record,
            // This is memory outside a memory folder, such as a journal. It is no index, whatever its name.
            _ if note.purpose.is_some_and(Purpose::is_memory) => Self::Note,
            _ if note.purpose.is_some() => Self::Instruction,
            _ if note.rel() == INDEX_NAME => Self::Index,
            ".inbox.md" => Self::Inbox,
            _ if record::is_record_path(&note.path) => Self::Record,
            "INDEX.md" if is_record_index() => Self::RecordIndex,
            _ if in_tier_folder && !is_list_name(name) && name != "README.md" => Self::TierRule,
            _ => Self::Note,
        }
    }

    /// Starts from `by_path`, and corrects that by the contents. `links` are the links of the body.
    pub(super) fn of(note: &Note, links: &[RawLink]) -> Self {
        let name = file_name(note.rel());
        // The `override` key names the rule of another tier that this one patches.
        let is_tier_rule = || {
            note.field_index("override").is_some()
                || note.value("kind").is_some_and(|kind| kind.text == "architectural-rule")
        };
        // A file of `.claude/rules/` is a tier rule only if its front matter says so. It has the same purpose as
        // `CLAUDE.md`, so only the name tells the two apart.
        let is_claude_rule = note.purpose == Some(Purpose::Instructions) && !is_instruction_name(name);
        let has_front_matter_of_a_note = || FrontMatterStyle::of(note) != FrontMatterStyle::Other;
        match Self::by_path(note) {
            Self::Instruction if is_claude_rule && is_tier_rule() => Self::TierRule,
            // A journal stays a note even if it is mostly links. So does `Prose`, which is memory that a host loads as
            // it stands, such as Hermes's `MEMORY.md`.
            Self::Note if matches!(note.purpose, Some(Purpose::Prose | Purpose::Journal)) => Self::Note,
            // A file such as `decisions/2026-03-02-pool.md` has no record's number. If its front matter is that of a
            // memory note, it is a plain note.
            Self::Record if record::number_of(name).is_none() && has_front_matter_of_a_note() => Self::Note,
            Self::Record if RecordLikelihood::of(note) == RecordLikelihood::NotARecord => Self::Note,
            Self::Note if is_transcript(note) => Self::Transcript,
            Self::Note if is_list_name(name) || is_mostly_links(note, links) => {
                let is_archive = name.to_ascii_lowercase().contains("archive");
                if is_archive { Self::ArchiveIndex } else { Self::SubIndex }
            }
            kind => kind,
        }
    }

    /// Whether it is an index of any sort.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Index | Self::SubIndex | Self::ArchiveIndex | Self::RecordIndex)
    }
}

fn is_list_name(name: &str) -> bool {
    let stem = stem(name);
    let is_memory = stem == "MEMORY" || stem.starts_with("MEMORY-") || stem.starts_with("MEMORY_");
    is_memory || ["index", "archive", "archive-index"].iter().any(|usual| stem.eq_ignore_ascii_case(usual))
}

/// Whether two thirds of the lines, headings aside, are list items that open with a link to a note.
fn is_mostly_links(note: &Note, links: &[RawLink]) -> bool {
    const MIN_LINKS: usize = 5;
    // A name such as `archive-2025.md` is a sign already, so one link is enough there.
    let min_links = if file_name(note.rel()).contains("archive") { 1 } else { MIN_LINKS };
    if links.len() < min_links {
        return false;
    }
    let content = lines_from(&note.text, note.body_start())
        .filter(|line| !line.is_blank() && !line.text.starts_with('#'));
    let is_entry = |text: &str| {
        after_bullet(text)
            .is_some_and(|item| item.starts_with("[[") || (item.starts_with('[') && item.contains(".md)")))
    };
    let (entries, all) =
        content.fold((0, 0), |(entries, all), line| (entries + usize::from(is_entry(line.text)), all + 1));
    entries * 3 >= all * 2 && entries > 0
}

/// Whether the line is `## [timestamp] User`.
pub fn is_user_turn(line: &str) -> bool {
    let parts = line.strip_prefix("## [").and_then(|rest| rest.split_once(']'));
    parts.is_some_and(|(_, who)| who.trim() == "User")
}

/// Whether the note lies under `sessions/`, and has a line that opens a user's message.
fn is_transcript(note: &Note) -> bool {
    let text = note.text.as_bytes();
    // The first line may follow a byte-order mark.
    let starts_line = |&at: &usize| at <= BOM.len() || matches!(text.get(at - 1), Some(b'\n' | b'\r'));
    let is_turn = |at| is_user_turn(line_at(&note.text, at).text);
    note.card.is_under("sessions") && memmem::find_iter(text, b"## [").filter(starts_line).any(is_turn)
}
