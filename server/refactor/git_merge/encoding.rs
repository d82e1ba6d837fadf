//! Takes the byte-order mark and the line endings off three versions of a file before they are merged, and puts
//! them back on the result. Otherwise a side that only changed to CRLF would conflict on every line.

use crate::syntax::Slice;
use crate::syntax::text::{BOM, content_start};

#[derive(Clone, Copy)]
pub struct Encoding {
    has_bom: bool,
    is_crlf: bool,
    lacks_final_line_break: bool,
}

impl Encoding {
    /// Takes ours, the base and theirs. Returns the encoding that the result should have, and the texts with no
    /// mark, LF endings and a final line break. If any text mixes LF and CRLF, every line keeps its own ending.
    pub fn normalize(texts: [&str; 3]) -> (Self, [String; 3]) {
        // Each property merges three ways: theirs counts unless our side changed it.
        let merge_property = |test: &dyn Fn(&str) -> bool| {
            let [ours, base, theirs] = texts.map(test);
            if ours == base { theirs } else { ours }
        };
        let is_mixed = |text: &&str| text.contains("\r\n") && text.replace("\r\n", "").contains('\n');
        let is_uniform = !texts.iter().any(is_mixed);
        let any_crlf = texts.iter().any(|text| text.contains("\r\n"));
        let encoding = Self {
            has_bom: merge_property(&|text| text.starts_with(BOM)),
            // A text with no line break shows no preference, so it follows the others.
            is_crlf: is_uniform
                && merge_property(&|text| if text.contains('\n') { text.contains("\r\n") } else { any_crlf }),
            lacks_final_line_break: merge_property(&|text| !text.is_empty() && !text.ends_with('\n')),
        };
        let normalized = |text: &str| {
            let text = text.after(content_start(text));
            let text = if is_uniform { text.replace("\r\n", "\n") } else { text.to_owned() };
            if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
        };
        (encoding, texts.map(normalized))
    }

    /// Gives the merged text this encoding.
    pub fn apply_to(self, mut text: &str) -> String {
        if self.lacks_final_line_break {
            text = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
        }
        let mark = if self.has_bom { BOM } else { "" };
        mark.to_owned() + &text.replace('\n', if self.is_crlf { "\r\n" } else { "\n" })
    }
}
