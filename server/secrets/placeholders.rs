//! Tells a credential from the things that stand in for one, or merely look like one.

use crate::syntax::{Slice, Span};

/// A value that has one of these anywhere in it is a stand-in.
const PLACEHOLDER_WORDS: [&str; 15] = [
    "example",
    "changeme",
    "change_me",
    "change-me",
    "placeholder",
    "redacted",
    "your_",
    "your-",
    "yourkey",
    "yourpass",
    "dummy",
    "xxxxx",
    "***",
    "...",
    "…",
];

/// A value that is one of these followed by `123` is a manual's example.
const SAMPLE_WORDS: [&str; 4] = ["password", "test", "testpass", "testpassword"];

/// Whether the token at `span` ends in dots, as `sk-abc123...` does, and too little of it is shown to be of use.
pub fn is_cut_short(text: &str, span: Span) -> bool {
    const MIN_USABLE_BYTES: usize = 32;
    let rest = text.after(span.end());
    // A JWT is `header.claims.signature`, and is of no use without the last part.
    let token = span.of(text);
    let is_unsigned_jwt = token.starts_with("eyJ") && token.matches('.').count() < 2;
    (span.len() < MIN_USABLE_BYTES || is_unsigned_jwt) && (rest.starts_with("...") || rest.starts_with('…'))
}

/// Whether `value` is a PowerShell command, such as `Get-Secret`.
pub fn is_cmdlet(value: &str) -> bool {
    let verbs = ["Get-", "New-", "Read-", "ConvertTo-", "ConvertFrom-", "Invoke-", "Import-"];
    verbs
        .iter()
        .filter_map(|verb| value.strip_prefix(verb))
        .any(|noun| noun.bytes().all(|b| b.is_ascii_alphabetic()))
}

/// Whether `value` only stands for a credential, as `<token>`, `$DB_PASS`, `xxxx` and `changeme` do.
pub fn is_placeholder(value: &str) -> bool {
    const MIN_REPEATS: usize = 10;
    let lower = value.to_lowercase();
    let is_template =
        value.starts_with(['<', '{', '[', '(']) || ["${", "{{", "$("].iter().any(|mark| value.contains(mark));
    // As in `$DB_PASS`, `%DB_PASS%` on Windows, and `$env:DB_PASS` in PowerShell.
    let variable = value.strip_prefix(['$', '%']).map(|name| name.trim_end_matches('%'));
    let is_variable = variable.is_some_and(|name| is_identifier(name) || name.starts_with("env:"));
    // As in `xxxx`, a host under the reserved domain `.test`, and one character repeated, such as `0000000000`.
    let is_filler = lower.starts_with("xxx")
        || lower.ends_with("xxxx")
        || lower.ends_with(".test")
        || value.as_bytes().windows(MIN_REPEATS).any(|run| run.iter().all(|b| Some(b) == run.first()));
    // Manuals count up after a word that says what the value is, as in `password123` or `test123456!`.
    let is_sample = lower
        .trim_end_matches('!')
        .split_once("123")
        .is_some_and(|(word, more)| SAMPLE_WORDS.contains(&word) && "456789".starts_with(more));
    is_template
        || is_variable
        || is_filler
        || is_sample
        || PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
}

/// Whether `name` is like `DB_PASSWORD`, `dbPassword` or `db_pw2`. With capitals, small letters and digits all
/// together, as in `$Walnut1999`, it is likelier a password that starts with `$`.
fn is_identifier(name: &str) -> bool {
    let has = |is: fn(&u8) -> bool| name.as_bytes().iter().any(is);
    name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        && !(has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_digit))
}

/// Whether `offset` lies inside a `<REDACTED:name>` placeholder, which memls leaves in place of a secret.
pub fn in_redaction(text: &str, offset: usize) -> bool {
    const MAX_PLACEHOLDER_BYTES: usize = 80;
    // `offset` is inside if the last `<` up to it opens a placeholder, and no `>` has closed that placeholder yet.
    let head = text.before(offset + 1);
    let recent = head.after(head.len().saturating_sub(MAX_PLACEHOLDER_BYTES));
    recent.rfind('<').is_some_and(|at| {
        let opened = text.after(head.len() - recent.len() + at);
        opened.starts_with("<REDACTED:") && !recent.after(at).contains('>')
    })
}

/// Whether `value` changes between digits, capitals and small letters as often as generated text
/// does. Names and paths are made of words, which change seldom.
pub fn looks_random(value: &str) -> bool {
    const MIN_DISTINCT: u32 = 7;
    let class = |b: u8| (b.is_ascii_digit(), b.is_ascii_uppercase(), b.is_ascii_lowercase());
    let alphanumeric = value.bytes().filter(u8::is_ascii_alphanumeric);
    let pairs = alphanumeric.clone().zip(alphanumeric.clone().skip(1));
    // A capital followed by small letters is one word.
    let starts_word = |a: u8, b: u8| a.is_ascii_uppercase() && b.is_ascii_lowercase();
    let changes = pairs.filter(|&(a, b)| class(a) != class(b) && !starts_word(a, b)).count();
    // One bit stands for each ASCII character that occurs.
    let distinct = alphanumeric.clone().fold(0u128, |seen, b| seen | 1 << (b & 127)).count_ones();
    let in_words: usize =
        value.split(|c: char| !c.is_ascii_lowercase()).filter(|run| is_wordlike(run)).map(str::len).sum();
    let length = alphanumeric.count();
    // A random value has enough different characters, changes class at least once in five characters on average, and
    // is less than half words.
    distinct >= MIN_DISTINCT && changes * 5 >= length && in_words * 2 < length
}

/// Whether a run of small letters may be a word. One such as `fade` is as likely part of a hex number.
fn is_wordlike(run: &str) -> bool {
    let has_vowel = run.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    run.len() >= 3 && has_vowel && !run.bytes().all(|b| b.is_ascii_hexdigit())
}

pub fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit())
}
