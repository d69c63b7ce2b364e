//! Reads the patterns by which a runner such as pytest collects tests from a project's settings.

use symbridge_base::wildcard::Wildcard;
use symbridge_cache::index::Index;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::{Collection, PatternSetting, TestFunctions};
use symbridge_cache::text::RelPath;

/// Where the runner looks for tests. It is empty for a language whose tests are not collected by patterns.
#[derive(Default)]
pub(crate) struct TestPatterns {
    files: Vec<Wildcard>,
    classes: Vec<Wildcard>,
    functions: Vec<Wildcard>,
    /// The folders that are searched for tests. If it is empty, the whole project is.
    folders: Vec<RelPath>,
}

impl TestPatterns {
    /// Reads the settings files at the project's root.
    pub(crate) fn read(index: &Index, language: &Language) -> Self {
        let TestFunctions::Collected(collection) = &language.testing.test_functions else {
            return Self::default();
        };
        let paths = collection.settings_files.iter().map(|name| RelPath::parse(name));
        let sources: Vec<_> = paths.filter_map(|path| index.read_source(&path).ok()).collect();
        let texts: Vec<&str> = sources.iter().map(|source| source.text()).collect();

        let written = list_setting(&texts, collection.folders_key).unwrap_or_default();
        // A pattern such as `packages/*/tests` stands here for all of the folder before its first wildcard.
        let fixed_part = |folder: &str| match folder.split_once(['*', '?']) {
            Some((start, _)) => RelPath::parse(start.rsplit_once('/').map_or("", |(parent, _)| parent)),
            None => RelPath::parse(folder),
        };
        let mut folders: Vec<RelPath> = written.into_iter().map(fixed_part).collect();
        // The runner passes over the folders that are not there, and searches everywhere if none is.
        folders.retain(|folder| folder.is_root() || index.contains(folder));
        Self {
            files: patterns(&texts, collection, &collection.files),
            classes: patterns(&texts, collection, &collection.classes),
            functions: patterns(&texts, collection, &collection.functions),
            folders,
        }
    }

    pub(crate) fn collects_file(&self, path: &RelPath) -> bool {
        let is_searched = self.folders.is_empty() || self.folders.iter().any(|folder| folder.holds(path));
        // A pattern may be for the name alone, as `test_*.py` is, or for the last parts of the path, as `checks/*.py` is.
        let after_slashes = path.as_str().match_indices('/').map(|(offset, _)| &path.as_str()[offset + 1..]);
        let mut endings = std::iter::once(path.as_str()).chain(after_slashes);
        is_searched && endings.any(|ending| any_matches(&self.files, ending))
    }

    pub(crate) fn collects_class(&self, name: &str) -> bool {
        any_matches(&self.classes, name)
    }

    pub(crate) fn collects_function(&self, name: &str) -> bool {
        any_matches(&self.functions, name)
    }
}

fn any_matches(patterns: &[Wildcard], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(name))
}

/// Reads the patterns of one `setting` from the `texts` of the settings files, or else takes its defaults.
fn patterns(texts: &[&str], collection: &Collection, setting: &PatternSetting) -> Vec<Wildcard> {
    let mut patterns = Vec::new();
    for written in list_setting(texts, setting.key).unwrap_or_else(|| setting.default.to_vec()) {
        // For pytest, a plain `test` means `test*`, while `tests.py` is a file's whole name.
        let is_prefix = !written.contains(['*', '?']) && !written.ends_with(collection.file_ending);
        patterns.push(if is_prefix { Wildcard::new(&format!("{written}*")) } else { Wildcard::new(written) });
    }
    patterns
}

/// The items of `key` in the first of some INI or TOML `texts` that has it.
fn list_setting<'a>(texts: &[&'a str], key: &str) -> Option<Vec<&'a str>> {
    texts.iter().find_map(|text| list_in(text, key))
}

/// The items that follow `key =`, on its line and on the lines below it, up to the next key or table.
fn list_in<'a>(text: &'a str, key: &str) -> Option<Vec<&'a str>> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?;
    // A line continues the list if it is indented, as in INI, or begins with a quoted item, as it may in TOML.
    let continued = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '"', '\'']));

    let is_separator = |c: char| c.is_whitespace() || "[],\"'".contains(c);
    let items = std::iter::once(first).chain(continued).flat_map(|line| line.split(is_separator));
    Some(items.filter(|item| !item.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_from_ini_and_from_toml() {
        assert_eq!(list_in("paths = a b # c\n  d\nother = e\n", "paths"), Some(vec!["a", "b", "d"]));
        assert_eq!(list_in("paths = [\n  \"a\",\n  'b',\n]\n", "paths"), Some(vec!["a", "b"]));
        assert_eq!(list_in("paths = [\n'a',\n\n# c\n  'b',\n]\nother = e", "paths"), Some(vec!["a", "b"]));
        assert_eq!(list_in("paths_too = a\n", "paths"), None);
    }
}
