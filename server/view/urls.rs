//! The addresses of the viewer's pages. They lack `App::root`, the random path that a link must start with. Every name
//! from a note or a request is percent-encoded, so it cannot add a query or a fragment to the address.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::note::PublicText;

/// The characters to percent-encode: all except letters, digits, `-_.~` and the slash, which keeps a path readable.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ENCODED).to_string()
}

pub fn note(path: &str) -> String {
    format!("/note/{}", encoded(path))
}

pub fn history(path: &str) -> String {
    format!("/history/{}", encoded(path))
}

pub fn with_query<'a>(page: &str, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let fields: Vec<String> =
        fields.into_iter().map(|(name, value)| format!("{}={}", encoded(name), encoded(value))).collect();
    format!("{page}?{}", fields.join("&"))
}

/// Returns the name of each editor that has a link for opening a file, with that link.
pub fn editors(file: &Path, line: usize) -> [(&'static str, String); 3] {
    // With an empty base, the path stays absolute.
    let file = PublicText::path(Path::new(""), file);
    // An editor needs the colon of a Windows drive as it is.
    let file = encoded(file.trim_start_matches('/')).replacen("%3A/", ":/", 1);
    [("VS Code", "vscode"), ("Cursor", "cursor"), ("Zed", "zed")]
        .map(|(name, scheme)| (name, format!("{scheme}://file/{file}:{line}")))
}
