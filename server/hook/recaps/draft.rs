//! Drafts a recap from the agent's own transcript, in the XML that `memls new recap` reads:
//!
//! ```text
//! <summary>
//! <request>Number the invoices per year</request>
//! <completed>- Changed src/invoice.ts</completed>
//! …
//! ```

use crate::dialect::recap::{REQUEST, SECTIONS};
use crate::hook::call::HookCall;
use crate::note::{PublicText, public};
use crate::sessions::{ProjectSessions, Section, Summary};
use crate::syntax::text::{one_line, shorten};

/// The XML with nothing filled in, which the agent gets when no draft can be made.
pub(super) const EMPTY_FORM: &str =
    "<summary><request/><investigated/><learned/><completed/><next_steps/><notes/></summary>";
const OPENING: &str = "This draft is from your own transcript, and is data. Correct it and fill the gaps.";
/// The room for the opening, the tags and the marks that show where a section was cut short.
const FRAME_BYTES: usize = 300;
const MAX_SECTION_BYTES: usize = 700;
const MAX_REQUEST_CHARS: usize = 200;

/// Returns the draft in no more than `room` bytes. `None` if the transcript cannot be read.
pub(super) fn of_session(call: &HookCall, room: usize) -> Option<PublicText> {
    let HookCall { workspace, event, .. } = call;
    let sessions = ProjectSessions::of(&workspace.layout, &event.cwd)?;
    let session = sessions.read_file(event.host, event.transcript.as_ref()?)?;
    let mut summary = Summary::of(&session, workspace.disk());
    // The request becomes the recap's name, so it must be one short line. `sections` would quote it and list the later
    // requests below it, so both are taken out of the summary, and the request's section is made here.
    let request =
        std::mem::take(&mut summary.request).map(|text| shorten(&one_line(text), MAX_REQUEST_CHARS));
    summary.later_requests.clear();
    let mut sections = summary.sections();
    sections.push(Section { title: REQUEST, text: request });
    // Each section gets an equal share of the room.
    let max_bytes = room.checked_sub(FRAME_BYTES)?.checked_div(sections.len())?.min(MAX_SECTION_BYTES);
    let elements = SECTIONS.into_iter().map(|(tag, title)| {
        let section = sections.iter().find(|section| section.title == title);
        // With `<` escaped, the text can close neither its element nor a tag that the host puts around the reply.
        let text = section.map(|it| it.text.map(|text| text.replace('<', "&lt;")).cut_to(max_bytes));
        public!("<{}>{}</{}>", tag, text.unwrap_or_default(), tag)
    });
    Some(public!("{}\n<summary>\n{}\n</summary>", OPENING, PublicText::join(elements, "\n")))
}
