//! Words the answer of `suggest_fix_examples`.

use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, list};
use symbridge_dotnet::examples::Resemblance;

use super::Answer;
use super::listing::ToRow;
use crate::results::checks::{FixExample, FixExamples};

impl Answer for FixExamples {
    fn text(&self) -> String {
        // Such as `2 examples without CA1305, of 9 other places with the same invocation of Parse`, and the coverage.
        let counts = format!(
            "{} without {}, of {} with {} {}",
            plural(self.rows.len(), "example"),
            self.diagnostic.id,
            plural(self.similar_places, "other place"),
            resemblance(&self.resemblance),
            self.coverage
        );
        let fix =
            if self.has_fix { "The server has a fix for it: use apply_fixes" } else { "The server has no fix for it" };
        let help = match &self.help_link {
            Some(link) => format!("Help: {link}"),
            None => "It names no help page".to_owned(),
        };

        let text = list(&format!("{counts}\n{fix}. {help}\nit fires here:"), vec![self.diagnostic.to_row()], 1);
        if self.rows.is_empty() {
            return text;
        }
        let rows = self.rows.iter().map(FixExample::to_row).collect();
        list(&format!("{text}\nand not here:"), rows, self.rows.len())
    }
}

/// Prints numbered lines. The lines around the one that resembles the diagnostic's have a `-` after their numbers.
impl ToRow for FixExample {
    fn to_row(&self) -> Row {
        let mut lines = Vec::new();
        for (number, code) in (self.start_line..).zip(self.code.split('\n')) {
            let mark = if number == self.line { "" } else { "-" };
            lines.push(format!("  {number}{mark} {code}").trim_end().to_owned());
        }
        Row::under(&self.path, lines.join("\n"))
    }
}

/// Gives words such as `the same invocation of Parse`, or `the same syntax, if statement`.
fn resemblance(resemblance: &Resemblance) -> String {
    // The kind is the grammar's name for the syntax, such as `invocation_expression` or `if_statement`.
    let kind = resemblance.node_kind.trim_end_matches("_expression").replace('_', " ");
    match &resemblance.name {
        Some(name) => format!("the same {kind} of {name}"),
        None => format!("the same syntax, {kind}"),
    }
}
