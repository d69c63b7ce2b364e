//! This module finds the secrets that are known by the name that they are assigned to, as in `password = "sesame"`.
//!
//! It serves code and settings alike. A value is *quoted* if it is a string literal, and *bare* if it is not.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::words::pieces;

use super::randomness::is_random;

/// The kind of such a secret, which makes its replacement `[REDACTED:secret]`.
pub(super) const ASSIGNED: &str = "secret";

/// A shorter value is never taken for a secret.
const MIN_SECRET_BYTES: usize = 4;

/// Any value of a name that ends in one of these is a secret, even a plain word.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "accountkey",
    "authkey",
    "licensekey",
    "encryptionkey",
];
/// What stands in a secret's place in schemas, forms and examples.
const STAND_INS: &[&str] = &[
    "str", "string", "text", "true", "false", "null", "none", "nil", "yes", "no", "required", "optional", "invalid",
    "hidden", "masked",
];

/// A name that may be a secret's, with any quote and bracket that close it, as in `config["password"]`.
const NAME: &str = r#"(?<name>[\w.-]*(?i:pass|pwd|secret|token|key)[\w.-]*)["'\]]{0,2}"#;

/// Matches `Password { get; set; } = "x"`, `"api_key": "x"`, `key="Secret" value="x"`, `PASSWORD = getenv("PW", "x")`.
static QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    // A type or a property's accessors may stand between the name and its value: `: &str` or `{ get; set; }`.
    let declaration = r"(?:[ \t]*:[ \t]*[&\w?]+|[ \t]*\{[\w; ]*\})?";
    let operator = r"[ \t]*(?::=|=>|=|:| value=)[ \t]*";
    // The value may be the default of a lookup. This is all that precedes `"x"` in `env.PW ?? "x"`, `env.PW || "x"`,
    // `pw or "x"` and `getenv("PW", "x")`.
    let lookup = r#"(?:[\w.]+[\w.\[\]()"' ]{0,80}?(?:\?\?|\|\|| or |["'],)[ \t]*)?"#;
    // A literal may have a prefix: C#'s `@`, or Python's `b`, `r` or `u`.
    let string = r#"[@bru]?(?:"(?<a>[^"\r\n]+)"|'(?<b>[^'\r\n]+)'|`(?<c>[^`\r\n]+)`)"#;
    Regex::new(&format!("(?-u:{NAME}{declaration}{operator}{lookup}){string}")).ok()
});

/// Matches `export DB_PASSWORD=x`, `password: x` and `password = x` at the end of a line or before a `#` comment, and
/// `<Password>x</Password>`.
static BARE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let operator = r"(?<operator>[ \t]*[:=][ \t]*|>)";
    Regex::new(&format!(r#"(?mR)(?-u:{NAME}{operator})(?<value>[^\s"'`=<]+)[ \t]*(?:$|</| #)"#)).ok()
});

/// Says what a value without quotes can be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextKind {
    /// It may be a variable.
    Code,
    /// It is text, as in a settings file or a shell script.
    Settings,
}

/// Returns where the values are that `text` gives to the names of secrets.
pub(super) fn assigned_secrets(text: &str, text_kind: TextKind) -> Vec<Range<usize>> {
    let mut secrets = quoted_secrets(text);
    secrets.extend(bare_secrets(text, text_kind));
    secrets
}

/// Returns where the secrets are that stand in quotes, as in `"api_key": "x"`.
fn quoted_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let Some(pattern) = QUOTED.as_ref() else { return secrets };
    let mut start = 0;
    while let Some(groups) = pattern.captures_at(text, start) {
        let Some(name) = groups.name("name") else { break };
        // There is a group for each kind of quotes.
        let Some(value) = ["a", "b", "c"].iter().find_map(|group| groups.name(group)) else { break };
        if is_secret(name.as_str(), value.as_str()) {
            secrets.push(value.range());
            start = value.end();
        } else {
            // The value may be the name that counts, as in `key="Secret" value="x"`.
            start = name.end();
        }
    }
    secrets
}

/// Returns where the secrets are that stand without quotes, as in `DB_PASSWORD=x`.
fn bare_secrets(text: &str, text_kind: TextKind) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let Some(pattern) = BARE.as_ref() else { return secrets };
    for groups in pattern.captures_iter(text) {
        let Some(value) = groups.name("value") else { continue };
        let name = &groups["name"];
        let is_text = text_kind == TextKind::Settings || is_text_in_code(name, &groups["operator"], value.as_str());
        if is_text && is_secret(name, value.as_str()) {
            secrets.push(value.range());
        }
    }
    secrets
}

/// Whether a bare value is literal text although it may stand in code: `DB_PASSWORD=sesame` is, but
/// `password = input` names a variable.
fn is_text_in_code(name: &str, operator: &str, value: &str) -> bool {
    // Nobody calls a variable by a long run of random characters.
    if value.len() >= 16 && is_random(value) {
        return true;
    }
    // Code usually has a space before its `=`, or punctuation in the value, as in `password=read(file)`.
    let may_be_expression = operator.starts_with(' ') || value.contains([';', ',', '.', '(', ')', '[', ']']);
    // What is left may still be code, such as the type in `token: AccessToken`. So it counts only under a name that is
    // clearly a secret's, or an environment variable's, as in `DEPLOY_TOKEN=x`.
    !may_be_expression && (names_a_secret(name) || is_upper_case(name))
}

/// Whether `value` is likely a real secret, given the `name` that it is assigned to.
fn is_secret(name: &str, value: &str) -> bool {
    if value.len() < MIN_SECRET_BYTES || is_placeholder(value) {
        return false;
    }
    if names_a_secret(name) {
        return !is_label(value);
    }

    // A name that ends in `token` or `key` is often harmless, as in a lexer or a table. So its value counts only if it
    // is long and looks generated.
    let min_length = match words_of(name).last().map(String::as_str) {
        Some("token") => 8,
        Some("key") => 16,
        _ => return false,
    };
    let is_mixed = has_digit(value) && value.contains(|c: char| c.is_ascii_alphabetic());
    let looks_generated = is_mixed || (value.len() >= 20 && is_random(value));
    value.len() >= min_length && !value.contains(' ') && looks_generated
}

/// Whether `name` can mean nothing but a secret, as `dbPassword` and `DB_PASS` do, and `token` and `pass` do not.
fn names_a_secret(name: &str) -> bool {
    let words = words_of(name);
    let joined = words.concat();
    let ends_in_pass = words.len() > 1 && words.last().is_some_and(|word| word == "pass");
    ends_in_pass || SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending))
}

/// Whether `name` is written as environment variables are.
fn is_upper_case(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Returns a name's words in lower case, without an ending that changes nothing, as in `SECRET_KEY_BASE` and
/// `password2`.
fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = pieces(name).map(str::to_ascii_lowercase).collect();
    while let Some(last) = words.last()
        && (last == "base" || last == "value" || last.starts_with(|c: char| c.is_ascii_digit()))
    {
        words.pop();
    }
    words
}

/// Whether `value` only stands for a secret: a variable (`$TOKEN`, `%TOKEN%`, `$(token)`), a path or URL, a template
/// (`{password}`), or text such as `<yours>`, `****` and our own `[REDACTED:secret]`. A value that begins with `^`, as
/// a regular expression does, is treated like a path.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|rest| rest.starts_with('(') || is_upper_case(rest));
    let is_path = value.contains("://") || value.starts_with(['/', '~', '^']) || value.starts_with("./");
    let is_template = value.contains('{') && value.contains('}');
    is_variable || is_path || is_template || value.starts_with(['<', '[', '*'])
}

/// Whether `value` is the name of a field, header or setting, or a message about one.
///
/// Examples are `user_password`, `X-Api-Key` and `Wrong password`.
fn is_label(value: &str) -> bool {
    if STAND_INS.iter().any(|word| word.eq_ignore_ascii_case(value)) {
        return true;
    }
    let joined = words_of(value).concat();
    let speaks_of_secret = SECRET_ENDINGS.iter().any(|ending| joined.contains(ending));
    // `password1` is a password, and `The password needs 8 characters` is not.
    let is_word_with_digit = has_digit(value) && !value.contains(' ');
    speaks_of_secret && !is_word_with_digit
}
