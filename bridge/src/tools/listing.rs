//! `list_dir` and `find_file`.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_navigate::folders::{FolderListing, ListOptions, list_folder};
use symbridge_navigate::search::globs;
use symbridge_workspace::{Query, in_place};

use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};

pub(super) struct ListDir;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Folder {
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

    type Arguments = Folder;
    type Output = String;

    async fn call(
        call: Call,
        Folder { relative_path, recursive, skip_ignored_files, paging }: Folder,
    ) -> Result<String> {
        let list = move |query: &Query| {
            let place = query.workspace.any_place(&relative_path)?;
            if place.is_file {
                return Err(Code::InvalidArgument.error(format!("{} is a file. Use read_file", place.path)));
            }
            let skips_ignored = skip_ignored_files.unwrap_or(recursive) && !place.is_ignored;
            let options = ListOptions { is_recursive: recursive, skips_ignored };
            let FolderListing { entries, unreadable, is_cut_short } = list_folder(query, &place.path, options);
            let folders = entries.iter().filter(|it| it.ends_with('/')).count();
            let mut header = format!("{} and {}", plural(folders, "folder"), plural(entries.len() - folders, "file"));
            header.extend((!place.path.is_root()).then(|| format!(" in {}", place.path)));
            header.extend(skips_ignored.then_some(", without ignored ones"));
            header.extend(unreadable.map(|it| format!(" (partial: {}/ cannot be listed: {})", it.folder, it.error)));
            header.extend(is_cut_short.then_some(" (partial: there are too many; name a folder below)"));
            Ok(paging
                .page(&header, entries.len(), paging.budget(LIST_BUDGET), |at| Ok(Row::plain(entries[at].clone())))?
                .text)
        };
        call.query().await?.blocking(list).await
    }
}

pub(super) struct FindFile;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Mask {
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

    type Arguments = Mask;
    type Output = String;

    async fn call(call: Call, Mask { file_mask, relative_path, paging }: Mask) -> Result<String> {
        let mask = file_mask.trim().to_lowercase();
        if mask.is_empty() {
            return Err(Code::InvalidArgument.error("file_mask is empty. Give a name, or * for all"));
        }
        let (patterns, is_path) = (globs("file_mask", &mask)?, mask.contains(['/', '\\']));
        let find = move |query: &Query| {
            let place = query.workspace.place(&relative_path)?;
            let paths = query.workspace.index.paths(&place.path, |path| {
                let name = if is_path { path.as_str() } else { path.file_name() }.to_lowercase();
                name == mask || patterns.is_match(name)
            });
            let header = format!("{} for {}{}", plural(paths.len(), "file"), file_mask.trim(), in_place(&place));
            Ok(paging
                .page(&header, paths.len(), paging.budget(LIST_BUDGET), |at| Ok(Row::plain(paths[at].to_string())))?
                .text)
        };
        call.query().await?.blocking(find).await
    }
}
