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
    /// Tells the server from another program of the same name.
    pub requires: Option<Requirement>,
    /// What to tell someone who lacks it.
    pub install: String,
    /// How symbridge installs it by itself, if it can.
    pub package: Option<Package>,
    /// Here, in `env` and in options and settings, `{state}` stands for a folder that is private to
    /// one run, and `{cache}` for one that all runs on the project share, which the server must lock.
    /// `{first_source}` is the URI of one of the project's source files.
    pub args: Vec<String>,
    /// Arguments with which it prints its version and exits.
    pub version_args: Vec<String>,
    /// Set unless the user has set them.
    pub env: BTreeMap<String, String>,
    pub initialization_options: Value,
    /// Answers to `workspace/configuration`, by section.
    pub settings: Value,
    /// It never asks for its settings, and has to be sent them.
    pub pushes_settings: bool,
    pub dialect: Dialect,
    /// The extensions of files that it compiles besides the language's own sources.
    pub also_reads: Vec<String>,
    /// It answers only about files that were opened.
    pub needs_open: bool,
    /// It takes a file's text from `didChange` only, and keeps it after `didClose`.
    pub ignores_opened_text: bool,
    /// What depends on a file is brought up to date by `didChange`, not by opening it with another text.
    pub needs_change: bool,
    /// What depends on a changed file is brought up to date only when that file is saved.
    pub needs_save: bool,
    /// It keeps what it has compiled until that file's own text changes, so after any change all
    /// files are taken from it and given back.
    pub ignores_dependents: bool,
    /// Its references are all places with the name, whatever they mean. Only its definitions count.
    pub matches_references_by_name: bool,
    /// Where it does not know a receiver's type, it gives several methods of that name as the definition.
    pub guesses_methods: bool,
    /// It looks for its project only once a file is opened.
    pub loads_on_open: bool,
    pub barrier: Option<Barrier>,
    /// `initialize` takes as long as loading does.
    pub loads_in_initialize: bool,
    /// If none means `ready`, the server holds requests back by itself until it can answer them.
    pub signals: Vec<Signal>,
    pub diagnostics: Diagnostics,
}

/// How to get diagnostics that are known to be for one text, and what they are worth.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diagnostics {
    pub by: Channel,
    /// For results that name no version: code to put after the text, whose error names `{mark}`.
    pub probe: Option<String>,
    /// The sources to pull when analyzers are not wanted; by default all.
    pub compiler_sources: Vec<String>,
    /// A further source to pull then, of which only the errors that would fail a build count.
    pub build_errors_source: Option<String>,
    /// It runs source generators, but drops the errors that they report.
    pub drops_generator_errors: bool,
    /// Part of the error with which it answers for a file that is in no build.
    pub stray_error: Option<String>,
    /// Whether it runs the project's analyzers or linters too.
    pub has_analyzers: bool,
    /// Other files can use one that is open and not on disk.
    pub sees_unsaved_files: bool,
    /// Why finding no error proves nothing, if so.
    pub caveat: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    #[default]
    Pull,
    Push,
    /// tsserver's own requests, which typescript-language-server passes on.
    Tsserver,
    /// OmniSharp's `o#/codecheck`.
    Codecheck,
    None,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// The program belongs to this npm package, at this major version or a later one.
    Npm { package: String, major: u32 },
    /// rustup puts a proxy on `PATH` whether or not any toolchain has the program.
    RustupComponent,
}

/// A request that is answered only when the server has taken in every file opened before it.
/// Until then the server counts as loading.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    pub method: String,
    /// Part of the error with which the server gives up waiting.
    pub ask_again_on: String,
}

/// Pinned to versions that are known to work together.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Package {
    Npm(Vec<String>),
    /// `sdk` is the oldest major version of the .NET SDK that can install and run it.
    DotnetTool {
        name: String,
        version: String,
        sdk: u32,
    },
}

/// What data cannot say about a server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Standard,
    /// Our own C# server, whose program is `dotnet`.
    BuiltIn,
    Roslyn,
    CsharpLs,
    Omnisharp,
    Clangd,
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
        include_str!("../catalog/rust.toml"),
        include_str!("../catalog/go.toml"),
        include_str!("../catalog/java.toml"),
        include_str!("../catalog/kotlin.toml"),
        include_str!("../catalog/cpp.toml"),
        include_str!("../catalog/ruby.toml"),
        include_str!("../catalog/php.toml"),
        include_str!("../catalog/bash.toml"),
        include_str!("../catalog/dart.toml"),
        include_str!("../catalog/elixir.toml"),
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

impl ServerSpec {
    /// Writes `value` wherever `placeholder` stands. Returns whether it stood anywhere.
    pub(crate) fn fill_in(&mut self, placeholder: &str, value: &str) -> bool {
        let mut texts: Vec<&mut String> = self.args.iter_mut().chain(self.env.values_mut()).collect();
        collect_texts(&mut self.initialization_options, &mut texts);
        collect_texts(&mut self.settings, &mut texts);
        texts.retain(|text| text.contains(placeholder));
        texts.iter_mut().for_each(|text| **text = text.replace(placeholder, value));
        !texts.is_empty()
    }
}

fn collect_texts<'a>(value: &'a mut Value, texts: &mut Vec<&'a mut String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter_mut().for_each(|item| collect_texts(item, texts)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| collect_texts(entry, texts)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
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
    fn every_grammar_has_a_language_and_no_spelling_has_two() {
        for grammar in symbridge_cache::syntax::Grammar::all().filter(|grammar| grammar.can_parse()) {
            assert!(language(grammar.language_name()).is_some_and(|it| !it.servers.is_empty()), "{}", grammar.name());
        }
        for owner in languages() {
            owner.aliases.iter().for_each(|alias| assert_eq!(language(alias).map(|it| &it.name), Some(&owner.name)));
        }
    }

    #[test]
    fn folders_are_filled_in_at_any_depth() {
        let mut spec = ServerSpec {
            args: vec!["{state}/data".into()],
            env: [("LOGS".into(), "{state}".into())].into(),
            initialization_options: serde_json::json!({ "index": { "paths": ["{state}", 1] } }),
            ..ServerSpec::default()
        };
        assert!(spec.fill_in("{state}", "/run") && !spec.fill_in("{cache}", "/kept"));
        assert_eq!([&spec.args[0], &spec.env["LOGS"]], ["/run/data", "/run"]);
        assert_eq!(spec.initialization_options["index"]["paths"][0], "/run");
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
