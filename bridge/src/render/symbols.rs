//! Rows for declarations.

use std::fmt::Write;

use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Outline, Symbol, SymbolId, Visibility};
use symbridge_cache::text::words;

use super::LISTED_IN_ERRORS;
use super::page::{Row, list};
use crate::error::Result;
use crate::navigate::Query;
use crate::navigate::find::Match;
use crate::navigate::name_path;
use crate::workspace::Workspace;

const MAX_DOC_CHARS: usize = 600;

/// `20-24`, or `20` for one line.
pub(crate) fn range(symbol: &Symbol) -> String {
    match symbol.lines {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }
}

/// A row that says in full which symbol it is.
pub(crate) fn match_row(workspace: &Workspace, found: &Match) -> Result<Row> {
    found.view(workspace, |outline, id| symbol_row(&found.file, outline, id))
}

pub(crate) fn symbol_row(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Row {
    let (symbol, path) = (&outline.symbols[id], name_path::print(file.grammar, outline, id));
    Row::under(&file.path, format!("  {} {} {path}: {}", range(symbol), symbol.kind.name(), symbol.signature))
}

pub(crate) fn list_matches(query: &Query, header: &str, matches: &[Match]) -> Result<String> {
    let rows = matches.iter().take(LISTED_IN_ERRORS).map(|found| match_row(&query.workspace, found));
    let text = list(header, rows.collect::<Result<_>>()?, matches.len());
    Ok(if matches.len() > LISTED_IN_ERRORS { text + ", which find_symbol lists" } else { text })
}

/// A row in a tree, where the signature is enough to tell the name.
pub(crate) fn tree_row(outline: &Outline, id: SymbolId, level: usize, hides_members: bool) -> String {
    let symbol = &outline.symbols[id];
    let name = name_path::quoted_if_needed(&symbol.name);
    let mut row = format!("{}{} ", "  ".repeat(level + 1), range(symbol));
    match symbol.overload {
        Some(number) => row += &format!("{name}[{number}]: "),
        None if words::find_whole(&symbol.signature, &name, &[]).next().is_none() => row += &format!("{name}: "),
        None => {}
    }
    row.push_str(&symbol.signature);
    let members = if hides_members && symbol.kind.has_members() { outline.children(Some(id)).count() } else { 0 };
    if members > 0 {
        let _ = write!(row, " (+{members})");
    }
    row
}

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
