//! What a session's shell commands say about its work: the files that they read and wrote, and which of them failed
//! before they worked. Codex has no tool for reading, so all of its reads are commands such as `sed -n 1,80p a.ts`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::session::{Event, Outcome, Session};
use crate::disk::Disk;
use crate::note::PublicText;
use crate::syntax::paths::normalize;
use crate::syntax::shell::{self, SimpleCommand};

const READING_PROGRAMS: [&str; 6] = ["cat", "sed", "head", "tail", "nl", "Get-Content"];
/// With one of these options, `git commit` only shows what it would commit.
const DRY_RUN_OPTIONS: [&str; 4] = ["--dry-run", "--short", "--long", "--porcelain"];

/// The files that one script names.
#[derive(Default)]
pub(super) struct ScriptFiles {
    pub read: Vec<PathBuf>,
    pub changed: Vec<PathBuf>,
}

/// Returns the files of a script that started in `folder`. An argument counts as a path only if a file that is not
/// empty is there now. So a file that has been deleted since is missed.
pub(super) fn files_of(script: &str, folder: &Path, disk: &Disk) -> ScriptFiles {
    let mut files = ScriptFiles::default();
    for SimpleCommand { words, folders, output, .. } in shell::commands(script, &[]) {
        let folder = folders.iter().fold(folder.to_owned(), |folder, target| folder.join(target));
        let file =
            |word: &String| Some(normalize(&folder.join(word))).filter(|path| disk.stamp(path).size() > 0);
        // `output` is the target of a redirection, as in `> a.txt`.
        files.changed.extend(output.and_then(|output| file(&output.path)));
        match words.as_slice() {
            [program, arguments @ ..]
                if program == "sed" && arguments.iter().any(|it| it.starts_with("-i")) =>
            {
                files.changed.extend(arguments.iter().filter_map(file));
            }
            [program, arguments @ ..] if READING_PROGRAMS.contains(&program.as_str()) => {
                files.read.extend(arguments.iter().filter_map(file));
            }
            _ => {}
        }
    }
    files
}

/// Returns the subject that a script gives to `git commit -m`, if the script's success proves that the commit was made.
/// This is for a commit that git did not report, as with `--quiet`.
pub(super) fn commit_subject(script: &PublicText) -> PublicText {
    script.map(|script| {
        let commands = if script.contains("commit") { shell::commands(script, &[]) } else { Vec::new() };
        let subject = |command: &SimpleCommand| {
            let words = command.words.strip_prefix(&["git".to_owned()])?;
            if command.is_status_ignored || words.iter().any(|word| DRY_RUN_OPTIONS.contains(&word.as_str()))
            {
                return None;
            }
            let mut options = words.iter().skip_while(|word| *word != "commit");
            // The option may end a group, as in `-qam`.
            options.find(|word| word.starts_with('-') && word.ends_with('m') && !word.starts_with("--"))?;
            // A message such as `$(cat <<EOF …)` is only known to the shell.
            options.next()?.lines().next().filter(|line| !line.starts_with('$')).map(str::to_owned)
        };
        commands.iter().find_map(subject).unwrap_or_default()
    })
}

/// A command that failed, and the command that then worked. They are the same command if the agent fixed something
/// else, such as the code, and ran it again.
pub(super) struct Recovery<'a> {
    pub failed: &'a PublicText,
    pub worked: &'a PublicText,
}

/// Returns each failed command that later worked as it was, or that the very next command corrected.
pub(super) fn recoveries(session: &Session) -> Vec<Recovery<'_>> {
    let mut recoveries = Vec::new();
    let mut failing: FxHashSet<&str> = FxHashSet::default();
    let mut just_failed = None;
    for turn in &session.turns {
        match &turn.event {
            Event::Command { script, outcome: Outcome::Failed, .. } => {
                failing.insert(script);
                just_failed = Some(script);
            }
            Event::Command { script, outcome: Outcome::Succeeded, .. } => {
                let corrected = just_failed.take().filter(|failed| is_variant(failed, script));
                if failing.remove(&**script) {
                    recoveries.push(Recovery { failed: script, worked: script });
                } else if let Some(failed) = corrected {
                    recoveries.push(Recovery { failed, worked: script });
                }
            }
            _ => {}
        }
    }
    recoveries
}

/// Whether the script that `worked` only adds to the one that `failed`, as `npm test --ci` does to `npm test`, or gives
/// the same arguments to another program, as `pnpm test` does.
fn is_variant(failed: &str, worked: &str) -> bool {
    // An added pipe corrects nothing. `make | tail` has the exit code of `tail`, and succeeds even if `make` fails.
    if worked.matches('|').count() > failed.matches('|').count() {
        return false;
    }
    let worked_words: FxHashSet<&str> = worked.split_whitespace().collect();
    let arguments = failed.split_once(' ').map(|(_program, arguments)| arguments);
    failed.split_whitespace().all(|word| worked_words.contains(word))
        || worked.split_once(' ').is_some_and(|(_program, own)| Some(own) == arguments)
}
