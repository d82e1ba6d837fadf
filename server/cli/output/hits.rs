//! The hits of `memls search`, as text.
//!
//! ```text
//! memory/pool.md:7  (2025-03-04, current, 412 bytes; matches pool)
//!   Why the pool is small
//!   > The database allows twenty connections.
//! ```

use crate::note::{counted, list_some};
use crate::search::Hit;
use crate::syntax::escape::controls;

pub fn text(hits: &[Hit]) -> String {
    // How many of the matched words a hit lists.
    const MAX_WORDS: usize = 6;
    let lines = hits.iter().map(|hit| {
        let date = hit.date.as_ref().map(|date| format!("{date}, ")).unwrap_or_default();
        let label = if hit.matched.is_empty() { "" } else { "; matches " };
        let size = counted(hit.bytes, "byte");
        let words = list_some(&hit.matched, MAX_WORDS);
        let head = format!("{}:{}  ({date}{}, {size}{label}{words})", hit.path, hit.line, hit.status);
        // A hit may say which project it is from, as a search can cover several.
        let project =
            hit.project.as_ref().map(|text| format!("  Project: {}\n", controls(text))).unwrap_or_default();
        let excerpt = hit.excerpt();
        let quote = excerpt.quote.map(|text| format!("  > {}\n", controls(&text))).unwrap_or_default();
        // The last line warns of paths that the note mentions and the project no longer has.
        let stale = hit.staleness().map(|text| format!("  {}\n", controls(&text))).unwrap_or_default();
        format!("{}\n{project}  {}\n{quote}{stale}", controls(&head), controls(&excerpt.subject))
    });
    lines.collect()
}
