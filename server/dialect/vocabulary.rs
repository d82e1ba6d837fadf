//! The keys and values that dialects define, each with the line that completion and hover show.

/// A word and what it means.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub word: &'static str,
    pub meaning: &'static str,
}

impl Term {
    pub const fn new(word: &'static str, meaning: &'static str) -> Self {
        Self { word, meaning }
    }
}

pub fn words(terms: &[Term]) -> impl Iterator<Item = &'static str> {
    terms.iter().map(|term| term.word)
}

pub fn meaning(terms: &[Term], word: &str) -> Option<&'static str> {
    terms.iter().find(|term| term.word == word).map(|term| term.meaning)
}

/// The front-matter keys of every dialect.
pub const COMMON_KEYS: &[Term] = &[
    Term::new("description", "One line that tells the agent whether to read the note"),
    Term::new("supersedes", "The note that this one replaces"),
    Term::new("superseded_by", "The note that replaces this one"),
    Term::new("private", "With true, the note is never quoted, indexed or searched"),
];
/// The keys of the dialects whose notes have a name and a type.
pub const NAMED_KEYS: &[Term] = &[
    Term::new("name", "What wiki links and the index call the note"),
    Term::new("type", "Whom or what the note is about"),
];
pub const TAG_KEYS: &[Term] = &[Term::new("tags", "Labels to find the note by")];
/// The keys of one item of the `relations` list.
pub const RELATION_KEYS: &[Term] = &[
    Term::new("type", "How this note bears on the target"),
    Term::new("target", "The other note, as a path from the tree's root"),
    Term::new("note", "Why they are related"),
];

/// The values of `type`.
pub const TYPES: &[Term] = &[
    Term::new("user", "Who the user is and how they work"),
    Term::new("feedback", "A correction or preference that the user gave"),
    Term::new("project", "A fact about the work that the code does not show"),
    Term::new("reference", "Where to find something outside the project"),
    Term::new("session-recap", "What one session did and learned"),
];
/// The values of `kind`, which says what sort of knowledge a typed memory holds.
pub const KINDS: &[Term] = &[
    Term::new("lesson", "Something learned; the default"),
    Term::new("decision", "A choice made, with its reason"),
    Term::new("architectural-rule", "A rule that code must follow"),
    Term::new("preference", "How the user likes things done"),
    Term::new("warning", "A trap to avoid"),
];
/// The values of `relevance`. One that ends in `-` is a prefix, as in `when-touching-maps`.
pub const RELEVANCES: &[Term] = &[
    Term::new("always", "Loaded into every prompt"),
    Term::new("on-demand", "Loaded when asked for"),
    Term::new("during-planning", "Loaded while planning"),
    Term::new("during-review", "Loaded while reviewing"),
    Term::new("during-debug", "Loaded while debugging"),
    Term::new("when-touching-", "Loaded when work touches the area named next"),
    Term::new("when-language-", "Loaded for work in the language named next"),
    Term::new("when-domain-", "Loaded for work in the domain named next"),
];
/// The values of `type` within an item of `relations`.
pub const RELATION_TYPES: &[Term] = &[
    Term::new("supersedes", "Replaces the target, which must say superseded_by"),
    Term::new("contradicts", "Disagrees with the target"),
    Term::new("supports", "Gives evidence for the target"),
    Term::new("related_to", "Is worth reading with the target"),
];
/// The values of `origin`, in a tier rule: a coding guideline that lies in one of four folders, called tiers. A rule
/// in a higher tier overrides the rule of the same name in a lower tier. memls never writes to the `shipped` tier.
pub const ORIGINS: &[Term] = &[
    Term::new("shipped", "The lowest tier, which is never written"),
    Term::new("company", "Shared by an organisation"),
    Term::new("user", "This user's own"),
    Term::new("project", "This project's own; the highest tier"),
];
/// The values of `mode`, which says how a tier rule overrides the lower one.
pub const MODES: &[Term] = &[
    Term::new("patch", "Changes single bullets of the lower rule"),
    Term::new("replace", "Stands in for the whole lower rule"),
];

/// The defined values of a top-level key.
pub fn values(key: &str) -> &'static [Term] {
    match key {
        "type" => TYPES,
        "kind" => KINDS,
        "relevance" => RELEVANCES,
        "origin" => ORIGINS,
        "mode" => MODES,
        _ => &[],
    }
}

/// Whether `value` is valid for `relevance`. Any `when-…` or `during-…` is, not just those of `RELEVANCES`.
pub fn is_relevance(value: &str) -> bool {
    let condition = value.strip_prefix("when-").or(value.strip_prefix("during-"));
    condition.is_some_and(|rest| !rest.is_empty()) || matches!(value, "always" | "on-demand")
}
