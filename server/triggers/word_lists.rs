//! The English by which `english.rs` tells a standing rule from any other sentence with a command in it. A list that
//! is one string has spaces between its words. All words match in any letter case.

// The words before the command, as in "You must never run a bare `git push`".

/// Each of these forbids what follows it. A bare "not" or "no" mostly states a fact, and so is not here.
pub const NEGATIONS: &[&[&str]] = &[
    &["never"],
    &["do", "not"],
    &["don't"],
    &["don'ts"],
    &["must", "not"],
    &["mustn't"],
    &["should", "not"],
    &["shouldn't"],
    &["avoid"],
    &["forbidden"],
    &["prohibited"],
    &["banned"],
];
/// After one of these, a code span is a command even if its program is unknown.
pub const RUNNING_VERBS: &str = "run running execute executing invoke";
/// These may stand between the negation and the command. Any other word changes the sense, as in "Never skip".
pub const FILLERS: &str = "use using call do issue ever a an the any of these following bare raw plain blanket \
    broad manually directly just automatically blindly destructive git command commands operations actions patterns like such as \
    e.g etc";
/// These may stand between the subject and the negation.
pub const AUXILIARIES: &str = "must should shall absolutely strictly also please";
/// A rule is for the agent if its negation opens the clause, or follows one of these. "Hooks must not run…" is about
/// code. The conjunctions are here for an order such as "Commit often but never run…".
pub const ADDRESSEES: &str =
    "you we agent agents subagents claude codex gemini copilot assistant ai and but so";
/// A sentence that opens with one of these limits its rule, as in "For a release, never…".
pub const LIMITING_OPENERS: &str = "for in on inside within from to with after before once";

// The words after the command.

/// Anywhere in the rule, these make it hold only at times.
pub const CONDITIONS: &str = "if when whenever while until during";
/// These may directly follow the command. They are skipped, and the next word is judged in their place.
pub const NEUTRAL_WORDS: &str = "here directly manually yourself automatically anywhere ever again blindly etc \
    command commands autonomously proactively unprompted";
/// The first word after the command and any `NEUTRAL_WORDS` may be one of these. Any other word limits the rule, as in
/// "to park work" and "on main".
pub const GENERAL_WORDS: &str = "or unless without because since even";
/// These phrases may stand wherever one of the `GENERAL_WORDS` may.
pub const GENERAL_PHRASES: &[&str] = &[
    "in this repo",
    "in this project",
    "in this workspace",
    "in this monorepo",
    "in this codebase",
    "in any",
    "under any",
    "for any",
    "by hand",
    "by default",
    "on your own",
    "at all",
    "as it",
    "as this",
];
/// With one of these the rule has ended, and its reason or the advice begins.
pub const ENDINGS: &str = "because since use even instead";
/// A rule with one of these holds at all times only if the exception is a person's permission ("unless asked") or an
/// option ("without `--frozen`").
pub const EXCEPTIONS: &str = "unless without";
/// The starts of the words that speak of a person's permission.
pub const PERMISSION_STEMS: &[&str] = &[
    "ask", "approv", "permi", "confirm", "explicit", "request", "consent", "authori", "told", "instruct",
    "user",
];
/// As in "`git stash` is forbidden".
pub const FORBIDDEN_WORDS: &str = "forbidden prohibited banned";
/// As in "`git stash` is not allowed".
pub const ALLOWED_WORDS: &str = "allowed permitted safe";
/// Shortly before a narrower form of the forbidden command, these recommend that form: "Use `git stash list`".
pub const RECOMMENDING_WORDS: &str = "use run prefer always only instead";

// The command itself.

/// With a verb such as "use", a code span may be any code: `as any`, `import type`. A span that starts with one
/// of these programs is surely a shell command.
pub const PROGRAMS: &str = "git gh jj npm npx pnpm yarn bun bunx deno node tsc next vite vitest jest eslint prettier \
    biome turbo nx prisma drizzle-kit supabase vercel wrangler firebase expo pip pip3 uv uvx poetry conda python \
    python3 pytest ruff cargo rustup go make just mise cmake bazel gradle gradlew mvn dotnet swift xcodebuild flutter \
    dart bundle rails rake composer php mix docker docker-compose podman kubectl helm terraform tofu pulumi aws \
    gcloud az fly nix nixos-rebuild brew apt apt-get sudo rm mv cp chmod chown kill pkill killall sed find grep curl \
    rsync systemctl psql alembic";
/// Keywords of programming languages. However many of a note's code spans start with one, that does not make it a
/// program's name.
pub const KEYWORDS: &str = "import from export use new as const let var type return async await def fn pub class \
    interface extends static struct enum select for if throw catch raise except";
