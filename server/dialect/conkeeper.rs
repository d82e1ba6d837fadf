//! The dialect of ConKeeper, a memory plugin for agents: a fixed set of files with token budgets, list items marked
//! with a category, and a queue of the user's corrections that wait to be filed.
//!
//! ```text
//! - Retry the upload twice before failing
//! <!-- @category: pattern -->
//! ```

use super::budget::{Budget, PresetLookup};
use super::vocabulary::Term;
use super::{Dialect, Template};
use crate::note::blocks::blocks;
use crate::note::{Card, Kind, Note, record};
use crate::syntax::text::{after_bullet, lines_from, one_line};
use crate::syntax::words::words;
use crate::syntax::{Span, escape, yaml};

pub static DIALECT: Dialect = Dialect {
    name: "conkeeper",
    // A tree is ConKeeper's if a note has a `@category` comment, or it has one of these two files.
    marks_tree: |card| card.has_category || matches!(&*card.rel, CONFIG | ACTIVE_CONTEXT),
    // In such a tree, these files are ConKeeper's unless another dialect recognises them.
    claims: |card, _| FILES.contains(&&*card.rel) || matches!(card.folder(), "sessions" | "decisions"),
    budget,
    has_marker_comments: true,
    is_tag,
    search_items: entries,
    // The name and the text that an editor offers for an empty file. `$0` is where the cursor goes.
    template: |card| {
        let title = escape::inline(&card.title_from_file_name());
        if card.kind == Kind::Note {
            Some(Template {
                name: "ConKeeper",
                text: format!("# {title}\n\n- $0\n<!-- @category: learning -->\n"),
            })
        } else {
            None
        }
    },
    ..Dialect::BASE
};

/// ConKeeper's settings file. Its `token_budget` key names a preset, such as `economy`.
pub const CONFIG: &str = ".memory-config.md";
pub const QUEUE: &str = "corrections-queue.md";
pub const ACTIVE_CONTEXT: &str = "active-context.md";
/// What Claude Code's settings call the plugin.
pub const PLUGIN_ID: &str = "context-keeper@swannysec-plugins";
/// The start of the comment that ConKeeper's own hook puts in a queue that it fills.
pub const FILLED_BY_CONKEEPER: &str = "<!-- Auto-populated by ConKeeper";
/// A file at the project's top. A prompt that has one of its lines is not to be queued.
pub const IGNORED_CORRECTIONS: &str = ".correction-ignore";

/// What `CONFIG` says of the automatic sync, as in `auto_sync_threshold: 60`.
#[derive(Default)]
pub struct SyncSettings {
    /// How full the agent's context must be.
    pub threshold_percent: Option<u64>,
    pub context_window_tokens: Option<u64>,
}

impl SyncSettings {
    pub fn of(config: &Note) -> Self {
        let number = |key| config.value(key)?.text.trim_end_matches('%').parse().ok();
        Self {
            threshold_percent: number("auto_sync_threshold"),
            context_window_tokens: number("context_window_tokens"),
        }
    }
}

/// The files that ConKeeper keeps at the top of its tree.
pub const FILES: [&str; 8] = [
    "active-context.md",
    "product-context.md",
    "progress.md",
    "patterns.md",
    "glossary.md",
    "friction.md",
    QUEUE,
    CONFIG,
];

pub const CATEGORIES: &[Term] = &[
    Term::new("decision", "A choice that was made"),
    Term::new("pattern", "A way that things are always done here"),
    Term::new("bugfix", "A fault and what cured it"),
    Term::new("convention", "Naming, format or style"),
    Term::new("learning", "Something found out"),
];
pub const RETRO_CATEGORIES: &[Term] = &[
    Term::new("efficiency", "Time lost or saved"),
    Term::new("quality", "Faults made or caught"),
    Term::new("ux", "How the work felt to the user"),
    Term::new("knowledge", "What was not known"),
    Term::new("architecture", "The shape of the system"),
];

/// Returns the categories that this file may use. A retrospective, named `…-retro.md`, has more.
pub fn categories(card: &Card) -> Vec<Term> {
    [CATEGORIES, if card.rel.ends_with("-retro.md") { RETRO_CATEGORIES } else { &[] }].concat()
}

/// Returns the category that most words of `entry` hint at. `None` if no word hints at any.
pub fn suggested_category(entry: &str) -> Option<&'static str> {
    // In a tie, the category that is later in this list wins.
    const HINT_WORDS: [(&str, &[&str]); 5] = [
        ("learning", &["learned", "discovered", "til", "realized", "realised"]),
        ("pattern", &["pattern", "always", "never", "standard"]),
        ("convention", &["convention", "naming", "format", "style"]),
        ("bugfix", &["fixed", "bug", "resolved", "workaround"]),
        ("decision", &["decided", "chose", "selected", "went"]),
    ];
    let entry = entry.to_lowercase();
    let count = |hint_words: &[&str]| words(&entry).filter(|word| hint_words.contains(word)).count();
    let scored = HINT_WORDS.iter().map(|(category, hint_words)| (count(hint_words), *category));
    scored.filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score).map(|(_, category)| category)
}

/// Whether `tag` is well formed for a `@tag` comment, as `api-v2` is.
pub fn is_tag(tag: &str) -> bool {
    tag.starts_with(|c: char| c.is_ascii_lowercase())
        && tag.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
}

/// Returns the token budget of one of ConKeeper's files, under the preset in its settings file.
pub(super) fn budget(note: &Note, preset: PresetLookup) -> Option<Budget> {
    let card = &note.card;
    let preset = preset();
    let is_numbered = record::prefixed_digits(card.file_name()).is_some();
    // The limits in tokens, one for each preset.
    let [economy, light, standard, detailed] = match &*card.rel {
        // A decision record (`ADR-007-…`) has no budget without a settings file: `preset` is then `None`, and the `?`
        // returns. If that file names no preset, `preset` is empty and the budget is 500.
        _ if is_numbered && preset?.is_empty() => return Some(Budget::tokens(note, 500)),
        _ if is_numbered => [500, 600, 800, 1_000],
        "active-context.md" => [400, 500, 600, 800],
        "product-context.md" => [600, 700, 900, 1_200],
        "progress.md" | "patterns.md" => [400, 450, 550, 700],
        "glossary.md" => [300, 350, 450, 500],
        _ => return None,
    };
    let limit = match preset {
        Some("economy") => economy,
        Some("light") => light,
        Some("detailed") => detailed,
        _ => standard,
    };
    Some(Budget::tokens(note, limit))
}

/// A line of the queue: `- **time** | correction | "text" | ref: …`.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    pub line: Span,
    /// When it was said, as the queue wrote it.
    pub time: Span,
    pub text: Span,
    /// What follows `ref:`.
    pub source: Option<Span>,
    /// Whether the queue marks it as `friction`, something that got in the way, and not as a `correction`.
    pub is_friction: bool,
}

/// Returns the user's words as the queue holds them: on one line, and unable to open a comment.
pub fn as_queued(words: &str) -> String {
    escape::controls(&one_line(words)).replace("<!--", "&lt;!--")
}

/// Returns the queue's line for `text`, which has passed `as_queued`.
pub fn queue_line(time: jiff::civil::DateTime, text: &str) -> String {
    format!("- **{}** | correction | \"{text}\" | ref: the user's prompt", time.strftime("%Y-%m-%d %H:%M:%S"))
}

pub fn corrections(note: &Note) -> impl Iterator<Item = Correction> {
    let lines = lines_from(&note.text, note.body_start()).filter(|line| note.markdown.is_prose(line.start));
    lines.filter_map(|line| {
        // What the user said may run over several lines. Until `| ref:` closes it, any line continues it; after that
        // only an indented one does.
        let is_open = !line.text.contains("| ref:");
        let below = lines_from(&note.text, line.next).take_while(|next| {
            !next.is_blank() && !next.text.starts_with(['-', '#']) && (is_open || next.indent() > 0)
        });
        let whole = line.span().join(below.last().unwrap_or(line).span());
        let (time, rest) = after_bullet(note.slice(whole))?.split_once('|')?;
        let (label, rest) =
            rest.split_once('|').filter(|(label, _)| matches!(label.trim(), "correction" | "friction"))?;
        let before_ref = rest.rsplit_once("| ref:").filter(|(_, source)| !source.contains('\n'));
        let quotation = before_ref.map_or(rest, |(quotation, _)| quotation).trim();
        let text = note.span_of(yaml::between(quotation, '"').unwrap_or(quotation));
        let time = note.span_of(time.trim_matches(['*', ' ']));
        let source = before_ref.map(|(_, source)| note.span_of(source.trim()));
        Some(Correction { line: whole, time, text, source, is_friction: label.trim() == "friction" })
    })
}

/// Where a correction from the queue can be filed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Conventions,
    Decision,
    Glossary,
    Product,
    Workflow,
}

impl Route {
    pub const ALL: [Self; 5] =
        [Self::Conventions, Self::Decision, Self::Glossary, Self::Product, Self::Workflow];

    /// The file, or for a decision the folder, that takes the line.
    pub fn destination(self) -> &'static str {
        match self {
            Self::Conventions => "patterns.md",
            Self::Decision => "decisions/",
            Self::Glossary => "glossary.md",
            Self::Product => "product-context.md",
            Self::Workflow => "active-context.md",
        }
    }

    /// Returns the words that hint at this route, with spaces between them.
    fn hint_words(self) -> &'static str {
        match self {
            Self::Conventions => "convention naming style format case indent tabs lint pattern prefix quotes",
            Self::Decision => "decided chose architecture design database framework library migrate",
            Self::Glossary => "means term called call stands refers definition",
            Self::Product => "customers customer users product business stakeholder audience goal",
            Self::Workflow => "before after run commit push ask workflow first deploy",
        }
    }

    /// Every route, the likeliest for `text` first.
    pub fn ranked(text: &str) -> [Self; 5] {
        let text = text.to_lowercase();
        let mut routes = Self::ALL;
        routes.sort_by_key(|route| {
            let is_hint = |word: &&str| route.hint_words().split(' ').any(|hint| hint == *word);
            std::cmp::Reverse(words(&text).filter(is_hint).count())
        });
        routes
    }

    /// Returns the `@category` for `correction`, which says `text`, once it is filed here. Friction that tells of a fix
    /// is a `bugfix`. Otherwise the route and the text's own words decide.
    pub fn category(self, correction: &Correction, text: &str) -> &'static str {
        match (self, suggested_category(text)) {
            (_, Some("bugfix")) if correction.is_friction => "bugfix",
            (Self::Decision, _) => "decision",
            (_, Some(category @ ("convention" | "decision" | "pattern"))) => category,
            (Self::Conventions, _) => "convention",
            _ => "learning",
        }
    }
}

/// Returns the blocks that search finds one by one. A file in a subfolder, such as a session's, is found whole unless
/// it has categories.
fn entries(note: &Note) -> Vec<Span> {
    let has_entries = note.card.folder().is_empty() || note.card.has_category;
    if has_entries { blocks(note, Span::new(note.body_start(), note.text.len())) } else { Vec::new() }
}
