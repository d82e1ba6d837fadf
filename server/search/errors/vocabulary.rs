//! Sorts the words of an error message by what they tell. In `fatal: refusing to merge unrelated histories`, the first
//! two show that it is an error, `to` tells nothing, and the last three tell which error it is.

use crate::search::language::Language;
use crate::syntax::words::{is_among, is_cjk};
use crate::syntax::{Slice, Span};

const FAILURE_WORDS: &str = "abort aborted already bad can't cannot couldn't crash crashed crashes denied err error errors \
    exceeded exception fail failed failing fails failure fatal forbidden illegal invalid missing no not panic refused \
    refusing rejected timed timeout unable unauthorized undefined unexpected unknown unsupported";

/// These words occur in so many unrelated errors that they do not help to tell one error from another.
const COMMON_WORDS: &str = "127.0.0.1 argument arguments build call code command create defined directory equal exist \
    exists exit expected false fetch file files find found function got info int last line load localhost match may \
    method module more most must name near new nil none null object one only open option out package parse permission \
    properties property read reading recent return run running runtime status string such syntax task test tests token \
    traceback true type usage used value want warning write filenotfounderror modulenotfounderror nullpointerexception";

/// The names of system errors that have few causes within one project. `ENOENT` has too many.
const SYSTEM_CODES: &str = "EACCES EADDRINUSE EAI_AGAIN EBUSY ECONNREFUSED ECONNRESET EHOSTUNREACH EINTEGRITY EMFILE \
    ENOMEM ENOSPC ENOTEMPTY ENOTFOUND EPERM EPIPE ERESOLVE EROFS ETIMEDOUT EXDEV";

/// Followed by digits, these prefixes name a standard or a ticket, such as `SHA256`, rather than an error.
const OTHER_PREFIXES: &str = "ADR AES ES FNV HS ISO PEP PR RFC RS RSA SHA X";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A stop word, such as `the`.
    Filler,
    /// A word that many unrelated errors have, such as `file`, or a very short word.
    Common,
    /// It says that something went wrong.
    Failure,
    /// It helps to tell one error from another.
    Distinctive,
    /// It names an error by itself, as `TS2345` does.
    Code,
}

#[derive(Clone, Debug)]
pub struct Word {
    /// In lower case. Of a path it is only the last part, as the rest differs between machines.
    pub text: String,
    pub span: Span,
    pub role: Role,
}

impl Word {
    pub fn is_distinctive(&self) -> bool {
        matches!(self.role, Role::Distinctive | Role::Code)
    }
}

/// Returns the words of `span` in `text`. A path, an address or an identifier is one word.
pub fn words_in(text: &str, span: Span) -> Vec<Word> {
    let is_letter = |c: char| (c.is_alphanumeric() && !is_cjk(c)) || c == '_';
    let pieces = span.of(text).split(|c: char| !is_letter(c) && !"./\\-'".contains(c));
    // The `C` of `C:\shop` belongs to the part of a path that differs between machines.
    let is_drive =
        |piece: &str| piece.len() == 1 && text.after(Span::locate(text, piece).end()).starts_with(":\\");
    let pieces = pieces.filter(|piece| !is_drive(piece.trim_start_matches('\'')));
    let trimmed = pieces.map(|piece| piece.trim_matches(|c| !is_letter(c))).filter(|piece| !piece.is_empty());
    let word_of = |piece: &str| {
        let name = piece.rsplit(['/', '\\']).next().unwrap_or(piece);
        // Python and Java print `shop.db.StaleLeaseError` for what a note calls `StaleLeaseError`.
        let name = name.rsplit('.').next().filter(|last| is_error_class(last)).unwrap_or(name);
        Word { text: name.to_lowercase(), span: Span::locate(text, piece), role: role_of(name) }
    };
    trimmed.map(word_of).collect()
}

fn role_of(word: &str) -> Role {
    /// A shorter word, such as `ok` or a line's number, is shared by chance.
    const MIN_DISTINCTIVE_BYTES: usize = 3;
    if Language::ENGLISH.has_stop_word(&word.to_lowercase()) {
        Role::Filler
    } else if is_among(word, FAILURE_WORDS) {
        Role::Failure
    } else if word.len() < MIN_DISTINCTIVE_BYTES || is_among(word, COMMON_WORDS) {
        Role::Common
    } else if is_code(word) {
        Role::Code
    } else {
        Role::Distinctive
    }
}

fn is_error_class(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && (word.ends_with("Error") || word.ends_with("Exception"))
}

/// Whether the word names one error by itself, like `EMFILE`, `ERR_REQUIRE_ESM`, `TS2345` or `StaleLeaseError`.
fn is_code(word: &str) -> bool {
    /// A class with fewer capitals, such as `TypeError`, is usually built into its language and has many causes.
    const MIN_CLASS_CAPITALS: usize = 3;
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let prefix = word.before(word.len() - digits.len());
    let is_numbered = (1..=4).contains(&prefix.len())
        && (3..=5).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && !is_among(prefix, OTHER_PREFIXES);
    let is_class = is_error_class(word) && word.matches(char::is_uppercase).count() >= MIN_CLASS_CAPITALS;
    is_numbered || is_class || word.starts_with("ERR_") || is_among(word, SYSTEM_CODES)
}
