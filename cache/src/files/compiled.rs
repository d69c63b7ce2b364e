//! Tells which of the files that git ignores a project compiles all the same. Those are indexed like any other source.
//!
//! Only names are looked at, since this is asked during every walk. Any other ignored file is left out, even if code
//! imports it: it is as likely to be a build's output, or to hold secrets.

use crate::syntax::Grammar;
use crate::text::RelPath;

/// What generators put at the end of a file's stem, as in `Form.Designer.cs`, `routes.gen.ts` and `order_pb2.py`.
const GENERATED_ENDINGS: &[&str] =
    &[".designer", ".g", ".g.i", ".gen", ".generated", ".pb", "_generated", "_pb", "_pb2", "_pb2_grpc"];
/// The usual names of a folder that a generator fills with sources.
const GENERATED_FOLDERS: &[&str] = &["__generated__", "_generated", "gen", "generated"];
/// The folders that .NET builds write to. `artifacts` has those of all projects, if a solution asks for that.
const BUILD_FOLDERS: &[&str] = &["artifacts", "bin", "obj"];

/// Whether the .NET project with this text surely compiles every C# file below its folder. One of the old kind, or one
/// that turns default items off, may list its files.
pub fn compiles_all_below(project_file: &str) -> bool {
    project_file.contains("Sdk=") && !project_file.contains("EnableDefault")
}

/// What is known of the folder that an ignored entry is in.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Folder {
    /// Git ignores the folder as a whole.
    pub(super) is_ignored: bool,
    /// It is, or lies in, an ignored folder of generated sources.
    is_generated: bool,
    /// It is, or lies in, the folder of a .NET project that compiles every C# file below it.
    is_in_dotnet_project: bool,
}

impl Folder {
    /// Describes the folder at `path`, which lies in this one. `project_file` is the text of its .NET project, if any.
    pub(super) fn enter(self, path: &RelPath, is_ignored: bool, project_file: Option<&str>) -> Self {
        Self {
            is_ignored,
            is_generated: self.is_generated || (is_ignored && self.has_generated_folder(path)),
            is_in_dotnet_project: project_file.map_or(self.is_in_dotnet_project, compiles_all_below),
        }
    }

    /// Whether the ignored entry at `path` is compiled or, if it `is_folder`, may hold a file that is.
    pub(super) fn compiles(self, path: &RelPath, is_folder: bool) -> bool {
        if is_folder {
            let is_of_dotnet_project = self.is_in_dotnet_project && !is_named(path, BUILD_FOLDERS);
            return self.is_generated || self.has_generated_folder(path) || is_of_dotnet_project;
        }

        let Some(grammar) = Grammar::for_path(path).filter(|grammar| grammar.can_parse()) else { return false };
        let rules = &grammar.language().projects;
        if self.is_generated || (self.is_in_dotnet_project && rules.uses_msbuild) {
            return true;
        }
        !self.is_ignored && (rules.compiles_whole_folders || has_generated_name(path))
    }

    /// Whether the folder at `path`, in this one, is for generated sources. Within `build` or `dist`, none is.
    fn has_generated_folder(self, path: &RelPath) -> bool {
        !self.is_ignored && is_named(path, GENERATED_FOLDERS)
    }
}

/// Whether the file's name says that a tool has written it.
pub(crate) fn has_generated_name(path: &RelPath) -> bool {
    let stem = path.stem().to_ascii_lowercase();
    GENERATED_ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

fn is_named(path: &RelPath, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(path.file_name()))
}
