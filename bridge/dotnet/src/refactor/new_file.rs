//! A new file in the manner of an old one: its encoding, line ends, heading, usings and namespace.

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;
use symbridge_workspace::Query;

use super::code::{Code, is_code};
use super::conditionals::{directives, keyword};
use super::usings;

/// What is kept of the old file, and the text that stands for it.
type Piece = (Span, String);

/// `typed`, or else `stem` beside `neighbour`. Blocks.
pub(super) fn path_for(query: &Query, neighbour: &RelPath, stem: &str, typed: &str) -> Result<RelPath> {
    if typed.trim().is_empty() {
        return query.workspace.destination(&neighbour.parent().child(&format!("{stem}.cs")));
    }
    let path = query.workspace.typed_destination(typed)?;
    match path.has_extension(&["cs"]) {
        true => Ok(path),
        false => {
            Err(error::Code::InvalidArgument.error(format!("target_path is {path}. Give a file that ends in .cs")))
        }
    }
}

/// Makes `path` like the file of `code`, with `content` in the place of the type `id` and nothing else.
/// Call it before that file is changed. Blocks.
pub(super) fn create(
    query: &Query,
    draft: &mut Draft,
    code: &Code,
    id: SymbolId,
    content: &str,
    path: &RelPath,
) -> Result<()> {
    expect_free(draft, path)?;
    draft.copy(&query.workspace.destination(&code.document.path)?, path)?;
    draft.objections.extend(left_out_of_project(query, &code.document.path, path).map(Into::into));
    draft.replace(path, &[Replacement::new(Span::new(0, code.source().len()), text_with(code, id, content)?)])
}

pub(super) fn expect_free(draft: &mut Draft, path: &RelPath) -> Result<()> {
    match draft.exists(path)? {
        true => Err(error::Code::Conflict.error(format!("{path} exists already. Give another file as target_path"))),
        false => Ok(()),
    }
}

/// Servers put a new file into the project of its folder, whatever the project file says. Blocks.
pub(super) fn left_out_of_project(query: &Query, old: &RelPath, new: &RelPath) -> Option<String> {
    let scope = query.workspace.dotnet_scope();
    let project_of = |path: &RelPath| {
        scope.projects.iter().filter(|it| it.parent().holds(path)).max_by_key(|it| it.parent().as_str().len())
    };
    let Some(project) = project_of(new) else {
        return Some(format!("{new} is in no project's folder, so a project file has to name it"));
    };
    let text = query.workspace.index.read_source(project).ok()?.text().to_lowercase().replace('\\', "/");
    let names_old = [format!("/{}\"", old.file_name()), format!("\"{}\"", old.file_name())];
    let lists_files = !text.contains("sdk") && !text.contains("*.cs")
        || text.contains("<enabledefaultcompileitems>false") && !text.contains("*.cs")
        || names_old.iter().any(|it| text.contains(&it.to_lowercase()));
    lists_files.then(|| format!("{project} names its files one by one, so it has to name {new} too"))
}

fn text_with(code: &Code, id: SymbolId, content: &str) -> Result<String> {
    let (outline, source, own) = (&code.document.outline, code.source(), code.with_comments(id));
    let around: Vec<SymbolId> = outline.ancestors(id).collect();
    let is_beside = |it: &SymbolId| !around.contains(it) && outline.parent(*it).is_none_or(|it| around.contains(&it));
    let dropped: Vec<Span> = (0..outline.symbols.len()).filter(is_beside).map(|it| code.with_comments(it)).collect();
    let is_doc = |it: &Span| around.iter().any(|&id| code.symbol(id).doc.is_some_and(|doc| doc.covers(*it)));
    let heading = heading(source).into_iter().filter(|it| !is_doc(it));
    let imports =
        usings::all(&code.document).into_iter().filter(|(_, it)| !usings::is_global(it)).map(|(span, _)| span);
    let aliases = code.root().parts_of_kind("extern_alias_directive").into_iter().map(NodeExt::span);
    let kept = heading.chain(imports).chain(aliases).chain(directives(source));
    let kept = kept.filter(|span| !dropped.iter().any(|it| it.holds(span.start)));
    let mut pieces: Vec<Piece> = kept.map(|span| (span, span.of(source).trim_end().to_owned())).collect();
    pieces.push((own, content.to_owned()));
    for &outer in &around {
        pieces.extend(frame(code, outer)?);
    }
    pieces.sort();
    // A directive's look-alike in a comment of the heading is kept with that.
    pieces.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    Ok(joined(code, &without_empty_sections(pieces)))
}

/// The comments above all code, such as a licence, which may stand between directives.
fn heading(text: &str) -> Vec<Span> {
    let (mut comments, mut rest) = (Vec::new(), text.trim_start());
    loop {
        let length = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |it| it + "/**/".len()),
            [b'/', b'/', ..] | [b'#', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            _ => return comments,
        };
        let start = text.len() - rest.len();
        comments.extend(rest.starts_with('/').then(|| Span::new(start, start + length)));
        rest = rest[length..].trim_start();
    }
}

/// The opening and the closing of a namespace, or of another part of a type.
fn frame(code: &Code, id: SymbolId) -> Result<Vec<Piece>> {
    let (node, symbol) = (code.declaration(id)?, code.symbol(id));
    let copied = |span: Span| (span, span.of(code.source()).to_owned());
    let Some(body) = node.field("body").map(NodeExt::span) else {
        let end = node.part_of_kind(";").map_or(symbol.name_span.end, |it| it.span().end);
        return Ok(vec![copied(Span { end, ..symbol.extent })]);
    };
    let (opening, closing) = (Span { end: body.start + 1, ..symbol.extent }, Span { start: body.end - 1, ..body });
    if symbol.kind.is_namespace() {
        return Ok(vec![copied(opening), copied(closing)]);
    }
    let start = node.parts().into_iter().find(|it| it.kind() != "attribute_list" && is_code(it));
    let end = node.part_of_kind("type_parameter_list").map_or(symbol.name_span.end, |it| it.span().end);
    let header = Span { start: start.map_or(symbol.extent.start, |it| it.span().start), end };
    let mut edits = super::splices::Splices(make_partial(code, id)?.into_iter().collect());
    let is_brace_below = code.line(body.start).start > header.start;
    let gap = if is_brace_below { format!("\n{}", code.indentation(body.start)) } else { " ".into() };
    let text = format!("{}{gap}{{", edits.take(header, code.source()));
    Ok(vec![(Span { start: header.start, ..opening }, text), copied(closing)])
}

/// Nothing if the type `id` is partial already.
pub(super) fn make_partial(code: &Code, id: SymbolId) -> Result<Option<Replacement>> {
    let mut parts = code.declaration(id)?.parts().into_iter();
    let keyword = parts.find(|it| matches!(it.kind(), "class" | "struct" | "interface" | "record"));
    Ok(keyword.filter(|_| !code.symbol(id).is_partial).map(|it| Replacement::insertion(it.span().start, "partial ")))
}

fn without_empty_sections(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut kept: Vec<Piece> = Vec::new();
    let word = |(_, text): &Piece| if text.contains('\n') { String::new() } else { keyword(text).to_owned() };
    for piece in pieces {
        let opener = match &*word(&piece) {
            "endif" => kept.iter().rposition(|it| !word(it).starts_with("el")).filter(|&at| word(&kept[at]) == "if"),
            "endregion" => kept.len().checked_sub(1).filter(|&at| word(&kept[at]) == "region"),
            _ => None,
        };
        match opener {
            Some(at) => kept.truncate(at),
            None => kept.push(piece),
        }
    }
    kept
}

/// Each piece on its own line, with a blank line where the old file has one.
fn joined(code: &Code, pieces: &[Piece]) -> String {
    let (source, mut text, mut previous) = (&code.document.source, String::new(), None::<&Piece>);
    let is_blank = |line: Option<u32>| line.and_then(|it| source.line(it)).is_some_and(|it| it.trim().is_empty());
    for piece @ (span, code_text) in pieces {
        if let Some((before, before_text)) = previous {
            let (above, below) = (source.lines().line_of(before.end), source.lines().line_of(span.start));
            let is_closing = code_text == "}" || code_text.starts_with("#e") && !is_blank(below.checked_sub(1));
            let is_apart = above < below && (is_blank(below.checked_sub(1)) || is_blank(Some(above + 1)));
            text += if is_apart && !is_closing && !before_text.ends_with('{') { "\n\n" } else { "\n" };
        }
        text.extend([code.indentation(span.start), code_text]);
        previous = Some(piece);
    }
    text + if source.text().ends_with(['\n', '\r']) { "\n" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::super::code::parsed;
    use super::*;

    fn alone(text: &str, name: &str) -> String {
        let code = parsed(text);
        let id = code.document.outline.symbols.iter().position(|it| &*it.name == name).unwrap();
        text_with(&code, id, code.with_comments(id).of(text)).unwrap()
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
