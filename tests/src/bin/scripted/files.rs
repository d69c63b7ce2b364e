//! The text that a server knows, by URI: what it read from the disk, under what is open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

const URI_START: &str = if cfg!(windows) { "file:///" } else { "file://" };

/// Texts by URI.
pub(crate) type Texts = BTreeMap<String, String>;

#[derive(Default)]
pub(crate) struct Files {
    pub(crate) loaded: Texts,
    pub(crate) open: Texts,
}

impl Files {
    pub(crate) fn load(&mut self, file: &Path) {
        match std::fs::read_to_string(file) {
            Ok(text) => self.loaded.insert(uri_of(file), text.trim_start_matches('\u{feff}').to_owned()),
            Err(_) => self.loaded.remove(&uri_of(file)),
        };
    }

    /// What is compiled together with `uri`. An open file that was not loaded stands alone.
    pub(crate) fn around(&self, uri: &str) -> Option<Texts> {
        if !self.loaded.contains_key(uri) {
            return Some(Texts::from([(uri.to_owned(), self.open.get(uri)?.clone())]));
        }
        Some(self.loaded.iter().map(|(uri, text)| (uri.clone(), self.open.get(uri).unwrap_or(text).clone())).collect())
    }

    /// Follows opening, closing and file events as a forgiving server does.
    pub(crate) fn follow(&mut self, method: &str, params: &Value) {
        let uri = document_of(params).to_owned();
        match method {
            "textDocument/didOpen" => {
                let text = params["textDocument"]["text"].as_str().unwrap();
                self.loaded.entry(uri.clone()).or_insert_with(|| text.to_owned());
                self.open.insert(uri, text.to_owned());
            }
            "textDocument/didClose" => {
                self.open.remove(&uri);
                self.load(&path_of(&uri).unwrap());
            }
            "workspace/didChangeWatchedFiles" => events(params).for_each(|(file, _)| self.load(&file)),
            _ => {}
        }
    }
}

/// The document that a message is about.
pub(crate) fn document_of(params: &Value) -> &str {
    params["textDocument"]["uri"].as_str().or(params["item"]["uri"].as_str()).unwrap_or_default()
}

pub(crate) fn events(params: &Value) -> impl Iterator<Item = (PathBuf, u64)> {
    let read = |event: &Value| (path_of(event["uri"].as_str().unwrap()).unwrap(), event["type"].as_u64().unwrap());
    params["changes"].as_array().unwrap().iter().map(read)
}

/// Every file below `folder`, without hidden folders and build output.
pub(crate) fn below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_file() {
            files.push(entry.path());
        } else if !name.starts_with('.') && name != "obj" && name != "bin" {
            files.extend(below(&entry.path()));
        }
    }
    files
}

/// Of the characters that need escaping, test projects use only the space.
pub(crate) fn uri_of(path: &Path) -> String {
    format!("{URI_START}{}", path.display()).replace(' ', "%20").replace('\\', "/")
}

pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    Some(uri.strip_prefix(URI_START)?.replace("%20", " ").into())
}
