//! Whether lines that an answer shows only for their surroundings may hold a secret. They can be left out
//! at little cost, and a password can read like any word, so here a telling name is enough.

use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use wildmatch::WildMatch;

use super::{SECRET_NAME, find_secrets, is_literal};

const SECRET_FILES: &str = ".env .env.* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials \
    *.pem *.key id_rsa id_ecdsa id_ed25519 *.tfvars credentials credentials.json secrets.json secrets.y*ml secrets.toml";
const TEMPLATE_ENDINGS: [&str; 3] = [".example", ".sample", ".template"];
/// A shorter piece of a secret may stand elsewhere by chance.
const TELLING_LENGTH: usize = 8;

/// A name such as `DB_PASSWORD`, and then in groups an opening quote, if any, and the value.
static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let operator = r#"["'\]]{0,2} *(?::=|=>|=|:|>| value=)"#;
    Regex::new(&format!(r#"(?i-u:{SECRET_NAME}|[_.-]pass){operator} *(["'`]?)([^\s"'`=][^\s"'`]*)"#)).ok()
});

/// What a file's name, and its text, say about where its secrets are.
pub(crate) struct Exposure<'a> {
    holds_only_secrets: bool,
    /// In code only a string is a secret, and in settings any value.
    is_code: bool,
    /// One line from the middle of a private key is known for that only in its file.
    secret_lines: Vec<&'a str>,
}

impl<'a> Exposure<'a> {
    /// `texts` are the versions of `path` that an answer draws on.
    pub(crate) fn of(index: &Index, path: &RelPath, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut secret_lines = Vec::new();
        for text in texts {
            for (range, _) in find_secrets(text) {
                secret_lines.extend(text[range].lines().filter(|line| line.len() >= TELLING_LENGTH));
            }
        }
        let is_code = index.grammar_of(path).is_some_and(|grammar| grammar.language() != "bash");
        Self { holds_only_secrets: is_secret_file(path.file_name()), is_code, secret_lines }
    }

    pub(crate) fn may_be_in(&self, shown: &str) -> bool {
        self.holds_only_secrets
            || self.sets_secret(shown)
            || !find_secrets(shown).is_empty()
            || self.secret_lines.iter().any(|line| shown.contains(line))
    }

    fn sets_secret(&self, text: &str) -> bool {
        let mut assignments = ASSIGNMENT.iter().flat_map(|pattern| pattern.captures_iter(text));
        assignments.any(|groups| {
            let is_quoted = !groups[1].is_empty();
            (is_quoted || !self.is_code) && is_literal(&groups[2])
        })
    }
}

fn is_secret_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_template = TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    !is_template && SECRET_FILES.split_whitespace().any(|pattern| WildMatch::new(pattern).matches(&name))
}
