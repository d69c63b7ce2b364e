//! The requests that only the built-in C# server has. `docs/csharp.md` describes them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_types::Range;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use super::questions::malformed;
use super::{Extent, LoadedTarget, Location, Session, Severity, Target, TargetState, file_uri, location};
use crate::ServerError;

/// The meanings of some places in one file.
pub struct Bindings {
    pub is_compiled: bool,
    pub places: Vec<Binding>,
}

pub enum Binding {
    /// What the name there stands for, in any target framework.
    Declarations(Vec<Location>),
    /// Razor markup, or a Visual Basic comment or string.
    NotCode,
    Unknown,
}

/// One file of a change. A text is `None` where there is no file.
pub struct FileChange<'a> {
    pub path: &'a RelPath,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

/// `ChangeCheck.cs` has the meaning of each field.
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

#[derive(Deserialize)]
pub struct Surveyed {
    pub items: Vec<Finding>,
    pub targets: Vec<TargetState>,
}

/// A diagnostic anywhere in the solution. What belongs to no file is in its project's.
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
    /// Whether some fix is for its code. That is told only when analyzers beyond the build's are asked for.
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
    pub arity: usize,
    pub parameters: Option<Vec<String>>,
    pub signature: String,
    pub is_obsolete: bool,
    pub documentation: Documentation,
    #[serde(default)]
    pub members: Vec<LibrarySymbol>,
}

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

    pub fn location(&self) -> Location {
        Location { target: Target::Virtual(self.file.0.clone()), range: self.range }
    }
}

impl Session {
    /// Whether it is the built-in C# server, which alone answers the requests of this file.
    pub fn holds_whole_solution(&self) -> bool {
        self.loader.is_some()
    }

    pub fn path_of(&self, file: &FileName) -> RelPath {
        match location::target(file.0.clone(), self.launch.index.root()) {
            Target::File(path) => path,
            Target::Virtual(_) => RelPath::root(),
        }
    }

    /// The projects that MSBuild could not evaluate, so that nothing is known of what they compile or depend on.
    pub fn failed_projects(&self) -> Vec<PathBuf> {
        self.loader.as_ref().map(|loader| loader.failed_projects()).unwrap_or_default()
    }

    /// What the names at some offsets of each document stand for, in one round trip.
    pub async fn bind(&self, documents: &[(Document, Vec<u32>)]) -> Result<Vec<Bindings>, ServerError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Wire {
            is_compiled: bool,
            meanings: Vec<Value>,
        }

        let root = self.launch.index.root();
        let mut files = Vec::new();
        for (document, offsets) in documents {
            if !self.loader.as_ref().is_some_and(|loader| loader.has_loaded(&document.path.under(root))) {
                self.all_projects_loaded().await?;
            }
            self.show(document);
            let positions = self.positions(&document.source);
            let positions: Vec<_> = offsets.iter().map(|&offset| positions.position(offset)).collect();
            files.push(json!({ "uri": self.uri(&document.path), "positions": positions }));
        }

        let method = "symbridge/bind";
        let mut all = Vec::new();
        for file in self.ask::<Vec<Wire>>(method, json!({ "files": files })).await? {
            let mut places = Vec::new();
            for meaning in file.meanings {
                let is_known = !meaning.is_null();
                let declarations = location::read_all(meaning, root).map_err(|error| malformed(method, &error))?;
                places.push(match (is_known, declarations.is_empty()) {
                    (false, _) => Binding::Unknown,
                    (true, true) => Binding::NotCode,
                    (true, false) => Binding::Declarations(declarations),
                });
            }
            all.push(Bindings { is_compiled: file.is_compiled, places });
        }
        Ok(all)
    }

    /// Checks a change in forks of the solution, so the disk may hold either side of it. It stops after `limit`.
    pub async fn check_change(&self, files: &[FileChange<'_>], limit: Duration) -> Result<CheckedChange, ServerError> {
        let change = |it: &FileChange| json!({ "uri": self.uri(it.path), "before": it.before, "after": it.after });
        let changes: Vec<Value> = files.iter().map(change).collect();
        // It must answer before the request is given up on.
        let limit = limit.min(self.launch.limits.request.mul_f64(0.9));
        let milliseconds = i32::try_from(limit.as_millis()).unwrap_or(i32::MAX);
        self.ask("symbridge/check", json!({ "changes": changes, "milliseconds": milliseconds })).await
    }

    /// The diagnostics of a source file or a whole project that are at least so severe, or else have one of `ids`.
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
            "isBeyondBuild": extent == Extent::WithAnalyzers,
        });
        self.ask("symbridge/diagnostics", params).await
    }

    /// Each comes after those that it depends on.
    pub async fn loaded_targets(&self) -> Result<Vec<LoadedTarget>, ServerError> {
        self.ask("symbridge/projects", json!({})).await
    }

    /// `names` are the last parts of a full name, such as `JsonSerializer` and `Deserialize`.
    pub async fn library_symbols(&self, names: &[&str]) -> Result<Vec<LibrarySymbol>, ServerError> {
        self.ask("symbridge/librarySymbols", json!({ "names": names })).await
    }

    pub async fn alternatives(&self, document: &Document, offset: u32) -> Result<Alternatives, ServerError> {
        self.ask("symbridge/alternatives", self.at(document, offset)).await
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, ServerError> {
        serde_json::from_value(self.request(method, params).await?).map_err(|error| malformed(method, &error))
    }
}
