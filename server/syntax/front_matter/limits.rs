//! Refuses front matter that is too large or complex to hand to a YAML parser. Deep nesting and aliases cost a parser
//! time and memory out of all proportion.
//!
//! An *alias*, `*name`, repeats the value that has the *anchor* `&name`. Aliases of aliases multiply its size.

use std::collections::HashSet;

use crate::syntax::text::lines;

const MAX_BYTES: usize = 64 * 1024;
const MAX_LEVELS: usize = 64;
const MAX_ALIASES: usize = 100;

/// The limit that a block of front matter is past.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error("its front matter is over 64 KiB")]
    Bytes,
    #[error("its front matter is over {MAX_LEVELS} levels deep")]
    Levels,
    #[error("its front matter has over {MAX_ALIASES} aliases")]
    Aliases,
}

/// Fails if `yaml`, the lines of a block of front matter, is not safe to hand to a YAML parser.
pub fn check(yaml: &str) -> Result<(), LimitError> {
    if yaml.len() > MAX_BYTES {
        Err(LimitError::Bytes)
    } else if depth(yaml) > MAX_LEVELS {
        Err(LimitError::Levels)
    } else if count_aliases(yaml) > MAX_ALIASES {
        Err(LimitError::Aliases)
    } else {
        Ok(())
    }
}

/// Estimates the deepest nesting without parsing. Each step of indentation, each leading `-` or `?` (as in `- - a`)
/// and each open bracket is one level.
fn depth(yaml: &str) -> usize {
    let mut indents = Vec::new();
    let mut brackets = 0usize;
    let mut deepest = 0;
    for line in lines(yaml).filter(|line| !line.is_blank()) {
        while indents.pop_if(|open| *open >= line.indent()).is_some() {}
        indents.push(line.indent());
        let dashes = line.text.split_whitespace().take_while(|word| matches!(*word, "-" | "?")).count();
        for byte in line.text.bytes() {
            match byte {
                b'[' | b'{' => brackets += 1,
                b']' | b'}' => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            deepest = deepest.max(indents.len() + dashes + brackets);
        }
    }
    deepest
}

/// Counts `*name` only for names that have an anchor, since prose has stars too.
fn count_aliases(yaml: &str) -> usize {
    if !yaml.contains('&') {
        return 0;
    }
    let tokens = yaml.split(|c: char| c.is_whitespace() || "[]{},".contains(c));
    let anchors: HashSet<&str> = tokens.clone().filter_map(|token| token.strip_prefix('&')).collect();
    let starred = tokens.filter_map(|token| token.strip_prefix('*'));
    // An alias that is used as a key, as in `*name: 1`, has a colon after it.
    starred.filter(|name| anchors.contains(name.trim_end_matches(':'))).count()
}
