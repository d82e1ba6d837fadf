//! Says what a rule is for.

use super::error::CheckError;
use crate::ide::hover::Hover;
use crate::note::{PublicText, public_types};
use crate::ops::error::Result;
use crate::rules::{self, Options, RULES, Rule, check_note};
use crate::workspace::settings::suggestion;
use crate::workspace::{NoteId, Tree};

// A rule holds only memls's own words, so it may be shown without masking.
public_types!(Rule);

pub(super) fn rule_named(name: &str) -> Result<&'static Rule> {
    rules::named(name).ok_or_else(|| {
        CheckError::UnknownRule { name: name.into(), suggestion: suggestion(name, rules::names()) }.into()
    })
}

/// Returns the rule's page of the manual, or with no name a list of all rules.
pub fn explain(name: Option<&str>) -> Result<PublicText> {
    let line = |rule: &&Rule| format!("{:<22} {:<8} {}\n", rule.name, rule.severity.name(), rule.summary);
    Ok(match name {
        Some(name) => PublicText::render(rule_named(name)?, Rule::explanation),
        None => PublicText::from_outside(RULES.iter().map(line).collect::<String>()),
    })
}

/// Returns the editor's hover for the finding at `offset`, which says why its rule matters. A hover's paragraphs are
/// plain text, so the backticks are dropped from the rule's Markdown.
pub fn finding_at(tree: &Tree, id: NoteId, offset: usize) -> Option<Hover> {
    let finding =
        check_note(tree, id, Options::default()).into_iter().find(|finding| finding.span.contains(offset))?;
    let paragraphs = vec![PublicText::render(finding.rule, |rule| rule.details.replace('`', ""))];
    Some(Hover { span: finding.span, title: finding.rule.name.into(), paragraphs })
}
