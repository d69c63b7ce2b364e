//! Outlines the `#elif` and `#else` branches that C#'s grammar skips.
//!
//! The grammar reads the first branch of each `#if` and takes the rest as one token. Blanking that
//! first branch, and rewriting the next directive as `#if`, makes the second branch the first
//! without moving a byte. Repeating this reaches every branch, each in its real surroundings.

use tree_sitter::{InputEdit, Point, Tree};

use super::parser::Parser;
use super::walk::walk;
use crate::outline::preprocessor::{DirectiveKind, directives};
use crate::outline::{Outline, Skip};
use crate::text::{LineIndex, Span, any_holds, sort_and_drop_overlaps};

/// Each round reparses the file. The longest `#elif` chains in real code are a few dozen.
const MAX_ROUNDS: usize = 64;

/// What is written over an `#elif` or `#else` to make it a first branch. It is as long as `#else`, so it always fits.
const FIRST_BRANCH: &str = "#if X";

/// Adds to `outline` what the later branches declare. `opaque_kind` is the kind of token that hides them in `tree`.
pub(super) fn add_later_branches(
    parser: &Parser,
    opaque_kind: &str,
    text: &str,
    mut tree: Tree,
    outline: &mut Outline,
) -> Result<(), Skip> {
    let mut switches = next_switches(text, &tree, opaque_kind);
    if switches.is_empty() {
        return Ok(());
    }

    let lines = LineIndex::new(text);
    let mut text = text.to_owned();
    for _ in 0..MAX_ROUNDS {
        for switch in &switches {
            switch.rewrite(&mut text);
            tree.edit(&switch.edit(&lines));
        }
        tree = parser.parse(&text, Some(&tree))?;
        let revealed: Vec<Span> = switches.iter().map(|switch| switch.rest).collect();
        absorb(outline, walk(parser, &text, &tree, &revealed)?, &revealed);
        switches = next_switches(&text, &tree, opaque_kind);
        if switches.is_empty() {
            break;
        }
    }

    // What is still hidden after the last round may declare anything.
    outline.damage.extend(switches.iter().map(|switch| switch.rest));
    sort_and_drop_overlaps(&mut outline.prose);
    sort_and_drop_overlaps(&mut outline.comments);
    sort_and_drop_overlaps(&mut outline.imports);
    Ok(())
}

/// A switch from the branch of a conditional that has been read to its next one.
struct Switch {
    /// From the `#` of the `#if` to the `#` of the next branch.
    current: Span,
    /// The directive that opens the next branch, without its line end.
    directive: Span,
    /// From that directive to the `#endif`.
    rest: Span,
}

/// The switches that the next round makes, in order. A conditional inside another's current branch
/// goes a round earlier, since switching the outer one blanks it.
fn next_switches(text: &str, tree: &Tree, opaque_kind: &str) -> Vec<Switch> {
    let mut switches: Vec<Switch> = Vec::new();
    let mut open_ifs = Vec::new();
    let mut hidden_until = 0;
    for directive in directives(text) {
        let start = directive.span.start;
        // Directives inside a hidden branch are reached in a later round.
        if start < hidden_until {
            continue;
        }
        match directive.kind {
            DirectiveKind::If => open_ifs.push(start),
            DirectiveKind::EndIf => {
                open_ifs.pop();
            }
            DirectiveKind::Elif | DirectiveKind::Else => {
                let Some(&if_start) = open_ifs.last() else { continue };
                let token = tree.root_node().descendant_for_byte_range(start as usize, start as usize + 1);
                let Some(token) = token.filter(|token| token.kind() == opaque_kind) else { continue };
                hidden_until = token.end_byte() as u32;

                // If the last switch is inside this conditional, this one waits for the next round.
                let holds_last_switch = switches.last().is_some_and(|last| last.current.start >= if_start);
                if !holds_last_switch {
                    switches.push(Switch {
                        current: Span { start: if_start, end: start },
                        directive: directive.span,
                        rest: Span { start, end: hidden_until },
                    });
                }
            }
            DirectiveKind::Region | DirectiveKind::EndRegion | DirectiveKind::Setting => {}
        }
    }
    switches
}

impl Switch {
    /// Blanks the current branch, and makes the next directive an `#if`.
    fn rewrite(&self, text: &mut String) {
        let blank = |byte: u8| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        let mut replacement: String = self.current.of(text).bytes().map(blank).collect();
        replacement.push_str(FIRST_BRANCH);
        replacement.extend(self.directive.of(text).bytes().skip(FIRST_BRANCH.len()).map(blank));
        text.replace_range(self.current.start as usize..self.directive.end as usize, &replacement);
    }

    /// Tells tree-sitter to read the whole conditional again.
    fn edit(&self, lines: &LineIndex) -> InputEdit {
        let start = self.current.start;
        let end = self.rest.end;
        InputEdit {
            start_byte: start as usize,
            old_end_byte: end as usize,
            new_end_byte: end as usize,
            start_position: point_at(start, lines),
            old_end_position: point_at(end, lines),
            new_end_position: point_at(end, lines),
        }
    }
}

fn point_at(offset: u32, lines: &LineIndex) -> Point {
    let row = lines.line_of(offset);
    let column = offset - lines.start_of(row).unwrap_or_default();
    Point::new(row as usize, column as usize)
}

/// Adds to `outline` what a round has `found` in the `revealed` spans.
fn absorb(outline: &mut Outline, found: Outline, revealed: &[Span]) {
    let is_new = |span: &Span| any_holds(revealed, span.start);
    // In `#if A class C : X #else class C : Y #endif { ... }` both headers are kept, since their bases differ.
    // `Outline::arrange` later makes the body's members children of the last, whose extent is the innermost around them.
    for mut symbol in found.symbols {
        if is_new(&symbol.name_span) {
            symbol.is_alternative = true;
            outline.symbols.push(symbol);
        }
    }
    outline.prose.extend(found.prose.into_iter().filter(is_new));
    outline.comments.extend(found.comments.into_iter().filter(is_new));
    outline.imports.extend(found.imports.into_iter().filter(|import| is_new(&import.span)));
    outline.damage.extend(found.damage.into_iter().filter(is_new));
}
