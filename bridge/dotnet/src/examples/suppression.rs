//! Tells whether a diagnostic is switched off at a place, by a pragma or an attribute.

use std::ops::RangeInclusive;

use symbridge_cache::index::Document;
use symbridge_cache::text::Span;
use symbridge_cache::text::words::words;

/// The numbers of the compiler's warnings about null, which `#nullable disable` switches off.
const NULLABLE_WARNINGS: RangeInclusive<u32> = 8597..=8777;

/// Whether the compiler has been told not to report `code` at `offset`.
pub(super) fn is_suppressed(document: &Document, offset: u32, code: &str) -> bool {
    let above = Span { start: 0, end: offset }.of(document.source.text());
    let number = code.strip_prefix("CS").and_then(|number| number.parse().ok());
    if number.is_some_and(|number| NULLABLE_WARNINGS.contains(&number)) && is_nullable_disabled_after(above) {
        return true;
    }
    is_disabled_after(above, code) || has_suppressing_attribute(document, offset, code)
}

/// Whether the last `#nullable` in `text` that concerns warnings disables them.
fn is_nullable_disabled_after(text: &str) -> bool {
    for line in text.lines().rev() {
        if let Some(rest) = after_directive(line, "nullable")
            && !rest.contains("annotations")
        {
            return rest.starts_with("disable");
        }
    }
    false
}

/// Returns what follows `#name` on `line`, without a comment, if the line is that directive.
fn after_directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let without_comment = line.split("//").next()?;
    let rest = without_comment.trim().strip_prefix('#')?.trim_start().strip_prefix(name)?;
    Some(rest.trim_start())
}

/// Whether the last `#pragma warning` in `text` that concerns `code` disables it.
fn is_disabled_after(text: &str, code: &str) -> bool {
    for line in text.lines().rev() {
        if let Some((action, ids)) = warning_pragma(line)
            && concerns(ids, code)
        {
            return action == "disable";
        }
    }
    false
}

/// Splits `#pragma warning disable CS0168, CS0219 // why` into `disable` and the ids.
fn warning_pragma(line: &str) -> Option<(&str, &str)> {
    let rest = after_directive(line, "pragma")?.strip_prefix("warning")?;
    // The only other action, `restore`, has seven letters too.
    rest.trim_start().split_at_checked("disable".len())
}

/// Whether a pragma's `ids` include `code`. No ids mean all, and `168` means `CS0168`.
fn concerns(ids: &str, code: &str) -> bool {
    let number = code.trim_start_matches("CS").trim_start_matches('0');
    ids.trim().is_empty() || ids.split([',', ' ']).any(|id| id == code || id.trim_start_matches('0') == number)
}

/// Whether a declaration around `offset` has `[SuppressMessage("Design", "CA1031")]` for `code`.
fn has_suppressing_attribute(document: &Document, offset: u32, code: &str) -> bool {
    let outline = &document.outline;
    let Some(innermost) = outline.enclosing(offset) else { return false };
    for id in outline.path(innermost) {
        for attribute in &outline.symbols[id].attributes {
            let text = attribute.of(document.source.text());
            if text.contains("SuppressMessage") && words(text).any(|word| word == code) {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::csharp::ParsedFile;

    /// Checks whether `CS0168` is suppressed at the word `here`.
    #[track_caller]
    fn check(text: &str, expected: bool) {
        let file = ParsedFile::of_text(text).unwrap();
        assert_eq!(is_suppressed(&file.document, text.find("here").unwrap() as u32, "CS0168"), expected);
    }

    #[test]
    fn the_last_pragma_that_concerns_the_code_decides() {
        check("#pragma warning disable CS0219, 168 // why\nclass here { }", true);
        check("#pragma warning disable\n#pragma warning restore CS0219\nclass here { }", true);
        check("#pragma warning disable\n#pragma warning restore CS0168\nclass here { }", false);
        check("class here { }\n#pragma warning disable", false);
        check("# pragma  warning\tdisable\nclass here { }", true);
    }

    #[test]
    fn nullable_disable_hides_only_the_warnings_about_null() {
        let text = "#nullable disable\n#nullable enable annotations\nclass A { }\n#nullable restore\nclass B { }";
        let file = ParsedFile::of_text(text).unwrap();
        let is_hidden = |name, code| is_suppressed(&file.document, text.find(name).unwrap() as u32, code);
        assert!(is_hidden("A", "CS8602"));
        assert!(!is_hidden("A", "CS0168"));
        assert!(!is_hidden("B", "CS8602"));
    }

    #[test]
    fn an_attribute_counts_for_all_that_its_declaration_holds() {
        check("[SuppressMessage(\"A\", \"CS0168\")] class A { void M() { int here; } }", true);
        check("[SuppressMessage(\"A\", \"CS0168:Unused\")] class A { void M() { int here; } }", true);
        check("[SuppressMessage(\"A\", \"CS0219\")] class A { void M() { int here; } }", false);
        check("[SuppressMessage(\"A\", \"CS01680\")] class A { void M() { int here; } }", false);
    }
}
