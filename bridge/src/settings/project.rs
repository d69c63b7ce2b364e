//! A project's settings file. Unknown keys are ignored, since other tools share the file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use symbridge_cache::text::{ContentHash, Encoding, ReadError, Source};
use symbridge_servers::catalog;

use crate::error::{Code, Result, did_you_mean};

/// The first that exists is read.
pub(crate) const SETTINGS_FILES: [&str; 2] = [".symbridge/project.yml", ".serena/project.yml"];

/// The version of the file's format; a file without a `version` has this one.
const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Default)]
pub(crate) struct ProjectSettings {
    pub(crate) file: Option<PathBuf>,
    hash: Option<ContentHash>,
    /// The languages whose servers may start; empty means all.
    pub(crate) languages: Vec<String>,
    pub(crate) servers: BTreeMap<String, ServerSettings>,
    pub(crate) solutions: Vec<String>,
    pub(crate) ignored_paths: Vec<String>,
    pub(crate) encoding: Encoding,
    pub(crate) is_read_only: bool,
    /// What was understood but cannot be honoured.
    pub(crate) warnings: Vec<String>,
}

/// One entry of `ls_specific_settings`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ServerSettings {
    pub(crate) server_path: Option<String>,
    /// Which of the language's known servers to use, or which one `server_path` is.
    pub(crate) server: Option<String>,
    pub(crate) args: Option<Vec<String>>,
    /// Of the source files, for a language that is not built in.
    pub(crate) extensions: Vec<String>,
    pub(crate) initialization_options: Value,
    pub(crate) settings: Value,
    /// The notifications by which the server tells how far it has loaded, as in the catalogue.
    pub(crate) signals: Option<Vec<catalog::Signal>>,
}

/// What is wrong, and the keys that lead to it.
struct Fault(Vec<String>, String);

impl ProjectSettings {
    /// Returns `known` itself if the file has not changed since that was read.
    pub(crate) fn load(root: &Path, known: Option<Arc<Self>>) -> Result<Arc<Self>> {
        let mut reads = SETTINGS_FILES
            .iter()
            .map(|name| root.join(name))
            .map(|file| (Source::read(&file, Encoding::default()), file));
        let is_absent = |error: &ReadError| matches!(error, ReadError::Io(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory));
        let Some((source, file)) = reads.find(|(read, _)| !read.as_ref().is_err_and(is_absent)) else {
            return Ok(known.filter(|known| known.file.is_none()).unwrap_or_default());
        };
        let invalid = |problem| {
            Code::InvalidArgument.error(format!("{}: {problem}. Correct or remove that file", file.display()))
        };
        let source = source.map_err(|error| invalid(error.to_string()))?;
        if let Some(known) = known.filter(|it| it.hash == Some(source.hash()) && it.file.as_ref() == Some(&file)) {
            return Ok(known);
        }
        let settings = Self::parse(source.text()).map_err(invalid)?;
        Ok(Arc::new(Self { hash: Some(source.hash()), file: Some(file), ..settings }))
    }

    pub(crate) fn enables(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|it| it == language)
    }

    pub(crate) fn plain_extensions(&self) -> Vec<String> {
        self.servers.values().flat_map(|server| server.extensions.clone()).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        Self::from_document(&read_yaml(text)?).map_err(|Fault(keys, problem)| {
            let line = line_of(text, &keys).map(|line| format!("line {line}: ")).unwrap_or_default();
            format!("{line}{} {problem}", if keys.is_empty() { "it".into() } else { keys.join(".") })
        })
    }

    fn from_document(document: &Value) -> Result<Self, Fault> {
        let top = Node { value: document, keys: Vec::new() };
        if top.get(&["version"])?.value.as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(top.get(&["version"])?.fault("is newer than this symbridge reads; upgrade symbridge"));
        }
        let mut settings = Self {
            solutions: top.get(&["csharp"])?.get(&["scope"])?.get(&["solutions", "solution"])?.list()?,
            ignored_paths: top.get(&["ignored_paths", "exclude_patterns"])?.list()?,
            is_read_only: top.get(&["read_only"])?.switch()?,
            ..Self::default()
        };
        let encoding = top.get(&["encoding"])?;
        if let Some(label) = encoding.text()? {
            settings.encoding = Encoding::for_label(&label).ok_or_else(|| encoding.fault("is not a known encoding"))?;
        }
        let servers = top.get(&["ls_specific_settings"])?;
        for name in servers.names()? {
            settings.servers.insert(language_name(name), ServerSettings::read(&servers.get(&[name])?)?);
        }
        let languages = top.get(&["languages", "language_servers", "language"])?.list()?;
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

pub(super) fn read_yaml(text: &str) -> Result<Value, String> {
    // Text copied from a web page has no-break spaces.
    serde_saphyr::from_str::<Option<Value>>(&text.replace('\u{a0}', " ")).map(Option::unwrap_or_default).map_err(
        |error| {
            // The parser's message goes on to advise programmers, and to draw the text around the fault.
            let message = error.to_string().replacen("error: ", "", 1);
            let fault = message.lines().next().and_then(|line| line.split(", set ").next()).unwrap_or_default();
            let is_unquoted = fault.contains("anchor") || fault.contains("quoted scalar");
            format!("{fault}{}", if is_unquoted { " (put text with * or \\ in single quotes)" } else { "" })
        },
    )
}

fn language_name(spelling: &str) -> String {
    catalog::language(spelling).map_or_else(|| spelling.trim().to_lowercase(), |language| language.name.clone())
}

/// The line of the last of `keys`, each looked for below the one before.
fn line_of(text: &str, keys: &[String]) -> Option<usize> {
    let mut lines = text.lines().zip(1..);
    let is_key =
        |line: &str, key: &str| line.split(':').next().is_some_and(|it| it.trim().trim_matches(['"', '\'']) == key);
    keys.iter().map_while(|key| lines.find(|(line, _)| is_key(line, key))).last().map(|(_, number)| number)
}

struct Node<'a> {
    value: &'a Value,
    keys: Vec<String>,
}

impl<'a> Node<'a> {
    fn fault(&self, problem: &str) -> Fault {
        Fault(self.keys.clone(), problem.into())
    }

    fn names(&self) -> Result<Vec<&'a str>, Fault> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(entries) => Ok(entries.keys().map(String::as_str).collect()),
            _ => Err(self.fault("must hold `key: value` lines")),
        }
    }

    /// The value under the first of `spellings` that is there, in any case.
    fn get(&self, spellings: &[&str]) -> Result<Node<'a>, Fault> {
        let names = self.names()?;
        let name = spellings.iter().find_map(|it| names.iter().find(|name| name.eq_ignore_ascii_case(it)));
        let keys = self.keys.iter().cloned().chain(name.map(|name| (*name).to_owned())).collect();
        Ok(Node { value: name.map_or(&Value::Null, |name| &self.value[name]), keys })
    }

    fn switch(&self) -> Result<bool, Fault> {
        let word = self.value.as_str().map_or_else(|| self.value.to_string(), |it| it.trim().to_lowercase());
        match &*word {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" | "null" => Ok(false),
            _ => Err(self.fault("must be true or false")),
        }
    }

    fn text(&self) -> Result<Option<String>, Fault> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Value::Number(_) | Value::Bool(_) => Ok(Some(self.value.to_string())),
            _ => Err(self.fault("must be plain text; put quotes around it if it holds `: `")),
        }
    }

    /// One text counts as a list of one.
    fn list(&self) -> Result<Vec<String>, Fault> {
        let items = self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice);
        items.iter().filter_map(|value| Node { value, keys: self.keys.clone() }.text().transpose()).collect()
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
            "language_servers:\n- csharp\n- js",
        ] {
            assert_eq!(ProjectSettings::parse(text).unwrap().languages, ["csharp", "typescript"], "{text}");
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
}
