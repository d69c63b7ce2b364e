//! This module reads YAML as people type it, and names the line of what cannot be understood.

use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;
use symbridge_cache::text::{Encoding, ReadError, Source};

use crate::error::{Code, Error, Result};

/// The version of both settings files. A file without a `version` has this one.
const FORMAT_VERSION: u64 = 1;

/// A value in a settings file. A key that is not there has a node too, whose value is null.
pub(super) struct Node<'a> {
    pub(super) value: &'a Value,
    /// The keys that lead to it from the top.
    keys: Vec<String>,
}

/// What is wrong with a value.
pub(super) struct Fault {
    keys: Vec<String>,
    /// A phrase that follows the keys, such as `must be true or false`.
    problem: String,
}

/// Reads a settings file. It returns `None` if there is no such file.
pub(super) fn read_file(file: &Path) -> Result<Option<Source>> {
    match Source::read(file, Encoding::default()) {
        Ok(source) => Ok(Some(source)),
        Err(ReadError::Io(error)) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(invalid(file, &error.to_string())),
    }
}

/// The error for a settings file that cannot be used.
pub(super) fn invalid(file: &Path, problem: &str) -> Error {
    Code::InvalidArgument.error(format!("{}: {problem}. Correct or remove that file", file.display()))
}

/// Parses `text` and hands its top to `read`. A fault becomes a phrase such as `line 2: encoding is not known`.
pub(super) fn interpret<T>(text: &str, read: impl FnOnce(&Node<'_>) -> Result<T, Fault>) -> Result<T, String> {
    let top = read_yaml(text)?;
    read(&Node { value: &top, keys: Vec::new() }).map_err(|fault| fault.describe(text))
}

/// Parses a YAML text. An empty one is null.
pub fn read_yaml(text: &str) -> Result<Value, String> {
    // Text copied from a web page has no-break spaces, which YAML does not take for indentation.
    match serde_saphyr::from_str::<Option<Value>>(&text.replace('\u{a0}', " ")) {
        Ok(value) => Ok(value.unwrap_or_default()),
        Err(error) => Err(for_people(&error.to_string())),
    }
}

/// Shortens the parser's message, which goes on to advise programmers and to draw the text around the fault.
fn for_people(message: &str) -> String {
    let message = message.replacen("error: ", "", 1);
    let first_line = message.lines().next().unwrap_or_default();
    // The advice is the end of `duplicate mapping key: a, set DuplicateKeyPolicy in Options if acceptable`.
    let fault = first_line.split(", set ").next().unwrap_or_default();
    // YAML takes `*.cs` for a reference to an anchor, and a backslash in double quotes for an escape.
    if fault.contains("anchor") || fault.contains("quoted scalar") {
        return format!("{fault} (put text with * or \\ in single quotes)");
    }
    fault.to_owned()
}

impl Fault {
    fn describe(&self, text: &str) -> String {
        let subject = if self.keys.is_empty() { "it".to_owned() } else { self.keys.join(".") };
        match line_of(text, &self.keys) {
            Some(line) => format!("line {line}: {subject} {}", self.problem),
            None => format!("{subject} {}", self.problem),
        }
    }
}

/// Returns the line, from 1, of the innermost of the nested `keys` that can be found in `text`.
///
/// Parsed values have no positions, so each key is searched for as text, below the line of the key before it.
fn line_of(text: &str, keys: &[String]) -> Option<usize> {
    let mut lines = text.lines().zip(1..);
    let mut found = None;
    for key in keys {
        let Some((_, number)) = lines.find(|(line, _)| key_of(line) == key) else { break };
        found = Some(number);
    }
    found
}

/// Returns `name` for the line `  "name": value`.
fn key_of(line: &str) -> &str {
    line.split(':').next().unwrap_or_default().trim().trim_matches(['"', '\''])
}

impl<'a> Node<'a> {
    /// Returns the value under the first of `spellings` that is there, in any case.
    pub(super) fn get(&self, spellings: &[&str]) -> Result<Node<'a>, Fault> {
        let names = self.names()?;
        let mut keys = self.keys.clone();
        for spelling in spellings {
            if let Some(&name) = names.iter().find(|name| name.eq_ignore_ascii_case(spelling)) {
                keys.push(name.to_owned());
                return Ok(Node { value: &self.value[name], keys });
            }
        }
        Ok(Node { value: &Value::Null, keys })
    }

    /// Returns the keys below it.
    pub(super) fn names(&self) -> Result<Vec<&'a str>, Fault> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(entries) => Ok(entries.keys().map(String::as_str).collect()),
            _ => Err(self.fault("must hold `key: value` lines")),
        }
    }

    /// Reads it as on or off. A key that is not there is off.
    pub(super) fn switch(&self) -> Result<bool, Fault> {
        let word = match self.value {
            Value::String(text) => text.trim().to_lowercase(),
            other => other.to_string(),
        };
        match word.as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" | "null" => Ok(false),
            _ => Err(self.fault("must be true or false")),
        }
    }

    /// Reads it as trimmed text. It is `None` if the key is not there or the text is blank.
    pub(super) fn text(&self) -> Result<Option<String>, Fault> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.fault("has bytes that are not UTF-8; save the file as UTF-8"))
            }
            Value::String(text) if text.trim().is_empty() => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned())),
            Value::Number(_) | Value::Bool(_) => Ok(Some(self.value.to_string())),
            _ => Err(self.fault("must be plain text; put quotes around it if it holds `: `")),
        }
    }

    /// Reads it as whole seconds. A fraction is dropped.
    pub(super) fn seconds(&self) -> Result<Option<u64>, Fault> {
        let Some(text) = self.text()? else { return Ok(None) };
        match text.parse::<f64>() {
            Ok(seconds) if (1.0..=1e6).contains(&seconds) => Ok(Some(seconds as u64)),
            _ => Err(self.fault("must be a number of seconds, from 1")),
        }
    }

    /// Reads it as a list. One value counts as a list of one.
    pub(super) fn items(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let values = match self.value {
            Value::Null => &[],
            Value::Array(values) => values.as_slice(),
            alone => std::slice::from_ref(alone),
        };
        let keys = self.keys.clone();
        values.iter().map(move |value| Node { value, keys: keys.clone() })
    }

    /// Reads it as a list of texts, without the blank ones.
    pub(super) fn list(&self) -> Result<Vec<String>, Fault> {
        let mut texts = Vec::new();
        for item in self.items() {
            if let Some(text) = item.text()? {
                texts.push(text);
            }
        }
        Ok(texts)
    }

    /// Refuses a file that a later symbridge has written. Call it on the top node.
    pub(super) fn check_version(&self) -> Result<(), Fault> {
        let version = self.get(&["version"])?;
        if version.value.as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(version.fault("is newer than this symbridge reads; upgrade symbridge"));
        }
        Ok(())
    }

    pub(super) fn fault(&self, problem: &str) -> Fault {
        Fault { keys: self.keys.clone(), problem: problem.to_owned() }
    }
}
