//! This file takes a declaration out of a group such as `const ( … )`, so that it can move by itself.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::declarations::{delete_span, start_with_comments_at};
use symbridge_edit::{Draft, Parsed};

use crate::modules::top_statement;

/// Gives the declaration whose name is at `offset` a statement of its own below its group, if it is in one and no value
/// depends on its place there.
pub(crate) fn take_out_of_group(draft: &mut Draft, path: &RelPath, offset: u32) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    let Some(group) = top_statement(&file, offset) else { return Ok(()) };
    let Some(own) = file.token_at(offset).and_then(|name| name.parent()) else { return Ok(()) };
    let members = own.parent().map(|parent| parent.items()).unwrap_or_default();
    // A constant without a value repeats the one above it.
    let depends_on_place = |member: &Node<'_>| {
        member.kind() == "const_spec"
            && member.field("value").is_none_or(|value| words(file.text(value)).any(|word| word == "iota"))
    };
    if own == group || members.len() < 2 || own.fields("name").len() > 1 || members.iter().any(depends_on_place) {
        return Ok(());
    }

    let text = file.source();
    let start = start_with_comments_at(&file.document, own.span().start);
    let comments = Span { start, end: own.span().start }.of(text);
    let rest_of_line = text[own.end_byte()..].lines().next().unwrap_or_default();
    let keyword = words(file.text(group)).next().unwrap_or_default();
    let mut statement = format!("{comments}{keyword} {}", without_padding(&file, own));
    if !rest_of_line.trim().is_empty() {
        statement += &format!(" {}", rest_of_line.trim_start());
    }
    // The lines of a raw string have to keep their tabs.
    if !file.text(own).contains('`') {
        statement = statement.replace("\n\t", "\n");
    }
    let deletion = delete_span(&file.document, Span::new(start as usize, own.end_byte() + rest_of_line.len()))?;
    draft.replace(path, &[deletion, Replacement::insertion(group.span().end, format!("\n\n{statement}"))])
}

/// Returns the text of `member` without the spaces that line it up with the rest of its group.
fn without_padding(file: &Parsed, member: Node<'_>) -> String {
    let mut text = String::new();
    let mut end = member.start_byte();
    for part in member.children(&mut member.walk()) {
        let gap = &file.source()[end..part.start_byte()];
        text += if gap.starts_with(' ') && !gap.contains('\n') { " " } else { gap };
        text += file.text(part);
        end = part.end_byte();
    }
    text
}
