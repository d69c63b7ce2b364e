//! Moves a static member to another type, or an instance member to a base class.

mod access;
mod checks;
mod extensions;
mod rewrite;
mod scopes;

use symbridge_base::error::Result;
use symbridge_cache::syntax::NodeExt;
use symbridge_edit::Draft;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{definitions, raw_references};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::code::{Code, descendants};
use super::names::{is_unqualified, last_name, qualifier};
use super::{LANGUAGE, about_sites, unknown_uses, usings};

struct Move {
    member: Target,
    destination: Target,
    is_static: bool,
    uses: Vec<Site>,
    /// The names in the member's code, and what each means where it stands now.
    names: Vec<(Site, Option<Endpoint>)>,
}

pub async fn plan(query: &Query, member: Target, mut destination: Target) -> Result<Draft> {
    destination
        .declarations
        .sort_by_key(|(it, id)| (it.is_generated(), it.path.stem() != &*it.outline.symbols[*id].name));
    let (is_static, names) = {
        let (member, destination) = (member.clone(), destination.clone());
        query
            .blocking(move |query| Ok((checks::is_static_move(query, &member, &destination)?, names_in(&member)?)))
            .await?
    };
    let asked = &names;
    let meanings =
        query.with_server(LANGUAGE, |session| async move { definitions(query, &session, asked).await }).await??;
    let (mut found, coverage) = raw_references(query, &member).await?;
    let destination_file = destination.document().clone();
    let member_name = member.symbol().name.clone();
    let write = move |query: &Query| {
        found.unverified.retain(|(site, _)| is_static && may_mean(query, site, &member));
        let title = format!("move {} to {}", member.name_path(), destination.name_path());
        let mut draft = Draft::new(query.workspace.clone(), title);
        draft.objections = unknown_uses(query, &found, coverage);
        let names = names.into_iter().zip(meanings).collect();
        let moving = Move { member, destination, is_static, uses: found.confirmed, names };
        checks::note_hazards(query, &moving, &mut draft)?;
        let on_trial = rewrite::write(query, &moving, &mut draft)?;
        let (home, from) = (Code::of(moving.member.document().clone())?, moving.member.symbol().name_span.start);
        let path = query.workspace.destination(&moving.destination.document().path)?;
        Ok((draft, on_trial, path, usings::choices(&home, from)))
    };
    let (draft, on_trial, path, choices) = query.blocking(write).await?;
    let draft = usings::add_choices(query, draft, &path, choices).await?;
    let mut draft = usings::prune(query, draft, on_trial).await?;
    let redirected = extensions::redirected_calls(query, &draft, &destination_file, &member_name).await?;
    let why = "with the usings that it brings along, these calls would go to another extension method";
    draft
        .objections
        .extend(query.blocking(move |query| Ok(about_sites(query, why, redirected))).await?.map(Into::into));
    Ok(draft)
}

fn names_in(member: &Target) -> Result<Vec<Site>> {
    let (document, id) = &member.declarations[0];
    let code = Code::of(document.clone())?;
    let names = descendants(code.declaration(*id)?).filter(|it| it.kind() == "identifier");
    Ok(names.map(|it| Site::at(document, it.span().start)).collect())
}

/// Whether a place that the server cannot resolve could be a use of the static `member`.
fn may_mean(query: &Query, site: &Site, member: &Target) -> bool {
    let code = Code::at(query, site);
    let Some((code, name)) = code.as_ref().and_then(|it| Some((it, it.token_at(site.offset)?))) else { return true };
    let owner = member.owner().map_or("", |it| &it.name);
    is_unqualified(name) || qualifier(name).is_some_and(|it| last_name(code.text(it)) == owner)
}
