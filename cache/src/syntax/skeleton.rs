//! Reduces a file to what other files can depend on.
//!
//! A file's *skeleton* is its text without the bodies that its language's rules have marked, and without comments and
//! layout where those mean nothing. An edit that leaves it the same changes the meaning of no name in any other file.
//! A *position* counts the skeleton's bytes, so it stays the same through such an edit, where an offset would move.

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

/// The pieces of the skeleton. It is `None` if all of the text has to be kept.
fn kept_spans(grammar: Grammar, source: &Source, outline: &Outline) -> Option<Vec<Span>> {
    // With a syntax error, the compiler may see a body end elsewhere than the grammar does.
    let is_well_read = grammar.can_parse() && outline.skip.is_none() && outline.damage.is_empty();
    if !is_well_read {
        return None;
    }
    if grammar.language().navigation.ignores_layout {
        return Some(words_around_bodies(source.text(), outline));
    }
    if outline.bodies.is_empty() {
        return None;
    }

    let mut kept = Vec::new();
    let mut start = 0;
    for body in &outline.bodies {
        kept.push(Span { start, end: body.start });
        start = body.end;
    }
    kept.push(Span::new(start as usize, source.text().len()));
    Some(kept)
}

/// The pieces of code outside bodies, which have no white space in them.
fn words_around_bodies(text: &str, outline: &Outline) -> Vec<Span> {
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
    kept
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

    /// Whether other files could see that `BODY` in `template` has become `body`.
    fn is_seen_elsewhere(file: &str, template: &str, body: &str) -> bool {
        let grammar = Grammar::for_path(&RelPath::parse(file)).unwrap();
        let [before, after] = ["run()", body].map(|body| {
            let source = Source::new(template.replace("BODY", body));
            let outline = outline(grammar, &source);
            assert!(outline.damage.is_empty(), "{template} with {body}");
            hash(grammar, &source, &outline)
        });
        before.is_none() || before != after
    }

    #[test]
    fn a_body_counts_only_if_something_can_be_inferred_from_it() {
        let unseen = [
            ("a.go", "package a\nfunc (c Cart) Fill() { BODY }\n", "size := 1\n\t_ = size"),
            ("a.rs", "impl Cart { fn fill(&self) -> u8 { BODY } }\n", "self.size() + 1"),
            ("a.ts", "export function fill(): number { BODY }\n", "return 1"),
            ("a.ts", "class Cart { fill(): void { BODY } }\n", "this.size = 1"),
            ("a.ts", "export const fill = (): void => { BODY };\n", "run(1)"),
            ("a.py", "def fill() -> int:\n    BODY\n", "return 1"),
        ];
        for (file, template, body) in unseen {
            assert!(!is_seen_elsewhere(file, template, body), "{template} with {body}");
        }

        let seen = [
            ("a.go", "package a\nfunc Fill() { BODY }\n", "type local struct{ Cart }"),
            ("a.go", "package a\nfunc Fill() { BODY }\n", "}\nfunc More() {"),
            ("a.rs", "fn fill() { BODY }\n", "impl Cart { fn more() {} }"),
            ("a.rs", "const fn size() -> usize { BODY }\n", "2"),
            ("a.rs", "fn items() -> impl Sized { BODY }\n", "2"),
            ("a.ts", "export function fill() { BODY }\n", "return new Cart()"),
            ("a.ts", "class Cart { size; constructor() { BODY } }\n", "this.size = 1"),
            ("a.ts", "function fill(): void { BODY }\n", "import('./more')"),
            ("a.py", "def fill():\n    BODY\n", "return Cart()"),
            ("a.py", "class Cart:\n    def fill(me) -> None:\n        BODY\n", "me.size = 1"),
            ("a.py", "class Cart:\n    def fill(self) -> None:\n        BODY\n", "Cart.size = 1"),
            ("a.py", "def fill() -> None:\n    BODY\n", "global cart; cart = Cart()"),
        ];
        for (file, template, body) in seen {
            assert!(is_seen_elsewhere(file, template, body), "{template} with {body}");
        }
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
