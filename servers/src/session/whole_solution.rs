//! Makes the requests that only the built-in C# server has. `docs/csharp.md` describes them.
//!
//! A *target* is one project as it is compiled for one target framework.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_types::Range;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use super::Session;
use super::diagnostics::{Extent, Severity};
use crate::built_in::{LoadedTarget, TargetState};
use crate::error::ServerError;
use crate::location::{self, Location, Target, file_uri};

/// The share of the limit for requests that a check may use, so that it answers before the request is given up on.
const CHECK_SHARE_OF_LIMIT: f64 = 0.9;

/// What the names at some places of one file stand for.
pub struct Bindings {
    /// Some loaded project compiles the file.
    pub is_compiled: bool,
    /// One binding for each place that was asked about, in order.
    pub places: Vec<Binding>,
}

/// What the name at one place stands for.
pub enum Binding {
    /// It stands for these declarations, in one target framework or another.
    Declarations(Vec<Location>),
    /// The place is Razor markup, or a Visual Basic comment or string.
    NotCode,
    /// The compiler cannot tell.
    Unknown,
}

/// One file of a change. A text is `None` where there is no file.
pub struct FileChange<'a> {
    pub path: &'a RelPath,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

/// The result of [`Session::check_change`]. `ChangeCheck.cs` has the meaning of each field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckedChange {
    pub before: Vec<Finding>,
    pub after: Vec<Finding>,
    pub checked_files: usize,
    pub is_finished: bool,
    pub ran_analyzers: bool,
    pub not_compiled: Vec<FileName>,
    pub inactive: Vec<FileName>,
    pub changed_names: Vec<String>,
    pub reached_names: Vec<String>,
    pub reaches_all: bool,
    pub unresolved: Vec<Unresolved>,
    pub targets: Vec<TargetState>,
}

/// Code that a change touches, and whose types the compiler cannot find.
#[derive(Deserialize)]
pub struct Unresolved {
    #[serde(rename = "uri")]
    pub file: FileName,
    pub project: PathBuf,
    pub types: Vec<String>,
}

/// The result of [`Session::survey`].
#[derive(Deserialize)]
pub struct Surveyed {
    pub items: Vec<Finding>,
    pub targets: Vec<TargetState>,
}

/// A diagnostic anywhere in the solution. One that belongs to no source file is placed in its project's file.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(rename = "uri")]
    pub file: FileName,
    range: Range,
    severity: u64,
    pub code: String,
    pub message: String,
    pub project: PathBuf,
    /// The target frameworks that report it, if the file has others that do not.
    pub frameworks: Option<Vec<String>>,
    /// The generated file that it is really in.
    pub generated_file: Option<String>,
    /// Whether the server has a fix for diagnostics with this `code`. It tells that only for [`Extent::WithAnalyzers`].
    pub has_fix: bool,
}

/// A file as the server names it. [`Session::path_of`] gives its path.
#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileName(String);

/// A type or member of a referenced assembly.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LibrarySymbol {
    pub name: String,
    /// The full name of the type or namespace that it is in.
    pub container: String,
    pub assembly: String,
    pub is_type: bool,
    /// How many type parameters it has.
    pub arity: usize,
    /// The types of its parameters, if it is a method.
    pub parameters: Option<Vec<String>>,
    pub signature: String,
    pub is_obsolete: bool,
    pub documentation: Documentation,
    #[serde(default)]
    pub members: Vec<LibrarySymbol>,
}

/// The documentation comment of a [`LibrarySymbol`].
#[derive(Deserialize)]
pub struct Documentation {
    pub summary: String,
    /// A line for each parameter, the result and each exception.
    pub details: Vec<String>,
}

/// What could stand where the compiler has an error.
#[derive(Default, Deserialize)]
pub struct Alternatives {
    /// The names in scope.
    pub names: Vec<String>,
    /// The namespaces that a `using` could bring the name in from.
    pub namespaces: Vec<String>,
    /// The signatures of what is called there, if none fits.
    pub overloads: Vec<String>,
}

impl Finding {
    pub fn severity(&self) -> Severity {
        Severity::from_number(self.severity)
    }

    /// Its place, for [`Session::spans`], which reads only the range. The file is left as the server's URI;
    /// [`Session::path_of`] gives its path.
    pub fn location(&self) -> Location {
        Location { target: Target::Virtual(self.file.0.clone()), range: self.range }
    }
}

impl Session {
    /// Whether this is the built-in C# server, which alone answers the requests of this file.
    pub fn holds_whole_solution(&self) -> bool {
        self.loader.is_some()
    }

    /// The path of `file`, or the project's root if it has none.
    pub fn path_of(&self, file: &FileName) -> RelPath {
        location::relative_path(&file.0, self.launch.root()).unwrap_or_else(RelPath::root)
    }

    /// The projects that MSBuild could not evaluate, so that nothing is known of what they compile or depend on.
    pub fn failed_projects(&self) -> Vec<PathBuf> {
        match &self.loader {
            Some(loader) => loader.failed_projects(),
            None => Vec::new(),
        }
    }

    /// What the names at some offsets of each document stand for, in one round trip.
    pub async fn bind(&self, documents: &[(Document, Vec<u32>)]) -> Result<Vec<Bindings>, ServerError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Wire {
            is_compiled: bool,
            meanings: Vec<Value>,
        }

        let root = self.launch.root();
        let mut files = Vec::new();
        for (document, offsets) in documents {
            // The server loads in two stages, and this file may belong to a project of the second.
            let is_loaded = self.loader.as_ref().is_some_and(|loader| loader.has_loaded(&document.path.under(root)));
            if !is_loaded {
                self.all_projects_loaded().await?;
            }
            self.show(document);
            let converter = self.positions(&document.source);
            let positions: Vec<_> = offsets.iter().map(|&offset| converter.position(offset)).collect();
            files.push(json!({ "uri": self.launch.uri(&document.path), "positions": positions }));
        }

        let method = "symbridge/bind";
        let answer: Vec<Wire> = self.request_typed(method, json!({ "files": files })).await?;
        let mut bindings = Vec::new();
        for file in answer {
            let mut places = Vec::new();
            for meaning in file.meanings {
                places.push(read_binding(meaning, root).map_err(|error| ServerError::malformed(method, error))?);
            }
            bindings.push(Bindings { is_compiled: file.is_compiled, places });
        }
        Ok(bindings)
    }

    /// Compares the diagnostics before and after a change. The server applies both texts to copies of the solution in
    /// memory, so the disk may hold either. The check stops after `limit`.
    pub async fn check_change(&self, files: &[FileChange<'_>], limit: Duration) -> Result<CheckedChange, ServerError> {
        let mut changes = Vec::new();
        for file in files {
            changes.push(json!({ "uri": self.launch.uri(file.path), "before": file.before, "after": file.after }));
        }
        let limit = limit.min(self.launch.limits.request.mul_f64(CHECK_SHARE_OF_LIMIT));
        let milliseconds = i32::try_from(limit.as_millis()).unwrap_or(i32::MAX);
        self.request_typed("symbridge/check", json!({ "changes": changes, "milliseconds": milliseconds })).await
    }

    /// The diagnostics of a source file or a whole project that are at least as grave as `severity`, or else have one
    /// of `ids`.
    pub async fn survey(
        &self,
        file: &Path,
        extent: Extent,
        severity: Severity,
        ids: &[String],
    ) -> Result<Surveyed, ServerError> {
        let params = json!({
            "uri": file_uri(file),
            "severity": severity.number(),
            "ids": ids,
            // This also runs the analyzers that a build does not: the editor's style rules, and those that the settings add.
            "isBeyondBuild": extent == Extent::WithAnalyzers,
        });
        self.request_typed("symbridge/diagnostics", params).await
    }

    /// Every target that the server has loaded. Each comes after those that it depends on.
    pub async fn loaded_targets(&self) -> Result<Vec<LoadedTarget>, ServerError> {
        self.request_typed("symbridge/projects", json!({})).await
    }

    /// The symbols of referenced assemblies whose full name ends in `names`, such as `JsonSerializer` and
    /// `Deserialize`.
    pub async fn library_symbols(&self, names: &[&str]) -> Result<Vec<LibrarySymbol>, ServerError> {
        self.request_typed("symbridge/librarySymbols", json!({ "names": names })).await
    }

    /// What could stand at `offset`, where the compiler has an error.
    pub async fn alternatives(&self, document: &Document, offset: u32) -> Result<Alternatives, ServerError> {
        self.request_typed("symbridge/alternatives", self.show_position(document, offset)).await
    }

    pub(super) async fn request_typed<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, ServerError> {
        let answer = self.request(method, params).await?;
        serde_json::from_value(answer).map_err(|error| ServerError::malformed(method, error))
    }
}

/// The server sends `null` for a name that it cannot bind, and an empty list for a place that is not code.
fn read_binding(meaning: Value, root: &Path) -> serde_json::Result<Binding> {
    if meaning.is_null() {
        return Ok(Binding::Unknown);
    }
    let declarations = location::read_all(meaning, root)?;
    if declarations.is_empty() { Ok(Binding::NotCode) } else { Ok(Binding::Declarations(declarations)) }
}
