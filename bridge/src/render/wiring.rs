//! Prints what .NET connects at run time.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_dotnet::wiring::Basis;

use super::listing::{Header, ToRow};
use crate::results::wiring::{WiringLine, WiringRow, WiringSummary};

impl Header for WiringSummary {
    fn header(&self) -> String {
        let noun = self.kind.noun();
        let mut header = plural(self.wires + self.undecided, noun);
        if self.uses > 0 {
            header += &format!(" and {}", plural(self.uses, "use"));
        }
        header += &format!("{} {}", query_phrase(self), self.coverage);

        if self.undecided > 0 {
            header += &format!(
                "\nthe text leaves {} of them open; ? and … stand for what is known only at run time",
                self.undecided
            );
        }
        if self.unlisted_undecided > 0 && self.wires == 0 {
            let others = plural(self.unlisted_undecided, &format!("other {noun}"));
            header += &format!("\n{others} cannot be told from the text, and may be it: leave out query to list them");
        }
        header
    }
}

/// Gives a phrase such as ` for IMail`. It is empty if there was no query.
fn query_phrase(summary: &WiringSummary) -> String {
    let query = &summary.query;
    let rows = summary.wires + summary.undecided + summary.uses;
    match summary.basis {
        Basis::All => String::new(),
        Basis::Url if rows > 1 => format!(" for {query}, best first"),
        Basis::PartOfName if rows > 0 => format!(" with {query} as part of a name"),
        Basis::Name | Basis::Url | Basis::PartOfName => format!(" for {query}"),
    }
}

impl ToRow for WiringRow {
    fn to_row(&self) -> Row {
        self.line.to_row()
    }
}

impl ToRow for WiringLine {
    fn to_row(&self) -> Row {
        Row::under(&self.path, format!("  {} {}", self.line, self.wiring))
    }
}
