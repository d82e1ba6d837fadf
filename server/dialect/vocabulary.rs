//! The keys and values that dialects define, each with the line that completion and hover show.

/// A word and what it means.
pub type Term = (&'static str, &'static str);

pub fn words(terms: &[Term]) -> impl Iterator<Item = &'static str> {
    terms.iter().map(|(word, _)| *word)
}

pub fn meaning(terms: &[Term], word: &str) -> Option<&'static str> {
    terms.iter().find(|(term, _)| *term == word).map(|(_, meaning)| *meaning)
}

/// The front-matter keys of every dialect.
pub const COMMON_KEYS: &[Term] = &[
    ("description", "One line that tells the agent whether to read the note"),
    ("supersedes", "The note that this one replaces"),
    ("superseded_by", "The note that replaces this one"),
    ("private", "With true, the note is never quoted, indexed or searched"),
];
/// The keys of the dialects whose notes have a name and a type.
pub const NAMED_KEYS: &[Term] =
    &[("name", "What wiki links and the index call the note"), ("type", "Whom or what the note is about")];
pub const TAG_KEYS: &[Term] = &[("tags", "Labels to find the note by")];
/// The keys of one item of the `relations` list.
pub const RELATION_KEYS: &[Term] = &[
    ("type", "How this note bears on the target"),
    ("target", "The other note, as a path from the tree's root"),
    ("note", "Why they are related"),
];

/// The values of `type`.
pub const TYPES: &[Term] = &[
    ("user", "Who the user is and how they work"),
    ("feedback", "A correction or preference that the user gave"),
    ("project", "A fact about the work that the code does not show"),
    ("reference", "Where to find something outside the project"),
    ("session-recap", "What one session did and learned"),
];
/// The values of `kind`, which says what sort of knowledge a typed memory holds.
pub const KINDS: &[Term] = &[
    ("lesson", "Something learned; the default"),
    ("decision", "A choice made, with its reason"),
    ("architectural-rule", "A rule that code must follow"),
    ("preference", "How the user likes things done"),
    ("warning", "A trap to avoid"),
];
/// The values of `relevance`. One that ends in `-` is a prefix, as in `when-touching-maps`.
pub const RELEVANCES: &[Term] = &[
    ("always", "Loaded into every prompt"),
    ("on-demand", "Loaded when asked for"),
    ("during-planning", "Loaded while planning"),
    ("during-review", "Loaded while reviewing"),
    ("during-debug", "Loaded while debugging"),
    ("when-touching-", "Loaded when work touches the area named next"),
    ("when-language-", "Loaded for work in the language named next"),
    ("when-domain-", "Loaded for work in the domain named next"),
];
/// The values of `type` within an item of `relations`.
pub const RELATION_TYPES: &[Term] = &[
    ("supersedes", "Replaces the target, which must say superseded_by"),
    ("contradicts", "Disagrees with the target"),
    ("supports", "Gives evidence for the target"),
    ("related_to", "Is worth reading with the target"),
];
/// The values of `origin`, in a tier rule: a coding guideline that lies in one of four folders, called tiers. One in
/// a higher tier overrides the one of the same name below it.
pub const ORIGINS: &[Term] = &[
    ("shipped", "The lowest tier, which is never written"),
    ("company", "Shared by an organisation"),
    ("user", "This user's own"),
    ("project", "This project's own; the highest tier"),
];
/// The values of `mode`, which says how a tier rule overrides the lower one.
pub const MODES: &[Term] = &[
    ("patch", "Changes single bullets of the lower rule"),
    ("replace", "Stands in for the whole lower rule"),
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
