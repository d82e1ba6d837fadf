//! The code actions that an editor offers at a place in a note: each finding's fixes, the refactorings, and fix-all.

use std::cmp::Reverse;

use super::fix::safe_fixes;
use crate::change::Change;
use crate::engine::Scope;
use crate::ide::actions::{ActionKind, actions};
use crate::note::{PublicText, public};
use crate::ops::Planned;
use crate::ops::error::Result;
use crate::refactor::Located;
use crate::refactor::Plan;
use crate::refactor::merge::merge;
use crate::refactor::moves::other_trees::with_other_trees;
use crate::rules::{Finding, Options, Safety, Topic, check_note};
use crate::syntax::Span;
use crate::syntax::text::line_at;
use crate::workspace::{NoteId, Tree, near_copy};

/// A selection may hold thousands of findings, and nobody picks from so long a menu.
const MAX_FINDINGS: usize = 20;

pub enum OfferKind {
    Fix {
        finding: Box<Finding>,
        /// Whether the editor should prefer this among the fixes of the finding.
        is_preferred: bool,
    },
    Refactoring(ActionKind),
    FixAll,
}

/// One code action. Its change is planned only when it is asked for.
pub struct Offer<'a> {
    pub title: PublicText,
    pub kind: OfferKind,
    /// The note that the action supersedes or archives. `choose` needs it to work out the warnings.
    retires: Option<NoteId>,
    plan: Box<dyn Fn() -> Plan + 'a>,
}

impl Offer<'_> {
    /// Plans the change without its warnings, for an offer that has yet to be chosen. If it moves files, the links to
    /// them in other trees are updated too.
    pub fn change(&self, scope: &Scope, tree: &Tree) -> Result<Change> {
        Ok(with_other_trees(scope.workspace, tree, (self.plan)()?))
    }

    /// Plans the change, with the same warnings that the command for it gives.
    pub fn choose(&self, scope: &Scope, tree: &Tree) -> Result<Planned> {
        let retired = self.retires.map(|id| Located { tree, id });
        Planned::of_refactoring(scope, tree, (self.plan)()?, retired.as_slice())
    }
}

/// Returns the offers, the likeliest first. `scope` holds just this note.
pub fn offers<'a>(scope: &'a Scope, tree: &'a Tree, id: NoteId, selection: Span) -> Vec<Offer<'a>> {
    let note = tree.note(id);
    // The whole line counts, so that the cursor need not be on the fault itself.
    let lines =
        line_at(&note.text, selection.start()).span().join(line_at(&note.text, selection.end()).span());
    // `choices_at` asks for the fixes that only an editor offers, which can be costly to work out.
    let mut findings = check_note(tree, id, Options { choices_at: Some(lines), ..Options::default() });
    let has_safe_fix = findings.iter().any(|finding| finding.has_fix(Safety::Safe));
    findings.retain(|finding| finding.span.meets(lines));
    // Findings at the selection itself come first, and then the more severe.
    findings.sort_by_key(|finding| (!finding.span.meets(selection), Reverse(finding.severity)));
    let mut offers: Vec<Offer> = Vec::new();
    for mut finding in findings.into_iter().take(MAX_FINDINGS) {
        let merge_offers = merge_offers(scope, Located { tree, id }, &finding);
        // A finding's first offer is the preferred one, unless it only adds an ignore comment.
        let has_merge_offers = !merge_offers.is_empty();
        offers.extend(merge_offers);
        for (rank, fix) in std::mem::take(&mut finding.fixes).into_iter().enumerate() {
            let title = fix.title.clone();
            let is_preferred = rank == 0 && !has_merge_offers && !fix.adds_ignore_comment();
            let kind = OfferKind::Fix { finding: finding.clone().into(), is_preferred };
            offers.push(Offer { title, kind, retires: None, plan: Box::new(move || fix.change(tree, note)) });
        }
    }
    // The offers to ignore a finding come after all real fixes.
    offers.sort_by_key(|offer| offer.title.starts_with(crate::rules::IGNORE_VERB));
    for action in actions(tree, id, selection) {
        let kind = OfferKind::Refactoring(action.kind);
        offers.push(Offer { title: action.title, kind, retires: action.retires, plan: action.plan });
    }
    if has_safe_fix {
        let title = "Apply all safe memls fixes".into();
        let plan = Box::new(|| Ok(safe_fixes(scope).change));
        offers.push(Offer { title, kind: OfferKind::FixAll, retires: None, plan });
    }
    offers
}

/// Offers to merge two notes with nearly the same wording, in either direction. The rule that reports such notes
/// cannot offer this fix itself, as a merge also rewrites links in other trees.
fn merge_offers<'a>(scope: &'a Scope, this: Located<'a>, finding: &Finding) -> Vec<Offer<'a>> {
    let is_copy = finding.rule.topic == Topic::NearCopy;
    let Some(id) = is_copy.then(|| near_copy(this.tree, this.note())).flatten() else { return Vec::new() };
    let copy = Located { id, ..this };
    let offer = |title, other: Located<'a>, survivor: Located<'a>, is_preferred| Offer {
        title,
        kind: OfferKind::Fix { finding: finding.clone().into(), is_preferred },
        retires: None,
        plan: Box::new(move || merge(scope.workspace, &[other], survivor)),
    };
    // The last argument makes the first of the two the one that the editor prefers.
    vec![
        offer(public!("Merge {} into this note", copy.note().card), copy, this, true),
        offer(public!("Merge this note into {}", copy.note().card), this, copy, false),
    ]
}
