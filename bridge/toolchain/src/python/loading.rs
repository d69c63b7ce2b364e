//! This module looks in edited files for two faults of imports that fail when run, and that no type checker reports.

use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;

use super::projects::Project;
use super::{cycles, typing_imports};
use crate::context::{ColumnUnit, Context, Position, Step};
use crate::report::{Finding, Report, Weight};

pub(super) struct CheckLoading {
    pub(super) project: Project,
    pub(super) edited: Vec<RelPath>,
}

impl Step for CheckLoading {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let mut report = Report::default();
        for path in self.edited.iter().filter(|path| path.extension() == "py") {
            let source = cx.read(path);
            for used in typing_imports::uses_at_run_time(path, source.text()) {
                let line = source.lines().line_of(used.span.start);
                let column = used.span.start - source.lines().start_of(line).unwrap_or_default();
                let message = format!("`{}` is imported only under TYPE_CHECKING", used.span.of(source.text()));
                // From Python 3.14 on, an annotation is no longer run when its function is defined.
                let weight = if used.is_in_annotation { Weight::Doubtful } else { Weight::Error };
                let finding = cx.error_at(&position(cx, path, line, column), "unresolved-reference", &message);
                report.findings.push(Finding { weight, ..finding });
            }

            for import in cycles::imports_of_unfinished_modules(cx, &self.project, path) {
                let message =
                    format!("`{}` is not yet defined here if {} is imported first", import.name, import.module);
                let finding = cx.error_at(&position(cx, &import.importer, import.line, 0), "circular-import", &message);
                // A program may always load its modules in an order that works.
                report.findings.push(Finding { weight: Weight::Doubtful, ..finding });
            }
        }
        Ok(report)
    }
}

/// `line` and `column` count from 0, and `column` counts bytes.
fn position(cx: &Context, path: &RelPath, line: u32, column: u32) -> Position {
    Position { file: cx.in_copy(path), line: line + 1, column: column + 1, unit: ColumnUnit::Byte }
}
