//! Asks git whether it ignores a file. Only git knows all that decides this: the user's global ignore file, settings
//! such as `core.ignorecase`, and the files that were added with `git add --force`.

use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{RunningGit, Subcommand, git};
use super::tracked::tracked_under;
use super::{GIT_FOLDER, checkout_of};
use crate::disk::Disk;
use crate::syntax::paths::{parent_of, relative_to};

/// A running git does not notice a change to an ignore file, so after this long a new git is started.
const MAX_SESSION_AGE: Duration = Duration::from_secs(1);

/// Answers from a `git check-ignore` that it keeps running for each checkout.
#[derive(Default)]
pub struct IgnoreChecker {
    /// The variables by which git finds the user's own settings.
    variables: Vec<(&'static str, PathBuf)>,
    /// One for each checkout, by its top.
    sessions: Mutex<FxHashMap<PathBuf, Session>>,
}

/// One running `git check-ignore`. It answers many questions, so that each does not start a process.
struct Session {
    started: Instant,
    /// `None` if git cannot be started or has stopped answering.
    git: Option<RunningGit>,
    /// The tracked files under a folder. A folder is listed the first time that an ignore pattern matches a path in it.
    tracked: FxHashMap<PathBuf, FxHashSet<PathBuf>>,
}

impl IgnoreChecker {
    /// `config_home` is `XDG_CONFIG_HOME`, if that is set.
    pub fn new(home: Option<PathBuf>, config_home: Option<PathBuf>) -> Self {
        let config_home = config_home.or_else(|| Some(home.as_ref()?.join(".config")));
        let variables = [("HOME", home), ("XDG_CONFIG_HOME", config_home)];
        let variables = variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Self { variables, ..Self::default() }
    }

    /// Returns, for each of `paths`, whether git ignores what is written to it. A path need not exist. The answer is
    /// `None` if git cannot say, as when the path is in no checkout.
    pub fn ignores(&self, disk: &Disk, paths: &[&Path]) -> Vec<Option<bool>> {
        let mut answers = vec![None; paths.len()];
        // For each checkout, the paths as its git sees them, each with the place of its answer.
        let mut by_top: FxHashMap<PathBuf, Vec<(PathBuf, &mut Option<bool>)>> = FxHashMap::default();
        let mut finder = PathFinder { disk, folders: FxHashMap::default() };
        for (path, answer) in paths.iter().zip(&mut answers) {
            match finder.top_and_path_in_git(path) {
                // No rule names git's own files, but they are never committed either.
                Some((top, path)) if path.starts_with(top.join(GIT_FOLDER)) => *answer = Some(true),
                Some((top, path)) => by_top.entry(top).or_default().push((path, answer)),
                None => {}
            }
        }
        let mut sessions = self.sessions.lock();
        sessions.retain(|_, session| session.started.elapsed() < MAX_SESSION_AGE);
        for (top, questions) in by_top {
            let session = sessions.entry(top.clone()).or_insert_with(|| self.start(&top));
            let names: Vec<String> = questions.iter().map(|(path, _)| relative_to(&top, path)).collect();
            let Some(matches) = session.git.as_mut().and_then(|git| are_matched(git, &names)) else {
                session.git = None;
                continue;
            };
            for ((path, answer), is_matched) in questions.into_iter().zip(matches) {
                // A tracked file is not ignored, whatever pattern matches it.
                *answer = Some(is_matched && !session.is_tracked(&top, &path));
            }
        }
        answers
    }

    fn start(&self, top: &Path) -> Session {
        // Without `--no-index`, git would go through all of its tracked files for each path. `--non-matching` makes it
        // answer for every path, and `GIT_FLUSH` makes it do so at once.
        let options = ["--no-index", "--stdin", "-z", "--verbose", "--non-matching"];
        let mut command = git(top, Subcommand::CheckIgnore).args(options).env("GIT_FLUSH", "1");
        for (name, value) in &self.variables {
            command = command.env(name, value);
        }
        Session { started: Instant::now(), git: command.spawn().ok(), tracked: FxHashMap::default() }
    }
}

impl Session {
    fn is_tracked(&mut self, top: &Path, path: &Path) -> bool {
        let folder = parent_of(path);
        let list = || tracked_under(top, folder).unwrap_or_default();
        self.tracked.entry(folder.to_owned()).or_insert_with(list).contains(path)
    }
}

/// Finds where git sees each of many paths. Most of them share a few folders, and each of those is looked up once.
struct PathFinder<'a> {
    disk: &'a Disk,
    /// For each folder, the top of its checkout and its real path. `None` if its real path is in no checkout.
    folders: FxHashMap<&'a Path, Option<(PathBuf, PathBuf)>>,
}

impl<'a> PathFinder<'a> {
    /// Returns the top of a checkout, and the absolute path at which git would see a write to `path`. Git follows no
    /// symbolic link, so this is `path` with its links resolved. If the resolved path is in no checkout, it is the
    /// outermost link on the way to `path`.
    fn top_and_path_in_git(&mut self, path: &'a Path) -> Option<(PathBuf, PathBuf)> {
        let disk = self.disk;
        let in_checkout = |path: PathBuf| Some((checkout_of(disk, parent_of(&path))?.to_owned(), path));
        let resolved = match path.file_name().filter(|_| !disk.is_link(path)) {
            Some(name) => {
                self.real_folder(parent_of(path)).map(|(top, folder)| (top.clone(), folder.join(name)))
            }
            None => in_checkout(disk.resolve_links(path)),
        };
        resolved.or_else(|| {
            let top = checkout_of(disk, parent_of(path))?;
            let below_top = path.ancestors().take_while(|ancestor| *ancestor != top);
            in_checkout(below_top.filter(|ancestor| disk.is_link(ancestor)).last()?.to_owned())
        })
    }

    fn real_folder(&mut self, folder: &'a Path) -> Option<&(PathBuf, PathBuf)> {
        let look_up = || {
            let real = self.disk.resolve_links(folder);
            Some((checkout_of(self.disk, &real)?.to_owned(), real))
        };
        self.folders.entry(folder).or_insert_with(look_up).as_ref()
    }
}

/// Asks the running git, for each path, whether a pattern ignores it. `None` if git does not answer.
fn are_matched(git: &mut RunningGit, paths: &[String]) -> Option<Vec<bool>> {
    // Git reads a leading colon as the start of pathspec magic, as in `:(icase)`. The `./` prevents that.
    let request: String = paths.iter().map(|path| format!("./{path}\0")).collect();
    let mut fields = (&mut git.stdout).split(b'\0').map_while(Result::ok);
    // The third field of an answer is the matching pattern. It is empty if none matches, and starts with `!` if it
    // exempts the path.
    let mut next_answer = || {
        let (_file, _line, pattern, _path) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        Some(!pattern.is_empty() && !pattern.starts_with(b"!"))
    };
    // Git answers as it reads, so writing it all first could fill both pipes.
    std::thread::scope(|threads| {
        threads.spawn(|| git.stdin.write_all(request.as_bytes()));
        paths.iter().map(|_| next_answer()).collect()
    })
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    fn checkout(files: &str) -> Fixture {
        let fixture = Fixture::new(files);
        fixture.git("init -q");
        fixture
    }

    fn ignored(fixture: &Fixture, names: &[&'static str]) -> Vec<&'static str> {
        let layout = fixture.layout();
        let paths: Vec<_> = names.iter().map(|name| fixture.path(name)).collect();
        let answers = layout.git_ignores_each(&paths.iter().map(|path| &**path).collect::<Vec<_>>());
        names.iter().zip(answers).filter(|(_, is_ignored)| *is_ignored).map(|(name, _)| *name).collect()
    }

    #[test]
    fn more_paths_than_a_pipe_holds_are_answered_in_order() {
        let fixture = checkout("//- .gitignore\n*7.md\n");
        let paths: Vec<_> = (0..3_000).map(|number| fixture.path(&format!("{number:060}.md"))).collect();
        let answers =
            fixture.layout().git_ignores_each(&paths.iter().map(|path| &**path).collect::<Vec<_>>());
        assert_eq!(answers, (0..3_000).map(|number| number % 10 == 7).collect::<Vec<_>>());
    }

    #[test]
    fn the_nearest_rule_wins_and_dot_ignore_is_not_gits() {
        let fixture = checkout(
            "//- ../home/.config/git/ignore\n*.own.md\n//- .git/info/exclude\nlocal/\n\
            //- .gitignore\n!kept.own.md\n!local/b.md\n//- .ignore\nc.md\n",
        );
        let names = ["a.own.md", "kept.own.md", "local/b.md", "c.md", ":(top) *.own.md", ".git/config"];
        assert_eq!(ignored(&fixture, &names), ["a.own.md", "local/b.md", ":(top) *.own.md", ".git/config"]);
    }

    #[test]
    fn a_configured_file_takes_the_place_of_the_usual_one() {
        let fixture = checkout(
            "//- ../home/.config/git/ignore\na.md\n//- ../home/.gitconfig\n[include]\npath = more\n\
            //- ../home/more\n[core]\nexcludesFile = ~/mine\n//- ../home/mine\nb.md\n",
        );
        assert_eq!(ignored(&fixture, &["a.md", "b.md"]), ["b.md"]);
    }

    #[test]
    fn a_linked_worktree_and_a_nested_checkout_have_their_own_rules() {
        let fixture = checkout("//- .git/info/exclude\na.md\n//- s/.git/info/exclude\nb.md\n");
        fixture.git("commit -q --allow-empty -m start");
        fixture.git("worktree add -q ../w");
        fixture.git("init -q s");
        assert_eq!(
            ignored(&fixture, &["../w/a.md", "../w/b.md", "s/a.md", "s/b.md"]),
            ["../w/a.md", "s/b.md"]
        );
    }

    #[test]
    fn rules_hold_beside_latin_1_with_or_without_a_checkout() {
        for fixture in [checkout(""), Fixture::new("")] {
            fixture.write(".gitignore", b"# caf\xe9\na.md\n");
            assert_eq!(ignored(&fixture, &["a.md", "b.md"]), ["a.md"]);
        }
    }

    #[test]
    fn letter_case_counts_as_the_checkout_says() {
        let fixture = checkout("//- .gitignore\n*.LOCAL.md\n");
        fixture.git("config core.ignorecase false");
        assert_eq!(ignored(&fixture, &["a.local.md"]), [""; 0]);
        fixture.git("config core.ignorecase true");
        assert_eq!(ignored(&fixture, &["a.local.md"]), ["a.local.md"]);
    }

    #[test]
    fn a_file_that_was_added_by_force_is_not_ignored() {
        let fixture = checkout("//- .gitignore\nmemory\n//- memory/a.md\n//- memory/b.md\n");
        fixture.git("add -f memory/a.md");
        assert_eq!(ignored(&fixture, &["memory/a.md", "memory/b.md"]), ["memory/b.md"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_judged_by_where_it_leads_unless_that_is_in_no_checkout() {
        let fixture =
            checkout("//- .gitignore\nlocal\nhidden\nown\n//- local/a.md\n//- docs/a.md\n//- ../away/a.md\n");
        for (link, target) in [("shown", "local"), ("hidden", "docs"), ("own", "../away"), ("far", "../away")]
        {
            std::os::unix::fs::symlink(target, fixture.path(link)).unwrap();
        }
        let names = ["shown/a.md", "shown/new.md", "hidden/a.md", "own/a.md", "far/a.md"];
        assert_eq!(ignored(&fixture, &names), ["shown/a.md", "shown/new.md", "own/a.md"]);
    }
}
