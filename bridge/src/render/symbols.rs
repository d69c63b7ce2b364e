//! Prints the declarations that were found or asked about, with their details and bodies.

use serde_json::Value;
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED};
use symbridge_cache::syntax::Visibility;

use super::Answer;
use super::files::within;
use super::listing::{Header, ToRow};
use super::notes::attached_notes;
use crate::results::symbols::{
    Body, Definition, Details, FoundSymbols, NameUse, OmittedBody, ShownBody, Subject, SymbolInfo, SymbolMatch,
    SymbolSearch,
};

impl Answer for FoundSymbols {
    fn text(&self) -> String {
        let mut text = self.listing.text();
        if let Some(nearest) = &self.nearest {
            text += &nearest.text("\nNearest:");
        }
        for body in &self.bodies {
            text += &match_body(body);
        }
        text
    }
}

impl Header for SymbolSearch {
    fn header(&self) -> String {
        format!("{} for {}{} {}", plural(self.matches, "match"), self.pattern, within(&self.place), self.coverage)
    }
}

impl ToRow for SymbolMatch {
    fn to_row(&self) -> Row {
        let mut row = self.declaration.to_row();
        if let Some(details) = &self.info {
            row.text += &detail_lines(details, &self.declaration.signature);
        }
        row.text += &attached_notes(&self.notes);

        let Some(members) = &self.members else { return row };
        for member in &members.rows {
            row.text += &format!("\n{member}");
        }
        let rest = members.total_rows - members.rows.len();
        if rest > 0 {
            let path = quoted(self.declaration.path.as_str());
            row.text +=
                &format!("\n    {rest} more members: get_symbols_overview relative_path={path} lists them in pages");
        }
        row
    }
}

/// The section of `find_symbol`'s answer that has a body, or the call that shows it.
pub(crate) fn match_body(body: &Body) -> String {
    match body {
        Body::Shown(ShownBody { path, lines, name_path, hash, code }) => {
            format!("\n\n{path} {lines} {name_path} hash={hash}\n{code}")
        }
        Body::Omitted(OmittedBody { path, name_path, chars, max_answer_chars }) => {
            let mut text = format!(
                "\n\nbody omitted, {chars} chars: find_symbol name_path_pattern={} relative_path={} include_body=true",
                quoted(name_path),
                quoted(path)
            );
            if let Some(size) = max_answer_chars {
                text += &format!(" max_answer_chars={size}");
            }
            text
        }
    }
}

impl Answer for SymbolInfo {
    fn text(&self) -> String {
        match self {
            Self::Definition(definition) => definition.text(),
            Self::Library(matches) => matches.text(),
            Self::Candidates { name_use, coverage, declarations } => {
                let mut header = format!("{} {coverage}", use_title(name_use));
                if !declarations.rows.is_empty() {
                    header += &format!("\n{UNVERIFIED}");
                }
                declarations.text(&header)
            }
        }
    }
}

impl Answer for Definition {
    fn text(&self) -> String {
        let mut text = format!("{} {}", subject_title(self), self.coverage);
        if let Some(name_use) = &self.name_use {
            text = format!("{} is {text}", use_title(name_use));
        }
        match &self.subject {
            Subject::ExternalLine { path, line } => text += &format!("\n{path}\n  {line}"),
            // With no row before it, the row is printed with its heading, which is the file's path.
            Subject::Local(line) => text += &line.to_row().after(&[]),
            Subject::Symbol | Subject::ExternalSymbol | Subject::NoLocation => {}
        }
        for declaration in &self.declarations {
            text += &format!("\n{}\n  {} {}", declaration.path, declaration.lines, declaration.signature);
            text += &detail_lines(&declaration.info, &declaration.signature);
        }
        text += &fact_line("type", self.inferred_type.as_deref());
        text += &fact_line("doc", self.doc.as_deref());
        text += &attached_notes(&self.notes);
        for body in &self.bodies {
            text += &definition_body(body);
        }
        text
    }
}

/// The section of `get_symbol_info`'s answer that has a body, or says how to get it.
pub(crate) fn definition_body(body: &Body) -> String {
    match body {
        Body::Shown(ShownBody { path, lines, hash, code, .. }) => format!("\n\n{path} {lines} hash={hash}\n{code}"),
        Body::Omitted(OmittedBody { path, chars, max_answer_chars, .. }) => {
            let size = max_answer_chars.unwrap_or(*chars);
            format!("\n\nbody in {path} omitted: repeat the call with max_answer_chars={size}")
        }
    }
}

/// Names the use that was asked about, such as `Total at src/Cart.cs:12`.
fn use_title(NameUse { name, path, line, is_example }: &NameUse) -> String {
    if *is_example { format!("{name}, as used at {path}:{line}") } else { format!("{name} at {path}:{line}") }
}

/// Says what the name turned out to mean, such as `method Cart/Total` or `a local`.
fn subject_title(definition: &Definition) -> String {
    let first = definition.declarations.first();
    let name = first.map(|first| format!("{} {}", first.kind, first.name_path)).unwrap_or_default();
    match definition.subject {
        Subject::Symbol => name,
        Subject::ExternalSymbol => format!("{name}, outside the project"),
        Subject::ExternalLine { .. } => "declared outside the project".into(),
        Subject::Local(_) => "a local".into(),
        Subject::NoLocation => "something for which the server gives no declaration".into(),
    }
}

/// The details that `signature` does not show already, each after a line end.
fn detail_lines(details: &Details, signature: &str) -> String {
    let mut text = fact_line("path", details.full_name_path.as_deref());
    // A declaration counts as public unless the answer says otherwise, in its signature or here.
    let is_public = details.visibility == Visibility::Public.name();
    if !is_public && !signature.contains(details.visibility) {
        text += &fact_line("visibility", Some(details.visibility));
    }
    if !details.bases.iter().all(|base| signature.contains(base)) {
        text += &fact_line("bases", Some(&details.bases.join(", ")));
    }
    text += &fact_line("attributes", details.attributes.as_deref());
    text + &fact_line("doc", details.doc.as_deref())
}

/// Gives an indented `label: value` after a line end, or nothing if there is no value.
fn fact_line(label: &str, value: Option<&str>) -> String {
    value.map(|value| format!("\n    {label}: {value}")).unwrap_or_default()
}

/// Quotes an argument for a call that the answer suggests. A JSON string prints with its quotes and escapes.
fn quoted(text: &str) -> Value {
    text.into()
}
