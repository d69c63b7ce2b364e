//! This module has the code actions for Python that its servers lack, or get wrong. They go by the syntax, and only
//! the types of a new function are asked of the server.

mod annotations;
mod extract_function;
mod extract_variable;
mod flow;
mod inline_variable;
mod statements;
#[cfg(test)]
mod tests;
mod variables;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Replacement, Span};
use symbridge_edit::imports::{self, Imported, ImportedName};
use symbridge_edit::{Draft, Parsed};
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::{Query, RequestError, changed_meanwhile};

use self::annotations::Hovers;
use self::extract_function::Extraction;
use crate::modules::python::ways_to_import;
use crate::names::free_names;

/// An action that suits the chosen lines.
pub(super) struct Offer {
    pub(super) title: String,
    /// The error says why the action could change what the code does. Such an action is not listed.
    plan: Result<Plan, String>,
}

enum Plan {
    Edits(Vec<Replacement>),
    Import(ImportedName),
    Function(Extraction),
}

/// Returns the actions for the `code` of some lines, of which the server finds fault with the places `faulty`. There are
/// none for another language. Blocks.
pub(super) fn offers(query: &Query, document: Document, code: Span, faulty: &[Span]) -> Vec<Offer> {
    let Some(file) = Parsed::of(document).ok().filter(|file| file.refactorer == Refactorer::Python) else {
        return Vec::new();
    };
    let mut offers = missing_imports(query, &file, code, faulty);
    let Some(selection) = statements::selected(&file, code) else { return offers };
    offers.extend(extract_function::offer(&file, &selection));
    if let [statement] = selection.statements[..] {
        offers.extend(extract_variable::offers(&file, statement));
        offers.extend(inline_variable::offer(&file, statement));
    }
    offers
}

fn missing_imports(query: &Query, file: &Parsed, code: Span, faulty: &[Span]) -> Vec<Offer> {
    let outline = &file.document.outline;
    let present = imports::all(file);
    let draft = Draft::new(query.workspace.clone(), String::new());
    let mut offers: Vec<Offer> = Vec::new();
    for place in free_names(file).into_iter().filter(|place| code.covers(*place) && faulty.contains(place)) {
        let name = place.of(file.source());
        let is_declared = outline.children(None).any(|id| &*outline.symbols[id].name == name);
        let is_imported = present.iter().any(|placed| placed.name.local_name(file.refactorer) == Some(name));
        if is_declared || is_imported {
            continue;
        }
        let mut ways = ways_to_import(&draft, file, name);
        // The `uuid` of `uuid.uuid4()` is likely a module. The check of the change shows whether there is one.
        if ways.is_empty() && file.source()[place.end as usize..].starts_with('.') {
            ways.push(ImportedName::new(name, Imported::Module));
        }
        for import in ways {
            let title = format!("Add import: {}", imports::statement(file.refactorer, &import, ""));
            if offers.iter().all(|offer| offer.title != title) {
                offers.push(Offer { title, plan: Ok(Plan::Import(import)) });
            }
        }
    }
    offers
}

impl Offer {
    pub(super) fn is_safe(&self) -> bool {
        self.plan.is_ok()
    }

    pub(super) async fn take(
        &self,
        query: &Query,
        lease: &ExclusiveLease,
        document: &Document,
    ) -> Result<Draft, RequestError> {
        let mut hovers = Hovers::new();
        if let Ok(Plan::Function(extraction)) = &self.plan {
            lease.offer(document);
            for offset in extraction.places_to_ask() {
                hovers.extend(query.in_time(lease.hover(document, offset)).await?.map(|hover| (offset, hover)));
            }
        }
        let mut draft = Draft::new(query.workspace.clone(), self.title.clone());
        self.write(&mut draft, document, &hovers)?;
        Ok(draft)
    }

    fn write(&self, draft: &mut Draft, document: &Document, hovers: &Hovers) -> Result<()> {
        let path = draft.workspace().destination(&document.path)?;
        if draft.document(&path)?.source.hash() != document.source.hash() {
            return Err(changed_meanwhile(&path));
        }
        match &self.plan {
            Ok(Plan::Edits(edits)) => draft.replace(&path, edits),
            Ok(Plan::Import(import)) => imports::add(draft, &path, import, document.source.text()),
            Ok(Plan::Function(extraction)) => {
                let (edits, needed) = extraction.edits(&Parsed::of(document.clone())?, hovers);
                draft.replace(&path, &edits)?;
                needed.iter().try_for_each(|import| imports::add(draft, &path, import, document.source.text()))
            }
            Err(reason) => {
                let problem = format!("{:?} could change what the code does: {reason}", self.title);
                Err(Code::Refused.error(format!("{problem}. Choose other lines, or use apply_edits")))
            }
        }
    }
}

/// Returns `stem`, with a number if the file has that word already.
fn unused_name(file: &Parsed, stem: &str) -> String {
    let mut name = stem.to_owned();
    let mut number = 1;
    while words(file.source()).any(|word| word == name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}
