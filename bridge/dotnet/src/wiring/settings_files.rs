//! The keys of `appsettings*.json`. Their values may be secrets, and are not kept.

use jsonc_parser::ast::Value;
use symbridge_cache::text::{RelPath, Source};

const MAX_DEPTH: usize = 8;

pub(super) struct SettingsFile {
    pub(super) path: RelPath,
    /// Such as `Shop:Payment`, each with its line from 1.
    pub(super) keys: Vec<(String, u32)>,
}

pub(super) fn is_settings_file(path: &RelPath) -> bool {
    path.has_extension(&["json"]) && path.file_name().to_ascii_lowercase().starts_with("appsettings")
}

impl SettingsFile {
    /// `None` if it is not JSON.
    pub(super) fn read(path: &RelPath, source: &Source) -> Option<Self> {
        let parsed = jsonc_parser::parse_to_ast(source.text(), &Default::default(), &Default::default()).ok()?;
        let (mut keys, mut open) = (Vec::new(), Vec::from_iter(parsed.value.as_ref().map(|it| (String::new(), 0, it))));
        while let Some((prefix, depth, value)) = open.pop() {
            let Value::Object(object) = value else { continue };
            for property in object.properties.iter().filter(|_| depth < MAX_DEPTH) {
                let key = format!("{prefix}{}", property.name.as_str());
                open.push((format!("{key}:"), depth + 1, &property.value));
                keys.push((key, source.lines().line_of(property.range.start as u32) + 1));
            }
        }
        Some(Self { path: path.clone(), keys })
    }
}
