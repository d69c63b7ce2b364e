//! Makes the edits of a move: cuts the member out, pastes it into its destination, and adds `using` directives.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Symbol, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_edit::{Draft, Note, WidenedMember, declarations};
use symbridge_workspace::{Query, changed_meanwhile};

use super::model::Move;
use super::open_files::OpenFiles;
use super::{access, qualify};
use crate::csharp::{ParsedFile, under_conditions};
use crate::refactor::namespaces::{is_within, namespace_at};
use crate::refactor::planning::find_again;
use crate::refactor::usings::{self, Prunable, Using};

/// Makes all edits in `draft`, and returns the directives that it added in case they are needed. Blocks.
pub(super) fn write(query: &Query, moving: &Move, draft: &mut Draft) -> Result<Vec<Prunable>> {
    let target = ParsedFile::of(moving.destination.document().clone())?;
    let mut files = OpenFiles::new(query);
    let importers = if moving.is_static() { qualify::redirect_uses(moving, &mut files)? } else { Vec::new() };
    let mut widened = qualify::qualify_names(moving, &target, &mut files)?;
    let cut = cut_member(moving, &target, &mut files, &mut widened)?;
    // It may have no edit yet, and has to be checked against the draft like the others.
    files.open(&target.document.file())?;
    files.apply_to(draft)?;

    let path = query.workspace.destination(&target.document.path)?;
    let offset = paste_member(draft, &path, moving, &cut)?;
    let added = usings::add(draft, &path, offset, &cut.usings)?;
    let mut prunable = Vec::new();
    // To the compiler, a directive that only an inactive branch needs is needless.
    if !cut.has_conditional_code {
        prunable.push(Prunable { path, usings: added });
    }

    let namespace = moving.destination_namespace();
    if !namespace.is_empty() {
        for importer in &importers {
            prunable.push(import_namespace(query, draft, importer, &namespace)?);
        }
    }
    if !widened.is_empty() {
        draft.notes.push(Note::MadeMoreVisible { members: widened.into_iter().collect() });
    }
    Ok(prunable)
}

/// The member on its way from one type to the other.
struct Cut {
    /// Its text with its comments, and with the edits inside it made.
    text: String,
    /// The `#if` conditions that it is under and the destination is not.
    conditions: Vec<String>,
    /// Whether the compiler may skip some or all of it.
    has_conditional_code: bool,
    /// All the directives that it might need.
    usings: Vec<Using>,
}

/// Plans the deletion of the member from its old type, and returns it as it will stand in the file `target`.
fn cut_member(
    moving: &Move,
    target: &ParsedFile,
    files: &mut OpenFiles<'_>,
    widened: &mut BTreeSet<WidenedMember>,
) -> Result<Cut> {
    let (document, id) = moving.source();
    let (source, edits) = files.open(&document.file())?;
    if let Some(access) = new_access(moving) {
        widened.insert(access::widen(source, id, access, edits)?);
    }
    qualify::qualify_doc_links(moving, source, target, edits);

    let span = source.with_comments(id);
    let text = format!("{}{}", source.indentation(span.start), edits.take(span, source.source()));
    edits.push(declarations::delete_span(document, span)?);

    let offset = source.symbol(id).name_span.start;
    let conditions = source.conditions_beyond(offset, &target.conditions(moving.destination_offset()));
    Ok(Cut {
        text,
        has_conditional_code: !conditions.is_empty() || source.has_conditional_in(span),
        conditions,
        usings: usings_to_bring(source, offset, &moving.destination_namespace()),
    })
}

/// The access that the member needs for its uses to reach it, if its own is not enough.
fn new_access(moving: &Move) -> Option<&'static str> {
    let mut in_code = moving.uses.iter().filter(|site| !site.is_prose);
    let is_used_elsewhere = in_code.any(|site| !moving.is_in_member(site) && !moving.is_in_destination(site));
    match moving.member.symbol().visibility {
        Visibility::Private if !moving.is_static() => Some("protected"),
        Visibility::Private if is_used_elsewhere => Some("internal"),
        Visibility::Protected if moving.is_static() => Some("internal"),
        _ => None,
    }
}

/// The directives that make the names at `offset` of `source` known in `new_namespace` too.
fn usings_to_bring(source: &ParsedFile, offset: u32, new_namespace: &str) -> Vec<Using> {
    let mut wanted = Vec::new();
    // Code in `Shop.Core` sees both that namespace and `Shop` without a directive.
    let old_namespace = namespace_at(&source.document, offset);
    let mut enclosing = old_namespace.as_str();
    while !is_within(new_namespace, enclosing) {
        wanted.push(Using::of_namespace(enclosing));
        enclosing = enclosing.rsplit_once('.').map_or("", |(outer, _)| outer);
    }
    wanted.extend(usings::in_force(source, offset));
    wanted
}

/// Adds the member to the destination as the draft has it, and returns the offset of the destination's name.
fn paste_member(draft: &mut Draft, path: &RelPath, moving: &Move, cut: &Cut) -> Result<u32> {
    let (old, old_id) = moving.target();
    let document = draft.document(path)?;
    let is_alike = |symbol: &Symbol| symbol.kind.is_type() && symbol.name == moving.destination.symbol().name;
    let id = find_again(old, old_id, &document, is_alike).ok_or_else(|| changed_meanwhile(path))?;

    let mut edits = declarations::add_member(&document, id, &cut.text)?;
    // The directives are added last, so that they are not indented with the code.
    if !cut.conditions.is_empty()
        && let Some(insertion) = edits.last_mut()
    {
        let code = insertion.text.trim_matches('\n');
        insertion.text = insertion.text.replacen(code, &under_conditions(code, &cut.conditions), 1);
    }
    draft.replace(path, &edits)?;
    Ok(document.outline.symbols[id].name_span.start)
}

fn import_namespace(query: &Query, draft: &mut Draft, importer: &RelPath, namespace: &str) -> Result<Prunable> {
    let path = query.workspace.destination(importer)?;
    let last_declaration = draft.document(&path)?.outline.symbols.last().map_or(0, |symbol| symbol.name_span.start);
    let added = usings::add(draft, &path, last_declaration, &[Using::of_namespace(namespace)])?;
    Ok(Prunable { path, usings: added })
}
