//! A C# file's syntax, in whichever branch of an `#if` it is asked for.

use std::cell::OnceCell;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{self, Node, NodeExt, Symbol, SymbolId, Tree};
use symbridge_cache::text::Span;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::conditionals::{Conditional, keyword};
use super::{LANGUAGE, refusal};

/// Every method blocks.
pub struct Code {
    pub document: Document,
    conditionals: Vec<Conditional>,
    /// It has the first branch of each `#if`.
    tree: Tree,
    /// A tree for each other branch, parsed when it is first needed.
    later: Vec<(Span, OnceCell<Option<Tree>>)>,
}

impl Code {
    pub fn of(document: Document) -> Result<Self> {
        if !document.grammar.can_parse() {
            return Err(refusal(format!("{} is not plain C#", document.path)));
        }
        let text = document.source.text();
        let tree =
            syntax::tree(document.grammar, text).map_err(|why| refusal(format!("{} is {why}", document.path)))?;
        let conditionals = Conditional::all(text);
        let later = conditionals.iter().flat_map(|it| it.branches().skip(1)).map(|it| (it, OnceCell::new())).collect();
        Ok(Self { document, conditionals, tree, later })
    }

    /// The file of `site`, if the grammar can read it.
    pub(super) fn at(query: &Query, site: &Site) -> Option<Self> {
        let document = query.workspace.document(&site.file).ok()?;
        Self::of(Some(document).filter(|it| it.grammar.can_parse() && it.grammar.language_name() == LANGUAGE)?).ok()
    }

    pub fn source(&self) -> &str {
        self.document.source.text()
    }

    pub fn text(&self, node: Node<'_>) -> &str {
        node.span().of(self.source())
    }

    pub(super) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.document.outline.symbols[id]
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The smallest node that covers `span`.
    pub fn covering(&self, span: Span) -> Option<Node<'_>> {
        let innermost = self.later.iter().filter(|(it, _)| it.holds(span.start)).max_by_key(|(it, _)| it.start);
        let tree = match innermost {
            Some((_, tree)) => tree.get_or_init(|| self.parse_for(span.start)).as_ref()?,
            None => &self.tree,
        };
        tree.root_node().descendant_for_byte_range(span.start as usize, span.end.max(span.start + 1) as usize)
    }

    pub fn token_at(&self, offset: u32) -> Option<Node<'_>> {
        self.covering(Span { start: offset, end: offset })
    }

    /// Fails if the grammar cannot read it.
    pub(super) fn declaration(&self, id: SymbolId) -> Result<Node<'_>> {
        let symbol = self.symbol(id);
        let is_declaration = |it: &Node| {
            it.kind().ends_with("_declaration") && it.kind() != "variable_declaration"
                || matches!(it.kind(), "local_function_statement" | "parameter")
        };
        let node = self.token_at(symbol.name_span.start).and_then(|name| ancestors(name).find(is_declaration));
        node.filter(|it| !it.has_error() || symbol.kind.has_members())
            .ok_or_else(|| refusal(format!("{} in {} cannot be parsed", symbol.name, self.document.path)))
    }

    pub(super) fn has_modifier(&self, declaration: Node<'_>, modifier: &str) -> bool {
        declaration.parts_of_kind("modifier").into_iter().any(|it| self.text(it) == modifier)
    }

    /// A declaration with the comments above and beside it, and any `#if` around its attributes.
    pub(super) fn with_comments(&self, id: SymbolId) -> Span {
        let (symbol, source) = (self.symbol(id), &self.document.source);
        let ends_inside = |it: &Span| it.holds(symbol.extent.start) && it.end < symbol.extent.end;
        let opened = self.conditionals.iter().map(Conditional::span).find(ends_inside).map(|it| it.start);
        let own = [opened, symbol.doc.map(|it| it.start)].into_iter().flatten().fold(symbol.extent.start, u32::min);
        let comment_above = |&start: &u32| {
            let line = source.lines().line_of(start).checked_sub(1).filter(|_| self.starts_line(start))?;
            let span = source.lines().span_of(line, self.source())?;
            let code = span.of(self.source()).trim_start();
            code.starts_with("//").then(|| span.end - code.len() as u32)
        };
        // Comments that head the file are the file's.
        let start = std::iter::successors(Some(own), comment_above).last().filter(|&it| it > 0).unwrap_or(own);
        let rest = Span { start: symbol.extent.end, end: self.line(symbol.extent.end).end };
        let has_remark = rest.of(self.source()).trim_start().starts_with("//");
        Span { start, end: if has_remark { rest.end } else { symbol.extent.end } }
    }

    /// The line at `offset`, without its ending.
    pub(super) fn line(&self, offset: u32) -> Span {
        let lines = self.document.source.lines();
        lines.span_of(lines.line_of(offset), self.source()).unwrap_or_default()
    }

    pub(super) fn indentation(&self, offset: u32) -> &str {
        let line = self.line(offset).of(self.source());
        &line[..line.len() - line.trim_start().len()]
    }

    fn starts_line(&self, offset: u32) -> bool {
        self.line(offset).start + self.indentation(offset).len() as u32 >= offset
    }

    /// The directives that lead to `offset`, for each `#if` around it, outermost first.
    pub fn conditions(&self, offset: u32) -> Vec<String> {
        self.conditionals.iter().filter_map(|it| it.condition_at(offset, self.source())).collect()
    }

    /// The conditions of `offset` that are not among `given`.
    pub(super) fn conditions_beyond(&self, offset: u32, given: &[String]) -> Vec<String> {
        self.conditions(offset).into_iter().filter(|it| !given.contains(it)).collect()
    }

    /// Whether some of `span` may be code that the compiler does not read in this configuration.
    pub(super) fn has_conditional_in(&self, span: Span) -> bool {
        span.of(self.source()).lines().any(|line| matches!(keyword(line.trim()), "if" | "elif" | "else"))
    }

    /// Blanks the branches that exclude `offset`, which moves no byte.
    fn parse_for(&self, offset: u32) -> Option<Tree> {
        let mut bytes = self.source().as_bytes().to_vec();
        for conditional in &self.conditionals {
            let Some(branch) = conditional.branches().find(|it| it.holds(offset)) else { continue };
            let whole = conditional.span();
            for hidden in [Span { end: branch.start, ..whole }, Span { start: branch.end, ..whole }] {
                bytes[hidden.range()].iter_mut().filter(|it| !b"\r\n".contains(it)).for_each(|it| *it = b' ');
            }
        }
        syntax::tree(self.document.grammar, str::from_utf8(&bytes).ok()?).ok()
    }
}

/// Not a comment or a directive. The grammar marks only the former as extra.
pub(super) fn is_code(node: &Node<'_>) -> bool {
    !node.is_extra() && !node.kind().starts_with("preproc") && node.kind() != "#"
}

/// `node` itself first.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}

/// `node` and all below it, in the order of the text.
pub fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.parts().into_iter().rev());
        Some(next)
    })
}

#[cfg(test)]
pub(super) fn parsed(text: &str) -> Code {
    let path = symbridge_cache::text::RelPath::parse("A.cs");
    let (grammar, source) =
        (syntax::Grammar::for_path(&path).unwrap(), symbridge_cache::text::Source::new(text.into()));
    Code::of(Document::unsaved(path, grammar, source.into())).unwrap()
}
