//! Finds the sentence of a prompt that gives a standing instruction. Most sentences with "always", "never" or "remember"
//! give none, so only a few plain forms count, and a miss is preferred to a false alarm.
//!
//! A standing instruction is a rule that is meant to outlast the task, such as "From now on, run the tests first".

use super::word_lists::{
    ALWAYS_OR_NEVER, CONDITIONS, EACH_TIME, FILLERS, FROM_NOW_ON, IN_FUTURE, LIMITS, OBLIGATIONS,
    OF_THE_MOMENT, OTHER_VERBS, PROHIBITIONS, REMEMBER, VERBS_OF_WORK,
};
use crate::hook::phrases::Words;
use crate::syntax::text::after_bullet;

/// A rule of fewer words, such as "never do that", says nothing without the talk around it.
const MIN_GIST_WORDS: usize = 2;
/// A remark of up to this many words may come before the rule, as in "that broke it, never push to main".
const MAX_REMARK_WORDS: usize = 5;
/// About two sentences.
const MAX_SHORT_PROMPT_BYTES: usize = 200;

/// A long prompt sets out a task, and a bare "always" in it is as often a step of that task as a rule for later.
#[derive(Clone, Copy, PartialEq)]
enum PromptLength {
    Short,
    Long,
}

/// Returns the *gist* of each standing instruction: its words, without those that only mark it as standing, such as
/// "from now on".
pub fn gists(prompt: &str) -> Vec<String> {
    let length =
        if prompt.len() <= MAX_SHORT_PROMPT_BYTES { PromptLength::Short } else { PromptLength::Long };
    let gists = typed_sentences(prompt).filter_map(|sentence| gist_of(sentence, length));
    gists.map(|gist| gist.as_str().to_owned()).collect()
}

/// Returns the sentences of the prompt's own prose.
fn typed_sentences(prompt: &str) -> impl Iterator<Item = &str> {
    // Every second part lies between code fences.
    let lines = prompt.split("```").step_by(2).flat_map(str::lines);
    // An indented or quoted line was pasted, and a list is nearly always the specification of a feature.
    let typed = lines.filter(|line| !line.starts_with(['>', '#', '|', '\t']) && !line.starts_with("  "));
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

/// Returns what the sentence asks for, if it is a standing instruction.
fn gist_of(sentence: &str, length: PromptLength) -> Option<Words> {
    let words = Words::of(sentence);
    // A question or a quotation gives no instruction, nor does a sentence that is limited, as by "for now".
    if sentence.ends_with('?') || sentence.starts_with(['"', '“', '\'', '`']) || words.has_any(LIMITS) {
        return None;
    }
    // A first clause such as "if it fails" is no remark. It is a condition, and the rest describes a program.
    let after_remark = || {
        let (remark, rest) = sentence.split_once([',', ';'])?;
        let remark = Words::of(remark).without_leading(FILLERS);
        let is_remark = remark.count() <= MAX_REMARK_WORDS && !remark.starts_with_any(CONDITIONS);
        if is_remark { rule_in(Words::of(rest), length) } else { None }
    };
    rule_in(words, length).or_else(after_remark).filter(|gist| gist.count() >= MIN_GIST_WORDS)
}

/// Returns the gist of the clause, if the clause has one of the forms of a standing instruction.
fn rule_in(clause: Words, length: PromptLength) -> Option<Words> {
    let clause = clause.without_leading(FILLERS);
    // "Never run git, save that in your memory" says outright that it is to be kept.
    if clause.has_any(&["save", "add", "store", "write"])
        && clause.has_any(&["in your memory", "to your memory"])
    {
        return Some(clause);
    }
    if let Some(rule) = clause.after_any(FROM_NOW_ON) {
        // "From now on the page shows totals" describes a program.
        let is_for_agent = is_order(&rule) || rule.has_any(&["you", "we", "i", "let's", "lets"]);
        return Some(order_in(rule)).filter(|_| is_for_agent);
    }
    // "In the future …" and a closing "… from now on" are weaker signs, so the rest must be worded as an order.
    let with_time = clause.after_any(IN_FUTURE).or_else(|| clause.before_any(FROM_NOW_ON));
    if let Some(rule) = with_time {
        return Some(rule).filter(is_order).map(order_in);
    }
    // "Remember that we just renamed it" is about the task in hand, as a word in `OF_THE_MOMENT` shows.
    if let Some(fact) = clause.after_any(REMEMBER) {
        // So is "remember this is only a draft", where "this" is no part of the cue.
        return Some(fact).filter(|fact| !fact.has_any(OF_THE_MOMENT) && !fact.starts_with_any(&["is"]));
    }
    if let Some(rule) = clause.after_any(EACH_TIME) {
        // "Every time you run it, it fails" is a complaint.
        let has_order = rule.has_any(OBLIGATIONS) || rule.has_any(&["always", "make sure"]);
        return Some(rule).filter(|_| has_order);
    }
    if length == PromptLength::Long && !clause.starts_with_any(OBLIGATIONS) {
        return None;
    }
    // A plain "always" or "never" needs a verb for the agent's own work. "Never push" has one, while "never return
    // null" describes a program.
    let order = clause.without_leading(OBLIGATIONS);
    let rule = order.after_any(ALWAYS_OR_NEVER)?.without_leading(&["just", "first", "manually"]);
    Some(rule).filter(|rule| rule.starts_with_any(VERBS_OF_WORK))
}

/// Drops what leads up to the verb: "please, you must never push" gives "push". Even "never" can go, as the
/// gist serves only to recognise the same subject again, and is never shown.
fn order_in(clause: Words) -> Words {
    clause.without_leading(&[FILLERS, OBLIGATIONS, ALWAYS_OR_NEVER, PROHIBITIONS].concat())
}

/// Whether the clause starts as an order does, as with "you must", "never" or a verb such as "run".
fn is_order(clause: &Words) -> bool {
    let clause = clause.clone().without_leading(&["also", "just"]);
    let openings =
        [OBLIGATIONS, ALWAYS_OR_NEVER, PROHIBITIONS, EACH_TIME, VERBS_OF_WORK, OTHER_VERBS, &["when you"]];
    openings.into_iter().any(|phrases| clause.starts_with_any(phrases))
}

#[cfg(test)]
mod tests {
    use super::gists;

    #[test]
    fn a_rule_for_later_is_found() {
        for rule in [
            "From now on, write the changelog before you tag.",
            "No, never use tabs in YAML.",
            "ok and ALWAYS run the linter first",
            "You must never edit package-lock.json by hand!",
            "That broke it, don’t ever push to main.",
            "Remember that the staging database is read-only.",
            "Going forward, keep commits small.",
            "Use pnpm from now on.",
            "The staging host is slow, save that in your memory.",
            "Whenever you add a route, make sure that it has a test.",
        ] {
            assert_eq!(gists(rule).len(), 1, "{rule}");
            assert_eq!(gists(&format!("The build is green. {rule}\r\nNow fix the login.")), gists(rule));
        }
    }

    #[test]
    fn a_long_prompt_needs_more_than_a_bare_always() {
        let task = "Work through the list of tasks, one after another. ".repeat(4);
        assert!(gists(&format!("{task}Always commit the parent task.")).is_empty());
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
            "Remember this is only a draft.",
            "In the future we may add a cache.",
            "From now on the page shows totals.",
            "Never push for now.",
            "Every time you run it, it fails.",
            "Review this:\n```\nAlways use tabs here.\n```\n> Never run it twice.\n- Always use the first row",
        ] {
            assert!(gists(prompt).is_empty(), "{prompt}");
        }
    }
}
