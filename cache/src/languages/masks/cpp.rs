//! Hides from the C and C++ grammars what only a preprocessor could make sense of.
//!
//! One unknown macro, as in `class API Cart {`, can cost the grammar a whole class. So conditional
//! directives are blanked, which leaves their branches one after another, and so are names in
//! capitals that stand where no name could.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::languages::lexer::{Token, bracket_step, tokens};
use crate::text::Span;

/// How far ahead the end of a macro's arguments, or of a qualified name, is looked for.
const MAX_LOOKAHEAD: usize = 200;

/// Each level reads its branches again. The C standard asks compilers for 63.
const MAX_CONDITIONAL_DEPTH: usize = 64;

const PRIMITIVES: &[&str] = &["bool", "char", "double", "float", "int", "long", "short", "unsigned", "void"];

/// Words after which a declaration still needs its type or its name.
const SPECIFIERS: &[&str] = &[
    "class",
    "const",
    "constexpr",
    "enum",
    "explicit",
    "extern",
    "friend",
    "inline",
    "mutable",
    "namespace",
    "register",
    "static",
    "struct",
    "typedef",
    "typename",
    "union",
    "using",
    "virtual",
    "volatile",
];

/// Words that an expression follows.
const OPERATORS: &[&str] = &[
    "and",
    "case",
    "co_return",
    "delete",
    "do",
    "else",
    "for",
    "goto",
    "if",
    "new",
    "not",
    "operator",
    "or",
    "return",
    "sizeof",
    "switch",
    "throw",
    "while",
];

pub(in crate::languages) fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    let code = without_directives(text, &mut masked);
    hide_macros(&code, &mut masked);
    masked
}

fn blank(tokens: &[Token<'_>], masked: &mut [u8]) {
    tokens.iter().for_each(|token| masked[token.span.range()].fill(b' '));
}

/// An `#if` that is still open.
struct Conditional {
    /// Where its current branch begins among the tokens.
    start: usize,
    /// The tokens with which an earlier branch stopped in mid-declaration.
    unfinished: Range<usize>,
}

impl Conditional {
    /// Of two branches that each leave a declaration open, only the later one can go on.
    fn end_branch(&mut self, code: &mut [Token<'_>], masked: &mut [u8]) {
        let unfinished = self.start + finished_length(&code[self.start..])..code.len();
        if !unfinished.is_empty() {
            let rival = &mut code[std::mem::replace(&mut self.unfinished, unfinished)];
            blank(rival, masked);
            rival.iter_mut().for_each(|token| token.text = "");
        }
        self.start = code.len();
    }
}

/// How many of a branch's first tokens are whole declarations, statements or list items.
fn finished_length(branch: &[Token<'_>]) -> usize {
    let (mut depth, mut length) = (0, 0);
    for (at, token) in branch.iter().enumerate() {
        depth += bracket_step(token.text);
        if depth < 0 {
            break;
        }
        if depth == 0 && (matches!(token.text, ";" | "}") || token.text == "," && at + 1 == branch.len()) {
            length = at + 1;
        }
    }
    length
}

/// Blanks the directives that declare nothing, and returns the tokens of the code that is left.
fn without_directives<'t>(text: &'t str, masked: &mut [u8]) -> Vec<Token<'t>> {
    let mut code = Vec::new();
    let mut open: Vec<Conditional> = Vec::new();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        if token.text != "#" || token.breaks_before == 0 {
            code.extend(Some(token).filter(|it| !it.is_comment()));
            continue;
        }
        let line = std::iter::once(token).chain(std::iter::from_fn(|| tokens.next_if(|it| it.breaks_before == 0)));
        let (comments, words): (Vec<_>, Vec<_>) = line.partition(Token::is_comment);
        let end = words.last().unwrap_or(&token).span.end;
        match words.get(1).map_or("", |word| word.text) {
            "include" => continue,
            "define" => {
                // The grammar ends a macro at its first comment.
                blank(&comments[..comments.partition_point(|it| it.span.end < end)], masked);
                continue;
            }
            "if" | "ifdef" | "ifndef" => open.push(Conditional { start: code.len(), unfinished: 0..0 }),
            word @ ("else" | "elif" | "elifdef" | "elifndef" | "endif") => {
                let is_shallow = open.len() <= MAX_CONDITIONAL_DEPTH;
                open.last_mut().filter(|_| is_shallow).into_iter().for_each(|it| it.end_branch(&mut code, masked));
                open.pop_if(|_| word == "endif");
            }
            _ => {}
        }
        masked[Span { end, ..token.span }.range()].fill(b' ');
    }
    code.retain(|token| !token.text.is_empty());
    code
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// A word that may be a type or a declared name.
fn is_name(token: &str) -> bool {
    is_word(token) && !SPECIFIERS.contains(&token) && !OPERATORS.contains(&token)
}

pub(in crate::languages) fn is_macro(token: &str) -> bool {
    token.len() > 2 && is_word(token) && !token.contains(char::is_lowercase)
}

/// The code before a token, less what has been hidden.
#[derive(Default)]
struct Behind<'t> {
    /// The last few tokens, latest first.
    recent: [&'t str; 4],
    /// Whether a parameter list has just ended, so that only qualifiers can follow.
    ends_parameters: bool,
    /// For each open parenthesis, whether it may hold parameters.
    parentheses: Vec<bool>,
    classes: FxHashSet<&'t str>,
}

impl<'t> Behind<'t> {
    fn push(&mut self, token: &'t str) {
        let last = self.recent[0];
        self.ends_parameters = match token {
            ")" => self.parentheses.pop().unwrap_or_default(),
            "const" | "noexcept" | "override" | "final" => self.ends_parameters,
            _ => false,
        };
        if token == "(" {
            let makes_type = last.contains("decltype") || last.contains("typeof");
            self.parentheses.push(is_name(last) && !makes_type || last == ")" || self.recent.contains(&"operator"));
        }
        if matches!(last, "class" | "struct") {
            self.classes.insert(token);
        }
        self.recent.rotate_right(1);
        self.recent[0] = token;
    }

    /// Where no name can stand, a reserved one such as `__nonnull` is a macro too.
    fn takes_as_macro(&self, tokens: &[Token<'_>]) -> bool {
        let token = text_at(tokens, 0);
        let wraps_parameters = matches!(token, "OF" | "_") && text_at(tokens, 2) == "(";
        is_macro(token)
            || wraps_parameters
            || token == "__attribute__"
            || self.ends_parameters && token.starts_with("__")
    }
}

enum Disguise {
    Blank,
    /// As `const`, which keeps a leading macro inside its declaration's node.
    Qualifier,
    /// All but the inner parentheses of `run PROTO((int size))`.
    Parameters,
}

fn hide_macros(code: &[Token<'_>], masked: &mut [u8]) {
    let mut behind = Behind::default();
    let mut rest = code;
    while let [token, ..] = rest {
        let may_be_macro = behind.takes_as_macro(rest);
        let (call, ahead) = rest.split_at(if may_be_macro { call_length(rest) } else { 1 });
        match (may_be_macro.then(|| disguise(&behind, call, ahead)).flatten(), call) {
            (None, _) => {
                behind.push(token.text);
                rest = &rest[1..];
                continue;
            }
            (Some(Disguise::Parameters), [name, open, parameters @ .., close]) => {
                blank(&[*name, *open, *close], masked);
                parameters.iter().for_each(|token| behind.push(token.text));
            }
            (Some(disguise), _) => {
                blank(call, masked);
                if let (Disguise::Qualifier, Some(room)) = (disguise, masked[token.span.range()].first_chunk_mut()) {
                    *room = *b"const";
                }
            }
        }
        rest = ahead;
    }
}

/// The number of tokens in a macro's name and its arguments, if it has any.
fn call_length(tokens: &[Token<'_>]) -> usize {
    if tokens.get(1).is_none_or(|next| next.text != "(") {
        return 1;
    }
    let mut depth = 0;
    let closes = |token: &Token<'_>| {
        depth += bracket_step(token.text);
        depth == 0
    };
    tokens[1..].iter().take(MAX_LOOKAHEAD).position(closes).map_or(1, |at| at + 2)
}

/// How to hide the macro `call`, unless it may well be a type, a name or a value.
fn disguise(behind: &Behind<'_>, call: &[Token<'_>], ahead: &[Token<'_>]) -> Option<Disguise> {
    let [last, second_last, third_last, _] = behind.recent;
    let (next, after_next, has_arguments) = (text_at(ahead, 0), text_at(ahead, 1), call.len() > 1);
    let ends_declarator = matches!(next, ";" | "{" | "=" | ":") || is_word(next);
    let starts_statement = matches!(last, "" | ";" | "{" | "}" | ":" | ">" | "]") || last.starts_with('"');
    let is_hidden = if call[0].text == "__attribute__" {
        !starts_statement || last == "}"
    } else if matches!(last, "class" | "struct" | "union" | "enum") {
        let ends_name = has_arguments || matches!(after_next, "{" | ":" | "<" | "final");
        is_name(next) && next != "final" && (ends_name || last == "class" && after_next == ";")
    } else if behind.ends_parameters {
        ends_declarator || next == "-"
    } else if last == "]" && second_last != "]" {
        ends_declarator
    } else if is_name(last) || matches!(last, "*" | "&") {
        let before_name = if second_last == "const" { third_last } else { second_last };
        let follows_type = is_name(before_name) || matches!(before_name, "*" | "&" | ">" | "namespace");
        let follows_name = is_name(last) && follows_type && !PRIMITIVES.contains(&last) && ends_declarator;
        if follows_name && text_at(call, 2) == "(" {
            return Some(Disguise::Parameters);
        }
        follows_name || is_word(next) && !has_arguments && !matches!(next, "and" | "or")
    } else if starts_statement || SPECIFIERS.contains(&last) {
        return leading_disguise(behind, call, ahead);
    } else {
        false
    };
    is_hidden.then_some(Disguise::Blank)
}

/// A macro at the start of a statement is a statement of its own, a qualifier, or the type.
fn leading_disguise(behind: &Behind<'_>, call: &[Token<'_>], ahead: &[Token<'_>]) -> Option<Disguise> {
    let (last, next, precedes_call) = (behind.recent[0], text_at(ahead, 0), text_at(ahead, 1) == "(");
    let breaks_after = ahead.first().map_or(usize::MAX, |next| next.breaks_before);
    let is_alone = call[0].breaks_before > 0 && breaks_after > 0 && !SPECIFIERS.contains(&last);
    let is_constructor = next == "~" || precedes_call && behind.classes.contains(next);
    let converts = next == "operator" && is_name(text_at(ahead, 1));
    let is_qualifier = is_constructor || converts || PRIMITIVES.contains(&next) || starts_with_type(ahead);
    let is_statement = match next {
        "" | "class" | "enum" | "explicit" | "extern" | "friend" | "namespace" | "private" | "protected" | "public"
        | "struct" | "template" | "typedef" | "union" | "using" => true,
        "}" => is_alone && matches!(last, ";" | "}"),
        _ if OPERATORS.contains(&next) => is_alone && next != "operator",
        _ if is_qualifier => is_alone && (call.len() > 1 || breaks_after > 1 || last == "{"),
        // `API(int)` above `run(void)` is a return type.
        _ => is_alone && is_word(next) && (breaks_after > 1 || is_macro(next) && (call.len() > 1 || !precedes_call)),
    };
    if is_statement { Some(Disguise::Blank) } else { is_qualifier.then_some(Disguise::Qualifier) }
}

fn text_at<'t>(tokens: &[Token<'t>], at: usize) -> &'t str {
    tokens.get(at).map_or("", |token| token.text)
}

/// Whether a type and then a name follow, as in `std::string name` but not `Cart::add(`.
fn starts_with_type(tokens: &[Token<'_>]) -> bool {
    let mut angles = 0;
    let mut last = "::";
    for token in tokens.iter().take(MAX_LOOKAHEAD) {
        match token.text {
            ";" | "{" | "}" => return false,
            "<" if last != "::" => angles += 1,
            ">" if angles > 0 => angles -= 1,
            _ if angles > 0 => {}
            "::" => {}
            "operator" => return last != "::",
            word if is_word(word) && last == "::" => {}
            text => return last != "::" && (is_word(text) || matches!(text, "*" | "&")),
        }
        last = token.text;
    }
    false
}
