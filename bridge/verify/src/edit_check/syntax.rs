//! This module finds the errors that show without a compiler.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::preprocessor;

use crate::edited::EditedFile;
use crate::matching::compare_errors;
use crate::problem::Problem;

const CODE: &str = "syntax";

/// Returns the syntax errors that the edit introduces.
pub(super) fn new_errors(file: &EditedFile) -> Vec<Problem> {
    let before = file.before.as_ref().map(errors).unwrap_or_default();
    let after = file.after.as_ref().map(errors).unwrap_or_default();
    // How a parser recovers from an old error can shift with any edit, so only more errors than before count.
    if after.len() <= before.len() {
        return Vec::new();
    }
    compare_errors(before, after, std::slice::from_ref(file), None).introduced
}

/// Whether `error` is in a half-written last line, which a compiler may miss. Some servers are sent the text with a
/// deliberate error appended, to show when they have checked it, and that addition can happen to complete the line.
pub(super) fn is_in_unfinished_last_line(file: &EditedFile, error: &Problem) -> bool {
    let Some(after) = &file.after else { return false };
    let Some(rest) = after.source.text().get(error.span.start as usize..) else { return false };
    !rest.trim_end().contains(['\n', '\r', ';', '}'])
}

/// Whether the file changes between an `#if` and its `#endif`, where a compiler may not have looked.
pub(super) fn changes_conditional_code(file: &EditedFile) -> bool {
    let before = file.before.as_ref().map(conditional_lines).unwrap_or_default();
    let after = file.after.as_ref().map(conditional_lines).unwrap_or_default();
    before != after
}

/// Returns the lines of every `#if`, trimmed.
fn conditional_lines(document: &Document) -> Vec<&str> {
    let mut lines = Vec::new();
    if document.grammar.language().checking.has_build_configurations {
        // The text is scanned, since a file that was too large to parse has an empty outline.
        let text = document.source.text();
        for conditional in preprocessor::conditionals(text) {
            lines.extend(conditional.span().of(text).split(['\n', '\r']).map(str::trim));
        }
    }
    lines
}

/// Returns the syntax errors of one text, one a line at most.
fn errors(document: &Document) -> Vec<Problem> {
    let mut errors = Vec::new();
    for &span in &document.outline.damage {
        errors.push(Problem::error(document, span, CODE, "the code cannot be parsed here"));
    }
    errors.dedup_by_key(|error| error.line);

    // A language may have a check of its own, for errors that its grammar accepts.
    let find_syntax_error = document.grammar.language().checking.find_syntax_error;
    if errors.is_empty()
        && let Some(error) = find_syntax_error(&document.source, &document.outline)
    {
        errors.push(Problem::error(document, error.span, CODE, error.message));
    }
    errors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{document, edited};

    fn is_valid(text: &str) -> bool {
        errors(&document("a.py", text)).is_empty()
    }

    #[test]
    fn python_is_held_to_its_indentation() {
        for text in
            ["def f():\nx = 1\n", "x = 1\n  y = 2\n", "if a:\n    x\n  y\n", "class A:\n", "if a:\n\tx\n        y\n"]
        {
            assert!(!is_valid(text), "{text:?}");
        }
        let valid = "def f(a,\n  b):  # c:\n\n# d\n    s = f\'\'\'{a}#:\n(\'\'\' + \\\n  ':'\n    return {\n      1:\n     2}\nif a: b\n";
        assert!(is_valid(valid) && is_valid(include_str!("../../../../cache/src/languages/samples/module.py")));
    }

    #[test]
    fn only_a_change_inside_an_if_is_conditional() {
        let text = "class A {\n#if DEBUG\nint inside;\n#endif\nint outside;\n}\n";
        let changes = |path, word| changes_conditional_code(&edited(path, text, &text.replace(word, "other")));
        assert!(changes("a.cs", "inside"));
        assert!(changes("a.cs", "DEBUG"));
        assert!(!changes("a.cs", "outside"));
        assert!(!changes("a.cpp", "inside"));
    }
}
