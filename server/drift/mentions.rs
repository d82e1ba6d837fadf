//! Finds the paths that a note mentions in code spans and shell commands, so that they can be checked against the
//! project.

use super::word_lists::SAMPLE_PATH_WORDS;
use crate::note::Note;
use crate::syntax::paths::file_name;
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention<'a> {
    /// As written, but for a `./` before it and a `:line` or `#part` after it.
    pub path: &'a str,
    /// Where `path` is in the note.
    pub span: Span,
    /// Whether it is one word of several, as in a command.
    pub is_in_command: bool,
}

/// Returns the paths in backticks and in fenced shell commands, in order. They are known by their shape alone, so
/// some are not paths at all: `a/b` may be the name of a branch.
pub fn path_mentions(note: &Note) -> impl Iterator<Item = Mention<'_>> {
    commands_and_spans(note).flat_map(move |code| {
        let is_in_command = code.contains(char::is_whitespace);
        let paths = code.split(|c: char| c.is_whitespace() || "\"'=,;|&".contains(c)).filter_map(as_path);
        paths.map(move |path| Mention { path, span: note.span_of(path), is_in_command })
    })
}

/// Returns the contents of each code span but for a plain word, and each line of a fenced block of shell commands.
pub fn commands_and_spans(note: &Note) -> impl Iterator<Item = &str> {
    // Most spans are one word, which is neither a path nor a command.
    let is_one_word =
        |code: &str| code.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'`' | b'_'));
    let all = note.markdown.code.iter().map(|span| note.slice(*span));
    all.filter(move |code| !is_one_word(code)).flat_map(lines_of_code)
}

/// Takes a code span or a fenced block with its marks. A block that is not for a shell gives no lines.
fn lines_of_code(code: &str) -> impl Iterator<Item = &str> {
    const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "shell", "console", "powershell", "pwsh"];
    let code = code.trim_start();
    let is_fence = code.starts_with("~~~") || (code.starts_with("```") && code.contains(['\n', '\r']));
    let text = match code.split_once(['\n', '\r']) {
        Some((opening, rest)) if is_fence && SHELLS.contains(&opening.trim_matches(['`', '~', ' '])) => rest,
        _ if is_fence => "",
        _ => code,
    };
    let lines = text.trim_end().trim_matches(['`', '~']).split(['\n', '\r']);
    lines.map(str::trim).filter(|line| !line.is_empty())
}

/// Whether the mention's command makes, mounts, moves or removes the path, and so does not count on finding it.
pub fn is_made_or_removed(note: &Note, mention: Mention) -> bool {
    // How many bytes before the path the start of its command is looked for.
    const MAX_DISTANCE: usize = 400;
    let start = mention.span.start();
    let before_mention =
        note.text.before(start).after(start.saturating_sub(MAX_DISTANCE)).trim_end_matches("./");
    let command = before_mention.rsplit(['\n', '\r', '`', ';', '&', '|']).next().unwrap_or_default();
    // A prompt sign, `sudo` and the `git` of `git rm` stand before the word that says what is done.
    let mut parts = command.split_whitespace().skip_while(|word| matches!(*word, "$" | "sudo" | "git"));
    let changes_path = match parts.next() {
        Some("rm" | "rmdir" | "mv" | "mkdir" | "touch" | "del" | "Remove-Item") => true,
        // In `cp a b`, an argument other than a flag comes before the path `b`, so `b` is the destination.
        Some("cp") => parts.any(|argument| !argument.starts_with('-')),
        _ => false,
    };
    let is_output = matches!(command.split_whitespace().next_back(), Some(">" | ">>" | "-o" | "--output"));
    // A container's volume, as in `./data:/var/data`.
    let is_mounted = note.text.after(mention.span.end()).starts_with(":/");
    is_mounted || (mention.is_in_command && (changes_path || is_output))
}

/// Returns the relative path that a word of code spells, as `src/a.rs` for `./src/a.rs:12`. `None` for a URL, an
/// absolute path, a flag, a package such as `@scope/name`, a glob, a range such as `main..dev`, or a sample such as
/// `foo/bar.rs`.
fn as_path(word: &str) -> Option<&str> {
    let word = word.strip_prefix("./").unwrap_or(word);
    let path = word.before(word.find([':', '#']).unwrap_or(word.len()));
    let is_address = word.after(path.len()).starts_with("://");
    if is_address || !path.contains(['/', '.']) || path.starts_with(['/', '-', '@']) || path.ends_with('.') {
        return None;
    }
    // Brackets and parentheses occur in real paths, such as `app/(shop)/[id]/page.tsx`.
    let is_literal = path.chars().all(|c| c.is_alphanumeric() || "/._-@+[]()".contains(c))
        && !path.trim_start_matches("../").contains("..")
        && !path.contains("//");
    let is_sample = || words(path).any(|word| SAMPLE_PATH_WORDS.contains(&word));
    if is_literal && (path.contains('/') || has_extension(path)) && !is_sample() { Some(path) } else { None }
}

/// Whether the path ends as a file's name does, and not as `pkg.Type` or `v1.2` do.
pub fn has_extension(path: &str) -> bool {
    const MAX_EXTENSION_LEN: usize = 7;
    let extension = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.len() <= MAX_EXTENSION_LEN
        && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn paths_are_found_alone_and_in_commands() {
        let text = "`./a/b.rs:12` `node --config=c/d.js e.ts` `src/*.rs` `https://x.org/y` `~/z.md` `pkg.Type` `f/`\n\n\
            ```sh\n./g.sh\n```\n\n```rust\nuse(\"h/i.rs\")\n```\n";
        let note = sample("a.md", text);
        let found: Vec<_> = path_mentions(&note).map(|it| note.slice(it.span)).collect();
        assert_eq!(found, ["a/b.rs", "c/d.js", "e.ts", "f/", "g.sh"]);
    }

    #[test]
    fn a_command_needs_only_the_paths_that_it_reads() {
        let text = "`rm -rf a/ ./b.js && node c.js > d.txt` `git mv e.rs f.rs` `cp -r g/ h/` Then rm `i.rs`. `./j/k:/data`\n";
        let note = sample("a.md", text);
        let needed = path_mentions(&note).filter(|it| !is_made_or_removed(&note, *it));
        assert_eq!(needed.map(|it| it.path).collect::<Vec<_>>(), ["c.js", "g/", "i.rs"]);
    }
}
