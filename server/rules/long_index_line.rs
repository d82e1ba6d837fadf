//! The `long-index-line` rule, which finds a line that takes too much of the limited room in `MEMORY.md`. In its
//! texts, a "hook" is the `capture` dialect's word for an entry's summary.

use super::prelude::*;
use crate::dialect::claude::NEARLY_FULL;

pub static RULE: Rule = Rule {
    name: "long-index-line",
    severity: Severity::Hint,
    applies: super::DIALECTS_WITH_MEMORY_MD,
    topic: Topic::LongIndexLine,
    summary: "An index line that takes more than its share.",
    details: "In a `capture` index a hook should stay within 150 characters. In a `claude` index a \
        line over 300 is marked once the index is 90% full.",
    fix: "Unsafe: keep the line's opening, and move its whole text to the end of the note that it \
        links. A line that links no note, or holds private text, has none.",
    // `(N times) text` stands for N lines of that text.
    example: "
//- .claude/memory/MEMORY.md
(180 times) - A short fact.
- [Pool](pool.md) — A long one, which goes on about the day that the pool ran dry, who noticed it first, what was tried and in which order, which dashboards were looked at, what the vendor said, why none of that mattered in the end, and how the nightly export turned out to hold every one of the connections for the whole hour.
//- .claude/memory/pool.md
Twenty connections per worker.
",
    check,
    ..Rule::BASE
};

/// The longest line, in characters. The limit applies only once the index is nearly full, as until then a long line
/// pushes no other line out of what the agent loads.
const MAX_LINE_LEN: usize = 300;

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    if note.card.kind != Kind::Index {
        return;
    }
    // A `capture` index limits the summary after each link, which it calls a hook. Others limit whole lines.
    let (measured_part, max_chars, texts): (_, _, Vec<&str>) = match cx.dialect.max_summary_chars {
        Some(max_chars) => ("hook", max_chars, claude::entries(note).map(|entry| entry.summary()).collect()),
        _ if claude::load(note, cx.settings.index_limits).percent >= NEARLY_FULL => {
            ("line", MAX_LINE_LEN, claude::counted_lines(note).map(|line| line.text).collect())
        }
        _ => return,
    };
    let mask = LazyCell::new(|| mask_in_tree(tree, note));
    let entries = LazyCell::new(|| claude::entries(note).collect::<Vec<_>>());
    // The length in bytes is tested first, as it is free and rules out most lines.
    for text in texts.into_iter().filter(|text| text.len() > max_chars && text.chars().count() > max_chars) {
        let size =
            public!("This {} has {} characters, over {}", measured_part, text.chars().count(), max_chars);
        let message = public!("{}, and crowds out other entries. Move the detail into a note.", size);
        let span = note.span_of(text);
        // The entries are in order, so only the first that ends at or after the long text can contain that text.
        let entry = entries.get(entries.partition_point(|entry| entry.line.end() < span.end()));
        // There is a fix only if the line is an entry, and shortening it would bring it within the limit.
        let shortening = entry
            .filter(|entry| entry.line.span().covers(span))
            .and_then(|entry| index::Shortening::of(tree, note, &mask, entry))
            .filter(|shortening| text.chars().count() <= max_chars + shortening.characters_saved(note));
        let fix = shortening.map(|shortening| {
            let title = "Shorten the line, and move its words into the note";
            Fix::planned(title, move |tree| Ok(shortening.change(tree, tree.note(id)))).rated_unsafe()
        });
        cx.report(span, message).fixes(fix);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claude_index_with_room_may_have_long_lines() {
        let index = format!("//- .claude/memory/MEMORY.md\n- [A](a.md) — {}\n", "é".repeat(400));
        check_marks(&RULE, &index);
        check_marks(
            &RULE,
            &format!(
                "{index}// < hint: This hook has 400 characters, over 150, and crowds out other entries. Move the detail into a note.\n\
                 - [A](a.md) — {}\n//- .claude/memory/a.md\n---\nscope: a\nkind: lesson\n---\n",
                "é".repeat(150)
            ),
        );
    }

    #[test]
    fn the_whole_summary_moves_to_the_note() {
        let summary = format!("Never raise the pool above twenty connections. {}", "And `why`. ".repeat(30));
        let files = format!(
            "//- .claude/memory/MEMORY.md\n{}- [Pool](pool.md) — {}\n\
             // < hint: This line has 396 characters, over 300, and crowds out other entries. Move the detail into a note.\n\
             //- .claude/memory/pool.md\nTwenty.\n",
            "- fact\n".repeat(180),
            summary.trim()
        );
        let moved = format!("Twenty.\n\n**The index said:** {}\n", summary.trim());
        check_fix(&RULE, &files, Safety::Unsafe, &moved);
    }

    #[test]
    fn a_nearly_full_claude_index_may_not() {
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n{}- {}\n\
                 // < hint: This line has 301 characters, over 300, and crowds out other entries. Move the detail into a note.\n",
                "- fact\n".repeat(180),
                "a".repeat(299)
            ),
        );
    }
}
