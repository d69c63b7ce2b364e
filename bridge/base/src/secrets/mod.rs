//! Finds credentials, so that an answer shows none that were not asked for.

mod assignments;
mod exposure;

pub use exposure::{Exposure, redact_diff, redact_file};

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, Once};

use regex::{Regex, RegexBuilder};

const MARKER_START: &str = "[REDACTED:";
/// What stands for a whole line that may hold a secret.
pub const HIDDEN_LINE: &str = "[REDACTED:secret]";
const ASSIGNED: &str = "secret";

/// The secret is the pattern's only group, or without one all of the match.
struct Rule {
    kind: &'static str,
    pattern: Regex,
    is_secret: fn(&str) -> bool,
}

/// Of two that overlap, the earlier names the kind.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |kind, pattern: &str, is_secret| {
        let pattern = RegexBuilder::new(pattern).unicode(false).build().ok()?;
        Some(Rule { kind, pattern, is_secret })
    };
    let issued = |kind, pattern: &str| rule(kind, &format!(r"\b(?:{pattern})"), |_| true);
    let key_body = r#"([A-Za-z0-9+/]{40,}(?:[\s"'+,.\\]*[A-Za-z0-9+/=]+)*)"#;
    let server = r"(?:server|host|data source|database|user id|uid|user(?:name)?|accountname|endpoint)";
    let setting = r#"(?:password|pwd|accountkey|sharedaccesskey) ?= ?((?u:[^;"'\s\\]+))"#;
    let rules = [
        rule(
            "private-key",
            &format!(r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[\s\w"'+,.:\\/*#-]{{0,120}}?{key_body}"#),
            |_| true,
        ),
        issued("aws-access-key", r"A[KS]IA[A-Z0-9]{16}\b"),
        issued("github-token", r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{22,}"),
        issued("gitlab-token", r"glpat-[\w-]{20,}"),
        issued("google-api-key", r"AIza[\w-]{35}"),
        issued("slack-token", r"xox[abprs]-[0-9][A-Za-z0-9-]{10,}"),
        rule("slack-token", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})", |_| true),
        issued("stripe-key", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}"),
        issued("jwt", r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
        rule("api-token", r"\b(?:npm_|hf_|oy2|pypi-|sk-|SG\.)[\w.-]{32,}", is_random),
        rule("api-token", r"\b(?:Bearer|Basic) ([\w+/=.~-]{16,})", is_random),
        rule("password", r#"://[\w.%-]*:((?u:[^\s/@"']{3,}))@[\w\[]"#, is_literal),
        rule("password", &format!(r"(?i)\b{server} ?=(?u:[^\r\n]*?); ?{setting}"), is_literal),
        rule("password", &format!(r"(?i)\b{setting}; ?{server} ?="), is_literal),
        // From the middle of a key, alone on a line or in a diff.
        rule("private-key", r"(?mR)^[ +-]?([A-Za-z0-9+/]{64,76})$", |text| is_random(text) && entropy(text) >= 4.5),
        rule("random-text", r#"["'`]([\w+/-]{32,128}={0,2})["'`]"#, |text| is_random(text) && entropy(text) >= 4.5),
    ];
    rules.into_iter().flatten().collect()
});

/// Compiles the patterns on another thread, so that the first answer does not wait for that.
pub fn prepare() {
    static BEGUN: Once = Once::new();
    BEGUN.call_once(|| drop(tokio::task::spawn_blocking(|| find_secrets("", false))));
}

/// Where the secrets in `text` are, in order, and of what kind.
fn find_secrets(text: &str, is_settings: bool) -> Vec<(Range<usize>, &'static str)> {
    let mut found = Vec::new();
    for rule in RULES.iter() {
        let secrets = rule.pattern.captures_iter(text).filter_map(|it| it.get(1).or(it.get(0)));
        found.extend(secrets.filter(|it| (rule.is_secret)(it.as_str())).map(|it| (it.range(), rule.kind)));
    }
    found.extend(assignments::assigned_secrets(text, is_settings).into_iter().map(|range| (range, ASSIGNED)));
    found.sort_by_key(|(range, _)| range.start);
    found
}

/// `text` with a marker in place of each secret. It has as many lines as before.
pub fn redact(text: &str) -> Cow<'_, str> {
    hide(text, find_secrets(text, false))
}

fn hide<'a>(text: &'a str, found: Vec<(Range<usize>, &str)>) -> Cow<'a, str> {
    if found.is_empty() {
        return text.into();
    }
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for (range, kind) in found {
        if range.start >= done {
            shown.extend([&text[done..range.start], MARKER_START, kind, "]"]);
        }
        let hidden = text.get(range.start.max(done)..range.end).unwrap_or_default();
        shown.extend(hidden.matches(['\r', '\n']));
        done = done.max(range.end);
    }
    (shown + &text[done..]).into()
}

/// How many markers `text` holds.
pub fn count_markers(text: &str) -> usize {
    let kinds = || RULES.iter().map(|rule| rule.kind).chain([ASSIGNED]);
    let is_marker = |rest: &&str| kinds().any(|kind| rest.strip_prefix(kind).is_some_and(|it| it.starts_with(']')));
    text.split(MARKER_START).skip(1).filter(is_marker).count()
}

/// Not a hole for a value that is filled in later, nor a word that stands for one.
fn is_literal(text: &str) -> bool {
    const STAND_INS: [&str; 7] = ["password", "pass", "pwd", "passwd", "secret", "token", "port"];
    !text.starts_with(['$', '%', '<', '{', '*', '[', '#', '(', '@'])
        && !text.contains(['{', '}'])
        && !STAND_INS.iter().any(|it| it.eq_ignore_ascii_case(text))
}

/// Names, paths and alphabets stay in one class of characters for long. Random text does not.
fn is_random(text: &str) -> bool {
    let class = |byte: u8| [byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit()];
    let bytes: Vec<u8> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let begins_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let changes = bytes.windows(2).filter(|pair| class(pair[0]) != class(pair[1]) && !begins_word(pair)).count();
    changes * 100 >= bytes.len() * 28 && !text.starts_with("sha")
}

/// In bits a character.
fn entropy(text: &str) -> f64 {
    let mut counts = [0_u32; 256];
    text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count) / text.len() as f64);
    -shares.map(|share| share * share.log2()).sum::<f64>()
}

#[cfg(test)]
mod tests;
