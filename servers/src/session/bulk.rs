//! Asks the built-in C# server for what symbridge stores: the meaning of every name, and all that decides it.
//!
//! The records in `servers/csharp/Storing` describe each field. Offsets are in UTF-16 units.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range};
use serde::{Deserialize, Serialize};
use serde_json::json;
use symbridge_cache::text::RelPath;

use super::Session;
use crate::built_in::SHAPING_EXTENSIONS;
use crate::error::ServerError;
use crate::location::{self, Location};

/// All that decides what the names in one project mean, apart from the SDK.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectInputs<P = RelPath> {
    pub path: P,
    pub files: Vec<P>,
    pub assets: Option<P>,
    pub sources: Vec<P>,
    pub patterns: Vec<FilePattern<P>>,
    pub references: Vec<P>,
    pub tools: Vec<P>,
    pub reads_bodies: bool,
    pub is_whole: bool,
    pub can_be_bound: bool,
}

/// The files at any depth below a folder whose names end alike, in any case.
#[derive(Clone, Serialize, Deserialize)]
pub struct FilePattern<P = RelPath> {
    pub folder: P,
    pub ending: String,
}

/// How much of the machine a request may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    Foreground,
    Background,
}

/// What the numbers in an answer stand for.
pub struct MeaningTable {
    pub places: Vec<BoundPlace>,
    /// Each lists the `places` where some symbols are declared.
    pub meanings: Vec<Vec<usize>>,
}

pub struct BoundPlace {
    pub location: Location,
    /// It is 0 unless the place is in a file.
    pub offset: u32,
}

/// The result of [`Session::bind_files`].
pub struct BoundFiles {
    pub table: MeaningTable,
    pub files: Vec<BoundFile>,
}

/// Each list has an offset, then a meaning, then the next offset.
#[derive(Deserialize)]
pub struct BoundFile {
    pub names: Vec<u32>,
    pub unnamed: Vec<u32>,
}

/// The result of [`Session::bind_project`].
pub struct BoundProject {
    pub table: MeaningTable,
    /// Pairs of meanings.
    pub bases: Vec<(usize, usize)>,
    /// Pairs of a place and a meaning.
    pub uses: Vec<(usize, usize)>,
    pub depends_on_bodies: bool,
}

#[derive(Deserialize)]
struct WireTable {
    documents: Vec<String>,
    places: Vec<(usize, u32, u32, u32)>,
    meanings: Vec<Vec<usize>>,
}

impl Session {
    /// The version of the SDK that the built-in server runs on.
    pub fn sdk_version(&self) -> Option<&str> {
        Some(&self.loader.as_ref()?.sdk().version)
    }

    /// Whether a file that the index does not see has changed since the server was last brought up to date. Blocks.
    pub fn has_missed_changes(&self) -> bool {
        self.loader.as_ref().is_some_and(|loader| loader.watched.has_any_changed())
    }

    /// The inputs of every loaded project.
    pub async fn project_inputs(&self) -> Result<Vec<ProjectInputs>, ServerError> {
        self.all_projects_loaded().await?;
        let method = "symbridge/inputs";
        let projects: Vec<ProjectInputs<PathBuf>> = self.request_typed(method, json!({})).await?;
        let relative = projects.into_iter().map(|inputs| inputs.relative_to(self.launch.root()));
        let relative: Option<Vec<ProjectInputs>> = relative.collect();
        relative.ok_or_else(|| ServerError::Unsupported("storing the bindings of files on another drive".into()))
    }

    /// Binds every name in `files` as `project` compiles them.
    pub async fn bind_files(
        &self,
        project: &RelPath,
        files: &[RelPath],
        priority: Priority,
    ) -> Result<BoundFiles, ServerError> {
        #[derive(Deserialize)]
        struct Wire {
            table: WireTable,
            files: Vec<BoundFile>,
        }

        self.all_projects_loaded().await?;
        let params = json!({
            "project": project.under(self.launch.root()),
            "files": self.uris(files),
            "isBackground": priority == Priority::Background,
        });
        let answer: Wire = self.request_typed("symbridge/bindFiles", params).await?;
        Ok(BoundFiles { table: self.read_table(answer.table)?, files: answer.files })
    }

    /// Finds what derives from what in `project`, and the uses in its code outside the `indexed` files.
    pub async fn bind_project(&self, project: &RelPath, indexed: &[RelPath]) -> Result<BoundProject, ServerError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Wire {
            table: WireTable,
            bases: Vec<(usize, usize)>,
            uses: Vec<(usize, usize)>,
            depends_on_bodies: bool,
        }

        self.all_projects_loaded().await?;
        let params = json!({ "project": project.under(self.launch.root()), "indexed": self.uris(indexed) });
        let Wire { table, bases, uses, depends_on_bodies } =
            self.request_typed("symbridge/bindProject", params).await?;
        Ok(BoundProject { table: self.read_table(table)?, bases, uses, depends_on_bodies })
    }

    fn uris(&self, paths: &[RelPath]) -> Vec<String> {
        paths.iter().map(|path| self.launch.uri(path)).collect()
    }

    fn read_table(&self, table: WireTable) -> Result<MeaningTable, ServerError> {
        let targets: Vec<_> =
            table.documents.into_iter().map(|uri| location::target(uri, self.launch.root())).collect();
        let mut places = Vec::with_capacity(table.places.len());
        for (document, offset, line, character) in table.places {
            let Some(target) = targets.get(document).cloned() else {
                return Err(ServerError::malformed("a request for bindings", "a place is in no document"));
            };
            let position = Position { line, character };
            places.push(BoundPlace { location: Location { target, range: Range::new(position, position) }, offset });
        }
        Ok(MeaningTable { places, meanings: table.meanings })
    }
}

impl ProjectInputs<PathBuf> {
    /// Gives `None` if no path leads from `root` to one of the files.
    fn relative_to(self, root: &Path) -> Option<ProjectInputs> {
        let relative = |path: &PathBuf| RelPath::between(root, path);
        let all_relative = |paths: &[PathBuf]| paths.iter().map(relative).collect::<Option<Vec<_>>>();

        let path = relative(&self.path)?;
        let mut patterns = Vec::new();
        for FilePattern { folder, ending } in self.patterns {
            patterns.push(FilePattern { folder: relative(&folder)?, ending });
        }
        for extension in SHAPING_EXTENSIONS {
            patterns.push(FilePattern { folder: path.parent(), ending: format!(".{extension}") });
        }
        Some(ProjectInputs {
            path,
            files: all_relative(&self.files)?,
            assets: self.assets.as_ref().and_then(relative),
            sources: all_relative(&self.sources)?,
            patterns,
            references: all_relative(&self.references)?,
            tools: all_relative(&self.tools)?,
            reads_bodies: self.reads_bodies,
            is_whole: self.is_whole,
            can_be_bound: self.can_be_bound,
        })
    }
}
