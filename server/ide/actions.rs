//! The editor's code actions that fix no finding, such as "Archive this note". Each is planned only when the user
//! chooses it.

use super::link_mention::{NewLink, link_mention};
use super::template::{add_front_matter, template};
use super::triggers::always_refuse;
use crate::change::{Change, Edit};
use crate::dialect::{Template, claude, conkeeper, open_forge};
use crate::note::blocks::blocks;
use crate::note::{Kind, Note, PublicText, Role, public};
use crate::refactor::fold::{DEFAULT_FOLD_PERCENT, fold};
use crate::refactor::{Located, Plan, archive, privacy, split, states, supersede};
use crate::search::most_similar;
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, line_at};
use crate::workspace::{NoteId, Tree, status};

/// How many similar notes a note is offered to supersede.
const MAX_SIMILAR_NOTES: usize = 2;

/// The group under which the editor lists an action. `Extract` moves text to another file, and `Rewrite` is all else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionKind {
    Extract,
    Rewrite,
}

pub struct Action<'a> {
    pub title: PublicText,
    pub kind: ActionKind,
    /// The note that it supersedes or archives.
    pub retires: Option<NoteId>,
    /// Works out the change, or why it is refused.
    pub plan: Box<dyn Fn() -> Plan + 'a>,
}

fn rewrite<'a>(title: impl Into<PublicText>, plan: impl Fn() -> Plan + 'a) -> Action<'a> {
    Action { title: title.into(), kind: ActionKind::Rewrite, retires: None, plan: Box::new(plan) }
}

fn editing(title: PublicText, note: &Note, edit: Edit) -> Action<'_> {
    rewrite(title, move || Ok(Change::editing(note, [edit.clone()])))
}

/// Returns the actions for the cursor or selection in the note. An empty file is offered only its template.
pub fn actions(tree: &Tree, id: NoteId, selection: Span) -> Vec<Action<'_>> {
    let note = tree.note(id);
    let refusal = always_refuse(tree, id, selection.start());
    let mut actions =
        Vec::from_iter(refusal.map(|edit| editing("Always refuse this command".into(), note, edit)));
    // A file that could not be read gets no other. Nor does a conversation's log, the inbox in which `memls refine` hands
    // such logs to an agent, or an instruction file such as `CLAUDE.md`, as these are not notes to refactor.
    if note.read_error.is_some()
        || matches!(note.card.kind, Kind::Transcript | Kind::Inbox | Kind::Instruction)
    {
        return actions;
    }
    if note.body().is_empty() && !note.has_front_matter() {
        let Some(Template { name, text }) = template(tree, note) else { return Vec::new() };
        // `$0` marks the cursor's place in a template, which a code action cannot set.
        let edit = Edit::append(
            &note.text,
            text.replacen("$0", "", 1).trim_end(),
            /* needs_blank_line */ false,
        );
        return vec![editing(public!("Start from the {} template", name), note, edit)];
    }
    let line = line_at(&note.text, selection.start()).span();
    // Actions on the whole note are offered only in its front matter or on its title.
    let is_at_head = note.front.span.contains(selection.start()) || line.meets(note.headline());
    actions.extend(extraction(tree, id, line).map(|action| Action { kind: ActionKind::Extract, ..action }));
    actions.extend(supersessions(tree, id, selection, is_at_head));
    if is_at_head {
        actions
            .extend(add_front_matter(tree, note).map(|edit| editing("Add front matter".into(), note, edit)));
        actions.extend(for_whole_note(tree, id));
    }
    if let Some(NewLink { target, edit }) = link_mention(tree, note, selection.start()) {
        actions.push(editing(public!("Link to {}", tree.card(target)), note, edit));
    }
    actions.extend(categories(tree, note, line));
    if privacy::mark_text(note, selection).is_ok() {
        actions.push(rewrite("Mark the selection as private", move || privacy::mark_text(note, selection)));
    }
    actions
}

/// Offers to fold an index that is too long, or to move the section whose heading is on `line` to a note of its own.
/// To *fold* is to move entries into sub-indexes, until the index uses only `DEFAULT_FOLD_PERCENT` of what the agent
/// loads.
fn extraction(tree: &Tree, id: NoteId, line: Span) -> Option<Action<'_>> {
    let note = tree.note(id);
    let limits = tree.settings.index_limits.scaled_to(DEFAULT_FOLD_PERCENT);
    // A `cut` under the lowered limits means that the index is fuller than a fold would leave it.
    if note.card.kind == Kind::Index && claude::load(note, limits).cut.is_some() {
        return Some(rewrite("Fold the index into sub-indexes", || fold(tree, DEFAULT_FOLD_PERCENT)));
    }
    let index = note.markdown.headings.iter().position(|heading| heading.span.meets(line))?;
    let section = note.markdown.section(&note.text, index);
    // `parts` are the pieces that could be split off the note. A part with no title is the second half of a note that
    // has no headings, so it is not offered here.
    let part = split::parts(tree, note)
        .into_iter()
        .find(|part| part.title.is_some() && section.covers(part.span))?;
    Some(rewrite(part.action_title(), move || split::split(tree, id, &part)))
}

/// Offers to supersede the note that the cursor's link names or, at the head of a note, the most similar
/// notes.
fn supersessions(tree: &Tree, id: NoteId, selection: Span, is_at_head: bool) -> Vec<Action<'_>> {
    let note = tree.note(id);
    let is_current_note = |id| {
        matches!(tree.card(id).kind, Kind::Note | Kind::Record)
            // An entrypoint only lists its folder's notes, so it neither replaces a note nor is replaced.
            && !open_forge::is_entrypoint(&tree.card(id).rel)
            && status(tree, id).is_current()
    };
    let link = note.link_at(selection.start());
    // A `supersedes` or `superseded_by` link is passed over, as it already says that one note replaces the other.
    let link = link.filter(|link| !matches!(link.role, Role::Supersedes | Role::SupersededBy));
    let candidates = match link.and_then(|link| tree.follow(note, link)) {
        _ if !is_current_note(id) => Vec::new(),
        Some(old) => vec![old],
        None if is_at_head => most_similar(tree, note, MAX_SIMILAR_NOTES),
        None => Vec::new(),
    };
    let offer = |old| {
        let title = public!("Supersede {} with this note", tree.card(old));
        Action {
            retires: Some(old),
            ..rewrite(title, move || supersede::supersede(&[Located { tree, id: old }], Located { tree, id }))
        }
    };
    candidates.into_iter().filter(|&old| old != id && is_current_note(old)).map(offer).collect()
}

/// Offers to promote, archive or make private. In the Open Forge format a note lies in the folder of its state, and
/// is promoted from `working/` through `emerging/` to `crystallized/`.
fn for_whole_note(tree: &Tree, id: NoteId) -> Vec<Action<'_>> {
    let card = tree.card(id);
    // `is_listed_note` leaves out the files that are not Open Forge notes, such as a folder's entrypoint.
    let has_state = tree.traits().has_states && open_forge::is_listed_note(card);
    let later_states: &[&str] = match open_forge::state_of(&card.rel) {
        Some("working") if has_state => &["emerging", "crystallized"],
        Some("emerging") if has_state => &["crystallized"],
        _ => &[],
    };
    let promote = |to| rewrite(public!("Promote to {}/", to), move || states::change_state(tree, id, to));
    let mut actions: Vec<Action> = later_states.iter().copied().map(promote).collect();
    if archive::can_archive(card) {
        let plan = move || archive::archive(tree, &[id], /* reason */ "", /* successor */ None);
        let action = rewrite("Archive this note", plan);
        actions.push(Action { retires: Some(id), ..action });
    }
    // A list is an index of any sort.
    if !card.is_private && !card.kind.is_list() {
        actions.push(rewrite("Mark this note as private", move || privacy::mark_note(tree, id)));
    }
    actions
}

/// Offers to add a `<!-- @category: … -->` comment below the block at `line`, the likeliest category first.
/// The ConKeeper format marks its paragraphs and list items in this way, except in its queue of corrections.
fn categories<'a>(tree: &Tree, note: &'a Note, line: Span) -> Vec<Action<'a>> {
    if !tree.dialect(&note.card).has_marker_comments || note.rel() == conkeeper::QUEUE {
        return Vec::new();
    }
    let body_blocks = blocks(note, Span::new(note.body_start(), note.text.len()));
    let lacks_category =
        |block: &Span| block.contains(line.start()) && !note.slice(*block).contains("@category");
    let Some(block) = body_blocks.into_iter().find(lacks_category) else { return Vec::new() };
    let suggested = conkeeper::suggested_category(note.slice(block));
    let mut categories = conkeeper::categories(&note.card);
    // `false` sorts first, so the suggested category leads.
    categories.sort_by_key(|category| Some(category.word) != suggested);
    // Below a list item the comment is indented if the note's others are, which keeps the list in one piece.
    let indent =
        if after_bullet(note.slice(block)).is_some() && note.text.contains("\n  <!-- @") { "  " } else { "" };
    let end = block.trimmed(&note.text).end();
    let add = |name| Edit::below(&note.text, end, &format!("{indent}<!-- @category: {name} -->"));
    categories
        .iter()
        .map(|category| category.word)
        .map(|name| editing(public!("Add @category: {}", name), note, add(name)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    /// The titles on offer; each one must also plan without a refusal.
    fn offered(files: &str) -> Vec<String> {
        let (tree, id, offset) = Fixture::new(files).at_cursor();
        actions(&tree, id, Span::at(offset))
            .into_iter()
            .inspect(|action| assert!(!(action.plan)().unwrap().is_empty()))
            .map(|action| action.title.to_string())
            .collect()
    }

    #[test]
    fn a_forbidden_command_can_be_refused_for_good() {
        let (tree, id, offset) =
            Fixture::new("//- AGENTS.md\n| Never run `git rm` or `git $0mv` |\n").at_cursor();
        let hints = crate::ide::hints::hints(&tree, id);
        assert!(hints.iter().any(|hint| hint.label == "stops `git mv` once"), "{hints:?}");
        let text = crate::change::edits::apply_edits(
            &tree.note(id).text,
            &[always_refuse(&tree, id, offset).unwrap()],
        );
        assert_eq!(text.trim(), "| Never run `git rm` or `git mv` <!-- memls-never: git mv --> |");
        assert_eq!(offered("//- AGENTS.md\nNever $0run `git mv`.\n"), ["Always refuse this command"]);
        assert!(offered("//- AGENTS.md\nNever $0run `git mv`. <!-- memls-never: git mv -->\n").is_empty());
    }

    #[test]
    fn each_place_has_its_own_refactorings() {
        assert_eq!(
            offered("//- memory/emerging/a.md\n# $0A\nText\n"),
            ["Promote to crystallized/", "Archive this note", "Mark this note as private"]
        );
        assert_eq!(offered("//- memory/a.md\n# A\n## $0B\nText\n"), ["Split 'B' into a linked note"]);
        assert_eq!(
            offered("//- memory/a.md\n# A\n[[$0b]]\n//- memory/b.md\nB\n"),
            ["Supersede b.md with this note"]
        );
        assert_eq!(
            offered("//- memory/active-context.md\n# A\n- $0We chose Redis\n")[0],
            "Add @category: decision"
        );
        assert_eq!(offered("//- adr/0002-use-redis.md\n$0\n"), ["Start from the decision record template"]);
        assert!(offered("//- memory/a.md\n# A\nPro$0se\n").is_empty());
    }
}
