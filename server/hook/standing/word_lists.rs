//! The English phrases by which `detect.rs` knows a *standing instruction*: one that is meant to outlast the task in
//! hand, such as "from now on, use pnpm".

/// What may come before an instruction, and adds nothing to it.
pub const FILLERS: &[&str] = &[
    "no",
    "nope",
    "yes",
    "ok",
    "okay",
    "oh",
    "hey",
    "please",
    "pls",
    "and",
    "also",
    "but",
    "so",
    "just",
    "again",
    "actually",
    "btw",
    "note",
    "important",
    "rule",
    "good",
    "great",
    "thanks",
    "well",
    "yeah",
];

/// Each says outright that what follows is to last.
pub const FROM_NOW_ON: &[&str] = &[
    "from now on",
    "from now onward",
    "from now onwards",
    "from here on out",
    "from this point forward",
    "henceforth",
];

/// These phrases make an instruction last only if an order follows. "In the future we may add a cache" is a plan.
pub const IN_FUTURE: &[&str] = &[
    "going forward",
    "moving forward",
    "in the future",
    "in future sessions",
    "in future",
    "next time",
    "for future reference",
    "as a general rule",
    "as a rule",
];

pub const ALWAYS_OR_NEVER: &[&str] =
    &["never ever", "always", "never", "don't ever", "dont ever", "do not ever"];

/// These may stand before an order, as in "you must never push".
pub const OBLIGATIONS: &[&str] = &[
    "you should",
    "you must",
    "you need to",
    "you have to",
    "you are to",
    "i want you to",
    "i need you to",
    "i'd like you to",
    "i told you to",
    "i told you",
    "i said",
    "make sure to",
    "make sure you",
    "be sure to",
    "remember to",
    "remember that",
    "remember",
    "please",
];

/// These obligations show that an "always" or "never" after them is meant for the agent, whatever the verb.
pub const OBLIGATIONS_OF_THE_AGENT: &[&str] =
    &["you should", "you must", "i told you", "remember always", "remember never", "remember to"];

/// After a prohibition, each of these phrases makes it last: "don't commit unless I ask".
pub const UNLESS_ASKED: &[&str] = &[
    "unless i ask",
    "unless i tell",
    "unless i say",
    "unless i request",
    "unless i explicitly",
    "unless i specifically",
    "unless explicitly",
    "unless asked",
    "without asking me",
    "without checking with me",
    "without my approval",
    "without my explicit",
];

/// A clause that starts with one of these phrases describes something, and gives no order.
pub const SUBJECTS: &[&str] =
    &["the", "it", "this", "that", "they", "there", "i am", "i'm", "i will", "i'll"];

/// Each starts an order not to do something.
pub const PROHIBITIONS: &[&str] = &["don't", "dont", "do not", "stop", "avoid"];

/// Verbs for how an agent goes about its work. Verbs that as often say what a program is to do are left out, such as
/// `show` in "always show the sidebar" and `return` in "never return null".
pub const VERBS_OF_WORK: &[&str] = &[
    "access",
    "add",
    "amend",
    "answer",
    "ask",
    "assume",
    "branch",
    "build",
    "bump",
    "change",
    "check",
    "commit",
    "confirm",
    "consult",
    "create",
    "delete",
    "deploy",
    "do",
    "document",
    "edit",
    "execute",
    "explain",
    "follow",
    "force",
    "format",
    "git",
    "give",
    "go",
    "guess",
    "hardcode",
    "hard code",
    "include",
    "install",
    "kill",
    "lint",
    "make",
    "mention",
    "merge",
    "mock",
    "modify",
    "overwrite",
    "plan",
    "prefer",
    "push",
    "put",
    "read",
    "rebase",
    "rebuild",
    "refer",
    "remember",
    "remove",
    "reply",
    "respond",
    "restart",
    "review",
    "run",
    "say",
    "sign",
    "skip",
    "squash",
    "suggest",
    "talk",
    "tell",
    "test",
    "think",
    "touch",
    "update",
    "use",
    "verify",
    "work",
    "write",
];

/// After a phrase such as "going forward", these verbs are as sure a sign as `VERBS_OF_WORK`.
pub const OTHER_VERBS: &[&str] = &["be", "call", "keep", "let me", "name", "only", "try"];

/// A rule that starts with one of these phrases only points at the talk before it, and states nothing to keep: "never do
/// that again".
pub const POINTERS: &[&str] = &[
    "do this",
    "do that",
    "do it",
    "do so",
    "follow rules",
    "follow the rules",
    "follow instructions",
    "follow the instructions",
];

pub const REMEMBER: &[&str] = &["remember that", "remember for next time", "remember for the future"];

/// After "remember that", one of these words shows that the sentence is only about the task in hand, as in "remember
/// that we just renamed it".
pub const OF_THE_MOMENT: &[&str] = &[
    "now",
    "just",
    "earlier",
    "still",
    "yet",
    "already",
    "currently",
    "was",
    "were",
    "had",
    "did",
    "said",
    "these",
    "those",
    "it",
    "trying",
    "want",
];

/// Each limits an instruction to the task in hand.
pub const LIMITS: &[&str] = &[
    "for now",
    "this time",
    "today",
    "this session",
    "this chat",
    "this conversation",
    "this task",
    "this pr",
    "this branch",
    "this case",
    "this one",
];

/// A sentence that starts with one of these words is taken for a condition in a program or a step of a task, so it asks
/// for no rule to be kept: "if it is small, always store it in memory".
pub const CONDITIONS: &[&str] = &["if", "when", "on", "for", "in", "otherwise", "else", "instead", "then"];

/// With one of `PLACES_FOR_RULES` after it, each of these verbs asks the agent to keep something.
pub const VERBS_OF_SAVING: &[&str] =
    &["add", "create", "edit", "make", "note", "put", "record", "save", "store", "update", "write"];

/// With one of these phrases, a "that" describes a thing to be made, and brings in no fact to keep: "create a CLAUDE.md
/// that fits on a page", "add a rule that blocks port 23".
pub const WORDS_OF_MAKING: &[&str] = &["create", "make", "write", "a rule"];

/// Where a user asks for a rule to be kept. A file's name is split into words, so "claude md" is `CLAUDE.md`.
pub const PLACES_FOR_RULES: &[&str] = &[
    "your memory",
    "to memory",
    "in memory",
    "the memory",
    "a memory",
    "a rule",
    "claude md",
    "agents md",
    "gemini md",
];

/// In a request to keep something, each of these words shows that the thing is a rule.
pub const WORDS_OF_A_RULE: &[&str] =
    &["always", "never", "prefer", "unless", "you should", "we should", "you must"];
