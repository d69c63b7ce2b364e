//! This module puts a new declaration into a type, after its last member.
//!
//! The *owner* is that type, and its *closer* is the `}` or `end` that ends it. `code` is the new declaration.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::{Blocks, MethodPlace};
use symbridge_cache::syntax::preprocessor::{DirectiveKind, directives};
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::{Replacement, Span};

use super::body::fit;
use super::insert::{insert_after, is_function};
use super::layout::{Layout, empty_at};

/// Adds `code` as the last member of the type or namespace `id`.
pub fn add_member(document: &Document, id: SymbolId, code: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let owner = layout.symbol(id);
    if !owner.kind.has_members() {
        let problem = format!("{} is a {}, which has no members", owner.name, owner.kind.name());
        return Err(Code::InvalidArgument.error(format!("{problem}. Name a type, or use insert_after")));
    }

    match layout.rules.methods {
        // As in Go: `func (cart Cart) Add()` goes after the last method with that receiver, or else after the type.
        MethodPlace::AfterType { types, .. } if types.contains(&owner.kind) && is_function(layout, code) => {
            let has_own_receiver = |method: &Symbol| method.qualifiers == [owner.name.clone()];
            let last_method = document.outline.symbols.iter().rposition(has_own_receiver);
            insert_after(document, last_method.unwrap_or(id), code)
        }
        // As in Rust: a method of `struct Cart` goes into `impl Cart`.
        MethodPlace::InImplBlock { types, .. } if types.contains(&owner.kind) && is_function(layout, code) => {
            add_member(document, own_impl_block(document, owner)?, code)
        }
        _ => add_inside(layout, id, code),
    }
}

/// Finds the first `impl` block of `owner` that is for no trait.
fn own_impl_block(document: &Document, owner: &Symbol) -> Result<SymbolId> {
    let is_own = |block: &Symbol| block.kind == Kind::Extension && block.name == owner.name && block.bases.is_empty();
    document.outline.symbols.iter().position(is_own).ok_or_else(|| {
        let problem = format!("{} has no impl block in this file", owner.name);
        Code::NotFound.error(format!("{problem}. Use insert_after with a whole one"))
    })
}

/// Adds `code` inside the type `id` itself.
fn add_inside(layout: Layout<'_>, id: SymbolId, code: &str) -> Result<Vec<Replacement>> {
    let owner = layout.symbol(id);
    let closer = closer_of(layout, owner);
    // `mod cart;` has its members in another file, and `type Id = string;` has none.
    if closer.is_none() && layout.rules.blocks == Blocks::Braces && matches!(owner.kind, Kind::Module | Kind::Type) {
        let problem = format!("{} has no body here that could take a member", owner.name);
        return Err(Code::InvalidArgument.error(format!("{problem}. Use insert_after, or replace it whole")));
    }

    let last_member = last_member_in_body(layout, id);
    if let Some(closer) = closer
        && owner.kind == Kind::Enum
        && layout.rules.semicolon_ends_constants
    {
        return add_to_enum(layout, id, closer, last_member, code);
    }
    match last_member {
        Some(last) if !is_in_conditional(layout, last, closer) => insert_after(layout.document, last, code),
        _ => Ok(vec![add_at_end(layout, owner, closer, last_member, code)?]),
    }
}

/// Adds `code` to an enum that has its constants first, then a `;`, and then its other members, as in Java:
/// `enum Size { SMALL, LARGE; int grams() {} }`.
fn add_to_enum(
    layout: Layout<'_>,
    id: SymbolId,
    closer: u32,
    last_member: Option<SymbolId>,
    code: &str,
) -> Result<Vec<Replacement>> {
    let owner = layout.symbol(id);
    let members = layout.document.outline.children(Some(id));
    let last_constant = members.filter(|&member| layout.symbol(member).kind == Kind::EnumMember).last();
    let is_empty = layout.code_before(closer).ends_with('{');

    if is_enum_constant(layout, owner, code) {
        return match last_constant {
            Some(last) => insert_after(layout.document, last, code),
            None if is_empty => Ok(vec![add_at_end(layout, owner, Some(closer), None, code)?]),
            None => {
                let problem = format!("{} has no constant after which this one could go", owner.name);
                Err(Code::Refused.error(format!("{problem}. Use apply_edits with replace_text")))
            }
        };
    }
    if let Some(last) = last_member
        && last_member != last_constant
    {
        return insert_after(layout.document, last, code);
    }

    let mut edits = Vec::new();
    if let Some(last) = last_constant {
        edits.extend(semicolon_after_constants(layout, layout.symbol(last).extent.end));
    } else if is_empty {
        edits.push(Replacement::insertion(layout.previous_code(closer), ";"));
    }
    edits.push(add_at_end(layout, owner, Some(closer), last_member, code)?);
    Ok(edits)
}

/// Returns the edit that puts a `;` after the last constant, which ends at `end`. It is `None` if there is one already.
fn semicolon_after_constants(layout: Layout<'_>, end: u32) -> Option<Replacement> {
    let next = layout.next_code(end);
    if layout.after(next).starts_with(';') {
        return None;
    }
    if !layout.after(next).starts_with(',') {
        return Some(Replacement::insertion(end, ";"));
    }
    if layout.code_after(next + 1).starts_with(';') {
        return None;
    }
    Some(Replacement::new(Span { start: next, end: next + 1 }, ";"))
}

/// Puts `code` at the very end of the owner's body, whose `}` or `end` is at `closer`.
fn add_at_end(
    layout: Layout<'_>,
    owner: &Symbol,
    closer: Option<u32>,
    last_member: Option<SymbolId>,
    code: &str,
) -> Result<Replacement> {
    // These are the indentations of the owner and of its members.
    let outer = layout.indentation(owner.extent.start);
    let inner = match last_member.map(|last| layout.whole(last).start) {
        Some(start) if layout.starts_line(start) => layout.indentation(start).to_owned(),
        // A namespace without braces, such as `namespace Shop;`, does not indent its members.
        _ if closer.is_none() && owner.kind.is_namespace() => outer.to_owned(),
        _ => [outer, layout.indentation_unit()].concat(),
    };
    let end = closer.unwrap_or(owner.extent.end);
    let code = fit(layout, empty_at(end), &inner, code)?;

    let edit = if closer.is_some() && layout.starts_line(end) {
        let blank_line = if last_member.is_some() { "\n" } else { "" };
        Replacement::insertion(layout.line(end).start, format!("{blank_line}{inner}{code}\n"))
    } else if closer.is_some() {
        // The closer shares its line, as in `class A {}`, and gets one of its own.
        let space_before = Span::new(layout.before(end).trim_end().len(), end as usize);
        Replacement::new(space_before, format!("\n{inner}{code}\n{outer}"))
    } else if layout.rules.indentation_is_syntax() || owner.kind.is_namespace() {
        // The owner's extent can hold the last line end of the file, and the new member goes before that.
        let last_code = layout.before(end).trim_end().len() as u32;
        Replacement::insertion(layout.line(last_code).end, format!("\n\n{inner}{code}"))
    } else {
        // The type has no body yet, as in `record A(int B);`. The new one takes the place of its `;`.
        let start = if layout.before(end).ends_with(';') { end - 1 } else { end };
        let opener = if layout.rules.brace_has_own_line { format!("\n{outer}{{") } else { " {".to_owned() };
        Replacement::new(Span { start, end }, format!("{opener}\n{inner}{code}\n{outer}}}"))
    };
    Ok(edit)
}

/// Returns the last member that is a statement of the type's own body. That leaves out a field that a method assigns,
/// and the last parameter of a record.
fn last_member_in_body(layout: Layout<'_>, id: SymbolId) -> Option<SymbolId> {
    let outline = &layout.document.outline;
    // The text just before a field that a method assigns is in that method. A record's last parameter has a `)` after
    // it.
    let is_in_body = |&member: &SymbolId| {
        let whole = layout.whole(member);
        outline.enclosing(whole.start.saturating_sub(1)) == Some(id) && !layout.code_after(whole.end).starts_with(')')
    };
    outline.children(Some(id)).filter(is_in_body).last()
}

/// Whether an `#endif` stands between `member` and the end of its owner. A new member must go after that.
fn is_in_conditional(layout: Layout<'_>, member: SymbolId, closer: Option<u32>) -> bool {
    // An owner without a closer, such as `namespace Shop;`, goes on to the end of the file.
    let end = closer.unwrap_or(layout.text.len() as u32);
    let rest = Span { start: layout.whole(member).end, end }.of(layout.text);
    layout.rules.has_preprocessor && directives(rest).any(|directive| directive.kind == DirectiveKind::EndIf)
}

/// Whether `code` is a constant of the enum `owner`. The grammar decides, from an enum that holds nothing else.
fn is_enum_constant(layout: Layout<'_>, owner: &Symbol, code: &str) -> bool {
    let alone = layout.with_only(format!("{} {{\n{code}\n}}\n", owner.header()));
    let Some(constant) = alone.outline.symbols.iter().find(|symbol| symbol.kind == Kind::EnumMember) else {
        return false;
    };
    // With no `;` before them, an initializer block and a constructor can be read as constants that have a body.
    // Such a block is `static { … }` in Java, and `init { … }` in Kotlin.
    let is_lookalike = matches!(&*constant.name, "static" | "init") || constant.name == owner.name;
    alone.outline.damage.is_empty() && !is_lookalike
}

/// Returns the offset of the `}` or `end` that closes `owner`, if it has one.
fn closer_of(layout: Layout<'_>, owner: &Symbol) -> Option<u32> {
    let closer = match layout.rules.blocks {
        Blocks::Braces => "}",
        Blocks::ClosedBy(keyword) => keyword,
        Blocks::Indented { .. } => return None,
    };
    // `namespace Shop;` goes on to the end of the file, so a `}` at its end belongs to its last member.
    if owner.kind.is_namespace() && layout.code_after(owner.name_span.end).starts_with(';') {
        return None;
    }
    let text = owner.extent.of(layout.text).trim_end_matches([';', ' ']);
    Some(owner.extent.start + text.strip_suffix(closer)?.len() as u32)
}
