//! This module reads a project's settings file. Unknown keys are ignored, since other tools share the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use serde_json::Value;
use symbridge_cache::text::{ContentHash, Encoding, Source};
use symbridge_servers::catalog;

use super::yaml::{self, Fault, Node};
use crate::error::{Result, did_you_mean};

const OWN_FILE: &str = ".symbridge/project.yml";
/// The first of these that exists is read. The second is the file of Serena, another MCP server, so that a project
/// which was set up for that works as it is.
pub const SETTINGS_FILES: [&str; 2] = [OWN_FILE, ".serena/project.yml"];

#[derive(Debug, Default)]
pub struct ProjectSettings {
    /// The file that they were read from. Without one, all are the defaults.
    pub file: Option<PathBuf>,
    hash: Option<ContentHash>,
    /// The languages whose servers may start. If it is empty, all may.
    pub languages: Vec<String>,
    /// The settings of each language's server, by the language's name.
    pub servers: BTreeMap<String, ServerSettings>,
    /// The solutions or projects to load.
    pub solutions: Vec<String>,
    /// The assemblies and NuGet packages whose analyzers run beside the C# projects' own.
    pub analyzers: Vec<String>,
    /// Patterns in the syntax of `.gitignore`.
    pub ignored_paths: Vec<String>,
    pub encoding: Encoding,
    pub is_read_only: bool,
    /// A shell command that matches one of these is refused.
    pub denied_commands: Vec<Regex>,
    /// What was understood but cannot be honoured.
    pub warnings: Vec<String>,
}

/// One entry of `ls_specific_settings`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerSettings {
    pub server_path: Option<String>,
    /// Which of the language's known servers to use, or which one `server_path` is.
    pub server: Option<String>,
    /// These replace the catalogue's arguments.
    pub args: Option<Vec<String>>,
    /// The extensions of the source files, for a language that is not built in.
    pub extensions: Vec<String>,
    pub initialization_options: Value,
    pub settings: Value,
    /// The notifications by which the server tells how far it has loaded, as in the catalogue.
    pub signals: Option<Vec<catalog::Signal>>,
}

impl ProjectSettings {
    /// Reads the settings of the project at `root`. It returns `known` itself if the file has not changed since.
    pub fn load(root: &Path, known: Option<Arc<Self>>) -> Result<Arc<Self>> {
        let Some((file, source)) = read_first_file(root)? else {
            // There is no file, so the defaults apply. `known` is those defaults if it had no file either.
            return Ok(known.filter(|known| known.file.is_none()).unwrap_or_default());
        };
        if let Some(known) = known
            && known.hash == Some(source.hash())
            && known.file.as_ref() == Some(&file)
        {
            return Ok(known);
        }

        let mut settings = Self::parse(source.text()).map_err(|problem| yaml::invalid(&file, &problem))?;
        // Serena writes `encoding: utf-8` into every project's file, so there it says nothing about the sources.
        if !file.ends_with(OWN_FILE) && settings.encoding.name() == Some("UTF-8") {
            settings.encoding = Encoding::default();
        }
        settings.hash = Some(source.hash());
        settings.file = Some(file);
        Ok(Arc::new(settings))
    }

    /// Whether the server of `language` may start.
    pub fn enables(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|enabled| enabled == language)
    }

    /// Returns the extensions that the settings give to servers, which the index has to treat as sources. It reads
    /// such a file as `Grammar::PLAIN`, without an outline, unless it has a grammar for it.
    pub fn plain_extensions(&self) -> Vec<String> {
        self.servers.values().flat_map(|server| server.extensions.clone()).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        yaml::interpret(text, Self::read)
    }

    /// Reads the settings from the file's top node. Where `get` has several keys, they are spellings of one setting.
    fn read(top: &Node<'_>) -> Result<Self, Fault> {
        top.check_version()?;
        let csharp = top.get(&["csharp"])?;
        let mut settings = Self {
            solutions: csharp.get(&["scope"])?.get(&["solutions", "solution"])?.list()?,
            analyzers: csharp.get(&["analyzers"])?.list()?,
            ignored_paths: top.get(&["ignored_paths", "exclude_patterns"])?.list()?,
            is_read_only: top.get(&["read_only"])?.switch()?,
            denied_commands: read_patterns(&top.get(&["shell_command_deny_patterns"])?)?,
            encoding: read_encoding(&top.get(&["encoding"])?)?,
            ..Self::default()
        };

        let servers = top.get(&["ls_specific_settings"])?;
        for name in servers.names()? {
            settings.servers.insert(language_name(name), ServerSettings::read(&servers.get(&[name])?)?);
        }

        let mut entries = top.get(&["languages", "language_servers", "language", "main_language"])?.list()?;
        entries.extend(top.get(&["additional_languages"])?.list()?);
        // One entry may name several languages, as in `languages: csharp, python`.
        for spelling in entries.iter().flat_map(|entry| entry.split(',')) {
            settings.add_language(language_name(spelling));
        }
        Ok(settings)
    }

    /// Enables a language, with a warning if no server is known for it. `self.servers` must have been filled first,
    /// since an entry there can add a language.
    fn add_language(&mut self, name: String) {
        if catalog::language(&name).is_none() && !self.servers.contains_key(&name) {
            let hint = did_you_mean(&name, catalog::languages().iter().map(|language| language.name.as_str()));
            self.warnings.push(format!("no server is known for the language {name:?} in the settings.{hint}"));
        }
        self.languages.push(name);
    }
}

impl ServerSettings {
    fn read(node: &Node<'_>) -> Result<Self, Fault> {
        let args = node.get(&["args"])?;
        let extensions = node.get(&["extensions"])?.list()?;
        let signals = node.get(&["signals"])?;
        Ok(Self {
            signals: serde_json::from_value(signals.value.clone())
                .map_err(|error| signals.fault(&format!("must list `method`, `holds` and `means`: {error}")))?,
            server_path: node.get(&["server_path", "ls_path"])?.text()?,
            server: node.get(&["server"])?.text()?,
            // An empty list takes the catalogue's arguments away, and a missing one does not.
            args: if args.value.is_null() { None } else { Some(args.list()?) },
            // People write `lua`, `.lua` or `*.lua`.
            extensions: extensions.iter().map(|written| written.trim_start_matches(['*', '.']).to_owned()).collect(),
            initialization_options: node.get(&["initialization_options"])?.value.clone(),
            settings: node.get(&["settings"])?.value.clone(),
        })
    }
}

/// Returns the path and text of the first of [`SETTINGS_FILES`] that exists.
fn read_first_file(root: &Path) -> Result<Option<(PathBuf, Source)>> {
    for name in SETTINGS_FILES {
        let file = root.join(name);
        if let Some(source) = yaml::read_file(&file)? {
            return Ok(Some((file, source)));
        }
    }
    Ok(None)
}

fn read_patterns(node: &Node<'_>) -> Result<Vec<Regex>, Fault> {
    let mut patterns = Vec::new();
    for written in node.list()? {
        let pattern = RegexBuilder::new(&written).case_insensitive(true).build();
        patterns.push(pattern.map_err(|_| node.fault("must be regular expressions"))?);
    }
    Ok(patterns)
}

fn read_encoding(node: &Node<'_>) -> Result<Encoding, Fault> {
    match node.text()? {
        Some(label) => Encoding::for_label(&label).ok_or_else(|| node.fault("is not a known encoding")),
        None => Ok(Encoding::default()),
    }
}

/// Returns the catalogue's name for any spelling of a language, such as `csharp` for `C#`.
fn language_name(spelling: &str) -> String {
    match catalog::language(spelling) {
        Some(language) => language.name.clone(),
        None => spelling.trim().to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_languages_is_read() {
        for text in [
            "languages:\u{a0}[C#, JavaScript]",
            "language: CSharp, ts\r\nother: 1",
            "main_language: csharp\nadditional_languages: [TypeScript]",
            "language_servers:\n- csharp\n- js",
        ] {
            assert_eq!(ProjectSettings::parse(text).unwrap().languages, ["csharp", "typescript"], "{text}");
        }
    }

    #[test]
    fn both_spellings_of_a_servers_path_are_read() {
        for key in ["server_path", "ls_path"] {
            let settings =
                ProjectSettings::parse(&format!("ls_specific_settings:\n  go:\n    {key}: bin/gopls")).unwrap();
            assert_eq!(settings.servers["go"].server_path.as_deref(), Some("bin/gopls"), "{key}");
        }
    }

    #[test]
    fn an_empty_file_is_the_defaults() {
        for text in ["", "# nothing\n", "languages:\ncsharp:\n"] {
            assert!(ProjectSettings::parse(text).unwrap().enables("python"), "{text}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let fault = |text| ProjectSettings::parse(text).unwrap_err();
        assert_eq!(fault("a: 1\nencoding: klingon"), "line 2: encoding is not a known encoding");
        assert_eq!(fault("csharp:\n  scope: [App.sln]"), "line 2: csharp.scope must hold `key: value` lines");
        assert_eq!(fault("a: 1\na: 2"), "line 2 column 1: duplicate mapping key: a");
        for unquoted in ["ignored_paths:\n  - *.g.cs", "a: 1\npath: \"C:\\tools\\x\""] {
            assert!(
                fault(unquoted).starts_with("line 2") && fault(unquoted).ends_with("in single quotes)"),
                "{unquoted}"
            );
        }
        assert!(fault("version: 2").contains("upgrade symbridge"));
    }

    #[test]
    fn fuzzed_settings_are_read_or_refused_and_edited_truly_or_not_at_all() {
        let seeds = [
            "version: 1\nlanguages: [C#, ts]\nencoding: utf-8\nread_only: no\nignored_paths:\n  - '*.g.cs' # made\n",
            "csharp:\r\n  scope:\r\n    solutions:\r\n    - A.sln\r\nshell_command_deny_patterns: 'a\\s+b'\r\n",
            "ls_specific_settings:\n  zig: &z { server_path: zls, extensions: [.zig], arguments: |\n    -v }\n  go: *z\n",
        ];
        crate::fuzzer::fuzz(&seeds, |text| {
            drop(ProjectSettings::parse(text));
            let edited = crate::settings::yaml_edit::with_list(text, &["csharp", "scope", "solutions"], &["B.sln"]);
            let read = edited.map(|text| yaml::read_yaml(&text).unwrap());
            assert!(read.is_none_or(|top| top["csharp"]["scope"]["solutions"][0] == "B.sln"));
        });
    }
}
