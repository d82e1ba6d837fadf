//! Chooses the findings that a report shows in full, and lets one finding stand for many that have the same cause.
//!
//! Findings have the same cause if they are of one rule, severity and memory folder, and their `Finding::cause` is
//! equal. A finding without one counts by its message. Only the text for people is shortened: the report still has
//! every finding.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::file_findings::FileFindings;
use crate::note::{PublicText, public_struct};
use crate::rules::Topic;
use crate::workspace::Severity;

/// Fewer findings than this are quicker to read one by one.
const MIN_SHARING_A_CAUSE: usize = 10;

/// How many findings come with the text of their line.
#[derive(Clone, Copy)]
pub enum Excerpts {
    None,
    /// At most this many of each rule. The findings that share a cause have one between them.
    PerRule(usize),
    All,
}

/// Many findings with one cause.
#[derive(Clone)]
pub struct SharedCause {
    pub message: PublicText,
    pub count: usize,
    /// The files that have them, in order.
    pub paths: Vec<PublicText>,
}

public_struct!(SharedCause: message, count, paths);

/// What makes the causes of two findings the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CauseKey<'a> {
    rule: &'static str,
    severity: Severity,
    root: &'a Path,
    message: &'a PublicText,
}

/// A finding, with its place among those of all the files.
struct Member<'a> {
    position: usize,
    path: &'a PublicText,
    is_secret: bool,
}

/// A finding that could be shown, for itself or for all that share its cause.
struct Candidate {
    position: usize,
    rule: &'static str,
    shared_cause: Option<SharedCause>,
}

/// The findings to show in full, by their position among the findings of all the files.
#[derive(Default)]
pub(super) struct Shown(BTreeMap<usize, Option<SharedCause>>);

impl Shown {
    /// Picks a rule's commonest causes first, and then its other findings in order.
    pub(super) fn choose(files: &[FileFindings], excerpts: Excerpts) -> Self {
        let max_per_rule = match excerpts {
            Excerpts::None => return Self::default(),
            Excerpts::PerRule(max) => max,
            Excerpts::All => {
                let count = files.iter().map(|file| file.findings.len()).sum();
                return Self((0..count).map(|position| (position, None)).collect());
            }
        };
        let mut candidates = candidates(files);
        candidates.sort_by_key(|candidate| {
            (Reverse(candidate.shared_cause.as_ref().map(|cause| cause.count)), candidate.position)
        });
        let mut shown = BTreeMap::new();
        let mut counts_by_rule: BTreeMap<&str, usize> = BTreeMap::new();
        for Candidate { position, rule, shared_cause } in candidates {
            let count = counts_by_rule.entry(rule).or_default();
            if *count < max_per_rule {
                *count += 1;
                shown.insert(position, shared_cause);
            }
        }
        Self(shown)
    }

    pub(super) fn has(&self, position: usize) -> bool {
        self.0.contains_key(&position)
    }

    /// Returns the cause that the finding stands for, if it is the first of many with that cause.
    pub(super) fn shared_cause(&self, position: usize) -> Option<SharedCause> {
        self.0.get(&position)?.clone()
    }
}

fn candidates(files: &[FileFindings]) -> Vec<Candidate> {
    let mut members_by_cause: BTreeMap<CauseKey, Vec<Member>> = BTreeMap::new();
    let findings = files.iter().flat_map(|file| file.findings.iter().map(move |finding| (file, finding)));
    for (position, (file, finding)) in findings.enumerate() {
        let key = CauseKey {
            rule: finding.rule.name,
            severity: finding.severity,
            root: &file.tree.root,
            message: finding.cause.as_ref().unwrap_or(&finding.message),
        };
        let is_secret = finding.rule.topic == Topic::Secret;
        members_by_cause.entry(key).or_default().push(Member { position, path: &file.path, is_secret });
    }
    let mut candidates = Vec::new();
    for (CauseKey { rule, message, .. }, members) in members_by_cause {
        match members.first() {
            // Secrets of one kind have one message, but each must be rotated by itself.
            Some(first) if members.len() >= MIN_SHARING_A_CAUSE && !first.is_secret => {
                let mut paths: Vec<PublicText> = members.iter().map(|member| member.path.clone()).collect();
                paths.dedup();
                let shared_cause =
                    Some(SharedCause { message: message.clone(), count: members.len(), paths });
                candidates.push(Candidate { position: first.position, rule, shared_cause });
            }
            _ => {
                let alone =
                    |member: &Member| Candidate { position: member.position, rule, shared_cause: None };
                candidates.extend(members.iter().map(alone));
            }
        }
    }
    candidates
}
