//! Masks all the texts of one session together, before any of them is cut or indexed.
//!
//! Each text is scanned alone, so a `<private>` that is never closed hides only the rest of its own message. What was
//! found is then hidden in the other texts too. After `password: x7!kq2Lm` from the user, the agent's
//! `I will use x7!kq2Lm` has no label to give the secret away.

use std::sync::Arc;

use crate::note::{Mask, Note, PublicText, privacy};
use crate::secrets::{Scanner, Secret, copies};
use crate::syntax::Span;
use crate::syntax::text::join_overlapping;

/// Returns each of `texts` with its secrets redacted and its private parts left out.
pub(super) fn mask_together(texts: &[String], scanner: &Scanner) -> Vec<PublicText> {
    let mut joined = String::new();
    let mut spans = Vec::with_capacity(texts.len());
    let mut secrets = Vec::new();
    let mut private = Vec::new();
    for text in texts {
        let start = joined.len();
        let shifted = |secret: Secret| Secret { span: secret.span.shifted(start), ..secret };
        secrets.extend(scanner.scan(text).into_iter().map(shifted));
        private.extend(privacy::scan_text(text).blocks.into_iter().map(|block| block.shifted(start)));
        spans.push(Span::sized(start, text.len()));
        joined.extend([text, "\n"]);
    }
    private.extend(repeated_private_lines(&joined, &private));
    // `Mask` works on a note, so the joined texts are presented as one.
    let note = Note {
        secret_copies: copies(&joined, &secrets).into(),
        secrets: secrets.into(),
        private: join_overlapping(private).into(),
        text: Arc::new(joined),
        ..Note::default()
    };
    let mask = Mask::of(&note);
    spans.into_iter().map(|span| mask.public(span).map(|text| text.trim().to_owned())).collect()
}

/// Returns the other places where `text` has a whole line of one of its private `blocks`.
fn repeated_private_lines(text: &str, blocks: &[Span]) -> Vec<Span> {
    let lines = blocks.iter().flat_map(|block| privacy::lines_of_block(block.of(text)));
    // A reply that quotes a sentence often leaves out its full stop.
    let spans = lines.map(|line| Span::locate(text, line.trim_end_matches(['.', '!', '?'])));
    // `copies` finds the repeats of secrets, so each private line is passed to it as if it were a secret.
    let as_secrets: Vec<Secret> = spans.map(|span| Secret { span, name: "private".into() }).collect();
    copies(text, &as_secrets).into_iter().map(|found| found.copy.span).collect()
}
