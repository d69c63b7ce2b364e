//! Compares the headers of two declarations, whatever their layout.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::words::is_word_char;

/// The modifiers that a [`Shape`] leaves out. The first three give the visibility, which is compared separately, and no
/// caller can tell whether the others are there.
const MODIFIERS_HIDDEN_FROM_CALLERS: &[&str] =
    &["public", "protected", "internal", "partial", "extern", "new", "override"];

/// Whether two declarations have the same kind, visibility, attributes and header.
pub(super) fn has_same_header(old: &Document, old_id: SymbolId, new: &Document, new_id: SymbolId) -> bool {
    let old_symbol = &old.outline.symbols[old_id];
    let new_symbol = &new.outline.symbols[new_id];
    old_symbol.kind == new_symbol.kind
        && old_symbol.visibility == new_symbol.visibility
        && header_text(old, old_symbol) == header_text(new, new_symbol)
}

fn header_text(document: &Document, symbol: &Symbol) -> String {
    let mut header = String::new();
    for attribute in &symbol.attributes {
        header += &without_layout(attribute.of(document.source.text()));
    }
    header += &without_layout(symbol.header());
    for parameter in symbol.parameters.iter().flatten() {
        header += &without_layout(parameter);
    }
    header
}

/// `text` without white space, and without the commas that end lists.
pub(super) fn without_layout(text: &str) -> String {
    let joined: String = text.split_whitespace().collect();
    joined.replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

/// The words and marks of a header that callers depend on.
#[derive(PartialEq, Eq)]
pub(super) struct Shape<'a>(Vec<&'a str>);

impl<'a> Shape<'a> {
    /// Leaves out a value, private accessors, and modifiers that callers cannot notice, among them `also_hidden`.
    pub(super) fn of(symbol: &'a Symbol, also_hidden: &[&str]) -> Self {
        // Callers still compile if `const int Max = 1` gets another value. In a function's header, a ` = ` only gives a
        // parameter its default, and the header goes on after it.
        let has_value = !symbol.kind.is_callable() && !symbol.kind.has_members() && symbol.kind != Kind::EnumMember;
        let header = match symbol.header().split_once(" = ") {
            Some((before_value, _)) if has_value => before_value,
            _ => symbol.header(),
        };

        let mut tokens: Vec<&str> = Vec::new();
        for token in words_and_marks(header) {
            // To a caller, `{ get; private set; }` is `{ get; }`, so `private` is dropped with the word after it.
            let follows_private = tokens.pop_if(|last| *last == "private").is_some();
            // A comma after the last parameter is only layout.
            if token == ")" && tokens.last() == Some(&",") {
                tokens.pop();
            }
            // In Rust's `fn new()`, the word `new` is the name and no modifier.
            let is_usual_modifier = MODIFIERS_HIDDEN_FROM_CALLERS.contains(&token) && *token != *symbol.name;
            let is_hidden_modifier = is_usual_modifier || also_hidden.contains(&token);
            // Without its semicolons, `{ get; set; }` is `{ get; }` and the one word `set`, which `only_adds` can tell.
            if !follows_private && !is_hidden_modifier && token != ";" {
                tokens.push(token);
            }
        }
        Self(tokens)
    }

    /// Whether this is `old` with more at its end.
    pub(super) fn extends(&self, old: &Self) -> bool {
        self.0.starts_with(&old.0)
    }

    /// Whether this is `old` once `word` is left out.
    pub(super) fn only_adds(&self, word: &str, old: &Self) -> bool {
        self.0.iter().filter(|&&token| token != word).eq(&old.0)
    }

    /// Whether this is `old` with optional parameters after its last one.
    pub(super) fn only_adds_optional_parameters(&self, old: &Self) -> bool {
        // From `f(a) -> T` to `f(a, b = 1) -> T`, the two must agree up to the old `)` and again from there on. What
        // lies between, here `, b = 1`, is `added`.
        let shared = old.0.iter().zip(&self.0).take_while(|(old, new)| old == new).count();
        if old.0.get(shared) != Some(&")") {
            return false;
        }
        let Some(added) = self.0[shared..].strip_suffix(&old.0[shared..]) else { return false };
        // Otherwise it only lengthens the old last parameter, as from `f(a)` to `f(a: int)`.
        let begins_parameter = added.first() == Some(&",") || old.0[..shared].last() == Some(&"(");

        let mut depth = 0;
        let mut parameters = added.split(|&token| {
            match token {
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth -= 1,
                _ => {}
            }
            depth == 0 && token == ","
        });
        begins_parameter && parameters.all(is_optional)
    }
}

/// Whether the tokens are those of `a = 1`, `a?: T`, `*rest` or `...rest`. No tokens at all pass too, since splitting
/// `, b = 1` at its comma gives an empty first piece.
fn is_optional(parameter: &[&str]) -> bool {
    matches!(parameter, [] | ["*" | ".", ..] | [_, "?", ..]) || parameter.contains(&"=")
}

/// Each word of `text`, and each other character that is not white space.
fn words_and_marks(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word_length = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word_length.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}
