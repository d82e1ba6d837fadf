//! Finds why front matter fails to load, or loads as something other than what was typed. A loader is the YAML
//! parser of whichever program reads the note.
//!
//! For example, `description: Rule: no mocks` fails to load, and `description: Fixed in #12` loads as "Fixed in".

use rustc_hash::FxHashSet;

use super::Field;
use super::block_fault::{BlockFault, Repair};
use super::fields::{flow_items, is_conflict_marker};
use crate::syntax::text::{line_at, line_ending, lines, lines_in};
use crate::syntax::yaml::{self, Loaded};
use crate::syntax::{Slice, Span};

/// A value that quoting repairs.
#[derive(Clone, Debug)]
pub struct ValueFault {
    /// The key it belongs to; for a list item, the list's.
    pub key: Span,
    pub span: Span,
    pub misread: Misread,
    /// The value in quotes, to put in the place of `span`.
    pub quoted: String,
}

/// What YAML does with a value, other than load it as it was typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misread {
    /// It does not load. The text says why.
    Fails(&'static str),
    /// Only the part at this span is loaded. The text says why.
    CutTo(Span, &'static str),
    /// It loads as something else, such as "a list" or "a number".
    NotText(&'static str),
    /// It is in double quotes, and a backslash in it is read as an escape, as in `"C:\new"`.
    AccidentalEscape,
}

/// Returns the faults that quoting repairs, and adds any others to `block_faults`. The *block* is the front matter as a
/// whole, and `inner` is its span in `text` without the two `---` lines.
pub fn find(
    text: &str,
    inner: Span,
    fields: &[Field],
    block_faults: &mut Vec<BlockFault>,
) -> Vec<ValueFault> {
    block_faults.extend(duplicate_keys(text, fields));
    let loads = is_simple(text, inner, fields) || load_error(inner.of(text)).is_none();
    let faults: Vec<ValueFault> =
        fields.iter().flat_map(|field| faults_of(text, fields, field, loads)).collect();
    // A fault that is already known may be why the block fails, and must not be reported twice.
    if !loads && block_faults.is_empty() {
        block_faults.extend(remaining_failure(text, inner, &faults));
    }
    faults
}

/// Returns a fault at the first marker that a merge left in the block.
pub fn conflict(text: &str, inner: Span) -> Option<BlockFault> {
    let marker = lines_in(text, inner).find(is_conflict_marker)?;
    let problem = "A merge left this marker, so the front matter fails to load. Keep one side and remove it.";
    Some(BlockFault { span: marker.span(), problem: problem.into(), repair: None })
}

/// Whether every line is a `key: value` that is sure to load, so that most notes need no run of a YAML parser. A key
/// must be unindented, or be indented by two spaces below an unindented key that has no value of its own. A value must
/// be plain text, a word, a quoted text with no escapes, or a list of words such as `[a, b]`.
fn is_simple(text: &str, inner: Span, fields: &[Field]) -> bool {
    let column = |field: &Field| field.key.start() - line_at(text, field.key.start()).start;
    let is_simple_field = |field: &Field| {
        let is_in_place = match field.parent().and_then(|index| fields.get(index)) {
            None => column(field) == 0,
            Some(parent) => parent.parent.is_none() && parent.raw.is_empty() && column(field) == 2,
        };
        let raw = field.raw.of(text);
        let is_word = |word: &str| {
            word.starts_with(char::is_alphanumeric)
                && word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
        };
        let list = raw.strip_prefix('[').and_then(|raw| raw.strip_suffix(']'));
        let is_word_list = || list.is_some_and(|list| list.split(", ").all(is_word));
        // A quote, a backslash, a control character, or any character beyond ASCII that is no letter or digit.
        let is_special = |c: char| c == '"' || c == '\\' || c < ' ' || c > '\u{7e}' && !c.is_alphanumeric();
        let is_quoted = || yaml::between(raw, '"').is_some_and(|inner| !inner.contains(is_special));
        is_in_place
            && is_word(field.key.of(text))
            && (raw.is_empty() || yaml::is_plain_text(raw) || is_word(raw) || is_quoted() || is_word_list())
    };
    !inner.of(text).contains('\t')
        && lines_in(text, inner).count() == fields.len()
        && fields.iter().all(is_simple_field)
}

/// Returns why a real YAML parser refuses the text. `None` if it loads.
pub fn load_error(yaml: &str) -> Option<yaml_serde::Error> {
    yaml_serde::from_str::<serde::de::IgnoredAny>(yaml).err()
}

/// Returns the faults of one field's value. A value that fails to load is a fault under any key. One that loads as
/// something else is a fault only where the key is known to hold prose, since elsewhere a number, a list or a comment
/// is likely meant.
fn faults_of(text: &str, fields: &[Field], field: &Field, block_loads: bool) -> Vec<ValueFault> {
    let parent = field.parent().and_then(|index| fields.get(index));
    let key = if field.is_item() { parent.map_or(field.key, |list| list.key) } else { field.key };
    let raw = field.raw.of(text);
    let fault = |span: Span, misread| ValueFault { key, span, misread, quoted: requote(text, span) };
    let is_description = field.key.of(text) == "description";
    // These hold a short text. `note` says why two notes are related, in an item of `relations`.
    let is_short_text = matches!(field.key.of(text), "name" | "title" | "note");
    if raw.is_empty() || yaml::is_plain_text(raw) || (block_loads && !is_description && !is_short_text) {
        return Vec::new();
    }
    // If the block loads, the quote is closed on a later line that is not indented. Closing it here would break it.
    if block_loads && yaml::after_unclosed_quote(raw).is_some() {
        return Vec::new();
    }
    // An alias such as `*base` fails when it is loaded alone, but is sound if another field has the anchor `&base`.
    let anchor_of = |other: &Field| other.raw.of(text).split_whitespace().next()?.strip_prefix('&');
    if raw.strip_prefix('*').is_some_and(|name| fields.iter().any(|other| anchor_of(other) == Some(name))) {
        return Vec::new();
    }
    match (misread(text, field.raw), flow_items(text, field.raw)) {
        // In a list such as `[db, @ops]` only the failing items are quoted, so that it stays a list. A description is
        // text even if it is in brackets.
        (Some(Misread::Fails(_)), Some(items)) if !is_description => {
            // Each item is tried inside a list, with a dummy item after it, as YAML reads a value differently there.
            let fails = |item: &Span| yaml::load(&format!("[{} , x]", item.of(text))) == Loaded::Fails;
            let failing = items.into_iter().filter(fails);
            failing.map(|item| fault(item, Misread::Fails(cause(item.of(text))))).collect()
        }
        (Some(misread @ Misread::Fails(_)), _) => vec![fault(field.raw, misread)],
        (Some(misread), _) if is_description => vec![fault(field.raw, misread)],
        // `name: Issue #12` is cut short by accident. In `name: pool  # old` the two spaces show a real comment.
        (Some(misread @ Misread::CutTo(..)), _) if is_short_text && !raw.contains("  # ") => {
            vec![fault(field.raw, misread)]
        }
        _ => Vec::new(),
    }
}

/// Returns how YAML misreads the value at `span`. `None` if it loads as it was typed.
fn misread(text: &str, span: Span) -> Option<Misread> {
    let raw = span.of(text);
    let loaded = match yaml::load(raw) {
        Loaded::Fails => return Some(Misread::Fails(cause(raw))),
        // The whole value is taken for a comment, so none of it is kept.
        Loaded::Other(_) if raw.starts_with('#') => {
            return Some(Misread::CutTo(Span::at(span.start()), COMMENT_CAUSE));
        }
        Loaded::Other(what) => return Some(Misread::NotText(what)),
        Loaded::Text(loaded) => loaded,
    };
    if let Some(quoted) = yaml::whole_quoted(raw) {
        return (quoted.starts_with('"') && yaml::has_accidental_escape(quoted))
            .then_some(Misread::AccidentalEscape);
    }
    // `|` and `>` open a block of text on the lines below, with a header such as `>-`. If more than a header was
    // typed and nothing loads, as with `> #1 cause`, the words were lost.
    let has_lost_its_words = loaded.is_empty() && raw.len() > ">-".len();
    let is_block = raw.starts_with(['|', '>']) && !has_lost_its_words;
    // Nothing is lost from a block of text, or from a value that differs only in white space.
    if is_block || loaded.split_whitespace().eq(raw.split_whitespace()) {
        return None;
    }
    // Part of the value was dropped: an anchor or a tag at its start, as in `&more text`, or a comment at its end.
    let loaded_part =
        raw.find(&loaded).map_or(yaml::without_comment(raw), |at| raw.after(at).before(loaded.len()));
    let cause = if raw.starts_with(['&', '!']) { cause(raw) } else { COMMENT_CAUSE };
    Some(Misread::CutTo(Span::locate(text, loaded_part), cause))
}

const COMMENT_CAUSE: &str = "YAML reads ' #' as a comment";

/// Says why YAML misreads `raw`, in words that complete a message.
fn cause(raw: &str) -> &'static str {
    match raw.chars().next() {
        Some('"') if yaml::whole_quoted(raw).is_some() && raw.contains('\\') => {
            "a backslash in double quotes starts an escape"
        }
        Some(_) if yaml::after_unclosed_quote(raw).is_some() => "its opening quote is never closed",
        Some('"' | '\'') if yaml::whole_quoted(raw).is_none() => "its quotes do not enclose the whole value",
        Some('[' | '{') => "YAML reads a leading bracket as a list or map",
        Some('*' | '&' | '!') => "YAML reads a leading '*', '&' or '!' as an alias, anchor or tag",
        Some('#') => COMMENT_CAUSE,
        _ if raw.starts_with(['`', '@', '%', ',', '|', '>', ']', '}'])
            || matches!(raw.before(2), "- " | "? ") =>
        {
            "a YAML value cannot start with that character"
        }
        _ if raw.contains(": ") || lines(raw).any(|line| line.text.ends_with(':')) => {
            "YAML reads ': ' as the start of another key"
        }
        _ if raw.contains(|c: char| c.is_control() && c != '\n' && c != '\r') => {
            "it holds a tab or a control character"
        }
        _ if raw.contains('\n') => "its further lines are not indented",
        _ => "YAML does not read it as text",
    }
}

/// Returns the value in double quotes, keeping its line breaks.
fn requote(text: &str, span: Span) -> String {
    let raw = span.of(text);
    // A value that only lacks its closing quote, such as `"say \"hi\"`, just gets one, so that its escapes are not
    // escaped again.
    let closed = format!("{raw}\"");
    if raw.starts_with('"')
        && yaml::after_unclosed_quote(raw).is_some()
        && raw.contains('\\')
        && !raw.contains(char::is_control)
        && !yaml::has_accidental_escape(&closed)
        && matches!(yaml::load(&closed), Loaded::Text(_))
    {
        return closed;
    }
    let typed = yaml::as_typed(raw);
    if !typed.contains(['\n', '\r']) {
        return yaml::quoted(typed);
    }
    // Each further line of a quoted value must be indented, with spaces, past the column of its key.
    let first = line_at(text, span.start());
    let column = first.text.len() - first.text.trim_start_matches([' ', '-']).len();
    let requoted = lines(typed).enumerate().map(|(index, line)| {
        let content = yaml::escaped(line.text.trim_matches([' ', '\t']));
        if index == 0 || content.is_empty() {
            return content;
        }
        let is_indented = line.indent() > column && !line.text.starts_with('\t');
        " ".repeat(if is_indented { line.indent() } else { column + 2 }) + &content
    });
    format!("\"{}\"", requoted.collect::<Vec<_>>().join(line_ending(text)))
}

/// Returns a fault for each key that its parent already has. The repair is offered only where it loses nothing: for a
/// field of one line that repeats the value too.
fn duplicate_keys(text: &str, fields: &[Field]) -> Vec<BlockFault> {
    let mut keys = FxHashSet::default();
    let mut pairs = FxHashSet::default();
    let mut faults = Vec::new();
    for field in fields.iter().filter(|field| !field.is_item()) {
        let is_new_pair = pairs.insert((field.parent, field.key.of(text), field.raw.of(text)));
        if keys.insert((field.parent, field.key.of(text))) {
            continue;
        }
        let line = line_at(text, field.key.start());
        let is_copy = !is_new_pair && !field.raw.is_empty() && line.span().covers(field.raw);
        let problem = "This key is written twice, so loaders fail or keep only one value. Merge the two.";
        let repair = is_copy.then(|| Repair::new("Remove the repeated line", line.whole(), String::new()));
        faults.push(BlockFault { span: field.key, problem: problem.into(), repair });
    }
    faults
}

/// Returns what the YAML parser still objects to once every faulty value is quoted.
fn remaining_failure(text: &str, inner: Span, faults: &[ValueFault]) -> Option<BlockFault> {
    let mut repaired = String::new();
    let mut copied_to = inner.start();
    for fault in faults {
        repaired.extend([Span::new(copied_to, fault.span.start()).of(text), &fault.quoted]);
        copied_to = fault.span.end();
    }
    repaired.push_str(Span::new(copied_to, inner.end()).of(text));
    let error = load_error(&repaired)?;
    // A message reads like "could not find expected ':' at line 3 column 1, while scanning a simple key at line 2
    // column 1". The reason is the part before the first place.
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    let reason = reason.split(" at position ").next().unwrap_or_default();
    // A line with no colon is noticed only on the next line, but "simple key at line N" names the faulty line.
    let after_key = message.split_once("simple key at line ");
    let key_line = after_key.and_then(|(_, rest)| rest.split(' ').next()?.parse::<usize>().ok());
    // Lines are counted from 1, within the block.
    let number = key_line.or(error.location().map(|place| place.line())).unwrap_or(1);
    let line = lines_in(text, inner).take(number.max(1)).last()?;
    // The parser puts the path of keys before some reasons, as in "metadata.type: …". That is the user's text, so it
    // is dropped. A reason that quotes a colon, such as "could not find expected ':'", stays whole.
    let reason = if reason.contains("':") { reason } else { reason.rsplit(": ").next().unwrap_or(reason) };
    let problem = format!(
        "The front matter fails to load at this line ({reason}). Write it as 'key: value', in line with its neighbours."
    );
    Some(BlockFault { span: line.span().trimmed(text), problem, repair: None })
}
