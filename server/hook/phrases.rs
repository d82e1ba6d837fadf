//! Finds English phrases in a prompt, whatever its case and punctuation. It compiles no regular expression, which would
//! take longer than all of the matching.

/// A text's words in lower case, each followed by one space, with a space before the first: ` don't push `.
#[derive(Clone)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase().replace('’', "'");
        let words =
            lower.split(|c: char| !c.is_alphanumeric() && c != '\'').map(|word| word.trim_matches('\''));
        Self(words.filter(|word| !word.is_empty()).fold(" ".to_owned(), |joined, word| joined + word + " "))
    }

    pub fn as_str(&self) -> &str {
        self.0.trim()
    }

    pub fn count(&self) -> usize {
        self.0.split_whitespace().count()
    }

    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    pub fn is_any(&self, phrases: &[&str]) -> bool {
        phrases.contains(&self.as_str())
    }

    /// If the words start with one of `phrases`, returns the words after it. The phrases are tried in their order.
    pub fn after_any(&self, phrases: &[&str]) -> Option<Self> {
        let after =
            |phrase: &&str| self.0.strip_prefix(' ')?.strip_prefix(phrase).filter(|it| it.starts_with(' '));
        phrases.iter().find_map(after).map(|rest| Self(rest.to_owned()))
    }

    /// If the words end in one of `phrases`, returns the words before it. The phrases are tried in their order.
    pub fn before_any(&self, phrases: &[&str]) -> Option<Self> {
        let before =
            |phrase: &&str| self.0.strip_suffix(' ')?.strip_suffix(phrase).filter(|it| it.ends_with(' '));
        phrases.iter().find_map(before).map(|rest| Self(rest.to_owned()))
    }

    /// Returns the words before and after one of `phrases`, where it first occurs. The phrases are tried in their order.
    pub fn split_at_any(&self, phrases: &[&str]) -> Option<(Self, Self)> {
        let (before, after) = phrases.iter().find_map(|phrase| self.0.split_once(&format!(" {phrase} ")))?;
        Some((Self(format!("{before} ")), Self(format!(" {after}"))))
    }

    pub fn starts_with_any(&self, phrases: &[&str]) -> bool {
        self.after_any(phrases).is_some()
    }

    /// Drops any run of `phrases` from the start.
    pub fn without_leading(mut self, phrases: &[&str]) -> Self {
        while let Some(rest) = self.after_any(phrases) {
            self = rest;
        }
        self
    }
}
