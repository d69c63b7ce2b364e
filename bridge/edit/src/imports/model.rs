//! This file defines one imported name, in the same terms for all languages.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::Span;

/// One thing that a file takes from another module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedName {
    /// The module as it is written, without quotes: `./cart`, `..shop.cart`, `net/http` or `crate::cart`.
    pub module: String,
    pub what: Imported,
    /// The name that the file gives it, if one is written.
    pub alias: Option<String>,
    /// The words that pass it on to other files, such as `export` or `pub(crate)`. It is empty if there are none.
    pub visibility: String,
    /// Whether it is written with TypeScript's `type`.
    pub is_type_only: bool,
    /// Rust's attributes above the statement, or JavaScript's `with { type: "json" }` after it.
    pub attributes: String,
}

/// What an import takes from its module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Imported {
    /// One name. JavaScript's default export is the name `default`.
    Name(String),
    /// The module itself.
    Module,
    /// All of its names.
    Wildcard,
    /// Nothing, so that the module is only run.
    Nothing,
}

/// An import with its place in a file.
#[derive(Clone, Debug)]
pub struct Placed {
    pub name: ImportedName,
    pub item: Span,
    /// The whole statement, with its attributes.
    pub statement: Span,
    /// Whether it stands outside all functions, conditions and inner modules.
    pub is_top_level: bool,
}

impl ImportedName {
    pub fn new(module: impl Into<String>, what: Imported) -> Self {
        Self {
            module: module.into(),
            what,
            alias: None,
            visibility: String::new(),
            is_type_only: false,
            attributes: String::new(),
        }
    }

    pub fn named(module: impl Into<String>, name: &str) -> Self {
        Self::new(module, Imported::Name(name.to_owned()))
    }

    /// Whether it takes the one name `name`.
    pub fn takes(&self, name: &str) -> bool {
        matches!(&self.what, Imported::Name(own) if own == name)
    }

    pub fn is_export(&self) -> bool {
        !self.visibility.is_empty()
    }

    /// Returns the name by which the file's own code uses it, if it has one.
    pub fn local_name(&self, refactorer: Refactorer) -> Option<&str> {
        // `export { a } from "./cart"` gives the file itself no name.
        if refactorer == Refactorer::TypeScript && self.is_export() {
            return None;
        }
        match (&self.alias, &self.what) {
            (Some(alias), _) if alias == "_" => None,
            (Some(alias), _) => Some(alias),
            (None, Imported::Name(name)) => Some(name),
            (None, Imported::Module) if refactorer == Refactorer::Go => Some(usual_package_name(&self.module)),
            // Python's `import shop.cart` gives the name `shop`.
            (None, Imported::Module) => self.module.split('.').next(),
            (None, Imported::Wildcard | Imported::Nothing) => None,
        }
    }

    /// Whether a file that has this import needs no `other`.
    pub(super) fn serves_for(&self, other: &Self) -> bool {
        let is_same = self.module == other.module && self.what == other.what && self.alias == other.alias;
        is_same && self.visibility == other.visibility && (other.is_type_only || !self.is_type_only)
    }

    pub(super) fn can_share_list_with(&self, other: &Self) -> bool {
        let is_listed = |name: &Self| matches!(name.what, Imported::Name(_)) && !name.takes("default");
        let is_alike = self.module == other.module && self.visibility == other.visibility;
        is_listed(self) && is_listed(other) && is_alike && self.attributes == other.attributes
    }

    /// Returns `cart`, or `cart as basket`.
    pub(super) fn with_alias(&self) -> String {
        let name = match &self.what {
            Imported::Name(name) => name,
            Imported::Module => &self.module,
            Imported::Wildcard | Imported::Nothing => "*",
        };
        match &self.alias {
            Some(alias) => format!("{name} as {alias}"),
            None => name.to_owned(),
        }
    }
}

/// Returns the name that a Go package has by convention: `yaml` for `gopkg.in/yaml.v3`, and `chi` for `go-chi/v5`.
fn usual_package_name(import_path: &str) -> &str {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = import_path.rsplit('/').find(|part| !is_version(part)).unwrap_or(import_path);
    let name = last.strip_prefix("go-").unwrap_or(last);
    name.split(['.', '-']).next().unwrap_or(name)
}
