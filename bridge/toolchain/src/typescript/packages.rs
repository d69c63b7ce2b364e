//! This module reads the project's own npm packages, and says what a name in an import stands for.

use std::collections::BTreeMap;

use serde_json::Value;
use symbridge_cache::text::RelPath;

use crate::context::Context;

pub(super) const MANIFEST: &str = "package.json";
const DEPENDENCY_LISTS: &[&str] = &["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
#[rustfmt::skip]
const NODE_BUILT_INS: &[&str] = &[
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants", "crypto", "dgram",
    "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2", "https", "inspector", "module", "net", "os",
    "path", "perf_hooks", "process", "punycode", "querystring", "readline", "repl", "stream", "string_decoder", "timers",
    "tls", "tty", "url", "util", "v8", "vm", "worker_threads", "zlib",
];

/// The manifests of the project's packages, by their folders.
pub(super) struct Packages(BTreeMap<RelPath, Value>);

/// What an import such as `@shop/ui/badge` may lead to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Resolution {
    /// It leads to somebody else's code.
    External,
    /// It leads to the project's package in this folder.
    Own(RelPath),
    /// It leads to a copy of the project's package in this folder, which was made when it was installed.
    InstalledCopy(RelPath),
    /// It is no known package, and so may be an alias for any file.
    Unknown,
}

impl Packages {
    pub(super) fn of(cx: &Context) -> Self {
        let mut manifests = BTreeMap::new();
        for folder in cx.folders_with(MANIFEST) {
            let manifest: Value = serde_json::from_str(cx.read(&folder.child(MANIFEST)).text()).unwrap_or_default();
            // A manifest with nothing but `"type": "module"` only says how the files beside it are loaded.
            if manifest.get("name").is_some() || DEPENDENCY_LISTS.iter().any(|list| manifest.get(list).is_some()) {
                manifests.insert(folder, manifest);
            }
        }
        Self(manifests)
    }

    /// Returns the folder of the package that `path` belongs to.
    pub(super) fn folder_of(&self, path: &RelPath) -> Option<&RelPath> {
        path.ancestors().find_map(|folder| self.0.get_key_value(&folder)).map(|(folder, _)| folder)
    }

    /// Whether any of these `fields` in the manifest of `path`'s package holds `text`.
    pub(super) fn mentions(&self, path: &RelPath, fields: &[&str], text: &str) -> bool {
        let Some(folder) = self.folder_of(path) else { return false };
        fields.iter().any(|field| self.0[folder][field].to_string().contains(text))
    }

    /// Says what the package `name` is for the files in `folder`.
    pub(super) fn resolve(&self, cx: &Context, folder: &RelPath, name: &str) -> Resolution {
        let own = self.0.iter().find(|(_, manifest)| manifest["name"] == name).map(|(folder, _)| folder.clone());
        let version = self.wanted_version(folder, name);

        // What is installed says best what the name means.
        // In the private copy, an installed package is a link out to the user's `node_modules`, while a workspace's
        // package is a link to its own folder (see `copy::listing`). So a real path that stays inside is the project's own.
        let mut places = folder.ancestors().map(|outer| cx.in_copy(&outer).join("node_modules").join(name));
        if let Some(installed) = places.find_map(|place| dunce::canonicalize(place).ok()) {
            if let Some(linked) = cx.path_of(&installed) {
                return Resolution::Own(linked);
            }
            let is_from_project = version.is_some_and(|it| it.starts_with("file:") || it.starts_with("workspace:"));
            return match own {
                Some(own) if is_from_project => Resolution::InstalledCopy(own),
                // A package can import itself by its name.
                Some(own) if own.holds(folder) => Resolution::Own(own),
                _ => Resolution::External,
            };
        }

        match own {
            Some(own) => Resolution::Own(own),
            None if version.is_some() || is_built_into_node(name) => Resolution::External,
            None => Resolution::Unknown,
        }
    }

    /// Returns the version of the package `name` that the nearest manifest asks for.
    fn wanted_version(&self, folder: &RelPath, name: &str) -> Option<&str> {
        let mut manifests = folder.ancestors().filter_map(|outer| self.0.get(&outer));
        manifests.find_map(|manifest| DEPENDENCY_LISTS.iter().find_map(|list| manifest[list][name].as_str()))
    }
}

/// Returns `@shop/ui` for `@shop/ui/badge`, and `zod` for `zod/mini`.
pub(super) fn package_name(specifier: &str) -> &str {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(slash, _)| &specifier[..slash])
}

pub(super) fn is_built_into_node(name: &str) -> bool {
    name.starts_with("node:") || NODE_BUILT_INS.contains(&name)
}
