//! Prints the rows that many results share.

use symbridge_base::rows::Row;

use super::listing::ToRow;
use crate::results::code::{CodeLine, Declaration};

impl ToRow for Declaration {
    fn to_row(&self) -> Row {
        self.row()
    }
}

/// Prints `20 return total;` under the file's path.
impl ToRow for CodeLine {
    fn to_row(&self) -> Row {
        Row::under(&self.path, format!("  {} {}", self.line, self.code))
    }
}
