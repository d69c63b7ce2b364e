//! This module plans a rename. The server proposes the edits, and they are compared with the symbol's references.
//!
//! A name that cannot work is an error. Whatever else may make the result wrong, such as a use that the server has left
//! out, is an objection.

mod clashes;
mod leftovers;
mod names;
mod overrides;
mod places;
mod proposal;
mod shorthands;
mod twins;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::words::is_word_char;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{References, references};
use symbridge_navigate::resolve::Target;
use symbridge_verify::Rename;
use symbridge_workspace::Query;

pub use self::names::check_valid;
use self::proposal::Proposal;
use crate::draft::Draft;
use crate::implicit;
use crate::remarks::{ImplicitUse, Objection, SiteLines};

/// What is known of a symbol apart from the server's proposal.
struct Evidence {
    references: References,
    /// The names and uses of the symbols that have to be renamed with it: its overrides and its twins.
    in_related: Vec<Site>,
    /// Whether it is known to override a library's member.
    has_library_member: bool,
    coverage: Coverage,
    /// The objection to its becoming an overload, if it would.
    overload: Option<Objection>,
}

/// Plans to give `target` the name `new_name`, in all of its declarations and uses.
pub async fn plan(query: &Query, target: Target, new_name: &str) -> Result<Draft> {
    let new_name = new_name.trim();
    crate::declarations::check_editable(target.document())?;
    check_valid(target.document().grammar, &target.symbol().name, new_name)?;
    let overload = clashes::check_declarations(query, &target, new_name).await?;

    // Without a server there is nothing to rename by, so that fails first.
    let language = query.workspace.language_of(&target.document().path).unwrap_or_default();
    let session = query.with_server(&language, |session| async { Ok(session) }).await??;
    // The references come before the rename, because finding them also opens the files that the server must see.
    let (mut references, mut coverage) = references(query, &target).await?;
    let mut proposal =
        query.with_server(&language, |session| Proposal::ask(query, session, &target, new_name)).await??;
    let twins = twins::find(query, &target, &proposal.places).await?;
    let related = overrides::related(query, &target, new_name, &proposal.places, &mut coverage).await?;
    let mut in_related = related.left_behind;
    // A twin's uses are the target's, or are not compiled here and so are unverified already.
    in_related.extend(twins.certain);
    shorthands::drop_uses_of_keys(query, &target, &mut references.confirmed, &proposal.places).await?;
    // A server renames a base's member too, but can miss a key such as that of `Base["total"]`.
    let keys_of_bases = references.others_in_text(|declaration| proposal.places.has(declaration));
    references.confirmed.extend(keys_of_bases);
    let evidence =
        Evidence { references, in_related, has_library_member: related.has_library_member, coverage, overload };

    let rename = Rename { old: target.symbol().name.to_string(), new: new_name.to_owned() };
    let review = move |query: &Query| {
        let renamed = compare_with_evidence(query, &target, &rename, evidence, &mut proposal)?;
        let captured = clashes::captures(query, &target, &renamed, &rename.new);
        let Proposal { mut draft, places } = proposal;
        if !twins.possible.is_empty() {
            let sites = SiteLines::of(&query.workspace, &twins.possible);
            draft.objections.push(Objection::UncompiledDeclarations { sites });
        }
        draft.notes.extend(leftovers::find(query, &session, &target, &places)?);
        draft.renamed = Some(rename);
        Ok((draft, captured))
    };
    let (mut draft, captured) = query.blocking(review).await?;
    draft.objections.extend(clashes::object_to_captures(query, captured, new_name).await?);
    Ok(draft)
}

/// Renames the uses that the server's proposal has missed, where that is safe, and adds objections for whatever else
/// may be wrong. Returns the declarations and uses that are renamed. Blocks.
fn compare_with_evidence(
    query: &Query,
    target: &Target,
    rename: &Rename,
    evidence: Evidence,
    proposal: &mut Proposal,
) -> Result<Vec<Site>> {
    let Evidence { references, in_related, has_library_member, coverage, overload } = evidence;
    // A use under another name, such as an alias, stays as it is.
    let has_old_name = |site: &Site| has_name_at(query, site, &rename.old);
    let mut uses: Vec<Site> = references.confirmed.into_iter().filter(has_old_name).collect();
    check_not_empty(proposal, &uses, target, &rename.new)?;

    // A name that the language looks for, such as `main`, is always objected to, and so is a known override of a
    // library's member. A possible override or a test is only if it has no uses, since its callers may then all be in a
    // library or a test runner.
    let mut implicit_use = implicit::by_language(target);
    if has_library_member {
        implicit_use = Some(ImplicitUse::Override);
    } else if implicit_use.is_none() && uses.is_empty() {
        implicit_use = implicit::by_outside_caller(target);
    }

    uses.extend(in_related.into_iter().filter(has_old_name));
    // `const Cart` and `type Cart` are one symbol here, and two to the server, which renames only the first.
    let name_of =
        |(document, id): &(Document, SymbolId)| Site::at(document, document.outline.symbols[*id].name_span.start);
    let (plainly_declared, otherwise_declared): (Vec<Site>, Vec<Site>) =
        target.declarations.iter().map(name_of).partition(has_old_name);
    uses.extend(plainly_declared);
    // A server's rename can miss uses that its references have: pyright passes over the files that reach a module
    // through its package, and TypeScript stops at a re-export.
    let is_incomplete = proposal.places.has_dropped_alias || !uses.iter().all(|site| proposal.places.has(site));
    if proposal.places.only_swaps_names && is_incomplete {
        proposal.add_uses(query, target, &rename.new, &uses)?;
    }
    let Proposal { draft, places } = proposal;
    names::check_not_escaped(draft, target, &rename.new)?;

    if let Some(reason) = implicit_use {
        draft.objections.push(Objection::MayHaveToKeepName { name: rename.old.clone(), reason });
    }
    draft.objections.extend(overload);

    uses.extend(otherwise_declared);
    let (renamed, missed): (Vec<Site>, Vec<Site>) = uses.into_iter().partition(|site| places.has(site));
    if !missed.is_empty() {
        draft.objections.push(Objection::UsesNotRenamed { sites: SiteLines::of(&query.workspace, &missed) });
    }
    if coverage.is_partial() {
        let mut sites: Vec<Site> = references.unverified.into_iter().map(|(site, _)| site).collect();
        sites.retain(|site| !places.has(site));
        draft.objections.push(Objection::UnknownUses { coverage, unverified: SiteLines::of(&query.workspace, &sites) });
    }
    Ok(renamed)
}

/// Fails if the server has renamed nothing, or none of the `uses`.
fn check_not_empty(proposal: &Proposal, uses: &[Site], target: &Target, new_name: &str) -> Result<()> {
    // A provider is a function such as a pytest fixture, whose value a framework passes to the parameters that have its name.
    // No server knows of those uses, so it is no failure if it has edited none of them.
    let injection = target.language().navigation.injection.as_ref();
    let is_provider = injection.is_some_and(|it| it.marks(target.document().source.text(), target.symbol()));
    let what_it_gave = if proposal.draft.changed().is_empty() {
        "no edits"
    } else if !is_provider
        && uses.iter().any(|site| !site.is_prose)
        && !uses.iter().any(|site| proposal.places.has(site))
    {
        "no edit for any of its uses"
    } else {
        return Ok(());
    };
    Err(Code::Refused.error(format!(
        "the language server gave {what_it_gave}, so {} was not renamed. \
         Check that it has a name of its own and that {new_name} is valid there, or use apply_edits",
        target.name_path()
    )))
}

/// Whether the word at `site` is `name`. Blocks.
fn has_name_at(query: &Query, site: &Site, name: &str) -> bool {
    let Ok(source) = query.workspace.index.read_source(&site.file.path) else { return false };
    let Some(from_site) = source.text().get(site.offset as usize..) else { return false };
    from_site.strip_prefix(name).is_some_and(|after| !after.starts_with(is_word_char))
}
