//! This module puts a new declaration into a type, after its last member.
//!
//! The *owner* is that type, and its *closer* is the `}` or `end` that ends it. `body` is the new declaration's code.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::{Blocks, MethodPlace};
use symbridge_cache::syntax::preprocessor::{DirectiveKind, directives};
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Replacement, Span};

use super::body::fit;
use super::insert::{insert_after, is_function};
use super::layout::{Layout, empty_at};

/// Adds `body` as the last member of the type or namespace `id`.
pub fn add_member(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let owner = layout.symbol(id);
    if !owner.kind.has_members() {
        let problem = format!("{} is a {}, which has no members", owner.name, owner.kind.name());
        return Err(Code::InvalidArgument.error(format!("{problem}. Name a type, or use insert_after")));
    }

    match layout.rules.methods {
        // As in Go: `func (cart Cart) Add()` goes after the last method with that receiver, or else after the type.
        MethodPlace::AfterType { types, .. } if types.contains(&owner.kind) && is_function(layout, body) => {
            let has_own_receiver = |method: &Symbol| method.qualifiers == [owner.name.clone()];
            let last_method = document.outline.symbols.iter().rposition(has_own_receiver);
            insert_after(document, last_method.unwrap_or(id), body)
        }
        // As in Rust: a method of `struct Cart` goes into `impl Cart`.
        MethodPlace::InImplBlock { types, .. } if types.contains(&owner.kind) && is_function(layout, body) => {
            add_member(document, own_impl_block(document, owner)?, body)
        }
        _ => add_to_body(layout, id, body),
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

/// Adds `body` inside the type `id` itself.
fn add_to_body(layout: Layout<'_>, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let owner = layout.symbol(id);
    let closer = closer_of(layout, owner.extent);
    let last_member = last_member_in_body(layout, id);

    let mut edits = Vec::new();
    if let Some(last) = last_member {
        // In Java, a member that follows an enum's constants needs a `;` before it: `enum A { X, Y; void run() {} }`.
        let needs_semicolon = layout.rules.semicolon_ends_constants
            && layout.symbol(last).kind == Kind::EnumMember
            && !is_enum_constant(body);
        if needs_semicolon {
            // The `;` takes the place of any that is there, or of a last comma.
            let start = layout.symbol(last).extent.end;
            let end = layout.previous_code(closer.unwrap_or(owner.extent.end));
            edits.push(Replacement::new(Span { start, end: end.max(start) }, ";"));
        } else if !is_in_conditional(layout, last, closer) {
            return insert_after(layout.document, last, body);
        }
    }
    edits.push(add_at_end(layout, owner, closer, last_member, body)?);
    Ok(edits)
}

/// Puts `body` at the very end of the owner's body, whose `}` or `end` is at `closer`.
fn add_at_end(
    layout: Layout<'_>,
    owner: &Symbol,
    closer: Option<u32>,
    last_member: Option<SymbolId>,
    body: &str,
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
    let code = fit(layout, empty_at(end), &inner, body)?;

    let edit = if closer.is_some() && layout.starts_line(end) {
        let blank_line = if last_member.is_some() { "\n" } else { "" };
        Replacement::insertion(layout.line(end).start, format!("{blank_line}{inner}{code}\n"))
    } else if closer.is_some() {
        // The closer shares its line, as in `class A {}`, and gets one of its own.
        let space_before = Span::new(layout.before(end).trim_end().len(), end as usize);
        Replacement::new(space_before, format!("\n{inner}{code}\n{outer}"))
    } else if layout.rules.indentation_is_syntax() || owner.kind.is_namespace() {
        Replacement::insertion(layout.line(end).end, format!("\n\n{inner}{code}"))
    } else {
        // The type has no body yet, as in `record A(int B);`. The new one takes the place of its `;`.
        let start = end - u32::from(layout.before(end).ends_with(';'));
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

/// Whether an `#endif` stands between `member` and the `closer` of its type. A new member must go after that.
fn is_in_conditional(layout: Layout<'_>, member: SymbolId, closer: Option<u32>) -> bool {
    let Some(end) = closer else { return false };
    let rest_of_body = Span { start: layout.whole(member).end, end }.of(layout.text);
    directives(rest_of_body).any(|directive| directive.kind == DirectiveKind::EndIf)
}

/// Whether `body` is an enum's constant, which is one word, perhaps with arguments or a body.
fn is_enum_constant(body: &str) -> bool {
    let mut lines = body.lines().map(str::trim);
    // Comments and annotations are passed over.
    let first_code = lines.find(|line| !line.is_empty() && !line.starts_with(['/', '*', '@'])).unwrap_or_default();
    let before_arguments = first_code.split(['(', '{', ',']).next().unwrap_or_default();
    words(before_arguments).count() < 2
}

/// Returns the offset of the `}` or `end` that closes the type at `extent`, if it has one.
fn closer_of(layout: Layout<'_>, extent: Span) -> Option<u32> {
    let closer = match layout.rules.blocks {
        Blocks::Braces => "}",
        Blocks::ClosedBy(keyword) => keyword,
        Blocks::Indented { .. } => return None,
    };
    let text = extent.of(layout.text).trim_end_matches([';', ' ']);
    // `namespace Shop;` has no braces of its own.
    if text.starts_with("namespace") && !text.contains('{') {
        return None;
    }
    Some(extent.start + text.strip_suffix(closer)?.len() as u32)
}
