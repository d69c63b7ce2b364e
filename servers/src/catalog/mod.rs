//! Languages and their servers as data, read from one file each in `catalog/`.
//!
//! To add a language, write its TOML file and list that in `FILES`. The file's top-level keys are the fields of
//! [`CatalogEntry`], and each of its `[[servers]]` tables has the fields of [`ServerSpec`].

mod patterns;
mod spec;

pub use patterns::FilePatterns;
pub use spec::{Barrier, Channel, Diagnostics, Dialect, Meaning, Package, Plugin, Requirement, ServerSpec, Signal};

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// The catalogue's files, in the order in which languages are listed to users.
const FILES: &[&str] = &[
    include_str!("../../catalog/csharp.toml"),
    include_str!("../../catalog/typescript.toml"),
    include_str!("../../catalog/python.toml"),
    include_str!("../../catalog/rust.toml"),
    include_str!("../../catalog/go.toml"),
    include_str!("../../catalog/java.toml"),
    include_str!("../../catalog/kotlin.toml"),
    include_str!("../../catalog/cpp.toml"),
    include_str!("../../catalog/ruby.toml"),
    include_str!("../../catalog/php.toml"),
    include_str!("../../catalog/bash.toml"),
    include_str!("../../catalog/dart.toml"),
    include_str!("../../catalog/elixir.toml"),
    include_str!("../../catalog/lua.toml"),
];

/// What the catalogue says about one language and its servers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CatalogEntry {
    /// The language's name in settings, such as `cpp`.
    pub name: String,
    /// The language's name in prose, such as `C/C++`.
    pub title: String,
    /// Other spellings that settings may use, in lower case.
    pub aliases: Vec<String>,
    /// The protocol's `languageId` for the language's files, if that is not `name`.
    pub language_id: Option<String>,
    /// The `languageId` for the extensions that have one of their own, such as `tsx`.
    pub language_id_by_extension: BTreeMap<String, String>,
    /// The files that a server reads once, at its start. No server says when it has taken in a change to one of them,
    /// so a change restarts it.
    pub restart_on: FilePatterns,
    /// The names of the files that make their folder a project with packages of its own.
    pub manifests: Vec<String>,
    /// The files and folders beside such a manifest that change when packages are installed. They are ignored, so no
    /// event tells the server, and a change restarts it.
    pub installed_packages: Vec<String>,
    /// Whether the compiler also ends lines at U+2028 and U+2029, and for C# at U+0085.
    pub has_unicode_line_breaks: bool,
    /// What a server's answers depend on besides the sources. Without this, none of them is kept.
    pub dependencies: Option<Dependencies>,
    /// The language's servers, best first.
    pub servers: Vec<ServerSpec>,
}

/// What a language's servers can read besides its sources and the files that restart them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dependencies {
    /// The other files that count, in the project and in its packages.
    pub files: FilePatterns,
    /// The paths that count in each folder above the root.
    pub above_root: Vec<String>,
    /// How the names of the environment variables begin that count.
    pub variables: Vec<String>,
    /// A command that prints which toolchain is used. Each folder that it prints on a line holds packages.
    pub toolchain: Vec<String>,
    /// If a project file holds one of these, the server reads packages of which the toolchain does not know.
    pub untraceable_marks: Vec<String>,
    /// If a project file holds one of these, white space aside, the server runs some of the project's code.
    pub build_code_marks: Vec<String>,
    /// So it does if a file has this name.
    pub build_script: Option<String>,
}

/// Every built-in language.
pub fn languages() -> &'static [CatalogEntry] {
    static ENTRIES: LazyLock<Vec<CatalogEntry>> = LazyLock::new(|| {
        FILES.iter().map(|file| toml_edit::de::from_str(file).expect("the built-in catalogue is valid")).collect()
    });
    &ENTRIES
}

/// Finds a language by any of its spellings, in any case.
pub fn language(spelling: &str) -> Option<&'static CatalogEntry> {
    let spelling = spelling.trim().to_lowercase();
    languages().iter().find(|entry| entry.name == spelling || entry.aliases.contains(&spelling))
}

impl CatalogEntry {
    /// Whether a change to a file with this name restarts the language's server.
    pub(crate) fn restarts_on(&self, file_name: &str) -> bool {
        self.restart_on.matches(file_name)
    }

    /// The `languageId` with which to open a file that has `extension`.
    pub(crate) fn language_id_for(&self, extension: &str) -> &str {
        if let Some(id) = self.language_id_by_extension.get(extension) {
            return id;
        }
        self.language_id.as_deref().unwrap_or(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_server_can_be_found_and_installed() {
        for server in languages().iter().flat_map(|entry| &entry.servers) {
            assert!(!server.programs.is_empty() && !server.install.is_empty(), "{}", server.name);
        }
    }

    #[test]
    fn every_grammar_has_a_language_and_no_spelling_has_two() {
        for grammar in symbridge_cache::syntax::Grammar::all().filter(|grammar| grammar.can_parse()) {
            assert!(
                language(grammar.language_name()).is_some_and(|entry| !entry.servers.is_empty()),
                "{}",
                grammar.name()
            );
        }
        for owner in languages() {
            for alias in &owner.aliases {
                assert_eq!(language(alias).map(|entry| &entry.name), Some(&owner.name));
            }
        }
    }

    #[test]
    fn languages_are_found_as_people_spell_them() {
        let name = |spelling| language(spelling).map(|entry| entry.name.as_str());
        assert_eq!(
            [name("C#"), name(" CSharp"), name("JavaScript"), name("cobol")],
            [Some("csharp"), Some("csharp"), Some("typescript"), None]
        );
    }

    #[test]
    fn project_files_restart_their_server() {
        let restarts = |name, file| language(name).unwrap().restarts_on(file);
        assert!(restarts("csharp", "NuGet.Config") && restarts("typescript", "tsconfig.base.json"));
        assert!(restarts("csharp", "App.CSPROJ") && restarts("rust", "rust-toolchain"));
        assert!(!restarts("csharp", "App.cs") && !restarts("typescript", "data.json"));
    }

    #[test]
    fn a_language_id_comes_from_the_extension_then_the_language_then_its_name() {
        let id = |name, extension| language(name).unwrap().language_id_for(extension);
        assert_eq!(id("typescript", "tsx"), "typescriptreact");
        assert_eq!(id("typescript", "mjs"), "javascript");
        assert_eq!(id("cpp", "c"), "c");
        assert_eq!(id("bash", "sh"), "shellscript");
        assert_eq!(id("typescript", "ts"), "typescript");
    }
}
