//! This module adds and removes what a language calls an attribute, a decorator or an annotation.

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Replacement, Span, any_holds};
use symbridge_edit::Draft;
use symbridge_edit::declarations::delete_span;
use symbridge_edit::lists::List;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

const MAX_LISTED: usize = 10;
/// Rust's list of derived traits, to which single traits are added.
const DERIVE: &str = "derive(";

/// One declaration, with the marks between which its language writes an attribute.
struct Attributed<'a> {
    document: &'a Document,
    symbol: &'a Symbol,
    opening: &'static str,
    closing: &'static str,
}

/// One attribute without its marks, which may share them with others, as in `[Fact, Slow]`.
struct Written {
    /// The attribute with its marks.
    whole: Span,
    /// The attributes between those marks, and the position of this one.
    items: Vec<Span>,
    position: usize,
}

/// Plans to give `target` the attribute `typed`, which may come with or without its marks. Blocks.
pub fn add(query: &Query, target: &Target, typed: &str) -> Result<Draft> {
    let declaration = Attributed::of(target)?;
    let attribute = declaration.bare(typed)?;
    let mut draft = Draft::new(query.workspace.clone(), format!("add {attribute} to {}", target.name_path()));
    let is_there = declaration.written().iter().any(|it| it.items[it.position].of(declaration.text()) == attribute);
    if !is_there {
        draft.replace(&query.workspace.destination(&target.document().path)?, &declaration.addition(attribute))?;
    }
    Ok(draft)
}

/// Plans to take from `target` the attribute `typed`, which may be only its name. Blocks.
pub fn remove(query: &Query, target: &Target, typed: &str) -> Result<Draft> {
    let declaration = Attributed::of(target)?;
    let attribute = declaration.bare(typed)?;
    let text = declaration.text();
    let all = declaration.written();
    let text_of = |written: &Written| written.items[written.position].of(text);

    let mut found: Vec<&Written> = all.iter().filter(|written| text_of(written) == attribute).collect();
    if found.is_empty() {
        found = all
            .iter()
            .filter(|written| name_of(text_of(written)) == name_of(attribute) && !attribute.contains('('))
            .collect();
    }
    let edit = match (&found[..], declaration.derived(attribute)) {
        ([only], _) if only.items.len() > 1 && !declaration.has_tags() => {
            List { text, items: only.items.clone(), start: 0 }.remove(only.position)
        }
        ([only], _) if only.items.len() > 1 => delete_span(declaration.document, only.items[only.position])?,
        ([only], _) => delete_span(declaration.document, only.whole)?,
        ([], Some((list, Some(position)))) => list.remove(position),
        _ => return Err(no_single_match(target, attribute, found.len(), &all.iter().map(text_of).collect::<Vec<_>>())),
    };
    let mut draft = Draft::new(query.workspace.clone(), format!("remove {attribute} from {}", target.name_path()));
    draft.replace(&query.workspace.destination(&target.document().path)?, &[edit])?;
    Ok(draft)
}

fn no_single_match(target: &Target, attribute: &str, count: usize, all: &[&str]) -> Error {
    let name_path = target.name_path();
    match (count, all) {
        (0, []) => Code::NotFound.error(format!("{name_path} has no attribute")),
        (0, _) => Code::NotFound.error(format!("{name_path} has no {attribute}. It has: {}", listed(all, MAX_LISTED))),
        _ => Code::Ambiguous
            .error(format!("{name_path} has several {attribute}. Give one whole: {}", listed(all, MAX_LISTED))),
    }
}

/// Returns `Obsolete` for `System.ObsoleteAttribute("Use Total")`, and `json` for Go's `json:"name"`.
fn name_of(attribute: &str) -> &str {
    let before_arguments = attribute.split(['(', '=', '"', ' ']).next().unwrap_or_default();
    words(before_arguments).last().unwrap_or_default().trim_end_matches("Attribute")
}

impl<'a> Attributed<'a> {
    fn of(target: &'a Target) -> Result<Self> {
        let document = target.document();
        let marks = if document.grammar.can_parse() { target.language().refactoring.attribute_marks } else { None };
        let Some((opening, closing)) = marks else {
            return Err(
                Code::Refused.error(format!("the attributes of {} are not known. Use apply_edits", document.path))
            );
        };
        let mut declaration = Self { document, symbol: target.symbol(), opening, closing };
        if declaration.has_tags() {
            declaration.opening = "`";
            declaration.closing = "`";
        }
        Ok(declaration)
    }

    fn text(&self) -> &'a str {
        self.document.source.text()
    }

    /// Go has tags after a field, and otherwise directives such as `//go:noinline` in the comment above.
    fn is_go(&self) -> bool {
        self.document.grammar.language().refactoring.refactorer == Some(Refactorer::Go)
    }

    fn has_tags(&self) -> bool {
        self.is_go() && self.symbol.kind == Kind::Field
    }

    fn bare<'t>(&self, typed: &'t str) -> Result<&'t str> {
        let typed = typed.trim();
        let bare =
            typed.strip_prefix(self.opening).and_then(|rest| rest.strip_suffix(self.closing)).unwrap_or(typed).trim();
        if words(bare).next().is_none() {
            return Err(Code::InvalidArgument.error("attribute has no name in it. Give one as it is written in code"));
        }
        Ok(bare)
    }

    fn written(&self) -> Vec<Written> {
        let text = self.text();
        let extent = self.symbol.extent;
        let mut wholes = self.symbol.attributes.clone();
        if self.has_tags() {
            let tag = extent.of(text).strip_suffix('`').and_then(|rest| rest.rfind('`'));
            wholes.extend(tag.map(|start| Span { start: extent.start + start as u32, ..extent }));
        } else if self.is_go() {
            let lines = self.document.source.lines();
            let above = (0..lines.line_of(extent.start)).rev().filter_map(|line| lines.span_of(line, text));
            wholes.extend(
                above
                    .take_while(|line| line.of(text).starts_with("//"))
                    .filter(|line| !line.of(text).starts_with("// ")),
            );
        }

        let mut written = Vec::new();
        for whole in wholes.into_iter().filter(|whole| whole.of(text).starts_with(self.opening)) {
            let inside =
                Span { start: whole.start + self.opening.len() as u32, end: whole.end - self.closing.len() as u32 };
            let items = self.split(inside);
            written.extend((0..items.len()).map(|position| Written { whole, items: items.clone(), position }));
        }
        written
    }

    /// Splits `span` at the commas that are in no brackets or strings, or Go's tags at the spaces between them.
    fn split(&self, span: Span) -> Vec<Span> {
        let text = self.text();
        let mut items = Vec::new();
        let mut start = span.start as usize;
        let mut depth = 0;
        for (at, character) in span.of(text).char_indices().map(|(at, it)| (at + span.start as usize, it)) {
            let is_code = !any_holds(&self.document.outline.prose, at as u32);
            depth +=
                if is_code { i32::from("([{".contains(character)) - i32::from(")]}".contains(character)) } else { 0 };
            let parts_tags = self.has_tags() && character == ' ' && text[..at].ends_with('"');
            if parts_tags || (is_code && depth == 0 && character == ',') {
                items.push(Span::new(start, at));
                start = at + 1;
            }
        }
        items.push(Span::new(start, span.end as usize));
        let trimmed = |item: &Span| Span { start: item.end - item.of(text).trim_start().len() as u32, ..*item };
        items.iter().map(trimmed).filter(|item| !item.is_empty()).collect()
    }

    /// If `attribute` is `derive(Clone)` and there is a `derive` already, returns its list and where `Clone` is in it.
    fn derived(&self, attribute: &str) -> Option<(List<'a>, Option<usize>)> {
        let wanted = attribute.strip_prefix(DERIVE)?.strip_suffix(')')?;
        let text = self.text();
        let derive =
            self.written().into_iter().map(|it| it.items[it.position]).find(|it| it.of(text).starts_with(DERIVE))?;
        let inside = Span { start: derive.start + DERIVE.len() as u32, end: derive.end - 1 };
        let items = self.split(inside);
        let position = items.iter().position(|item| item.of(text) == wanted);
        Some((List { text, items, start: inside.start }, position))
    }

    /// Puts `attribute` nearest to the declaration. For a decorator that is the innermost, below any `@staticmethod`.
    fn addition(&self, attribute: &str) -> Vec<Replacement> {
        let text = self.text();
        let marked = format!("{}{attribute}{}", self.opening, self.closing);
        match self.derived(attribute) {
            Some((_, Some(_))) => return Vec::new(),
            Some((list, None)) => return list.insert(list.items.len(), &attribute[DERIVE.len()..attribute.len() - 1]),
            None => {}
        }
        let extent = self.symbol.statement.unwrap_or(self.symbol.extent);
        if self.has_tags() {
            let has_tag = extent.of(text).ends_with('`');
            let (offset, new) = if has_tag { (extent.end - 1, attribute) } else { (extent.end, &*marked) };
            return vec![Replacement::insertion(offset, format!(" {new}"))];
        }

        let after_attributes = self.symbol.attributes.last().map_or(extent.start, |last| last.end) as usize;
        let start = text.len() - text[after_attributes..].trim_start().len();
        let indentation = text[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let gap = if indentation.trim().is_empty() { format!("\n{indentation}") } else { " ".to_owned() };
        vec![Replacement::insertion(start as u32, format!("{marked}{gap}"))]
    }
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::test_support::{assert_changes, target};

    /// Adds `attribute` to the declaration `x` of `without`, and removes it from that of `with`.
    #[track_caller]
    fn check(path: &str, without: &str, attribute: &str, with: &str) {
        let fixture = Fixture::new(&format!("//- {path}\n{without}"));
        assert_changes(
            add(&fixture.query(), &target(&fixture, path, "x"), attribute).unwrap(),
            &format!("\n//- {path}\n{with}"),
        );
        fixture.write(path, with);
        let removed = remove(&fixture.query(), &target(&fixture, path, "x"), attribute).unwrap();
        assert_changes(removed, &format!("\n//- {path}\n{without}"));
    }

    #[test]
    fn an_attribute_stands_nearest_to_its_declaration() {
        check(
            "a.py",
            "class A:\n  @staticmethod\n  def x(): pass\n",
            "cache",
            "class A:\n  @staticmethod\n  @cache\n  def x(): pass\n",
        );
        check("a.ts", "/** A. */\nexport class x {}\n", "@Sealed()", "/** A. */\n@Sealed()\nexport class x {}\n");
        check("a.cs", "class A { int x; }\n", "[Key]", "class A { [Key] int x; }\n");
        check("a.rs", "/// A.\nfn x() {}\n", "inline", "/// A.\n#[inline]\nfn x() {}\n");
    }

    #[test]
    fn a_derived_trait_joins_the_list() {
        check("a.rs", "#[derive(Debug)]\nstruct x;\n", "derive(Clone)", "#[derive(Debug, Clone)]\nstruct x;\n");
    }

    #[test]
    fn go_has_tags_and_directives() {
        check(
            "a.go",
            "package a\n\n// x.\nfunc x() {}\n",
            "go:noinline",
            "package a\n\n// x.\n//go:noinline\nfunc x() {}\n",
        );
        check(
            "a.go",
            "package a\ntype A struct {\n\tx int\n}\n",
            "db:\"x\"",
            "package a\ntype A struct {\n\tx int `db:\"x\"`\n}\n",
        );
    }

    #[test]
    fn a_name_is_enough_to_remove_one_of_a_list() {
        let fixture = Fixture::new("//- a.cs\n[System.ObsoleteAttribute(\"a, b\"), Flags]\nenum x {}\n");
        let draft = remove(&fixture.query(), &target(&fixture, "a.cs", "x"), "Obsolete").unwrap();
        assert_changes(draft, "\n//- a.cs\n[Flags]\nenum x {}\n");
    }
}
