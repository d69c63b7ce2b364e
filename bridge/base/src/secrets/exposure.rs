//! What a file's name adds to the search for secrets in its text.

use std::borrow::Cow;
use std::ops::Range;

use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::RelPath;

use super::{ASSIGNED, find_secrets, hide};

const SECRET_FILES: &str = ".env .env.* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials \
    *.pem *.key id_rsa id_ecdsa id_ed25519 *.tfvars credentials credentials.json secrets.json secrets.y*ml secrets.toml";
const TEMPLATE_ENDINGS: [&str; 3] = [".example", ".sample", ".template"];

/// The secrets of one file, to tell whether some of its lines may be shown.
pub struct Exposure<'a> {
    holds_only_secrets: bool,
    /// Line by line, since one line of a private key is known for that only in its file.
    lines: Vec<&'a str>,
}

impl<'a> Exposure<'a> {
    /// `texts` are the versions of `path` that an answer draws on.
    pub fn of(path: &RelPath, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut lines = Vec::new();
        for text in texts {
            for (range, _) in find_secrets(text, is_settings(path)) {
                let start = text[..range.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
                lines.extend(text[start..range.end].lines().map(str::trim).filter(|line| !line.is_empty()));
            }
        }
        Self { holds_only_secrets: is_secret_file(path), lines }
    }

    pub fn may_be_in(&self, shown: &str) -> bool {
        self.holds_only_secrets || self.lines.iter().any(|line| shown.contains(line))
    }
}

/// All of the file `path`, with a marker in place of each secret.
pub fn redact_file<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    if !is_secret_file(path) {
        return hide(text, find_secrets(text, is_settings(path)));
    }
    let mut values: Vec<(Range<usize>, &str)> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let name = line.trim_end().trim_end_matches('=').find('=').map_or(0, |at| at + 1);
        let end = line.trim_end().len();
        if name < end {
            values.push((start + name..start + end, ASSIGNED));
        }
        start += line.len();
    }
    hide(text, values)
}

/// Git's diff of several files, with each file's hunks redacted by its name.
pub fn redact_diff(diff: &str) -> String {
    let mut shown = Vec::new();
    for section in diff.split("\ndiff --git ") {
        let (heading, hunks) = section.split_at(section.find("\n@@ ").unwrap_or(section.len()));
        // The heading's first line ends in the file's new path.
        let path = heading.lines().next().and_then(|line| line.rsplit(" b/").next()).unwrap_or_default();
        shown.push(format!("{heading}{}", redact_file(&RelPath::parse(path), hunks)));
    }
    shown.join("\ndiff --git ")
}

/// In a shell script too, a value needs no quotes.
fn is_settings(path: &RelPath) -> bool {
    Grammar::for_path(path).is_none_or(|grammar| grammar.language().projects.assigns_unquoted_text)
}

fn is_secret_file(path: &RelPath) -> bool {
    let name = path.file_name().to_ascii_lowercase();
    let is_template = TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    !is_template && SECRET_FILES.split_whitespace().any(|pattern| crate::wildcard::matches(pattern, &name))
}
