//! Auxiliary files are those beside the product's own code: tests, samples, generated and vendored code.

use symbridge_cache::languages::rules::testing::{is_test_folder, is_test_path};
use symbridge_cache::text::RelPath;

/// The words that make a path auxiliary. `g`, `designer` and `min` are as in `A.g.cs`, `A.Designer.cs` and `a.min.js`.
const AUXILIARY_WORDS: &[&str] = &[
    "benchmarks",
    "designer",
    "example",
    "examples",
    "external",
    "g",
    "generated",
    "min",
    "mocks",
    "sample",
    "samples",
    "vendor",
];

/// Whether the file at `path` is auxiliary, and so is rarely what a bare name is meant to find.
pub fn is_auxiliary(path: &RelPath) -> bool {
    has_auxiliary_word(path) || is_test_path(path)
}

/// Whether the files in the folder at `path` are auxiliary.
pub(crate) fn is_auxiliary_folder(path: &RelPath) -> bool {
    has_auxiliary_word(path) || path.as_str().split('/').any(is_test_folder)
}

fn has_auxiliary_word(path: &RelPath) -> bool {
    let mut words = path.as_str().split(['/', '.', '_', '-']);
    words.any(|word| AUXILIARY_WORDS.iter().any(|listed| listed.eq_ignore_ascii_case(word)))
}
