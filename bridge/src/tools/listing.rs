//! `list_dir` and `find_file` list files by their folder or their name.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_navigate::folders::{FolderListing, ListOptions, list_folder};
use symbridge_navigate::search::globs;
use symbridge_workspace::Query;

use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::files::{FileSearch, FolderSummary, PathRow};
use crate::results::page::Listing;

pub(super) struct ListDir;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListArguments {
    /// The folder. Leave out for the project's root.
    #[serde(default)]
    relative_path: String,
    /// Also list all that is below it.
    #[serde(default)]
    recursive: bool,
    /// Leave out ignored files and folders. By default, only when recursive.
    skip_ignored_files: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListDir {
    const NAME: &str = "list_dir";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str =
        "List a folder. Folders end in a slash. get_symbols_overview also tells what the files declare.";

    type Arguments = ListArguments;
    type Output = Listing<FolderSummary, PathRow>;

    async fn call(call: Call, arguments: ListArguments) -> Result<Self::Output> {
        call.query().await?.blocking(move |query| list(query, &arguments)).await
    }
}

fn list(query: &Query, arguments: &ListArguments) -> Result<Listing<FolderSummary, PathRow>> {
    let place = query.workspace.any_place(&arguments.relative_path)?;
    if place.is_file {
        return Err(Code::InvalidArgument.error(format!("{} is a file. Use read_file", place.path)));
    }
    // Inside an ignored folder, such as `node_modules`, every file is ignored. Skipping them would leave nothing to
    // show, so there they are always listed.
    let skips_ignored = arguments.skip_ignored_files.unwrap_or(arguments.recursive) && !place.is_ignored;
    let options = ListOptions { is_recursive: arguments.recursive, skips_ignored };
    let FolderListing { entries, unreadable, is_cut_short } = list_folder(query, &place.path, options);

    let mut coverage = Coverage::complete();
    if let Some(unreadable) = unreadable {
        coverage.add(Gap::UnreadableFolder { path: unreadable.folder, message: unreadable.error });
    }
    if is_cut_short {
        coverage.add(Gap::TooManyEntries);
    }

    let folders = entries.iter().filter(|entry| entry.ends_with('/')).count();
    let summary = FolderSummary { path: place.path, folders, files: entries.len() - folders, skips_ignored, coverage };
    let request = arguments.paging.request(LIST_BUDGET);
    request.list(summary, entries.len(), |position| Ok(PathRow { path: entries[position].clone() }))
}

pub(super) struct FindFile;

#[derive(Deserialize, JsonSchema)]
pub(super) struct FindArguments {
    /// A name with * and ?, such as *Service.cs; with a slash, a glob from the root.
    file_mask: String,
    /// The folder to search. Leave out for the whole project.
    #[serde(default)]
    relative_path: String,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindFile {
    const NAME: &str = "find_file";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Find files by name, in any case, among those that are not ignored.";

    type Arguments = FindArguments;
    type Output = Listing<FileSearch, PathRow>;

    async fn call(call: Call, arguments: FindArguments) -> Result<Self::Output> {
        let file_mask = arguments.file_mask.trim().to_owned();
        if file_mask.is_empty() {
            return Err(Code::InvalidArgument.error("file_mask is empty. Give a name, or * for all"));
        }
        let mask = file_mask.to_lowercase();
        let patterns = globs("file_mask", &mask)?;
        let is_whole_path = mask.contains(['/', '\\']);

        let find = move |query: &Query| {
            let place = query.workspace.place(&arguments.relative_path)?;
            let paths = query.workspace.index.paths(&place.path, |path| {
                let name = if is_whole_path { path.as_str() } else { path.file_name() }.to_lowercase();
                // As a glob, `[id].tsx` means `i.tsx` or `d.tsx`. So the mask is also compared as plain text, which
                // finds the file of that very name.
                name == mask || patterns.is_match(name)
            });
            let summary = FileSearch { file_mask, place: (&place).into(), files: paths.len() };
            let request = arguments.paging.request(LIST_BUDGET);
            request.list(summary, paths.len(), |position| Ok(PathRow { path: paths[position].to_string() }))
        };
        call.query().await?.blocking(find).await
    }
}
