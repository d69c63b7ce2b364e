//! Blanks the directives of C and C++ that declare nothing, which leaves the branches of each `#if`
//! one after another.

use std::ops::Range;

use crate::languages::lexer::{Token, blank, bracket_step, tokens};
use crate::outline::preprocessor::DirectiveKind;
use crate::text::Span;

/// Conditionals that are nested deeper are not looked into, since each level reads the tokens of its branches again.
/// The C standard asks compilers for 63 levels.
const MAX_CONDITIONAL_DEPTH: usize = 64;

/// Blanks the directives that declare nothing, and returns the tokens of the code that is left.
pub(super) fn hide_directives<'t>(text: &'t str, masked: &mut [u8]) -> Vec<Token<'t>> {
    let mut code = Code::default();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        let begins_directive = token.text == "#" && token.breaks_before > 0;
        if !begins_directive {
            if !token.is_comment() {
                code.tokens.push(token);
            }
            continue;
        }

        let rest_of_line = std::iter::from_fn(|| tokens.next_if(|next| next.breaks_before == 0));
        let (comments, words): (Vec<_>, Vec<_>) = rest_of_line.partition(Token::is_comment);
        let end = words.last().unwrap_or(&token).span.end;
        match words.first().map_or("", |keyword| keyword.text) {
            // It is kept, since the outline lists it as an import.
            "include" => {}
            // The grammar ends a macro at its first comment, so those before its last word must go.
            "define" => blank(&comments[..comments.partition_point(|comment| comment.span.end < end)], masked),
            keyword => {
                if let Some(kind) = DirectiveKind::of_keyword(keyword) {
                    code.follow(kind, masked);
                }
                masked[Span { start: token.span.start, end }.range()].fill(b' ');
            }
        }
    }
    code.tokens.retain(|token| !token.text.is_empty());
    code.tokens
}

/// The code that has been read so far.
#[derive(Default)]
struct Code<'t> {
    /// A token that has been blanked stays in the list with an empty text, so that the positions in `open` stay right.
    tokens: Vec<Token<'t>>,
    /// The conditionals around the next token, outermost first.
    open: Vec<OpenConditional>,
}

/// An `#if` whose `#endif` has not come yet.
struct OpenConditional {
    /// Where its current branch begins among the tokens.
    branch_start: usize,
    /// The last tokens of an earlier branch, if they began a declaration and did not finish it.
    unfinished: Range<usize>,
}

impl Code<'_> {
    /// Takes in a directive that comes after the tokens so far.
    fn follow(&mut self, kind: DirectiveKind, masked: &mut [u8]) {
        match kind {
            DirectiveKind::If => self.open.push(OpenConditional { branch_start: self.tokens.len(), unfinished: 0..0 }),
            DirectiveKind::Elif | DirectiveKind::Else => self.end_branch(masked),
            DirectiveKind::EndIf => {
                self.end_branch(masked);
                self.open.pop();
            }
            DirectiveKind::Region | DirectiveKind::EndRegion | DirectiveKind::Setting => {}
        }
    }

    /// Ends the current branch of the innermost conditional.
    fn end_branch(&mut self, masked: &mut [u8]) {
        if self.open.len() > MAX_CONDITIONAL_DEPTH {
            return;
        }
        let Some(conditional) = self.open.last_mut() else { return };
        let start = conditional.branch_start;
        let end = self.tokens.len();
        let unfinished = start + finished_length(&self.tokens[start..])..end;

        // `#if A`, `void run(int a) {`, `#else`, `void run() {`, `#endif` would give the grammar two headers for one
        // body. So if this branch leaves a declaration open, what an earlier branch left open is blanked.
        if !unfinished.is_empty() {
            let earlier = &mut self.tokens[std::mem::replace(&mut conditional.unfinished, unfinished)];
            blank(earlier, masked);
            for token in earlier {
                token.text = "";
            }
        }
        conditional.branch_start = end;
    }
}

/// How many of a branch's first tokens are whole declarations, statements or list items.
fn finished_length(branch: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let mut length = 0;
    for (at, token) in branch.iter().enumerate() {
        depth += bracket_step(token.text);
        // The branch closes a bracket that was opened before it.
        if depth < 0 {
            break;
        }
        // A branch such as `RED, GREEN,` in an enum is whole. A comma before the branch's end finishes nothing, since
        // it may be that of `map<int, int> sizes`.
        let ends_list_item = token.text == "," && at + 1 == branch.len();
        if depth == 0 && (matches!(token.text, ";" | "}") || ends_list_item) {
            length = at + 1;
        }
    }
    length
}
