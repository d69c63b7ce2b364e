//! A map of a large folder, from file names and sizes alone, so that it needs no index.

use std::collections::{BTreeMap, BinaryHeap};

use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use crate::find::is_auxiliary;

/// A folder with more parts than this is left whole: its parts would crowd out everything else.
const MAX_PARTS: usize = 30;
const MIN_FILES_TO_SPLIT: usize = 12;

pub type SourceFile = (RelPath, Grammar, u64);

/// Without the files that are too large to be read.
pub fn readable_bytes(files: &[SourceFile]) -> u64 {
    files.iter().map(|(.., size)| *size).filter(|&size| size <= MAX_SOURCE_BYTES).sum()
}

/// A folder with all below it, or only a folder's own files.
pub struct Area {
    pub folder: RelPath,
    pub has_subfolders: bool,
    /// Largest first.
    pub files: Vec<RelPath>,
}

/// Splits `scope` into about `wanted` areas, opening the folders with most code first.
pub fn areas(scope: &RelPath, mut files: Vec<SourceFile>, wanted: usize) -> Vec<Area> {
    files.sort_by_cached_key(|(path, _, size)| (is_auxiliary(path), std::cmp::Reverse(*size)));
    let mut areas = BTreeMap::new();
    let mut largest = BinaryHeap::from([(0, scope.clone())]);
    areas.insert(scope.clone(), files.into_iter().map(|(path, ..)| path).collect::<Vec<_>>());
    while let Some((_, folder)) = largest.pop() {
        let parts = split(&folder, &areas[&folder]);
        let fits = parts.len() <= MAX_PARTS && areas.len() + parts.len() <= wanted + 1;
        if folder != *scope && parts.len() > 1 && (!fits || areas[&folder].len() < MIN_FILES_TO_SPLIT) {
            continue;
        }
        areas.remove(&folder);
        for (part, files) in parts {
            if part != folder {
                let weight =
                    files.len() / if is_auxiliary(&part) { 20 } else { 1 + part.as_str().matches('/').count() };
                largest.push((weight, part.clone()));
            }
            areas.insert(part, files);
        }
    }
    let area = |(folder, files): (RelPath, Vec<RelPath>)| Area {
        has_subfolders: files.iter().any(|file| file.parent() != folder),
        folder,
        files,
    };
    areas.into_iter().map(area).collect()
}

/// By subfolder; the folder's own files go under its own name.
fn split(folder: &RelPath, files: &[RelPath]) -> BTreeMap<RelPath, Vec<RelPath>> {
    let mut parts: BTreeMap<RelPath, Vec<RelPath>> = BTreeMap::new();
    for file in files {
        let below = file.as_str()[folder.as_str().len()..].trim_start_matches('/');
        let part = below.split_once('/').map_or_else(|| folder.clone(), |(name, _)| folder.child(name));
        parts.entry(part).or_default().push(file.clone());
    }
    parts
}
