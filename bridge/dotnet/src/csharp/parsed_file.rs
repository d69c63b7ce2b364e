//! Gives the syntax of a C# file, in whichever branch of an `#if` it is asked for.

use std::cell::OnceCell;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::preprocessor::{Conditional, directives};
use symbridge_cache::syntax::{self, Grammar, Node, NodeExt, Symbol, SymbolId, Tree};
use symbridge_cache::text::{RelPath, Source, Span};

use super::nodes::ancestors;
use crate::refusal::refusal;

/// A C# file with its syntax tree. Any method may parse, and so blocks.
pub(crate) struct ParsedFile {
    pub(crate) document: Document,
    /// This tree has only the first branch of each `#if`.
    tree: Tree,
    later_branches: Vec<LaterBranch>,
}

/// The body of an `#elif` or `#else`.
struct LaterBranch {
    span: Span,
    /// A tree of the whole file in which this branch is the active one. It is parsed when it is first needed.
    tree: OnceCell<Option<Tree>>,
}

impl ParsedFile {
    /// Parses `document`. Fails for a file that the grammar cannot read as a whole, such as a Razor page.
    pub(crate) fn of(document: Document) -> Result<Self> {
        let path = &document.path;
        if !document.grammar.can_parse() {
            return Err(refusal(format!("{path} is not plain C#")));
        }
        let tree = syntax::tree(document.grammar, document.source.text());
        let tree = tree.map_err(|why| refusal(format!("{path} is {why}")))?;

        let mut later_branches = Vec::new();
        for conditional in &document.outline.conditionals {
            for branch in conditional.branches.iter().skip(1) {
                later_branches.push(LaterBranch { span: branch.body, tree: OnceCell::new() });
            }
        }
        Ok(Self { document, tree, later_branches })
    }

    /// Parses a text that belongs to no file.
    pub(crate) fn of_text(text: &str) -> Result<Self> {
        let path = RelPath::parse("Fragment.cs");
        let grammar = Grammar::for_path(&path).unwrap_or(Grammar::PLAIN);
        Self::of(Document::unsaved(path, grammar, Source::new(text.to_owned()).into()))
    }

    /// The text of the whole file.
    pub(crate) fn source(&self) -> &str {
        self.document.source.text()
    }

    pub(crate) fn text(&self, node: Node<'_>) -> &str {
        node.span().of(self.source())
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.document.outline.symbols[id]
    }

    /// The root of the tree that has the first branch of each `#if`.
    pub(crate) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The smallest node that covers `span`, in a tree that has the branch which `span` starts in.
    pub(crate) fn covering(&self, span: Span) -> Option<Node<'_>> {
        let around = self.later_branches.iter().filter(|branch| branch.span.holds(span.start));
        let tree = match around.max_by_key(|branch| branch.span.start) {
            Some(innermost) => innermost.tree.get_or_init(|| self.parse_with_active(span.start)).as_ref()?,
            None => &self.tree,
        };
        // An empty span stands for the byte at its start.
        let end = span.end.max(span.start + 1);
        tree.root_node().descendant_for_byte_range(span.start as usize, end as usize)
    }

    pub(crate) fn token_at(&self, offset: u32) -> Option<Node<'_>> {
        self.covering(Span { start: offset, end: offset })
    }

    /// The node that declares the symbol `id`. Fails if the grammar cannot read it.
    pub(crate) fn declaration(&self, id: SymbolId) -> Result<Node<'_>> {
        let symbol = self.symbol(id);
        let name = self.token_at(symbol.name_span.start);
        match name.and_then(|name| ancestors(name).find(is_declaration)) {
            // A syntax error in a type or namespace may lie in any one of its members, and then says nothing about its
            // own declaration. So only a symbol without members is refused for one.
            Some(node) if !node.has_error() || symbol.kind.has_members() => Ok(node),
            _ => Err(refusal(format!("{} in {} cannot be parsed", symbol.name, self.document.path))),
        }
    }

    pub(crate) fn has_modifier(&self, declaration: Node<'_>, modifier: &str) -> bool {
        declaration.parts_of_kind("modifier").into_iter().any(|written| self.text(written) == modifier)
    }

    /// The span of a declaration with the comments above and beside it, and any `#if` around its attributes.
    pub(crate) fn with_comments(&self, id: SymbolId) -> Span {
        let symbol = self.symbol(id);
        let own_start = self.start_of(symbol);
        let mut start = own_start;
        while let Some(comment) = self.comment_above(start) {
            start = comment;
        }
        // Comments that head the file belong to the file.
        if start == 0 {
            start = own_start;
        }
        Span { start, end: self.after_trailing_comment(symbol.extent.end) }
    }

    /// The end of the `//` comment that follows `offset` on its line, or else `offset`.
    pub(crate) fn after_trailing_comment(&self, offset: u32) -> u32 {
        let rest = Span { start: offset, end: self.line(offset).end };
        if rest.of(self.source()).trim_start().starts_with("//") { rest.end } else { offset }
    }

    /// The line at `offset`, without its ending.
    pub(crate) fn line(&self, offset: u32) -> Span {
        let lines = self.document.source.lines();
        lines.span_of(lines.line_of(offset), self.source()).unwrap_or_default()
    }

    /// The white space that begins the line at `offset`.
    pub(crate) fn indentation(&self, offset: u32) -> &str {
        let line = self.line(offset).of(self.source());
        &line[..line.len() - line.trim_start().len()]
    }

    /// For each `#if` around `offset`, outermost first, the directives that lead there, such as `#if A\n#else`.
    pub(crate) fn conditions(&self, offset: u32) -> Vec<String> {
        self.conditionals().iter().filter_map(|conditional| conditional.condition_at(offset, self.source())).collect()
    }

    /// The conditions of `offset` that are not among `given`.
    pub(crate) fn conditions_beyond(&self, offset: u32, given: &[String]) -> Vec<String> {
        self.conditions(offset).into_iter().filter(|condition| !given.contains(condition)).collect()
    }

    /// Whether some of `span` may be code that the compiler does not read in this configuration.
    pub(crate) fn has_conditional_in(&self, span: Span) -> bool {
        directives(span.of(self.source())).any(|directive| directive.kind.opens_branch())
    }

    fn conditionals(&self) -> &[Conditional] {
        &self.document.outline.conditionals
    }

    /// Where a declaration starts, counting its doc comment and an `#if` that ends inside it:
    ///
    /// ```text
    /// #if DEBUG
    /// [Trace]
    /// #endif
    /// void Run() { }
    /// ```
    fn start_of(&self, symbol: &Symbol) -> u32 {
        let extent = symbol.extent;
        let mut start = extent.start;
        let mut conditionals = self.conditionals().iter().map(Conditional::span);
        if let Some(around_attributes) = conditionals.find(|span| span.holds(extent.start) && span.end < extent.end) {
            start = start.min(around_attributes.start);
        }
        if let Some(doc) = symbol.doc {
            start = start.min(doc.start);
        }
        start
    }

    /// The start of a `//` comment that fills the line above `offset`, if nothing precedes `offset` on its own line.
    fn comment_above(&self, offset: u32) -> Option<u32> {
        let start_of_code = self.line(offset).start + self.indentation(offset).len() as u32;
        if start_of_code < offset {
            return None;
        }
        let lines = self.document.source.lines();
        let above = lines.span_of(lines.line_of(offset).checked_sub(1)?, self.source())?;
        let text = above.of(self.source()).trim_start();
        if text.starts_with("//") { Some(above.end - text.len() as u32) } else { None }
    }

    /// Parses the file as if the branches around `offset` were the active ones.
    ///
    /// The other branches and the directives of each `#if` around `offset` are
    /// overwritten with spaces, so every offset stays valid.
    fn parse_with_active(&self, offset: u32) -> Option<Tree> {
        let mut bytes = self.source().as_bytes().to_vec();
        for conditional in self.conditionals() {
            if let Some(branch) = conditional.branch_at(offset) {
                let whole = conditional.span();
                blank(bytes.get_mut(Span { end: branch.body.start, ..whole }.range())?);
                blank(bytes.get_mut(Span { start: branch.body.end, ..whole }.range())?);
            }
        }
        syntax::tree(self.document.grammar, str::from_utf8(&bytes).ok()?).ok()
    }
}

/// Wraps `code` in `#if` … `#endif` for each of `conditions`, which are as [`ParsedFile::conditions`] gives them.
pub(crate) fn under_conditions(code: &str, conditions: &[String]) -> String {
    let mut text = code.to_owned();
    for condition in conditions.iter().rev() {
        text = format!("{condition}\n{text}\n#endif");
    }
    text
}

fn is_declaration(node: &Node<'_>) -> bool {
    match node.kind() {
        // This is only the `int count` of `private int count;`. The whole field is the node around it.
        "variable_declaration" => false,
        // A parameter declares a property in `record Point(int X)`.
        "local_function_statement" | "parameter" => true,
        kind => kind.ends_with("_declaration"),
    }
}

/// Overwrites all but line ends with spaces.
fn blank(bytes: &mut [u8]) {
    for byte in bytes {
        if !matches!(*byte, b'\r' | b'\n') {
            *byte = b' ';
        }
    }
}
