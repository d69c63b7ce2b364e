//! The edits of a move: to the member's uses, to the names in it, and to the two types.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::error::Result;
use symbridge_base::phrases::listed;
use symbridge_cache::index::IndexedFile;
use symbridge_cache::syntax::{Kind, NodeExt, SymbolId, Visibility};
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, declarations};
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::{Move, access};
use crate::refactor::code::Code;
use crate::refactor::conditionals::wrapped;
use crate::refactor::names::{is_unqualified, is_within, last_name, namespace_at, qualifier, says, type_name};
use crate::refactor::splices::Splices;
use crate::refactor::{apply, usings};

struct Files<'a> {
    query: &'a Query,
    open: BTreeMap<RelPath, (Code, Splices)>,
}

pub(super) fn write(query: &Query, moving: &Move, draft: &mut Draft) -> Result<usings::OnTrial> {
    let ((home, id), (target, target_id)) = (&moving.member.declarations[0], &moving.destination.declarations[0]);
    let (mut files, there) = (Files { query, open: BTreeMap::new() }, Code::of(target.clone())?);
    let anchor = there.symbol(*target_id).name_span.start;
    let importers = if moving.is_static { redirect_uses(moving, &mut files)? } else { Vec::new() };
    let mut widened = qualify_names(moving, &there, &mut files)?;
    let (code, edits) = files.get(&home.file())?;
    let is_used_outside =
        moving.uses.iter().any(|it| !it.is_prose && !moving.holds(it) && !moving.destination_holds(it));
    let access = match (code.symbol(*id).visibility, moving.is_static) {
        (Visibility::Private, false) => Some("protected"),
        (Visibility::Private, true) => is_used_outside.then_some("internal"),
        (Visibility::Protected, true) => Some("internal"),
        _ => None,
    };
    if let Some(access) = access {
        access::set(code, *id, access, edits)?;
        widened.insert(format!("{} ({access})", code.symbol(*id).name));
    }
    qualify_doc(moving, code, &there, edits);
    let (span, from) = (code.with_comments(*id), code.symbol(*id).name_span.start);
    let text = format!("{}{}", code.indentation(span.start), edits.take(span, code.source()));
    let conditions = code.conditions_beyond(from, &there.conditions(anchor));
    let is_certain = conditions.is_empty() && !code.has_conditional_in(span);
    let wanted = usings_of(code, from, &namespace_at(target, anchor));
    edits.0.push(declarations::delete_span(home, span)?);
    files.get(&target.file())?;
    for (code, edits) in files.open.values() {
        apply(query, draft, &code.document, &edits.0)?;
    }

    let path = query.workspace.destination(&target.path)?;
    let anchor = insert(draft, &path, moving, &text, &conditions)?;
    let added = usings::add(draft, &path, anchor, &wanted)?;
    let mut on_trial = vec![(path, if is_certain { added } else { Vec::new() })];
    let namespace = namespace_at(target, moving.destination.symbol().name_span.start);
    for importer in importers.iter().filter(|_| !namespace.is_empty()) {
        let path = query.workspace.destination(importer)?;
        let end = draft.document(&path)?.outline.symbols.last().map_or(0, |it| it.name_span.start);
        on_trial.push((path.clone(), usings::add(draft, &path, end, &[usings::of_namespace(&namespace)])?));
    }
    let widened = Vec::from_iter(widened);
    draft
        .notes
        .extend((!widened.is_empty()).then(|| format!("made more visible: {}", listed(&widened, 20))).map(Into::into));
    Ok(on_trial)
}

/// Adds `text` to the destination as the draft has it now, and returns where that is declared.
fn insert(draft: &mut Draft, path: &RelPath, moving: &Move, text: &str, conditions: &[String]) -> Result<u32> {
    let ((old, id), document) = (&moving.destination.declarations[0], draft.document(path)?);
    let is_alike =
        |it: &&symbridge_cache::syntax::Symbol| it.kind.is_type() && it.name == moving.destination.symbol().name;
    let rank = old.outline.symbols[..*id].iter().filter(is_alike).count();
    let found = document.outline.symbols.iter().enumerate().filter(|(_, it)| is_alike(it)).nth(rank);
    let (id, symbol) = found.ok_or_else(|| symbridge_workspace::changed_meanwhile(path))?;
    let mut edits = declarations::add_member(&document, id, text)?;
    if let Some(edit) = edits.last_mut().filter(|_| !conditions.is_empty()) {
        let code = edit.text.trim_matches('\n');
        edit.text = edit.text.replacen(code, &wrapped(code, conditions), 1);
    }
    draft.replace(path, &edits).map(|()| symbol.name_span.start)
}

/// Returns the files that call it as an extension, and so need its namespace.
fn redirect_uses(moving: &Move, files: &mut Files<'_>) -> Result<Vec<RelPath>> {
    let (target, target_id) = &moving.destination.declarations[0];
    let is_extension = moving.member.symbol().signature.contains("(this ");
    let (owner, mut importers) = (moving.member.owner().map_or("", |it| &it.name), Vec::new());
    let namespace = namespace_at(target, moving.destination.symbol().name_span.start);
    for site in &moving.uses {
        let (code, edits) = files.get(&site.file)?;
        let name = type_name(target, *target_id, code, site.offset);
        if site.is_prose {
            let start =
                Span { start: 0, end: site.offset }.of(code.source()).trim_end_matches(|c| is_word_char(c) || c == '.');
            edits.replace(Span::new(start.len(), site.offset as usize), format!("{name}."));
            continue;
        }
        let Some(token) = code.token_at(site.offset) else { continue };
        match qualifier(token) {
            Some(written) if !is_extension || last_name(code.text(written)) == owner => {
                edits.replace(written.span(), name)
            }
            None if is_unqualified(token) && !moving.holds(site) => {
                edits.insert(token.span().start, format!("{name}."))
            }
            _ if is_extension && !is_within(&namespace_at(&code.document, site.offset), &namespace) => {
                importers.push(site.file.path.clone())
            }
            _ => {}
        }
    }
    importers.dedup();
    Ok(importers)
}

/// Puts their types before the static members that it names. Returns those that had to become more visible.
fn qualify_names(moving: &Move, there: &Code, files: &mut Files<'_>) -> Result<BTreeSet<String>> {
    let (anchor, mut widened) = (moving.destination.symbol().name_span.start, BTreeSet::new());
    for (site, meaning) in &moving.names {
        let Some(Endpoint::At(at)) = meaning else { continue };
        let Some(id) = at.symbol().filter(|_| at.is_declaration && !moving.holds(at)) else { continue };
        let (code, edits) = files.get(&at.file)?;
        let (document, outline) = (code.document.clone(), &code.document.outline);
        let owner_of = |id: SymbolId| outline.parent(id).filter(|&it| code.symbol(it).kind.is_type());
        // `new Inner()` means a constructor, and names its type.
        let named = if code.symbol(id).kind == Kind::Constructor { owner_of(id).unwrap_or(id) } else { id };
        let is_static = code.symbol(named).kind.is_type()
            || code.symbol(named).kind == Kind::Constant
            || says(code.symbol(named), "static");
        for hidden in [id, named].into_iter().filter(|&it| code.symbol(it).visibility == Visibility::Private) {
            let is_inside = owner_of(hidden).is_none_or(|it| {
                moving.destination.is_declared_at(&Site::at(&document, code.symbol(it).name_span.start))
                    || document.path == there.document.path && code.symbol(it).extent.holds(anchor)
            });
            if !is_inside && (moving.is_static || is_static) {
                access::set(code, hidden, "internal", edits)?;
                widened.insert(format!("{} (internal)", code.symbol(hidden).name));
            }
        }
        let Some(owner) = owner_of(named).filter(|_| is_static) else { continue };
        if moving.destination.is_declared_at(&Site::at(&document, code.symbol(owner).name_span.start)) {
            continue;
        }
        let (code, edits) = files.get(&site.file)?;
        if code.token_at(site.offset).is_some_and(is_unqualified) {
            edits.insert(site.offset, format!("{}.", type_name(&document, owner, there, anchor)));
        }
    }
    Ok(widened)
}

/// Keeps the doc comment's links to the members that stay.
fn qualify_doc(moving: &Move, code: &Code, there: &Code, edits: &mut Splices) {
    const LINK: &str = "cref=\"";
    let (document, id) = &moving.member.declarations[0];
    let Some((doc, owner)) = moving.member.symbol().doc.zip(document.outline.parent(*id)) else { return };
    for (at, _) in doc.of(code.source()).match_indices(LINK) {
        let start = doc.start + (at + LINK.len()) as u32;
        let name = words(Span { start, ..doc }.of(code.source())).next().unwrap_or_default();
        let mut staying = document.outline.children(Some(owner)).filter(|it| it != id).map(|it| code.symbol(it));
        if staying.any(|it| &*it.name == name && it.kind != Kind::Constructor)
            && edits.0.iter().all(|it| it.span.start != start)
        {
            let owner = type_name(document, owner, there, moving.destination.symbol().name_span.start);
            edits.insert(start, format!("{}.", owner.replace('<', "{").replace('>', "}")));
        }
    }
}

/// What makes the names at `offset` known in `namespace` too.
fn usings_of(code: &Code, offset: u32, namespace: &str) -> Vec<String> {
    let own = namespace_at(&code.document, offset);
    let outer = std::iter::successors(Some(own.as_str()), |it| Some(it.rsplit_once('.')?.0));
    let unseen = outer.filter(|it| !is_within(namespace, it)).map(usings::of_namespace);
    unseen.chain(usings::in_force(code, offset)).collect()
}

impl Files<'_> {
    fn get(&mut self, file: &IndexedFile) -> Result<(&Code, &mut Splices)> {
        let (code, edits) = match self.open.entry(file.path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert((Code::of(self.query.workspace.document(file)?)?, Splices::default())),
        };
        Ok((code, edits))
    }
}
