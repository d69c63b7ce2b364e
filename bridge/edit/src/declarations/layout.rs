//! How a declaration lies among the lines of its file.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::{Source, Span};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub(super) document: &'a Document,
    pub(super) text: &'a str,
}

impl<'a> Layout<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        Self { document, text: document.source.text() }
    }

    pub(super) fn language(self) -> &'static str {
        self.document.grammar.language_name()
    }

    pub(super) fn symbol(self, id: SymbolId) -> &'a Symbol {
        &self.document.outline.symbols[id]
    }

    pub(super) fn before(self, offset: u32) -> &'a str {
        Span { start: 0, end: offset }.of(self.text)
    }

    pub(super) fn after(self, offset: u32) -> &'a str {
        self.text.get(offset as usize..).unwrap_or_default()
    }

    /// The line at `offset`, without its ending.
    pub(super) fn line(self, offset: u32) -> Span {
        let lines = self.document.source.lines();
        lines.span_of(lines.line_of(offset), self.text).unwrap_or_default()
    }

    /// The start of the next line, or the end of the text.
    pub(super) fn next_line(self, offset: u32) -> u32 {
        let lines = self.document.source.lines();
        lines.start_of(lines.line_of(offset) + 1).unwrap_or(self.text.len() as u32)
    }

    pub(super) fn indentation(self, offset: u32) -> &'a str {
        indentation(self.line(offset).of(self.text))
    }

    pub(super) fn starts_line(self, offset: u32) -> bool {
        self.line(offset).start + self.indentation(offset).len() as u32 >= offset
    }

    /// Whether nothing but a comment follows on the line.
    pub(super) fn ends_line(self, offset: u32) -> bool {
        self.next_code(offset) >= self.line(offset).end
            && self.comment_at(self.line(offset).end).is_none_or(|comment| comment.start >= self.line(offset).end)
    }

    /// How many blank lines lie just above the line at `offset`, and where they begin.
    pub(super) fn blanks_above(self, offset: u32) -> (usize, u32) {
        let above = |line: &Span| Some(self.line(line.start.checked_sub(1)?));
        let lines = std::iter::successors(above(&self.line(offset)), above);
        let blanks = lines.take_while(|line| line.of(self.text).trim().is_empty());
        blanks.fold((0, self.line(offset).start), |(count, _), line| (count + 1, line.start))
    }

    /// How many blank lines lie just below the line at `offset`, and where they end.
    pub(super) fn blanks_below(self, offset: u32) -> (usize, u32) {
        let starts = std::iter::successors(Some(self.next_line(offset)), |&start| Some(self.next_line(start)));
        let is_blank = |&start: &u32| !self.after(start).is_empty() && self.line(start).of(self.text).trim().is_empty();
        starts.take_while(is_blank).fold((0, self.next_line(offset)), |(count, _), it| (count + 1, self.next_line(it)))
    }

    /// The first offset from `offset` on that is neither space nor comment.
    pub(super) fn next_code(self, mut offset: u32) -> u32 {
        loop {
            offset = (self.text.len() - self.after(offset).trim_start().len()) as u32;
            match self.comment_at(offset) {
                Some(comment) => offset = comment.end,
                None => return offset,
            }
        }
    }

    /// The end of the last code before `offset`.
    pub(super) fn previous_code(self, mut offset: u32) -> u32 {
        loop {
            offset = self.before(offset).trim_end().len() as u32;
            match offset.checked_sub(1).and_then(|last| self.comment_at(last)) {
                Some(comment) => offset = comment.start,
                None => return offset,
            }
        }
    }

    pub(super) fn prose_at(self, offset: u32) -> Option<Span> {
        let prose = &self.document.outline.prose;
        prose.get(prose.partition_point(|span| span.end <= offset)).copied().filter(|span| span.holds(offset))
    }

    pub(super) fn comment_at(self, offset: u32) -> Option<Span> {
        self.prose_at(offset).filter(|span| is_comment(span.of(self.text)))
    }

    /// The statement that declares `id`, with the `;` or `,` that ends it.
    pub(super) fn whole(self, id: SymbolId) -> Span {
        let span = self.shared_statement(id).unwrap_or(self.symbol(id).extent);
        Span { end: self.separator_after(span).map_or(span.end, |at| at + 1), ..span }
    }

    /// The statement that declares `id` and more, as `struct a { } b;` does.
    pub(super) fn shared_statement(self, id: SymbolId) -> Option<Span> {
        let (outline, symbol) = (&self.document.outline, self.symbol(id));
        let mut siblings = outline.children(outline.parent(id)).filter(|_| symbol.kind.is_type());
        symbol
            .statement
            .or_else(|| siblings.find_map(|it| self.symbol(it).statement.filter(|it| it.covers(symbol.extent))))
    }

    /// Where the `;` or `,` is that follows `span` and is no part of it.
    pub(super) fn separator_after(self, span: Span) -> Option<u32> {
        let rest = self.after(span.end).trim_start_matches(BLANKS);
        let is_separator = rest.starts_with([',', ';']) && !span.of(self.text).ends_with(&rest[..1]);
        is_separator.then(|| (self.text.len() - rest.len()) as u32)
    }

    /// Where `id` begins, its doc comment included.
    pub(super) fn start_with_doc(self, id: SymbolId) -> u32 {
        let start = self.whole(id).start;
        self.symbol(id).doc.map_or(start, |doc| doc.start.min(start))
    }

    /// Whether commas stand between `id` and its neighbours.
    pub(super) fn is_list_item(self, id: SymbolId) -> bool {
        let (symbol, whole) = (self.symbol(id), self.whole(id));
        let owner = self.document.outline.parent(id).map(|owner| self.symbol(owner).kind);
        let is_by_nature = match (symbol.kind, self.language()) {
            (Kind::EnumMember, "python" | "php" | "go") => false,
            (Kind::EnumMember, _) | (Kind::Field, "rust") => true,
            (Kind::Method | Kind::Property, "typescript") => match owner {
                None | Some(Kind::Constant | Kind::Variable) => symbol.qualifiers.is_empty(),
                Some(Kind::Type | Kind::Interface) => {
                    !self.starts_line(whole.start) && !whole.of(self.text).ends_with(';')
                }
                Some(_) => false,
            },
            _ => false,
        };
        let is_in_list = whole.of(self.text).ends_with(',')
            || self.before(self.previous_code(whole.start)).ends_with([',', '('])
                && self.after(self.next_code(whole.end)).starts_with([')', '}', ']'])
                && self.language() != "go";
        is_by_nature || is_in_list
    }

    /// What one more level of indentation adds in this file.
    pub(super) fn indentation_unit(self) -> &'a str {
        let outline = &self.document.outline;
        let of_member = |id: SymbolId| {
            let outer = self.indentation(self.symbol(outline.parent(id)?).extent.start);
            self.indentation(self.symbol(id).extent.start).strip_prefix(outer).filter(|unit| !unit.is_empty())
        };
        let of_code = || {
            let lines = self.text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(" *"));
            lines.map(indentation).find(|unit| !unit.is_empty())
        };
        let usual = match self.language() {
            "go" => "\t",
            "ruby" | "elixir" | "dart" | "typescript" => "  ",
            _ => "    ",
        };
        (0..outline.symbols.len()).find_map(of_member).or_else(of_code).unwrap_or(usual)
    }

    /// The document as it would be with `text` in place of `span`.
    pub(super) fn with(self, span: Span, text: &str) -> Document {
        self.of_text([self.before(span.start), text, self.after(span.end)].concat())
    }

    pub(super) fn of_text(self, text: String) -> Document {
        Document::unsaved(self.document.path.clone(), self.document.grammar, Source::new(text).into())
    }

    /// C# and C may give one body a header in each branch of an `#if`. Changing a span that holds only
    /// part of such a conditional would leave the rest of it behind.
    pub(super) fn check_conditionals(self, span: Span, new: &str) -> Result<()> {
        if !matches!(self.language(), "csharp" | "cpp")
            || unpaired_directives(span.of(self.text)) == unpaired_directives(new)
        {
            return Ok(());
        }
        Err(Code::Refused.error(
            "the declaration crosses an #if, #else or #endif, and the edit would unpair them. \
             Keep those lines, or use apply_edits with replace_text",
        ))
    }
}

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// Tells a comment from the other kind of prose, a string or a part of one.
pub(super) fn is_comment(prose: &str) -> bool {
    let is_line = |line: &str| line.trim_start().starts_with("//") || line.trim_start().starts_with('#');
    prose.starts_with("/*") && prose.ends_with("*/")
        || prose.starts_with("@*") && prose.ends_with("*@")
        || prose.starts_with(['/', '#']) && prose.lines().all(is_line) && !prose.ends_with('\n')
}

fn unpaired_directives(text: &str) -> Vec<&str> {
    let directives = text.split(['\n', '\r']).filter_map(|line| line.trim_start().strip_prefix('#'));
    let mut unpaired = Vec::new();
    for word in directives.filter_map(|rest| rest.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()) {
        let word = if word.starts_with("if") { "if" } else { word };
        match (word, unpaired.last() == Some(&"if")) {
            ("endif", true) => drop(unpaired.pop()),
            ("if", _) | ("endif" | "else" | "elif", false) => unpaired.push(word),
            _ => {}
        }
    }
    unpaired
}
