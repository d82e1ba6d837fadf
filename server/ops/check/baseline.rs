//! A baseline: the findings that a team has chosen to live with, which `check --baseline` leaves out of its report.
//!
//! ```json
//! {"version": 1, "findings": [{"path": "memory/a.md", "rule": "broken-link", "hash": "0a8da140d6d4d532", "count": 1}]}
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::CheckError;
use super::error::CheckRefusal;
use crate::change::Change;
use crate::dialect::refine::short_hash;
use crate::engine::{OpenError, Scope};
use crate::note::{Mask, Note};
use crate::ops::error::Result;
use crate::rules::{Finding, Topic};
use crate::secrets::Secret;
use crate::syntax::Span;
use crate::syntax::paths::{normalize, parent_of, relative_to};
use crate::syntax::text::{line_at, one_line, without_bom};
use crate::write::state_file::StateFile;

const VERSION: u64 = 1;

/// The stored format, which `docs/commands.md` describes.
#[derive(Serialize, Deserialize)]
struct BaselineFile {
    version: u64,
    findings: Vec<CountedFinding>,
}

#[derive(Serialize, Deserialize)]
struct CountedFinding {
    #[serde(flatten)]
    identity: Identity,
    count: usize,
}

/// What a finding is recognised by. It has no line number, so that edits around the finding do not change it.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    /// The path from the baseline's own folder, so that it serves any working folder.
    path: String,
    rule: String,
    /// A hash of the masked text that the finding marks.
    hash: String,
    /// For a secret, a hash that tells it from the other secrets of its file: all are masked alike, so `hash` cannot.
    /// Unless the secret is a long random token, this hashes only its kind and its masked line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    /// For a secret, four hex digits of its own hash, or `none` if it could be guessed. They show that a key was
    /// replaced, even where `detail` stays the same. A stored finding that lacks this field is matched by the other
    /// fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

/// How often each finding was seen when the baseline was written.
#[derive(Clone)]
pub struct Baseline {
    path: PathBuf,
    counts: BTreeMap<Identity, usize>,
    /// The files among which a finding may move and still be recognised.
    one_file: BTreeSet<PathBuf>,
}

impl Baseline {
    /// Starts an empty baseline for the file `typed_path`.
    pub fn new(scope: &Scope, typed_path: &Path) -> Self {
        Self {
            path: normalize(&scope.cwd.join(typed_path)),
            counts: BTreeMap::new(),
            one_file: BTreeSet::new(),
        }
    }

    /// Lets a finding of any of `paths` stand for the same finding in another of them.
    pub fn treat_as_one_file<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) {
        self.one_file.extend(paths.map(Path::to_owned));
    }

    /// Reads the baseline at `typed_path`, the path as the user typed it. One that is missing, damaged or newer is an error.
    pub fn read(scope: &Scope, typed_path: &Path) -> Result<Self> {
        let mut baseline = Self::new(scope, typed_path);
        let disk = scope.workspace.disk();
        let contents = disk
            .read_without_limit(&baseline.path)
            .ok_or_else(|| CheckError::NoBaseline(typed_path.into()))?;
        let text = contents.map_err(|error| OpenError::Unreadable(typed_path.into(), error))?;
        let text = without_bom(&text);
        let damaged = |error: serde_json::Error| CheckError::DamagedBaseline {
            path: typed_path.into(),
            line: error.line(),
        };
        let json: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        if let Some(version) =
            json.get("version").and_then(|version| version.as_u64()).filter(|version| *version > VERSION)
        {
            return Err(CheckError::NewerBaseline { path: typed_path.into(), version }.into());
        }
        let file: BaselineFile = serde_json::from_str(text).map_err(damaged)?;
        baseline.counts.extend(file.findings.into_iter().map(|counted| (counted.identity, counted.count)));
        Ok(baseline)
    }

    /// Returns what the finding is recognised by. Users' baseline files hold these hashes, so a change in how they are
    /// made needs a new `VERSION`.
    fn identity(&self, note: &Note, mask: &Mask, finding: &Finding) -> Identity {
        const MAX_HASHED_BYTES: usize = 1024;
        let start = finding.span.start();
        let marked =
            Span::new(start, note.text.floor_char_boundary(finding.span.end().min(start + MAX_HASHED_BYTES)));
        let secret = secret_of(note, finding);
        Identity {
            path: if self.one_file.contains(&note.path) {
                String::new()
            } else {
                relative_to(parent_of(&self.path), &note.path)
            },
            rule: finding.rule.name.to_owned(),
            hash: short_hash(&one_line(&mask.shown(marked))),
            detail: secret.map(|secret| secret_detail(note, mask, secret)),
            fingerprint: secret.map(|secret| secret.fingerprint(&note.text).unwrap_or("none".into())),
        }
    }

    /// Returns the identities under which the finding may be recorded, the exact one first. The second has no
    /// `fingerprint`, as a stored finding may lack one.
    fn identities(&self, note: &Note, mask: &Mask, finding: &Finding) -> [Identity; 2] {
        let exact = self.identity(note, mask, finding);
        [exact.clone(), Identity { fingerprint: None, ..exact }]
    }

    pub fn add(&mut self, note: &Note, mask: &Mask, finding: &Finding) {
        *self.counts.entry(self.identity(note, mask, finding)).or_default() += 1;
    }

    /// Whether the finding is recorded. Unlike `take`, this does not count it.
    pub fn has(&self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        self.identities(note, mask, finding).iter().any(|identity| self.counts.contains_key(identity))
    }

    /// Uses up one record of the finding. Returns false if none is left.
    pub fn take(&mut self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        for identity in self.identities(note, mask, finding) {
            if let Some(left @ 1..) = self.counts.get_mut(&identity) {
                *left -= 1;
                return true;
            }
        }
        false
    }

    /// Returns the change that saves the baseline. It refuses to overwrite a file that does not look like a baseline.
    pub fn save(self, scope: &Scope, typed_path: &Path) -> Result<Change> {
        let old = StateFile::read(self.path, scope.workspace.disk())?;
        if old.text().is_some_and(|text| !text.trim().is_empty() && !text.contains("\"findings\"")) {
            return Err(CheckRefusal::OverwritesOtherFile(typed_path.into()).into());
        }
        let findings =
            self.counts.into_iter().map(|(identity, count)| CountedFinding { identity, count }).collect();
        let text = serde_json::to_string_pretty(&BaselineFile { version: VERSION, findings })
            .unwrap_or_default()
            + "\n";
        Ok(Change { files: old.set(Some(text)).into_iter().collect() })
    }
}

/// Returns the secret that a finding is about. `None` for the findings of other rules.
fn secret_of<'a>(note: &'a Note, finding: &Finding) -> Option<&'a Secret> {
    if finding.rule.topic != Topic::Secret {
        return None;
    }
    note.secrets.get(note.secrets.binary_search_by_key(&finding.span, |secret| secret.span).ok()?)
}

/// Returns a hash that tells this secret from others. A long random token is hashed itself. A password could be guessed
/// from its hash, so it is known only by its kind and the masked words around it.
fn secret_detail(note: &Note, mask: &Mask, secret: &Secret) -> String {
    const MARGIN_BYTES: usize = 200;
    if secret.is_unguessable(&note.text) {
        return short_hash(note.slice(secret.span));
    }
    let start = secret.span.start();
    let end = secret.span.end();
    let [from, to] =
        [start.saturating_sub(MARGIN_BYTES), end + MARGIN_BYTES].map(|at| note.text.floor_char_boundary(at));
    let line = line_at(Span::new(from, to).of(&note.text), start - from).span().shifted(from);
    short_hash(&format!("{} {}", secret.name, one_line(&mask.shown(line))))
}
