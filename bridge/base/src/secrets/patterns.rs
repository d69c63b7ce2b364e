//! This module finds the secrets that are known by their own shape, such as an issuer's prefix.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::randomness::{is_key_material, is_random};

/// Words that stand for a password in examples.
const STAND_INS: [&str; 7] = ["password", "pass", "pwd", "passwd", "secret", "token", "port"];

/// Of two rules that match at the same place, the earlier names the kind.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(compile_rules);

/// Where a secret is in a text, and its kind: `jwt` for one that is replaced with `[REDACTED:jwt]`.
pub(super) struct Secret {
    pub(super) range: Range<usize>,
    pub(super) kind: &'static str,
}

struct Rule {
    kind: &'static str,
    /// The secret is the pattern's only group or, without one, all of the match.
    pattern: Regex,
    /// A further test of what the pattern has found.
    is_secret: fn(&str) -> bool,
}

/// Returns the secrets in `text`, rule by rule. They may overlap.
pub(super) fn shaped_secrets(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for rule in RULES.iter() {
        for groups in rule.pattern.captures_iter(text) {
            if let Some(found) = groups.get(1).or(groups.get(0))
                && (rule.is_secret)(found.as_str())
            {
                secrets.push(Secret { range: found.range(), kind: rule.kind });
            }
        }
    }
    secrets
}

/// Returns the kinds that [`shaped_secrets`] can name.
pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.kind)
}

fn compile_rules() -> Vec<Rule> {
    // In code, the lines of a key have quotes, commas, plus signs and escapes between them.
    let key_body = r#"([A-Za-z0-9+/]{40,}(?:[\s"'+,.\\]*[A-Za-z0-9+/=]+)*)"#;
    // Up to 120 characters may lie between the `BEGIN` line and the body, such as `Proc-Type: 4,ENCRYPTED`. Only the
    // body is hidden.
    let private_key = format!(r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[\s\w"'+,.:\\/*#-]{{0,120}}?{key_body}"#);
    // A connection string has both a server or user and a password, in either order: `Server=db;Password=x`.
    let server = r"(?:server|host|data source|database|user id|uid|user(?:name)?|accountname|endpoint)";
    let password = r#"(?:password|pwd|accountkey|sharedaccesskey) ?= ?((?u:[^;"'\s\\]+))"#;

    let rules = [
        rule("private-key", &private_key, |_| true),
        issued("aws-access-key", r"A[KS]IA[A-Z0-9]{16}\b"),
        issued("github-token", r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{22,}"),
        issued("gitlab-token", r"glpat-[\w-]{20,}"),
        issued("google-api-key", r"AIza[\w-]{35}"),
        issued("slack-token", r"xox[abprs]-[0-9][A-Za-z0-9-]{10,}"),
        rule("slack-token", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})", |_| true),
        issued("stripe-key", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}"),
        issued("jwt", r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
        // These are the prefixes of npm, Hugging Face, NuGet, PyPI, OpenAI and SendGrid. Ordinary names can begin the
        // same way, as `npm_config_...` does, so the text has to look random too.
        rule("api-token", r"\b(?:npm_|hf_|oy2|pypi-|sk-|SG\.)[\w.-]{32,}", is_random),
        rule("api-token", r"\b(?:Bearer|Basic) ([\w+/=.~-]{16,})", is_random),
        // The password in a URL, as in `postgres://admin:x@db`.
        rule("password", r#"://[\w.%-]*:((?u:[^\s/@"']{3,}))@[\w\[]"#, is_literal),
        rule("password", &format!(r"(?i)\b{server} ?=(?u:[^\r\n]*?); ?{password}"), is_literal),
        rule("password", &format!(r"(?i)\b{password}; ?{server} ?="), is_literal),
        // A line from the middle of a key, alone or in a diff. Base64 is wrapped at 64 characters in PEM and at 76 in MIME.
        rule("private-key", r"(?mR)^[ +-]?([A-Za-z0-9+/]{64,76})$", is_key_material),
        // A string literal that is nothing but random Base64, as in `Sign("...")`.
        rule("random-text", r#"["'`]([\w+/-]{32,128}={0,2})["'`]"#, is_key_material),
    ];
    rules.into_iter().flatten().collect()
}

/// Compiles one rule. Classes such as `\w` match ASCII only, except inside `(?u:...)`.
fn rule(kind: &'static str, pattern: &str, is_secret: fn(&str) -> bool) -> Option<Rule> {
    let pattern = RegexBuilder::new(pattern).unicode(false).build().ok()?;
    Some(Rule { kind, pattern, is_secret })
}

/// Makes the rule for a token whose issuer gives it a shape that nothing else has.
fn issued(kind: &'static str, pattern: &str) -> Option<Rule> {
    rule(kind, &format!(r"\b(?:{pattern})"), |_| true)
}

/// Whether `text` is a real password, and not a placeholder such as `$PASSWORD`, `{0}` or the word `password`.
fn is_literal(text: &str) -> bool {
    !text.starts_with(['$', '%', '<', '{', '*', '[', '#', '(', '@'])
        && !text.contains(['{', '}'])
        && !STAND_INS.iter().any(|word| word.eq_ignore_ascii_case(text))
}
