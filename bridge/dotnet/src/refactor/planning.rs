//! Holds the steps that the plans of all refactorings share: checking a target, listing places, and making edits.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Symbol, SymbolId};
use symbridge_cache::text::{RelPath, Replacement};
use symbridge_edit::{Draft, Note, Objection, SiteLines};
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::References;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile};

use crate::csharp::{LANGUAGE, ParsedFile};
use crate::refusal::refusal;

/// Fails unless `target` is C# in a loaded project, and the C# server is ready.
pub async fn expect_compiled(query: &Query, target: &Target) -> Result<()> {
    let document = target.document();
    let path = &document.path;
    if document.grammar.language_name() != LANGUAGE {
        return Err(Code::InvalidArgument
            .error(format!("this operation is for C#, and {path} is not. Use move_symbol, action or apply_edits")));
    }
    let scope = query.workspace.dotnet_scope();
    if !scope.loads(&document.file()) {
        return Err(refusal(format!("{path} is outside the loaded projects, {}", scope.summary)));
    }
    // Nothing is asked. This only starts the server if need be, and fails if it does not get ready.
    query.with_server(LANGUAGE, |_| async { Ok(()) }).await?
}

/// Makes `edits`, which were planned on `document`, and returns the file that they went to. Blocks.
///
/// That is the document's path with its links followed. It fails if `draft` has another text for that file than
/// `document`, since the offsets of the edits would then be wrong.
pub(super) fn apply(query: &Query, draft: &mut Draft, document: &Document, edits: &[Replacement]) -> Result<RelPath> {
    let path = query.workspace.destination(&document.path)?;
    if draft.document(&path)?.source.hash() != document.source.hash() {
        return Err(changed_meanwhile(&path));
    }
    if document.is_generated() && !edits.is_empty() {
        draft.notes.push(Note::ChangesGeneratedFile { path: path.clone() });
    }
    draft.replace(&path, edits)?;
    Ok(path)
}

/// The objections to changing all uses of a symbol, if `found` may not be all or some cannot be written. Blocks.
pub(super) fn unknown_uses(query: &Query, found: &References, mut coverage: Coverage) -> Vec<Objection> {
    let mut objections = Vec::new();
    found.note_unverified(&mut coverage);
    if coverage.is_partial() {
        let sites: Vec<Site> = found.unverified.iter().map(|(site, _)| site.clone()).collect();
        objections.push(Objection::UnknownUses { coverage, unverified: SiteLines::of(&query.workspace, &sites) });
    }
    if !found.elsewhere.is_empty() {
        let places = found.elsewhere.iter().map(|(place, line)| format!("{place}:{line}")).collect();
        objections.push(Objection::UsedByGeneratedCode { places });
    }
    objections
}

/// The lines of `sites` for a note or an objection, or `None` if there are no sites. Blocks.
pub(super) fn lines_of(query: &Query, sites: Vec<Site>) -> Option<SiteLines> {
    if sites.is_empty() {
        return None;
    }
    Some(SiteLines::of(&query.workspace, &in_order(sites)))
}

/// The text of an error: `header`, and below it the lines of `sites`. Blocks.
pub(super) fn message_with_sites(query: &Query, header: &str, sites: Vec<Site>) -> String {
    site_list(&query.workspace, header, &in_order(sites))
}

fn in_order(mut sites: Vec<Site>) -> Vec<Site> {
    sites.sort_by_cached_key(Site::key);
    sites.dedup_by_key(|site| site.key());
    sites
}

/// Parses the file of `site`, if it is plain C# that the grammar can read. Blocks.
pub(super) fn parse_file_of(query: &Query, site: &Site) -> Option<ParsedFile> {
    let document = query.workspace.document(&site.file).ok()?;
    if document.grammar.language_name() != LANGUAGE {
        return None;
    }
    ParsedFile::of(document).ok()
}

/// Each declaration of `target`, with the document that it is in.
pub(super) fn declared_symbols(target: &Target) -> impl Iterator<Item = (&Document, &Symbol)> {
    target.declarations.iter().map(|(document, id)| (document, &document.outline.symbols[*id]))
}

/// The name of the type that declares `member`. It is empty if there is none.
pub(super) fn owner_name(member: &Target) -> &str {
    member.owner().map_or("", |owner| &owner.name)
}

/// A sort key that puts first the part of a partial type which is best to add code to.
///
/// That is one which is not generated, and if possible the one in a file of the type's name.
pub(super) fn main_part_first(document: &Document, id: SymbolId) -> (bool, bool) {
    (document.is_generated(), document.path.stem() != &*document.outline.symbols[id].name)
}

/// Finds the symbol `id` of `old` in `new`, an edited version of the same file.
///
/// An edit shifts ids and offsets. So if it was the third symbol for which `is_alike` holds, the third such is
/// returned.
pub(super) fn find_again(
    old: &Document,
    id: SymbolId,
    new: &Document,
    is_alike: impl Fn(&Symbol) -> bool,
) -> Option<SymbolId> {
    let rank = old.outline.symbols[..id].iter().filter(|symbol| is_alike(symbol)).count();
    let symbols = &new.outline.symbols;
    (0..symbols.len()).filter(|&candidate| is_alike(&symbols[candidate])).nth(rank)
}
