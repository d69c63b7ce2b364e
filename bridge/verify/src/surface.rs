//! What other files can see of a file: its declarations without their bodies, and the rest of its code.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, Symbol, SymbolId};
use symbridge_cache::text::Span;
use symbridge_navigate::name_path::print_whole;

/// Each declaration that is no local, with a text that differs if any other file could tell.
pub(crate) fn declarations(document: &Document) -> Vec<(SymbolId, String)> {
    let outline = &document.outline;
    let describe = |id: SymbolId| {
        let symbol = &outline.symbols[id];
        let shown = if symbol.kind.is_namespace() {
            String::new()
        } else if hides_body(document, symbol) {
            let text = document.source.text();
            let whole = symbol.extent.of(text);
            // In an interface, a member without a body has to be implemented.
            let body = if whole.contains('{') || whole.contains("=>") { "{}" } else { "" };
            // Any Python method can give its object an attribute.
            let is_python = document.grammar.language_name() == "python";
            let declares = |line: &&str| {
                is_python && line.contains('=') && (line.starts_with("self.") || line.starts_with("cls."))
            };
            let assignments = whole.lines().map(str::trim).filter(declares);
            symbol
                .attributes
                .iter()
                .map(|it| it.of(text))
                .chain([&*symbol.signature, body])
                .chain(assignments)
                .collect()
        } else {
            let members = outline.children(Some(id)).filter(|_| symbol.kind.has_members());
            let holes = members.map(|member| outline.symbols[member].extent).collect();
            code_lines(document, symbol.statement.unwrap_or(symbol.extent), holes).concat()
        };
        let path = print_whole(outline, id);
        let unnumbered = symbol.overload.and(path.rsplit_once('[')).map_or(&*path, |(path, _)| path);
        (id, format!("{unnumbered} {shown}"))
    };
    (0..outline.symbols.len()).filter(|&id| outermost_member(outline, id) == id).map(describe).collect()
}

/// The lines of code outside every declaration but a namespace: imports, exports, directives.
pub(crate) fn loose_lines(document: &Document) -> Vec<String> {
    let holes = document.outline.symbols.iter().filter(|it| !it.kind.is_namespace()).map(|it| it.extent).collect();
    code_lines(document, Span::new(0, document.source.text().len()), holes)
}

/// `id`, or the declaration in whose body it is.
pub(crate) fn outermost_member(outline: &Outline, id: SymbolId) -> SymbolId {
    outline.ancestors(id).filter(|&outer| !outline.symbols[outer].kind.has_members()).last().unwrap_or(id)
}

/// Whether its signature says all that a caller's compiler needs. An inferred type does not.
pub(crate) fn hides_body(document: &Document, symbol: &Symbol) -> bool {
    let after_parameters = symbol.signature.rsplit_once(')').map_or("", |(_, rest)| rest.trim_start());
    let states_type = match document.grammar.language_name() {
        "csharp" | "java" | "go" => true,
        "rust" => !symbol.signature.contains("impl ") && !symbol.signature.starts_with("macro_rules"),
        "python" => after_parameters.starts_with("->"),
        "typescript" | "kotlin" | "php" => after_parameters.starts_with(':'),
        _ => false,
    };
    symbol.kind.is_callable() && states_type && !symbol.signature.contains('…')
}

/// The lines of `within`, without `holes`, comments and indentation.
fn code_lines(document: &Document, within: Span, mut holes: Vec<Span>) -> Vec<String> {
    let (text, prose) = (document.source.text(), &document.outline.prose);
    let inside =
        prose[prose.partition_point(|it| it.end <= within.start)..].iter().take_while(|it| it.start < within.end);
    let is_comment = |it: &&Span| ["//", "/*", "# "].iter().any(|start| it.of(text).starts_with(start));
    holes.extend(inside.filter(is_comment));
    holes.sort_unstable();
    let (mut code, mut start) = (String::new(), within.start);
    for hole in holes.into_iter().chain([Span { start: within.end, end: within.end }]) {
        code.push_str(Span { start, end: hole.start }.of(text));
        start = start.max(hole.end);
    }
    code.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
