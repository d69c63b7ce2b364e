//! Puts a new declaration beside another, or into a type.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Replacement, Span};

use super::body::{fit, split_comment};
use super::layout::Layout;

const MAX_BLANK_LINES: usize = 2;

pub fn insert_before(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let start = start_with_comments(layout, id);
    let (place, indent) = (Span { start, end: start }, layout.indentation(start));
    let mut code = fit(layout, place, indent, body)?;
    if layout.is_list_item(id) {
        code = ending_with(layout, place, &code, ",");
    }
    let gap = match layout.starts_line(start) {
        true => format!("\n{}{indent}", blank_lines(layout, id, &code)),
        false => inline_gap(layout, place, &code),
    };
    Ok(vec![Replacement::insertion(start, code + &gap)])
}

pub fn insert_after(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let mut whole = layout.whole(id);
    if let Some(end) = end_of_go_group(layout, id).filter(|_| begins_with(body, "func")) {
        let code = fit(layout, Span { start: end, end }, "", body)?;
        return Ok(vec![Replacement::insertion(end, format!("\n\n{code}"))]);
    }
    layout.check_conditionals(whole, "")?;
    let is_last_item = layout.is_list_item(id) && !whole.of(layout.text).ends_with(',');
    // A `;` here ends the whole list, as after a Java enum's constants.
    whole.end = layout.separator_after(layout.symbol(id).extent).filter(|_| is_last_item).unwrap_or(whole.end);
    let is_alone = layout.starts_line(whole.start) && layout.ends_line(whole.end);
    let at = if is_alone { layout.line(whole.end).end } else { whole.end };
    let (place, indent) = (Span { start: at, end: at }, layout.indentation(whole.start));
    let mut code = fit(layout, Span { start: whole.start, end: whole.start }, indent, body)?;
    if layout.is_list_item(id) {
        code = ending_with(layout, place, &code, if is_last_item { "" } else { "," });
    }
    let before = match layout.starts_line(whole.start) {
        true => format!("\n{}{indent}", blank_lines(layout, id, &code)),
        false => " ".into(),
    };
    let after = if is_alone { String::new() } else { inline_gap(layout, place, &code).replace(' ', "") };
    let comma = is_last_item.then(|| Replacement::insertion(whole.end, ","));
    Ok(comma.into_iter().chain([Replacement::insertion(at, [before, code, after].concat())]).collect())
}

/// Adds `body` as the last member of the type `id`.
pub fn add_member(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let (outline, symbol) = (&document.outline, layout.symbol(id));
    if !symbol.kind.has_members() {
        let problem = format!("{} is a {}, which has no members", symbol.name, symbol.kind.name());
        return Err(Code::InvalidArgument.error(format!("{problem}. Name a type, or use insert_after")));
    }
    if let Some(edits) = add_method_apart(layout, id, body) {
        return edits;
    }
    let closer = closer_of(layout, symbol.extent);
    let is_in_body = |&member: &SymbolId| {
        let is_own_statement = outline.enclosing(layout.whole(member).start.saturating_sub(1)) == Some(id);
        is_own_statement && !layout.after(layout.next_code(layout.whole(member).end)).starts_with(')')
    };
    let last = outline.children(Some(id)).filter(is_in_body).last();
    let follows_directive =
        |end: u32| Span { start: end, end: closer.unwrap_or(end) }.of(layout.text).contains("#endif");
    // A constant is one word, perhaps with arguments. After the last, other members need a `;`.
    let head = body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['/', '*', '@']));
    let is_constant = words(head.and_then(|it| it.split(['(', '{', ',']).next()).unwrap_or_default()).count() < 2;
    let ends_constants = |last: &SymbolId| {
        layout.symbol(*last).kind == Kind::EnumMember
            && matches!(layout.language(), "java" | "kotlin" | "dart")
            && !is_constant
    };
    let semicolon = last.filter(ends_constants).map(|last| {
        let (start, end) = (layout.symbol(last).extent.end, layout.previous_code(closer.unwrap_or(symbol.extent.end)));
        Replacement::new(Span { start, end: end.max(start) }, ";")
    });
    if let Some(last) = last.filter(|&last| semicolon.is_none() && !follows_directive(layout.whole(last).end)) {
        return insert_after(document, last, body);
    }
    let outer = layout.indentation(symbol.extent.start);
    let nested = if closer.is_none() && symbol.kind.is_namespace() { "" } else { layout.indentation_unit() };
    let beside = last.filter(|&it| layout.starts_line(layout.whole(it).start));
    let inner = beside.map_or([outer, nested].concat(), |it| layout.indentation(layout.whole(it).start).to_owned());
    let end = closer.unwrap_or(symbol.extent.end);
    let code = fit(layout, Span { start: end, end }, &inner, body)?;
    let blank = if last.is_some() { "\n" } else { "" };
    let member = match closer {
        Some(at) if layout.starts_line(at) => {
            Replacement::insertion(layout.line(at).start, format!("{blank}{inner}{code}\n"))
        }
        Some(at) => Replacement::new(
            Span::new(layout.before(at).trim_end().len(), at as usize),
            format!("\n{inner}{code}\n{outer}"),
        ),
        None if layout.language() == "python" || symbol.kind.is_namespace() => {
            Replacement::insertion(layout.line(end).end, format!("\n\n{inner}{code}"))
        }
        None => {
            let start = end - u32::from(layout.before(end).ends_with(';'));
            let opener = if layout.language() == "csharp" { format!("\n{outer}{{") } else { " {".into() };
            Replacement::new(Span { start, end }, format!("{opener}\n{inner}{code}\n{outer}}}"))
        }
    };
    Ok(semicolon.into_iter().chain([member]).collect())
}

/// Go and Rust declare methods outside their type.
fn add_method_apart(layout: Layout<'_>, id: SymbolId, body: &str) -> Option<Result<Vec<Replacement>>> {
    let (document, owner) = (layout.document, layout.symbol(id));
    let keyword = match (layout.language(), owner.kind) {
        ("go", Kind::Struct | Kind::Type) => "func",
        ("rust", Kind::Struct | Kind::Enum) => "fn",
        _ => return None,
    };
    begins_with(body, keyword).then_some(())?;
    let mut symbols = document.outline.symbols.iter();
    if keyword == "func" {
        return Some(insert_after(
            document,
            symbols.rposition(|it| it.qualifiers == [owner.name.clone()]).unwrap_or(id),
            body,
        ));
    }
    let block = symbols.position(|it| it.kind == Kind::Extension && it.name == owner.name && it.bases.is_empty());
    let missing = format!("{} has no impl block in this file. Use insert_after with a whole one", owner.name);
    Some(block.ok_or_else(|| Code::NotFound.error(missing)).and_then(|block| add_member(document, block, body)))
}

/// Whether `keyword` is among the first words of the code, which may be modifiers.
fn begins_with(body: &str, keyword: &str) -> bool {
    let first = body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['/', '#']));
    let head = first.and_then(|line| line.split([':', '=']).next()).unwrap_or_default();
    // A Go field can have a function's type.
    words(head).take(if keyword == "func" { 1 } else { 5 }).any(|word| word == keyword)
}

/// The end of the `type ( )`, `var ( )` or `const ( )` that `id` is in.
fn end_of_go_group(layout: Layout<'_>, id: SymbolId) -> Option<u32> {
    let extent = layout.symbol(id).extent;
    let is_grouped = layout.language() == "go"
        && layout.document.outline.parent(id).is_none()
        && !layout.indentation(extent.start).is_empty();
    let closer = layout.after(extent.end).find("\n)").filter(|_| is_grouped)?;
    Some(layout.line(extent.end + closer as u32 + 1).end)
}

/// Where the `}` or `end` is that closes a type.
fn closer_of(layout: Layout<'_>, extent: Span) -> Option<u32> {
    let text = extent.of(layout.text).trim_end_matches([';', ' ']);
    let closer = if matches!(layout.language(), "ruby" | "elixir") { "end" } else { "}" };
    let is_bodiless = layout.language() == "python" || text.starts_with("namespace") && !text.contains('{');
    text.strip_suffix(closer).filter(|_| !is_bodiless).map(|body| extent.start + body.len() as u32)
}

/// The comments just above a declaration belong to it, unless they head the file.
fn start_with_comments(layout: Layout<'_>, id: SymbolId) -> u32 {
    let own = layout.start_with_doc(id);
    let above = |&start: &u32| {
        let line = layout.line(layout.line(start).start.checked_sub(1).filter(|_| layout.starts_line(start))?);
        let comment = layout.comment_at(line.start + layout.indentation(line.start).len() as u32)?;
        let is_directive = layout.language() == "csharp" && comment.of(layout.text).starts_with('#');
        (layout.starts_line(comment.start) && comment.end >= line.start && !is_directive).then_some(comment.start)
    };
    std::iter::successors(Some(own), above).last().filter(|&start| start > 0).unwrap_or(own)
}

/// As many as the neighbour has around it; none between two plain lines.
fn blank_lines(layout: Layout<'_>, id: SymbolId, code: &str) -> String {
    let (symbol, whole) = (layout.symbol(id), layout.whole(id));
    let (above, below) = (layout.blanks_above(start_with_comments(layout, id)).0, layout.blanks_below(whole.end).0);
    let is_spacious = symbol.kind.is_callable() || symbol.kind.has_members();
    let count = if layout.is_list_item(id) && !symbol.kind.is_callable() {
        above.min(1)
    } else if is_spacious || code.contains('\n') || code.split('=').next().is_some_and(|head| head.contains('(')) {
        let is_python_definition = layout.language() == "python" && layout.indentation(whole.start).is_empty();
        let usual = if is_python_definition && is_spacious { MAX_BLANK_LINES } else { 1 };
        Some(above.max(below).min(MAX_BLANK_LINES)).filter(|&count| count > 0).unwrap_or(usual)
    } else {
        above.min(below).min(1)
    };
    "\n".repeat(count)
}

fn ending_with(layout: Layout<'_>, place: Span, code: &str, separator: &str) -> String {
    let (code, comment) = split_comment(layout, place, code);
    [code.trim_end_matches(','), separator, comment].concat()
}

/// What must follow `code` in the middle of a line, so that no comment of its swallows the rest.
fn inline_gap(layout: Layout<'_>, place: Span, code: &str) -> String {
    if split_comment(layout, place, code).1.is_empty() { " ".into() } else { "\n".into() }
}
