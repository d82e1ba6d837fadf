//! Writes a new note. Its folder, file name and front matter follow the tree's habits, and it gets a line in the index.
//!
//! ```text
//! ---
//! name: Pool size
//! description: "Never above twenty"
//! type: project
//! ---
//! The body.
//! ```
//!
//! That is Claude Code's form. A *typed* note (`docs/formats/capture.md`) also has `kind`, `scope` and `relevance`,
//! and an Open Forge note has only `description` and `tags`. Open Forge keeps its notes in a folder for each *state*,
//! such as `emerging`, so `dialect.has_states` tests for that dialect.

use super::{index, new_entrypoint, new_file, note_at, plan_in_draft, supersede, without_secrets};
use crate::change::Change;
use crate::dialect::tiers::Tier;
use crate::dialect::{Dialect, capture, open_forge};
use crate::note::{Kind, Note};
use crate::refactor::{Plan, Refusal};
use crate::syntax::paths::{folder, join, leaves_root, stem, without_extension};
use crate::syntax::words::slug;
use crate::syntax::yaml::{quoted, scalar};
use crate::workspace::{Key, NoteId, Tree};

/// What the user asked for.
#[derive(Clone, Debug, Default)]
pub struct NewNote {
    pub name: String,
    pub description: String,
    /// Its `type`, such as `project` or `feedback`.
    pub note_type: String,
    /// For a typed note: what it is, such as `decision`. Without one it is a `lesson`.
    pub kind: Option<String>,
    /// What the note applies to. The first scope may name the note's folder, and in Open Forge the scopes become tags.
    pub scope: Vec<String>,
    /// For a typed note: when it is loaded, such as `on-demand`.
    pub relevance: Vec<String>,
    /// Makes it an Open Forge note, in this state's folder, such as `emerging`.
    pub state: Option<String>,
    /// Makes it a *tier rule*: a coding guideline for agents. Its tier says whose it is: the company's, the user's or
    /// the project's, each overriding the one before. Below them all lies `Shipped`, which memls never writes.
    pub tier: Option<Tier>,
    pub body: String,
    /// Whether secrets are redacted. Otherwise a request that has one is refused.
    pub redact: bool,
}

/// Plans the note, and retires those that it `supersedes`. Refuses a name that is taken, in any spelling. Returns
/// the change, and the new note's path in the tree.
pub fn new_note(tree: &Tree, request: &NewNote, supersedes: &[NoteId]) -> Plan<(Change, String)> {
    let request = request.validate(tree)?;
    // An empty tree has no habit to follow, so a field that only typed notes have decides.
    let starts_typed_tree = tree.is_empty() && (request.kind.is_some() || !request.relevance.is_empty());
    let dialect = if request.state.is_some() {
        &open_forge::DIALECT
    } else if request.tier.is_some() || starts_typed_tree {
        &capture::DIALECT
    } else {
        tree.main_dialect()
    };
    let rel = request.path(tree, dialect);
    let body = request.body.trim_matches(['\n', '\r']).trim_end();
    let text = format!("---\n{}---\n{body}\n", request.front_matter(tree, dialect));
    if tree.is_taken(&tree.path_of(&rel)) {
        return Err(Refusal::NoteExists(rel));
    }
    if let Some(existing) = find_same_name(tree, &request, &rel, supersedes) {
        return Err(Refusal::NoteExists(tree.card(existing).to_string()));
    }
    let change = plan_in_draft(tree, |draft| {
        draft.apply(new_file(tree, &rel, &text))?;
        let card = draft.tree.card(note_at(&draft.tree, &rel)?).clone();
        // Some names would make the file an index, an instruction file or the like. `memory.md` is refused too, as it
        // is `MEMORY.md` on a disk that ignores letter case.
        // A note that is mostly links is read as a sub-index, which is no reason to refuse it.
        let is_plain_note = matches!(card.kind, Kind::Note | Kind::TierRule | Kind::SubIndex);
        if !is_plain_note || open_forge::is_entrypoint(&rel) || rel.eq_ignore_ascii_case("memory.md") {
            return Err(Refusal::ReservedName(rel.clone()));
        }
        supersedes.iter().try_for_each(|&old| supersede::supersede_in(draft, &tree.card(old).rel, &rel))?;
        let backlinks = draft.tree.backlinks(note_at(&draft.tree, &rel)?);
        let is_listed = backlinks.iter().any(|(source, _)| source.card.kind.is_list());
        // Open Forge lists the new note in an entrypoint. Tier rules and session recaps get no index line. The note is
        // listed already if it has taken over the line of a note that it supersedes.
        if dialect.has_states {
            new_entrypoint::ensure(draft, card.folder())
        } else if request.tier.is_some() || is_listed || card.is_recap {
            Ok(())
        } else {
            draft.step(|tree| Ok(index::list_note(tree, &card)))
        }
    })?;
    Ok((change, rel))
}

impl NewNote {
    /// Returns the request without its secrets, or refuses one that is incomplete.
    fn validate(&self, tree: &Tree) -> Plan<Self> {
        let screen = |what, text: &str| without_secrets(tree, what, text, self.redact);
        let screen_each =
            |what, texts: &[String]| texts.iter().map(|text| screen(what, text.trim())).collect::<Plan<_>>();
        let checked = Self {
            name: screen("the name", self.name.trim())?,
            description: screen("the description", &self.description)?,
            note_type: screen("the type", &self.note_type)?,
            kind: self.kind.as_deref().map(|kind| screen("the kind", kind)).transpose()?,
            scope: screen_each("the scope", &self.scope)?,
            relevance: screen_each("the relevance", &self.relevance)?,
            body: screen("the body", &self.body)?,
            ..self.clone()
        };
        let is_state =
            |state: &String| open_forge::STATES.contains(&&**state) || tree.settings.states.contains(state);
        if public_slug(tree, &checked.name).is_empty() {
            Err(Refusal::UnusableName)
        } else if checked.description.trim().is_empty() {
            Err(Refusal::EmptyDescription)
        } else if checked.body.trim().is_empty() {
            Err(Refusal::EmptyBody)
        } else if self.tier == Some(Tier::Shipped) {
            Err(Refusal::ShippedTier)
        } else if !self.state.iter().all(is_state) {
            Err(Refusal::UnknownState(open_forge::STATES.join(", ")))
        } else {
            Ok(checked)
        }
    }

    /// Chooses the path: the one that the name spells, or else the dialect's folder and the name as a slug. At the
    /// root, the type is a prefix, as in `project_pool-size.md`, if most notes have one.
    fn path(&self, tree: &Tree, dialect: &Dialect) -> String {
        // The folder of a tier rule follows from its scope, and that of an Open Forge note from its state, whatever the
        // name.
        if self.tier.is_none()
            && !dialect.has_states
            && let Some(rel) = path_in_name(tree, &self.name)
        {
            return rel;
        }
        let stem = public_slug(tree, &self.name);
        let note_type = public_slug(tree, &self.note_type);
        let mut scopes = self.scope.iter().map(|scope| public_slug(tree, scope));
        let scope = scopes.find(|scope| !scope.is_empty()).unwrap_or("global".to_owned());
        let folder = if self.tier.is_some() {
            scope
        } else if dialect.has_states {
            self.state.clone().unwrap_or("emerging".to_owned())
        } else {
            (dialect.folder_for)(&note_type, self.kind.as_deref(), &scope)
        };
        let prefix = format!("{note_type}_");
        let has_prefix = |note: &Note| note.card.stem().starts_with(&format!("{}_", note.card.note_type));
        let takes_prefix = folder.is_empty()
            && !stem.replace('-', "_").starts_with(&prefix)
            && is_habit_of_most_notes(tree, has_prefix);
        join(&folder, &format!("{}{stem}.md", if takes_prefix { &prefix } else { "" }))
    }

    /// Returns the YAML between the `---` lines.
    fn front_matter(&self, tree: &Tree, dialect: &Dialect) -> String {
        let list = |items: &[String]| items.iter().map(|item| scalar(item)).collect::<Vec<_>>().join(", ");
        // If most notes of the tree have `key` nested, as `type` is under `metadata:`, the lines go under `wrapper`.
        let nest_like = |key: &str, wrapper: &str, lines: String| {
            let is_nested =
                |note: &Note| note.indexed_field(key).is_some_and(|(_, field)| field.parent().is_some());
            let indented: String = lines.lines().map(|line| format!("  {line}\n")).collect();
            if is_habit_of_most_notes(tree, is_nested) { format!("{wrapper}:\n{indented}") } else { lines }
        };
        let description = format!("description: {}\n", quoted(&self.description));
        if dialect.has_states {
            let status = open_forge::status_tag(self.state.as_deref().unwrap_or_default());
            // An Open Forge note is tagged `Memory`, and with the tag that stands for its state.
            let mut tags = vec!["Memory".to_owned(), status.to_owned()];
            let scopes = self.scope.iter().map(|scope| public_slug(tree, scope).replace('_', "-"));
            tags.extend(scopes.filter(|tag| open_forge::is_tag(tag)));
            return nest_like("description", "open-forge", format!("{description}tags: [{}]\n", list(&tags)));
        }
        // The note is typed if its dialect defines `relevance`, or if any two of `kind`, `scope` and `relevance` are
        // given, as it will then be read as typed. A typed note gets defaults for the keys that were not given.
        let given = [self.kind.is_some(), !self.scope.is_empty(), !self.relevance.is_empty()];
        let is_typed =
            dialect.has_key("relevance") || given.iter().filter(|is_given| **is_given).count() >= 2;
        let mut keys = format!("type: {}\n", scalar(&self.note_type));
        let kind = if self.tier.is_some() { Some("architectural-rule") } else { self.kind.as_deref() };
        // `lesson` is the default, and is not written.
        if let Some(kind) = kind.filter(|kind| *kind != "lesson") {
            keys += &format!("kind: {}\n", scalar(kind));
        }
        if !self.scope.is_empty() {
            keys += &format!("scope: [{}]\n", list(&self.scope));
        } else if is_typed {
            keys += "scope: [global]\n";
        }
        if !self.relevance.is_empty() {
            let words = self.relevance.join(", ");
            // `relevance` is written as `a, b` with no brackets. If any word needs quotes, the whole value is quoted.
            let is_plain = words.split(", ").all(|word| scalar(word) == word);
            keys += &format!("relevance: {}\n", if is_plain { words } else { quoted(&words) });
        } else if is_typed {
            keys += "relevance: on-demand\n";
        }
        if let Some(tier) = self.tier {
            // A tier rule names its tier under `origin`.
            keys += &format!("origin: {}\n", tier.name());
        }
        format!("name: {}\n{description}{}", scalar(&self.name), nest_like("type", "metadata", keys))
    }
}

/// Returns the path that a name such as `decision/pool` spells. In "CI/CD rules" the slash is only punctuation, so
/// each folder must have notes already, or the whole name be written like a path.
fn path_in_name(tree: &Tree, name: &str) -> Option<String> {
    let (folders, last) = without_extension(name).rsplit_once('/')?;
    let stem = slug(last);
    let is_plain = |part: &str| !part.is_empty() && slug(part) == part;
    let is_like_a_path = folders.split('/').all(is_plain) && !last.contains(' ');
    let has_notes =
        !folders.is_empty() && !leaves_root(folders) && !tree.lookup(Key::Folder(folders)).is_empty();
    // A name with `<private>` text is not taken as a path, which would show that text.
    let is_public = Note::of_text(name, &tree.settings.scanner).private.is_empty();
    if stem.is_empty() || !is_public || !(has_notes || is_like_a_path) {
        return None;
    }
    let rel = join(folders, &format!("{stem}.md"));
    let path = tree.path_of(&rel);
    // A note behind a link, or in a folder that ignore files or the settings exclude, would not be in this tree.
    let mut below_root = path.ancestors().take_while(|ancestor| *ancestor != tree.root);
    if !below_root.any(|ancestor| tree.disk.is_link(ancestor)) && !tree.layout.is_ignored_or_excluded(&path) {
        Some(rel)
    } else {
        None
    }
}

/// Finds a note beside `rel` that has the new note's name in another spelling, unless the new one replaces it.
fn find_same_name(tree: &Tree, request: &NewNote, rel: &str, supersedes: &[NoteId]) -> Option<NoteId> {
    let with_type = format!("{} {}", request.note_type, request.name);
    let names = [stem(rel), &request.name, &with_type].map(bare_name);
    let has_same_name = |id: &NoteId| {
        let card = tree.card(*id);
        // A retired note gives up its `name`, but its file name stays taken. `MEMORY.md` is no note to compare with.
        let has_name = card.status.is_current() && names.contains(&bare_name(&card.name));
        card.kind != Kind::Index && (has_name || names.contains(&bare_name(card.stem())))
    };
    tree.lookup(Key::Folder(folder(rel)))
        .iter()
        .copied()
        .filter(|id| !supersedes.contains(id))
        .find(has_same_name)
}

/// Returns a name without its case, spaces and punctuation. `1.12` and `11.2` stay apart.
fn bare_name(name: &str) -> String {
    let mut bare = String::new();
    for part in name.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        if bare.ends_with(char::is_numeric) && part.starts_with(char::is_numeric) {
            bare.push('-');
        }
        bare.push_str(part);
    }
    bare
}

/// Returns the slug of `text` without its private parts, as the paths and tags made from a slug are shown everywhere.
fn public_slug(tree: &Tree, text: &str) -> String {
    slug(&Note::of_text(text, &tree.settings.scanner).public_text())
}

/// Whether most notes with front matter have the habit.
fn is_habit_of_most_notes(tree: &Tree, has_habit: impl Fn(&Note) -> bool) -> bool {
    // A recap, the summary of one session, has a form of its own and shows no habit.
    let notes = || {
        tree.notes()
            .filter(|note| note.has_front_matter() && note.card.kind == Kind::Note && !note.card.is_recap)
    };
    notes().filter(|note| has_habit(note)).count() * 2 > notes().count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn written(files: &str, amend: impl Fn(&mut NewNote)) -> (String, String) {
        let fixture = Fixture::new(files);
        let mut request = NewNote {
            name: "Pool size".into(),
            description: "Pool: 20".into(),
            note_type: "project".into(),
            body: "Text".into(),
            ..NewNote::default()
        };
        amend(&mut request);
        let (change, rel) =
            new_note(&fixture.workspace().tree_or_new(&fixture.path("memory")), &request, &[]).unwrap();
        fixture.apply(&change);
        assert_eq!(fixture.problems(), [""; 0]);
        (fixture.read(&format!("memory/{rel}")), rel)
    }

    #[test]
    fn a_note_takes_the_habits_of_its_tree() {
        let (text, rel) = written(
            "//- memory/MEMORY.md\n[[a]]\n//- memory/user_a.md\n---\nname: a\ndescription: A\nmetadata:\n  type: user\n---\nA\n",
            |_| {},
        );
        assert_eq!(
            (rel.as_str(), text.as_str()),
            (
                "project_pool-size.md",
                "---\nname: Pool size\ndescription: \"Pool: 20\"\nmetadata:\n  type: project\n---\nText\n"
            )
        );
    }

    #[test]
    fn a_typed_note_gets_every_required_key_and_its_folder() {
        let (text, rel) = written("", |request| request.kind = Some("decision".into()));
        assert!(
            rel == "decisions/pool-size.md"
                && text.contains("kind: decision\nscope: [global]\nrelevance: on-demand\n"),
            "{text}"
        );
    }

    #[test]
    fn private_text_names_no_file_and_no_folder() {
        let (_, rel) = written("", |request| {
            request.name = "Pool <private>Walnut</private>".into();
            (request.kind, request.scope) = (Some("lesson".into()), vec!["<private>walnut</private>".into()]);
        });
        assert!(rel.ends_with("pool.md") && !rel.contains("walnut"), "{rel}");
    }

    #[test]
    fn a_state_folder_beside_indexed_notes_does_not_take_the_next_one() {
        let files = "//- memory/MEMORY.md\n[[a]]\n//- memory/a.md\n---\nname: a\ndescription: A\ntype: user\n---\nA\n\
            //- memory/emerging/idea.md\n---\ndescription: Idea\ntags: [Memory, Contextual]\n---\nIdea\n";
        let (text, rel) = written(files, |_| {});
        assert!(rel == "pool-size.md" && text.contains("type: project\n"), "{rel}\n{text}");
    }

    #[test]
    fn a_record_goes_into_its_state() {
        let (text, rel) =
            written("//- memory/emerging/_emerging.md\n---\ndescription: E\n---\n## Entries\n", |request| {
                request.state = Some("crystallized".into())
            });
        assert!(
            rel == "crystallized/pool-size.md" && text.contains("tags: [Memory, CurrentTruth]\n"),
            "{text}"
        );
    }

    #[test]
    fn a_name_in_another_spelling_is_taken() {
        for (file, name, is_taken) in [
            ("Pool_Size 1.12.md", "x", true),
            ("PoolSize-1-12.md", "x", true),
            ("project_pool_size_1_12.md", "x", true),
            ("db.md", "pool-size-1.12", true),
            ("pool-size-11-2.md", "x", false),
            ("old/pool-size-1-12.md", "x", false),
        ] {
            let fixture = Fixture::new("//- memory/MEMORY.md\n# Memory\n");
            fixture
                .write(&format!("memory/{file}"), format!("---\nname: {name}\ndescription: D\n---\nText\n"));
            let request = NewNote {
                name: "Pool size 1.12".into(),
                description: "D".into(),
                note_type: "project".into(),
                body: "Text".into(),
                ..NewNote::default()
            };
            let plan = new_note(&fixture.note("memory/MEMORY.md").0, &request, &[]);
            assert_eq!(matches!(plan, Err(Refusal::NoteExists(rel)) if rel == file), is_taken, "{file}");
        }
    }

    #[test]
    fn a_name_keeps_its_folders_if_it_is_meant_as_a_path() {
        for (name, expected) in [
            ("decision/db/pool", "decision/db/pool.md"),
            ("decision/pool.md", "decision/pool.md"),
            ("Ops/Pool size", "Ops/pool-size.md"),
            ("CI/CD rules", "ci-cd-rules.md"),
            ("../pool", "pool.md"),
            ("/etc/pool", "etc-pool.md"),
            ("node_modules/pool", "node_modules-pool.md"),
        ] {
            let files = "//- memory/MEMORY.md\n[[a]]\n//- memory/Ops/a.md\nA\n";
            assert_eq!(written(files, |request| request.name = name.into()).1, expected);
        }
    }
}
