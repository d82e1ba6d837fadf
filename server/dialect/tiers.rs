//! Tier rules: coding guidelines for an agent, which the `capture` dialect calls architectural rules. They are notes,
//! and have nothing to do with the rules that memls checks. They lie in four folders called tiers, and one in a higher
//! tier overrides the one of the same name below it.
//!
//! A patch is an override that changes only single bullets, which it names by id:
//!
//! ```text
//! ---
//! override: maps/units
//! mode: patch
//! ---
//! ## remove
//! - feet
//! ## replace
//! - id: metres
//!   with: Store every distance in millimetres.
//! ```

use std::path::{Path, PathBuf};

use crate::note::Note;
use crate::note::record::section_lines;
use crate::syntax::text::{after_bullet, lines_from};
use crate::syntax::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// The lowest tier, which memls never writes.
    Shipped,
    Company,
    User,
    Project,
}

impl Tier {
    /// Lowest first.
    pub const ALL: [Self; 4] = [Self::Shipped, Self::Company, Self::User, Self::Project];

    /// Returns the tier's name as the `origin` key of a tier rule's front matter spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shipped => "shipped",
            Self::Company => "company",
            Self::User => "user",
            Self::Project => "project",
        }
    }

    fn folder_name(self) -> &'static str {
        match self {
            Self::Shipped => "architectural-rules",
            Self::Company => "architectural-rules-company",
            Self::User => "architectural-rules-local",
            Self::Project => "rules",
        }
    }

    pub fn of_folder_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tier| tier.folder_name() == name)
    }

    /// `claude` is the user's Claude folder, or for the project tier the project's `.claude`.
    pub fn folder(self, claude: &Path) -> PathBuf {
        claude.join(self.folder_name())
    }
}

/// Returns the ids that a patch removes or replaces, without any quotes around them.
pub fn patched_ids(patch: &Note) -> Vec<&str> {
    let items = |title| {
        let outermost = section_lines(patch, title).filter(|line| line.indent() == 0);
        outermost.filter_map(|line| after_bullet(line.text))
    };
    let replaced = items("replace").filter_map(|item| item.strip_prefix("id:"));
    items("remove").chain(replaced).map(|id| yaml::as_typed(id.trim())).collect()
}

/// Returns the ids that a patch may name in `lower`, the tier rule that it overrides. A bullet's own text serves as an
/// id too, so `- Use feet <!-- id: feet -->` gives both `feet` and `Use feet`.
pub fn patchable_ids(lower: &Note) -> Vec<&str> {
    let comment_ids = lower.markdown.comments.iter().filter_map(|span| {
        let comment = lower.slice(*span).strip_prefix("<!--")?.strip_suffix("-->")?;
        comment.trim().strip_prefix("id:").map(str::trim)
    });
    let bullets = lines_from(&lower.text, lower.body_start()).filter_map(|line| after_bullet(line.text));
    let bullet_texts = bullets.flat_map(|item| {
        match item.split_once("<!--").and_then(|(head, rest)| Some((head, rest.split_once("-->")?.1))) {
            Some((head, tail)) => [head.trim(), tail.trim()],
            None => [item.trim(), ""],
        }
    });
    comment_ids.chain(bullet_texts).filter(|id| !id.is_empty()).collect()
}
