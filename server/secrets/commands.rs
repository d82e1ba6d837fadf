//! Passwords that are given to a command, where only the program's name tells what a flag means.

use super::Secret;
use super::passwords::is_password;
use super::placeholders::is_placeholder;
use super::values::{Enclosure, leading_value};
use crate::syntax::{Slice, Span};

/// A command is read no further than this, which keeps a very long line quick to scan.
const MAX_BYTES: usize = 2048;

/// Where a program takes its password.
pub enum Argument {
    /// After one of these flags, with or without a space.
    Flag(&'static [&'static str]),
    /// Joined to the flag. With a space, as in `mysql -p shop`, the program prompts and `shop` is no password.
    Joined(&'static str),
    /// After one of these flags, a user's name and the separator, as in `curl -u user:password`. With an empty flag
    /// the login needs no flag, as in `sqlplus user/password`.
    AfterUser(&'static [&'static str], char),
    /// After this flag, if it is the program's first. In `sshpass -p secret ssh -p 22`, the second `-p` is ssh's.
    FirstFlag(&'static str),
    /// The word at this position, from 0, among those that are not flags, as in `htpasswd -b FILE USER PASSWORD`.
    Operand(usize),
    /// What `echo` pipes to the command.
    Piped,
}

/// Programs that take their password in the same way.
pub struct Command {
    /// The text that opens such a command, or a flag that gives it away. The scanner searches for each of these.
    pub programs: &'static [&'static str],
    argument: Argument,
}

const fn command(programs: &'static [&'static str], argument: Argument) -> Command {
    Command { programs, argument }
}

#[rustfmt::skip]
pub const COMMANDS: [Command; 21] = [
    command(&["curl "], Argument::AfterUser(&["-u", "--user", "--proxy-user"], ':')),
    command(&["lftp "], Argument::AfterUser(&["-u"], ',')),
    command(&["smbclient "], Argument::AfterUser(&["-U", "--user"], '%')),
    command(&["sqlplus "], Argument::AfterUser(&[""], '/')),
    command(&["mysql ", "mysqldump ", "mysqladmin ", "mysqlsh ", "mariadb ", "mariadb-dump ", "7z ", "unrar "], Argument::Joined("-p")),
    command(&["sshpass "], Argument::FirstFlag("-p")),
    command(&["redis-cli ", "valkey-cli "], Argument::Flag(&["-a", "--pass", "AUTH"])),
    command(&["redis-server ", "valkey-server "], Argument::Flag(&["--requirepass", "--masterauth"])),
    command(&["docker login ", "podman login ", "nerdctl login ", "skopeo login ", "registry login ", "oras login ", "az login ", "acr login ", "oc login ", "cf login "], Argument::Flag(&["-p"])),
    command(&["mongo ", "mongosh ", "mongodump ", "mongorestore ", "mongoexport ", "mongoimport ", "cqlsh ", "cypher-shell "], Argument::Flag(&["-p"])),
    command(&["sqlcmd ", "ipmitool ", "mosquitto_pub ", "mosquitto_sub ", "zip ", "unzip "], Argument::Flag(&["-P"])),
    command(&["ldapsearch ", "ldapadd ", "ldapmodify ", "ldapdelete ", "ldapwhoami "], Argument::Flag(&["-w"])),
    command(&["keytool ", "jarsigner "], Argument::Flag(&["-storepass", "-keypass", "-srcstorepass", "-deststorepass"])),
    // OpenSSL takes `-passin pass:secret`, in which `pass` stands where a user would.
    command(&["openssl "], Argument::AfterUser(&["-pass", "-passin", "-passout", "-password"], ':')),
    command(&["wget "], Argument::Flag(&["--http-password", "--ftp-password", "--proxy-password"])),
    command(&["influx "], Argument::Flag(&["-password"])),
    command(&["htpasswd -b ", "htpasswd -bc ", "htpasswd -cb ", "htpasswd -Bb ", "htpasswd -bB "], Argument::Operand(2)),
    command(&["htpasswd -nb ", "htpasswd -nbB ", "htpasswd -Bbn "], Argument::Operand(1)),
    command(&["rabbitmqctl add_user ", "rabbitmqctl change_password "], Argument::Operand(1)),
    command(&["sudo -S "], Argument::Piped),
    command(&["--password-stdin"], Argument::Piped),
];

impl Command {
    /// Returns the passwords of the command whose program stands at `program`.
    pub fn passwords(&self, text: &str, program: Span) -> Vec<Secret> {
        let before = text.before(program.start());
        let is_in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        // Keywords are found in any case, but a shell tells `-S` from `-s`.
        if is_in_word || !self.programs.contains(&program.of(text)) {
            return Vec::new();
        }
        let words = words(text.after(program.end()).before(MAX_BYTES), program.of(text).trim_end());
        let values = match self.argument {
            Argument::Flag(flags) => values_of(flags, words_before_prose(&words)),
            Argument::Joined(flag) => {
                words_before_prose(&words).iter().filter_map(|word| word.strip_prefix(flag)).collect()
            }
            Argument::AfterUser(flags, separator) => {
                let logins = values_of(flags, words_before_prose(&words)).into_iter().map(unquoted);
                let passwords = logins.filter_map(|login| login.split_once(separator));
                let passwords = passwords.filter(|(user, _)| is_user(user)).map(|(_, password)| password);
                // Oracle's form goes on with `@database`.
                passwords
                    .filter_map(
                        |password| if separator == '/' { password.split('@').next() } else { Some(password) },
                    )
                    .collect()
            }
            Argument::FirstFlag(flag) => {
                // In `sshpass -v -p secret ssh -p 22`, only the flag and value that follow any `-v` are sshpass's
                // own.
                let sshpass_words =
                    words.iter().copied().skip_while(|word| *word == "-v").take(2).collect::<Vec<_>>();
                values_of(&[flag], &sshpass_words).into_iter().take(1).collect()
            }
            Argument::Operand(position) => words
                .iter()
                .copied()
                .filter(|word| !word.starts_with('-'))
                .nth(position)
                .into_iter()
                .collect(),
            Argument::Piped => echoed_word(before).into_iter().collect(),
        };
        let passwords = values.into_iter().map(unquoted).filter(|value| is_real_password(value));
        passwords
            .map(|password| Secret { span: Span::locate(text, password), name: "command-password".into() })
            .collect()
    }
}

/// Splits the rest of a command as a shell would, but with the quotes kept, so that each word is a part of the text.
/// A second mention of the program ends it, so that no text is read many times.
fn words<'a>(mut rest: &'a str, program: &str) -> Vec<&'a str> {
    let mut words = Vec::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t']);
        if let Some(next_line) = rest.strip_prefix("\\\n").or(rest.strip_prefix("\\\r\n")) {
            rest = next_line;
            continue;
        }
        let word = rest.before(word_end(rest));
        if word.is_empty() || word == program || word.starts_with(['|', '&', ';', '#']) {
            return words;
        }
        words.push(word);
        if word.ends_with(';') {
            return words;
        }
        rest = rest.after(word.len());
    }
}

/// Returns where the first word ends: at white space outside quotes, or at the backtick that closes a code span.
fn word_end(text: &str) -> usize {
    let mut quote = None;
    for (at, c) in text.char_indices() {
        match quote {
            Some(open) if c == open => quote = None,
            Some(_) => {}
            None if c.is_whitespace() || c == '`' => return at,
            // A quote that never closes is an apostrophe, or ends a string around the whole command.
            None if "\"'".contains(c) && text.after(at + 1).contains(c) => quote = Some(c),
            None => {}
        }
    }
    text.len()
}

/// Returns the words up to where a sentence seems to go on: two plain words in a row, neither of them a flag's value.
/// So in "Start mongo and then mkdir -p Data2024", the `-p` is not taken for mongo's.
fn words_before_prose<'w, 'a>(words: &'w [&'a str]) -> &'w [&'a str] {
    let is_plain = |word: &str| word.trim_end_matches([',', '.', ':']).chars().all(char::is_alphabetic);
    let mut plain_in_a_row = 0;
    let mut is_value = false;
    for (index, word) in words.iter().enumerate() {
        plain_in_a_row = if is_plain(word) && !is_value { plain_in_a_row + 1 } else { 0 };
        if plain_in_a_row == 2 {
            return words.split_at(index).0;
        }
        is_value = word.starts_with('-');
    }
    words
}

/// Returns the value of each of `flags`, written as `-p value`, `-pvalue` or `--flag=value`.
fn values_of<'a>(flags: &[&str], words: &[&'a str]) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (index, word) in words.iter().enumerate() {
        for (flag, rest) in flags.iter().filter_map(|flag| Some((flag, word.strip_prefix(flag)?))) {
            values.extend(match rest {
                // The word is the flag alone, so its value is the next word.
                "" => words.get(index + 1).copied(),
                // Only a short flag, such as `-p`, can have its value joined to it.
                _ if flag.len() <= 2 => Some(rest),
                _ => rest.strip_prefix('='),
            });
        }
    }
    values
}

/// Returns the word in `echo word | …`, where `before` is the text up to a place in the command after the pipe.
fn echoed_word(before: &str) -> Option<&str> {
    const MAX_ECHO_BYTES: usize = 256;
    let line = before.after(before.len().saturating_sub(MAX_ECHO_BYTES)).rsplit('\n').next()?;
    let (echo, _) = line.rsplit_once('|')?;
    // `-n` is echo's own flag, and no password.
    words(echo.rsplit_once("echo ")?.1, "echo").into_iter().find(|word| *word != "-n")
}

/// Returns the word without its quotes or, if it has none, without the punctuation of the sentence around it.
fn unquoted(word: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.rsplit_once(quote));
    quoted.map_or_else(|| leading_value(word).0, |(inner, _)| inner)
}

/// Whether `name`, the part before the separator, can be a user's. OpenSSL's `env:VAR`, `file:PATH` and `fd:3` only
/// say where a password is kept, and `sqlplus @scripts/a.sql` names a script.
fn is_user(name: &str) -> bool {
    !["env", "file", "fd"].contains(&name) && !name.starts_with('@')
}

/// Whether the argument is a password, and not a placeholder or a port.
fn is_real_password(value: &str) -> bool {
    // `-p` publishes a port too, as in `docker run --name mongo -p 27017:27017/tcp`.
    let is_port = value
        .trim_end_matches("/tcp")
        .trim_end_matches("/udp")
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    // A password in quotes may have spaces, which `is_password` does not allow.
    !is_port && !is_placeholder(value) && is_password(&value.replace(' ', ""), Enclosure::None)
}

#[cfg(test)]
mod tests {
    use crate::secrets::Scanner;
    use crate::secrets::samples::random;

    #[test]
    fn a_password_is_found_where_each_program_takes_it() {
        for form in [
            "Run `sshpass -p '§' ssh -p 2222 ops@box`.",
            "sshpass -p§ scp a b:",
            "redis-cli -h cache -a § flushall",
            "redis-cli AUTH §",
            "redis-server --requirepass \"§\"",
            "docker login registry.test \\\n  -u ci \\\n  -p §",
            "az login --service-principal -u app -p §.",
            "echo \"§\" | docker login -u ci --password-stdin",
            "echo § | sudo -S reboot",
            "curl -X POST -H 'Accept: any old thing' https://a.test --user \"app:§\"",
            "\"cmd\": \"/usr/bin/mysql -u root -p§ shop\"",
            "mysql -uroot -p'§'",
            "mongosh shop -u app -p §",
            "sqlcmd -S db -U sa -P §",
            "sqlplus app/§@db",
            "smbclient //nas/a -U 'bob%§'",
            "ldapsearch -x -D cn=admin -w §",
            "keytool -list -storepass §",
            "openssl pkcs12 -export -passout pass:§",
            "htpasswd -b users bob §",
            "rabbitmqctl add_user app §",
            "unzip -P § a.zip",
        ] {
            for value in [random(12) + "7q", "Walnut1999!".into()] {
                let redacted = Scanner::default().redact(&form.replace('§', &value));
                assert_eq!(redacted, form.replace('§', "<REDACTED:command-password>"));
            }
        }
    }

    #[test]
    fn ports_files_variables_and_sentences_are_not_passwords() {
        for text in [
            "sshpass -e scp -p backup2024.tar box: and sshpass -f pw1.txt ssh -p 2222 box",
            "sshpass -p \"$SSH_PASS\" ssh box, or sshpass -p <password> ssh box, or sshpass -p PASSWORD ssh",
            "redis-cli -p 6379 -a $REDIS_PASSWORD ping, redis-cli -a \"$(pass show redis2)\"",
            "docker login -u ci -p ${{ secrets.TOKEN }} && docker run -p 8080:80 web2app",
            "docker login ghcr.io && mkdir -p build2out",
            "After `docker login` run mkdir -p Build2024",
            "Start mongo and then mkdir -p Data2024",
            "docker run --name mongo -p localhost:27017:27017/tcp mongo:7",
            "mysql -u root -p shop2024, mysql --port=3306 -P3306",
            "curl -u \"$USER:$TOKEN\" https://a.test:8443/v1, curl -u admin:admin https://a.test",
            "echo $CR_PAT | docker login --password-stdin, cat token2.txt | docker login --password-stdin",
            "echo Walnut1999 | sudo -s tee a",
            "openssl rsa -passin env:KEY_PASS2 -passout file:pass2.txt",
            "sqlplus / as sysdba, sqlplus @scripts/Setup2024.sql",
            "gzip -P Archive2024, a zip file of 10MB",
        ] {
            assert_eq!(Scanner::default().scan(text), [], "{text}");
        }
    }
}
