//! Finds credentials after a label in a language other than English, as in `Passwort: …`.

use super::Secret;
use super::assignments::{MAX_LEN, ValueContext, ValueName, after_operator, secret_at};
use super::values::is_space;
use crate::syntax::{Slice, Span};

/// The words for "password". The scanner ignores letter case only in ASCII, so other capitals are spelt out.
#[rustfmt::skip]
pub const PASSWORDS: [&str; 32] = [
    "passwort", "kennwort", "mot de passe", "contraseña", "contrasena", "senha", "palavra-passe", "wachtwoord",
    "hasło", "haslo", "heslo", "lösenord", "passord", "adgangskode", "salasana", "jelszó", "şifre", "Şifre", "parola",
    "kata sandi", "mật khẩu", "пароль", "Пароль", "ПАРОЛЬ", "密码", "密碼", "口令", "パスワード", "비밀번호", "كلمة المرور",
    "סיסמה", "पासवर्ड",
];

/// The words for "API key", "token" and "secret".
#[rustfmt::skip]
pub const KEYS: [&str; 19] = [
    "api-schlüssel", "clé api", "clave api", "chave api", "токен", "Токен", "секрет", "Секрет", "api-ключ", "api ключ",
    "密钥", "秘钥", "密鑰", "令牌", "apiキー", "トークン", "シークレット", "api 키", "토큰",
];

/// The words for "is" that may lead from a label to its value.
const VERBS: [&str; 14] = [
    " ist ", " lautet ", " est ", " es ", " é ", " is ", " — ", " - ", "是", "为", "為", "は", "는 ", " это ",
];
/// The words for "for" and "of" that may put an owner between a label and its colon, as in `Passwort für Staging:`.
const PREPOSITIONS: [&str; 13] =
    ["für", "pour", "de", "du", "del", "para", "do", "da", "voor", "от", "для", "к", "dla"];

/// Returns whether `label`, which must be in small letters, names a password or a key. `None` if it names neither.
pub fn name_of(label: &str) -> Option<ValueName> {
    let ends_with = |word: &&str| label.strip_suffix(word).is_some_and(|head| counts_as_label(head, word));
    if PASSWORDS.iter().any(ends_with) {
        Some(ValueName::Password)
    } else {
        // `secret_at` accepts a key only if its name has the right English words, so "api token" stands in for the
        // foreign label.
        KEYS.iter().any(ends_with).then(|| ValueName::Key("api token".into()))
    }
}

/// Whether `label` is a real label after the text `before`. A label may end a compound, as in `Datenbankpasswort`. A
/// short label must start a word, as other words end in it by chance: `resenha` (review) is no `senha` (password).
fn counts_as_label(before: &str, label: &str) -> bool {
    const MAX_SHORT_LABEL_BYTES: usize = 6;
    // Only a label in ASCII counts as short. `密码` has six bytes too, but Chinese puts no space before a word.
    let is_short = label.is_ascii() && label.len() <= MAX_SHORT_LABEL_BYTES;
    !(is_short && before.ends_with(char::is_alphabetic))
}

/// Returns the secret that follows the label at `label`, if there is one.
pub fn after_label(text: &str, label: Span) -> Option<Secret> {
    let before = text.before(label.start());
    let after = text.after(label.end()).before(MAX_LEN);
    let name = name_of(&label.of(text).to_lowercase()).filter(|_| counts_as_label(before, label.of(text)))?;
    // After `:` or `=` the value is plainly assigned. In a sentence an ordinary word may stand there, so the value is
    // doubted, and must look like a credential by itself.
    match after_operator(before, after) {
        Some(rest) => secret_at(text, rest, &name, ValueContext::Assignment),
        None => secret_at(text, in_sentence(after)?, &name, ValueContext::Doubtful),
    }
}

/// Returns where a value would start in `Passwort ist …` or `Passwort für Staging: …`.
fn in_sentence(after: &str) -> Option<&str> {
    const MAX_OWNER_BYTES: usize = 64;
    let after_verb = VERBS.iter().find_map(|verb| after.strip_prefix(verb));
    let after_owner = || {
        let (head, _) = after.before(MAX_OWNER_BYTES).split(['\n', ',', '.']).next()?.split_once(':')?;
        let has_owner = PREPOSITIONS.contains(&head.strip_prefix(' ')?.split(' ').next()?);
        if has_owner { Some(after.after(head.len())) } else { None }
    };
    let rest = after_verb.or_else(after_owner)?.trim_start_matches([':', '：']);
    // In `**Passwort für Staging:** …` the bold text closes after the colon.
    Some(rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches(is_space))
}

#[cfg(test)]
mod tests {
    use crate::secrets::Scanner;
    use crate::secrets::samples::random;

    #[test]
    fn a_value_is_found_under_each_label() {
        let forms = [
            "数据库密码：§，请保密",
            "密码是§。",
            "パスワードは「§」です",
            "**Mot de passe** : `§`",
            "Das Datenbankpasswort lautet §.",
            "Пароль от базы: §",
            "密码（测试）：§",
            "| Benutzer | Kennwort |\n|---|---|\n| a | § |",
            "| 用户 | 密码 |\n|---|---|\n| a | § |",
        ];
        let plain = super::PASSWORDS.map(|label| format!("{label}: §"));
        for form in forms.into_iter().chain(plain.iter().map(String::as_str)) {
            let redacted = Scanner::default().redact(&form.replace('§', &(random(11) + "7")));
            assert_eq!(redacted, form.replace('§', "<REDACTED:password-assignment>"));
        }
        for label in super::KEYS {
            let redacted = Scanner::default().redact(&format!("{label}：{}", random(32)));
            assert_eq!(redacted, format!("{label}：<REDACTED:generic-api-key>"));
        }
    }

    #[test]
    fn rules_and_pointers_are_not_passwords() {
        for text in [
            "密码：见保险库。密码：至少8位。密码：8-20位。密码：AES-256加密。密码是bcrypt哈希。密码：${DB_PASSWORD}",
            "Passwort: siehe 1Password. Passwort: 12-stellig. Passwort: mindestens 12 Zeichen. Passwort ist base64-kodiert",
            "Пароль: в Vault. Пароль: <пароль>. Токен: JWT. Пароль для входа: OAuth2",
            "Resenha: Sprint12. Contraseña: config/db2.yml. Mot de passe oublié : Sprint12",
            "パスワード：環境変数DB_PASS2を参照。トークン：4096。密钥：~/.ssh/id_ed25519。令牌：max_tokens_per_request2",
            "| 功能 | 忘记密码 |\n|---|---|\n| a | 已完成 |",
        ] {
            assert_eq!(Scanner::default().scan(text), [], "{text}");
        }
    }
}
