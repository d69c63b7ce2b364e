//! What doc comments say of parameters. The compiler warns where that is out of date.

use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::Span;
use symbridge_cache::text::words::is_word_char;

use super::declarations::Parameter;
use super::shape::{Shape, Slot};
use super::tokens;
use crate::refactor::code::Code;
use crate::refactor::splices::Splices;

static TAG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?s)<param\s+name\s*=\s*["']@?(\w+)["']\s*(?:/>|>.*?</param\s*>)"#).ok());
static REFERENCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"<paramref\s+name\s*=\s*["']@?(\w+)["']\s*/>"#).ok());

/// Call it after the links in `doc` have been rewritten, since it moves them.
pub(super) fn rewrite_tags(code: &Code, doc: Span, parameters: &[Parameter], shape: &Shape, edits: &mut Splices) {
    let source = code.source();
    let find = |pattern: &Option<Regex>| -> Vec<(usize, Span)> {
        let found = pattern.iter().flat_map(|it| it.captures_iter(doc.of(source))).filter_map(|it| {
            let (index, range) = (parameters.iter().position(|known| known.is_called(&it[1]))?, it.get(0)?.range());
            Some((index, Span::new(doc.start as usize + range.start, doc.start as usize + range.end)))
        });
        found.collect()
    };
    for (index, span) in find(&REFERENCE).into_iter().filter(|(index, _)| shape.removed() == Some(*index)) {
        edits.replace(span, format!("<c>{}</c>", parameters[index].name));
    }
    let tags = find(&TAG);
    let place = |slot: Slot| shape.slots.iter().position(|it| *it == slot);
    let prefix = |tag: Span| Span { end: tag.start, ..code.line(tag.start) }.of(source);
    let is_line_start = |tag: Span| matches!(prefix(tag).trim(), "///" | "*");
    if let Some(new) = &shape.added {
        let text = if shape.threads_token { "Cancels the operation." } else { "" };
        let tag = format!("<param name=\"{}\">{text}</param>", new.name.trim_start_matches('@'));
        let gap = |beside: Span| if is_line_start(beside) { format!("\n{}", prefix(beside)) } else { String::new() };
        match (tags.iter().rfind(|(index, _)| place(Slot::Old(*index)) < place(Slot::New)), tags.first()) {
            (Some((_, before)), _) => edits.insert(before.end, gap(*before) + &tag),
            (None, Some((_, after))) => edits.insert(after.start, tag + &gap(*after)),
            (None, None) => {}
        }
    } else if let Some(removed) = shape.removed() {
        for (_, tag) in tags.into_iter().filter(|(index, _)| *index == removed) {
            let (lines, last) = (code.document.source.lines(), code.line(tag.end));
            let is_alone = is_line_start(tag) && Span { start: tag.end, ..last }.of(source).trim().is_empty();
            let end = lines.start_of(lines.line_of(tag.end) + 1).filter(|_| is_alone);
            edits.take(tag, source);
            edits.replace(end.map_or(tag, |end| Span { start: code.line(tag.start).start, end }), "");
        }
    } else {
        let mut texts: Vec<_> =
            tags.iter().map(|(index, tag)| (place(Slot::Old(*index)), edits.take(*tag, source))).collect();
        texts.sort();
        tags.iter().zip(texts).for_each(|((_, tag), (_, text))| edits.replace(*tag, text));
    }
}

/// Rewrites the types in a link such as `cref="Find{T}(int, List{T})"`, whose name is at `offset`.
pub(super) fn rewrite_link(code: &Code, offset: u32, shape: &Shape, edits: &mut Splices) -> Option<()> {
    let rest = code.source().get(offset as usize..)?.split(['"', '\'']).next()?;
    let open = rest.find('(').filter(|&at| rest[..at].chars().all(|c| is_word_char(c) || "{}, &;".contains(c)))?;
    let inner = &rest[open + 1..rest.rfind(')').filter(|&close| close > open)?];
    let mut depth = 0i32;
    let is_separator = |c: char| {
        depth += i32::from("{([".contains(c)) - i32::from("})]".contains(c));
        c == ',' && depth == 0
    };
    let types: Vec<&str> = inner.split(is_separator).map(str::trim).filter(|it| !it.is_empty()).collect();
    let added = match &shape.added {
        Some(_) if shape.threads_token => format!("{}.{}", tokens::NAMESPACE, tokens::TYPE),
        new => new.iter().map(|it| it.written_type.replace('<', "{").replace('>', "}")).collect(),
    };
    let written = |slot: &Slot| if let Slot::Old(index) = slot { types.get(*index).copied() } else { Some(&*added) };
    let new: Vec<&str> =
        shape.slots.iter().map(written).collect::<Option<_>>().filter(|_| types.len() == shape.parameters().len())?;
    let start = offset as usize + open + 1;
    edits.replace(
        Span::new(start, start + inner.len()),
        new.join(if inner.contains(',') && !inner.contains(", ") { "," } else { ", " }),
    );
    Some(())
}
