//! Rows for declarations.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, SymbolId, Visibility};
use symbridge_navigate::name_path;

const MAX_DOC_CHARS: usize = 600;

/// The symbols below `parent` with their levels, `depth` levels below the first. With
/// `sees_through_containers`, namespaces take up no level.
pub(crate) fn tree(
    outline: &Outline,
    parent: Option<SymbolId>,
    depth: usize,
    sees_through_containers: bool,
) -> Vec<TreeNode> {
    let mut nodes = Vec::new();
    let below =
        |parent, level| outline.children(parent).map(move |id| (id, level)).collect::<Vec<_>>().into_iter().rev();
    let mut pending: Vec<(SymbolId, usize)> = below(parent, 0).collect();
    while let Some((id, level)) = pending.pop() {
        let symbol = &outline.symbols[id];
        // An `extension` block and top-level statements are not what a depth means to count either.
        let is_free = sees_through_containers && symbol.kind.is_container() || symbol.is_transparent;
        let is_open = is_free || level < depth;
        nodes.push(TreeNode { id, level, hides_members: !is_open });
        if is_open {
            pending.extend(below(Some(id), level + usize::from(!is_free)));
        }
    }
    nodes
}

#[derive(Clone, Copy)]
pub(crate) struct TreeNode {
    pub(crate) id: SymbolId,
    pub(crate) level: usize,
    pub(crate) hides_members: bool,
}

/// What the signature leaves out, one fact a line.
pub(crate) fn info(document: &Document, id: SymbolId) -> String {
    let (symbol, text) = (&document.outline.symbols[id], document.source.text());
    let attributes: Vec<&str> = symbol.attributes.iter().flat_map(|span| span.of(text).split_whitespace()).collect();
    let is_in_namespace =
        document.outline.ancestors(id).any(|outer| document.outline.symbols[outer].kind.is_namespace());
    let unless_shown = |facts: &[&str]| {
        if facts.iter().all(|it| symbol.signature.contains(it)) { String::new() } else { facts.join(", ") }
    };
    let visibility = Some(symbol.visibility).filter(|it| *it != Visibility::Public).map(Visibility::name);
    let facts = [
        ("path", if is_in_namespace { name_path::print_whole(&document.outline, id) } else { String::new() }),
        ("visibility", unless_shown(visibility.as_slice())),
        ("bases", unless_shown(&symbol.bases.iter().map(|base| &**base).collect::<Vec<_>>())),
        ("attributes", shortened(&attributes.join(" "))),
        ("doc", symbol.doc.map(|span| shortened(&prose(span.of(text)))).unwrap_or_default()),
    ];
    facts.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("\n    {name}: {value}")).collect()
}

/// A server's hover text as its code and its prose, each on one line.
pub(crate) fn hover_parts(markdown: &str) -> (String, String) {
    let (mut code, mut prose) = (Vec::new(), Vec::new());
    // Between fences, every other part is code, and begins with its language's name.
    for (number, part) in markdown.split("```").enumerate() {
        match number % 2 {
            1 => code.extend(part.split_once('\n').map_or(part, |(_, code)| code).split_whitespace()),
            _ => prose.extend(part.split_whitespace().filter(|word| *word != "---")),
        }
    }
    let (code, prose) = (code.join(" "), prose.join(" ").replace("&nbsp;", " ").replace('\\', ""));
    if code.is_empty() { (shortened(&prose), String::new()) } else { (shortened(&code), shortened(&prose)) }
}

/// A doc comment on one line, without its comment marks.
fn prose(comment: &str) -> String {
    let unmarked = comment.split(['\n', '\r']).map(|line| {
        line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#', '!']).trim_matches('"').trim_matches('\'')
    });
    let joined = unmarked.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    joined.replace("<summary>", "").replace("</summary>", "").replace("  ", " ").trim().to_owned()
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_DOC_CHARS) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}
