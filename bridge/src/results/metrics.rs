//! The result of `get_metrics`: totals of size and complexity, and a ranking of functions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_insight::metrics::{FileMetrics, Function};
use symbridge_insight::scan::Scan;
use symbridge_workspace::Place;

use super::code::LineRange;
use super::files::SearchedPlace;
use super::page::Listing;

pub(crate) type MetricsResult = Listing<MetricsSummary, FunctionMetrics>;

#[derive(Serialize)]
pub(crate) struct MetricsSummary {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    #[serde(flatten)]
    pub(crate) totals: Totals,
    /// How many generated files were left out.
    pub(crate) generated_files: usize,
    /// The language with the most lines of code comes first.
    pub(crate) languages: Vec<LanguageMetrics>,
    pub(crate) coverage: Coverage,
}

impl MetricsSummary {
    pub(crate) fn of(scan: &Scan<FileMetrics>, place: &Place) -> Self {
        let mut by_language = BTreeMap::<&'static str, Vec<&FileMetrics>>::new();
        for file in &scan.files {
            by_language.entry(file.language).or_default().push(file);
        }
        let mut languages: Vec<_> = by_language.iter().map(|(name, files)| LanguageMetrics::of(name, files)).collect();
        languages.sort_by_key(|language| Reverse(language.totals.code_lines));

        Self {
            place: place.into(),
            totals: Totals::of(&Vec::from_iter(&scan.files)),
            generated_files: scan.generated,
            languages,
            coverage: scan.coverage.clone(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Totals {
    pub(crate) files: usize,
    pub(crate) code_lines: usize,
    pub(crate) functions: usize,
}

impl Totals {
    fn of(files: &[&FileMetrics]) -> Self {
        Self {
            files: files.len(),
            code_lines: files.iter().map(|file| file.code_lines).sum(),
            functions: files.iter().map(|file| file.functions.len()).sum(),
        }
    }
}

/// The counts for all the files of one language.
#[derive(Serialize)]
pub(crate) struct LanguageMetrics {
    pub(crate) language: &'static str,
    #[serde(flatten)]
    pub(crate) totals: Totals,
    pub(crate) types: usize,
    pub(crate) comment_lines: usize,
    pub(crate) blank_lines: usize,
    /// It is `None` if there are no functions.
    pub(crate) complexity: Option<Complexity>,
}

impl LanguageMetrics {
    fn of(language: &'static str, files: &[&FileMetrics]) -> Self {
        Self {
            language,
            totals: Totals::of(files),
            types: files.iter().map(|file| file.types).sum(),
            comment_lines: files.iter().map(|file| file.comment_lines).sum(),
            blank_lines: files.iter().map(|file| file.blank_lines).sum(),
            complexity: Complexity::of(files),
        }
    }
}

/// The cyclomatic complexity of some functions.
#[derive(Serialize)]
pub(crate) struct Complexity {
    pub(crate) mean: f64,
    pub(crate) max: u32,
}

impl Complexity {
    fn of(files: &[&FileMetrics]) -> Option<Self> {
        let all: Vec<u32> = files.iter().flat_map(|file| &file.functions).map(|function| function.complexity).collect();
        let max = *all.iter().max()?;
        let sum: f64 = all.iter().copied().map(f64::from).sum();
        Some(Self { mean: sum / all.len() as f64, max })
    }
}

#[derive(Serialize)]
pub(crate) struct FunctionMetrics {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) name_path: String,
    pub(crate) complexity: u32,
    /// How many lines it has.
    pub(crate) length: u32,
    pub(crate) parameters: usize,
}

impl FunctionMetrics {
    pub(crate) fn of(file: &FileMetrics, function: &Function) -> Self {
        let (start_line, end_line) = function.lines;
        Self {
            path: file.path.clone(),
            lines: LineRange { start_line, end_line },
            name_path: function.name_path.clone(),
            complexity: function.complexity,
            length: function.length(),
            parameters: function.parameters,
        }
    }
}
