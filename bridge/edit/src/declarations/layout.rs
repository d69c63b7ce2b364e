//! This module says how a declaration lies among the lines, comments and separators of its file.
//!
//! *Prose* is the outline's word for text that is not code: comments and strings. A *separator* is a `,` or a `;`.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::EditingRules;
use symbridge_cache::syntax::preprocessor::unpaired_directives;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{Source, Span, find_holding};

pub(super) const BLANKS: [char; 2] = [' ', '\t'];

/// A document, with the questions that edits ask about its text.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub(super) document: &'a Document,
    pub(super) text: &'a str,
    pub(super) rules: &'static EditingRules,
}

/// A run of blank lines, which may be empty.
pub(super) struct BlankLines {
    pub(super) count: usize,
    /// From the start of the first line to the start of the line after the last.
    pub(super) span: Span,
}

impl<'a> Layout<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        Self { document, text: document.source.text(), rules: &document.grammar.language().editing }
    }

    pub(super) fn symbol(self, id: SymbolId) -> &'a Symbol {
        &self.document.outline.symbols[id]
    }

    /// Returns all the text before `offset`.
    pub(super) fn before(self, offset: u32) -> &'a str {
        Span { start: 0, end: offset }.of(self.text)
    }

    /// Returns all the text from `offset` on.
    pub(super) fn after(self, offset: u32) -> &'a str {
        self.text.get(offset as usize..).unwrap_or_default()
    }

    /// Returns the offset at which `rest` begins. It must be a suffix of the text.
    pub(super) fn offset_of_rest(self, rest: &str) -> u32 {
        (self.text.len() - rest.len()) as u32
    }

    /// Returns the line at `offset`, without its ending.
    pub(super) fn line(self, offset: u32) -> Span {
        let lines = self.document.source.lines();
        lines.span_of(lines.line_of(offset), self.text).unwrap_or_default()
    }

    /// Returns the line before the one at `offset`, if there is one.
    pub(super) fn line_above(self, offset: u32) -> Option<Span> {
        Some(self.line(self.line(offset).start.checked_sub(1)?))
    }

    /// Returns the start of the line after the one at `offset`, or the end of the text.
    pub(super) fn next_line(self, offset: u32) -> u32 {
        let lines = self.document.source.lines();
        lines.start_of(lines.line_of(offset) + 1).unwrap_or(self.text.len() as u32)
    }

    /// Returns the indentation of the line at `offset`.
    pub(super) fn indentation(self, offset: u32) -> &'a str {
        indentation(self.line(offset).of(self.text))
    }

    /// Returns where the indentation of the line at `offset` ends.
    pub(super) fn end_of_indentation(self, offset: u32) -> u32 {
        self.line(offset).start + self.indentation(offset).len() as u32
    }

    /// Whether nothing but indentation comes before `offset` on its line.
    pub(super) fn starts_line(self, offset: u32) -> bool {
        self.end_of_indentation(offset) >= offset
    }

    /// Whether nothing follows `offset` on its line, other than a comment that ends there.
    pub(super) fn ends_line(self, offset: u32) -> bool {
        let line_end = self.line(offset).end;
        self.next_code(offset) >= line_end && self.comment_at(line_end).is_none_or(|comment| comment.start >= line_end)
    }

    /// Returns the blank lines just above the line at `offset`.
    pub(super) fn blanks_above(self, offset: u32) -> BlankLines {
        let mut blanks = BlankLines { count: 0, span: empty_at(self.line(offset).start) };
        while let Some(line) = self.line_above(blanks.span.start)
            && line.of(self.text).trim().is_empty()
        {
            blanks.count += 1;
            blanks.span.start = line.start;
        }
        blanks
    }

    /// Returns the blank lines just below the line at `offset`.
    pub(super) fn blanks_below(self, offset: u32) -> BlankLines {
        let mut blanks = BlankLines { count: 0, span: empty_at(self.next_line(offset)) };
        while !self.after(blanks.span.end).is_empty() && self.line(blanks.span.end).of(self.text).trim().is_empty() {
            blanks.count += 1;
            blanks.span.end = self.next_line(blanks.span.end);
        }
        blanks
    }

    /// Returns the first offset from `offset` on that is neither space nor comment.
    pub(super) fn next_code(self, mut offset: u32) -> u32 {
        loop {
            offset = self.offset_of_rest(self.after(offset).trim_start());
            match self.comment_at(offset) {
                Some(comment) => offset = comment.end,
                None => return offset,
            }
        }
    }

    /// Returns the end of the last code before `offset`.
    pub(super) fn previous_code(self, mut offset: u32) -> u32 {
        loop {
            offset = self.before(offset).trim_end().len() as u32;
            match offset.checked_sub(1).and_then(|last| self.comment_at(last)) {
                Some(comment) => offset = comment.start,
                None => return offset,
            }
        }
    }

    /// Returns the text from the next code after `offset` on.
    pub(super) fn code_after(self, offset: u32) -> &'a str {
        self.after(self.next_code(offset))
    }

    /// Returns the text up to the end of the last code before `offset`.
    pub(super) fn code_before(self, offset: u32) -> &'a str {
        self.before(self.previous_code(offset))
    }

    /// Returns the comment or the part of a string that holds `offset`.
    pub(super) fn prose_at(self, offset: u32) -> Option<Span> {
        find_holding(&self.document.outline.prose, offset).copied()
    }

    /// Returns the comment that holds `offset`.
    pub(super) fn comment_at(self, offset: u32) -> Option<Span> {
        if let Some(comment) = find_holding(&self.document.outline.comments, offset) {
            return Some(*comment);
        }
        // A comment in text that the grammar has no nodes for is found by a lexer, which lists it only as prose.
        let prose = self.prose_at(offset)?;
        // The part of a string after a value is prose of its own, and can look like a comment: `f"{page}#top"`.
        let follows_value = self.text[..prose.start as usize].ends_with(|c: char| c == '}' || is_word_char(c));
        if !follows_value && is_comment(prose.of(self.text)) { Some(prose) } else { None }
    }

    /// Returns the statement that declares `id`, with the `;` or `,` that ends it.
    pub(super) fn whole(self, id: SymbolId) -> Span {
        let mut span = self.shared_statement(id).unwrap_or(self.symbol(id).extent);
        if let Some(separator) = self.separator_after(span) {
            span.end = separator + 1;
        }
        span
    }

    /// Returns the statement that declares `id`, if it also declares something else.
    pub(super) fn shared_statement(self, id: SymbolId) -> Option<Span> {
        let symbol = self.symbol(id);
        if symbol.statement.is_some() || !symbol.kind.is_type() {
            return symbol.statement;
        }
        // For `struct a { } b;`, the outline records the statement only on the variable `b`, and not on the type.
        let outline = &self.document.outline;
        let mut statements = outline.children(outline.parent(id)).filter_map(|sibling| self.symbol(sibling).statement);
        statements.find(|statement| statement.covers(symbol.extent))
    }

    /// Returns the offset of the `;` or `,` that follows `span`, unless `span` ends with the same sign itself.
    pub(super) fn separator_after(self, span: Span) -> Option<u32> {
        let rest = self.after(span.end).trim_start_matches(BLANKS);
        let is_separator = rest.starts_with([',', ';']) && !span.of(self.text).ends_with(&rest[..1]);
        if is_separator { Some(self.offset_of_rest(rest)) } else { None }
    }

    /// Returns where `id` begins, its doc comment included.
    pub(super) fn start_with_doc(self, id: SymbolId) -> u32 {
        let start = self.whole(id).start;
        self.symbol(id).doc.map_or(start, |doc| doc.start.min(start))
    }

    /// Whether commas stand between `id` and its neighbours.
    pub(super) fn is_list_item(self, id: SymbolId) -> bool {
        let whole = self.whole(id);
        if whole.of(self.text).ends_with(',') || self.rules.comma_separated.contains(&self.symbol(id).kind) {
            return true;
        }
        // The last item of a list has no comma after it, so it is known by the signs around it. That fails where there
        // are groups such as Go's `var ( a int )`, which look the same and have no commas.
        let is_last_in_brackets = self.code_before(whole.start).ends_with([',', '('])
            && self.code_after(whole.end).starts_with([')', '}', ']']);
        let is_last_item = is_last_in_brackets && !self.rules.has_declaration_groups;
        is_last_item || self.is_in_object_literal(id, whole)
    }

    /// Whether `id` is a member of an object, or of a type that is written like one.
    fn is_in_object_literal(self, id: SymbolId, whole: Span) -> bool {
        let symbol = self.symbol(id);
        if !self.rules.has_object_literals || !matches!(symbol.kind, Kind::Method | Kind::Property) {
            return false;
        }
        match self.document.outline.parent(id).map(|owner| self.symbol(owner).kind) {
            // A method or property that is in no type is in an object, as in `const cart = { add() {} }`. The exception
            // is one with a qualifier, as in `cart.add = () => {}`, which is assigned in a statement of its own.
            None | Some(Kind::Constant | Kind::Variable | Kind::Field) => symbol.qualifiers.is_empty(),
            // A line end or a `;` separates the members of a type as well as a comma does. So a comma is needed only
            // for a member that has neither, as in `type Point = { x: number }`.
            Some(Kind::Type | Kind::Interface) => !self.starts_line(whole.start) && !whole.of(self.text).ends_with(';'),
            Some(_) => false,
        }
    }

    /// Returns what one more level of indentation adds in this file.
    pub(super) fn indentation_unit(self) -> &'a str {
        // The surest sign is how much deeper a member is than what it is in.
        let outline = &self.document.outline;
        for (id, member) in outline.symbols.iter().enumerate() {
            if let Some(owner) = outline.parent(id)
                && let outer = self.indentation(self.symbol(owner).extent.start)
                && let Some(unit) = self.indentation(member.extent.start).strip_prefix(outer)
                && !unit.is_empty()
            {
                return unit;
            }
        }

        // Otherwise the first indented line gives it, or else the custom of the language.
        let lines = self.text.lines().filter(|line| !line.trim().is_empty() && !continues_block_comment(line));
        lines.map(indentation).find(|unit| !unit.is_empty()).unwrap_or(self.rules.indentation)
    }

    /// Returns the document as it would be with `text` in place of `span`.
    pub(super) fn with(self, span: Span, text: &str) -> Document {
        self.with_only([self.before(span.start), text, self.after(span.end)].concat())
    }

    /// Returns the document as it would be with nothing but `text` in it.
    pub(super) fn with_only(self, text: String) -> Document {
        Document::unsaved(self.document.path.clone(), self.document.grammar, Source::new(text).into())
    }

    /// Whether `edited` has more places that the grammar cannot read than this document has.
    pub(super) fn is_damaged_by(self, edited: &Document) -> bool {
        edited.outline.damage.len() > self.document.outline.damage.len()
    }

    /// Fails if putting `new` in place of `span` would leave part of an `#if` behind. A declaration can hold only part
    /// of one if it has one header under `#if`, another under `#else`, and a single body after the `#endif`.
    pub(super) fn check_conditionals(self, span: Span, new: &str) -> Result<()> {
        if !self.rules.has_preprocessor || unpaired_directives(span.of(self.text)) == unpaired_directives(new) {
            return Ok(());
        }
        Err(Code::Refused.error(
            "the declaration crosses an #if, #else or #endif, and the edit would unpair them. \
             Keep those lines, or use apply_edits with replace_text",
        ))
    }
}

/// Returns the indentation of the line at `offset`.
pub fn indentation_at(document: &Document, offset: u32) -> &str {
    Layout::of(document).indentation(offset)
}

/// Whether `span` shares its lines with no other code.
pub fn has_own_lines(document: &Document, span: Span) -> bool {
    let layout = Layout::of(document);
    layout.starts_line(span.start) && layout.ends_line(span.end)
}

/// Returns the empty span at `offset`.
pub(super) fn empty_at(offset: u32) -> Span {
    Span { start: offset, end: offset }
}

/// Returns the spaces and tabs that `line` begins with.
pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// Whether `line` is like ` * text`, whose one space aligns a comment and is no level of indentation.
pub(super) fn continues_block_comment(line: &str) -> bool {
    line.starts_with(" *")
}

/// Tells a comment from the other kind of prose, which is a string or a part of one.
fn is_comment(prose: &str) -> bool {
    let is_comment_line = |line: &str| line.trim_start().starts_with("//") || line.trim_start().starts_with('#');
    // `@* … *@` is a comment in Razor.
    let is_between = |opener: &str, closer: &str| prose.starts_with(opener) && prose.ends_with(closer);
    if is_between("/*", "*/") || is_between("@*", "*@") {
        return true;
    }
    // A part of a string can have lines that look like comments too. But a comment's span neither begins with a space
    // nor takes in its last line end.
    prose.starts_with(['/', '#']) && prose.lines().all(is_comment_line) && !prose.ends_with('\n')
}
