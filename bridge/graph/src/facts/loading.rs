//! Decides which code inside a file's declarations runs as soon as the file is loaded.
//!
//! That concerns only languages such as Python and JavaScript, whose rules set `is_script`. In `def add(item=make())`,
//! loading the file calls `make`, even if nothing ever calls `add`.

use symbridge_cache::index::Document;
use symbridge_cache::languages::LinkingRules;
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{Span, any_holds};

use super::mentions::Mention;

/// Whether loading the file calls what `mention` names. The mention is at `span`, in the text of `symbol`.
///
/// That is so for decorators, and for the calls in base lists, values and default arguments.
pub(super) fn runs_on_load(
    document: &Document,
    rules: &LinkingRules,
    symbol: &Symbol,
    span: Span,
    mention: &Mention,
) -> bool {
    if !rules.is_script {
        return false;
    }
    let text = document.source.text();
    if any_holds(&symbol.attributes, span.start) {
        // A decorator is called even without parentheses.
        let before_path = text[..span.start as usize].trim_end_matches(|c| c == '.' || is_word_char(c));
        return mention.is_call() || before_path.ends_with('@');
    }
    if !mention.is_call() {
        return false;
    }
    match symbol.kind {
        Kind::Function | Kind::Method | Kind::Constructor => {
            rules.computes_defaults_on_load && is_among_parameters(text, symbol, span)
        }
        // Python computes a field's value when it loads the class, and JavaScript only when an object is made.
        Kind::Field => rules.computes_defaults_on_load,
        // The code of these runs only when they are used, as that of a getter does.
        Kind::Property | Kind::Operator => false,
        // The rest runs at once, as in `limit = compute()` and `class Cart(make_base())`.
        _ => true,
    }
}

/// Whether `span` is inside the parentheses of the parameter list of `function`. It goes by the text before `span`.
fn is_among_parameters(text: &str, function: &Symbol, span: Span) -> bool {
    let before = Span { start: function.name_span.end, end: span.start }.of(text);
    // The length is tested first, so that a long body is not searched again for each call in it. The outline has the header
    // on one line, so twice its length is allowed, for the line breaks and indentation that it has in the file.
    // Any of `):`, `->` and `{` is taken to show that the parameter list has ended.
    before.len() < 2 * function.header().len()
        && before.matches('(').count() > before.matches(')').count()
        && !before.contains("):")
        && !before.contains("->")
        && !before.contains('{')
}
