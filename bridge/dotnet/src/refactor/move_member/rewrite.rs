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
pub(super) fn write(query: &Query, the_move: &Move, draft: &mut Draft) -> Result<Vec<Prunable>> {
    let new_file = ParsedFile::of(the_move.destination.document().clone())?;
    let mut files = OpenFiles::new(query);
    let importers = if the_move.is_static() { qualify::redirect_uses(the_move, &mut files)? } else { Vec::new() };
    let mut widened = qualify::qualify_names(the_move, &new_file, &mut files)?;
    // The cut comes after the two steps above, since it takes along the edits that they have planned inside the member.
    let cut = cut_member(the_move, &new_file, &mut files, &mut widened)?;
    // The destination's file may have no edit yet. Opening it has it checked against the draft's text like the others.
    files.open(&new_file.document.file())?;
    files.apply_to(draft)?;

    let path = query.workspace.destination(&new_file.document.path)?;
    let offset = paste_member(draft, &path, the_move, &cut)?;
    let added = usings::add(draft, &path, offset, &cut.usings)?;
    let mut prunable = Vec::new();
    // The compiler calls a directive needless if only an inactive `#if` branch needs it, so with such code all
    // directives are kept.
    if !cut.has_conditional_code {
        prunable.push(Prunable { path, usings: added });
    }

    let namespace = the_move.destination_namespace();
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

/// Plans the deletion of the member from its old type, and returns it as it will stand in the file `new_file`.
fn cut_member(
    the_move: &Move,
    new_file: &ParsedFile,
    files: &mut OpenFiles<'_>,
    widened: &mut BTreeSet<WidenedMember>,
) -> Result<Cut> {
    let (document, id) = the_move.member_declaration();
    let (old_file, edits) = files.open(&document.file())?;
    if let Some(access) = new_access(the_move) {
        widened.insert(access::widen(old_file, id, access, edits)?);
    }
    qualify::qualify_doc_links(the_move, old_file, new_file, edits);

    let span = old_file.with_comments(id);
    let text = format!("{}{}", old_file.indentation(span.start), edits.take(span, old_file.source()));
    edits.push(declarations::delete_span(document, span)?);

    let offset = old_file.symbol(id).name_span.start;
    let conditions = old_file.conditions_beyond(offset, &new_file.conditions(the_move.destination_offset()));
    Ok(Cut {
        text,
        has_conditional_code: !conditions.is_empty() || old_file.has_conditional_in(span),
        conditions,
        usings: usings_to_bring(old_file, offset, &the_move.destination_namespace()),
    })
}

/// The access that the member needs for its uses to reach it, if its own is not enough.
fn new_access(the_move: &Move) -> Option<&'static str> {
    let mut in_code = the_move.uses.iter().filter(|site| !site.is_prose);
    let is_used_elsewhere = in_code.any(|site| !the_move.is_in_member(site) && !the_move.is_in_destination(site));
    match the_move.member.symbol().visibility {
        // An instance member goes to a base class, where its old type has to reach it.
        Visibility::Private if !the_move.is_static() => Some("protected"),
        Visibility::Private if is_used_elsewhere => Some("internal"),
        // After the move, `protected` would admit the types that derive from the destination, not from the old type.
        Visibility::Protected if the_move.is_static() => Some("internal"),
        _ => None,
    }
}

/// The directives that make the names at `offset` of `old_file` known in `new_namespace` too.
fn usings_to_bring(old_file: &ParsedFile, offset: u32, new_namespace: &str) -> Vec<Using> {
    let mut wanted = Vec::new();
    // Code in `Shop.Core` sees both that namespace and `Shop` without a directive.
    let old_namespace = namespace_at(&old_file.document, offset);
    let mut enclosing = old_namespace.as_str();
    while !is_within(new_namespace, enclosing) {
        wanted.push(Using::of_namespace(enclosing));
        enclosing = enclosing.rsplit_once('.').map_or("", |(outer, _)| outer);
    }
    wanted.extend(usings::in_force(old_file, offset));
    wanted
}

/// Adds the member to the destination as the draft has it, and returns the offset of the destination's name.
fn paste_member(draft: &mut Draft, path: &RelPath, the_move: &Move, cut: &Cut) -> Result<u32> {
    let (old, old_id) = the_move.destination_declaration();
    let document = draft.document(path)?;
    let is_alike = |symbol: &Symbol| symbol.kind.is_type() && symbol.name == the_move.destination.symbol().name;
    let id = find_again(old, old_id, &document, is_alike).ok_or_else(|| changed_meanwhile(path))?;

    let mut edits = declarations::add_member(&document, id, &cut.text)?;
    // The last edit inserts the member, now indented. Only then is it wrapped in `#if` and `#endif`, so that those
    // lines are not indented with the code.
    if !cut.conditions.is_empty()
        && let Some(insertion) = edits.last_mut()
    {
        let code = insertion.text.trim_matches('\n');
        insertion.text = insertion.text.replacen(code, &under_conditions(code, &cut.conditions), 1);
    }
    draft.replace(path, &edits)?;
    Ok(document.outline.symbols[id].name_span.start)
}

/// Adds `using namespace;` to the file `importer`, so that its calls of the moved extension method still compile.
fn import_namespace(query: &Query, draft: &mut Draft, importer: &RelPath, namespace: &str) -> Result<Prunable> {
    let path = query.workspace.destination(importer)?;
    // The new directive goes among those that are in force at the file's last declaration.
    let last_declaration = draft.document(&path)?.outline.symbols.last().map_or(0, |symbol| symbol.name_span.start);
    let added = usings::add(draft, &path, last_declaration, &[Using::of_namespace(namespace)])?;
    Ok(Prunable { path, usings: added })
}
