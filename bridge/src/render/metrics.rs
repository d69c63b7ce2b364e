//! Prints totals and rankings of size and complexity.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;

use super::files::within;
use super::listing::{Header, ToRow};
use crate::results::metrics::{FunctionMetrics, LanguageMetrics, MetricsSummary, Totals};

impl Header for MetricsSummary {
    fn header(&self) -> String {
        let mut header = format!("{}{} {}", totals(&self.totals), within(&self.place), self.coverage);
        header += &generated_files_line(self.generated_files);
        for language in &self.languages {
            header += &format!("\n{}", language_line(language));
        }
        header
    }
}

/// Says, after a line end, how many generated files were left out. It is empty if none were.
pub(super) fn generated_files_line(count: usize) -> String {
    if count == 0 { String::new() } else { format!("\nleft out: {}", plural(count, "generated file")) }
}

fn totals(totals: &Totals) -> String {
    let Totals { files, code_lines, functions } = *totals;
    format!("{}, {} of code, {}", plural(files, "file"), plural(code_lines, "line"), plural(functions, "function"))
}

fn language_line(metrics: &LanguageMetrics) -> String {
    let mut line = format!(
        "{}: {}, {}; {} comment and {} blank lines",
        metrics.language,
        totals(&metrics.totals),
        plural(metrics.types, "type"),
        metrics.comment_lines,
        metrics.blank_lines,
    );
    if let Some(complexity) = &metrics.complexity {
        line += &format!("; complexity {:.1} on average, {} at most", complexity.mean, complexity.max);
    }
    line
}

/// Prints `6-9 Orders/Find: complexity 1, 4 lines, 1 parameter` under the file's path.
impl ToRow for FunctionMetrics {
    fn to_row(&self) -> Row {
        let Self { path, lines, name_path, complexity, length, parameters } = self;
        let size = format!("{}, {}", plural(*length as usize, "line"), plural(*parameters, "parameter"));
        Row::under(path, format!("  {lines} {name_path}: complexity {complexity}, {size}"))
    }
}
