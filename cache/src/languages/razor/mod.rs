//! Outlines the `@code { }` and `@functions { }` blocks of a Razor file with C#'s grammar.
//!
//! A block's members are the file's outermost symbols. Their class is named after the file, which
//! an outline knows nothing of.

mod literals;
mod markup;
mod scan;
#[cfg(test)]
mod tests;

use crate::outline::{Import, Outline, Skip, Symbol};
use crate::outliner::{self, Parser};
use crate::text::{Span, sort_and_drop_overlaps};
use scan::Block;

/// The text before a block's members that makes them valid C#.
const OPENING: &str = "class C{";
/// The text after them. Its line end closes a `//` comment at the block's end.
const CLOSING: &str = "\n}";

/// The outline of `text`. Its symbols have no order, parents or lines until [`Outline::arrange`] is called.
pub(super) fn extract(csharp: &Parser, text: &str) -> Result<Outline, Skip> {
    let found = scan::scan(text);
    let mut outline = Outline { prose: found.comments.clone(), comments: found.comments, ..Outline::default() };
    for span in found.imports {
        outline.imports.push(read_import(csharp, text, span));
    }
    for block in &found.blocks {
        add_block(csharp, &mut outline, block)?;
    }
    // In a half-written block, the grammar can take a Razor comment for part of a string.
    sort_and_drop_overlaps(&mut outline.prose);
    sort_and_drop_overlaps(&mut outline.comments);
    Ok(outline)
}

/// Reads the `using ...` at `span` as a C# directive, which differs only in needing a semicolon.
fn read_import(csharp: &Parser, text: &str, span: Span) -> Import {
    let directive = format!("{};", span.of(text).trim_end_matches(';'));
    let parsed = outliner::extract(csharp, &directive).unwrap_or_default();
    let mut import = parsed.imports.into_iter().next().unwrap_or_default();
    import.span = span;
    for alias in &mut import.aliases {
        alias.name_span = alias.name_span.shifted(span.start);
        alias.original_span = alias.original_span.map(|original| original.shifted(span.start));
    }
    import
}

/// Wraps `block` in a class, outlines that as C#, and adds what is found to `outline` at its place in the file.
fn add_block(csharp: &Parser, outline: &mut Outline, block: &Block) -> Result<(), Skip> {
    let class = [OPENING, &block.code, CLOSING].concat();
    let inner = outliner::extract(csharp, &class)?;
    for mut symbol in inner.symbols {
        // This leaves out the wrapping class, and what error recovery makes of it.
        let is_member = symbol.extent.start as usize >= OPENING.len() && !symbol.name_span.is_empty();
        if is_member {
            block.place_symbol(&mut symbol);
            outline.symbols.push(symbol);
        }
    }
    for mut conditional in inner.conditionals {
        conditional.end = block.place(conditional.end);
        for branch in &mut conditional.branches {
            branch.directive.span = block.place(branch.directive.span);
            branch.directive.argument = block.place(branch.directive.argument);
            branch.body = block.place(branch.body);
        }
        outline.conditionals.push(conditional);
    }
    outline.prose.extend(inner.prose.into_iter().map(|span| block.place(span)));
    outline.comments.extend(inner.comments.into_iter().map(|span| block.place(span)));
    outline.unread.extend(inner.damage.into_iter().map(|span| block.place(span)));
    Ok(())
}

impl Block {
    /// Where a span of the wrapped block is in the file. It never reaches beyond the block.
    fn place(&self, span: Span) -> Span {
        let in_file = |offset: u32| self.start + (offset as usize).saturating_sub(OPENING.len()).min(self.code.len());
        Span::new(in_file(span.start), in_file(span.end))
    }

    fn place_symbol(&self, symbol: &mut Symbol) {
        symbol.extent = self.place(symbol.extent);
        symbol.statement = symbol.statement.map(|span| self.place(span));
        symbol.name_span = self.place(symbol.name_span);
        symbol.doc = symbol.doc.map(|span| self.place(span));
        for attribute in &mut symbol.attributes {
            *attribute = self.place(*attribute);
        }
    }
}
