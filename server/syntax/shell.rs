//! Reads a shell script into its simple commands, as bash would split it. The hook uses this to learn which files an
//! agent's command reads and writes. Nothing is run, and the environment is not read to fill in variables.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, Parser};

use super::shell_wrappers::layers;

/// The agent is waiting. A script that takes longer to parse has no commands.
const PARSE_TIMEOUT: Duration = Duration::from_millis(250);
/// Nodes of the syntax tree below this depth are left out. A chain of `&&` nests one level for each command.
const MAX_DEPTH: usize = 200;
/// A longer value is not stored. Otherwise a short script that repeats `A=$A$A` could make a word of any size.
const MAX_VARIABLE_BYTES: usize = 64 * 1024;
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];

/// One program with its arguments and redirections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimpleCommand {
    /// The program and its arguments, without their quotes.
    pub words: Vec<String>,
    /// The targets of the `cd` commands that are in effect for it, the earliest first.
    pub folders: Vec<String>,
    /// The file after `<`.
    pub input_file: Option<String>,
    /// The text of a here-document or a here-string.
    pub input_text: Option<String>,
    /// Whether it reads what the command before it prints.
    pub is_piped: bool,
    /// Whether the script can succeed though this command fails or never runs, as with `a` in `a | b`, `a || b`,
    /// `b || a` and `a; b`.
    pub is_status_ignored: bool,
    /// The file that its standard output goes to.
    pub output: Option<OutputFile>,
    /// Whether its script has a syntax error, so that its words are only a guess.
    pub is_in_broken_script: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OutputFile {
    pub path: String,
    pub appends: bool,
}

/// Returns the commands in the order in which they run, those of subshells and of `sh -c` included. A script with a
/// syntax error gives the commands that can still be made out. `initial_variables` are variables that the script starts
/// with.
pub fn commands(script: &str, initial_variables: &[(&str, String)]) -> Vec<SimpleCommand> {
    // `$HOME/a` and `$PWD/a` become `~/a` and `./a`, which the caller resolves like any other path.
    let mut variables =
        BTreeMap::from([("HOME".to_owned(), "~".to_owned()), ("PWD".to_owned(), ".".to_owned())]);
    variables.extend(initial_variables.iter().map(|(name, value)| (name.to_string(), value.clone())));
    let mut reader = Reader {
        commands: Vec::new(),
        folders: Vec::new(),
        variables,
        deadline: Instant::now() + PARSE_TIMEOUT,
    };
    reader.read_script(script, /* depth */ 0);
    reader.commands
}

/// Walks the syntax tree of a script and collects its commands. The kinds and fields of nodes are those of the
/// `tree-sitter-bash` grammar.
struct Reader {
    commands: Vec<SimpleCommand>,
    folders: Vec<String>,
    variables: BTreeMap<String, String>,
    deadline: Instant,
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// Returns those of the `children` that must have run and succeeded, if `node` has succeeded.
fn children_deciding_status<'a>(node: Node, children: &[Node<'a>]) -> Vec<Node<'a>> {
    match node.kind() {
        "list" if children.iter().any(|child| child.kind() == "&&") => children.to_vec(),
        "program" | "pipeline" | "subshell" | "compound_statement" => {
            // A final `&` takes the place of the statement that it sends to the background.
            let is_statement = |child: &&Node| (child.is_named() && !child.is_extra()) || child.kind() == "&";
            Vec::from_iter(children.iter().rfind(is_statement).copied())
        }
        _ => Vec::new(),
    }
}

fn text_of<'a>(node: Node, script: &'a str) -> &'a str {
    script.get(node.byte_range()).unwrap_or_default()
}

impl Reader {
    fn read_script(&mut self, script: &str, depth: usize) {
        let mut parser = Parser::new();
        if parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_err() {
            return;
        }
        let deadline = self.deadline;
        let mut on_progress = |_: &_| {
            if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut bytes_from = |offset: usize, _| script.as_bytes().get(offset..).unwrap_or_default();
        if let Some(tree) = parser.parse_with_options(&mut bytes_from, None, Some(options)) {
            let first_command_index = self.commands.len();
            self.read_node(tree.root_node(), script, depth);
            for command in self.commands.iter_mut().skip(first_command_index) {
                command.is_in_broken_script |= tree.root_node().has_error();
            }
        }
    }

    fn read_node(&mut self, node: Node, script: &str, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        match node.kind() {
            "command" => self.read_command(node, script, depth),
            "redirected_statement" => self.read_redirected(node, script, depth),
            "variable_assignment" => {
                self.read_children(node, script, depth);
                if let Some((name, value)) =
                    node.child_by_field_name("name").zip(node.child_by_field_name("value"))
                {
                    let value = self.word(value, script);
                    if value.len() <= MAX_VARIABLE_BYTES {
                        self.variables.insert(text_of(name, script).to_owned(), value);
                    }
                }
            }
            "subshell" | "command_substitution" | "process_substitution" => {
                self.in_subshell(|reader| reader.read_children(node, script, depth))
            }
            // A here-document is text, whatever it looks like.
            "heredoc_body" => {}
            _ => self.read_children(node, script, depth),
        }
    }

    /// A `cd` ends with the subshell that it is in.
    fn in_subshell(&mut self, read: impl FnOnce(&mut Self)) {
        let outer = self.folders.clone();
        read(self);
        self.folders = outer;
    }

    /// Reads each child, and sets `is_piped` and `is_status_ignored` by its place in `node`.
    fn read_children(&mut self, node: Node, script: &str, depth: usize) {
        let mut follows_pipe = false;
        let children = children(node);
        let deciding = children_deciding_status(node, &children);
        for child in children {
            let first_command_index = self.commands.len();
            self.read_node(child, script, depth + 1);
            if !deciding.contains(&child) {
                // In `a && b 2>&1 | c`, the parser puts the whole list before the pipe, though only `b` goes into it.
                let is_list = child.child_by_field_name("body").is_some_and(|body| body.kind() == "list");
                let only_last = node.kind() == "pipeline" && is_list;
                let first =
                    if only_last { self.commands.len().saturating_sub(1) } else { first_command_index };
                self.commands.iter_mut().skip(first).for_each(|it| it.is_status_ignored = true);
            }
            if let Some(command) = self.commands.get_mut(first_command_index) {
                command.is_piped |= follows_pipe;
            }
            follows_pipe = matches!(child.kind(), "|" | "|&");
        }
    }

    /// Adds one command. For `sh -c SCRIPT` it adds the script's commands instead.
    fn read_command(&mut self, node: Node, script: &str, depth: usize) {
        // The commands inside `$(…)` run first.
        self.read_children(node, script, depth);
        let mut parts = Vec::from_iter(node.child_by_field_name("name"));
        parts.extend(node.children_by_field_name("argument", &mut node.walk()));
        let words: Vec<String> = parts.into_iter().map(|part| self.word(part, script)).collect();
        let first_command_index = self.commands.len();
        if let Some(inner) = layers(&words).find_map(inline_script) {
            self.in_subshell(|reader| reader.read_script(inner, depth + 1));
        } else {
            let folders = self.folders.clone();
            self.follow_cd(&words);
            self.commands.push(SimpleCommand { words, folders, ..SimpleCommand::default() });
        }
        for redirect in node.children_by_field_name("redirect", &mut node.walk()) {
            self.apply_redirect(redirect, script, first_command_index);
        }
    }

    /// Updates `folders` if the command changes the working folder. Other forms, such as a bare `cd`, are not
    /// followed.
    fn follow_cd(&mut self, words: &[String]) {
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["cd", "-"] | ["popd"] => _ = self.folders.pop(),
            // Each command gets a copy of `folders`, so thousands of `cd`s would be costly. `MAX_DEPTH` serves as the
            // limit on its length.
            ["cd" | "pushd", target] if self.folders.len() < MAX_DEPTH => {
                self.folders.push(target.to_string())
            }
            _ => {}
        }
    }

    /// Reads a statement with redirections, such as `echo a > b` or `{ a; b; } > c`.
    fn read_redirected(&mut self, node: Node, script: &str, depth: usize) {
        let body = node.child_by_field_name("body");
        let mut first_command_index = self.commands.len();
        match body {
            Some(body) => self.read_node(body, script, depth + 1),
            // `> file` alone has no program, but still empties the file.
            None => self.commands.push(SimpleCommand::default()),
        }
        // In `a && b > file` only `b` is redirected, though the grammar hangs the redirection on the whole list.
        if body.is_some_and(|body| matches!(body.kind(), "command" | "list" | "pipeline")) {
            first_command_index = self.commands.len().saturating_sub(1);
        }
        let redirects: Vec<Node> = children(node).into_iter().filter(|child| Some(*child) != body).collect();
        redirects.iter().for_each(|redirect| self.apply_redirect(*redirect, script, first_command_index));
        // The grammar puts the rest of the line, as in `cat <<EOF | tee a`, inside the here-document's node.
        redirects.iter().for_each(|redirect| self.read_node(*redirect, script, depth + 1));
    }

    /// Applies a redirection to the commands from the position `first_command_index` on.
    fn apply_redirect(&mut self, redirect: Node, script: &str, first_command_index: usize) {
        let parts = children(redirect);
        let mut input_text = None;
        let mut input_file = None;
        let mut output = None;
        match redirect.kind() {
            "heredoc_redirect" => {
                let body = parts.iter().find(|part| part.kind() == "heredoc_body");
                input_text = Some(body.map_or("", |body| text_of(*body, script)).to_owned());
                for inner in parts.iter().filter(|part| part.kind() == "file_redirect") {
                    self.apply_redirect(*inner, script, first_command_index);
                }
            }
            "herestring_redirect" => input_text = parts.last().map(|text| self.word(*text, script) + "\n"),
            "file_redirect" => {
                let Some(path) = redirect.child_by_field_name("destination") else { return };
                let path = self.word(path, script);
                let descriptor = redirect.child_by_field_name("descriptor").map(|node| text_of(node, script));
                // The operator, such as `>>`, is the one part that the grammar gives no name.
                let operator = parts.iter().find(|part| !part.is_named()).map_or("", |part| part.kind());
                // Only standard input (0) and output (1) matter, so `2> log` is ignored.
                match (descriptor, operator) {
                    (None | Some("0"), "<") => input_file = Some(path),
                    (None | Some("1"), ">" | ">|" | "&>") => {
                        output = Some(OutputFile { path, appends: false })
                    }
                    (None | Some("1"), ">>" | "&>>") => output = Some(OutputFile { path, appends: true }),
                    _ => {}
                }
            }
            _ => {}
        }
        let mut redirected = self.commands.iter_mut().skip(first_command_index);
        let Some(command) = redirected.next() else { return };
        command.input_text = input_text.or(command.input_text.take());
        command.input_file = input_file.or(command.input_file.take());
        let Some(output) = output else { return };
        command.output = Some(output.clone());
        // The later commands of a group write after what the first one wrote.
        for command in redirected {
            command.output.get_or_insert_with(|| OutputFile { appends: true, ..output.clone() });
        }
    }

    /// Returns a word as the program would get it. A part whose value is not known, such as `$(date)` or an unset
    /// variable, stays as it is written.
    fn word(&self, node: Node, script: &str) -> String {
        let written = text_of(node, script);
        let between = |opening: &str| written.strip_prefix(opening)?.strip_suffix('\'');
        match node.kind() {
            // On Windows a backslash is kept: it separates folders, and most agents there write for PowerShell, where
            // it escapes nothing.
            "word" if !cfg!(windows) => without_escapes(written, |_| true),
            // These two are `'…'` and `$'…'`.
            "raw_string" => between("'").unwrap_or(written).to_owned(),
            "ansi_c_string" => with_c_escapes(between("$'").unwrap_or(written)),
            "simple_expansion" | "expansion" => {
                let name = written.trim_start_matches(['$', '{']).trim_end_matches('}');
                self.variables.get(name).map_or(written, String::as_str).to_owned()
            }
            "string" => self.double_quoted(node, script),
            "command_name" | "concatenation" => {
                children(node).into_iter().map(|part| self.word(part, script)).collect()
            }
            _ => written.to_owned(),
        }
    }

    /// Returns the inside of `"…"`, with its escapes decoded and its known variables filled in.
    fn double_quoted(&self, node: Node, script: &str) -> String {
        // Within double quotes, a backslash escapes only these characters.
        let plain = |from: usize, to: usize| {
            without_escapes(script.get(from..to).unwrap_or_default(), |c| "$`\"\\\n".contains(c))
        };
        let mut word = String::new();
        // The text starts after the opening quote, and ends before the closing one.
        let mut copied_to = node.start_byte() + 1;
        for part in
            children(node).into_iter().filter(|part| matches!(part.kind(), "simple_expansion" | "expansion"))
        {
            word += &plain(copied_to, part.start_byte());
            word += &self.word(part, script);
            copied_to = part.end_byte();
        }
        word + &plain(copied_to, node.end_byte().saturating_sub(1))
    }
}

/// Returns the script of `sh -c SCRIPT`, `bash -lc SCRIPT`, `eval SCRIPT` and their like.
fn inline_script(words: &[String]) -> Option<&str> {
    if let [program, script] = words
        && program == "eval"
    {
        return Some(script);
    }
    let [program, options, script, ..] = words else { return None };
    let is_shell = SHELLS.contains(&super::paths::file_name(program));
    let has_command_option = options.starts_with('-') && !options.starts_with("--") && options.contains('c');
    if is_shell && has_command_option { Some(script) } else { None }
}

/// Takes out each backslash before a character that `is_escapable`. An escaped line break only joins two lines.
fn without_escapes(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && is_escapable(*next)) {
            Some('\n') => {}
            Some(escaped) => plain.push(escaped),
            None => plain.push(c),
        }
    }
    plain
}

/// Turns `\n` and `\t` into the characters that `printf` and `$'…'` make of them.
pub fn with_c_escapes(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn describe(command: &SimpleCommand) -> String {
        let mut text = format!("{}{}", if command.is_piped { "|" } else { "" }, command.words.join(","));
        text.extend(command.input_file.iter().map(|path| format!(" <{path}")));
        text.extend(command.input_text.iter().map(|input| format!(" <<{input}")));
        text.extend(
            command.output.iter().map(|it| format!(" {}{}", if it.appends { ">>" } else { ">" }, it.path)),
        );
        text
    }

    #[test]
    fn a_script_is_split_as_the_shell_would() {
        for (script, expected) in [
            ("sed -n '1,20p' a.ts|head;wc<b.ts", "sed,-n,1,20p,a.ts / |head / wc <b.ts"),
            (r#"(cd src && cat "app/(shop)/a b.ts" c\ d.ts)"#, "cd,src / cat,app/(shop)/a b.ts,c d.ts"),
            ("cat <<'END' > a.md\nrm b.ts\nEND", "cat <<rm b.ts\n >a.md"),
            ("cd m && cat >> a.md <<END\nB\nEND\nls", "cd,m / cat <<B\n >>a.md / ls"),
            ("cat <<END | tee a.md\nB\nEND", "cat <<B\n / |tee,a.md"),
            ("cat a.ts \\\n b.ts 2>/dev/null", "cat,a.ts,b.ts"),
            ("{ echo a; echo b; } > c", "echo,a >c / echo,b >>c"),
            ("D=$HOME/m; echo \"a \\\"b\\\" $X\" > \"$D/a.md\"", "echo,a \"b\" $X >~/m/a.md"),
            ("bash -lc 'rm a; echo $(ls b)'", "rm,a / ls,b / echo,$(ls b)"),
            ("tee a <<< 'b c'", "tee,a <<b c\n"),
        ] {
            let commands: Vec<String> = commands(script, &[]).iter().map(describe).collect();
            assert_eq!(commands.join(" / "), expected);
        }
    }

    #[test]
    fn a_broken_or_hostile_script_gives_what_can_be_read() {
        assert_eq!(commands("ls; echo 'never closed", &[])[0].words, ["ls"]);
        let doubling = format!("A=ab; {}", "A=$A$A; ".repeat(100));
        for hostile in
            ["$(".repeat(5_000), "cat <<A ".repeat(500), format!("cat <<{}", "A".repeat(5_000)), doubling]
        {
            assert!(
                commands(&hostile, &[]).iter().all(|command| command.words.concat().len() <= hostile.len())
            );
        }
    }
}
