//! Decides where a note's links lead, finds those that have no brackets, and gives headings the ids that links name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use regex::Regex;

use super::MASKED_AS_DOTS;
use crate::syntax::escape::percent_decoded;
use crate::syntax::text::strip_prefix_any_case;
use crate::syntax::words::anchor;
use crate::syntax::{Slice, Span};
use crate::view::urls;

/// A word that may be a link though it has no brackets: `https://example.com`, `www.example.com`, Serena's `mem:pool`,
/// or the import `@docs/style.md`. CJK punctuation ends it, as no space follows that. So does a bracket,
/// except in a query such as `?tags[]=a`.
static BARE_LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?:(?-u:\b)(?:https?://|www\.|mem:)|(?-u:\B)@)(?:[^\s<>"“”\[\]、。，；（）「」]|\[\w*\]=)+"#,
    )
    .ok()
});

/// The notes that one note's links lead to.
#[derive(Default)]
pub struct Links<'a> {
    /// The random path below which the viewer's pages lie. Every link to a note must start with it.
    pub root: &'a str,
    /// The path of the note that each link leads to, by the link's target without its escapes and its fragment.
    pub notes: BTreeMap<&'a str, &'a str>,
}

impl Links<'_> {
    /// Returns the URL for a link's target. `None` if it is neither a web or mail address, nor a heading, nor a
    /// note.
    pub(super) fn address(&self, target: &str) -> Option<String> {
        let has_scheme = |scheme: &&str| strip_prefix_any_case(target, scheme).is_some();
        if ["https://", "http://", "mailto:"].iter().any(has_scheme) {
            // An address does not work without the password or the token that is masked in it.
            return if target.contains(MASKED_AS_DOTS) { None } else { Some(target.to_owned()) };
        }
        let (path, fragment) = target.split_once('#').unwrap_or((target, ""));
        let heading = if fragment.is_empty() {
            String::new()
        } else {
            format!("#{}", heading_id(&percent_decoded(fragment)))
        };
        if path.is_empty() {
            return if heading.is_empty() { None } else { Some(heading) };
        }
        Some(format!("{}{}{heading}", self.root, urls::note(self.note_at(path)?)))
    }

    fn note_at(&self, path: &str) -> Option<&str> {
        // In a table, the bar of `[[pool\|the pool]]` is escaped, and the parser leaves the backslash in the target.
        let name = path.strip_prefix("mem:").unwrap_or(path).trim().trim_end_matches('\\');
        let without_query = name.split_once('?').map_or(name, |(file, _query)| file);
        self.notes.get(name).or_else(|| self.notes.get(&*percent_decoded(without_query))).copied()
    }

    /// Returns the events for a run of plain text, with a link around each word that leads somewhere.
    pub(super) fn with_bare_links<'t>(&self, text: &str) -> Vec<Event<'t>> {
        let plain = |part: &str| Event::Text(part.to_owned().into());
        let mut events = Vec::new();
        let mut copied_to = 0;
        for found in BARE_LINK.iter().flat_map(|pattern| pattern.find_iter(text)) {
            let word = without_closing_punctuation(found.as_str());
            let Some(address) = self.bare_address(word) else { continue };
            let before = Span::new(copied_to, found.start()).of(text);
            events.extend([plain(before), link_start(address), plain(word), Event::End(TagEnd::Link)]);
            copied_to = found.start() + word.len();
        }
        events.push(plain(text.after(copied_to)));
        events
    }

    fn bare_address(&self, word: &str) -> Option<String> {
        if word.starts_with("www.") {
            self.address(&format!("https://{word}"))
        } else if let Some(import) = word.strip_prefix('@') {
            Some(format!("{}{}", self.root, urls::note(self.note_at(import)?)))
        } else {
            self.address(word)
        }
    }
}

/// Drops the punctuation of the sentence around a link, as in `(see https://example.com).` A bracket that the link
/// opened itself is kept, as in `https://example.com/Rust_(language)`.
fn without_closing_punctuation(mut word: &str) -> &str {
    let mut unopened = word.matches(')').count().saturating_sub(word.matches('(').count());
    loop {
        word = word.trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*', '…']);
        match word.strip_suffix(')') {
            Some(shorter) if unopened > 0 => word = shorter,
            _ => return word,
        }
        unopened -= 1;
    }
}

pub(super) fn link_start<'t>(address: String) -> Event<'t> {
    Event::Start(Tag::Link {
        link_type: LinkType::Inline,
        dest_url: address.into(),
        title: "".into(),
        id: "".into(),
    })
}

/// The ids of one note's headings. As on GitHub, the second "Steps" is `#steps-1` and the third `#steps-2`.
#[derive(Default)]
pub(super) struct HeadingIds {
    taken: BTreeSet<String>,
    /// The last number that was put after each id.
    last_numbers: BTreeMap<String, usize>,
}

impl HeadingIds {
    /// Returns the id for the next heading.
    pub fn add(&mut self, title: &str) -> String {
        let plain = heading_id(title);
        let number = self.last_numbers.entry(plain.clone()).or_default();
        let mut id = plain.clone();
        while !self.taken.insert(id.clone()) {
            *number += 1;
            id = format!("{plain}-{number}");
        }
        id
    }
}

/// Returns the HTML id for a heading's title or a link's fragment. The prefix keeps a note from taking an id of the
/// page's own. Spare hyphens are dropped, as writers disagree on whether "🚀 Set-up" is `#-set-up` or `#set-up`.
fn heading_id(title: &str) -> String {
    let anchor = anchor(title);
    let words: Vec<&str> = anchor.split('-').filter(|word| !word.is_empty()).collect();
    format!("at-{}", words.join("-"))
}
