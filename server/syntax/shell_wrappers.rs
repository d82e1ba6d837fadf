//! Looks through the programs that only run another one. `sudo -u ci timeout 60 git push` runs `git push`.

use super::paths::file_name;

/// No real command has more wrappers. Callers examine each layer's words, so without a limit `sudo sudo sudo …` would
/// take quadratic time.
const MAX_LAYERS: usize = 8;

struct Wrapper {
    program: &'static str,
    /// The options whose next word is not the program to run.
    options_with_value: &'static [&'static str],
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper { program: "sudo", options_with_value: &["-u", "-g"] },
    Wrapper { program: "env", options_with_value: &["-u", "-C"] },
    Wrapper { program: "time", options_with_value: &["-f", "-o"] },
    Wrapper { program: "timeout", options_with_value: &["-s"] },
    Wrapper { program: "nice", options_with_value: &[] },
    Wrapper { program: "nohup", options_with_value: &[] },
    Wrapper { program: "exec", options_with_value: &[] },
    Wrapper { program: "xargs", options_with_value: &["-I", "-d"] },
    Wrapper { program: "npx", options_with_value: &["-p", "--package"] },
    Wrapper { program: "bunx", options_with_value: &["-p", "--package"] },
    // `command -v git` only looks the program up, and `bash -n deploy.sh` only checks the script.
    // Listing those options here skips the next word, so that `git` and `deploy.sh` do not count as run.
    Wrapper { program: "command", options_with_value: &["-v", "-V"] },
    Wrapper { program: "bash", options_with_value: &["-n"] },
    Wrapper { program: "sh", options_with_value: &["-n"] },
];

/// Returns `words`, and then each command that they run in turn: `sudo rm a`, and `rm a`.
pub fn layers(words: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::successors(Some(words), |words| wrapped_command(words)).take(MAX_LAYERS)
}

/// Returns the command that is run in the end.
pub fn innermost(words: &[String]) -> &[String] {
    layers(words).last().unwrap_or(words)
}

/// Returns a program's name without its folder, and without the ending that it has on Windows.
pub fn program_name(word: &str) -> &str {
    let name = file_name(word);
    [".exe", ".cmd"].into_iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Returns `pytest -q` for `uv run pytest -q`, `python -m pytest -q` and their like. These are no wrappers, as a rule
/// often forbids a bare command in favour of just such a form.
pub fn run_in_environment(words: &[String]) -> Option<&[String]> {
    let [program, verb, command @ ..] = innermost(words) else { return None };
    match (program_name(program), verb.as_str()) {
        ("uv" | "poetry" | "pipenv" | "pdm" | "hatch", "run")
        | ("bundle" | "yarn", "exec")
        | ("python" | "python3" | "py", "-m") => Some(command),
        _ => None,
    }
}

fn wrapped_command(words: &[String]) -> Option<&[String]> {
    let (program, mut rest) = words.split_first()?;
    match (program_name(program), rest) {
        ("pnpm", [verb, command @ ..]) if verb == "exec" || verb == "dlx" => return Some(command),
        ("find", _) => return rest.get(rest.iter().position(|word| word.starts_with("-exec"))? + 1..),
        _ => {}
    }
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.program == program_name(program))?;
    loop {
        let (word, after) = rest.split_first()?;
        // The wrapper's own words are options, variables as in `env CI=1`, and numbers as in `timeout 30s`.
        let is_for_wrapper = word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=');
        if !is_for_wrapper {
            return Some(rest);
        }
        rest = if wrapper.options_with_value.contains(&word.as_str()) { after.get(1..)? } else { after };
    }
}
