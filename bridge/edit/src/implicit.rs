//! This module says why a symbol may matter although no code names it.

use symbridge_cache::languages::rules::editing::{EditingRules, SilentOverrides};
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::syntax::{Kind, Modifiers, Visibility};
use symbridge_cache::text::words::words;
use symbridge_navigate::resolve::Target;

use crate::remarks::ImplicitUse;

/// Test runners go by the first letters of a name, and not by its first word: pytest also runs `testadd`.
const TEST_PREFIXES: &[&str] = &["test", "benchmark", "example", "fuzz"];

/// Says why the language itself looks for this very name, if it does.
pub fn by_language(target: &Target) -> Option<ImplicitUse> {
    let rules = rules_of(target);
    let symbol = target.symbol();
    if symbol.kind.is_callable() && rules.entry_points.contains(&&*symbol.name) {
        return Some(ImplicitUse::EntryPoint);
    }
    if symbol.name.starts_with("__") && (symbol.name.ends_with("__") || rules.reserves_double_underscore) {
        return Some(ImplicitUse::SpecialName);
    }
    None
}

/// Says whether a framework may find the symbol by one of its attributes.
pub fn by_attribute(target: &Target) -> Option<ImplicitUse> {
    let harmless = rules_of(target).harmless_attributes;
    for attribute in &target.symbol().attributes {
        let before_arguments = attribute.of(target.document().source.text()).split('(').next().unwrap_or_default();
        if !words(before_arguments).any(|word| harmless.contains(&word.trim_end_matches("Attribute"))) {
            return Some(ImplicitUse::Attribute);
        }
    }
    None
}

/// Says whether the symbol is a field that generated code or a serializer may use without naming it. That is taken to be
/// so if its type has any attribute, such as `@dataclass` or `#[derive]`, or if it has a tag such as Go's `json:"name"`.
fn by_record(target: &Target) -> Option<ImplicitUse> {
    let symbol = target.symbol();
    if symbol.kind != Kind::Field {
        return None;
    }
    // Go writes a tag last and in backticks, so the field ends with the quote of the tag's value and a backtick.
    let has_tag = symbol.extent.of(target.document().source.text()).ends_with("\"`");
    if has_tag || !target.owner()?.attributes.is_empty() { Some(ImplicitUse::RecordField) } else { None }
}

/// Says why a library or a test runner may call the symbol by its name, although it has no references.
pub fn by_outside_caller(target: &Target) -> Option<ImplicitUse> {
    let symbol = target.symbol();
    if symbol.has(Modifiers::OVERRIDE) || may_override_silently(target) {
        return Some(ImplicitUse::Override);
    }
    let name = symbol.name.to_lowercase();
    if TEST_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && is_test_path(&target.document().path) {
        return Some(ImplicitUse::Test);
    }
    None
}

/// Says whether the next member takes its value from its position, and so would get another if this one went.
pub(crate) fn by_position(target: &Target) -> Option<ImplicitUse> {
    let (document, id) = &target.declarations[0];
    let outline = &document.outline;
    let next_id = outline.children(outline.parent(*id)).find(|sibling| sibling > id)?;
    let next = &outline.symbols[next_id];
    if next.kind == target.symbol().kind && next.has(Modifiers::AUTO_NUMBERED) {
        return Some(ImplicitUse::NumbersLaterMembers);
    }
    None
}

/// Whether the symbol may override or implement a member without a keyword that says so, as in Python or Go.
fn may_override_silently(target: &Target) -> bool {
    let symbol = target.symbol();
    match rules_of(target).silent_overrides {
        SilentOverrides::None => false,
        SilentOverrides::PublicMethods => symbol.kind == Kind::Method && symbol.visibility == Visibility::Public,
        SilentOverrides::InDerivedTypes => {
            matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Field)
                && symbol.visibility != Visibility::Private
                && target.owner().is_some_and(|owner| !owner.bases.is_empty())
        }
    }
}

fn rules_of(target: &Target) -> &'static EditingRules {
    &target.document().grammar.language().editing
}

/// Returns the first reason why the symbol may matter although no code names it.
pub(crate) fn any(target: &Target) -> Option<ImplicitUse> {
    [by_language, by_outside_caller, by_attribute, by_position, by_record]
        .iter()
        .find_map(|reason_of| reason_of(target))
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Asserts why the first symbol called `name` in a file matters without being named.
    #[track_caller]
    fn check(path: &str, text: &str, name: &str, expected: Option<ImplicitUse>) {
        let document = Fixture::new(&format!("//- {path}\n{text}")).document(path);
        let id = document.outline.symbols.iter().position(|symbol| &*symbol.name == name).unwrap();
        assert_eq!(any(&Target { declarations: vec![(document, id)] }), expected);
    }

    #[test]
    fn each_language_has_its_own_entry_points_and_special_names() {
        check("a.go", "package a\nfunc init() {}\n", "init", Some(ImplicitUse::EntryPoint));
        check("a.py", "def main(): pass\n", "main", None);
        check("a.py", "def __getattr__(name): pass\n", "__getattr__", Some(ImplicitUse::SpecialName));
        check("a.php", "<?php class A { function __get($a) {} }", "__get", Some(ImplicitUse::SpecialName));
    }

    #[test]
    fn a_member_may_override_without_a_keyword_only_where_the_language_allows() {
        check("a.py", "class A(B):\n    def run(self): pass\n", "run", Some(ImplicitUse::Override));
        check("a.cs", "class A : B { public void Run() {} }", "Run", None);
        check("a.cs", "class A : B { public override void Run() {} }", "Run", Some(ImplicitUse::Override));
    }

    #[test]
    fn a_test_is_known_by_its_name_and_its_file() {
        check("test_a.py", "def testadd(): pass\n", "testadd", Some(ImplicitUse::Test));
        check("a.py", "def test_add(): pass\n", "test_add", None);
    }

    #[test]
    fn only_a_harmless_attribute_raises_no_doubt() {
        check("a.cs", "class A { [System.ObsoleteAttribute(\"x\")] void F() {} }", "F", None);
        check("a.cs", "class A { [Obsolete] [HttpGet] void F() {} }", "F", Some(ImplicitUse::Attribute));
    }

    #[test]
    fn a_field_may_be_read_by_what_its_type_or_its_tag_asks_for() {
        check("a.py", "@dataclass\nclass A:\n    b: int\n", "b", Some(ImplicitUse::RecordField));
        check("a.go", "package a\ntype A struct {\n\tB int `json:\"b\"`\n}\n", "B", Some(ImplicitUse::RecordField));
        check("a.go", "package a\ntype A struct {\n\tB int\n}\n", "B", None);
    }

    #[test]
    fn a_member_numbers_the_next_unless_that_has_a_value() {
        check("a.cs", "enum E { A, B }", "A", Some(ImplicitUse::NumbersLaterMembers));
        check("a.cs", "enum E { A, B = 5 }", "A", None);
    }
}
