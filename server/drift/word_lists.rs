//! The words and phrases by which `drift` judges prose: whether a note claims that a path, a name or a command (a
//! *mention*) exists today, or only tells of the past or gives an example. They are all here, so that one can see what
//! is covered before adding more. Add a word only for a real note that is misjudged without it.
//!
//! A `&str` is a list of whole words with spaces between them. They match in any ASCII letter case, through
//! `has_word` or `is_among`. A `&[&str]` is a list of phrases, which match exactly as they are written.

use crate::syntax::words::{is_among, words};

/// Whether any whole word of `text` is in `list`.
pub fn has_word(text: &str, list: &str) -> bool {
    words(text).any(|word| is_among(word, list))
}

/// Whether `text` contains any of `phrases`, even inside a word.
pub fn has_phrase(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

// What a note's name or title says of the whole note.

/// A note with one of these in its name, or in that of its folder, records what happened.
pub const HISTORY_NAMES: &str = "changelog journal diary postmortem retro retrospective retrospectives \
    handoff handoffs completed approved resolved shipped archived";
/// These words may mark history or be a note's subject, as in `session_cookies.md`. They mark history only as the whole
/// name, or in a name with a digit, such as `session-12`.
pub const HISTORY_OR_SUBJECT: &str = "session sessions history log logs archive adr adrs round";
/// These words mark history when they end a name, as in `deploy_log.md`.
pub const HISTORY_LAST_WORDS: &str = "log history";
/// A name with one of these words shows a note about one piece of work, planned or done.
pub const WORK_NAMES: &str = "checkpoint phase sprint milestone summary report progress fix fixes fixed \
    bugfix implementation implemented plan planning roadmap backlog todo proposal migration refactor refactoring \
    cleanup analysis audit investigation findings results complete done update updates changes improvements \
    initiative epic followup research";
/// Before a number, these name one stage of the work, as in `sprint12`.
pub const STAGES: &[&str] = &["sprint", "phase", "task", "milestone", "wave", "story"];
/// A name with one of these words shows a description that is meant to be kept true.
pub const MAINTAINED_NAMES: &str = "overview structure architecture conventions commands patterns guide \
    guidelines checklist workflow context reference rules style standards stack setup brief codebase";
/// Beside a date, these say when a description was last held to be true.
pub const UPKEEP_WORDS: &str = "updated update current last verified reviewed amended 更新 수정";

// What a heading, or a label over a list, says of the lines below it.

/// The lines are an account of work, finished or planned.
pub const WORK_WORDS: &str = "completed resolved applied evidence deprecated implemented done fixed fixes \
    accomplished accomplishments achievements deliverables phase sprint planned proposed future todo roadmap \
    backlog";
/// The same, as phrases.
pub const WORK_PHRASES: &[&str] = &[
    "new files", "files created", "created files", "files added", "modified files", "files modified",
    "files changed", "file changes", "files to create", "key changes", "changes made", "recent changes",
    "recent updates", "recent work", "latest changes", "next steps", "review notes", "work done", "済み",
    "履歴", "変更内容", "修正内容", "実装内容", "已完成", "最近", "완료된", "변경 사항",
];
/// A label with one of these words is no account of work, even if it has a date or one of `WORK_WORDS`. It gives an
/// instruction, as in "When a task is completed", or dates what still holds, as in "Keys (updated 2026-01-02)".
pub const STILL_TRUE_WORDS: &str = "when after before once current updated definition";
/// The lines name what must not exist, or show what not to do.
pub const FORBIDDING_WORDS: &str = "forbidden prohibited wrong";
/// The same, as phrases.
pub const FORBIDDING_PHRASES: &[&str] = &[
    "never create", "not create", "n't create", "never use", "not use", "n't use",
];
/// A table's column with this heading shows how things were.
pub const PAST_COLUMNS: &str = "before was";
/// A name in capitals in the lines is an environment variable.
pub const ENVIRONMENT_WORDS: &str = "env environment";

// A sentence says that something has gone, or tells of a past event.

/// The sentence says that a thing has gone. "was", "not" and "new" are left out, as they stand beside more paths that
/// should exist than ones that are gone.
pub const GONE_WORDS: &str = "removed removal deleted deletion moved rename renamed replaced replaces \
    dropped gone former formerly previously old legacy retire retired superseded supersedes obsolete deprecated \
    migrated relocated absent stale originally eliminado eliminada eliminados eliminó removido removida removidos \
    supprimé supprimée supprimés entfernt gelöscht удалён удален удалена удалены";
/// The same, as phrases.
pub const GONE_PHRASES: &[&str] = &[
    "no longer", "used to", "not exist", "n't exist", "never existed", "split into", "merged into",
];
/// The same in Chinese, Japanese and Korean, where they stand inside longer runs of letters.
pub const GONE_IN_CJK: &[&str] = &["删除", "已删", "刪除", "移除", "退役", "废弃", "旧", "削除", "廃止", "삭제", "제거"];
/// Beside a link, these show that the writer knows its note to be replaced.
pub const SUPERSESSION_WORDS: &str = "superseded superceded supersedes replaced deprecated obsolete retired";
/// After "no", a word and a path, these make the path what there is none of: "no local `adr/` folder".
pub const PATH_NOUNS: &str = "directory directories dir dirs folder folders file files";
/// A note with one of these in its name or description tells what went wrong.
pub const LESSON_WORDS: &str = "mistake mistakes lesson lessons failures anti antipatterns pitfalls";
/// These are past tenses that do not end in "ed".
pub const IRREGULAR_PAST_VERBS: &str = "built left made broke forgot ran kept took lost spent gave";
/// After such a verb, these show that it describes a thing, as in "Defined in".
pub const PREPOSITIONS: &str = "in by at on with from under to as via for into";
/// A sentence that opens with one of these reports what someone did.
pub const REPORTING_VERBS: &str = "added created fixed extracted measured confirmed verified caught updated \
    implemented refactored introduced modified changed enhanced improved resolved completed wrote rewrote \
    converted corrected consolidated simplified reverted";
/// Just before a mention, these say where something was taken from.
pub const ORIGINS: &[&str] = &["promoted from `", "extracted from `", "ported from `"];
/// Anywhere before a mention, these say where something was once noticed.
pub const SIGHTINGS: &[&str] = &["first seen", "first observed"];
/// The sentence is about one session or one change.
pub const OCCASIONS: &[&str] = &["this session", "commit `", "— added ", "was added", "were added"];
/// These follow a path in a list of changed files.
pub const CHANGE_MARKS: &[&str] = &["` (new)", "` (modified)"];
/// The sentence cites a pull request or an issue.
pub const TICKETS: &[&str] = &["PR #", "Issue #", "issue #"];
/// An item that opens with one of these is done.
pub const TICKS: &[&str] = &["[x]", "[X]", "✅", "✓", "✔", "☑"];

// A sentence mentions something without saying that it exists.

/// Before a path or a name, these make it an example.
pub const EXAMPLE_PHRASES: &[&str] = &[
    "例えば", "例如", "e.g.", "example ", "example:", "example,", "such as", "like `", "usually",
];
/// A path or a name in the sentence may not be there, or not yet.
pub const DOUBT_PHRASES: &[&str] = &[
    "if available", "if present", "if it exists", "if exists", "` exists,", "(planned)", "to be created",
    "予定", "예정",
    "reappear", "if it comes back", "should it come back", "not recreate", "n't recreate", "never recreate",
    "not reintroduce", "n't reintroduce", "never reintroduce",
];
/// A command or a link in the sentence is an example or a plan, or may not be there.
pub const HEDGE_WORDS: &str = "example examples equivalent similar whatever planned proposed future todo \
    missing absent exists available nonexistent";
/// The same, as phrases.
pub const HEDGE_PHRASES: &[&str] = &[
    "e.g", "such as", "is no ", "has no ", "not yet", "no such", "not have",
];
/// Beside a command, or in the heading or shell comment over it, these say that its task may not be set up yet.
pub const NOT_SET_UP_PHRASES: &[&str] = &[
    "if configured", "if defined", "if applicable", "if any", "if present", "if available", "if set up", "if added",
    "if implemented", "if you have", "if the project", "when configured", "when implemented", "when added",
    "when available", "once configured", "once implemented", "once added", "not configured", "not implemented",
    "not set up", "not yet", "to be added", "to be implemented", "to be configured", "planned", "future", "tbd",
    "予定", "未実装", "未設定", "ある場合", "いる場合", "場合は", "あれば", "如果", "如有", "若有", "未配置", "待实现",
    "예정", "미설정", "있다면", "있으면", "경우", "si existe", "se existir", "se houver", "falls vorhanden", "если",
];
/// Just before a command or a link, these deny it.
pub const NEGATIONS: &str = "no not never";
/// Just before a path or a name, these make it what to avoid.
pub const REJECTIONS: &[&str] = &[
    "not", "never", "avoid", "instead of", "rather than", "not use", "never use", "don't use",
];
/// With "to" or "into", these say where output goes.
pub const WRITING_VERBS: &str = "write writes written save saves saved output outputs";
/// A sentence that opens with one of these says where new files go.
pub const CREATING_VERBS: &str = "write add create put place";
/// A note with one of these may give another repository's commands.
pub const REPOSITORY_WORDS: &str = "repo repos repositories";

// The mention itself, or the file that holds it, is a sample.

/// A path in backticks with one of these words stands for any path. Letter case counts.
pub const SAMPLE_PATH_WORDS: &[&str] = &["foo", "bar", "xxx", "XXX", "NNN", "YYYY", "X", "N"];
/// Like `SAMPLE_PATH_WORDS`, for the target of a link in an instruction file.
pub const SAMPLE_LINK_WORDS: &[&str] = &["NNN", "NNNN", "XXX", "YYYY", "foo", "example", "file", "filename"];
/// Instructions in or below these folders are kept to test with, or to copy elsewhere.
pub const SAMPLE_FOLDERS: &str = "template templates examples samples fixtures testdata";
/// A folder in one of these holds a test's project, someone else's, or a former one, with its own instructions.
pub const FOLDERS_OF_OTHER_PROJECTS: &str = "tests vendor third_party third-party legacy";
/// A task is what `make` or `just` runs. These words name none: they follow "make" or "just" in English, as in "make
/// sure", or stand for any task.
pub const NOT_TASKS: &str = "a an the it this that these them sure sense no any some one changes use do run \
    in to as is for me you your my not be foo bar x xxx name script script-name target task command cmd recipe \
    something env";
/// A task whose name starts with one of these, such as `my-task`, stands for any task.
pub const SAMPLE_TASK_PREFIXES: &[&str] = &["my-", "your-", "some-"];
/// So many projects have these tasks that general advice names them.
pub const COMMON_TASKS: &str = "build check clean coverage deploy dev docs e2e fmt format install lint \
    preview serve start test type typecheck watch";
