//! Formats numbers and lists for messages, as in `1,234 notes` or `a, b and 3 more`.

use super::mask::Part;
use super::{PublicText, public};

/// Writes 1234 as `1,234`.
pub fn with_commas(number: usize) -> PublicText {
    match number {
        ..1000 => public!("{}", number),
        _ => PublicText::render(&number, |number| {
            format!("{},{:03}", with_commas(number / 1000), number % 1000)
        }),
    }
}

/// Writes a number with its noun: `1 note`, `2 notes`, `3 entries`, `4 fixes`. Any final `y` becomes `ies`, so it
/// does not suit a noun such as "day".
pub fn counted(number: usize, noun: &'static str) -> PublicText {
    match noun.strip_suffix('y') {
        _ if number == 1 => public!("1 {}", noun),
        Some(stem) => public!("{} {}ies", with_commas(number), stem),
        None if noun.ends_with('x') => public!("{} {}es", with_commas(number), noun),
        None => public!("{} {}s", with_commas(number), noun),
    }
}

/// Lists the first `max_named` of `names`: `a, b and 3 more`. A `Part` is any value that `public!` can show.
pub fn list_some(names: &[impl Part], max_named: usize) -> PublicText {
    let listed = PublicText::join(names.iter().take(max_named), ", ");
    if names.len() > max_named { public!("{} and {} more", listed, names.len() - max_named) } else { listed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_english() {
        assert_eq!(
            [counted(1, "entry"), counted(2, "entry"), counted(1200, "fix")],
            ["1 entry", "2 entries", "1,200 fixes"]
        );
    }
}
