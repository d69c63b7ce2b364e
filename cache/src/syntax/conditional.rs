//! Outlines the `#elif` and `#else` branches that C#'s grammar skips.
//!
//! The grammar reads the first branch of each `#if` and takes the rest as one token. Blanking that
//! first branch, and rewriting the next directive as `#if`, makes the second branch the first
//! without moving a byte. Repeating this reaches every branch, each in its real surroundings.

use tree_sitter::{InputEdit, Point, Tree};

use super::grammar::Compiled;
use super::parse::parse;
use super::{Outline, Skip, Symbol, outliner};
use crate::text::{LineIndex, Span, any_holds};

/// Each round reparses the file. The longest `#elif` chains in real code are a few dozen.
const MAX_ROUNDS: usize = 64;

/// One conditional whose next branch is to be read.
struct Switch {
    /// From the `#` of its `#if` to the `#` of its next branch.
    current: Span,
    /// The directive that opens the next branch, without its line end.
    directive: Span,
    /// From that directive to the `#endif`.
    rest: Span,
}

pub(super) fn add_later_branches(
    compiled: &Compiled,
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
            switch.apply(&mut text, &mut tree, &lines);
        }
        tree = parse(compiled, &text, Some(&tree))?;
        let revealed: Vec<Span> = switches.iter().map(|switch| switch.rest).collect();
        absorb(outline, outliner::walk(compiled, &text, &tree, &revealed)?, &revealed);
        switches = next_switches(&text, &tree, opaque_kind);
        if switches.is_empty() {
            break;
        }
    }
    outline.damage.extend(switches.iter().map(|switch| switch.rest));
    for spans in [&mut outline.prose, &mut outline.comments, &mut outline.imports] {
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| later.start < earlier.end);
    }
    Ok(())
}

/// The conditionals that hide a branch now. One inside another's current branch goes first, since
/// switching the outer one blanks it.
fn next_switches(text: &str, tree: &Tree, opaque_kind: &str) -> Vec<Switch> {
    let mut switches: Vec<Switch> = Vec::new();
    let mut open_ifs = Vec::new();
    let mut hidden_until = 0;
    for at in memchr::memchr_iter(b'#', text.as_bytes()) {
        let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        if at < hidden_until || !(before.is_empty() || before.ends_with('\n')) {
            continue;
        }
        let line = text[at..].lines().next().unwrap_or_default();
        let word = line[1..].trim_start().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        match word {
            "if" => open_ifs.push(at),
            "endif" => drop(open_ifs.pop()),
            "else" | "elif" => {
                let node = tree.root_node().descendant_for_byte_range(at, at + 1);
                let (Some(node), Some(&start)) = (node.filter(|it| it.kind() == opaque_kind), open_ifs.last()) else {
                    continue;
                };
                hidden_until = node.end_byte();
                if switches.last().is_none_or(|inner| (inner.current.start as usize) < start) {
                    let (current, directive) = (Span::new(start, at), Span::new(at, at + line.len()));
                    switches.push(Switch { current, directive, rest: Span::new(at, hidden_until) });
                }
            }
            _ => {}
        }
    }
    switches
}

impl Switch {
    fn apply(&self, text: &mut String, tree: &mut Tree, lines: &LineIndex) {
        let blank = |byte: u8| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        let mut replacement: String = self.current.of(text).bytes().map(blank).collect();
        // As long as `#else`, the shortest directive that it replaces.
        replacement.push_str("#if X");
        replacement.extend(self.directive.of(text).bytes().skip("#if X".len()).map(blank));
        text.replace_range(self.current.start as usize..self.directive.end as usize, &replacement);

        let point = |offset: u32| {
            let row = lines.line_of(offset);
            Point::new(row as usize, (offset - lines.start_of(row).unwrap_or_default()) as usize)
        };
        let (start, end) = (self.current.start, self.rest.end);
        tree.edit(&InputEdit {
            start_byte: start as usize,
            old_end_byte: end as usize,
            new_end_byte: end as usize,
            start_position: point(start),
            old_end_position: point(end),
            new_end_position: point(end),
        });
    }
}

fn absorb(outline: &mut Outline, found: Outline, revealed: &[Span]) {
    let is_new = |span: &Span| any_holds(revealed, span.start);
    // Headers in several branches above one body are all kept: their parameters, bases or
    // namespaces differ. The body's members fall to the last, whose extent is the nearest.
    let symbols = found.symbols.into_iter().filter(|it| is_new(&it.name_span));
    outline.symbols.extend(symbols.map(|symbol| Symbol { is_alternative: true, ..symbol }));
    outline.prose.extend(found.prose.into_iter().filter(is_new));
    outline.comments.extend(found.comments.into_iter().filter(is_new));
    outline.imports.extend(found.imports.into_iter().filter(is_new));
    outline.damage.extend(found.damage.into_iter().filter(is_new));
}
