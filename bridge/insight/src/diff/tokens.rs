//! Reads a text as the tokens that matter to what it does, which leaves out comments and most white space.

use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::review::Layout;
use symbridge_cache::text::any_holds;
use symbridge_cache::text::words::is_word_char;

#[derive(Hash)]
pub(super) enum Token<'a> {
    /// A word, a mark, a line of a string, or white space that carries meaning.
    Text(&'a str),
    /// The start of a line that is this many blocks deep, where indentation makes blocks.
    Depth(usize),
}

/// The tokens of `document`, each with its offset.
pub(super) fn tokens(document: &Document) -> Vec<(u32, Token<'_>)> {
    let text = document.source.text();
    let outline = &document.outline;
    let rules = &document.grammar.language().review;
    let mut reader =
        Reader { text, layout: rules.layout, tokens: Vec::new(), brackets: 0, indents: vec![0], line_start: Some(0) };

    let mut comments_and_strings = outline.prose.iter().peekable();
    let mut start = 0;
    while let Some(first) = text.get(start..).and_then(|rest| rest.chars().next()) {
        let comment_or_string = comments_and_strings.next_if(|span| span.start as usize <= start);
        let length = match comment_or_string {
            Some(span) => (span.end as usize).saturating_sub(start),
            None if is_word_char(first) => text[start..].find(|c| !is_word_char(c)).unwrap_or(text.len() - start),
            None => first.len_utf8(),
        };
        let token = text.get(start..start + length).unwrap_or_default();
        match comment_or_string {
            None if first.is_whitespace() => reader.add_space(start, first),
            // A comment is dropped, unless it is a directive that the compiler acts on.
            Some(span) if any_holds(&outline.comments, span.start) && !rules.is_directive(token) => {}
            _ => reader.add_code(start, token),
        }
        start += length;
    }
    reader.tokens
}

struct Reader<'a> {
    text: &'a str,
    layout: Layout,
    tokens: Vec<(u32, Token<'a>)>,
    /// How many brackets are open. A line end inside them ends no statement.
    brackets: usize,
    /// The indentation of each open block.
    indents: Vec<usize>,
    /// Where the line begins, until a token has been read on it. It is `None` on a line that continues another.
    line_start: Option<usize>,
}

impl<'a> Reader<'a> {
    fn add_space(&mut self, start: usize, space: char) {
        let end = start + space.len_utf8();
        // A `\` at the end of a line joins the next line to it, as in Python and in a shell.
        let is_continued = matches!(self.tokens.last(), Some((_, Token::Text("\\"))));
        if space == '\n' && self.brackets == 0 && !is_continued {
            self.line_start = Some(end);
        }

        // In a shell, `./a` and `. /a` differ. A run of spaces is one token, except at a line's start, and at
        // its end or before a `#` comment.
        if self.layout == Layout::LineEndsAndSpaces && space == ' ' {
            let follows_code = self.text[..start].ends_with(|c: char| !c.is_whitespace());
            if follows_code && !self.text[end..].trim_start_matches(' ').starts_with(['#', '\n', '\r']) {
                self.tokens.push((start as u32, Token::Text(" ")));
            }
        }
    }

    fn add_code(&mut self, start: usize, token: &'a str) {
        if let Some(line_start) = self.line_start.take() {
            self.add_line_start(start, start - line_start);
        }

        // In most languages braces hold statements, so line ends in them still count. In Python they hold values.
        let is_bracket = !matches!(token, "{" | "}") || self.layout == Layout::Indentation;
        match token {
            "(" | "[" | "{" => self.brackets += usize::from(is_bracket),
            ")" | "]" | "}" => {
                self.brackets = self.brackets.saturating_sub(usize::from(is_bracket));
                self.drop_trailing_comma(start, token);
            }
            _ => {}
        }
        // A string goes in line by line, so that CRLF and LF in it are the same.
        self.tokens.extend(token.lines().map(|line| (start as u32, Token::Text(line))));
    }

    fn add_line_start(&mut self, offset: usize, indent: usize) {
        let token = match self.layout {
            Layout::Free => return,
            Layout::LineEnds | Layout::LineEndsAndSpaces => Token::Text("\n"),
            Layout::Indentation => {
                // Only the number of open blocks counts, so indenting all by four spaces in place of two is no change.
                self.indents.retain(|&outer| outer < indent);
                self.indents.push(indent);
                Token::Depth(self.indents.len())
            }
        };
        self.tokens.push((offset as u32, token));
    }

    /// A formatter adds a last comma when it puts the closing bracket on a line of its own.
    /// On one line the comma stays, since `(a,)` is a tuple. Braces make no tuple, so before `}` it always goes.
    fn drop_trailing_comma(&mut self, bracket_offset: usize, bracket: &str) {
        if let Some(&(comma, Token::Text(","))) = self.tokens.last()
            && (bracket == "}" || self.text[comma as usize..bracket_offset].contains('\n'))
        {
            self.tokens.pop();
        }
    }
}
