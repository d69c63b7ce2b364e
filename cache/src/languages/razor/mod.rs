//! Outlines the `@code { }` and `@functions { }` blocks of a Razor file with C#'s grammar.
//!
//! A block's members are the file's outermost symbols. Their class is named after the file, which
//! an outline knows nothing of.

mod literals;
mod markup;
mod scan;
#[cfg(test)]
mod tests;

use crate::syntax::grammar::Compiled;
use crate::syntax::{Outline, Skip, Symbol, outliner};
use crate::text::Span;
use scan::Block;

/// What makes a block's members valid C#. The line end closes a `//` comment at the block's end.
const OPENING: &str = "class C{";
const CLOSING: &str = "\n}";

/// The outline of `text`, not yet arranged.
pub(super) fn extract(csharp: &Compiled, text: &str) -> Result<Outline, Skip> {
    let found = scan::scan(text);
    let mut outline = Outline {
        prose: found.comments.clone(),
        comments: found.comments,
        imports: found.imports,
        ..Outline::default()
    };
    for block in &found.blocks {
        add_block(csharp, &mut outline, block)?;
    }
    for spans in [&mut outline.prose, &mut outline.comments] {
        spans.sort_unstable();
        // In a half-written block, the grammar can take a Razor comment for part of a string.
        spans.dedup_by(|later, earlier| later.start < earlier.end);
    }
    Ok(outline)
}

fn add_block(csharp: &Compiled, outline: &mut Outline, block: &Block) -> Result<(), Skip> {
    let class = [OPENING, &block.code, CLOSING].concat();
    let inner = outliner::extract(csharp, &class)?;
    for symbol in inner.symbols {
        // This leaves out the wrapping class, and what error recovery makes of it.
        let is_member = symbol.extent.start as usize >= OPENING.len() && !symbol.name_span.is_empty();
        if is_member {
            outline.symbols.push(block.place_symbol(symbol));
        }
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

    fn place_symbol(&self, symbol: Symbol) -> Symbol {
        Symbol {
            extent: self.place(symbol.extent),
            statement: symbol.statement.map(|span| self.place(span)),
            name_span: self.place(symbol.name_span),
            attributes: symbol.attributes.iter().map(|&span| self.place(span)).collect(),
            doc: symbol.doc.map(|span| self.place(span)),
            ..symbol
        }
    }
}
