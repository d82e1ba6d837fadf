//! The report of what loads, as text and as JSON. The command line and the editors show the same one.

use std::path::Path;

use serde_json::{Value, json};

use super::context::{INDEX_REASON, Loaded, name_lost};
use crate::syntax::escape::controls;
use crate::syntax::paths::display;
use crate::syntax::text::{counted, grouped};

pub fn bar(percent: usize) -> String {
    const WIDTH: usize = 20;
    let filled = (percent * WIDTH).div_ceil(100).min(WIDTH);
    format!("[{}{}]", "#".repeat(filled), "-".repeat(WIDTH - filled))
}

pub fn text(all: &[Loaded], base: &Path) -> String {
    let mut lines: Vec<String> = Vec::new();
    for file in all {
        lines.push(format!(
            "{}  ({}; {}, {} bytes)",
            display(base, &file.path),
            file.reason,
            counted(file.lines, "line"),
            grouped(file.bytes)
        ));
        lines.extend(
            file.share.iter().map(|(percent, limit)| format!("  {} {percent}% of {limit}", bar(*percent))),
        );
        if let Some(cut) = &file.cut {
            let named = if cut.entries.is_empty() {
                String::new()
            } else {
                format!(", with {}", name_lost(&cut.entries, 8))
            };
            lines.push(format!(
                "  cut at line {}: the agent never sees {}{named}",
                cut.line,
                counted(cut.lost_lines, "line")
            ));
        }
        lines.extend(file.costliest.iter().map(|(line, length, excerpt)| {
            format!("  line {line} takes {} characters: {excerpt}", grouped(*length))
        }));
    }
    lines.extend((!all.is_empty()).then(String::new).into_iter().chain([summary(all)]));
    lines.iter().map(|line| format!("{}\n", controls(line))).collect()
}

pub fn summary(all: &[Loaded]) -> String {
    let bytes: usize = all.iter().map(|file| file.text.len()).sum();
    let cut = all.iter().filter(|file| file.cut.is_some()).count();
    match (all.len(), cut) {
        (0, _) => "Nothing loads at start: there is no instruction file, always-on rule or MEMORY.md here."
            .to_owned(),
        (files, 0) => format!(
            "At start: {}, {} bytes (about {} tokens). Nothing is cut.",
            counted(files, "file"),
            grouped(bytes),
            grouped(bytes / 4)
        ),
        (files, _) => format!(
            "At start: {}, {} bytes (about {} tokens), with {cut} cut short.",
            counted(files, "file"),
            grouped(bytes),
            grouped(bytes / 4)
        ),
    }
}

pub fn as_json(all: &[Loaded], base: &Path) -> Value {
    let file = |it: &Loaded| {
        json!({
            "path": display(base, &it.path),
            "reason": it.reason,
            "lines": it.lines,
            "bytes": it.bytes,
            "percent": it.share.as_ref().map(|(percent, _)| percent),
            "limit": it.share.as_ref().map(|(_, limit)| limit),
            "cut": it.cut.as_ref().map(|cut| json!({"line": cut.line, "lost_lines": cut.lost_lines, "entries": cut.entries})),
            "costliest": it.costliest.iter().map(|(line, chars, text)| json!({"line": line, "characters": chars, "text": text})).collect::<Vec<_>>(),
        })
    };
    let fullest =
        all.iter().filter(|it| it.reason == INDEX_REASON).filter_map(|it| Some(it.share.as_ref()?.0)).max();
    json!({"version": 1, "index_percent": fullest, "files": all.iter().map(file).collect::<Vec<_>>()})
}
