//! Finds text that a change would copy from a file that git ignores into one that it tracks, where a commit would
//! publish it. It compares runs of consecutive words, so it works for every command, whatever the change was meant
//! to do.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Layout, Tree};
use crate::change::{Change, Edit, FileOutcome};
use crate::dialect::claude;
use crate::note::Note;
use crate::syntax::Slice;
use crate::syntax::text::lines;
use crate::syntax::words::words;

/// This many words in a row are a quotation. A shorter run counts only if it is a whole phrase, such as a title.
const MIN_QUOTE_WORDS: usize = 6;
/// Of a larger note, only some runs of words are indexed. Such a note is most likely a transcript, and a passage
/// copied from a transcript is long enough to contain an indexed run.
const MAX_FULLY_INDEXED_BYTES: usize = 256 * 1024;

/// Text of an ignored file that reaches a tracked one.
pub struct Exposure {
    /// The ignored file.
    pub from: PathBuf,
    /// The file that git sees, which would receive the text.
    pub to: PathBuf,
    /// Whether the text has `MIN_QUOTE_WORDS` words in a row, or is a whole file. Two writers may hit on a shorter
    /// phrase by chance.
    pub is_long: bool,
}

/// The wording that only git-ignored notes have.
pub struct IgnoredText<'a> {
    layout: &'a Layout,
    /// Each run of words, by hash, with the note that has it.
    runs: FxHashMap<u64, &'a Path>,
}

impl<'a> IgnoredText<'a> {
    /// Indexes the wording of the ignored notes in `trees`. A file that memls generates from other notes is left out:
    /// it may still hold words that have been made private since, and must not make them count as public.
    pub fn of(layout: &'a Layout, trees: impl IntoIterator<Item = &'a Tree>) -> Self {
        // A tree that the hook has read in part is enough, as a fix can only copy from a note that it has read.
        let notes = trees.into_iter().flat_map(Tree::notes_unrecorded);
        let notes: Vec<&Note> = notes.filter(|note| !note.is_generated_copy()).collect();
        let paths: Vec<&Path> = notes.iter().map(|note| note.path.as_path()).collect();
        let mut ignored = Vec::new();
        let mut tracked = Vec::new();
        for (note, is_ignored) in notes.into_iter().zip(layout.git_ignores_each(&paths)) {
            if is_ignored { ignored.push(note) } else { tracked.push(note) }
        }
        let mut runs = FxHashMap::default();
        for note in &ignored {
            runs.extend(identifying_runs(note).into_iter().map(|run| (run, note.path.as_path())));
        }
        if !runs.is_empty() {
            let names = tracked.iter().chain(&ignored).filter_map(|note| note.path.to_str());
            // Words that a tracked file has already, or that are in a file's name, are public anyway.
            for text in tracked.iter().map(|note| note.text.as_str()).chain(names) {
                for_each_run(text, |run, _| _ = runs.remove(&run));
            }
        }
        Self { layout, runs }
    }

    /// Returns each ignored file whose text the change puts into a tracked one.
    pub fn exposed_by(&self, change: &Change) -> Vec<Exposure> {
        let is_ignored = |path: &Path| self.layout.git_ignores(path);
        let mut exposed = Vec::new();
        for file in &change.files {
            let Some(to) = file.destination() else { continue };
            // Each source, with whether more than a short phrase comes from it.
            let mut sources: BTreeMap<&Path, bool> = BTreeMap::new();
            // A deleted file has no destination, so a file that does not stay is moved, and takes all its text along.
            if file.outcome != FileOutcome::Stays && is_ignored(&file.path) {
                sources.insert(&file.path, /* is_long */ true);
            }
            for edit in file.edits.iter().filter(|_| !self.runs.is_empty()) {
                for_each_run(&in_context(file.old_text(), edit), |run, length| {
                    if let Some(from) = self.runs.get(&run) {
                        *sources.entry(from).or_default() |= length == MIN_QUOTE_WORDS;
                    }
                });
            }
            if !sources.is_empty() && !is_ignored(to) {
                let exposure =
                    |(from, is_long): (&Path, bool)| Exposure { from: from.into(), to: to.into(), is_long };
                exposed.extend(sources.into_iter().map(exposure));
            }
        }
        exposed
    }
}

/// Returns an edit's text with a little of what stands around it, as a minimal edit may start inside a word.
fn in_context(text: &str, edit: &Edit) -> String {
    const MARGIN_BYTES: usize = 60;
    let before = text.before(edit.span.start()).after(edit.span.start().saturating_sub(MARGIN_BYTES));
    [before, &edit.text, text.after(edit.span.end()).before(MARGIN_BYTES)].concat()
}

fn word_hashes(text: &str) -> Vec<u64> {
    words(text).map(|word| FxBuildHasher.hash_one(word)).collect()
}

/// Calls `visit` with the hash and the length of every run of two to `MIN_QUOTE_WORDS` words.
fn for_each_run(text: &str, mut visit: impl FnMut(u64, usize)) {
    let words = word_hashes(text);
    for length in 2..=MIN_QUOTE_WORDS {
        words.windows(length).for_each(|run| visit(FxBuildHasher.hash_one(run), length));
    }
}

/// Returns the hashes of the runs of words by which a quotation of the note is recognised.
fn identifying_runs(note: &Note) -> Vec<u64> {
    // Every run of a small note is indexed, and every `step`th run of a large one.
    let step = note.text.len() / MAX_FULLY_INDEXED_BYTES + 1;
    // memls writes the same words at the end of every note that it archives.
    let own_text = note.body().rsplit_once("**Archived:**").map_or(note.body(), |(text, _)| text);
    let body = word_hashes(own_text);
    let mut runs: Vec<u64> =
        body.windows(MIN_QUOTE_WORDS).step_by(step).map(|run| FxBuildHasher.hash_one(run)).collect();
    let card = &note.card;
    let titles =
        [&card.title, &card.description].into_iter().chain(card.record.as_ref().map(|record| &record.title));
    // Headings, and lines of a word or two, are too often a template's words (`## Why`) and not the writer's.
    let is_fully_indexed = step == 1;
    let lines =
        lines(own_text).map(|line| line.text).filter(|line| is_fully_indexed && !line.starts_with('#'));
    // A table's cell or a quoted phrase may be copied without the rest of its line. A part needs three words.
    let lines = lines.flat_map(|line| line.split(['|', '"'])).filter(|part| words(part).nth(2).is_some());
    // If the note is an index, the summary of each entry may be copied without its link.
    let summaries = claude::entries(note).map(|entry| entry.summary());
    // A phrase of one word is too common to show where it came from.
    for phrase in titles
        .map(|title| &**title)
        .chain(lines)
        .chain(summaries)
        .map(word_hashes)
        .filter(|words| words.len() > 1)
    {
        runs.extend(phrase.windows(phrase.len().min(MIN_QUOTE_WORDS)).map(|run| FxBuildHasher.hash_one(run)));
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    /// The ignored files that adding `text` to the file `to` would expose.
    fn exposed(to: &str, text: &str) -> Vec<String> {
        let fixture = Fixture::new(
            "//- .gitignore\n*.local.md\n//- memory/a.md\nRun the tests before each and every push.\n\
             //- memory/pay-review.local.md\n---\nname: pay review\ndescription: A raise\n---\n\
             Run the tests before each and every push.\nI will leave in June unless it comes.\n- Tell nobody yet\n",
        );
        let workspace = fixture.workspace();
        let change = Change::creating(fixture.path(to), text.to_owned());
        let pairs = IgnoredText::of(&workspace.layout, workspace.trees()).exposed_by(&change);
        pairs.iter().map(|it| fixture.name(&it.from)).collect()
    }

    #[test]
    fn a_description_a_short_line_or_six_words_are_a_quotation() {
        for text in ["- [x](x.md) — A raise", "Tell nobody yet.", "So: leave in June unless it comes"] {
            assert_eq!(exposed("memory/b.md", text), ["memory/pay-review.local.md"], "{text}");
            assert_eq!(exposed("memory/b.local.md", text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_file_name_a_few_words_and_what_is_tracked_already_are_none() {
        for text in
            ["See pay-review.local.md", "We leave in June.", "Run the tests before each and every push."]
        {
            assert_eq!(exposed("memory/b.md", text), [""; 0], "{text}");
        }
    }
}
