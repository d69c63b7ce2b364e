//! This module finds and hides secrets in a text whose file is known.
//!
//! The file's name tells whether every value in it is a secret, as in `.env`, and whether it is code or settings.

use std::borrow::Cow;
use std::sync::LazyLock;

use globset::GlobSet;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::RelPath;

use super::assignments::{ASSIGNED, TextKind};
use super::patterns::Secret;
use super::redaction::{find_secrets, hide};
use crate::wildcard;

/// Every value in a file of such a name counts as a secret.
#[rustfmt::skip]
const SECRET_FILES: &[&str] = &[
    ".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
    "*.pem", "*.key", "id_rsa", "id_ecdsa", "id_ed25519",
    "*.tfvars", "credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml",
];
/// A file such as `.env.example` shows what to fill in, and is treated as any other.
const TEMPLATE_ENDINGS: [&str; 3] = [".example", ".sample", ".template"];
const NEXT_FILE_IN_DIFF: &str = "\ndiff --git ";

/// The secrets of one file, to tell whether some of its lines may be shown.
pub struct Exposure<'a> {
    holds_only_secrets: bool,
    /// The lines that hold secrets, each up to where its secret ends. A secret of several lines is kept line by line,
    /// since an answer may show one line from the middle of a private key, which alone would not be recognized.
    lines: Vec<&'a str>,
}

impl<'a> Exposure<'a> {
    /// Finds the secrets in `texts`, which are the versions of `path` that an answer draws on.
    pub fn of(path: &RelPath, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut lines = Vec::new();
        for text in texts {
            for Secret { range, .. } in find_secrets(text, text_kind(path)) {
                let line_start = text[..range.start].rfind(['\n', '\r']).map_or(0, |line_end| line_end + 1);
                lines.extend(text[line_start..range.end].lines().map(str::trim).filter(|line| !line.is_empty()));
            }
        }
        Self { holds_only_secrets: is_secret_file(path), lines }
    }

    /// Whether `shown`, which is taken from the file, may hold one of its secrets.
    pub fn may_be_in(&self, shown: &str) -> bool {
        self.holds_only_secrets || self.lines.iter().any(|line| shown.contains(line))
    }
}

/// Returns `text`, which is from the file `path`, with `[REDACTED:kind]` in place of each secret.
pub fn redact_file<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    let secrets = if is_secret_file(path) { every_value(text) } else { find_secrets(text, text_kind(path)) };
    hide(text, secrets)
}

/// Returns git's diff of several files, with each file's hunks redacted as its name requires.
pub fn redact_diff(diff: &str) -> String {
    let mut sections = Vec::new();
    for section in diff.split(NEXT_FILE_IN_DIFF) {
        let (heading, hunks) = section.split_at(section.find("\n@@ ").unwrap_or(section.len()));
        // The heading's first line reads `a/OLD b/NEW`. Git puts a path with unusual characters in quotes.
        let paths = heading.lines().next().unwrap_or_default().replace('"', "");
        let (old, new) = paths.rsplit_once(" b/").unwrap_or_default();
        let old = RelPath::parse(old);
        // If `.env` is renamed to `notes.txt`, the hunks still show its old lines. So either name makes them secret.
        let path = if is_secret_file(&old) { old } else { RelPath::parse(new) };
        sections.push(format!("{heading}{}", redact_file(&path, hunks)));
    }
    sections.join(NEXT_FILE_IN_DIFF)
}

/// Returns the value of each `name=value` line, and all of any other line.
fn every_value(text: &str) -> Vec<Secret> {
    let mut values = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        // An `=` at the end is the padding of Base64, and what stands before it is no name.
        let value_start = content.trim_end_matches('=').find('=').map_or(0, |equals| equals + 1);
        if value_start < content.len() {
            values.push(Secret { range: line_start + value_start..line_start + content.len(), kind: ASSIGNED });
        }
        line_start += line.len();
    }
    values
}

/// Says how to read a value without quotes in the file `path`. A file of no known language counts as settings.
fn text_kind(path: &RelPath) -> TextKind {
    match Grammar::for_path(path) {
        Some(grammar) if !grammar.language().projects.assigns_unquoted_text => TextKind::Code,
        _ => TextKind::Settings,
    }
}

fn is_secret_file(path: &RelPath) -> bool {
    static PATTERNS: LazyLock<GlobSet> = LazyLock::new(|| wildcard::any_of(SECRET_FILES));
    let name = path.file_name().to_ascii_lowercase();
    let is_template = TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    !is_template && PATTERNS.is_match(&name)
}
