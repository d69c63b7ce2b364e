//! This module divides a large folder into areas. It goes by the names and sizes of files, so it needs no outlines.
//!
//! It begins with one area, and *opens* one folder after another. That replaces the folder by its *parts*: one for each
//! subfolder, and one for its own files. *Auxiliary* files are tests, samples, and generated or vendored code.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use crate::auxiliary::{is_auxiliary, is_auxiliary_folder};

/// A folder with more parts than this is left whole, since its parts would crowd out everything else.
const MAX_PARTS: usize = 30;
/// A folder with fewer files than this is left whole.
const MIN_FILES_TO_SPLIT: usize = 12;
/// How many files of a folder of tests or samples weigh as much as one file of a top folder of the product.
const AUXILIARY_DISCOUNT: usize = 20;

/// A file's path, grammar and size in bytes, as the index lists them.
pub type SourceFile = (RelPath, Grammar, u64);

/// A folder with all that is below it, or only a folder's own files.
pub struct Area {
    pub folder: RelPath,
    pub has_subfolders: bool,
    /// The largest come first, but auxiliary files come after all others.
    pub files: Vec<RelPath>,
}

/// Splits `scope` into about `wanted` areas. The folders with most code are opened first.
pub fn areas(scope: &RelPath, mut files: Vec<SourceFile>, wanted: usize) -> Vec<Area> {
    files.sort_by_cached_key(|(path, _, size)| (is_auxiliary(path), Reverse(*size)));
    let paths: Vec<RelPath> = files.into_iter().map(|(path, ..)| path).collect();

    let mut files_by_area = BTreeMap::from([(scope.clone(), paths)]);
    let mut unopened = BinaryHeap::from([(0, scope.clone())]);
    while let Some((_, folder)) = unopened.pop() {
        let files = &files_by_area[&folder];
        let parts = split_by_subfolder(&folder, files);
        // The folder's own area goes away when it is opened, hence the one more.
        let has_room = parts.len() <= MAX_PARTS && files_by_area.len() + parts.len() <= wanted + 1;
        let is_worth_splitting = has_room && files.len() >= MIN_FILES_TO_SPLIT;
        // The scope itself is always opened, and so is a folder with one part, since that adds no area.
        let is_opened = folder == *scope || parts.len() <= 1 || is_worth_splitting;
        if !is_opened {
            continue;
        }

        files_by_area.remove(&folder);
        for (part, files) in parts {
            // The part with the folder's own files cannot be split any further.
            if part != folder {
                unopened.push((weight(&part, files.len()), part.clone()));
            }
            files_by_area.insert(part, files);
        }
    }

    let mut areas = Vec::new();
    for (folder, files) in files_by_area {
        let has_subfolders = files.iter().any(|file| file.parent() != folder);
        areas.push(Area { folder, has_subfolders, files });
    }
    areas
}

/// Adds up the sizes of `files`, without those that are too large to be read.
pub fn readable_bytes(files: &[SourceFile]) -> u64 {
    files.iter().map(|(.., size)| *size).filter(|&size| size <= MAX_SOURCE_BYTES).sum()
}

/// The heaviest folder is opened first. Files count for less in a deep folder, and for little in an auxiliary one.
fn weight(folder: &RelPath, file_count: usize) -> usize {
    if is_auxiliary_folder(folder) {
        return file_count / AUXILIARY_DISCOUNT;
    }
    let depth = folder.as_str().split('/').count();
    file_count / depth
}

/// Groups `files` by the subfolder of `folder` that they are below. The folder's own files go under its own name.
fn split_by_subfolder(folder: &RelPath, files: &[RelPath]) -> BTreeMap<RelPath, Vec<RelPath>> {
    let mut parts: BTreeMap<RelPath, Vec<RelPath>> = BTreeMap::new();
    for file in files {
        let below = file.as_str()[folder.as_str().len()..].trim_start_matches('/');
        let part = match below.split_once('/') {
            Some((subfolder, _)) => folder.child(subfolder),
            None => folder.clone(),
        };
        parts.entry(part).or_default().push(file.clone());
    }
    parts
}
