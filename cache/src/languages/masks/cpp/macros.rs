//! Hides the uses of macros that stand where C and C++ allow no name.
//!
//! No definition is read. A macro is known by its capitals, and what it stands for is guessed from the tokens around
//! it. Here a macro's *call* is its name together with its arguments, if it has any.

use rustc_hash::FxHashSet;

use crate::languages::lexer::{Token, blank, bracket_step};

/// How far ahead the end of a macro's arguments, or of a qualified name, is looked for.
const MAX_LOOKAHEAD: usize = 200;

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

/// What the grammar is shown in place of a macro.
#[derive(Clone, Copy)]
enum Replacement {
    Nothing,
    /// `const`, which keeps a leading macro inside its declaration's node.
    Qualifier,
    /// Only the inner parentheses of `run PROTO((int size))`.
    Parameters,
}

/// Overwrites in `masked` the macros among `code` that would mislead the grammar.
pub(super) fn hide_macros(code: &[Token<'_>], masked: &mut [u8]) {
    let mut behind = Behind::default();
    let mut rest = code;
    while let [token, after_token @ ..] = rest {
        if behind.takes_as_macro(rest) {
            let (call, ahead) = rest.split_at(call_length(rest));
            if let Some(replacement) = (Use { behind: &behind, call, ahead }).replacement() {
                replace(call, replacement, &mut behind, masked);
                rest = ahead;
                continue;
            }
        }
        behind.push(token.text);
        rest = after_token;
    }
}

/// Overwrites `call` in `masked`. The tokens that stay visible are added to `behind`.
fn replace<'t>(call: &[Token<'t>], replacement: Replacement, behind: &mut Behind<'t>, masked: &mut [u8]) {
    match (replacement, call) {
        (Replacement::Parameters, [name, open, parameters @ .., close]) => {
            blank(&[*name, *open, *close], masked);
            for token in parameters {
                behind.push(token.text);
            }
        }
        (Replacement::Qualifier, [name, ..]) => {
            blank(call, masked);
            // A name that is too short to hold the word stays blank.
            if let Some(room) = masked[name.span.range()].first_chunk_mut() {
                *room = *b"const";
            }
        }
        _ => blank(call, masked),
    }
}

/// Whether `token` is spelled as macros are: in capitals, and longer than a template's parameter.
pub(in crate::languages) fn is_macro(token: &str) -> bool {
    token.len() > 2 && is_word(token) && !token.contains(char::is_lowercase)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// Whether `token` is a word that may be a type or a declared name.
fn is_name(token: &str) -> bool {
    is_word(token) && !SPECIFIERS.contains(&token) && !OPERATORS.contains(&token)
}

/// The text of the token at `at`, which is empty beyond the end.
fn text_at<'t>(tokens: &[Token<'t>], at: usize) -> &'t str {
    tokens.get(at).map_or("", |token| token.text)
}

/// How many of `tokens` are the macro's name at their start and its arguments, if it has any.
fn call_length(tokens: &[Token<'_>]) -> usize {
    if text_at(tokens, 1) != "(" {
        return 1;
    }
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(1).take(MAX_LOOKAHEAD) {
        depth += bracket_step(token.text);
        if depth == 0 {
            return at + 1;
        }
    }
    1
}

/// What is remembered of the code before a token, less what has been hidden.
#[derive(Default)]
struct Behind<'t> {
    /// The last few tokens, latest first.
    recent: [&'t str; 4],
    /// Whether a parameter list has just ended, so that only qualifiers can follow.
    ends_parameters: bool,
    /// For each open parenthesis, whether it may hold parameters.
    parentheses: Vec<bool>,
    /// The names of the classes and structs so far, by which their constructors are known.
    classes: FxHashSet<&'t str>,
}

impl<'t> Behind<'t> {
    fn last(&self) -> &'t str {
        self.recent[0]
    }

    /// Takes in the next token that the grammar will see.
    fn push(&mut self, token: &'t str) {
        let last = self.last();
        self.ends_parameters = match token {
            ")" => self.parentheses.pop().unwrap_or_default(),
            "const" | "noexcept" | "override" | "final" => self.ends_parameters,
            _ => false,
        };
        if token == "(" {
            // The parentheses of `decltype(x)` hold no parameters. Those after `(*run)` and `operator+` do.
            let makes_type = last.contains("decltype") || last.contains("typeof");
            let may_hold_parameters =
                (is_name(last) && !makes_type) || last == ")" || self.recent.contains(&"operator");
            self.parentheses.push(may_hold_parameters);
        }
        if matches!(last, "class" | "struct") {
            self.classes.insert(token);
        }
        self.recent.rotate_right(1);
        self.recent[0] = token;
    }

    /// Whether the first of `tokens` may be a macro here. GCC's `__attribute__((...))` is treated as one.
    fn takes_as_macro(&self, tokens: &[Token<'_>]) -> bool {
        let token = text_at(tokens, 0);
        // Old headers wrap their parameters in macros with short names, as in `run OF((int size))`.
        let wraps_parameters = matches!(token, "OF" | "_") && text_at(tokens, 2) == "(";
        // Where no name can stand, a reserved one such as `__nonnull` is a macro too.
        let is_reserved = self.ends_parameters && token.starts_with("__");
        is_macro(token) || wraps_parameters || is_reserved || token == "__attribute__"
    }
}

/// One use of what may be a macro, with the code around it.
struct Use<'a, 't> {
    behind: &'a Behind<'t>,
    /// Its name, and its arguments if it has any. It is never empty.
    call: &'a [Token<'t>],
    ahead: &'a [Token<'t>],
}

impl<'t> Use<'_, 't> {
    /// How to hide the macro, or `None` if it may well be a type, a name or a value.
    fn replacement(&self) -> Option<Replacement> {
        let [last, second_last, ..] = self.behind.recent;
        // A declaration can also begin after `public:`, `template <...>`, `[[attribute]]` and `extern "C"`. At the
        // start of the file, `last` is empty.
        let starts_statement = matches!(last, "" | ";" | "{" | "}" | ":" | ">" | "]") || last.starts_with('"');
        let is_hidden = if text_at(self.call, 0) == "__attribute__" {
            // The grammar is left to read an attribute that begins a statement. After `}` it trails a struct.
            !starts_statement || last == "}"
        } else if matches!(last, "class" | "struct" | "union" | "enum") {
            self.is_before_name_of_type()
        } else if self.behind.ends_parameters {
            // `void run() NOEXCEPT;`, or `auto run() NOEXCEPT -> int`, whose arrow the lexer reads as `-` and `>`.
            self.ends_declarator() || self.next() == "-"
        } else if last == "]" && second_last != "]" {
            // `int sizes[2] ALIGNED;`, but not a macro after `[[attribute]]`.
            self.ends_declarator()
        } else if is_name(last) || matches!(last, "*" | "&") {
            return self.replacement_inside_declaration();
        } else if starts_statement || SPECIFIERS.contains(&last) {
            return self.leading_replacement();
        } else {
            false
        };
        if is_hidden { Some(Replacement::Nothing) } else { None }
    }

    fn next(&self) -> &'t str {
        text_at(self.ahead, 0)
    }

    fn after_next(&self) -> &'t str {
        text_at(self.ahead, 1)
    }

    fn has_arguments(&self) -> bool {
        self.call.len() > 1
    }

    /// Whether what follows could follow a whole declarator.
    fn ends_declarator(&self) -> bool {
        matches!(self.next(), ";" | "{" | "=" | ":") || is_word(self.next())
    }

    /// Whether it is the `API` in `class API Cart {`, rather than the type in `struct POINT origin;`.
    fn is_before_name_of_type(&self) -> bool {
        // The other forms are `struct ALIGN(8) Cart`, `class API Cart : Base`, `class API Cart<int>` and
        // `class API Cart final`. In `class CART final`, the capitals are the class's own name.
        let is_defined = self.has_arguments() || matches!(self.after_next(), "{" | ":" | "<" | "final");
        // `class API Cart;` counts only with `class`, since with `struct` it has the shape of `struct POINT origin;`.
        let is_forward_declared = self.behind.last() == "class" && self.after_next() == ";";
        is_name(self.next()) && self.next() != "final" && (is_defined || is_forward_declared)
    }

    /// Decides on a macro after a name, `*` or `&`. It may follow the declared name, as in
    /// `int size GUARDED_BY(lock);`, or stand between a type and the name, as in `int WINAPI run()`.
    fn replacement_inside_declaration(&self) -> Option<Replacement> {
        let [last, second_last, third_last, _] = self.behind.recent;
        // `last` is the declared name if a type ends before it, as in `int size`, `Cart *cart`, `List<int> sizes` and
        // `int const size`, or if `namespace` does. The `int` of `unsigned int WINAPI run()` only looks like one.
        let before_last = if second_last == "const" { third_last } else { second_last };
        let last_follows_type = is_name(before_last) || matches!(before_last, "*" | "&" | ">" | "namespace");
        let follows_name = is_name(last) && last_follows_type && !PRIMITIVES.contains(&last) && self.ends_declarator();
        // A second parenthesis, as in `int run PROTO((int size))`, means that the macro wraps the parameters.
        if follows_name && text_at(self.call, 2) == "(" {
            return Some(Replacement::Parameters);
        }
        // In `ready & MASK and done`, the word after the macro is an operator, and no name.
        let precedes_name = is_word(self.next()) && !self.has_arguments() && !matches!(self.next(), "and" | "or");
        if follows_name || precedes_name { Some(Replacement::Nothing) } else { None }
    }

    /// Decides on a macro at the start of a statement. It is a statement of its own, a qualifier, or the type.
    fn leading_replacement(&self) -> Option<Replacement> {
        let is_qualifier = self.precedes_whole_declaration();
        if self.is_statement(is_qualifier) {
            Some(Replacement::Nothing)
        } else if is_qualifier {
            Some(Replacement::Qualifier)
        } else {
            None
        }
    }

    /// Whether the declaration after it has a type of its own, or needs none.
    fn precedes_whole_declaration(&self) -> bool {
        let next = self.next();
        // A constructor, a destructor and a conversion such as `operator bool()` need no type.
        let is_constructor = self.after_next() == "(" && self.behind.classes.contains(next);
        let is_conversion = next == "operator" && is_name(self.after_next());
        is_constructor || next == "~" || is_conversion || PRIMITIVES.contains(&next) || starts_with_type(self.ahead)
    }

    /// Whether it is a statement of its own, as `Q_OBJECT` is. `may_be_qualifier` says that the declaration after it is
    /// whole without it.
    fn is_statement(&self, may_be_qualifier: bool) -> bool {
        let last = self.behind.last();
        let next = self.next();
        // The end of the file counts as a blank line.
        let breaks_after = self.ahead.first().map_or(usize::MAX, |next| next.breaks_before);
        let has_blank_line_after = breaks_after > 1;
        let is_alone = self.call[0].breaks_before > 0 && breaks_after > 0 && !SPECIFIERS.contains(&last);
        // A macro is a statement if what follows can only begin a new one. Otherwise it must at least have its
        // own line.
        match next {
            "" | "class" | "enum" | "explicit" | "extern" | "friend" | "namespace" | "private" | "protected"
            | "public" | "struct" | "template" | "typedef" | "union" | "using" => true,
            _ if !is_alone => false,
            // It ends a body only if a statement has ended before it. Just after `{`, it may be an enum's only member.
            "}" => matches!(last, ";" | "}"),
            // `return`, `if` and the like begin a statement. But before `operator+`, the macro may be the return type.
            _ if OPERATORS.contains(&next) => next != "operator",
            // A bare `API` just above `int run();` belongs to that declaration. `DISALLOW_COPY(Cart)` does not, nor
            // does a macro above a blank line, or the `Q_OBJECT` that opens a class.
            _ if may_be_qualifier => self.has_arguments() || has_blank_line_after || last == "{",
            _ => {
                // `API(int)` above `run(void)` is a return type, so one line end is not enough. It takes a blank line,
                // or another macro below. But below a bare `BOOL`, `RUN(void)` may be a function's name.
                let precedes_macro = is_macro(next) && (self.has_arguments() || self.after_next() != "(");
                is_word(next) && (has_blank_line_after || precedes_macro)
            }
        }
    }
}

/// Whether `tokens` begin with a type and then a name, as `std::string name` does but `Cart::add(` does not.
fn starts_with_type(tokens: &[Token<'_>]) -> bool {
    let mut open_angles = 0;
    // True at the start and after `::`, where the next word is a part of the type.
    let mut expects_word = true;
    for token in tokens.iter().take(MAX_LOOKAHEAD) {
        match token.text {
            ";" | "{" | "}" => return false,
            "<" if !expects_word => open_angles += 1,
            ">" if open_angles > 0 => open_angles -= 1,
            _ if open_angles > 0 => {}
            "::" => {}
            // In `bool operator==` a type comes before the name. In `Cart::operator==` none does.
            "operator" => return !expects_word,
            word if is_word(word) && expects_word => {}
            other => return !expects_word && (is_word(other) || matches!(other, "*" | "&")),
        }
        expects_word = token.text == "::";
    }
    false
}
