//! The findings of a check, file by file, before they are masked for a report.

use crate::note::{Note, PublicText};
use crate::rules::Finding;
use crate::workspace::Tree;

/// One file's findings.
pub struct FileFindings<'a> {
    pub tree: &'a Tree,
    pub note: &'a Note,
    pub path: PublicText,
    pub findings: Vec<Finding>,
}
