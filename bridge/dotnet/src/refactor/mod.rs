//! C# refactorings. The server says what each name means, and the syntax tree gives the edits.
//!
//! A place that cannot be rewritten with certainty becomes an objection, so the change is refused.

mod code;
mod conditionals;
mod extract_interface;
mod move_member;
mod move_type;
mod names;
mod new_file;
mod organize_usings;
mod signature;
mod splices;
mod usings;

pub use code::{Code as ParsedFile, ancestors, descendants};
pub use extract_interface::plan as extract_interface;
pub use move_member::plan as move_member;
pub use move_type::plan as move_type;
pub use organize_usings::plan as organize_usings;
pub use signature::{Alteration, NewParameter, plan as change_signature};

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_base::rows::UNVERIFIED;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement};
use symbridge_edit::Draft;
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::References;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile};

pub const LANGUAGE: &str = "csharp";

/// Fails unless `target` is C#, and a compiler is ready that has it.
pub async fn expect_compiled(query: &Query, target: &Target) -> Result<()> {
    let (document, scope) = (target.document(), query.workspace.dotnet_scope());
    if document.grammar.language_name() != LANGUAGE {
        return Err(
            Code::InvalidArgument.error(format!("refactor is for C#, and {} is not. Use apply_edits", document.path))
        );
    } else if !scope.loads(&document.file()) {
        return Err(refusal(format!("{} is outside the loaded projects, {}", document.path, scope.summary)));
    }
    query.with_server(LANGUAGE, |_| async { Ok(()) }).await?
}

fn refusal(why: impl std::fmt::Display) -> Error {
    Code::Refused.error(format!("{why}\nNothing was written. Change that first, or use apply_edits"))
}

/// `header` and the lines of `sites`, or nothing if there are none. Blocks.
fn about_sites(query: &Query, header: &str, mut sites: Vec<Site>) -> Option<String> {
    sites.sort_by_cached_key(Site::key);
    sites.dedup_by_key(|it| it.key());
    (!sites.is_empty()).then(|| site_list(&query.workspace, header, &sites))
}

/// The objections to changing all uses of a symbol, if `found` may not be all. Blocks.
fn unknown_uses(query: &Query, found: &References, mut coverage: Coverage) -> Vec<symbridge_edit::Objection> {
    found.note_unverified(&mut coverage);
    let doubted: Vec<Site> = found.unverified.iter().map(|(site, _)| site.clone()).collect();
    let section = if doubted.is_empty() { String::new() } else { format!("\n{UNVERIFIED}") };
    let header = format!("not all of its uses are known {coverage}{section}");
    let generated: Vec<String> = found.elsewhere.iter().map(|(place, line)| format!("{place}:{line}")).collect();
    let partial = coverage.is_partial().then(|| site_list(&query.workspace, &header, &doubted));
    let unwritable = (!generated.is_empty()).then(|| format!("generated code uses it: {}", listed(&generated, 5)));
    partial.into_iter().chain(unwritable).map(Into::into).collect()
}

/// Makes `edits`, which were planned on `document`, and returns the file that they went to. Blocks.
fn apply(query: &Query, draft: &mut Draft, document: &Document, edits: &[Replacement]) -> Result<RelPath> {
    let path = query.workspace.destination(&document.path)?;
    if draft.document(&path)?.source.hash() != document.source.hash() {
        return Err(changed_meanwhile(&path));
    }
    if document.is_generated() && !edits.is_empty() {
        draft.notes.push(format!("{path} is generated, so its generator needs the same change").into());
    }
    draft.replace(&path, edits).map(|()| path)
}
