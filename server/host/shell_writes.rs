//! Finds the files that an agent's shell command is about to write with text that the command spells out, as in a
//! here-document or `echo … > file`. What another program would print cannot be known, so such a file is
//! checked only after it is written.

use std::path::{Path, PathBuf};

use super::{Environment, FileWrite, patch};
use crate::syntax::paths::file_name;
use crate::syntax::shell::{OutputFile, SimpleCommand, with_c_escapes};
use crate::syntax::shell_wrappers::innermost;

/// Returns the writes of `commands`, which run in order from `cwd`. It follows text from `echo`, `printf` or a
/// here-document, through `cat` and `tee`, to a redirection. It also knows `apply_patch`, and PowerShell's strings and
/// writing commands.
pub fn writes_of(commands: &[SimpleCommand], environment: &Environment, cwd: &Path) -> Vec<FileWrite> {
    let mut writes: Vec<FileWrite> = Vec::new();
    // What the last command printed, if that is known.
    let mut printed: Option<String> = None;
    for command in commands {
        // `innermost` drops wrappers such as `sudo`.
        let words: Vec<&str> = innermost(&command.words).iter().map(String::as_str).collect();
        // Standard input is the command's here-document, or else what the previous command piped into it.
        let input = command.input_text.clone().or(printed.take().filter(|_| command.is_piped));
        let Some((program, arguments)) = words.split_first() else { continue };
        let folder = environment.folder_of_command(cwd, command);
        let mut outputs = Vec::from_iter(command.output.clone());
        printed = match (file_name(program), arguments) {
            // `git rm --cached` leaves the file on the disk.
            ("rm", paths) | ("git", ["rm", paths @ ..]) if !paths.contains(&"--cached") => {
                // As in a patch, deleting a file counts as emptying it.
                for path in paths.iter().filter(|path| !path.starts_with('-')) {
                    let appends = false;
                    add_write(&mut writes, environment.expand(&folder, path), "", appends);
                }
                None
            }
            // `cat` passes on its input if it names no file, or `-`. The text of a named file is not known here.
            ("cat", _) if arguments.is_empty() || arguments.contains(&"-") => input,
            ("tee", _) => {
                outputs.extend(files_of_tee(arguments));
                input
            }
            ("echo", _) => Some(echo(arguments)),
            ("printf", [format, values @ ..]) => Some(printf(format, values)),
            // Codex takes `apply_patch <<EOF` in a command for a call of its patch tool.
            ("apply_patch", _) => {
                let text = input.as_deref().or(arguments.first().copied()).unwrap_or_default();
                writes.extend(patch::read_patch(text).into_iter().map(|write| write.starting_from(&folder)));
                None
            }
            _ => match PowerShellWrite::of(program, arguments) {
                Some(write) => {
                    outputs.push(write.output);
                    write.value.or(input)
                }
                None => powershell_string(&words),
            },
        };
        let Some(text) = &printed else { continue };
        for output in outputs {
            add_write(&mut writes, environment.expand(&folder, &output.path), text, output.appends);
        }
    }
    writes
}

/// Adds a write of `text`. Text that is appended to the last write's file joins that write, so that a file which
/// several commands build is checked whole.
fn add_write(writes: &mut Vec<FileWrite>, path: PathBuf, text: &str, appends: bool) {
    match writes.last_mut() {
        Some(last) if appends && last.path == path => last.appended += text,
        _ if appends => writes.push(FileWrite { path, appended: text.to_owned(), ..FileWrite::default() }),
        _ => writes.push(FileWrite { path, content: Some(text.to_owned()), ..FileWrite::default() }),
    }
}

fn files_of_tee(arguments: &[&str]) -> Vec<OutputFile> {
    let appends = arguments.iter().any(|argument| matches!(*argument, "-a" | "--append"));
    let paths = arguments.iter().filter(|argument| !argument.starts_with('-'));
    paths.map(|path| OutputFile { path: path.to_string(), appends }).collect()
}

/// Returns what `echo` prints. `-n` leaves out the line break, and `-e` turns escapes on.
fn echo(arguments: &[&str]) -> String {
    let is_option = |argument: &&&str| matches!(**argument, "-n" | "-e" | "-E" | "-ne" | "-en");
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has_option = |letter| options.iter().any(|option| option.contains(letter));
    let line = words.join(" ") + if has_option('n') { "" } else { "\n" };
    if has_option('e') { with_c_escapes(&line) } else { line }
}

/// Fills in each `%s`, and each `%b`, whose value may have escapes such as `\n`. Values that are left over, for which
/// `printf` would repeat its format, get a line each.
fn printf(format: &str, values: &[&str]) -> String {
    let format = with_c_escapes(format);
    let mut values = values.iter();
    let mut text = String::new();
    for piece in format.split_inclusive("%s").flat_map(|piece| piece.split_inclusive("%b")) {
        if let Some(before) = piece.strip_suffix("%s") {
            text.extend([before, values.next().unwrap_or(&"")]);
        } else if let Some(before) = piece.strip_suffix("%b") {
            text.extend([before, &with_c_escapes(values.next().unwrap_or(&""))]);
        } else {
            text += piece;
        }
    }
    text.extend(values.flat_map(|value| [*value, "\n"]));
    text
}

/// A PowerShell command that writes a file, such as `Set-Content -Path a.md -Value 'Text'` or `Out-File a.md -Append`.
struct PowerShellWrite {
    output: OutputFile,
    /// The text to write. `None` if it comes through a pipe.
    value: Option<String>,
}

impl PowerShellWrite {
    fn of(program: &str, arguments: &[&str]) -> Option<Self> {
        let mut appends = match &*program.to_ascii_lowercase() {
            "set-content" | "out-file" => false,
            "add-content" => true,
            _ => return None,
        };
        let mut path = None;
        let mut value = None;
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match &*argument.to_ascii_lowercase() {
                "-path" | "-literalpath" | "-filepath" => path = arguments.next(),
                "-value" | "-inputobject" => value = arguments.next(),
                "-encoding" => _ = arguments.next(),
                "-append" => appends = true,
                "-force" | "-nonewline" => {}
                _ => unnamed.push(argument),
            }
        }
        let mut unnamed = unnamed.into_iter();
        let path = path.or_else(|| unnamed.next())?.to_owned();
        Some(Self {
            output: OutputFile { path, appends },
            value: value.or_else(|| unnamed.next()).map(powershell_text),
        })
    }
}

/// Returns what PowerShell prints for a string that stands alone, as in `'Some text' > a.md`. memls parses every
/// command as bash, where such a string looks like a program with white space in its name. A string that starts like a
/// path is passed over, as it may really be a program.
fn powershell_string(words: &[&str]) -> Option<String> {
    match words {
        [word] if word.contains(char::is_whitespace) && !word.starts_with(['.', '/', '~', '$']) => {
            Some(powershell_text(word))
        }
        _ => None,
    }
}

/// Returns a string as PowerShell writes it. Read as bash, a here-string `@'…'@` has lost its quotes, but not its `@`s.
fn powershell_text(word: &str) -> String {
    let here_string = word.strip_prefix("@\n").and_then(|rest| rest.strip_suffix("\n@"));
    format!("{}\n", here_string.unwrap_or(word))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::syntax::shell::commands;

    #[test]
    fn text_that_a_command_spells_out_is_a_write() {
        let environment = Environment { home: Some("/home".into()), ..Environment::default() };
        for (script, expected) in [
            ("cat > a.md <<'EOF'\nNew\nEOF", "/shop/a.md New\n"),
            ("cd memory && echo -e 'a\\nb' >> a.md", "/shop/memory/a.md Old\na\nb\n"),
            ("printf '%s: %s\\n' a b > ~/a.md; echo -n c >> $HOME/a.md", "/home/a.md a: b\nc"),
            ("printf '%b %s' 'a\\nb' 'c\\n' > a.md", "/shop/a.md a\nb c\\n"),
            ("echo a | sudo tee -a a.md > /dev/null", "/dev/null a\n, /shop/a.md Old\na\n"),
            ("(cd src && ls); pushd m; popd; cd n; cd -; echo a > \"$PWD/a.md\"", "/shop/a.md a\n"),
            ("git rm -f a.md", "/shop/a.md "),
            ("cd m; apply_patch <<'EOF'\n*** Add File: a.md\n+New\nEOF", "/shop/m/a.md New\n"),
            ("Set-Content -Encoding utf8 -Path a.md -Value 'a b'", "/shop/a.md a b\n"),
            ("add-content a.md 'a'", "/shop/a.md Old\na\n"),
            ("@'\na\nb\n'@ | Out-File a.md -Append", "/shop/a.md Old\na\nb\n"),
            ("'a b' > a.md", "/shop/a.md a b\n"),
            ("'./my tools/report' > a.md", ""),
            ("echo a | sha1sum > a.md", ""),
            ("echo a; cat > a.md", ""),
            ("grep key a.md > b.md", ""),
        ] {
            let writes = writes_of(&commands(script, &[]), &environment, Path::new("/shop"));
            let writes =
                writes.iter().map(|write| format!("{} {}", write.path.display(), write.new_text("Old\n")));
            assert_eq!(writes.collect::<Vec<_>>().join(", "), expected, "{script}");
        }
    }
}
