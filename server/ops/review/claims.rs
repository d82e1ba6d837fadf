//! Tells which sentences of a note make a claim, and whether two claims clash, for `memls review`.
//!
//! A *claim* is a sentence of running text, such as "Never raise the pool above 20 connections." A heading, a table or
//! a command only describes a topic. Two claims *clash* if one forbids what the other prescribes, or if they give one
//! setting two numbers. Descriptions such as "The kernel does not resolve paths" are not taken for rules, as in real
//! notes they mostly agree with the sentences that share their words.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::drift::past::sentence_around;
use crate::note::{Mask, Note};
use crate::search::{Language, Term, stem_terms};
use crate::syntax::text::lines_in;
use crate::syntax::words::{date_shape, is_among, words};
use crate::syntax::{Slice, Span};

/// A shorter text is a label or a fragment.
const MIN_WORDS: usize = 3;
/// The share of a rule's words that the sentence which forbids it must have too.
const MIN_PERCENT_OF_RULE: usize = 75;
/// How many words two claims must have in common to be about one setting.
const MIN_WORDS_OF_SETTING: usize = 3;
/// The rest of a clause is ruled out after one of these. `t` is what is left of `n't` as a word.
static NEGATIONS: WordSet = LazyLock::new(|| word_set("no not never cannot t avoid instead rather"));
/// A sentence is a rule if one of its clauses opens with one of these.
static RULE_OPENERS: WordSet =
    LazyLock::new(|| word_set("always never do don avoid we use prefer run write"));
/// A sentence with one of these holds only in some cases, or tells of the past.
static QUALIFIERS: WordSet =
    LazyLock::new(|| word_set("if when unless until only except without but otherwise was were had did"));
/// A sentence says the opposite if the words on the two sides of one of these change places.
static DIRECTIONS: WordSet = LazyLock::new(|| word_set("before after to into onto over"));
/// Besides a negation, these mark a heading over things that are not to be done.
const BAD_EXAMPLE_WORDS: &str = "anti antipatterns wrong bad mistake mistakes pitfalls forbidden rejected";
/// These words do not change what a claim is about. With them, "Always use tabs" matches "Do not use tabs".
static FILLERS: WordSet = LazyLock::new(|| {
    word_set(
        "a an the always must should do does don doesn is isn are aren be can we our this it its s to of for in on \
        with as than now longer every all any use uses prefer",
    )
});

/// Two claims about one setting may differ in these words, which only tie it to its number. Any other word may name
/// another thing, as "staging" and "production" do.
static LINKING_STEMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    stems(words(
        "run listen serve start keep kept retain hold allow take need require has have set default limit cap at by up \
        most max maximum currently still",
    ))
});

/// The words by which `before_the_rejected` tells that a clause ranks one thing below another.
static RANKING_STEMS: LazyLock<Vec<Term>> = LazyLock::new(|| stems(words("over prefer")));

/// Words in lower case. Every word of every note is looked up, so a search through a list would be too slow.
type WordSet = LazyLock<FxHashSet<&'static str>>;

fn word_set(list: &'static str) -> FxHashSet<&'static str> {
    list.split(' ').collect()
}

pub(super) struct Claim {
    pub span: Span,
    /// The stems of all its words, without negations, fillers and numbers. They are sorted, with no repeats.
    pub stems: Box<[Term]>,
    /// For each clause with a negation, the stems that follow it: `npm` in "Use pnpm, never npm".
    ruled_out: Vec<Vec<Term>>,
    /// The stems of what it asks for: `pnpm` in "Use pnpm, never npm" and "Prefer pnpm to npm".
    asked_for: Box<[Term]>,
    /// The stems that follow one of `DIRECTIONS` in their clause.
    after_direction: Box<[Term]>,
    /// The stem of the first word, which in an order is its verb.
    opening: Term,
    is_rule: bool,
    /// Whether it holds today and in all cases. Only such a claim can clash.
    is_unqualified: bool,
    /// The number that the sentence gives something, as in "The server runs on port 3000."
    setting: Option<String>,
}

impl Claim {
    /// Returns `None` if the sentence makes no claim about today.
    fn of(span: Span, sentence: &str) -> Option<Self> {
        // A sentence with a date tells of that day, and a cross marks a bad example.
        if date_shape(sentence).is_some() || sentence.contains(['❌', '✗']) {
            return None;
        }
        // The number of an item in a list is no part of its claim.
        let sentence = sentence.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        let all_words: Vec<&str> = words(&sentence).collect();
        if all_words.len() < MIN_WORDS {
            return None;
        }
        let mut is_rule = false;
        let mut ruled_out = Vec::new();
        let mut asked_for = Vec::new();
        let mut after_direction = Vec::new();
        let has_negation = all_words.iter().any(|word| NEGATIONS.contains(word));
        for clause in sentence.split([',', ';', ':', '—', '(', ')']).flat_map(|part| part.split(" because "))
        {
            is_rule |= words(clause).next().is_some_and(|word| RULE_OPENERS.contains(word));
            asked_for.extend(stems(before_the_rejected(clause)));
            after_direction.extend(stems(words(clause).skip_while(|word| !DIRECTIONS.contains(word))));
            if has_negation {
                ruled_out.push(stems(words(clause).skip_while(|word| !NEGATIONS.contains(word))));
            }
        }
        ruled_out.retain(|stems| !stems.is_empty());
        asked_for.retain(|stem| !ruled_out.iter().any(|clause| clause.contains(stem)));
        let mut stems = stems(all_words.iter().copied());
        stems.sort_unstable();
        stems.dedup();
        Some(Self {
            span,
            stems: stems.into(),
            ruled_out,
            asked_for: asked_for.into(),
            after_direction: after_direction.into(),
            opening: stem(all_words.first()?)?,
            is_rule,
            is_unqualified: !all_words.iter().any(|word| QUALIFIERS.contains(word)),
            setting: setting_in(&sentence, &all_words).map(str::to_owned),
        })
    }

    /// Whether `clashes_with` can be true of this claim and any other.
    pub fn may_object(&self) -> bool {
        self.is_unqualified && (self.setting.is_some() || (self.is_rule && !self.ruled_out.is_empty()))
    }

    /// Whether this claim forbids what the other prescribes, or gives its setting another number.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.is_unqualified && other.is_unqualified && (self.forbids(other) || self.has_other_setting(other))
    }

    fn forbids(&self, other: &Self) -> bool {
        let is_ruled_out = |stem: &&Term| other.ruled_out.iter().any(|clause| clause.contains(stem));
        let prescribed = || other.stems.iter().filter(|stem| !is_ruled_out(stem));
        let shared = || prescribed().filter(|stem| self.stems.contains(stem)).count();
        let covers_other = |clause: &Vec<Term>| {
            // "Mock the database" opens with no word of a rule, but with the verb of "Never mock the database".
            let is_order =
                other.is_rule || (other.ruled_out.is_empty() && clause.first() == Some(&other.opening));
            // "Never connect over SSH" is about all of "Always connect over SSH", not only what precedes its "over".
            let ranks = RANKING_STEMS.iter().any(|stem| clause.contains(stem));
            let is_prescribed =
                |stem| if ranks { prescribed().any(|it| it == stem) } else { other.asked_for.contains(stem) };
            // "Never run the tests locally" says more than "Run the tests", so both may hold.
            is_order && clause.iter().all(is_prescribed)
        };
        self.is_rule
            && self.ruled_out.iter().any(covers_other)
            && shared() * 100 >= prescribed().count() * MIN_PERCENT_OF_RULE
            && !(self.has_swapped_a_word_of(other) && other.has_swapped_a_word_of(self))
    }

    /// Whether a word that follows "before" or the like in the other claim stands in front of it in this one. If that
    /// holds both ways, the claims agree, as "Never commit before testing" and "Always test before committing" do.
    fn has_swapped_a_word_of(&self, other: &Self) -> bool {
        other
            .after_direction
            .iter()
            .any(|stem| self.stems.contains(stem) && !self.after_direction.contains(stem))
    }

    fn has_other_setting(&self, other: &Self) -> bool {
        self.has_same_wording_with_other_number(other, /* own_words */ 0)
    }

    /// Whether the two are about two things and so both hold, as "Staging keeps backups for 7 days" and "Production
    /// keeps backups for 30 days" do.
    pub fn sets_another_thing(&self, other: &Self) -> bool {
        self.has_same_wording_with_other_number(other, /* own_words */ 1)
    }

    /// `own_words` is how many words each claim must have that the other lacks, apart from `LINKING_STEMS`.
    fn has_same_wording_with_other_number(&self, other: &Self, own_words: usize) -> bool {
        let (Some(number), Some(other_number)) = (&self.setting, &other.setting) else { return false };
        let count_own = |claim: &Self, rival: &Self| {
            claim
                .stems
                .iter()
                .filter(|stem| !rival.stems.contains(stem) && !LINKING_STEMS.contains(stem))
                .count()
        };
        let shared = self.stems.iter().filter(|stem| other.stems.contains(stem)).count();
        number != other_number
            && self.ruled_out == other.ruled_out
            && shared >= MIN_WORDS_OF_SETTING
            && count_own(self, other) == own_words
            && count_own(other, self) == own_words
    }
}

/// Returns the words of a clause without what it ranks lower: the `npm` of "prefer pnpm to npm" or "use pnpm over npm".
fn before_the_rejected(clause: &str) -> impl Iterator<Item = &str> {
    let preferring = words(clause).position(|word| word.starts_with("prefer"));
    // The "to" of "prefer to use pnpm" ranks nothing.
    let ranks = move |position: usize, word: &str| {
        word == "over" || (word == "to" && preferring.is_some_and(|verb| position > verb + 1))
    };
    words(clause)
        .enumerate()
        .take_while(move |&(position, word)| !ranks(position, word))
        .map(|(_, word)| word)
}

/// Returns the stems of the words that say what a claim is about. The words must be in lower case.
fn stems<'a>(words: impl Iterator<Item = &'a str>) -> Vec<Term> {
    let words = words.filter(|word| !is_number(word) && !NEGATIONS.contains(word) && !FILLERS.contains(word));
    words.filter_map(stem).collect()
}

/// Returns the hash by which search knows the word's stem. Search has cached it, if it has read the word.
fn stem(word: &str) -> Option<Term> {
    stem_terms(word, Language::ENGLISH).next()
}

fn is_number(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit())
}

/// Returns the sentence's only number, if that stands as a word of its own. In `#4255` or `pool.rs:92` it only points
/// to something, and after a label, as in "Tests passed: 45", it is a measurement.
fn setting_in<'a>(sentence: &str, all_words: &[&'a str]) -> Option<&'a str> {
    let mut numbers = all_words.iter().copied().filter(|word| is_number(word));
    let number = numbers.next()?;
    let stands_alone =
        sentence.split_whitespace().any(|word| word.trim_matches(['`', '*', ',', '.']) == number);
    (stands_alone && numbers.next().is_none() && !sentence.contains(':')).then_some(number)
}

/// Returns the claims that start in a passage. A sentence with a secret or private text in it is left out, and so is
/// a question, or what is listed under a heading or label such as "Never do these:".
pub(super) fn claims_in(note: &Note, mask: &Mask, passage: Span) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut read_up_to = 0;
    let mut is_bad_example = false;
    for line in lines_in(&note.text, passage) {
        let text = line.text.trim();
        if text.starts_with('|') || note.markdown.in_fence(&note.text, line.start) {
            continue;
        }
        if text.starts_with('#') || text.trim_end_matches('*').ends_with(':') {
            // A title such as "# No mocks" names the note's lesson, and heads no list.
            is_bad_example = !text.starts_with("# ")
                && words(&text.to_ascii_lowercase())
                    .any(|word| NEGATIONS.contains(word) || is_among(word, BAD_EXAMPLE_WORDS));
            continue;
        }
        for word in words(line.text).map(|word| note.span_of(word)) {
            if is_bad_example || word.start() < read_up_to {
                continue;
            }
            // A long sentence may have been cut into two passages.
            let around = sentence_around(note, word);
            let sentence = Span::new(around.start().max(passage.start()), around.end()).trimmed(&note.text);
            read_up_to = sentence.end();
            // A sentence's span ends before its closing mark, except at the very end of the text.
            let is_question =
                note.slice(sentence).ends_with('?') || note.text.after(sentence.end()).starts_with('?');
            if !is_question {
                claims.extend(mask.unhidden(sentence).and_then(|text| Claim::of(sentence, &text)));
            }
        }
    }
    // The claims of all notes are held at once, so spare room would add up.
    claims.shrink_to_fit();
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(text: &str) -> Vec<Claim> {
        let note = Note::of_text(text, &Default::default());
        claims_in(&note, &Mask::of(&note), Span::new(0, text.len()))
    }

    fn clash(first: &str, second: &str) -> bool {
        claims(first).iter().any(|a| claims(second).iter().any(|b| a.clashes_with(b) || b.clashes_with(a)))
    }

    #[test]
    fn a_forbidden_rule_or_another_number_is_a_clash() {
        for (first, second) in [
            ("Be brief. Always squash commits before merging.", "- Don't squash commits before merging."),
            ("We use npm.", "Use pnpm, never npm."),
            ("Before pushing, always lint the code.", "Never lint the code before pushing."),
            ("Always connect to the database over SSH.", "Never connect to the database over SSH."),
            ("Always prefer pnpm over npm.", "Never prefer pnpm over npm."),
            ("Prefer npm to pnpm.", "Use pnpm, never npm."),
            ("We prefer to use npm.", "Never use npm."),
            ("Staging keeps its backups for 7 days.", "Staging retains backups for 30 days."),
            ("Use npm, not pnpm.", "Use pnpm instead of npm."),
            ("Mock the database in tests.", "Never mock the database in a test, because that hid a fault."),
            ("We decided to store sessions in Redis.", "We no longer store sessions in Redis."),
            ("The dev server runs on port 3000.", "The dev server listens on port 8080 now."),
        ] {
            assert!(clash(first, second), "{first}");
        }
    }

    #[test]
    fn agreement_a_narrower_rule_or_a_description_is_none() {
        for (first, second) in [
            ("1) Never squash commits before merging.", "2) Do not squash commits before merging."),
            ("Use pnpm, not npm.", "Use pnpm, never npm."),
            ("Run the integration tests.", "Never run the integration tests locally."),
            ("Squash commits before merging.", "Never squash commits when merging a release."),
            ("Never do these:\n- Mock the database", "Never mock the database."),
            ("Avoid cd, and use absolute paths.", "`cd` does not move the default."),
            ("Always lint the code before pushing.", "Never push before linting the code."),
            ("Always copy production data to staging.", "Never copy staging data to production."),
            ("Prefer tabs to spaces.", "Use tabs, never spaces."),
            ("Free plans keep their logs for 3 days.", "Paid plans keep their logs for 90 days."),
            ("The dev server runs on port 3000.", "The docs dev server runs on port 4000."),
            ("Do we use npm?", "Use pnpm, never npm."),
            ("One round trip for each event.", "There is no round trip for each event."),
            ("The pool allows 20 connections for each worker.", "The cache keeps 50 tiles for each map."),
            ("That fault is filed as issue #41.", "That fault is filed as issue #57."),
        ] {
            assert!(!clash(first, second), "{first}");
        }
    }

    #[test]
    fn only_public_running_text_makes_a_claim() {
        for text in [
            "## How to run all of the tests\n",
            "```sh\nnpm run test and then some more\n```\n",
            "| The pool | allows twenty connections | each |\n",
            "On 2024-05-01 the pool allowed twenty connections.\n",
            "<private>The pool allows twenty connections each.</private>\n",
        ] {
            assert!(claims(text).is_empty(), "{text}");
        }
    }
}
