//! The rules' own text as Markdown, for `memls rules` and `docs/rules.md`.

use super::{Applies, Rule};
use crate::dialect::DIALECTS;
use crate::note::counted;

impl Rule {
    /// Says in words which files the rule is run on.
    fn applies_to(&self) -> String {
        match self.applies {
            Applies::EveryFile => "every file".to_owned(),
            // These are the notes, and the instruction files whose host reads front matter as YAML.
            Applies::Yaml => "all dialects, instruction files and skills".to_owned(),
            Applies::NotesAndInstructions => "all dialects and instruction files".to_owned(),
            Applies::Notes => "all dialects".to_owned(),
            Applies::Dialects(test) => DIALECTS
                .iter()
                .filter(|dialect| test(dialect))
                .map(|dialect| dialect.name)
                .collect::<Vec<_>>()
                .join(", "),
            // Such a rule picks out its own files, and `files` describes them in words.
            Applies::Files(files) => files.to_owned(),
        }
    }

    /// Returns the rule's section of the manual.
    pub fn explanation(&self) -> String {
        // In an example, a line `//- path` starts each file.
        let files = self.example.split("//- ").skip(1).filter_map(|file| file.split_once('\n'));
        let example: String = files
            .map(|(path, text)| format!("\n`{path}`\n\n````markdown\n{}````\n", abbreviate_repeats(text)))
            .collect();
        let Self { name, summary, details, fix, .. } = self;
        let overview = format!("Severity: {}. Applies to: {}.", self.severity.name(), self.applies_to());
        format!(
            "## {name}\n\n{summary}\n\n{overview}\n\n{details}\n\n**Fix.** {fix}\n\n**Example.**\n{example}"
        )
    }
}

/// Returns the count and the text of an example's `(N times) text` line.
fn parse_repeat(line: &str) -> Option<(usize, &str)> {
    let (count, text) = line.strip_prefix('(')?.split_once(" times) ")?;
    Some((count.parse().ok()?, text))
}

/// Shows each `(N times) text` line once, with a remark on how many more there are.
fn abbreviate_repeats(example: &str) -> String {
    let lines = example.lines().map(|line| match parse_repeat(line) {
        Some((count @ 2.., text)) => format!("{text}\n(and {} more like it)\n", counted(count - 1, "line")),
        Some((_, text)) => format!("{text}\n"),
        None => format!("{line}\n"),
    });
    lines.collect()
}

/// Returns the example as the tests need it: each `(N times) text` line written out, and the stand-ins for an
/// invisible character and for a password replaced by real ones.
#[cfg(test)]
pub fn expand_example(example: &str) -> String {
    let lines = example.lines().map(|line| match parse_repeat(line) {
        Some((count, text)) => format!("{text}\n").repeat(count),
        None => format!(
            "{}\n",
            line.replace("(U+200B)", "\u{200b}")
                .replace("(a real password)", &crate::secrets::samples::random(12))
        ),
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::rules::{RULES, names};
    use crate::workspace::Severity;

    /// Fails unless the repository's file `name` holds `text`. Set `UPDATE_DOCS=1` to write the file instead.
    #[allow(clippy::disallowed_methods, reason = "the test reads the repository")]
    fn assert_is_current(name: &str, text: &str) {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, text).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n") == text,
            "{name} is out of date; run UPDATE_DOCS=1 cargo test"
        );
    }

    /// Returns the row of the page's table of contents that links the rules of one severity.
    fn row_of_links(severity: Severity) -> String {
        let rules = RULES.iter().filter(|rule| rule.severity == severity);
        let mut links: Vec<String> = rules.map(|rule| format!("[{0}](#{0})", rule.name)).collect();
        links.sort();
        format!("| {} | {} |\n", severity.name(), links.join(", "))
    }

    #[test]
    fn an_example_names_each_file_and_shows_no_test_notation() {
        for text in RULES.iter().map(|rule| rule.explanation()) {
            assert!(
                !text.contains("\n``\n") && !text.contains(" times) ") && !text.contains("//-"),
                "{text}"
            );
        }
    }

    #[test]
    fn the_rules_page_is_current() {
        let severities = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
        let rows: String = severities.into_iter().map(row_of_links).collect();
        let sections: Vec<String> = RULES.iter().map(|rule| rule.explanation()).collect();
        let page = format!(
            "# Rules\n\n<!-- Generated from server/rules by `UPDATE_DOCS=1 cargo test`. -->\n\n\
             An *error* means that the agent loses something, or gets something wrong or secret. A *warning* means that the dialect's own \
             rule is broken. An *info* is worth a look. A *hint* shows only in an open document, or with `--level hint`.\n\n\
             A *safe* fix keeps every word and has one right answer; `--fix` and fix-all apply it. An *unsafe* fix removes or reinterprets \
             text, and needs a keystroke or `--unsafe-fixes`. A *choice* is offered in the editor only. Code spans and fences are \
             examples, except to `secret`, `hidden-text`, the `stale-` rules for paths, names and commands, and `superseded-in-index`.\n\n\
             `memls rules` lists the rules with a line each.\n\n| Severity | Rules |\n|---|---|\n{rows}\n{}",
            sections.join("\n")
        );
        assert_is_current("docs/rules.md", &page);
    }

    #[test]
    fn the_settings_schema_is_current() {
        let limits = crate::dialect::claude::Limits::default();
        let table = |about: &str, properties| json!({"description": about, "type": "object", "additionalProperties": false, "properties": properties});
        let strings =
            |about: &str| json!({"description": about, "type": "array", "items": {"type": "string"}});
        let number = |about: &str, default: usize| json!({"description": about, "type": "integer", "minimum": 0, "default": default});
        let level = |rule: &&crate::rules::Rule| json!({"description": rule.summary, "enum": ["off", "error", "warning", "info", "hint"], "default": rule.severity.name()});
        let rules: serde_json::Map<_, _> =
            names().into_iter().map(str::to_owned).zip(RULES.iter().map(level)).collect();
        let mut pattern =
            table("A kind of secret", json!({"name": {"type": "string"}, "regex": {"type": "string"}}));
        pattern["required"] = json!(["name", "regex"]);
        let mut schema = table(
            "Settings for memls",
            json!({
                "include": strings("More folders or files to treat as memory, relative to this file"),
                "exclude": strings("Globs of files to leave out, relative to this file"),
                "rules": table("The severity of each rule", rules.into()),
                "budget": table("Sizes", json!({
                    "body-bytes": {"description": "The budget of a note's body, for every dialect", "type": "integer", "minimum": 0},
                    "index-lines": number("The lines of MEMORY.md that the host loads", limits.lines),
                    "index-chars": number("The UTF-16 units of MEMORY.md that the host loads", limits.chars),

                    "import-hops": number("How deep the host follows @path imports", crate::host::claude::IMPORTS.hops),
                })),
                "vocabulary": table("Values added to the built-in ones", json!({
                    "types": strings("Values of type"),
                    "kinds": strings("Values of kind"),
                    "categories": strings("Values of @category"),
                    "states": strings("Open Forge state folders"),
                })),
                "secrets": table("Additions and exceptions to the secret patterns", json!({
                    "allow": strings("Regular expressions for values that are not secrets"),
                    "patterns": {"description": "More kinds of secret", "type": "array", "items": pattern},
                })),
                "search": table("Search by meaning", json!({"model": {"description": "A model's name on the Hugging Face hub, or its folder", "type": "string", "default": "sentence-transformers/all-MiniLM-L6-v2"}})),
                "history": table("Earlier versions of memory", json!({
                    "enabled": {"description": "Keep earlier versions, for undo and restore", "type": "boolean", "default": true},
                    "max-days": {"description": "How long a version is kept", "type": "integer", "minimum": 1, "default": 90},
                    "max-megabytes": {"description": "How much text is kept for this project", "type": "integer", "minimum": 1, "default": 50},
                })),
                "sessions": table("Agents' own transcripts", json!({
                    "enabled": {"description": "Read them, to list, search and distil past sessions", "type": "boolean", "default": true},
                })),
                "hook": table("The agent hook", json!({
                    "recall": {"description": "Point the agent to the notes that bear on a prompt or a file", "type": "boolean", "default": true},
                    "triggers": {"description": "Stop a command or an edit that memory forbids", "type": "boolean", "default": true},
                    "recap": {"description": "Ask for a recap after real work, and when the context is 60% full", "type": "boolean", "default": false},
                })),
            }),
        );
        for limit in crate::host::limits() {
            schema["properties"]["budget"]["properties"][limit.setting] = number(limit.about, limit.max);
        }
        schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
        schema["title"] = json!("memls.toml");
        assert_is_current("docs/memls.schema.json", &format!("{schema:#}\n"));
    }
}
