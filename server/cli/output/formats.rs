//! Output for programs: JSON, and findings as GitHub annotations, Markdown and SARIF.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::findings::{RuleCount, counts_by_rule, summary, summary_naming_trees};
use crate::ops::check::report::{Report, Row, TreeRow};
use crate::ops::check::since::BranchReport;
use crate::rules::RULES;
use crate::syntax::escape::{self, controls, destination, is_invisible};
use crate::workspace::Severity;

/// The `version` field of the JSON report.
const JSON_VERSION: u32 = 1;

/// Returns indented JSON in which invisible and control characters are escaped, so that it is safe to print on a
/// terminal.
pub fn pretty_json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).unwrap_or_default() + "\n";
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        // `serde_json` has escaped the control characters below the space already. The line breaks that are left belong
        // to its layout, and must stay.
        if character > '~' && (character.is_control() || is_invisible(character)) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Returns the report of `check --format json`, with the counts by rule if `with_statistics`.
pub fn json(report: &Report, with_statistics: bool) -> String {
    #[derive(Serialize)]
    struct Output<'a> {
        version: u32,
        trees: &'a [TreeRow],
        findings: &'a [Row],
        #[serde(skip_serializing_if = "Option::is_none")]
        statistics: Option<Vec<RuleCount>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        since: Option<&'a BranchReport>,
    }
    let statistics = with_statistics.then(|| counts_by_rule(report));
    pretty_json(&Output {
        version: JSON_VERSION,
        trees: &report.trees,
        findings: &report.findings,
        statistics,
        since: report.since.as_ref(),
    })
}

/// Returns a GitHub Actions workflow command for each finding, and then the summary:
///
/// ```text
/// ::error file=memory/db.md,line=7,endLine=7,col=30,endColumn=38,title=memls secret::This secret …
/// ```
pub fn github(report: &Report) -> String {
    // A workflow command is one line, in which `%` starts an escape. `controls` spells out any other control character.
    let escape = |text: &str| {
        controls(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
    };
    let annotations = report.findings.iter().map(|row| {
        let Row { line, column, end_line, end_column, rule, .. } = row;
        // GitHub has only one level below `warning`.
        let level = if row.severity >= Severity::Warning { row.severity.name() } else { "notice" };
        // `:` and `,` would end the value of a property.
        let file = escape(&row.repository_path).replace(':', "%3A").replace(',', "%2C");
        // GitHub takes columns only within one line.
        let columns =
            if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
        let location = format!("file={file},line={line},endLine={end_line}{columns}");
        format!("::{level} {location},title=memls {rule}::{}\n", escape(&row.message))
    });
    // The runner takes `##[…]` for a command too, and a folder's name in the summary could hold that.
    annotations.collect::<String>() + &summary(report).replace("##[", "# #[")
}

/// Returns the report for a job summary or a comment, with the worst findings first in a table.
pub fn markdown(report: &Report) -> String {
    const MAX_ROWS: usize = 100;
    let summary = summary_naming_trees(report, /* names_trees */ false);
    let mut text = format!("### memls\n\n{summary}\n");
    let mut rows: Vec<&Row> = report.findings.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.severity));
    if !rows.is_empty() {
        text += "| Severity | Where | Rule | Finding |\n|---|---|---|---|\n";
        for row in rows.iter().take(MAX_ROWS) {
            let [path, message] = [&row.repository_path, &row.message].map(|cell| escape::markdown(cell));
            text +=
                &format!("| {} | {path}:{} | {} | {message} |\n", row.severity.name(), row.line, row.rule);
        }
        text += "\n";
    }
    if rows.len() > MAX_ROWS {
        text += &format!("{} more are not shown.\n\n", rows.len() - MAX_ROWS);
    }
    text + &report
        .since
        .as_ref()
        .map(|branch| super::branch::lists(branch, escape::markdown))
        .unwrap_or_default()
}

/// Returns the report as SARIF 2.1.0, the format that code scanning services read.
pub fn sarif(report: &Report) -> String {
    // `info` and `hint` both become SARIF's `note`.
    let level = |severity: Severity| if severity >= Severity::Warning { severity.name() } else { "note" };
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.details},
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": level(rule.severity)},
        })
    });
    // Equal findings in one file are told apart by a running number after their hash.
    let mut repeats = BTreeMap::new();
    let results = report.findings.iter().map(|row| {
        // The identity holds no position, so the scanning service recognises a finding after its line has moved.
        let identity = format!("{}\n{}\n{}", row.repository_path, row.rule, row.message);
        // The hash is cut to eight bytes, and written in hex.
        let hash: String = Sha256::digest(identity).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
        let repeat = repeats.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        let uri = uri_of(&row.repository_path);
        let region = json!({"startLine": row.line, "startColumn": row.column, "endLine": row.end_line, "endColumn": row.end_column});
        json!({
            "ruleId": row.rule,
            "level": level(row.severity),
            // In SARIF, `[text](target)` is a link.
            "message": {"text": row.message.replace('[', "\\[").replace(']', "\\]")},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
            // GitHub reads only `primaryLocationLineHash`. That is left to its upload action, which warns of any value
            // but its own: a hash of the line's text, and so perhaps of a secret.
            "partialFingerprints": {"memls/v1": format!("{hash}:{repeat}")},
        })
    });
    let driver =
        json!({"name": "memls", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()});
    pretty_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results.collect::<Vec<_>>()}],
    }))
}

/// Returns a relative URI for a relative path, and a `file:` URI for an absolute one.
fn uri_of(path: &str) -> String {
    // `destination` percent-encodes a path for a Markdown link. It leaves these characters, which a URI may not hold.
    const STILL_TO_ENCODE: &AsciiSet = &CONTROLS.add(b'{').add(b'}').add(b'^');
    let encoded = utf8_percent_encode(&destination(path), STILL_TO_ENCODE).to_string();
    if Path::new(path).is_absolute() {
        // The colon of a drive is not encoded, as in `file:///C:/shop`.
        let encoded = if cfg!(windows) { encoded.replacen("%3A/", ":/", 1) } else { encoded };
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
