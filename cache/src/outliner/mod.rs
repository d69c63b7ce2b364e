//! Outlines a text in one pass over its syntax tree, guided by a language's [`SyntaxRules`].
//!
//! Nothing here knows a particular language. `walk` visits the nodes, and the rules report what
//! they find to a [`Collector`] as [`Declaration`]s. Comments and the literal parts of strings are collected as
//! *prose*.

mod branches;
mod collector;
mod declaration;
mod header;
mod node;
mod parser;
mod rules;
mod walk;

use std::borrow::Cow;

pub(crate) use collector::Collector;
pub(crate) use declaration::{Declaration, Parameters, Takes};
pub use node::NodeExt;
pub(crate) use parser::Parser;
pub(crate) use rules::SyntaxRules;

use crate::outline::preprocessor::{self, Conditional, Directive};
use crate::outline::{Outline, Skip};
use crate::text::{Span, find_holding};

/// The outline of `text`. Its symbols have no order, parents or lines until [`Outline::arrange`] is called.
pub(crate) fn extract(parser: &Parser, text: &str) -> Result<Outline, Skip> {
    let rules = parser.rules;
    let text = without_lone_returns(text);
    let tree = parser.parse(&text, None)?;
    let mut outline = walk::walk(parser, &text, &tree, &[Span::new(0, text.len())])?;

    if let Some(opaque_kind) = rules.opaque_branch {
        branches::add_later_branches(parser, opaque_kind, &text, tree, &mut outline)?;
    }
    if rules.has_preprocessor {
        outline.conditionals = conditionals_in_code(&text, &outline.prose);
    }
    (rules.post_process)(&text, &mut outline);
    Ok(outline)
}

/// Turns each CR that has no LF after it into an LF, since grammars end comments and statements at
/// LF only. Offsets stay as they are.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return Cow::Borrowed(text);
    }
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

/// The conditionals of `text`, without the lines of strings and comments that look like directives.
fn conditionals_in_code(text: &str, prose: &[Span]) -> Vec<Conditional> {
    // A `#if` inside prose is part of a string or a comment. But C#'s real directives count as comments too, so a
    // directive is also real if the prose around it begins exactly with it.
    let is_real = |directive: &Directive| {
        find_holding(prose, directive.span.start).is_none_or(|around| around.start == directive.span.start)
    };
    preprocessor::pair_up(preprocessor::directives(text).filter(is_real))
}
