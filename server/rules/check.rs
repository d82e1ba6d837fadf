//! Runs the rules on a note, and applies what the settings and ignore comments say to their findings.

use std::cell::OnceCell;

use super::ignore::{drop_ignored, ignore_comment};
use super::set_aside::lower_if_set_aside;
use super::{Applies, Decoration, Finding, Fix, RULES, Rule, Safety, Topic};
use crate::change::Edit;
use crate::dialect::Dialect;
use crate::host::Purpose;
use crate::note::{Kind, Mask, Note, PublicText, Status, conflicts};
use crate::syntax::words::likeness;
use crate::syntax::{Span, escape};
use crate::workspace::{NoteId, Settings, Tree, mask_in_tree, parallel_map, status};

/// How many names are offered for a misspelt one, and how like it they must be, from 0 to 1.
pub(super) const MAX_SUGGESTIONS: usize = 3;
pub(super) const MIN_LIKENESS: f64 = 0.75;

/// What a caller wants from a check.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Picks the rules to run.
    pub runs: &'a (dyn Fn(&Rule) -> bool + Sync),
    /// The part of the note for which fixes of `Safety::Choice` are worked out. They can be costly, and only an
    /// editor offers them.
    pub choices_at: Option<Span>,
    /// Whether to report even what an ignore comment covers.
    pub overrides_ignores: bool,
    /// Whether fixes are only shown, as with `--diff`. Only the fix loop reads this: it skips the fixes of a read-only
    /// file, except in a preview.
    pub is_preview: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { runs: &|_| true, choices_at: None, overrides_ignores: false, is_preview: false }
    }
}

/// What a rule sees, and where it reports.
pub struct Check<'a> {
    pub tree: &'a Tree,
    pub id: NoteId,
    pub note: &'a Note,
    pub dialect: &'static Dialect,
    pub settings: &'a Settings,
    /// The rule that is running.
    rule: &'static Rule,
    choices_at: Option<Span>,
    mask: OnceCell<Mask<'a>>,
    findings: Vec<Finding>,
}

impl Check<'_> {
    /// Adds a finding of the running rule. Returns it, so that the rule can add fixes or change its severity.
    pub fn report(&mut self, span: Span, message: impl Into<PublicText>) -> &mut Finding {
        let message = message.into().map(|text| escape::controls(text).into_owned());
        self.findings.push_mut(Finding {
            rule: self.rule,
            severity: self.rule.severity,
            span,
            message,
            cause: None,
            related: Vec::new(),
            fixes: Vec::new(),
            decoration: Decoration::Underlined,
            always_blocks_writes: false,
        })
    }

    /// Returns the note's text at `span` for a message, with secrets and private text masked.
    pub fn quote(&self, span: Span) -> PublicText {
        self.mask.get_or_init(|| mask_in_tree(self.tree, self.note)).excerpt(span)
    }

    /// Returns `suggestion` for a message. It is made from the text at `span`, so it is withheld if that text is
    /// private or a secret.
    pub fn mask_if_hidden_at(&self, span: Span, suggestion: &str) -> PublicText {
        const MAX_SHOWN_LEN: usize = 80;
        let is_hidden = self.mask.get_or_init(|| mask_in_tree(self.tree, self.note)).hides(span);
        if is_hidden {
            crate::note::mask::WITHHELD.into()
        } else {
            PublicText::from_outside(crate::syntax::text::shorten(suggestion, MAX_SHOWN_LEN))
        }
    }

    /// Calls `choices` for the fixes of a finding at `span`, but only if an editor has asked for the fixes there.
    pub fn choices_if_editor_asks<F: IntoIterator<Item = Fix>>(
        &self,
        span: Span,
        choices: impl FnOnce() -> F,
    ) -> Vec<Fix> {
        if self.choices_at.is_some_and(|wanted| wanted.meets(span)) {
            choices().into_iter().collect()
        } else {
            Vec::new()
        }
    }

    /// Returns the few other notes whose names are most like `name`.
    pub fn likely_notes(&self, name: &str) -> Vec<NoteId> {
        let stem = crate::syntax::paths::stem(name);
        let mut scored = Vec::new();
        for id in self.tree.ids().filter(|&id| id != self.id) {
            let card = self.tree.card(id);
            let score = likeness(stem, card.stem()).max(likeness(stem, &card.name));
            if score >= MIN_LIKENESS && !card.is_private {
                scored.push((score, &card.rel, id));
            }
        }
        scored.sort_by(|(score, rel, _), (other_score, other_rel, _)| {
            other_score.total_cmp(score).then_with(|| rel.cmp(other_rel))
        });
        scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, _, id)| id).collect()
    }

    fn is_subject_to(&self, rule: &Rule) -> bool {
        let kind = self.note.card.kind;
        match rule.applies {
            // An inbox is the file in which `memls refine prepare` hands raw conversation to an agent. It is no note.
            _ if kind == Kind::Inbox => false,
            Applies::EveryFile => true,
            // The log of a conversation, and a file that could not be read, get only the rules for every file.
            _ if kind == Kind::Transcript || self.note.read_error.is_some() => false,
            // A rule for certain files picks them out in its own check.
            Applies::NotesAndInstructions | Applies::Files(_) => true,
            // An ordinary note has no `purpose`, and its front matter must be YAML. Of the files that a host reads for
            // a purpose, only instruction files and skills need YAML.
            Applies::Yaml => self.note.purpose.is_none_or(Purpose::needs_yaml),
            Applies::Notes => kind != Kind::Instruction,
            Applies::Dialects(test) => test(self.dialect),
        }
    }
}

/// Returns the note's findings, in order of place, then rule.
pub fn check_note(tree: &Tree, id: NoteId, options: Options) -> Vec<Finding> {
    let note = tree.note(id);
    let settings = tree.settings_for(&note.path);
    // Any rule will do to start with, as the loop below sets each in turn.
    let Some(&rule) = RULES.first() else { return Vec::new() };
    let dialect = tree.dialect(&note.card);
    let mut check = Check {
        tree,
        id,
        note,
        dialect,
        settings: &settings,
        rule,
        choices_at: options.choices_at,
        mask: OnceCell::new(),
        findings: Vec::new(),
    };
    for &rule in RULES {
        // In the settings, a level of `None` means `off`.
        let is_turned_off = || settings.rules.get(rule.name) == Some(&None);
        if check.is_subject_to(rule) && (options.runs)(rule) && !is_turned_off() {
            check.rule = rule;
            (rule.check)(&mut check);
        }
    }
    let mut findings = check.findings;
    // A rule sees what a note says of itself. One that others call superseded need not be true today either.
    let is_outdated = |finding: &Finding| finding.rule.topic == Topic::Outdated;
    if note.card.status.is_current()
        && findings.iter().any(is_outdated)
        && status(tree, id) == Status::Superseded
    {
        findings.retain(|finding| !is_outdated(finding));
    }
    if !findings.is_empty() && !options.overrides_ignores {
        drop_ignored(note, &mut findings);
    }
    lower_if_set_aside(tree, note, &mut findings);
    // In a file with a merge conflict, a fix could mix up the two sides or git's markers. So only the fix for the
    // conflict itself is applied in bulk.
    let has_conflict =
        findings.iter().any(|finding| finding.bulk_fix().is_some()) && !conflicts(note).is_empty();
    for finding in &mut findings {
        adjust_severity_and_fixes(finding, note, &settings, options);
        if has_conflict && finding.rule.topic != Topic::MergeConflict {
            finding.fixes.iter_mut().for_each(|fix| fix.safety = Safety::Choice);
        }
    }
    findings.sort_by_key(|finding| (finding.span.start(), finding.rule.name));
    findings
}

/// Checks the notes `ids`. Returns those that have findings, in order of path.
pub fn check_tree(tree: &Tree, ids: &[NoteId], options: Options) -> Vec<(NoteId, Vec<Finding>)> {
    let mut by_note = parallel_map(ids, |&id| (id, check_note(tree, id, options)));
    by_note.retain(|(_, findings)| !findings.is_empty());
    by_note.sort_by_key(|(id, _)| &tree.card(*id).rel);
    by_note
}

/// Applies the severity from the settings, and adds the fix that inserts an ignore comment. Drops a fix that would
/// unmask a secret. A fix in private text or a transcript becomes a `Safety::Choice`, which `--fix` never applies.
fn adjust_severity_and_fixes(finding: &mut Finding, note: &Note, settings: &Settings, options: Options) {
    if let Some(&Some(configured)) = settings.rules.get(finding.rule.name) {
        // A finding that the rule itself rates below its usual severity can be lowered by a setting, but not raised.
        finding.severity = if finding.severity < finding.rule.severity {
            finding.severity.min(configured)
        } else {
            configured
        };
    }
    // A fix must not change a secret's spelling. The fix that redacts a secret is meant to change it, and is exempt.
    if finding.rule.topic != Topic::Secret {
        finding.fixes.retain(|fix| {
            !fix.ready_edits().unwrap_or_default().iter().any(|edit| respells_a_secret(note, edit))
        });
    }
    // A fix that only mends `<private>` tags may run in a private block, but not in a note that is private as a whole.
    let is_private =
        note.is_private_at(finding.span) && (note.card.is_private || !finding.rule.fix_edits_only_tags);
    // An imported file may be code or settings, which a fix made for Markdown would break.
    let is_imported_non_markdown =
        note.purpose == Some(Purpose::Import) && !crate::syntax::paths::is_markdown(note.rel());
    // A file that a host generates is written by that host alone, so it gets no fix.
    if note.purpose == Some(Purpose::Generated) {
        finding.fixes.clear();
        return;
    }
    if is_private || is_imported_non_markdown || note.card.kind == Kind::Transcript {
        for fix in &mut finding.fixes {
            fix.safety = Safety::Choice;
        }
    }
    // No comment can be added to a file that could not be read.
    if options.choices_at.is_some_and(|wanted| wanted.meets(finding.span)) && note.read_error.is_none() {
        finding.fixes.push(ignore_comment(note, finding));
    }
}

/// Whether the edit writes a secret in another spelling, which the mask would no longer recognise.
fn respells_a_secret(note: &Note, edit: &Edit) -> bool {
    let from = note.secrets.partition_point(|secret| secret.span.end() <= edit.span.start());
    let mut touched =
        note.secrets.iter().skip(from).take_while(|secret| secret.span.start() < edit.span.end());
    // An edit that only deletes writes no secret.
    !edit.text.is_empty() && touched.any(|secret| !edit.text.contains(note.slice(secret.span)))
}

#[cfg(test)]
mod tests {
    use crate::rules::harness::{check_marks, findings};
    use crate::rules::invalid_category;

    #[test]
    fn the_nearest_settings_set_the_severity() {
        let files = "//- memls.toml\nrules.invalid-category = 'info'\n//- memory/a.md\n<!-- @category: x -->\n\
            // < info: 'x' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.\n\
            //- memory/old/memls.toml\nrules.invalid-category = 'off'\n//- memory/old/b.md\n<!-- @category: x -->\n";
        check_marks(&invalid_category::RULE, files);
    }

    #[test]
    fn no_message_or_fix_title_quotes_private_text() {
        let body = "[x](walnut.md) [[walnut]] `src/walnut.rs`\n<!-- @category: walnut -->\n<!-- @tag: Walnut Tree -->\n";
        let front = "---\nname: Walnut # 2\ndescription: Walnut #1\ntype: walnut\nsupersedes: walnut.md\nwalnut: a\nwalnut: b\nprivate: true\n---\n";
        let fixture = crate::fixture::Fixture::new(&format!(
            "//- src/x\n//- memory/a.md\n{front}{body}//- memory/patterns.md\n<private>\n{body}</private>\n"
        ));
        let all = findings(&fixture);
        assert!(all.len() >= 10);
        assert!(
            !format!("{:?}", all.iter().map(|(_, it)| (&it.message, &it.fixes)).collect::<Vec<_>>())
                .to_lowercase()
                .contains("walnut")
        );
    }
}
