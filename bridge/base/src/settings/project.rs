//! A project's settings file. Unknown keys are ignored, since other tools share the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use serde_json::Value;
use symbridge_cache::text::{ContentHash, Encoding};
use symbridge_servers::catalog;

use super::yaml;
use super::yaml::{Fault, Node};
use crate::error::{Result, did_you_mean};

/// The first that exists is read.
pub const SETTINGS_FILES: [&str; 2] = [".symbridge/project.yml", ".serena/project.yml"];

#[derive(Debug, Default)]
pub struct ProjectSettings {
    pub file: Option<PathBuf>,
    hash: Option<ContentHash>,
    /// The languages whose servers may start; empty means all.
    pub languages: Vec<String>,
    pub servers: BTreeMap<String, ServerSettings>,
    pub solutions: Vec<String>,
    /// Assemblies and NuGet packages whose analyzers run beside the C# projects' own.
    pub analyzers: Vec<String>,
    pub ignored_paths: Vec<String>,
    pub encoding: Encoding,
    pub is_read_only: bool,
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
    pub args: Option<Vec<String>>,
    /// Of the source files, for a language that is not built in.
    pub extensions: Vec<String>,
    pub initialization_options: Value,
    pub settings: Value,
    /// The notifications by which the server tells how far it has loaded, as in the catalogue.
    pub signals: Option<Vec<catalog::Signal>>,
}

impl ProjectSettings {
    /// Returns `known` itself if the file has not changed since that was read.
    pub fn load(root: &Path, known: Option<Arc<Self>>) -> Result<Arc<Self>> {
        let read = |name: &&str| Some(yaml::read_file(&root.join(name)).transpose()?.map(|it| (it, root.join(name))));
        let Some((source, file)) = SETTINGS_FILES.iter().find_map(read).transpose()? else {
            return Ok(known.filter(|known| known.file.is_none()).unwrap_or_default());
        };
        if let Some(known) = known.filter(|it| it.hash == Some(source.hash()) && it.file.as_ref() == Some(&file)) {
            return Ok(known);
        }
        let mut settings = Self::parse(source.text()).map_err(|problem| yaml::invalid(&file, &problem))?;
        // Serena writes `encoding: utf-8` into every project's file, so there it says nothing about the sources.
        if !file.ends_with(SETTINGS_FILES[0]) && settings.encoding.name() == Some("UTF-8") {
            settings.encoding = Encoding::default();
        }
        Ok(Arc::new(Self { hash: Some(source.hash()), file: Some(file), ..settings }))
    }

    pub fn enables(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|it| it == language)
    }

    pub fn plain_extensions(&self) -> Vec<String> {
        self.servers.values().flat_map(|server| server.extensions.clone()).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        yaml::interpret(text, Self::read)
    }

    fn read(top: &Node<'_>) -> Result<Self, Fault> {
        top.check_version()?;
        let mut settings = Self {
            solutions: top.get(&["csharp"])?.get(&["scope"])?.get(&["solutions", "solution"])?.list()?,
            analyzers: top.get(&["csharp"])?.get(&["analyzers"])?.list()?,
            ignored_paths: top.get(&["ignored_paths", "exclude_patterns"])?.list()?,
            is_read_only: top.get(&["read_only"])?.switch()?,
            ..Self::default()
        };
        let denied = top.get(&["shell_command_deny_patterns"])?;
        for pattern in denied.list()? {
            let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build();
            settings.denied_commands.push(pattern.map_err(|_| denied.fault("must be regular expressions"))?);
        }
        let encoding = top.get(&["encoding"])?;
        if let Some(label) = encoding.text()? {
            settings.encoding = Encoding::for_label(&label).ok_or_else(|| encoding.fault("is not a known encoding"))?;
        }
        let servers = top.get(&["ls_specific_settings"])?;
        for name in servers.names()? {
            settings.servers.insert(language_name(name), ServerSettings::read(&servers.get(&[name])?)?);
        }
        let mut languages = top.get(&["languages", "language_servers", "language", "main_language"])?.list()?;
        languages.extend(top.get(&["additional_languages"])?.list()?);
        for name in languages.iter().flat_map(|names| names.split(',')).map(language_name) {
            if catalog::language(&name).is_none() && !settings.servers.contains_key(&name) {
                let hint = did_you_mean(&name, catalog::languages().iter().map(|it| it.name.as_str()));
                settings.warnings.push(format!("no server is known for the language {name:?} in the settings.{hint}"));
            }
            settings.languages.push(name);
        }
        Ok(settings)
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
            args: if args.value.is_null() { None } else { Some(args.list()?) },
            extensions: extensions.iter().map(|it| it.trim_start_matches(['*', '.']).to_owned()).collect(),
            initialization_options: node.get(&["initialization_options"])?.value.clone(),
            settings: node.get(&["settings"])?.value.clone(),
        })
    }
}

fn language_name(spelling: &str) -> String {
    catalog::language(spelling).map_or_else(|| spelling.trim().to_lowercase(), |language| language.name.clone())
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
            let read = edited.map(|it| crate::settings::yaml::read_yaml(&it).unwrap());
            assert!(read.is_none_or(|it| it["csharp"]["scope"]["solutions"][0] == "B.sln"));
        });
    }
}
