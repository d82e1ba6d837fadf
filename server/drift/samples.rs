//! Tells whether a file, or one sentence of it, is only an example or was written for any project. What such text
//! mentions need not exist in this project, so it is not reported as stale.

use std::path::Path;

use super::past::sentence_around;
use super::word_lists::{self as lists, has_phrase, has_word};
use crate::host::Purpose;
use crate::note::Note;
use crate::syntax::paths::parent_of;
use crate::syntax::words::{is_among, words};
use crate::syntax::{Slice, Span};

/// Whether the file is a skill or a subagent's definition. Those are often installed from a collection.
pub fn may_be_third_party(note: &Note) -> bool {
    // A subagent's definition has the purpose `Rule`, as a Cursor rule has, so only its folder tells them apart.
    // `chatmodes` is an older name of Copilot's `agents` folder.
    let is_subagent = || note.path.iter().any(|name| name == "agents" || name == "chatmodes");
    note.purpose == Some(Purpose::Skill) || (note.purpose == Some(Purpose::Rule) && is_subagent())
}

/// Whether the file is generated, or is instructions that the project keeps to test with, to copy elsewhere, or
/// as a part of another project.
pub fn is_sample_file(note: &Note, project: &Path) -> bool {
    let path = note.path.strip_prefix(project).unwrap_or(Path::new(""));
    // From the file's own folder up. `_templates` and `.templates` count as `templates`.
    let mut folders =
        parent_of(path).iter().rev().filter_map(|name| Some(name.to_str()?.trim_start_matches(['_', '.'])));
    let is_in_sample_folder = folders.clone().any(|name| is_among(name, lists::SAMPLE_FOLDERS));
    // The file's own folder is passed over: `tests/CLAUDE.md` is about the tests, while `tests/app/CLAUDE.md` is a
    // fixture.
    folders.next();
    // The file is under `skills/<name>/assets/`, from where a skill copies it.
    let is_a_skills_asset =
        path.iter().skip_while(|name| *name != "skills").skip(2).any(|name| name == "assets");
    note.purpose == Some(Purpose::Generated)
        || is_a_skills_asset
        || is_in_sample_folder
        || folders.any(|name| is_among(name, lists::FOLDERS_OF_OTHER_PROJECTS))
}

/// Whether the sentence around `mention`, a command or a link, gives it as an example or a plan, or says that it may
/// not exist.
pub fn is_hedged(note: &Note, mention: Span) -> bool {
    let span = sentence_around(note, mention);
    let sentence = note.slice(span).to_lowercase();
    let before = note.text.before(mention.start());
    // The word before the code span may deny it, as in "there is no `make lint`".
    let word_before_code =
        before.rsplit_once('`').and_then(|(before, _)| before.split_whitespace().next_back());
    let is_denied = word_before_code
        .and_then(|previous| words(previous).last())
        .is_some_and(|word| is_among(word, lists::NEGATIONS));
    is_denied || has_word(&sentence, lists::HEDGE_WORDS) || has_phrase(&sentence, lists::HEDGE_PHRASES)
}
