//! `memls rules` and `memls completions`, which read no memory.

use crate::project::Project;

#[test]
fn rules_lists_every_rule() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls rules
        unquoted-description   error    A description that fails to load, or loads as something other than what was typed.
        unquoted-value         error    Another value that breaks the YAML, or a `name`, `title` or `note` that is cut short.
        invalid-front-matter   error    Front matter that fails to load for a reason other than quoting.
        invalid-value          warning  A `type`, `kind`, `relevance`, `origin`, `mode` or relation type outside its vocabulary.
        invalid-category       error    An `@category` that is not one of the known ones.
        body-over-budget       warning  A body longer than its dialect allows.
        secret                 error    A credential in the text.
        one-way-supersedes     error    One note supersedes another, which does not say so.
        broken-relation        error    A relation or `superseded_by` whose target does not exist.
        supersedes-cycle       error    A note that supersedes itself, directly or round a ring.
        stale-index            warning  A decision log's `INDEX.md` table, or an entrypoint's `## Entries` list, that disagrees with its files.
        outdated-adr-table     warning  A table in a decision log's README that lacks a record, or has a status that the record has left.
        file-skipped           warning  A file that could not be checked.
        index-truncated        error    `MEMORY.md` runs past what the host loads.
        missing-from-index     warning  A note that cannot be reached from `MEMORY.md`.
        broken-link            warning  A relative link to a Markdown file that is not on disk.
        broken-anchor          warning  A Markdown link whose `#anchor` is not in the linked file.
        unresolved-wikilink    hint     A `[[wiki link]]` that names no note or heading.
        superseded-in-index    warning  An index line for a superseded note, or an instruction that cites one.
        links-superseded       hint     A link from a current note to a superseded one.
        duplicate-index-entry  info     Two index lines for one note.
        long-index-line        hint     An index line that takes more than its share.
        always-on-budget       warning  Too many, or too large, notes with `relevance: always`.
        missing-field          warning  A required key that is missing or empty.
        empty-note             warning  A file with nothing in it.
        duplicate-memory       info     Two current notes that are nearly the same.
        duplicate-passage      info     A passage that stands three times or more in a file that is always loaded.
        open-contradiction     info     A `contradicts` relation between two notes that are both current.
        stale-path             info     A path in backticks, a command or a link to code that git shows to have moved or gone.
        stale-name             info     A name in backticks that the project declared and that no code has now.
        stale-command          warning  A command that runs a package script, make target or just recipe that the project does not have.
        expired-note           warning  A note past its own `valid_until` or `expires` date.
        conflict-marker        error    An unresolved merge conflict.
        elided-content         error    A placeholder such as "rest of the file unchanged", saved in place of the text.
        tool-residue           warning  A tool's wrapper tags or line numbers, saved with the text.
        hidden-text            error    Text that a model reads and a person cannot see.
        malformed-private      error    A `<private>` tag that is unclosed, nested or misspelt.
        private-leak           error    A public index that shows the title or description of a private note.
        invalid-tag            warning  A tag outside its dialect's grammar.
        duplicate-adr-number   warning  Two records of one log that share a number.
        malformed-adr          warning  An `ADR-NNN` record with no readable title or status, or a heading number unlike its file's.
        pending-correction     info     A line waiting in ConKeeper's corrections queue.
        state-mismatch         warning  A status tag at odds with the record's state folder.
        unknown-state          warning  A record in no state, in a tree that uses states.
        missing-entrypoint     warning  A folder with records and no entrypoint, or with two, in a tree that uses them.
        missing-archive-note   hint     An archived record that gives no reason and no successor.
        malformed-atom         warning  A bullet under `refine/` with no type, an unknown type, or no real date.
        misplaced-atom         warning  An atom in the wrong file for its type.
        duplicate-atom         warning  One statement in two places.
        malformed-recap        warning  A session recap whose file name, `type` or `date` is off.
        pin-without-why        warning  A command pin with no command or no `**Why:**`, or a verb pinned twice.
        broken-override        warning  A patch whose id matches nothing in the lower rule, or that has no lower rule.
        broken-import          warning  An `@path` import that will not load.
        not-loaded             warning  A file is written for an agent, and the agent never loads it.
        instructions-drift     warning  `CLAUDE.md` and `AGENTS.md` were copies, and now differ.
        load-truncated         warning  A host cuts this file, so the agent never sees a part of it.
        invalid-paths          warning  `globs:` in place of `paths:`, or a malformed glob.
        invalid-trigger        warning  A malformed `memls-never`, `memls-never-edit` or `memls-before` comment.
        unknown-rule           warning  A `memls-ignore` comment that names no rule.
        [exit 0]
        "#,
    );
}

#[test]
fn rules_explains_one_rule() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls rules secret
        ## secret

        A credential in the text.

        Severity: error. Applies to: every file.

        Memory is replayed into every later prompt, and often committed. memls knows the prefixed tokens of the common services, private keys, JWTs, bearer tokens, passwords in URLs, assignments, tables, SQL, `.netrc` lines and common commands, labels in some twenty languages, and random values under key-like names, however Markdown or YAML escapes them. Placeholders, variables, hashes, UUIDs and keys that are made for browsers, such as a site key, pass. A short password in the sample code of a skill or a subagent's definition is an info, as is one such as `dev_password_123` in a URL for `localhost`, and the password of an account such as `qa@example.com`. A password that only seems to be for tests, such as `T3st!2026` or any chosen one for `localhost`, is an info too, but no agent or command may write it. Inside private text it is a warning, as the file is still plain text on disk. Rotate any real secret: redacting does not take it out of history.

        **Fix.** Unsafe: replace it, and its copies in the note, with `<REDACTED:name>`; of a connection string, only the password. This is final: the history keeps no secrets, so `memls undo` cannot bring it back. Choice: ignore this match. In a transcript or private text no bulk fix applies: redact it in the editor.

        **Example.**

        `memory/staging.md`

        ````markdown
        Connect with postgres://app:(a real password)@db.internal/main
        ````
        [exit 0]

        $ memls rules secrets
        2> error: unknown rule `secrets`; did you mean `secret`?
        [exit 2]
        "#,
    );
}

/// The script itself is clap's work.
#[test]
fn completions_name_the_flags() {
    Project::new(&[]).run(&["completions", "bash"]).exits(0).says("--write-baseline");
}
