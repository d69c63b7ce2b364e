//! Writes the text of a new file from the pieces of an old one that surround a type.

use symbridge_base::error::Result;
use symbridge_cache::syntax::preprocessor::{DirectiveKind, directives};
use symbridge_cache::syntax::{Node, NodeExt, SymbolId};
use symbridge_cache::text::{Replacement, Source, Span};

use crate::csharp::{ParsedFile, after_attributes};
use crate::refactor::usings;
use symbridge_edit::Splices;

/// A part of the old file, and the text that stands for it in the new one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    span: Span,
    text: String,
}

impl Piece {
    fn copied(file: &ParsedFile, span: Span) -> Self {
        Self { span, text: span.of(file.source()).to_owned() }
    }

    /// The kind of preprocessor directive that this piece is, if it is nothing else.
    fn directive(&self) -> Option<DirectiveKind> {
        if self.text.contains('\n') { None } else { DirectiveKind::of_line(&self.text) }
    }
}

/// The text of `file` with `content` in the place of the type `id`. The namespaces and types around that type stay, and
/// all other declarations are left out.
pub(super) fn text_with(file: &ParsedFile, id: SymbolId, content: &str) -> Result<String> {
    let enclosing: Vec<SymbolId> = file.document.outline.ancestors(id).collect();
    let mut pieces = pieces_outside_declarations(file, &enclosing);
    pieces.push(Piece { span: file.with_comments(id), text: content.to_owned() });
    for &outer in &enclosing {
        pieces.extend(opening_and_closing(file, outer)?);
    }

    pieces.sort();
    // Pieces that overlap count once. A line such as `#if X` inside a `/* */` comment of the heading was found both as
    // a part of that comment and as a directive.
    pieces.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    Ok(join(file, &without_empty_sections(pieces)))
}

/// The edit that makes the type `id` partial, unless it is so already.
pub(crate) fn make_partial(file: &ParsedFile, id: SymbolId) -> Result<Option<Replacement>> {
    let declaration = file.declaration(id)?;
    if file.symbol(id).is_partial {
        return Ok(None);
    }
    // `partial` has to come last among the modifiers: `public sealed partial record struct`.
    let mut parts = declaration.parts().into_iter();
    let keyword = parts.find(|part| matches!(part.kind(), "class" | "struct" | "interface" | "record"));
    Ok(keyword.map(|keyword| Replacement::insertion(keyword.span().start, "partial ")))
}

/// The heading, usings, `extern alias` and preprocessor directives that are in no declaration but the `enclosing` ones.
fn pieces_outside_declarations(file: &ParsedFile, enclosing: &[SymbolId]) -> Vec<Piece> {
    let source = file.source();
    let docs: Vec<Span> = enclosing.iter().filter_map(|&outer| file.symbol(outer).doc).collect();
    let mut spans = heading_comments(source);
    // The doc comment of an enclosing declaration may be at the top of the file, but is no heading.
    spans.retain(|comment| !docs.iter().any(|doc| doc.covers(*comment)));

    for placed in usings::all(&file.document) {
        // A `global using` applies to the new file without being copied.
        if !placed.using.is_global {
            spans.push(placed.span);
        }
    }
    spans.extend(file.root().parts_of_kind("extern_alias_directive").into_iter().map(NodeExt::span));
    spans.extend(directives(source).map(|directive| directive.span));

    let left_out = other_declarations(file, enclosing);
    spans.retain(|span| !left_out.iter().any(|declaration| declaration.holds(span.start)));
    spans.into_iter().map(|span| Piece { span, text: span.of(source).trim_end().to_owned() }).collect()
}

/// The spans of the declarations that the new file leaves out: those at the top level or directly in one of the
/// `enclosing`, except for the `enclosing` themselves.
fn other_declarations(file: &ParsedFile, enclosing: &[SymbolId]) -> Vec<Span> {
    let outline = &file.document.outline;
    let mut spans = Vec::new();
    for id in 0..outline.symbols.len() {
        if !enclosing.contains(&id) && outline.parent(id).is_none_or(|parent| enclosing.contains(&parent)) {
            spans.push(file.with_comments(id));
        }
    }
    spans
}

/// The comments above all code, such as a licence. They may stand between directives, as in a `#region`.
fn heading_comments(text: &str) -> Vec<Span> {
    let mut comments = Vec::new();
    let mut rest = text.trim_start();
    loop {
        let length = if let Some(inside) = rest.strip_prefix("/*") {
            inside.find("*/").map_or(rest.len(), |inside_length| inside_length + "/**/".len())
        } else if rest.starts_with("//") || rest.starts_with('#') {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else {
            return comments;
        };
        if !rest.starts_with('#') {
            let start = text.len() - rest.len();
            comments.push(Span::new(start, start + length));
        }
        rest = rest[length..].trim_start();
    }
}

/// The pieces that open and close a namespace, or another part of a type.
fn opening_and_closing(file: &ParsedFile, id: SymbolId) -> Result<Vec<Piece>> {
    let node = file.declaration(id)?;
    let symbol = file.symbol(id);
    let Some(body) = node.field("body").map(NodeExt::span) else {
        // `namespace Shop;`
        let end = node.part_of_kind(";").map_or(symbol.name_span.end, |semicolon| semicolon.span().end);
        return Ok(vec![Piece::copied(file, Span { start: symbol.extent.start, end })]);
    };

    let opening = if symbol.kind.is_namespace() {
        Piece::copied(file, Span { start: symbol.extent.start, end: body.start + 1 })
    } else {
        partial_type_opening(file, id, node, body)?
    };
    let closing_brace = Piece::copied(file, Span { start: body.end - 1, end: body.end });
    Ok(vec![opening, closing_brace])
}

/// Turns `[A] public class Outer<T>(int a) : Base {` into `public partial class Outer<T> {`.
///
/// The attributes, the primary constructor, the bases and the constraints stay with the part that has them.
fn partial_type_opening(file: &ParsedFile, id: SymbolId, node: Node<'_>, body: Span) -> Result<Piece> {
    let symbol = file.symbol(id);
    let start = after_attributes(node).map_or(symbol.extent.start, |first| first.span().start);
    let end = node.part_of_kind("type_parameter_list").map_or(symbol.name_span.end, |list| list.span().end);

    let mut edits = Splices::default();
    if let Some(edit) = make_partial(file, id)? {
        edits.push(edit);
    }
    let header = edits.take(Span { start, end }, file.source());

    let is_brace_below = file.line(body.start).start > start;
    let gap = if is_brace_below { format!("\n{}", file.indentation(body.start)) } else { " ".into() };
    Ok(Piece { span: Span { start, end: body.start + 1 }, text: format!("{header}{gap}{{") })
}

/// Drops each `#if` and `#region` that has nothing left in it.
fn without_empty_sections(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut kept: Vec<Piece> = Vec::new();
    for piece in pieces {
        match start_of_empty_section(&kept, &piece) {
            Some(start) => kept.truncate(start),
            None => kept.push(piece),
        }
    }
    kept
}

/// If `closer` ends a section that holds nothing, the index in `before` of the directive that opens it.
fn start_of_empty_section(before: &[Piece], closer: &Piece) -> Option<usize> {
    use DirectiveKind::{Elif, Else, EndIf, EndRegion, If, Region};
    // An empty `#region` stands directly before its `#endregion`. An empty `#if` may have `#elif` and `#else` lines
    // before its `#endif`, which are stepped over.
    let (index, opener) = match closer.directive()? {
        EndIf => (before.iter().rposition(|piece| !matches!(piece.directive(), Some(Elif | Else)))?, If),
        EndRegion => (before.len().checked_sub(1)?, Region),
        _ => return None,
    };
    if before[index].directive() == Some(opener) { Some(index) } else { None }
}

/// Puts each piece on its own line, with the indentation that it had.
fn join(file: &ParsedFile, pieces: &[Piece]) -> String {
    let mut text = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index > 0 {
            text +=
                if has_blank_line_between(&file.document.source, &pieces[index - 1], piece) { "\n\n" } else { "\n" };
        }
        text += file.indentation(piece.span.start);
        text += &piece.text;
    }
    if file.source().ends_with(['\n', '\r']) {
        text.push('\n');
    }
    text
}

/// Whether to set two pieces apart. They are if the old file has a blank line after the one or before the other.
fn has_blank_line_between(source: &Source, above: &Piece, below: &Piece) -> bool {
    // Just inside braces, a blank line would be left over from a declaration that is not copied.
    if above.text.ends_with('{') || below.text == "}" {
        return false;
    }
    let above_line = source.lines().line_of(above.span.end);
    let below_line = source.lines().line_of(below.span.start);
    if above_line >= below_line {
        return false;
    }

    let is_blank = |number: u32| source.line(number).is_some_and(|line| line.trim().is_empty());
    // `#else`, `#endif` and `#endregion` close what is above. They get a blank line only if they had one directly
    // above.
    let is_closing_directive = below.text.starts_with("#e");
    is_blank(below_line - 1) || (is_blank(above_line + 1) && !is_closing_directive)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text of a new file for the type `name` of `text`.
    fn alone(text: &str, name: &str) -> String {
        let file = ParsedFile::of_text(text).unwrap();
        let id = file.document.outline.symbols.iter().position(|symbol| &*symbol.name == name).unwrap();
        text_with(&file, id, file.with_comments(id).of(text)).unwrap()
    }

    #[test]
    fn the_heading_and_the_conditions_around_a_type_go_with_it() {
        let text = "#region Terms\n// Ours\n#endregion\n\nglobal using G;\n#if A\nusing B;\n#else\nusing C;\n#endif\n\n\
            namespace N\n{\n#if X\n    // First\n    class First { }\n#endif\n\n#if Y\n    class Other { }\n#else\n    \
            /// Second\n    class Second { } // beside\n#endif\n}\n";
        let expected = "#region Terms\n// Ours\n#endregion\n\n#if A\nusing B;\n#else\nusing C;\n#endif\n\n\
            namespace N\n{\n#if Y\n#else\n    /// Second\n    class Second { } // beside\n#endif\n}\n";
        assert_eq!(alone(text, "Second"), expected);
    }

    #[test]
    fn a_nested_type_gets_another_part_of_its_owner() {
        let text = "namespace N;\n\n/// Outer\n[A]\npublic sealed class Outer<T>(int a) : Base where T : new()\n{\n    int b;\n\n    enum Inner { }\n}";
        assert_eq!(
            alone(text, "Inner"),
            "namespace N;\n\npublic sealed partial class Outer<T>\n{\n    enum Inner { }\n}"
        );
    }
}
