//! Runs the steps of a move: asks the server what names mean, has the edits made, and checks them.

use symbridge_base::error::Result;
use symbridge_cache::syntax::NodeExt;
use symbridge_edit::{Draft, Objection};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{definitions, raw_references};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::model::{Move, Name, is_static};
use super::{extensions, hazards, preconditions, rewrite};
use crate::csharp::{LANGUAGE, ParsedFile, descendants};
use crate::refactor::names::is_named_as_static;
use crate::refactor::planning::{lines_of, main_part_first, owner_name, parse_file_of, unknown_uses};
use crate::refactor::usings::{self, Prunable};

/// Plans the move of `member` into the type `destination`.
pub async fn plan(query: &Query, member: Target, mut destination: Target) -> Result<Draft> {
    destination.declarations.sort_by_key(|(document, id)| main_part_first(document, *id));
    let destination_file = destination.document().clone();
    let member_name = member.symbol().name.clone();

    let names = check_and_resolve_names(query, &member, &destination).await?;
    let (mut found, coverage) = raw_references(query, &member).await?;
    let write = move |query: &Query| {
        // The uses of an instance member stay as they are, so none of them has to be known.
        found.unverified.retain(|(site, _)| is_static(member.symbol()) && may_be_use(query, site, &member));
        let objections = unknown_uses(query, &found, coverage);
        write_edits(query, &Move { member, destination, uses: found.confirmed, names }, objections)
    };
    let Written { draft, prunable, conditional_usings } = query.blocking(write).await?;

    // The draft knows a file by its path with links followed, which is what `Workspace::destination` gives.
    let path = query.workspace.destination(&destination_file.path)?;
    let draft = usings::add_conditional_blocks(query, draft, &path, conditional_usings).await?;
    let mut draft = usings::prune(query, draft, prunable).await?;

    let redirected = extensions::redirected_calls(query, &draft, &destination_file, &member_name).await?;
    if let Some(sites) = query.blocking(move |query| Ok(lines_of(query, redirected))).await? {
        draft.objections.push(Objection::ExtensionCallsRedirected { sites });
    }
    Ok(draft)
}

/// Fails if the member cannot go there at all. Otherwise it asks the server about each identifier in the member.
async fn check_and_resolve_names(query: &Query, member: &Target, destination: &Target) -> Result<Vec<Name>> {
    let member = member.clone();
    let destination = destination.clone();
    let check = move |query: &Query| {
        preconditions::check(query, &member, &destination)?;
        identifiers_in(&member)
    };
    let sites = query.blocking(check).await?;

    let asked = &sites;
    let meanings =
        query.with_server(LANGUAGE, |session| async move { definitions(query, &session, asked).await }).await??;
    Ok(sites.into_iter().zip(meanings).map(|(site, meaning)| Name { site, meaning }).collect())
}

pub(super) fn identifiers_in(member: &Target) -> Result<Vec<Site>> {
    let (document, id) = &member.declarations[0];
    let file = ParsedFile::of(document.clone())?;
    let identifiers = descendants(file.declaration(*id)?).filter(|node| node.kind() == "identifier");
    Ok(identifiers.map(|name| Site::at(document, name.span().start)).collect())
}

/// Whether a place that the server cannot resolve could be a use of the static `member`.
fn may_be_use(query: &Query, site: &Site, member: &Target) -> bool {
    let Some(file) = parse_file_of(query, site) else { return true };
    let Some(name) = file.token_at(site.offset) else { return true };
    is_named_as_static(&file, name, owner_name(member))
}

/// A move whose `using` directives are yet to be settled with the compiler.
pub(super) struct Written {
    pub(super) draft: Draft,
    prunable: Vec<Prunable>,
    /// The blocks of `#if` and `using` above the member in its old file.
    conditional_usings: Vec<String>,
}

/// Plans all that needs no server, in a draft that starts with `objections`. Blocks.
pub(super) fn write_edits(query: &Query, the_move: &Move, objections: Vec<Objection>) -> Result<Written> {
    let title = format!("move {} to {}", the_move.member.name_path(), the_move.destination.name_path());
    let mut draft = Draft::new(query.workspace.clone(), title);
    draft.objections = objections;
    hazards::report(query, the_move, &mut draft)?;
    let prunable = rewrite::write(query, the_move, &mut draft)?;

    let old_file = ParsedFile::of(the_move.member.document().clone())?;
    let conditional_usings = usings::conditional_blocks(&old_file, the_move.member.symbol().name_span.start);
    Ok(Written { draft, prunable, conditional_usings })
}
