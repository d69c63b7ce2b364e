//! This file goes through the files that declare or use a function, and makes a change of its parameters in each.

use std::collections::BTreeMap;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Node;
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, Note, Objection, Obstacle, Obstacles, Parsed, SiteLines, Splices};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile};

use super::arrange::arrange;
use super::change::Change;
use super::forwarders::{hands_on, is_forwarder};
use super::uses::Uses;
use super::{call_sites, closures, declarations, is_constructor, partials};
use crate::calls::{Call, Function};

struct Rewriter<'a> {
    change: &'a Change,
    /// Whether the function is a constructor, whose uses have the name of its class.
    is_constructor: bool,
    obstacles: Obstacles,
    declaration_count: usize,
    call_count: usize,
}

/// Makes `change` in all of `uses`. Blocks.
pub(super) fn write(query: &Query, draft: &mut Draft, target: &Target, change: &Change, mut uses: Uses) -> Result<()> {
    note_unknown_uses(query, draft, change, &mut uses);
    let mut by_file = BTreeMap::<RelPath, Vec<Site>>::new();
    for site in uses.declarations.into_iter().chain(uses.references.confirmed) {
        if !site.is_import && !site.is_prose {
            by_file.entry(site.file.path.clone()).or_default().push(site);
        }
    }

    let mut rewriter = Rewriter {
        change,
        is_constructor: is_constructor(target),
        obstacles: Obstacles::default(),
        declaration_count: 0,
        call_count: 0,
    };
    for (path, mut sites) in by_file {
        let path = query.workspace.destination(&path)?;
        let document = draft.document(&path)?;
        if document.source.hash() != sites[0].file.hash {
            return Err(changed_meanwhile(&path));
        }
        sites.sort_by_key(|site| site.offset);
        sites.dedup_by_key(|site| site.offset);
        draft.replace(&path, rewriter.rewrite_file(document, &sites)?.as_slice())?;
    }

    draft.notes.push(Note::SignatureChanged { declarations: rewriter.declaration_count, calls: rewriter.call_count });
    draft.objections.extend(rewriter.obstacles.into_objections());
    Ok(())
}

/// Objects if there may be uses that are not known. An unverified call whose arguments do not fit is none.
fn note_unknown_uses(query: &Query, draft: &mut Draft, change: &Change, uses: &mut Uses) {
    let mut file: Option<Parsed> = None;
    uses.references.unverified.retain(|(site, _)| {
        if file.as_ref().is_none_or(|file| file.document.path != site.file.path) {
            file = query.workspace.document(&site.file).and_then(Parsed::of).ok();
        }
        let Some(file) = &file else { return true };
        Call::of_name_at(file, site.offset).is_none_or(|call| call_sites::fits(file, &call, change))
    });

    let mut coverage = uses.coverage.clone();
    uses.references.note_unverified(&mut coverage);
    if coverage.is_partial() {
        let sites: Vec<Site> = uses.references.unverified.iter().map(|(site, _)| site.clone()).collect();
        draft.objections.push(Objection::UnknownUses { coverage, unverified: SiteLines::of(&query.workspace, &sites) });
    }
    if !uses.references.elsewhere.is_empty() {
        let places = uses.references.elsewhere.iter().map(|(place, line)| format!("{place}:{line}")).collect();
        draft.objections.push(Objection::UsedByGeneratedCode { places });
    }
}

impl Rewriter<'_> {
    fn rewrite_file(&mut self, document: Document, sites: &[Site]) -> Result<Splices> {
        let mut splices = Splices::default();
        let Ok(file) = Parsed::of(document.clone()) else {
            sites.iter().for_each(|site| self.obstacles.add(Obstacle::UnreadableFile, &document, site.offset));
            return Ok(splices);
        };

        let mut functions = Vec::new();
        let mut calls = Vec::new();
        let mut used_as_value = Vec::new();
        for site in sites {
            if let Some(call) = Call::of_name_at(&file, site.offset) {
                calls.push((site.offset, call));
            } else if let Some(function) = Function::named_at(&file, site.offset) {
                functions.push((site.offset, function));
                functions.extend(Function::type_of_value_at(&file, site.offset).map(|it| (it.list.start, it)));
            } else if !self.is_constructor && !file.token_at(site.offset).is_some_and(is_only_named) {
                used_as_value.push(site.offset);
            }
        }

        let all_calls: Vec<&Call> = calls.iter().map(|(_, call)| call).collect();
        let forwarders =
            functions.extract_if(.., |(_, function)| is_forwarder(&file, function, self.change, &all_calls));
        let forwarders: Vec<Function> = forwarders.map(|(_, function)| function).collect();
        calls.retain(|(_, call)| !forwarders.iter().any(|function| hands_on(&file, function, call)));

        let is_inside = |offset| functions.iter().any(|(_, it)| it.body.is_some_and(|body| body.holds(offset)));
        for offset in used_as_value {
            let Ok(value) = self.value(is_inside(offset)) else {
                self.obstacles.add(Obstacle::UsedAsValue, &document, offset);
                continue;
            };
            if let Some(closure) = closures::wrap(&file, offset, self.change, value) {
                splices.replace(closure.span, closure.text);
                self.call_count += 1;
            } else if let Some(edits) = partials::extend(&file, offset, self.change, value) {
                edits.into_iter().for_each(|edit| splices.push(edit));
                self.call_count += 1;
            } else {
                self.obstacles.add(Obstacle::UsedAsValue, &document, offset);
            }
        }

        // An inner call comes first, so that its edits move with the argument that it is in.
        calls.sort_by_key(|(_, call)| call.list.end - call.list.start);
        let mut dropped = Vec::new();
        for (offset, call) in &calls {
            match call_sites::new_arguments(&file, call, self.change, self.value(is_inside(*offset))?) {
                Ok(new) => {
                    let items: Vec<Span> = call.arguments.iter().map(|argument| argument.span).collect();
                    if !arrange(&file, &mut splices, call.list, &items, &new.slots) {
                        self.obstacles.add(Obstacle::CommentAmongItems, &document, *offset);
                    }
                    dropped.extend(new.dropped);
                }
                Err(obstacle) => self.obstacles.add(obstacle, &document, *offset),
            }
        }
        for (offset, function) in &functions {
            declarations::rewrite(&file, function, *offset, self.change, &dropped, &mut splices, &mut self.obstacles);
        }

        self.declaration_count += functions.len();
        self.call_count += calls.len();
        Ok(splices)
    }

    /// Returns what a call passes for the added parameter. One that `is_inside` the function or an override of it hands
    /// its own parameter on.
    fn value(&self, is_inside: bool) -> Result<Option<&str>> {
        let Some(added) = &self.change.added else { return Ok(None) };
        if is_inside && !self.is_constructor {
            return Ok(Some(&added.name));
        }
        if added.argument.is_none() && added.default_value.is_none() {
            return Err(
                Code::InvalidArgument.error("it has calls. Give the argument that they pass, or a default_value")
            );
        }
        Ok(added.argument.as_deref())
    }
}

/// Whether the code around `name` takes only the function's type or passes it on under its name, as `typeof total`,
/// `export default total` and `module.exports = { total }` do.
fn is_only_named(name: Node<'_>) -> bool {
    let kinds: Vec<&str> = std::iter::successors(name.parent(), Node::parent).map(|node| node.kind()).take(3).collect();
    matches!(
        kinds[..],
        ["type_query" | "export_statement" | "export_specifier" | "object_pattern", ..]
            | ["member_expression", "type_query", ..]
            | ["object", "assignment_expression", "expression_statement"]
            | ["assignment_expression", "expression_statement", "program"]
    )
}
