//! Changes the parameters of a method, of all that override or implement it, and of every call.

mod arguments;
mod calls;
mod declarations;
mod docs;
mod family;
mod lists;
mod rewrite;
mod shape;
#[cfg(test)]
mod tests;
mod tokens;

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_base::rows::UNVERIFIED;
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_edit::{Draft, ImplicitUse, Objection, implicit};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{References, raw_references};
use symbridge_navigate::resolve::Target;
use symbridge_navigate::search::Search;
use symbridge_workspace::{Place, Query};

use super::code::Code;
use super::names::says;
use super::{LANGUAGE, about_sites, refusal, unknown_uses, usings};
use declarations::Parameter;
use family::Family;
use shape::Shape;

#[derive(Clone)]
pub enum Alteration {
    Add(NewParameter),
    /// The parameter's type is ignored.
    AddToken(NewParameter),
    Remove(String),
    Reorder(Vec<String>),
}

#[derive(Clone, Default)]
pub struct NewParameter {
    pub name: String,
    /// With any `ref`, `out` or `in`.
    pub written_type: String,
    pub default_value: Option<String>,
    /// What calls pass.
    pub argument: Option<String>,
    /// Counted from 1.
    pub position: Option<usize>,
}

pub async fn plan(query: &Query, target: Target, alteration: Alteration) -> Result<Draft> {
    let (symbol, name) = (target.symbol(), target.name_path());
    if !matches!(symbol.kind, Kind::Method | Kind::Constructor | Kind::Function) || symbol.parameters.is_none() {
        let advice = match symbol.kind.is_type() {
            true => "For a constructor in its body, name Type/Type; change a primary one with apply_edits",
            false => "Name a method or constructor",
        };
        return Err(error::Code::InvalidArgument.error(format!("{name} is a {}. {advice}", symbol.kind.name())));
    }
    let asked = &target;
    let family =
        query.with_server(LANGUAGE, |session| async move { Family::of(query, &session, asked).await }).await??;
    let read = move |query: &Query| {
        let members = family.with_inactive(query)?;
        Ok((shape_of(query, &members, alteration)?, members, family))
    };
    let (shape, members, family) = query.blocking(read).await?;
    let (mut found, coverage) = raw_references(query, &family.members).await?;
    let write = move |query: &Query| {
        let mut draft = Draft::new(query.workspace.clone(), shape.title(&name));
        let staying = sift_unresolved(query, &mut found, &family.members, &shape);
        let header = format!("these may be calls too, and fit the new parameters as they stand\n{UNVERIFIED}");
        draft.notes.extend(about_sites(query, &header, staying).map(Into::into));
        draft.objections = unknown_uses(query, &found, coverage);
        note_unseen_callers(query, &family, &shape, &mut draft)?;
        let uses = found.confirmed.into_iter().chain(family.uses()).collect();
        let on_trial = rewrite::write(query, &members, uses, &shape, &mut draft)?;
        let header = "these overrides are not compiled here, and were changed by their syntax alone";
        draft.notes.extend(about_sites(query, header, family.inactive.clone()).map(Into::into));
        Ok((draft, on_trial, family))
    };
    let (draft, on_trial, family) = query.blocking(write).await?;
    let mut draft = usings::prune(query, draft, on_trial).await?;
    if draft.objections.is_empty() {
        let rebound = query.with_trial(LANGUAGE, |trial| family.rebound(query, trial, draft.clone())).await??;
        draft.objections.extend(rebound.map(Into::into));
    }
    Ok(draft)
}

fn shape_of(query: &Query, members: &Target, alteration: Alteration) -> Result<Shape> {
    let symbols = || members.declarations.iter().map(|(document, id)| (document, &document.outline.symbols[*id]));
    let is_tied = |it: &Symbol| says(it, "override") || !it.bases.is_empty();
    // What ties the family together has to be the project's own.
    let has_root = members.declarations.iter().any(|(document, id)| {
        let (outline, it) = (&document.outline, &document.outline.symbols[*id]);
        !is_tied(it) && outline.parent(*id).is_some_and(|owner| family::is_inherited(it, &outline.symbols[owner]))
    });
    let is_family = symbols().any(|(_, it)| is_tied(it) || members.declarations.len() > 1 && !it.is_partial);
    if is_family && !has_root {
        let sites = symbols().map(|(document, it)| Site::at(document, it.name_span.start)).collect();
        let header =
            format!("{} overrides or implements a library's member, which fixes its parameters", members.name_path());
        return Err(refusal(about_sites(query, &header, sites).unwrap_or(header)));
    }
    let read =
        |(document, id): &(symbridge_cache::index::Document, _)| Parameter::all(&Code::of(document.clone())?, *id);
    Shape::new(members.declarations.iter().map(read).collect::<Result<_>>()?, alteration)
}

/// Keeps the unresolved places that might have to change, going by their syntax. Returns the calls that can stay.
fn sift_unresolved(query: &Query, found: &mut References, members: &Target, shape: &Shape) -> Vec<Site> {
    let mut staying = Vec::new();
    found.unverified.retain(|(site, _)| {
        let Some(code) = Code::at(query, site) else { return true };
        if !calls::may_mean(&code, site.offset, members, shape) {
            return false;
        }
        let call = calls::Call::at(&code, site.offset, members, shape).ok().flatten();
        let can_stay = call.is_some_and(|it| arguments::can_stay(&code, &it, shape));
        staying.extend(can_stay.then(|| site.clone()));
        !can_stay
    });
    staying
}

/// What may call it without the compiler's knowing.
fn note_unseen_callers(query: &Query, family: &Family, shape: &Shape, draft: &mut Draft) -> Result<()> {
    let name = &family.members.symbol().name;
    let why = |declaration: &(_, _)| {
        let member = Target { declarations: vec![declaration.clone()] };
        let native = says(member.symbol(), "extern").then_some(ImplicitUse::External);
        // Frameworks that call a method by its attribute can pass a token.
        implicit::by_language(&member)
            .or(native)
            .or_else(|| implicit::by_attribute(&member).filter(|_| !shape.threads_token))
    };
    let unseen = family.members.declarations.iter().find_map(why);
    draft.objections.extend(unseen.map(|reason| Objection::MayHaveToKeepParameters { name: name.to_string(), reason }));
    let header = "these declarations are not compiled here, and may have to change with it";
    draft.objections.extend(about_sites(query, header, family.uncompiled.clone()).map(Into::into));
    let quoted = format!(r#""{0}"|\bGetMethod\(\s*nameof\([\w.]*\b{0}\)"#, regex::escape(name));
    let (files, _) = Search::new(&quoted, "**/*.cs", "", false)?.run(query, &Place::everywhere())?;
    let mut sites = Vec::new();
    for file in files.iter().filter(|_| family.members.symbol().kind == Kind::Method) {
        let document = query.workspace.read(&file.path)?;
        sites.extend(file.hits.iter().map(|hit| Site::at(&document, hit.offset)));
    }
    draft.notes.extend(about_sites(query, "reflection may call it by its name here", sites).map(Into::into));
    Ok(())
}
