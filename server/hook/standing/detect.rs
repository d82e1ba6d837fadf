//! Finds the sentence of a prompt that gives a *standing instruction*: a rule that is meant to outlast the task. Most
//! sentences with "always", "never" or "remember" give none, so a miss is preferred to a false alarm, and only these
//! forms count:
//!
//! | Form | Sample |
//! |---|---|
//! | An order for later | From now on, run the tests first. |
//! | An order for every time, if it opens the prompt | No, never push to main. |
//! | An order that holds until it is lifted | Don't commit unless I ask. |
//! | A request to keep a rule | Add to CLAUDE.md that we use pnpm. |
//! | A fact to remember | Remember that staging is read-only. |

use super::word_lists::{
    ALWAYS_OR_NEVER, CONDITIONS, FILLERS, FROM_NOW_ON, IN_FUTURE, LIMITS, OBLIGATIONS,
    OBLIGATIONS_OF_THE_AGENT, OF_THE_MOMENT, OTHER_VERBS, PLACES_FOR_RULES, POINTERS, PROHIBITIONS, REMEMBER,
    SUBJECTS, UNLESS_ASKED, VERBS_OF_SAVING, VERBS_OF_WORK, WORDS_OF_A_RULE, WORDS_OF_MAKING,
};
use crate::hook::phrases::Words;
use crate::syntax::text::after_bullet;

/// A rule of fewer words, such as "never push", says nothing without the talk around it.
const MIN_GIST_WORDS: usize = 2;
/// An order of up to this many words needs no known verb, as in "no emoji in headings from now on".
const MAX_TERSE_ORDER_WORDS: usize = 5;
/// How far apart the parts of a request to keep a rule may be: its verb, its place, and the word that marks a rule.
const MAX_WORDS_BETWEEN: usize = 6;
/// About three sentences. A longer prompt sets out a task, and a bare "always" in it is as often a step of that task as
/// a rule for later.
const MAX_SHORT_PROMPT_BYTES: usize = 300;
/// How a quotation, a heading, a table or an indented line starts. A `#` without a space is no heading: people type
/// "#never push" to have Claude Code remember a rule.
const NOT_PROSE: &[&str] = &[">", "# ", "##", "|", "\t", "  "];

pub struct Instruction<'a> {
    pub sentence: &'a str,
    /// The sentence's words, without those that only mark it as standing, such as "from now on".
    pub gist: String,
}

/// Returns the prompt's standing instructions.
pub fn instructions(prompt: &str) -> Vec<Instruction<'_>> {
    let instruction =
        |sentence| Some(Instruction { sentence, gist: gist_of(sentence, prompt)?.as_str().to_owned() });
    typed_sentences(prompt).filter_map(instruction).collect()
}

/// Returns the sentences of the prompt's own prose.
fn typed_sentences(prompt: &str) -> impl Iterator<Item = &str> {
    // Every second part lies between code fences.
    let lines = prompt.split("```").step_by(2).flat_map(str::lines);
    // An indented or quoted line was pasted, and a list is nearly always the specification of a feature.
    let typed = lines.filter(|line| !NOT_PROSE.iter().any(|start| line.starts_with(start)));
    let prose = typed.filter(|line| after_bullet(line).is_none());
    prose.flat_map(sentences)
}

/// A sentence ends at a mark that a space follows, so `package.json` ends none.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    let ends_sentence = move |c: char| {
        let is_end = c == ' ' && matches!(previous, '.' | '!' | '?');
        previous = c;
        is_end
    };
    line.split(ends_sentence).map(str::trim)
}

/// Returns what this sentence of the prompt asks for, if it is a standing instruction.
fn gist_of(sentence: &str, prompt: &str) -> Option<Words> {
    let words = Words::of(sentence).without_leading(FILLERS);
    // A quotation gives no instruction, nor does a sentence that is limited, as by "for now".
    if sentence.starts_with(['"', '“', '\'', '`']) || words.has_any(LIMITS) {
        return None;
    }
    // Nor does a question, unless it is a polite request.
    if sentence.ends_with('?') && !words.starts_with_any(&["can you", "could you"]) {
        return None;
    }
    let clauses = clauses(sentence);
    let mut gist = clauses.iter().find_map(order_for_later);
    if !words.starts_with_any(CONDITIONS) {
        gist = gist.or_else(|| rule_to_keep(&words));
    }
    if prompt.len() <= MAX_SHORT_PROMPT_BYTES {
        gist = gist.or_else(|| clauses.iter().find_map(order_unless_asked));
        // After other words, an "always" is as often a part of the task: "Fix the import. Always use the first row."
        if Words::of(prompt).without_leading(FILLERS).starts_with_any(&[words.as_str()]) {
            gist = gist.or_else(|| order_for_every_time(&words));
        }
    }
    // Beside a task, "remember that …" is nearly always a reminder for that task.
    if sentence == prompt.trim() {
        gist = gist.or_else(|| fact_to_remember(&words));
    }
    gist.filter(|gist| gist.count() >= MIN_GIST_WORDS && !gist.starts_with_any(POINTERS))
}

/// Returns the sentence from the start of each of its clauses, since a remark may come before the rule. "That broke it,
/// so next time ask" gives "that broke it so next time ask" and "next time ask".
fn clauses(sentence: &str) -> Vec<Words> {
    let breaks = [", ", "; ", ": ", " - "].into_iter().flat_map(|mark| sentence.match_indices(mark));
    let later_clauses = breaks.filter_map(|(start, _)| sentence.get(start..));
    let clauses = std::iter::once(sentence).chain(later_clauses);
    clauses.map(|clause| Words::of(clause).without_leading(FILLERS)).collect()
}

/// Reads "from now on, run the tests" and "don't push in the future".
fn order_for_later(clause: &Words) -> Option<Words> {
    if let Some(rule) = clause.before_any(FROM_NOW_ON) {
        let is_rule = is_order(&rule) || rule.count() <= MAX_TERSE_ORDER_WORDS;
        return Some(order_in(rule)).filter(|rule| is_rule && !is_description(rule));
    }
    if let Some((_, rule)) = clause.split_at_any(FROM_NOW_ON) {
        return Some(rule).filter(|rule| !is_description(rule)).map(order_in);
    }
    if let Some(rule) = clause.after_any(IN_FUTURE) {
        return Some(rule).filter(is_order).map(order_in);
    }
    // A closing "in the future" mostly gives a task's purpose: "add a test, so that we catch it in the future".
    let rule = clause.before_any(IN_FUTURE).filter(|rule| !rule.has_any(&["so", "then"]))?;
    let openings = [ALWAYS_OR_NEVER, PROHIBITIONS, &["use"]].concat();
    Some(rule).filter(|rule| rule.starts_with_any(&openings)).map(order_in)
}

/// Reads "don't commit unless I ask".
fn order_unless_asked(clause: &Words) -> Option<Words> {
    let order = clause.clone().without_leading(OBLIGATIONS);
    let is_rule = order.starts_with_any(PROHIBITIONS) && order.has_any(UNLESS_ASKED);
    if is_rule { Some(order_in(order)) } else { None }
}

/// Reads "never push to main".
fn order_for_every_time(sentence: &Words) -> Option<Words> {
    let order = sentence.clone().without_leading(OBLIGATIONS);
    let rule = order.after_any(ALWAYS_OR_NEVER)?.without_leading(&["just", "first", "manually", "try to"]);
    // "Never push" is about the agent's own work, while "never return null" describes a program.
    let is_for_agent =
        sentence.starts_with_any(OBLIGATIONS_OF_THE_AGENT) || rule.starts_with_any(VERBS_OF_WORK);
    if is_for_agent { Some(rule) } else { None }
}

/// Reads "add to CLAUDE.md that we use pnpm" and "never run git, save that in your memory".
fn rule_to_keep(sentence: &Words) -> Option<Words> {
    let (request, after) = sentence.split_at_any(PLACES_FOR_RULES)?;
    let (before, between) = request.split_at_any(VERBS_OF_SAVING)?;
    // In a long sentence, the verb may belong to a task that only goes on to mention the place.
    if between.count() > MAX_WORDS_BETWEEN {
        return None;
    }
    if after.clone().without_leading(FILLERS).count() == 0 {
        // "Load the file and store it in memory" describes a program.
        let is_rule = before.has_any(WORDS_OF_A_RULE) || sentence.has_any(&["your memory"]);
        return if is_rule { Some(order_in(before)) } else { None };
    }
    let states_fact = after.starts_with_any(&["that"]) && !sentence.has_any(WORDS_OF_MAKING);
    // "Update CLAUDE.md with the new layout" is a task, and states no rule.
    let says_rule_soon =
        after.split_at_any(WORDS_OF_A_RULE).is_some_and(|(lead, _)| lead.count() <= MAX_WORDS_BETWEEN);
    let is_rule = states_fact || says_rule_soon;
    if is_rule { Some(order_in(after.without_leading(&["that", "to"]))) } else { None }
}

/// Reads "remember that staging is read-only".
fn fact_to_remember(sentence: &Words) -> Option<Words> {
    sentence.after_any(REMEMBER).filter(|fact| !fact.has_any(OF_THE_MOMENT))
}

/// Drops what leads up to the verb: "please, you must never push" gives "push". Even "never" can go, as the
/// gist serves only to recognise the same subject again, and is never shown.
fn order_in(clause: Words) -> Words {
    clause.without_leading(&[FILLERS, OBLIGATIONS, ALWAYS_OR_NEVER, PROHIBITIONS].concat())
}

/// Whether the clause starts as an order does, as with "you must", "never" or a verb such as "run".
fn is_order(clause: &Words) -> bool {
    let clause = clause.clone().without_leading(&["also", "just"]);
    let openings = [
        OBLIGATIONS,
        ALWAYS_OR_NEVER,
        PROHIBITIONS,
        VERBS_OF_WORK,
        OTHER_VERBS,
        &["when you", "whenever you"],
    ];
    openings.into_iter().any(|phrases| clause.starts_with_any(phrases))
}

/// Whether the clause describes something and gives no order, as does "the page shows totals".
fn is_description(clause: &Words) -> bool {
    clause.starts_with_any(SUBJECTS) && !clause.has_any(OBLIGATIONS)
}

#[cfg(test)]
mod tests {
    fn gists(prompt: &str) -> Vec<String> {
        super::instructions(prompt).into_iter().map(|instruction| instruction.gist).collect()
    }

    #[test]
    fn a_rule_for_later_is_found() {
        for rule in [
            "From now on, write the changelog before you tag.",
            "That broke it, so next time run the tests.",
            "Don't open pull requests unless I ask.",
            "no emoji in headings from now on",
            "Please don't rename my branches in the future.",
            "Add to CLAUDE.md that we deploy on Tuesdays.",
            "Can you update AGENTS.md to say that you should lint first?",
            "save in memory: always ask before a migration",
            "Going forward, keep commits small.",
            "Use pnpm from now on.",
            "The staging host is slow, save that in your memory.",
            "Create a rule that you never skip a failing test.",
        ] {
            assert_eq!(gists(rule).len(), 1, "{rule}");
            assert_eq!(gists(&format!("The build is green. {rule}\r\nNow fix the login.")), gists(rule));
        }
    }

    #[test]
    fn always_and_never_must_open_the_prompt() {
        for rule in [
            "No, never use tabs in YAML.",
            "No! Don’t ever push to main.",
            "ok and ALWAYS run the linter first",
            "You must never edit package-lock.json by hand!",
            "Remember: always keep the lock file sorted.",
            "you should never reword my comments",
            "#never sign commits for me",
        ] {
            assert_eq!(gists(rule).len(), 1, "{rule}");
            assert_eq!(gists(&format!("{rule}\r\nNow fix the login.")), gists(rule));
            assert!(gists(&format!("Fix the login. {rule}")).is_empty(), "{rule}");
        }
    }

    #[test]
    fn the_gist_leaves_out_the_request_to_keep_it() {
        assert_eq!(gists("Add to CLAUDE.md that we deploy on Tuesdays."), ["we deploy on tuesdays"]);
        assert_eq!(gists("Never squash merges, put that in your memory please"), ["squash merges"]);
    }

    #[test]
    fn a_fact_to_remember_counts_only_as_a_whole_prompt() {
        let fact = "Remember that the staging database is read-only.";
        assert_eq!(gists(&format!("{fact}\r\n")), ["the staging database is read only"]);
        assert!(gists(&format!("Write the migration. {fact}")).is_empty());
    }

    #[test]
    fn a_long_prompt_needs_more_than_a_bare_always() {
        let task = "Work through the list of tasks, one after another. ".repeat(6);
        assert!(gists(&format!("Always commit the parent task. {task}")).is_empty());
        assert_eq!(gists(&format!("{task}From now on, commit each task.")).len(), 1);
    }

    #[test]
    fn other_talk_is_not() {
        for prompt in [
            "never mind, try again",
            "It always returns the same hash.",
            "Always show the sidebar.",
            "Should we always run the linter?",
            "If the cache is cold, always use the database.",
            "Remember that we just renamed it.",
            "Remember to commit.",
            "Then write the result to CLAUDE.md, and always follow the template.",
            "Remember this is only a draft.",
            "In the future we may add a cache.",
            "From now on the page shows totals.",
            "From now on I am only going to watch you.",
            "Never push for now.",
            "Never do that again!",
            "Create a shorter CLAUDE.md that fits on a page.",
            "Add a rule that blocks port 23.",
            "Don't touch the parser.",
            "Add a test, so that we catch it in the future.",
            "Update CLAUDE.md with the new layout.",
            "Load the file and store it in memory.",
            "Update the router and the two views that it serves, then read CLAUDE.md and never guess.",
            "Update CLAUDE.md with the layout of the new billing module so the docs are always right.",
            "always follow the rules",
            "Every time you run it, it fails.",
            "Review this:\n```\nAlways use tabs here.\n```\n> Never run it twice.\n- Always use the first row",
        ] {
            assert!(gists(prompt).is_empty(), "{prompt}");
        }
    }
}
