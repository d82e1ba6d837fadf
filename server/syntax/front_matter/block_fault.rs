//! A fault in front matter that quoting a value cannot repair, such as a missing `---` or a repeated key. The
//! `invalid-front-matter` rule reports these.

use crate::syntax::Span;

#[derive(Clone, Debug)]
pub struct BlockFault {
    /// Where the finding is shown.
    pub span: Span,
    /// The finding's message. It never quotes the file, which may be private.
    pub problem: String,
    /// `None` if memls cannot tell which repair the author would want.
    pub repair: Option<Repair>,
}

/// Puts `text` in the place of `span`.
#[derive(Clone, Debug)]
pub struct Repair {
    /// The name of the fix, as the user sees it.
    pub title: &'static str,
    pub span: Span,
    pub text: String,
}

impl Repair {
    pub(super) fn new(title: &'static str, span: Span, text: String) -> Self {
        Self { title, span, text }
    }
}
