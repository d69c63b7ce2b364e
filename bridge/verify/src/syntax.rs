//! The errors that show without a compiler.

use symbridge_cache::index::Document;
use symbridge_cache::text::{Span, any_holds};

use crate::{EditedFile, Problem, matching};

const CODE: &str = "syntax";

/// Those that the change introduces.
pub(crate) fn syntax_errors(file: &EditedFile) -> Vec<Problem> {
    let (before, after) =
        (file.before.as_ref().map(errors).unwrap_or_default(), file.after.as_ref().map(errors).unwrap_or_default());
    // How a parser recovers from an old error can shift with any edit, so only more of them count.
    if after.len() <= before.len() {
        return Vec::new();
    }
    matching::split(before, after, std::slice::from_ref(file), None).0
}

/// A half-written last line can be completed by the probe that some servers need after the text.
pub(crate) fn is_cut_off(file: &EditedFile, error: &Problem) -> bool {
    let rest = file.after.as_ref().and_then(|it| it.source.text().get(error.span.start as usize..));
    rest.is_some_and(|rest| !rest.trim_end().contains(['\n', '\r', ';', '}']))
}

/// Whether a C# file changes between an `#if` and its `#endif`.
pub(crate) fn is_in_conditional(file: &EditedFile) -> bool {
    fn conditional_lines(document: Option<&Document>) -> Vec<&str> {
        let mut depth = 0usize;
        let is_inside = |line: &&str| {
            let directive = line.strip_prefix('#').unwrap_or_default().trim_start();
            depth = (depth + usize::from(directive.starts_with("if")))
                .saturating_sub(usize::from(directive.starts_with("endif")));
            depth > 0
        };
        let text = document.filter(|it| it.grammar.language_name() == "csharp").map_or("", |it| it.source.text());
        text.split(['\n', '\r']).map(str::trim).filter(is_inside).collect()
    }
    conditional_lines(file.before.as_ref()) != conditional_lines(file.after.as_ref())
}

fn errors(document: &Document) -> Vec<Problem> {
    let error = |span: &Span| Problem::error(document, *span, CODE, "the code cannot be parsed here");
    let mut all: Vec<Problem> = document.outline.damage.iter().map(error).collect();
    all.dedup_by_key(|problem| problem.line);
    if all.is_empty() && document.grammar.language_name() == "python" {
        all.extend(misindented(document).map(|(span, what)| Problem::error(document, span, CODE, what)));
    }
    all
}

/// The first wrong indentation. Python's grammar accepts any.
fn misindented(document: &Document) -> Option<(Span, &'static str)> {
    let (text, prose) = (document.source.text(), &document.outline.prose);
    let (mut levels, mut depth, mut last) = (vec![""], 0usize, ' ');
    for line in (0..).map_while(|number| document.source.lines().span_of(number, text)) {
        let whole = line.of(text);
        let code = whole.trim_start();
        let is_continued = depth > 0 || last == '\\' || line.start > 0 && any_holds(prose, line.start - 1);
        if !is_continued && (code.is_empty() || code.starts_with('#')) {
            continue;
        }
        let (own, outer) = (whole[..whole.len() - code.len()].trim_start_matches('\u{c}'), levels.last().copied()?);
        let is_deeper = own.len() > outer.len() && own.starts_with(outer);
        match (is_continued, last == ':', is_deeper) {
            (true, ..) => {}
            (_, true, true) => levels.push(own),
            (_, true, false) => return Some((line, "an indented block is expected")),
            (_, false, _) => match levels.iter().position(|level| *level == own) {
                Some(level) => levels.truncate(level + 1),
                None => return Some((line, "the indentation matches no enclosing block")),
            },
        }
        last = ' ';
        for (at, character) in whole.char_indices().filter(|(_, it)| !it.is_whitespace()) {
            let is_prose = any_holds(prose, line.start + at as u32);
            if is_prose && character == '#' && !any_holds(prose, (line.start + at as u32).wrapping_sub(1)) {
                break;
            }
            last = if is_prose { '"' } else { character };
            depth = (depth + usize::from("([{".contains(last))).saturating_sub(usize::from(")]}".contains(last)));
        }
    }
    let end = text.trim_end().len();
    (last == ':').then_some((Span::new(end, end), "an indented block is expected"))
}

#[cfg(test)]
mod tests {
    use symbridge_cache::syntax::Grammar;
    use symbridge_cache::text::{RelPath, Source};

    use super::*;

    fn is_valid(text: &str) -> bool {
        let path = RelPath::parse("a.py");
        errors(&Document::unsaved(path.clone(), Grammar::for_path(&path).unwrap(), Source::new(text.into()).into()))
            .is_empty()
    }

    #[test]
    fn python_is_held_to_its_indentation() {
        for text in
            ["def f():\nx = 1\n", "x = 1\n  y = 2\n", "if a:\n    x\n  y\n", "class A:\n", "if a:\n\tx\n        y\n"]
        {
            assert!(!is_valid(text), "{text:?}");
        }
        let valid = "def f(a,\n  b):  # c:\n\n# d\n    s = f\'\'\'{a}#:\n(\'\'\' + \\\n  ':'\n    return {\n      1:\n     2}\nif a: b\n";
        assert!(is_valid(valid) && is_valid(include_str!("../../../cache/src/languages/samples/module.py")));
    }
}
