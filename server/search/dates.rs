//! The date of a note, as search, recall, the review and the timeline show it. It is the date that the note gives
//! itself. Only a note that gives none takes the day on which its text last changed, from `vcs::days_changed`.

use jiff::civil::Date;

use crate::note::{Mask, Note};
use crate::syntax::dates::{date_in, names_a_year};
use crate::syntax::text::lines_from;

/// The keys of the front matter that give a date. The first that has one wins.
const DATE_KEYS: [&str; 4] = ["updated", "modified", "date", "created"];
/// The labels that give a date at the top of the body, as in "**Last updated:** 2026-03-04".
const DATE_LABELS: [&str; 4] = ["last updated", "updated", "date", "created"];
/// How many lines at the top of the body are searched for a label.
const MAX_LABEL_LINES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrittenDate {
    Day(Date),
    /// The note gives a date that cannot be read, such as 01/02/2024, which may be in January or February. It then has
    /// no date, as the day on which its file changed would mislead.
    Unreadable,
    Absent,
}

/// Looks in the front matter, a decision record's date, the file's name, and a label at the top of the body.
pub fn written_date(note: &Note) -> WrittenDate {
    let mut values: Vec<String> =
        DATE_KEYS.into_iter().filter_map(|key| Some(note.value(key)?.text.into())).collect();
    values.extend(note.card.record.as_ref().map(|record| record.date.to_string()));
    let in_values = values.iter().find_map(|value| date_in(value));
    match in_values.or_else(|| date_in(note.card.stem())).or_else(|| labelled_date(note)) {
        Some(day) => WrittenDate::Day(day),
        None if values.iter().any(|value| names_a_year(value)) => WrittenDate::Unreadable,
        None => WrittenDate::Absent,
    }
}

/// Finds a line such as `Updated: 2026-03-04` at the top of the body. One below a `##` heading dates only that section.
fn labelled_date(note: &Note) -> Option<Date> {
    let mask = Mask::of(note);
    let lines = lines_from(&note.text, note.body_start()).take(MAX_LABEL_LINES);
    // The date will be shown, so a line with private text or a secret is skipped.
    let opening =
        lines.take_while(|line| !line.text.starts_with("##")).filter(|line| !mask.hides(line.span()));
    let labelled: Vec<(&str, &str)> = opening.filter_map(|line| line.text.split_once(':')).collect();
    DATE_LABELS.into_iter().find_map(|wanted| {
        let is_wanted =
            |label: &str| label.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(wanted);
        labelled.iter().filter(|(label, _)| is_wanted(label)).find_map(|(_, value)| date_in(value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn a_note_gives_its_date_in_its_front_matter_its_name_or_its_opening() {
        let day = WrittenDate::Day(Date::new(2024, 5, 4).unwrap());
        for (name, text, expected) in [
            ("a.md", "---\ncreated: 2020-01-01\nupdated: 2024-05-04\n---\n", day),
            ("2024-05-04-a.md", "Text.", day),
            ("a.md", "# A\n\n**Created**: 2020-01-01\n**Last updated:** 4 May 2024\n", day),
            ("a.md", "---\ndate: 01/02/2024\n---\n", WrittenDate::Unreadable),
            ("a.md", "## One lesson\nDate: 2024-05-04\n", WrittenDate::Absent),
            ("a.md", "Date: <private>2024-05-04</private>\n", WrittenDate::Absent),
        ] {
            assert_eq!(written_date(&sample(name, text)), expected, "{text}");
        }
    }
}
