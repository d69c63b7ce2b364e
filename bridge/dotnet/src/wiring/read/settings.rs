//! This file reads the keys of an `appsettings*.json`. Their values may be secrets, and are not kept.

use jsonc_parser::ast::{Object, Value};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Source};

/// Keys that are nested deeper are left out.
const MAX_DEPTH: usize = 8;

pub(crate) struct SettingsFile {
    pub(crate) path: RelPath,
    /// Each key, such as `Shop:Payment`, with its line counted from 1.
    pub(crate) keys: Vec<(String, u32)>,
}

pub(crate) fn is_settings_file(path: &RelPath) -> bool {
    path.has_extension(&["json"]) && path.file_name().to_ascii_lowercase().starts_with("appsettings")
}

impl SettingsFile {
    /// Returns `None` if the text is not JSON.
    pub(crate) fn read(document: &Document) -> Option<Self> {
        let source = &document.source;
        let parsed = jsonc_parser::parse_to_ast(source.text(), &Default::default(), &Default::default()).ok()?;
        let mut file = Self { path: document.path.clone(), keys: Vec::new() };
        if let Some(Value::Object(root)) = &parsed.value {
            file.add_keys(root, "", 1, source);
        }
        Some(file)
    }

    /// Adds the keys of `object` and of the objects in it. `prefix` is such as `Shop:`, and `depth` is 1 for the root.
    fn add_keys(&mut self, object: &Object<'_>, prefix: &str, depth: usize, source: &Source) {
        for property in &object.properties {
            let key = format!("{prefix}{}", property.name.as_str());
            if depth < MAX_DEPTH
                && let Value::Object(inner) = &property.value
            {
                self.add_keys(inner, &format!("{key}:"), depth + 1, source);
            }
            self.keys.push((key, source.lines().line_of(property.range.start as u32) + 1));
        }
    }
}
