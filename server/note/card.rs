//! What other notes may know of a note. A card holds no positions, so most keystrokes leave it as it
//! was, and then no other note needs checking again.

use std::path::Path;

use super::record;
use super::record_card::RecordCard;
use super::record_likelihood::RecordLikelihood;
use super::style::{FrontMatterStyle, is_recap};
use super::{Kind, Mask, Note, Role, Target, comments};
use crate::host::Purpose;
use crate::note::{PublicText, Status, public_types};
use crate::syntax::markdown::Heading;
use crate::syntax::paths::{file_name, folder, stem};
use crate::syntax::text::{capitalised, one_line};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// The path from the tree's root, with `/`.
    pub rel: Box<str>,
    pub kind: Kind,
    /// What the keys of its front matter show of its dialect.
    pub style: FrontMatterStyle,
    /// The front matter's `name` as written, for resolving links. It is not masked, so show `title` instead.
    pub name: Box<str>,
    /// The name, else the first heading, else the file stem.
    pub title: PublicText,
    pub description: PublicText,
    pub tags: Box<[PublicText]>,
    /// The front matter's `type`.
    pub note_type: PublicText,
    /// The front matter's `kind`.
    pub note_kind: PublicText,
    /// The links that bear on the note at their other end too: `supersedes`, `superseded_by` and `contradicts`.
    pub relations: Box<[(Role, Target<'static>)]>,
    /// In an index, the notes whose lines call them superseded.
    pub called_superseded: Box<[Target<'static>]>,
    /// Present only for a decision record.
    pub record: Option<Box<RecordCard>>,
    pub is_private: bool,
    /// The status that the note shows by itself. `workspace::status` also counts what other notes say of it.
    pub status: Status,
    /// Whether it is a journal, whose front matter is its own tool's and no dialect's.
    pub is_journal: bool,
    /// Whether it is the summary of one session.
    pub is_recap: bool,
    /// Whether it has `relevance: always`, and so is loaded into every prompt.
    pub is_always_on: bool,
    /// Whether the file could not be read, so that only its path is known.
    pub is_unreadable: bool,
    /// Whether it has a `<!-- @category: … -->` comment, a sign of the ConKeeper dialect.
    pub has_category: bool,
    /// The `token_budget` key, such as `economy`, if this file is ConKeeper's `.memory-config.md`. It is empty if
    /// that file lacks the key.
    pub token_budget: Option<Box<str>>,
}

/// In a message, a card stands for its path in the tree, less any secret that the path holds.
impl std::fmt::Display for Card {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.path_part(|rel| rel))
    }
}

// This lets `public!` put a card into a message.
public_types!(Card);

impl Card {
    /// Returns the card of a file that could not be read, from its path alone.
    pub(super) fn unread(note: &Note) -> Self {
        let kind = Kind::by_path(note);
        let record = (kind == Kind::Record).then(Box::default);
        let title = note.card.path_part(stem);
        let is_journal = note.purpose == Some(Purpose::Journal);
        Self {
            rel: note.rel().into(),
            kind,
            title,
            record,
            is_journal,
            is_unreadable: true,
            ..Self::default()
        }
    }

    /// Builds the card. `note.card` must have its `rel`, `kind` and `is_private` already. `status` is left for the
    /// caller, as it is worked out from the finished card.
    pub(super) fn of(note: &Note) -> Self {
        // A card is built from its file alone, so this mask knows nothing of other notes that are private.
        let mask = Mask::of(note);
        let public =
            |key| note.value(key).map(|value| mask.public_value(&value)).filter(|text| !text.is_empty());
        // A heading that is an entry for another note is not taken for the title, as that note may be private. A
        // heading is an entry if it starts with a link. In an index of any sort (`is_list`), any link makes it one.
        let is_index_entry = |heading: &Heading| {
            let mut links = note.links.iter().filter(|link| heading.span.covers(link.span));
            links.any(|link| note.card.kind.is_list() || link.span.start() == heading.title.start())
        };
        let heading = || {
            let first = note.markdown.headings.first().filter(|heading| !is_index_entry(heading))?;
            Some(mask.public_without_comments(note, first.title).map(one_line))
                .filter(|title| !title.is_empty())
        };
        let written = |key| note.value(key).map(|value| value.text.into()).unwrap_or_default();
        // A file with these three keys is an ordinary note in Claude Code's format, even in a journal's place.
        let is_typed_note =
            || ["name", "description", "type"].iter().all(|key| note.field_index(key).is_some());
        let relation_links = note.links.iter().filter(|link| link.role.affects_target());
        let public_tag = |tag| mask.public_value(&tag).map(|tag| tag.trim_start_matches('#').to_owned());
        Self {
            rel: note.rel().into(),
            kind: note.card.kind,
            style: FrontMatterStyle::of(note),
            name: written("name"),
            title: public("name").or_else(heading).unwrap_or_else(|| note.card.path_part(stem)),
            description: public("description").unwrap_or_default(),
            tags: note.list("tags").into_iter().map(public_tag).filter(|tag| !tag.is_empty()).collect(),
            note_type: public("type").unwrap_or_default(),
            note_kind: public("kind").unwrap_or_default(),
            relations: relation_links.map(|link| (link.role, link.target(note).into_owned())).collect(),
            called_superseded: match note.card.kind {
                Kind::Index | Kind::SubIndex => super::status::called_superseded(note).into(),
                _ => Box::default(),
            },
            record: (note.card.kind == Kind::Record).then(|| Box::new(RecordCard::of(note, &mask))),
            is_private: note.card.is_private,
            status: Status::Current,
            is_journal: note.purpose == Some(Purpose::Journal) && !is_typed_note(),
            is_recap: is_recap(note),
            is_always_on: note.list("relevance").iter().any(|when| when.text == "always"),
            is_unreadable: false,
            has_category: comments::markers(note).any(|marker| marker.key == "category"),
            token_budget: (file_name(note.rel()) == ".memory-config.md").then(|| written("token_budget")),
        }
    }

    /// Returns a part of the note's path, such as its `file_name`, for a message.
    pub fn path_part(&self, part: fn(&str) -> &str) -> PublicText {
        PublicText::path(Path::new(""), Path::new(part(&self.rel)))
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.rel)
    }

    pub fn folder(&self) -> &str {
        folder(&self.rel)
    }

    pub fn stem(&self) -> &str {
        stem(&self.rel)
    }

    /// Makes a title from the file's name, without any leading number: `007-pool-size.md` gives "Pool size".
    pub fn title_from_file_name(&self) -> String {
        // A record's `ADR-007-` counts as its number.
        let is_numbering = |c: char| !c.is_alphabetic() || (self.kind == Kind::Record && "ADR".contains(c));
        capitalised(&self.stem().trim_start_matches(is_numbering).replace(['-', '_'], " "))
    }

    /// Whether a folder of this name lies above the note, inside its tree.
    pub fn is_under(&self, name: &str) -> bool {
        self.folder().split('/').any(|folder| folder == name)
    }

    pub fn is_readme(&self) -> bool {
        self.stem().eq_ignore_ascii_case("readme")
    }

    /// Whether it is a template, whose links and values are placeholders.
    pub fn is_template(&self) -> bool {
        // `is_template_name` accepts a README too, whose links are real.
        record::is_template_name(self.file_name()) && !self.is_readme()
    }

    /// Returns how likely the file is to be a decision record.
    pub fn record_likelihood(&self) -> RecordLikelihood {
        self.record.as_ref().map_or(RecordLikelihood::NotARecord, |record| record.likelihood)
    }

    pub fn is_archived(&self) -> bool {
        self.status == Status::Archived
    }

    /// Whether the note itself says that it is replaced, which is all that an agent's loader sees.
    pub fn says_superseded(&self) -> bool {
        self.targets(Role::SupersededBy).next().is_some()
            || self.status == Status::Superseded
            || self.record.as_ref().is_some_and(|record| record.says_superseded())
    }

    /// Whether the note's `status` is `Superseded` although the note names no successor.
    /// A decision record never counts as retired, as its status has a vocabulary of its own, kept in `self.record`.
    pub fn is_retired(&self) -> bool {
        self.status == Status::Superseded
            && self.record.is_none()
            && self.targets(Role::SupersededBy).next().is_none()
    }

    /// Whether it is about the user, or has their feedback. Such a note steers the agent, so it must stay within
    /// two links of the index.
    pub fn is_personal(&self) -> bool {
        matches!(&*self.note_type, "feedback" | "user")
    }

    /// Returns what the note's `relations` with this role lead to.
    pub fn targets(&self, role: Role) -> impl Iterator<Item = &Target<'static>> {
        self.relations.iter().filter(move |(other, _)| *other == role).map(|(_, target)| target)
    }
}

#[cfg(test)]
mod tests {
    use crate::note::sample;

    #[test]
    fn a_tombstone_says_so_in_its_first_words() {
        for text in [
            "DEPRECATED: see x",
            "# Pool\n\n> **Moved** to db.md",
            "This note has been split into two",
            "Status: resolved",
        ] {
            assert!(sample("a.md", text).card.status == crate::note::Status::History, "{text}");
        }
        for text in ["Split large changes.", "Resolved paths are absolute", "Fine.\n\nDEPRECATED: that flag"]
        {
            assert!(sample("a.md", text).card.status.is_current(), "{text}");
        }
    }

    #[test]
    fn a_card_holds_no_secret_and_nothing_private() {
        let token = crate::secrets::samples::github_token();
        let card =
            sample("a.md", &format!("---\ndescription: Use {token} <private>at Walnut</private>\n---\n"))
                .card;
        assert_eq!(&*card.description, "Use <REDACTED:github-token>");
        let card =
            sample("a.md", "---\nname: Walnut\ndescription: Pay: high\nprivate: true\n---\n# Walnut").card;
        assert_eq!((&*card.title, &*card.description), ("a", ""));
    }
}
