//! Reads YAML as people type it, and names the line of what cannot be understood.

use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;
use symbridge_cache::text::{Encoding, ReadError, Source};

use crate::error::{Code, Error, Result};

/// Of both settings files; one without a `version` has this one.
const FORMAT_VERSION: u64 = 1;

/// What is wrong, and the keys that lead to it.
pub(super) struct Fault(Vec<String>, String);

/// `None` if there is no such file.
pub(super) fn read_file(file: &Path) -> Result<Option<Source>> {
    match Source::read(file, Encoding::default()) {
        Err(ReadError::Io(error)) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).map_err(|error| invalid(file, &error.to_string())),
    }
}

pub(super) fn invalid(file: &Path, problem: &str) -> Error {
    Code::InvalidArgument.error(format!("{}: {problem}. Correct or remove that file", file.display()))
}

pub(super) fn interpret<T>(text: &str, read: impl FnOnce(&Node<'_>) -> Result<T, Fault>) -> Result<T, String> {
    read(&Node { value: &read_yaml(text)?, keys: Vec::new() }).map_err(|Fault(keys, problem)| {
        let line = line_of(text, &keys).map(|line| format!("line {line}: ")).unwrap_or_default();
        format!("{line}{} {problem}", if keys.is_empty() { "it".into() } else { keys.join(".") })
    })
}

pub fn read_yaml(text: &str) -> Result<Value, String> {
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

/// The line of the last of `keys`, each looked for below the one before.
fn line_of(text: &str, keys: &[String]) -> Option<usize> {
    let mut lines = text.lines().zip(1..);
    let is_key =
        |line: &str, key: &str| line.split(':').next().is_some_and(|it| it.trim().trim_matches(['"', '\'']) == key);
    keys.iter().map_while(|key| lines.find(|(line, _)| is_key(line, key))).last().map(|(_, number)| number)
}

pub(super) struct Node<'a> {
    pub(super) value: &'a Value,
    keys: Vec<String>,
}

impl<'a> Node<'a> {
    pub(super) fn fault(&self, problem: &str) -> Fault {
        Fault(self.keys.clone(), problem.into())
    }

    pub(super) fn names(&self) -> Result<Vec<&'a str>, Fault> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(entries) => Ok(entries.keys().map(String::as_str).collect()),
            _ => Err(self.fault("must hold `key: value` lines")),
        }
    }

    /// The value under the first of `spellings` that is there, in any case.
    pub(super) fn get(&self, spellings: &[&str]) -> Result<Node<'a>, Fault> {
        let names = self.names()?;
        let name = spellings.iter().find_map(|it| names.iter().find(|name| name.eq_ignore_ascii_case(it)));
        let keys = self.keys.iter().cloned().chain(name.map(|name| (*name).to_owned())).collect();
        Ok(Node { value: name.map_or(&Value::Null, |name| &self.value[name]), keys })
    }

    pub(super) fn switch(&self) -> Result<bool, Fault> {
        let word = self.value.as_str().map_or_else(|| self.value.to_string(), |it| it.trim().to_lowercase());
        match &*word {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" | "null" => Ok(false),
            _ => Err(self.fault("must be true or false")),
        }
    }

    pub(super) fn text(&self) -> Result<Option<String>, Fault> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.fault("has bytes that are not UTF-8; save the file as UTF-8"))
            }
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Value::Number(_) | Value::Bool(_) => Ok(Some(self.value.to_string())),
            _ => Err(self.fault("must be plain text; put quotes around it if it holds `: `")),
        }
    }

    pub(super) fn seconds(&self) -> Result<Option<u64>, Fault> {
        let read = |text: String| text.parse::<f64>().ok().filter(|it| (1.0..=1e6).contains(it));
        let seconds =
            self.text()?.map(|text| read(text).ok_or_else(|| self.fault("must be a number of seconds, from 1")));
        Ok(seconds.transpose()?.map(|it| it as u64))
    }

    /// One value counts as a list of one.
    pub(super) fn items(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let alone = if self.value.is_null() { &[] } else { std::slice::from_ref(self.value) };
        let keys = self.keys.clone();
        self.value.as_array().map_or(alone, Vec::as_slice).iter().map(move |value| Node { value, keys: keys.clone() })
    }

    pub(super) fn list(&self) -> Result<Vec<String>, Fault> {
        self.items().filter_map(|item| item.text().transpose()).collect()
    }

    pub(super) fn check_version(&self) -> Result<(), Fault> {
        let version = self.get(&["version"])?;
        match version.value.as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            true => Err(version.fault("is newer than this symbridge reads; upgrade symbridge")),
            false => Ok(()),
        }
    }
}
