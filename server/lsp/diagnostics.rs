//! Findings as diagnostics, pushed for every file whenever they differ from what the client shows.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;

use super::convert::Positions;
use super::session::{Outgoing, Published, Session, file_uri};
use crate::engine::{LiveState, Subscriber, Update};
use crate::ide::navigation::FileSpan;
use crate::note::{public, with_commas};
use crate::rules::{Decoration, Finding};
use crate::workspace::Severity;
use tower_lsp_server::ls_types::*;

/// Past this many findings of one rule in a file, one diagnostic counts the rest.
const MAX_PER_RULE: usize = 200;

impl Subscriber for Session {
    fn live(&mut self) -> &mut LiveState {
        &mut self.live
    }

    /// Passes on to the client what the engine has found.
    fn receive(&mut self, update: Update) {
        match update {
            Update::Checked { path, text, findings, is_reply } => {
                // After a check that an edit or an opening asked for (`is_reply`), the document gets its
                // diagnostics even if they are unchanged, so that the client knows which version was judged.
                let is_forced = is_reply && self.documents.contains_key(&path);
                self.publish(&path, self.diagnostics(&path, &text, findings), is_forced);
            }
            Update::NotMemory(path) => self.publish(&path, Vec::new(), /* is_forced */ false),
            // The engine now knows an open document by another path, as when the editor reached it through a symbolic
            // link.
            Update::Renamed { from, to } => {
                if let Some(open) = self.documents.remove(&from) {
                    self.documents.insert(to, open);
                }
            }
            // After a reload, the diagnostics of files that are no longer memory are cleared.
            Update::Reloaded => {
                let gone = self.published.keys().filter(|path| self.live.workspace.find(path).is_none());
                for path in gone.cloned().collect::<Vec<_>>() {
                    self.publish(&path, Vec::new(), /* is_forced */ false);
                }
            }
            // Hints and lenses show only in open documents, so with none there is nothing to refresh.
            Update::FilesChanged if self.documents.is_empty() => {}
            Update::FilesChanged => self.send(Outgoing::Refresh(self.features)),
            Update::Problem(problem) => self.send(Outgoing::Message(MessageType::ERROR, problem)),
        }
    }
}

impl Session {
    /// Converts a file's findings. Hints are sent only for open documents, and each rule is capped at
    /// `MAX_PER_RULE`.
    fn diagnostics(&self, path: &Path, text: &str, mut findings: Vec<Finding>) -> Vec<Diagnostic> {
        findings.retain(|finding| finding.severity > Severity::Hint || self.documents.contains_key(path));
        if findings.is_empty() {
            return Vec::new();
        }
        let mut totals = BTreeMap::<&str, usize>::new();
        let mut counts = BTreeMap::<&str, usize>::new();
        findings.iter().for_each(|finding| *totals.entry(finding.rule.name).or_default() += 1);
        findings.retain_mut(|finding| {
            let count = *counts.entry(finding.rule.name).and_modify(|count| *count += 1).or_insert(1);
            // The first finding past the limit is kept, and its message counts the rest.
            if count == MAX_PER_RULE + 1 {
                let rest = totals.get(finding.rule.name).map_or(0, |total| total - MAX_PER_RULE);
                finding.message = public!("{} more of these from here on are not shown.", with_commas(rest));
            }
            count <= MAX_PER_RULE + 1
        });
        let positions = self.positions(path, text);
        findings.iter().map(|finding| self.diagnostic(&positions, finding)).collect()
    }

    /// Converts one finding. Editors strike through a `DEPRECATED` range and dim an `UNNECESSARY` one. `Dimming` has a
    /// span of its own, which replaces the finding's, such as the part of an index that the agent never loads.
    pub fn diagnostic(&self, positions: &Positions, finding: &Finding) -> Diagnostic {
        let (span, tag) = match finding.decoration {
            Decoration::StruckThrough if self.features.diagnostic_tags => {
                (finding.span, Some(DiagnosticTag::DEPRECATED))
            }
            Decoration::Dimming(dimmed) if self.features.diagnostic_tags => {
                (dimmed, Some(DiagnosticTag::UNNECESSARY))
            }
            _ => (finding.span, None),
        };
        let related = finding.related.iter().filter_map(|related| {
            let location =
                self.locations(&[FileSpan { path: related.path.clone(), span: related.span }]).pop()?;
            Some(DiagnosticRelatedInformation { location, message: related.message.to_owned() })
        });
        let has_related = self.features.related_information && !finding.related.is_empty();
        Diagnostic {
            range: positions.range(span),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(finding.rule.name.to_owned())),
            source: Some("memls".to_owned()),
            message: finding.message.to_string(),
            related_information: has_related.then(|| related.collect()),
            tags: tag.map(|tag| vec![tag]),
            ..Default::default()
        }
    }

    /// Sends a file's diagnostics if they differ from those that the client shows, or if `is_forced`.
    fn publish(&mut self, path: &Path, diagnostics: Vec<Diagnostic>, is_forced: bool) {
        let last_sent = self.published.remove(path);
        if last_sent.is_none() && diagnostics.is_empty() && !is_forced {
            return;
        }
        let open = self.documents.get(path);
        let known_uri = open.map(|open| &open.uri).or(last_sent.as_ref().map(|last_sent| &last_sent.uri));
        let Some(uri) = known_uri.cloned().or_else(|| file_uri(path)) else { return };
        let version = open.map(|open| open.version).filter(|_| self.features.diagnostic_versions);
        // If the file's URI is now spelt differently, the diagnostics under the old URI are cleared, or each finding
        // would show twice.
        if let Some(old) = last_sent.as_ref().filter(|old| old.uri != uri) {
            self.send(Outgoing::Diagnostics(PublishDiagnosticsParams::new(
                old.uri.clone(),
                Vec::new(),
                None,
            )));
        }
        let hash = rustc_hash::FxBuildHasher.hash_one(serde_json::to_vec(&diagnostics).unwrap_or_default());
        if !diagnostics.is_empty() {
            self.published.insert(path.to_owned(), Published { uri: uri.clone(), hash });
        }
        if is_forced || last_sent != Some(Published { uri: uri.clone(), hash }) {
            self.send(Outgoing::Diagnostics(PublishDiagnosticsParams::new(uri, diagnostics, version)));
        }
    }
}
