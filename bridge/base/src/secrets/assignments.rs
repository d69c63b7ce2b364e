//! Secrets that are known by the name that they are given to, in code and in settings alike.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::words::pieces;

use super::is_random;

/// Any value of a name that ends in one of these is a secret, even a plain word.
const SECRET_ENDINGS: &str = "password passwd passphrase pwd secret apikey accesskey secretkey privatekey signingkey \
    accountkey authkey licensekey encryptionkey";
/// What stands in a secret's place in schemas, forms and examples.
const STAND_INS: &str = "str string text true false null none nil yes no required optional invalid hidden masked";

const NAME: &str = r#"(?<name>[\w.-]*(?i:pass|pwd|secret|token|key)[\w.-]*)["'\]]{0,2}"#;

/// `Password { get; set; } = "x"`, `"api_key": "x"`, `key="Secret" value="x"`, `PASSWORD = getenv("PW", "x")`.
static QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let declaration = r"(?:[ \t]*:[ \t]*[&\w?]+|[ \t]*\{[\w; ]*\})?";
    let operator = r"[ \t]*(?::=|=>|=|:| value=)[ \t]*";
    let lookup = r#"(?:[\w.]+[\w.\[\]()"' ]{0,80}?(?:\?\?|\|\|| or |["'],)[ \t]*)?"#;
    let string = r#"[@bru]?(?:"(?<a>[^"\r\n]+)"|'(?<b>[^'\r\n]+)'|`(?<c>[^`\r\n]+)`)"#;
    Regex::new(&format!("(?-u:{NAME}{declaration}{operator}{lookup}){string}")).ok()
});

/// `export DB_PASSWORD=x`, `password: x` and `password = x` at the end of a line, and `<Password>x<`.
static BARE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let operator = r"(?<operator>[ \t]*[:=][ \t]*|>)";
    Regex::new(&format!(r#"(?mR)(?-u:{NAME}{operator})(?<value>[^\s"'`=<]+)[ \t]*(?:$|</| #)"#)).ok()
});

/// `is_settings` says that `text` is no code, so that a value without quotes cannot be a variable.
pub(super) fn assigned_secrets(text: &str, is_settings: bool) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut start = 0;
    while let Some(groups) = QUOTED.as_ref().and_then(|pattern| pattern.captures_at(text, start)) {
        let value = ["a", "b", "c"].iter().find_map(|quote| groups.name(quote));
        let Some((name, value)) = groups.name("name").zip(value) else { break };
        if is_secret(name.as_str(), value.as_str()) {
            secrets.push(value.range());
            start = value.end();
        } else {
            // The value may be the name that counts, as in `key="Secret" value="x"`.
            start = name.end();
        }
    }
    for groups in BARE.iter().flat_map(|pattern| pattern.captures_iter(text)) {
        let Some(value) = groups.name("value") else { continue };
        let may_be_code = groups["operator"].starts_with(' ') || value.as_str().contains(|c| ";,.()[]".contains(c));
        let is_value = is_settings || !may_be_code && (is_strong(&groups["name"]) || is_constant(&groups["name"]));
        if (is_value || is_random(value.as_str()) && value.len() >= 16) && is_secret(&groups["name"], value.as_str()) {
            secrets.push(value.range());
        }
    }
    secrets
}

fn is_secret(name: &str, value: &str) -> bool {
    if value.len() < 4 || is_placeholder(value) {
        return false;
    }
    if is_strong(name) {
        return !is_label(value);
    }
    // Lexers have tokens and tables have keys, so there the value has to look the part.
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_word = !value.contains(' ') && (is_mixed || value.len() >= 20 && is_random(value));
    match words_of(name).last().map(String::as_str) {
        Some("token") => is_word && value.len() >= 8,
        Some("key") => is_word && value.len() >= 16,
        _ => false,
    }
}

fn is_strong(name: &str) -> bool {
    let words = words_of(name);
    let joined = words.concat();
    let is_pass = words.len() > 1 && words.last().is_some_and(|it| it == "pass");
    is_pass || SECRET_ENDINGS.split_whitespace().any(|ending| joined.ends_with(ending))
}

/// As environment variables are named.
fn is_constant(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// In lower case, and without an ending that changes nothing, as in `SECRET_KEY_BASE` and `password2`.
fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = pieces(name).map(str::to_ascii_lowercase).collect();
    while words.last().is_some_and(|it| it == "base" || it == "value" || it.starts_with(|c: char| c.is_ascii_digit())) {
        words.pop();
    }
    words
}

/// A hole that is filled in later, a path, or a marker.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|rest| rest.starts_with('(') || is_constant(rest));
    let is_path = value.contains("://") || value.starts_with(['/', '~', '^']) || value.starts_with("./");
    is_variable || is_path || value.starts_with(['<', '[', '*']) || value.contains('{') && value.contains('}')
}

/// The name of a field, header or setting, or a message about one: `user_password`, `X-Api-Key`, `Wrong password`.
fn is_label(value: &str) -> bool {
    let words = words_of(value);
    let speaks_of_secret = SECRET_ENDINGS.split_whitespace().any(|ending| words.concat().contains(ending));
    let has_digit = value.contains(|c: char| c.is_ascii_digit()) && !value.contains(' ');
    let is_stand_in = STAND_INS.split_whitespace().any(|it| it.eq_ignore_ascii_case(value));
    is_stand_in || speaks_of_secret && !has_digit
}
