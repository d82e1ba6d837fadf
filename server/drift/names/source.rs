//! Finds the names that source code uses and declares, so that a note's mention of a removed one can be reported. It
//! parses nothing: it reads one line at a time, by keywords that many languages share.

/// The endings of the files in which declarations are looked for.
pub const SOURCE_EXTENSIONS: [&str; 30] = [
    "rs", "go", "py", "rb", "php", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte", "java",
    "kt", "scala", "cs", "swift", "dart", "c", "h", "cc", "cpp", "hpp", "ex", "lua", "zig", "sh", "ps1",
];

const DECLARATION_KEYWORDS: [&str; 18] = [
    "fn",
    "def",
    "defp",
    "func",
    "fun",
    "function",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "record",
    "object",
    "protocol",
    "module",
    "mod",
    "define",
];
/// These declare local variables too, so they count only at the top level or before a name in capitals.
const BINDING_KEYWORDS: [&str; 5] = ["const", "static", "let", "var", "val"];
const VISIBILITY_KEYWORDS: [&str; 6] = ["pub", "export", "public", "private", "protected", "internal"];
/// Words that may stand before the name and say nothing here, as in `pub(crate) async fn` or `def self.name`.
const MODIFIERS: [&str; 15] = [
    "crate", "super", "default", "async", "abstract", "final", "sealed", "partial", "data", "override",
    "suspend", "unsafe", "readonly", "typedef", "self",
];

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c)).filter(|word| !word.is_empty())
}

/// Whether `word` joins several words, as `load_tiles` and `TileSet` do. A single word may be plain English. One of
/// four characters or fewer, such as `iOS`, is too short to count.
pub fn is_compound(word: &str) -> bool {
    let is_camel_case =
        || word.as_bytes().array_windows().any(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    word.len() > 4 && (word.trim_matches('_').contains('_') || is_camel_case())
}

/// Returns the line without its comment. `extension` is that of the file's name. In doubt, text counts as code.
pub fn without_comment<'a>(line: &'a str, extension: &str) -> &'a str {
    // What starts a whole line of comment, and what starts a comment after code.
    let (openers, trailing): (&[&str], _) = match extension {
        "py" | "rb" | "sh" | "ps1" | "ex" | "yml" | "yaml" | "toml" => (&["#"], " # "),
        "sql" | "lua" => (&["--"], " -- "),
        _ => (&["//", "/*", "{/*", "* ", "<!--"], " // "),
    };
    let code = line.trim_start();
    if openers.iter().any(|opener| code.starts_with(opener)) {
        return "";
    }
    line.split_once(trailing).map_or(line, |(code, _)| code)
}

/// Returns the function, type, constant or member that the line declares. A local variable is none.
pub fn declared_name(line: &str) -> Option<&str> {
    let is_top_level = !line.starts_with([' ', '\t']);
    let code = line.trim_start();
    // C's `#define` loses its `#`, and is then read as the keyword `define`.
    let code = code.strip_prefix("#define").map_or(code, |_| code.trim_start_matches('#'));
    // A declaration starts with a word. `const x = require("x")` only brings in a name that is declared elsewhere.
    if !code.starts_with(is_name_char) || code.contains("require(") {
        return None;
    }
    // A Go method names its receiver first, as in `func (s *Server) Start()`.
    if let Some(method) = code.strip_prefix("func (") {
        return identifiers(method.split_once(')')?.1).next();
    }
    let mut has_visibility = false;
    let mut has_binding = false;
    let mut is_declared = false;
    for word in identifiers(code) {
        if VISIBILITY_KEYWORDS.contains(&word) {
            has_visibility = true;
        } else if BINDING_KEYWORDS.contains(&word) {
            has_binding = true;
        } else if DECLARATION_KEYWORDS.contains(&word) {
            is_declared = true;
        } else if !MODIFIERS.contains(&word) {
            // This is the first word that is no keyword, so it is the name or its type.
            let (before, after) = code.split_once(word)?;
            let after = after.trim_start();
            let is_constant = !word.contains(char::is_lowercase) && after.starts_with(['=', ':']);
            // Punctuation before it shows a use and no declaration, as in `const { readFile } = fs` or `type:
            // TileSet`.
            let follows_mark = !before.is_empty() && !before.ends_with([' ', '.']);
            let is_a_use = follows_mark || before.contains(['{', '=', ':']);
            return if is_a_use {
                None
            } else if is_declared {
                // `type X,` and `type X as Y` are items of an import.
                if !after.starts_with(',') && !after.starts_with("as ") { Some(word) } else { None }
            } else if has_visibility || (has_binding && (is_top_level || is_constant)) {
                // `word` may be a type here, as in `public int Count;`, so the name is looked for afresh.
                member_name(code)
            } else {
                // A constant with no keyword, as in Python's `MAX_SIZE = 10`.
                if is_top_level && is_constant { Some(word) } else { None }
            };
        }
    }
    None
}

/// Returns the name in a declaration that may start with its type, as `public List<Tile> LoadTiles(…)` does. The name
/// is the last word before the first of `( = { : ;`. A re-export, such as `pub use tiles;`, declares nothing.
fn member_name(code: &str) -> Option<&str> {
    // The parenthesis of `pub(crate)` must not be taken for the one after the name.
    let code = code.strip_prefix("pub(crate)").unwrap_or(code);
    let (head, _) = code.split_once(['(', '=', '{', ':', ';'])?;
    let is_reexport = identifiers(head).any(|word| matches!(word, "use" | "from" | "import"));
    identifiers(head).last().filter(|_| !is_reexport && head.trim_end().ends_with(is_name_char))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_is_read_in_many_languages() {
        for line in [
            "pub(crate) async fn the_name<T>(a: T) {",
            "    pub the_name: u32,",
            "func (s *Server) the_name() error {",
            "    def self.the_name",
            "export const the_name = () => {",
            "export default class the_name extends Base {",
            "    public async Task<List<Tile>> the_name(int id)",
            "#define the_name 3",
        ] {
            assert_eq!(declared_name(line), Some("the_name"), "{line}");
        }
        assert_eq!(declared_name("MOST_TILES = 3"), Some("MOST_TILES"));
    }

    #[test]
    fn uses_imports_and_locals_declare_nothing() {
        for line in [
            "pub use serde::from_reader;",
            "    let tile_set = load_tiles();",
            "const { readFile } = fs;",
            "const fastGlob = require('fast-glob');",
            "  type TileSet,",
            "  type: TileSet",
            "export { loadTiles } from 'tiles';",
            "// fn load_tiles() {}",
            "load_tiles();",
        ] {
            assert_eq!(declared_name(line), None, "{line}");
        }
    }
}
