//! The result of `analyze_solution`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_dotnet::wiring::Kind;
use symbridge_verify::ReportNote;

use super::metrics::{FunctionMetrics, MetricsSummary};
use super::problems::Diagnostic;

#[derive(Serialize)]
pub(crate) struct Analysis {
    /// The folder, or the URL without its credentials.
    pub(crate) source: String,
    /// For a URL, the commit that was cloned.
    pub(crate) commit: Option<String>,
    #[serde(flatten)]
    pub(crate) overview: Overview,
    /// It is `None` unless the code was compiled.
    pub(crate) diagnostics: Option<Diagnostics>,
    pub(crate) leftover_clone: Option<LeftoverClone>,
}

/// What the index alone says about a repository.
#[derive(Serialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub(crate) metrics: MetricsSummary,
    /// The names of the .NET projects.
    pub(crate) projects: Vec<String>,
    /// In each cycle, a project refers to the next, and the last to the first.
    pub(crate) cycles: Vec<Vec<String>>,
    /// The kinds of wiring that the projects have.
    pub(crate) wiring: Vec<WiringCount>,
    pub(crate) most_complex: Vec<FunctionMetrics>,
}

#[derive(Serialize)]
pub(crate) struct WiringCount {
    pub(crate) kind: Kind,
    pub(crate) count: usize,
}

#[derive(Serialize)]
pub(crate) struct Diagnostics {
    /// The most severe come first.
    pub(crate) rows: Vec<Diagnostic>,
    pub(crate) total_rows: usize,
    pub(crate) notes: Vec<ReportNote>,
    pub(crate) coverage: Coverage,
}

/// A clone that could not be removed. The message says why.
#[derive(Serialize)]
pub(crate) struct LeftoverClone {
    pub(crate) path: String,
    pub(crate) message: String,
}
