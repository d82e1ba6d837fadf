//! Decides when the hook gives a note to an agent, by the `relevance` in its front matter. That key belongs to *typed
//! notes*, the format that `docs/formats/capture.md` describes.
//!
//! | Value | The note is given |
//! |---|---|
//! | `always` | At the start of a context |
//! | `when-language-rust` | When the agent uses a file in that language |
//! | `when-touching-tile-cache` | When it uses a file whose path has `tile` and `cache`, as `src/TileCache.ts` has |
//! | `when-domain-maps` | When it uses a file with `maps` in its path, and at a prompt with that word |
//! | `during-review`, `when-deploying` | At a prompt with a form of the word `review`, or of `deploy` |
//! | `on-demand` | Only when a search finds it, as any other note is |
//!
//! A value and an `Occasion` each give *labels*, and a note is due when the two share one. `when-touching-tile-cache`
//! and the file `src/TileCache.ts` both give `path tile cach`: where the words are looked for, and then their stems. A
//! note's labels are indexed, so the notes for an occasion are found without reading any.

use std::path::Path;

use super::language::Language;
use super::terms::{Class, Term, camel_parts};
use crate::syntax::words::{is_among, words};

const ALWAYS: &str = "always";
/// What a label starts with, by where its words are looked for.
const IN_PATH: &str = "path";
const IN_PROMPT: &str = "prompt";
const LANGUAGE: &str = "language";
/// A label holds at most this many words. Any further words of a value are ignored.
const MAX_WORDS: usize = 3;

/// A language's names, and the extensions of its files. An extension also serves as a name, as `go` does.
const LANGUAGES: &[(&str, &str)] = &[
    ("c", "h"),
    ("clojure", "clj cljs cljc"),
    ("cpp c++", "cc cpp cxx h hh hpp"),
    ("csharp c# dotnet", "cs csproj"),
    ("css", "scss sass less"),
    ("elixir", "ex exs"),
    ("erlang", "erl hrl"),
    ("fsharp f#", "fs fsx"),
    ("golang", "go"),
    ("haskell", "hs"),
    ("javascript js", "js jsx mjs cjs"),
    ("julia", "jl"),
    ("kotlin", "kt kts"),
    ("markdown", "md mdx"),
    ("objective-c objc", "m mm"),
    ("ocaml", "ml mli"),
    ("perl", "pl pm"),
    ("powershell", "ps1 psm1"),
    ("python", "py pyi"),
    ("ruby", "rb rake"),
    ("rust", "rs"),
    ("shell bash", "sh bash zsh"),
    ("solidity", "sol"),
    ("terraform", "tf tfvars"),
    ("typescript ts", "ts tsx mts cts"),
    ("yaml", "yml"),
];

/// An activity, and the other words by which a prompt asks for it.
const ACTIVITIES: &[(&str, &str)] =
    &[("debug", "bug bugs broken crash crashes failing fails"), ("plan", "design roadmap")];

/// A point in an agent's work at which a typed note may be due.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Start,
    Prompt(&'a str),
    /// The agent has used the file with this path from the project's top.
    File(&'a Path),
}

/// Returns the labels to index for one value of `relevance`.
pub fn labels_of(value: &str) -> Vec<String> {
    let label = |place: &str, subject: &str| {
        let stems: Vec<String> = stems(subject).take(MAX_WORDS).collect();
        format!("{place} {}", stems.join(" "))
    };
    if value == ALWAYS {
        vec![ALWAYS.to_owned()]
    } else if let Some(language) = value.strip_prefix("when-language-") {
        vec![format!("{LANGUAGE} {language}")]
    } else if let Some(area) = value.strip_prefix("when-touching-") {
        vec![label(IN_PATH, area)]
    } else if let Some(domain) = value.strip_prefix("when-domain-") {
        vec![label(IN_PATH, domain), label(IN_PROMPT, domain)]
    } else if let Some(activity) = value.strip_prefix("during-").or(value.strip_prefix("when-")) {
        vec![label(IN_PROMPT, activity)]
    } else {
        Vec::new()
    }
}

impl Occasion<'_> {
    /// Returns the occasion's labels as terms of the search index. A note is due if it has any of them.
    pub(super) fn terms(self) -> Vec<Term> {
        self.labels().iter().map(|label| Class::Relevance.term(label)).collect()
    }

    fn labels(self) -> Vec<String> {
        match self {
            Self::Start => vec![ALWAYS.to_owned()],
            Self::Prompt(prompt) => {
                let implied =
                    ACTIVITIES.iter().filter(|(_, signs)| words(prompt).any(|word| is_among(word, signs)));
                let mut labels = phrase_labels(IN_PROMPT, prompt);
                labels.extend(implied.flat_map(|(activity, _)| phrase_labels(IN_PROMPT, activity)));
                labels
            }
            Self::File(path) => {
                let extension = path.extension().unwrap_or_default().to_string_lossy();
                let languages = LANGUAGES.iter().filter(|(_, extensions)| is_among(&extension, extensions));
                let names = languages.flat_map(|(names, _)| names.split(' ')).chain([&*extension]);
                let mut labels = phrase_labels(IN_PATH, &path.to_string_lossy());
                labels.extend(names.map(|name| format!("{LANGUAGE} {name}")));
                labels
            }
        }
    }
}

/// Returns a label for each run of up to `MAX_WORDS` words.
fn phrase_labels(place: &str, text: &str) -> Vec<String> {
    let split: Vec<String> = stems(text).collect();
    // `when-touching-graphql` must fit `GraphQL` too, so the words also count unsplit.
    let whole = words(text).map(stem);
    let phrases = (1..=MAX_WORDS).flat_map(|count| split.windows(count)).map(|phrase| phrase.join(" "));
    phrases.chain(whole).map(|phrase| format!("{place} {phrase}")).collect()
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    words(text).flat_map(camel_parts).map(stem)
}

fn stem(word: &str) -> String {
    Language::ENGLISH.stem(&word.to_lowercase()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_fits_its_own_occasions_and_no_others() {
        let file = |path| Occasion::File(Path::new(path));
        for (value, fitting, other) in [
            ("always", Occasion::Start, Occasion::Prompt("always")),
            ("when-language-rust", file("src/lib.rs"), file("rust/notes.txt")),
            ("when-language-go", file("main.go"), file("go/main.rs")),
            ("when-language-c#", file("Shop.cs"), file("shop.c")),
            ("when-touching-db", file("src/db/pool.ts"), file("src/dbus.ts")),
            ("when-touching-tile-cache", file("src/TileCache.ts"), file("cache/tile.ts")),
            ("when-touching-maps", file("map_view.py"), Occasion::Prompt("Draw the maps")),
            ("when-touching-graphql", file("src/GraphQL.ts"), file("src/graph.ts")),
            ("when-domain-billing", Occasion::Prompt("Why is billing slow?"), Occasion::Start),
            ("during-planning", Occasion::Prompt("Plan the move"), Occasion::Prompt("Move the plant")),
            ("during-debug", Occasion::Prompt("The export is broken"), file("src/debug.rs")),
            ("when-deploying", Occasion::Prompt("Deploy it"), Occasion::Prompt("Ship it")),
        ] {
            let fits = |occasion: Occasion| occasion.labels().iter().any(|it| labels_of(value).contains(it));
            assert!(fits(fitting) && !fits(other), "{value}");
        }
        assert!(labels_of("on-demand").is_empty());
    }
}
