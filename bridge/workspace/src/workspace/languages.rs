//! This module says which languages a project has, and which language's server answers for a file.
//!
//! Languages go by name here, since the settings can add one that has neither a grammar nor rules.
//!
//! A *template* is a file that can use a language's names but is not written in it, as a `.razor` file is for C#.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use symbridge_cache::text::RelPath;
use symbridge_servers::catalog::{self, CatalogEntry};

use super::Workspace;

/// A language with a smaller share of the source files, such as one build script, is not needed unless the settings
/// list it.
const NEEDED_PERCENT: usize = 5;

impl Workspace {
    /// Returns the catalogue's languages, and then those that only the settings know.
    pub fn languages(&self) -> Vec<CatalogEntry> {
        let mut languages = catalog::languages().to_vec();
        for (name, server) in &self.settings().servers {
            if catalog::language(name).is_none() && !server.extensions.is_empty() {
                languages.push(added_language(name));
            }
        }
        languages
    }

    /// Returns the language that `path` is written in or, for a template, the one whose names it can use.
    pub fn language_of(&self, path: &RelPath) -> Option<String> {
        for (name, server) in &self.settings().servers {
            if path.has_extension(&server.extensions) {
                return Some(name.clone());
            }
        }
        Some(self.index.grammar_of(path)?.language_name().to_owned())
    }

    /// As [`Self::language_of`], but a template has none, unless the settings give it to another language's server.
    pub fn source_language_of(&self, path: &RelPath) -> Option<String> {
        let grammar = self.index.grammar_of(path)?;
        let language = self.language_of(path)?;
        let is_template = !grammar.can_parse() && language == grammar.language_name();
        if is_template { None } else { Some(language) }
    }

    /// Returns the languages that are worth a server, those with the most files first. Blocks.
    pub fn needed_languages(&self) -> Vec<String> {
        let mut counts = self.files_by_language();
        let total: usize = counts.iter().map(|(_, count)| count).sum();
        counts.retain(|(language, count)| self.needs(language, *count, total));
        counts.into_iter().map(|(language, _)| language).collect()
    }

    /// Whether a language that has `count` of `total` source files is worth a server.
    pub fn needs(&self, language: &str, count: usize, total: usize) -> bool {
        match self.settings().languages.as_slice() {
            [] => count * 100 >= total * NEEDED_PERCENT,
            listed => listed.iter().any(|name| name == language),
        }
    }

    /// Returns how many source files each language has, most first. Blocks.
    pub fn files_by_language(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::<String, usize>::new();
        for (path, ..) in self.index.source_sizes(&RelPath::root()) {
            if let Some(language) = self.source_language_of(&path) {
                *counts.entry(language).or_default() += 1;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }
}

/// Stands in for the catalogue entry of a language that only the settings know.
pub(super) fn added_language(name: &str) -> CatalogEntry {
    CatalogEntry { name: name.to_owned(), title: name.to_owned(), ..CatalogEntry::default() }
}
