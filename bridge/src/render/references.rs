//! Prints the uses of a symbol or a name.

use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED};

use super::files::with_context;
use super::listing::{Header, ToRow};
use crate::results::references::{Reference, ReferenceCounts};

/// The line above the rows that name a related member.
const INDIRECT: &str = "indirect, through a base, an interface or an override:";

impl Header for ReferenceCounts {
    fn header(&self) -> String {
        match self {
            Self::Semantic { name_path, references, files, indirect, unverified, of_other_types, coverage } => {
                let mut header = match *references {
                    // With a gap there may be references that were not found, so the text must not claim that there are
                    // none.
                    0 if coverage.is_partial() => format!("0 confirmed references to {name_path}"),
                    0 if *indirect > 0 => format!("0 direct references to {name_path}"),
                    0 => format!("0 references to {name_path}"),
                    count => format!("{} to {name_path} in {}", plural(count, "reference"), plural(*files, "file")),
                };
                if *indirect > 0 {
                    header += &format!(", {indirect} indirect");
                }
                if *unverified > 0 {
                    header += &format!(", {unverified} unverified");
                }
                if *of_other_types > 0 {
                    header += &format!(", of which {of_other_types} on other types are listed only by mode=syntax");
                }
                format!("{header} {coverage}")
            }
            Self::Syntax { name, uses, files, coverage } => {
                format!("{} of the name {name} in {} {coverage}", plural(*uses, "use"), plural(*files, "file"))
            }
        }
    }
}

impl ToRow for Reference {
    fn to_row(&self) -> Row {
        let mut text = format!("  {}", self.line);
        if let Some(name_path) = &self.name_path {
            text += &format!(" {name_path}:");
        }
        if let Some(code) = &self.code {
            text += &format!(" {code}");
        }
        let section = if self.is_unverified {
            UNVERIFIED
        } else if self.is_indirect {
            INDIRECT
        } else {
            ""
        };
        Row { headings: vec![section.to_owned(), self.path.clone()], text: with_context(text, &self.context) }
    }
}
