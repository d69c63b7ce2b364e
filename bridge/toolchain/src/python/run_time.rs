//! This module tells the errors that would make Python code fail when it is run from those that only break its types.
//!
//! The first are errors of syntax, of names, of imports, and of the number and names of a call's arguments. Some
//! others fail only if the types are right, and so leave an edit unverified without refusing it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::words::find_whole;

use super::check::is_unresolved_import;
use crate::report::{Finding, Weight};

#[rustfmt::skip]
const FAILURES: &[&str] = &[
    // ty
    "invalid-syntax", "unresolved-reference", "missing-module-member", "missing-argument", "unknown-argument",
    "too-many-positional-arguments", "parameter-already-assigned", "positional-only-parameter-as-kwarg",
    // pyrefly, which also has `missing-argument`
    "parse-error", "unknown-name", "missing-module-attribute", "bad-argument-count", "unexpected-keyword",
    "bad-keyword-argument", "unexpected-positional-argument",
    // pyright, whose syntax errors have no code
    "", "reportUndefinedVariable", "reportUnboundVariable", "reportCallIssue",
];
/// The codes for doing something with a value that it does not support, such as calling or awaiting a number, and for
/// a class that cannot be made. They rest on types, which a project without a checker may have written wrongly. A
/// submodule that a file does not import is among them, since it is there if any other file has imported it.
#[rustfmt::skip]
const LIKELY_FAILURES: &[&str] = &[
    // ty
    "abstract-class-instantiation", "invalid-await", "invalid-base", "invalid-context-manager",
    "invalid-dataclass-field-order", "not-callable", "call-non-callable", "not-iterable", "not-subscriptable",
    "possibly-missing-submodule", "unsupported-operator",
    // pyrefly, which also has some of those
    "bad-class-definition", "bad-context-manager", "bad-instantiation", "bad-unpacking", "implicit-import",
    "not-async", "read-only", "unsupported-operation",
    // pyright
    "reportAbstractUsage", "reportOperatorIssue",
];
/// The codes for a member that an object or a module does not have.
const MISSING_MEMBER: &[&str] = &["unresolved-attribute", "missing-attribute", "reportAttributeAccessIssue"];
/// Errors with these words are about types, although they have one of the codes above. A value whose type is `None` is
/// mostly a variable that is set somewhere else.
const ABOUT_TYPES: &[&str] = &["No overloads for", "is not callable", "Cannot assign", "`None`", "`NoneType`"];

/// Matches the member's name in each checker's message about a missing one.
static MEMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:attribute|member) [`"](\w+)[`"]"#).expect("the pattern is valid"));

/// Makes a warning of each of `findings` that would not fail when run.
pub(super) fn keep_only_failures(findings: &mut [Finding]) {
    // Code can give any object a new member by assigning to it, and read that member anywhere.
    let mut assigned_members = BTreeSet::new();
    for finding in findings.iter() {
        if let Some(member) = missing_member(finding)
            && assigns_member(finding.document.source.text(), member)
        {
            assigned_members.insert(member.to_owned());
        }
    }

    for finding in findings {
        let code = finding.code.as_str();
        finding.weight = if is_likely_failure(finding) {
            Weight::Doubtful
        } else if ABOUT_TYPES.iter().any(|words| finding.message.contains(words)) {
            Weight::Warning
        } else if is_unresolved_import(finding) {
            if is_guarded(finding) { Weight::Warning } else { finding.weight }
        } else if MISSING_MEMBER.contains(&code) {
            let is_assigned = missing_member(finding).is_some_and(|member| assigned_members.contains(member));
            // A mixin uses the members of the classes that it is mixed into.
            let is_of_mixin = is_own_member_of_mixin(finding);
            if is_assigned || is_of_mixin || is_guarded_import(finding) { Weight::Warning } else { Weight::NotFound }
        } else if FAILURES.contains(&code) && !is_guarded_import(finding) {
            finding.weight
        } else {
            Weight::Warning
        };
    }
}

fn is_likely_failure(finding: &Finding) -> bool {
    let has_any = |texts: &[&str]| texts.iter().any(|text| finding.message.contains(text));
    // These have a code that other errors have too.
    let is_known_by_message = has_any(&["values to unpack", "is not callable", "is read-only"]);
    // With a type such as `int | str` or `int | None`, the checker objects if any one of them would fail.
    let is_about_union = has_any(&[" | ", "None"]);
    (LIKELY_FAILURES.contains(&finding.code.as_str()) || is_known_by_message) && !is_about_union
}

fn missing_member(finding: &Finding) -> Option<&str> {
    if !MISSING_MEMBER.contains(&finding.code.as_str()) {
        return None;
    }
    Some(MEMBER.captures(&finding.message)?.get(1)?.as_str())
}

/// Whether `text` has `.member = ...`, or the member's name as a string, as in a call of `setattr`.
fn assigns_member(text: &str, member: &str) -> bool {
    for start in find_whole(text, member, &[]) {
        let before = &text[..start];
        let after = &text[start + member.len()..];
        let is_assigned = after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
        let is_set_by_name =
            before.ends_with(['"', '\'']) && before.lines().last().is_some_and(|it| it.contains("setattr("));
        if (before.ends_with('.') && is_assigned) || is_set_by_name {
            return true;
        }
    }
    false
}

/// Returns the lines of the finding's file up to its own, last first.
fn lines_upwards(finding: &Finding) -> impl Iterator<Item = &str> {
    let source = &finding.document.source;
    (0..=source.lines().line_of(finding.span.start)).rev().filter_map(|number| source.line(number))
}

/// Whether the finding is about `self.member` in a class whose name has `Mixin`.
fn is_own_member_of_mixin(finding: &Finding) -> bool {
    let Some(member) = missing_member(finding) else { return false };
    let is_own = lines_upwards(finding).next().is_some_and(|line| line.contains(&format!("self.{member}")));
    let header = lines_upwards(finding).find(|line| line.starts_with("class ")).unwrap_or_default();
    is_own && header.split('(').next().is_some_and(|name| name.contains("Mixin"))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub(super) fn is_indented(finding: &Finding) -> bool {
    lines_upwards(finding).next().is_some_and(|line| indentation(line) > 0)
}

/// Whether the finding is directly inside a `try` or a branch, as the import of an optional package is.
fn is_guarded(finding: &Finding) -> bool {
    let mut lines = lines_upwards(finding);
    let own_indentation = lines.next().map_or(0, indentation);
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let opener = lines.filter(is_code).find(|line| indentation(line) < own_indentation).unwrap_or_default();
    // The import under `if TYPE_CHECKING:` is not optional. It is what the file's types rest on.
    let is_branch = ["try", "except", "if ", "elif ", "else"].iter().any(|word| opener.trim_start().starts_with(word));
    is_branch && !opener.contains("TYPE_CHECKING")
}

/// Whether the finding is in a guarded `from a import b`, which code uses to get a name that only some versions have.
fn is_guarded_import(finding: &Finding) -> bool {
    lines_upwards(finding).next().is_some_and(|line| line.trim_start().starts_with("from ")) && is_guarded(finding)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use symbridge_cache::index::Document;
    use symbridge_cache::syntax::Grammar;
    use symbridge_cache::text::{RelPath, Source, Span};

    use super::*;

    /// Asserts the weight of an error on the last line of `text`.
    #[track_caller]
    fn check(text: &str, code: &str, message: &str, expected: Weight) {
        let source = Source::new(text.to_owned());
        let document = Arc::new(Document::unsaved(RelPath::parse("a.py"), Grammar::PLAIN, source.into()));
        let span = Span::new(text.len(), text.len());
        let mut findings =
            [Finding { document, span, code: code.into(), message: message.into(), weight: Weight::Error }];
        keep_only_failures(&mut findings);
        assert_eq!(findings[0].weight, expected);
    }

    #[test]
    fn a_wrong_number_of_arguments_fails_but_a_wrong_type_does_not() {
        check("half()", "missing-argument", "No argument provided", Weight::Error);
        check("half('a')", "invalid-argument-type", "Expected `int`", Weight::Warning);
        check("half('a')", "reportCallIssue", "No overloads for \"half\" match", Weight::Warning);
    }

    #[test]
    fn an_unsupported_use_of_a_value_is_doubtful_unless_only_some_of_its_types_fail() {
        check("await g()", "invalid-await", "`int` is not awaitable", Weight::Doubtful);
        check("n + 1", "unsupported-operator", "between objects of type `int | str` and `int`", Weight::Warning);
    }

    #[test]
    fn an_optional_import_does_not_fail() {
        check("def f():\n    import yaml", "import-not-found", "", Weight::Error);
        check("try:\n    # fast\n\n    import ujson", "import-not-found", "", Weight::Warning);
        check("try:\n    from typing import Self", "missing-module-member", "", Weight::Warning);
        check("if TYPE_CHECKING:\n    from cart import Gone", "missing-module-member", "", Weight::Error);
    }

    #[test]
    fn a_member_that_is_assigned_from_outside_is_there() {
        let message = "Object of type `A` has no attribute `size`";
        check("a.size == 1", "missing-attribute", message, Weight::NotFound);
        check("class LogMixin:\n    def f(self): self.size", "missing-attribute", message, Weight::Warning);
        check("class Log(Mixin):\n    def f(self): self.size", "missing-attribute", message, Weight::NotFound);
        check("a.size = 1\nprint(a.size)", "missing-attribute", message, Weight::Warning);
        check("setattr(a, 'size', 1)\nprint(a.size)", "missing-attribute", message, Weight::Warning);
    }
}
