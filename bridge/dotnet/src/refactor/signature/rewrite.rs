//! The edits of a changed signature, file by file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_cache::index::IndexedFile;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::Draft;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::calls::{Call, Obstacle};
use super::shape::Shape;
use super::{arguments, declarations, docs, tokens};
use crate::refactor::code::{Code, ancestors};
use crate::refactor::splices::Splices;
use crate::refactor::{about_sites, apply, usings};

const STILL_USED: Obstacle = "the parameter is still used";
const NAME_IN_USE: Obstacle = "the new parameter's name means something else here";

/// What was found on the way.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) obstacles: BTreeMap<Obstacle, Vec<Site>>,
    /// The calls that have nothing to pass for the new parameter.
    pub(super) without_value: Vec<Site>,
    calls: usize,
}

pub(super) fn write(
    query: &Query,
    members: &Target,
    uses: Vec<Site>,
    shape: &Shape,
    draft: &mut Draft,
) -> Result<usings::OnTrial> {
    let mut files: BTreeMap<RelPath, (IndexedFile, Vec<Site>)> = BTreeMap::new();
    for (file, site) in members
        .declarations
        .iter()
        .map(|(it, _)| (it.file(), None))
        .chain(uses.into_iter().map(|it| (it.file.clone(), Some(it))))
    {
        files.entry(file.path.clone()).or_insert((file, Vec::new())).1.extend(site);
    }
    let (mut findings, mut on_trial) = (Findings::default(), Vec::new());
    for (file, sites) in files.into_values() {
        let code = Code::of(query.workspace.document(&file)?)?;
        let edits = edits_in(&code, sites, members, shape, &mut findings)?;
        let path = apply(query, draft, &code.document, &edits.0)?;
        let declared = members.declarations.iter().find(|(it, _)| shape.threads_token && it.path == file.path);
        if let Some((_, id)) = declared {
            let anchor = draft.document(&path)?.outline.symbols.get(*id).map_or(0, |it| it.name_span.start);
            let added = usings::add(draft, &path, anchor, &[usings::of_namespace(tokens::NAMESPACE)])?;
            // To the compiler, a directive that only an inactive branch needs is needless.
            let is_conditional = !code.conditions(code.symbol(*id).name_span.start).is_empty();
            on_trial.extend((!is_conditional).then_some((path, added)));
        }
    }
    let Findings { obstacles, without_value, calls } = findings;
    if shape.added.as_ref().is_some_and(|it| it.default_value.is_none())
        && let Some(calls) = about_sites(query, "these calls need a value for the new parameter", without_value.clone())
    {
        return Err(error::Code::InvalidArgument.error(format!("{calls}\nGive argument, or default_value")));
    }
    draft
        .objections
        .splice(0..0, obstacles.into_iter().filter_map(|(why, sites)| about_sites(query, why, sites)).map(Into::into));
    draft.notes.insert(
        0,
        format!("it has {} and {}", plural(members.declarations.len(), "declaration"), plural(calls, "call")).into(),
    );
    let header = "no token is in scope at these calls, so they cannot be cancelled";
    draft.notes.extend(about_sites(query, header, without_value).filter(|_| shape.threads_token).map(Into::into));
    Ok(on_trial)
}

pub(super) fn edits_in(
    code: &Code,
    mut sites: Vec<Site>,
    members: &Target,
    shape: &Shape,
    findings: &mut Findings,
) -> Result<Splices> {
    let own = members.declarations.iter().zip(&shape.old).filter(|((it, _), _)| it.path == code.document.path);
    let own: Vec<_> = own.map(|((_, id), parameters)| (*id, parameters)).collect();
    let ids: Vec<SymbolId> = own.iter().map(|(id, _)| *id).collect();
    let (mut edits, mut dropped) = (Splices::default(), Vec::new());
    // From the end, so that a call among the arguments of another is rewritten before it is moved.
    sites.sort_by_key(|it| Reverse(it.offset));
    sites.dedup_by_key(|it| it.offset);
    for site in sites {
        if site.is_prose {
            docs::rewrite_link(code, site.offset, shape, &mut edits);
            continue;
        }
        let mut rewrite = || {
            let Some(call) = Call::at(code, site.offset, members, shape)? else { return Ok(()) };
            let value = value_for(code, &call, &ids, shape);
            findings.calls += 1;
            findings.without_value.extend((value.is_none() && shape.added.is_some()).then(|| site.clone()));
            call.list.rewrite(code, &arguments::rearranged(code, &call, shape, value.as_deref())?, &mut edits);
            let gone =
                call.bound.iter().zip(&call.list.cells).filter(|((index, _), _)| shape.removed() == Some(*index));
            let gone: Vec<_> = gone.map(|(_, cell)| cell.nodes[0]).collect();
            dropped.extend(gone.iter().map(|it| it.span()));
            if gone.iter().any(|it| arguments::has_effect(code, *it)) { Err(arguments::DROPS_EFFECT) } else { Ok(()) }
        };
        if let Err(obstacle) = rewrite() {
            findings.obstacles.entry(obstacle).or_default().push(site);
        }
    }
    for (id, parameters) in own {
        declarations::rewrite(code, id, shape, &mut edits)?;
        code.symbol(id).doc.into_iter().for_each(|doc| docs::rewrite_tags(code, doc, parameters, shape, &mut edits));
        let (obstacle, name) = match (&shape.added, shape.removed()) {
            (Some(new), _) => (NAME_IN_USE, &new.name),
            (_, Some(index)) => (STILL_USED, &parameters[index].name),
            _ => continue,
        };
        for at in declarations::uses_in_body(code, id, name)?
            .into_iter()
            .filter(|&at| !dropped.iter().any(|it: &Span| it.holds(at)))
        {
            findings.obstacles.entry(obstacle).or_default().push(Site::at(&code.document, at));
        }
    }
    Ok(edits)
}

/// A member of the family that calls another hands its own new parameter on.
fn value_for<'a>(code: &'a Code, call: &Call<'a>, members: &[SymbolId], shape: &Shape) -> Option<String> {
    let new = shape.added.as_ref()?;
    let mut around =
        ancestors(call.name).take_while(|it| !tokens::is_closed(code, *it)).filter_map(|it| it.field("name"));
    let is_in_member = around.any(|name| members.iter().any(|&id| code.symbol(id).name_span == name.span()));
    let token = shape.threads_token.then(|| tokens::in_scope(code, call.name)).flatten();
    let passing = ["ref ", "out "].into_iter().find(|it| new.written_type.starts_with(it)).unwrap_or_default();
    token.map(str::to_owned).or(is_in_member.then(|| format!("{passing}{}", new.name))).or(new.argument.clone())
}
