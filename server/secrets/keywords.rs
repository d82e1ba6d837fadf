//! Finds many short keywords in a text at once, whatever the case of their ASCII letters.
//!
//! Every byte of every note passes through here. A small table tells from three bytes whether any keyword may start
//! there, and only then are the keywords compared. The usual tool, an Aho-Corasick automaton, is not used for two
//! reasons. Each of its look-ups depends on the one before, so the processor cannot overlap them. And it would have to
//! be built again each time that the hook's process starts.

/// A byte is sorted into one of this many classes, by its low five bits. A letter has the same class in either case.
const CLASSES: usize = 32;

/// Keywords of two bytes or more, each with a value of type `T`.
pub struct Keywords<T> {
    /// Bit `c` of the entry `pair_of(a, b)` is set if some keyword starts with `a`, `b` and a byte of class `c`.
    third_classes: [u32; CLASSES * CLASSES],
    /// For each pair of classes, the keywords that start with it.
    by_first_pair: Vec<Vec<(&'static str, T)>>,
}

/// A keyword that was found.
pub struct Hit<T> {
    /// The offset at which it starts.
    pub start: usize,
    /// The keyword as it was given, and not as the text spells it.
    pub keyword: &'static str,
    pub value: T,
}

impl<T: Copy> Keywords<T> {
    pub fn new(keywords: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let mut third_classes = [0; CLASSES * CLASSES];
        let mut by_first_pair = vec![Vec::new(); CLASSES * CLASSES];
        for (keyword, value) in keywords {
            let [first, second, rest @ ..] = keyword.as_bytes() else { continue };
            let pair = pair_of(*first, *second);
            if let (Some(bits), Some(list)) = (third_classes.get_mut(pair), by_first_pair.get_mut(pair)) {
                // Any byte may follow a keyword of two, such as `pw`.
                *bits |= rest.first().map_or(u32::MAX, |third| 1 << class_of(*third));
                list.push((keyword, value));
            }
        }
        Self { third_classes, by_first_pair }
    }

    /// Visits the hits in the order of the text, overlapping ones too. A keyword of two bytes is not found at the very
    /// end, where no secret can follow it.
    pub fn for_each_hit(&self, text: &str, mut visit: impl FnMut(Hit<T>)) {
        let bytes = text.as_bytes();
        for (start, &[first, second, third]) in bytes.array_windows().enumerate() {
            let pair = pair_of(first, second);
            if self.third_classes.get(pair).is_none_or(|bits| bits >> class_of(third) & 1 == 0) {
                continue;
            }
            for &(keyword, value) in self.by_first_pair.get(pair).into_iter().flatten() {
                let written = bytes.get(start..start + keyword.len());
                if written.is_some_and(|written| written.eq_ignore_ascii_case(keyword.as_bytes())) {
                    visit(Hit { start, keyword, value });
                }
            }
        }
    }
}

fn class_of(byte: u8) -> usize {
    usize::from(byte) % CLASSES
}

fn pair_of(first: u8, second: u8) -> usize {
    class_of(first) * CLASSES + class_of(second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_keywords_are_found_in_any_case_and_script() {
        let keywords = Keywords::new([("pw", 1), ("pwd", 2), ("pass", 3), ("secret", 4), ("密码", 5)]);
        let mut found = Vec::new();
        keywords.for_each_hit("PwD=a 密码 passecret 0w past", |hit| found.push((hit.start, hit.value)));
        assert_eq!(found, [(0, 1), (0, 2), (6, 5), (13, 3), (16, 4)]);
    }
}
