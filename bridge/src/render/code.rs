//! Prints the rows that many results share.

use std::fmt;

use symbridge_base::rows::Row;

use super::listing::ToRow;
use crate::results::code::{CodeLine, Declaration, LineRange};

/// Prints `20-24 method Order/Total: decimal Total()` under the file's path.
impl ToRow for Declaration {
    fn to_row(&self) -> Row {
        let Self { path, lines, kind, name_path, signature } = self;
        Row::under(path, format!("  {lines} {kind} {name_path}: {signature}"))
    }
}

/// Prints `20 return total;` under the file's path.
impl ToRow for CodeLine {
    fn to_row(&self) -> Row {
        Row::under(&self.path, format!("  {} {}", self.line, self.code))
    }
}

/// Prints `20-24`, or `20` for one line.
impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.start_line == self.end_line {
            write!(f, "{}", self.start_line)
        } else {
            write!(f, "{}-{}", self.start_line, self.end_line)
        }
    }
}
