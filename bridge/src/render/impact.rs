//! Prints what a change to one symbol would reach.

use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED};

use super::listing::{Header, ToRow};
use crate::results::impact::{Certainty, ImpactRow, ImpactSummary};
use crate::results::location::Location;

impl Header for ImpactSummary {
    fn header(&self) -> String {
        format!(
            "{} is {}public API: {} ({} confirmed), {}, {} of wiring, {} {}",
            self.name_path,
            if self.is_public { "" } else { "not " },
            plural(self.users, "user"),
            self.confirmed_users,
            plural(self.relatives, "related declaration"),
            plural(self.wiring, "piece"),
            plural(self.tests, "test"),
            self.coverage,
        )
    }
}

impl ToRow for ImpactRow {
    fn to_row(&self) -> Row {
        let (section, mut row) = match self {
            Self::Relative(location) => ("bases, overrides and derived types, by name:", location_row(location)),
            Self::Wiring(line) => ("wiring:", line.to_row()),
            Self::User { location, certainty } => (users_section(*certainty), location_row(location)),
            Self::Tests(tests) => ("tests that can reach it:", tests.to_row()),
        };
        row.headings.insert(0, section.to_owned());
        row
    }
}

/// The heading above the users that are known with this `certainty`.
fn users_section(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Confirmed => "used by:",
        Certainty::Likely => UNVERIFIED,
        Certainty::Possible => "unverified, by a name that may well mean something else:",
    }
}

fn location_row(location: &Location) -> Row {
    let text = match location.lines {
        Some(lines) => format!("  {lines} {}", location.title()),
        // Code outside all declarations has no range of lines, so the row points to line 1.
        None => "  1 the file's own code".to_owned(),
    };
    Row::under(&location.path, text)
}
