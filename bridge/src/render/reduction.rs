//! Prints the answer of `reduce_source`: code with its comments or bodies left out.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;

use super::listing::{Header, ToRow};
use super::metrics::generated_files_line;
use crate::results::reduction::{ReducedCode, ReductionSummary};

impl Header for ReductionSummary {
    fn header(&self) -> String {
        let files = plural(self.files, "file");
        let mut header = format!("{files}, {} of {} characters", self.characters, self.characters_before);
        if self.redacted > 0 {
            header += &format!(", {} redacted", plural(self.redacted, "secret"));
        }
        format!("{header} {}{}", self.coverage, generated_files_line(self.generated_files))
    }
}

impl ToRow for ReducedCode {
    fn to_row(&self) -> Row {
        Row::under(&self.path, self.code.clone())
    }
}
