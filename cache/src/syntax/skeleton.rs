//! Reduces a file to what other files can depend on.
//!
//! A file's *skeleton* is its text without bodies, comments and layout. An edit that leaves it the same changes the
//! meaning of no name in any other file. A *position* counts the skeleton's bytes, so it stays the same through such an
//! edit, where an offset would move.

use xxhash_rust::xxh3::Xxh3;

use super::Grammar;
use crate::outline::Outline;
use crate::text::{Source, Span, sort_and_drop_overlaps};

/// Leads between the offsets of one text and the positions of its skeleton.
pub struct Skeleton {
    /// Each piece of the text that is kept, with its position, in order.
    pieces: Vec<(Span, u32)>,
}

impl Skeleton {
    /// `outline` must be that of `source`.
    pub fn of(grammar: Grammar, source: &Source, outline: &Outline) -> Self {
        let text = source.text();
        let spans = kept_spans(grammar, source, outline).unwrap_or_else(|| vec![Span::new(0, text.len())]);
        let mut pieces = Vec::with_capacity(spans.len());
        let mut position = 0;
        for span in spans {
            pieces.push((span, position));
            position += span.end - span.start;
        }
        Self { pieces }
    }

    /// The position of the byte at `offset`, or `None` if it is in a body or a comment.
    pub fn position_of(&self, offset: u32) -> Option<u32> {
        let (span, position) = self.pieces.get(self.pieces.partition_point(|(span, _)| span.end <= offset))?;
        Some(position + offset.checked_sub(span.start)?)
    }

    /// The offset of the byte at `position`.
    pub fn offset_of(&self, position: u32) -> Option<u32> {
        let (span, start) = self.pieces[..self.pieces.partition_point(|&(_, start)| start <= position)].last()?;
        Some(span.start.checked_add(position - start)?).filter(|&offset| span.holds(offset))
    }
}

/// A hash of the skeleton of `source`. It is `None` if the skeleton is the whole text.
pub(super) fn hash(grammar: Grammar, source: &Source, outline: &Outline) -> Option<u64> {
    let mut hasher = Xxh3::new();
    for span in kept_spans(grammar, source, outline)? {
        hasher.update(span.of(source.text()).as_bytes());
        hasher.update(b" ");
    }
    Some(hasher.digest())
}

/// The pieces of the skeleton, which have no white space in them. It is `None` if all of the text has to be kept.
fn kept_spans(grammar: Grammar, source: &Source, outline: &Outline) -> Option<Vec<Span>> {
    // With a syntax error, the compiler may see a body end elsewhere than the grammar does.
    let is_well_read = grammar.can_parse() && outline.skip.is_none() && outline.damage.is_empty();
    if !is_well_read || !grammar.language().navigation.has_opaque_bodies {
        return None;
    }

    let text = source.text();
    let mut left_out = outline.bodies.clone();
    // An outline counts directives such as `#if` among its comments.
    left_out.extend(outline.comments.iter().filter(|comment| !comment.of(text).starts_with('#')));
    sort_and_drop_overlaps(&mut left_out);

    let mut kept = Vec::new();
    let mut start = 0;
    for gap in left_out {
        add_pieces(text, Span { start, end: gap.start }, &mut kept);
        // A body leaves its first character behind, so that `void Run() { }` differs from `void Run()`.
        if outline.bodies.binary_search(&gap).is_ok() {
            kept.push(Span { start: gap.start, end: gap.start + 1 });
        }
        start = gap.end;
    }
    add_pieces(text, Span::new(start as usize, text.len()), &mut kept);
    Some(kept)
}

/// Adds the parts of `span` that white space divides it into.
fn add_pieces(text: &str, span: Span, pieces: &mut Vec<Span>) {
    let mut start = span.start as usize;
    for piece in span.of(text).as_bytes().split(u8::is_ascii_whitespace) {
        if !piece.is_empty() {
            pieces.push(Span::new(start, start + piece.len()));
        }
        start += piece.len() + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::outline;
    use crate::text::RelPath;

    const CART: &str = "/// <summary>Café.</summary>\nclass Cart {\n  const int Most = 3;\n  \
        int Size { get { return 1; } set => Fill(); }\n  Cart() : this(1) { }\n  \
        void Fill() { void Inner() { } }\n  int Last => 2;\n}\n";

    fn read(text: &str) -> (Grammar, Source, Outline) {
        let grammar = Grammar::for_path(&RelPath::parse("Cart.cs")).unwrap();
        let source = Source::new(text.into());
        let outline = outline(grammar, &source);
        (grammar, source, outline)
    }

    fn hash_of(text: &str) -> Option<u64> {
        let (grammar, source, outline) = read(text);
        hash(grammar, &source, &outline)
    }

    fn skeleton_of(text: &str) -> Skeleton {
        let (grammar, source, outline) = read(text);
        Skeleton::of(grammar, &source, &outline)
    }

    #[test]
    fn bodies_comments_and_layout_move_no_position() {
        let position = skeleton_of(CART).position_of(CART.find("Last").unwrap() as u32).unwrap();
        let edits = [
            ("return 1;", "var two = 2;\n return two;"),
            ("=> Fill()", "=> Fill(value)"),
            ("void Inner() { }", ""),
            ("Café.", "A cart."),
            ("\n", "\r\n"),
            ("  int Last", "\t// Why.\n\n\tint  Last"),
        ];
        for (old, new) in edits {
            let edited = CART.replace(old, new);
            assert_eq!(hash_of(&edited), hash_of(CART), "{new}");
            assert_eq!(skeleton_of(&edited).offset_of(position), edited.find("Last").map(|at| at as u32), "{new}");
        }
        assert_eq!(skeleton_of(CART).position_of(CART.find("Inner").unwrap() as u32), None);
        assert_eq!(skeleton_of(CART).offset_of(u32::MAX), None);
    }

    #[test]
    fn all_that_other_files_can_see_changes_the_hash() {
        let edits = [
            ("Most = 3", "Most = 0"),
            ("int Size", "long Size"),
            (" set => Fill();", ""),
            ("Fill() {", "Fill(int count) {"),
            ("class Cart", "using System;\nclass Cart"),
            ("  int Last => 2;", "#if DEBUG\n  int Last => 2;\n#endif"),
            ("return 1;", "\n#if A\n return 1;\n#else\n } } int Other { get { return 2;\n#endif\n"),
            ("return 1;", "return 1; }"),
        ];
        for (old, new) in edits {
            assert_ne!(hash_of(&CART.replace(old, new)), hash_of(CART), "{new}");
        }
    }
}
