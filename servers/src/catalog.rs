//! Languages and their servers as data, one file each in `catalog/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub name: String,
    pub title: String,
    /// Other spellings that settings may use, in lower case.
    pub aliases: Vec<String>,
    /// Names of files, with at most one `*`, that a server reads once at its start. No server
    /// says when it has taken in a change to one, so a change restarts it.
    pub restart_on: Vec<String>,
    /// Whether its compiler also ends lines at U+2028 and U+2029, and for C# at U+0085.
    pub has_unicode_line_breaks: bool,
    /// Best first.
    pub servers: Vec<ServerSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSpec {
    pub name: String,
    /// The executable's names.
    pub programs: Vec<String>,
    /// What to tell someone who lacks it.
    pub install: String,
    /// How symbridge installs it by itself, if it can.
    pub package: Option<Package>,
    /// `{state}` stands for a folder that is private to one run.
    pub args: Vec<String>,
    /// Arguments with which it prints its version and exits.
    pub version_args: Vec<String>,
    /// Set unless the user has set them.
    pub env: BTreeMap<String, String>,
    pub initialization_options: Value,
    /// Answers to `workspace/configuration`, by section.
    pub settings: Value,
    pub dialect: Dialect,
    /// It answers only about files that were opened.
    pub needs_open: bool,
    /// `initialize` takes as long as loading does.
    pub loads_in_initialize: bool,
    /// If none means `ready`, the server holds requests back by itself until it can answer them.
    pub signals: Vec<Signal>,
}

/// Pinned to versions that are known to work together.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Package {
    Npm(Vec<String>),
    DotnetTool { name: String, version: String },
}

/// What data cannot say about a server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Standard,
    Roslyn,
    CsharpLs,
    Omnisharp,
}

/// A notification that says something about loading.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    pub method: String,
    /// Texts that its parameters must all hold, when written as compact JSON.
    #[serde(default)]
    pub holds: Vec<String>,
    pub means: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Ready,
    Loading,
    Failed,
    Warning,
    ProjectLoaded,
}

pub fn languages() -> &'static [Language] {
    const FILES: &[&str] = &[
        include_str!("../catalog/csharp.toml"),
        include_str!("../catalog/typescript.toml"),
        include_str!("../catalog/python.toml"),
    ];
    static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
        FILES.iter().map(|file| toml::from_str(file).expect("the built-in catalogue is valid")).collect()
    });
    &LANGUAGES
}

/// Finds a language by any of its spellings, in any case.
pub fn language(spelling: &str) -> Option<&'static Language> {
    let spelling = spelling.trim().to_lowercase();
    languages().iter().find(|language| language.name == spelling || language.aliases.contains(&spelling))
}

impl Language {
    pub fn restarts_on(&self, file_name: &str) -> bool {
        let file_name = file_name.to_ascii_lowercase();
        self.restart_on.iter().map(|pattern| pattern.to_ascii_lowercase()).any(|pattern| {
            match pattern.split_once('*') {
                Some((start, end)) => file_name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
                None => pattern == file_name,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_server_can_be_found_and_installed() {
        for server in languages().iter().flat_map(|language| &language.servers) {
            assert!(!server.programs.is_empty() && !server.install.is_empty(), "{}", server.name);
        }
    }

    #[test]
    fn languages_are_found_as_people_spell_them() {
        let name = |spelling| language(spelling).map(|it| it.name.as_str());
        assert_eq!(
            [name("C#"), name(" CSharp"), name("JavaScript"), name("cobol")],
            [Some("csharp"), Some("csharp"), Some("typescript"), None]
        );
    }

    #[test]
    fn project_files_restart_their_server() {
        let restarts = |name, file| language(name).unwrap().restarts_on(file);
        assert!(restarts("csharp", "NuGet.Config") && restarts("typescript", "tsconfig.base.json"));
        assert!(!restarts("csharp", "App.cs") && !restarts("typescript", "data.json"));
    }
}
