//! `memls new recap`: writes a note that sums up one session, from the XML that an agent gives.
//! `docs/formats/recaps.md` describes both.

use crate::engine::Scope;
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::refactor::new_recap::{Origin, new_recap};
use crate::rules::guard::without_new_errors;
use crate::syntax::paths::name_of;

pub struct WriteRecap {
    /// The agent's summary XML.
    pub summary: String,
    /// The day of the session, or `None` for today.
    pub date: Option<jiff::civil::Date>,
    /// Whether to replace secrets in the summary instead of refusing it.
    pub redact: bool,
}

impl Operation for WriteRecap {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = scope.tree_for_new_note()?;
        let date = self.date.unwrap_or_else(|| jiff::ZonedDateTime::now().date());
        let project = scope.project();
        let branch = crate::vcs::current_branch(scope.workspace.disk(), &project);
        let origin = Origin { date, project: name_of(&project), branch };
        let change = new_recap(&tree, &self.summary, origin, self.redact)?;
        // This refuses a recap in which `memls check` would find an error.
        without_new_errors(&tree, &change)?;
        Ok(Planned::adding_to(scope, &tree, change))
    }
}
