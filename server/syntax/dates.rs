//! Dates as people write them. One that can be read in two ways, such as 01/02/2024, is not read at all.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{Slice, Span};

/// A number outside this range is taken for something other than a year, such as a port.
const YEARS: Range<i16> = 1970..2100;

/// How many bytes on each side of a year can belong to its date.
const MAX_DATE_BYTES: usize = 48;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What stands between the numbers of a date.
const SEPARATORS: [char; 7] = ['-', '_', '/', '.', '‐', '‑', '–'];

/// Returns the first real day that `text` names, such as `2020-05-04`, `2020/5/4`, `20200504`,
/// `4 May 2020`, `May 4th, 2020` or `25/12/2020`.
pub fn date_in(text: &str) -> Option<Date> {
    numbers(text).find_map(|number| match number.len() {
        // Four digits may be a year, with its month and day on either side.
        4 => {
            let year = year_of(number)?;
            let span = Span::locate(text, number);
            let before = text.before(span.start()).after(span.start().saturating_sub(MAX_DATE_BYTES));
            let after = text.after(span.end()).before(MAX_DATE_BYTES);
            year_first(year, before, after).or_else(|| year_last(year, before))
        }
        // Eight digits may be a whole date, as in `20200504`.
        8 => number.parse().ok().filter(|date: &Date| YEARS.contains(&date.year())),
        _ => None,
    })
}

/// Whether `text` has a year in it, and so is likely meant as a date even if none can be read.
pub fn names_a_year(text: &str) -> bool {
    numbers(text).any(|number| year_of(number).is_some())
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit())
}

fn year_of(number: &str) -> Option<i16> {
    number.parse().ok().filter(|year| YEARS.contains(year))
}

/// Reads the month and day that follow a year. `before` and `after` are the text on each side of the year.
fn year_first(year: i16, before: &str, after: &str) -> Option<Date> {
    let (month, rest) = first_part(after)?;
    let (day, rest) = first_part(rest)?;
    let gap = after.before(Span::locate(after, month).start());
    if let Some(month) = month_named(month) {
        // "2020 June 5" is a date. After a comma, as in "4 May 2020, June 5 at the latest", the month starts another.
        return if gap.contains(',') { None } else { real_day(year, month, small_number(day)?) };
    }
    // As in `2020-05-04`, and not `2020-5-4`.
    let is_padded = month.len() == 2 && day.len() >= 2;
    // The date is the whole text, with no other words around it.
    let is_alone = before.trim().is_empty() && rest.trim_matches([' ', '.']).is_empty();
    let second_gap = Span::new(Span::locate(after, month).end(), Span::locate(after, day).start()).of(after);
    let is_date = match gap {
        // Among other words, 2024.1.2 is a version and 2024 10 12 a row of figures.
        "." => second_gap == gap && (is_padded || is_alone),
        " " | ". " => second_gap == gap && is_alone,
        // The Chinese, Japanese and Korean word for "year", as in 2020年5月4日.
        _ if gap.starts_with(['年', '년']) => true,
        _ => is_separator(gap) && is_separator(second_gap) && (is_padded || gap == second_gap),
    };
    // A time may be run on to the day, as in 2020-05-041030.
    let day = if is_padded && day.len() >= "DDhhmm".len() { day.before(2) } else { day };
    if is_date { real_day(year, small_number(month)?, small_number(day)?) } else { None }
}

/// Reads the day and month, in either order, that stand before a year.
fn year_last(year: i16, before: &str) -> Option<Date> {
    let before = without_time(before);
    let (rest, second) = last_part(before)?;
    let (rest, first) = last_part(rest.strip_suffix(" of ").unwrap_or(rest))?;
    // The month comes first in "May 4, 2020", and second in "4 May 2020" or "4th of May 2020".
    if let Some(month) = month_named(first) {
        return real_day(year, month, small_number(second)?);
    }
    // The end of "3.11" or "10:30" is not a day.
    if rest.strip_suffix(['.', ':']).is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit())) {
        return None;
    }
    if let Some(month) = month_named(second) {
        return real_day(year, month, small_number(first)?);
    }
    let first_at = Span::locate(before, first);
    let second_at = Span::locate(before, second);
    let gap = Span::new(first_at.end(), second_at.start()).of(before);
    // A date of numbers alone must have the same separator twice, as in 25/12/2020.
    if !is_separator(gap) || gap != before.after(second_at.end()) {
        return None;
    }
    let first = small_number(first)?;
    let second = small_number(second)?;
    // 25/12/2020 is a real day in one order only. 01/02/2024 is one in both, so it is not read.
    match (real_day(year, first, second), real_day(year, second, first)) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one.or(other),
    }
}

/// Drops the time that `date` and git put before the year, as in "May 4 10:30:00 UTC 2020".
fn without_time(before: &str) -> &str {
    // The capitals are the time zone.
    let head = before.trim_end().trim_end_matches(|c: char| c.is_ascii_uppercase()).trim_end();
    let rest = head.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    let is_time = head.after(rest.len()).matches(':').count() == 2;
    if is_time { rest } else { before }
}

/// Whether `gap` is exactly one of `SEPARATORS`.
fn is_separator(gap: &str) -> bool {
    gap.strip_prefix(SEPARATORS) == Some("")
}

/// Whether `c` can stand between the parts of a date: a separator, a space, a comma, or the Chinese, Japanese or
/// Korean word for "year" or "month".
fn is_gap(c: char) -> bool {
    SEPARATORS.contains(&c) || " \u{a0},年月년월".contains(c)
}

/// Splits off the number or word that follows any gap at the start of `text`.
fn first_part(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(is_gap);
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let rest =
        text.trim_start_matches(|c: char| if is_number { c.is_ascii_digit() } else { c.is_alphabetic() });
    if rest.len() < text.len() { Some((text.before(text.len() - rest.len()), rest)) } else { None }
}

/// Splits off the number or word that precedes any gap at the end of `text`.
fn last_part(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end_matches(is_gap);
    let rest = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    if rest.len() < text.len() { Some((rest, text.after(rest.len()))) } else { None }
}

/// Accepts a month's English name, or its first three or more letters.
fn month_named(word: &str) -> Option<i8> {
    let is_named = |month: &str| word.len() >= 3 && month.before(word.len()).eq_ignore_ascii_case(word);
    (1..).zip(MONTHS).find(|(_, month)| is_named(month)).map(|(number, _)| number)
}

/// Reads one or two digits, with or without an ending such as "th".
fn small_number(part: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| part.strip_suffix(end)).unwrap_or(part);
    if digits.len() > 2 { None } else { digits.parse().ok() }
}

/// Returns `None` for a day that no calendar has, such as 30 February.
fn real_day(year: i16, month: i8, day: i8) -> Option<Date> {
    Date::new(year, month, day).ok()
}

/// Returns the time in the user's time zone, such as `2026-03-04 09:30`.
pub fn local_time(time: &Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_spelling_is_read() {
        for text in [
            "2020-05-04T10:30:00Z",
            "session_20200504_x",
            "log_2020_05_04",
            "2020-05-041030",
            "2020/05/04",
            "2020/5/4 10:30",
            "on 2020.05.04.",
            "2020.5.4",
            "2020. 5. 4.",
            "2020–05–04",
            "2020年5月4日",
            "2020년 5월 4일",
            "2020-May-04",
            "4 May 2020",
            "4\u{a0}MAY\u{a0}2020",
            "04-May-2020",
            "the 4th of May, 2020",
            "Monday, May 4, 2020",
            "May 4th 2020, 10:30",
            "Mon, 04 May 2020 10:30:00 +0000",
            "Mon May  4 10:30:00 UTC 2020",
            "4 May 2020 - 2020-06-01",
            "port 2000, since 2020-05-04",
        ] {
            assert_eq!(date_in(text), Some(jiff::civil::date(2020, 5, 4)), "{text}");
        }
        assert_eq!(date_in("Sept. 3, 2021"), Some(jiff::civil::date(2021, 9, 3)));
    }

    #[test]
    fn day_and_month_in_figures_are_read_only_if_one_order_fits() {
        for text in ["25/12/2020", "12/25/2020", "25.12.2020", "notes-12-25-2020"] {
            assert_eq!(date_in(text), Some(jiff::civil::date(2020, 12, 25)), "{text}");
        }
        assert_eq!(date_in("5/5/2020"), Some(jiff::civil::date(2020, 5, 5)));
        for text in ["01/02/2024", "1.2.2024", "01-02-2024", "01/02/2024 10:11", "01-02-2024 10-11"] {
            assert_eq!(date_in(text), None, "{text}");
        }
    }

    #[test]
    fn other_figures_are_not_dates() {
        for text in [
            "2026-02-30",
            "31 April 2020",
            "May 2020",
            "idea-2024.1.2",
            "Python 3.11 March 2024",
            "1.2.25.2020",
            "rows 2020 10 12",
            "3 markets 2020",
            "12345678",
            "2019-2020",
        ] {
            assert_eq!(date_in(text), None, "{text}");
        }
    }
}
