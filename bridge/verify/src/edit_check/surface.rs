//! This module describes a file's surface, which is what other files can see of it: its declarations without their
//! bodies, and the code outside all declarations.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, Symbol, SymbolId};
use symbridge_cache::text::Span;
use symbridge_navigate::name_path::print_whole;

/// The space after `#` keeps a directive such as `#if` from counting as a comment.
const COMMENT_OPENERS: &[&str] = &["//", "/*", "# "];

/// One declaration of a surface.
pub(super) struct Declaration {
    pub(super) id: SymbolId,
    /// A text that changes whenever another file could notice a change to the declaration. It is only for comparing.
    pub(super) fingerprint: String,
}

/// Returns every declaration that is not local to another's body, in file order.
pub(super) fn declarations(document: &Document) -> Vec<Declaration> {
    let outline = &document.outline;
    let mut declarations = Vec::new();
    for id in 0..outline.symbols.len() {
        if outermost_member(outline, id) == id {
            let fingerprint = format!("{} {}", path_without_number(outline, id), visible_text(document, id));
            declarations.push(Declaration { id, fingerprint });
        }
    }
    declarations
}

/// Returns the lines of code that are in no declaration other than a namespace: imports, exports and directives.
pub(super) fn loose_lines(document: &Document) -> Vec<String> {
    let declarations = document.outline.symbols.iter().filter(|symbol| !symbol.kind.is_namespace());
    let holes = declarations.map(|symbol| symbol.extent).collect();
    code_lines(document, Span::new(0, document.source.text().len()), holes)
}

/// Returns the declaration in whose body `id` is a local, or else `id` itself.
pub(super) fn outermost_member(outline: &Outline, id: SymbolId) -> SymbolId {
    outline.ancestors(id).filter(|&outer| !outline.symbols[outer].kind.has_members()).last().unwrap_or(id)
}

/// Whether `symbol` is a function whose header says all that a caller's compiler needs.
pub(super) fn hides_body(document: &Document, symbol: &Symbol) -> bool {
    let header_states_type = document.grammar.language().checking.header_states_type;
    symbol.kind.is_callable() && header_states_type(symbol)
}

/// Returns the name path without an overload's number, which changes when another overload comes or goes.
fn path_without_number(outline: &Outline, id: SymbolId) -> String {
    let mut path = print_whole(outline, id);
    if outline.symbols[id].overload.is_some()
        && let Some(bracket) = path.rfind('[')
    {
        path.truncate(bracket);
    }
    path
}

/// Returns the part of a declaration's text that matters to other files.
fn visible_text(document: &Document, id: SymbolId) -> String {
    let outline = &document.outline;
    let symbol = &outline.symbols[id];
    if symbol.kind.is_namespace() {
        return String::new();
    }
    if hides_body(document, symbol) {
        return visible_text_of_function(document, symbol);
    }

    // Each member is a declaration of its own.
    let mut holes = Vec::new();
    if symbol.kind.has_members() {
        holes.extend(outline.children(Some(id)).map(|member| outline.symbols[member].extent));
    }
    // In `int a, b;`, the type of `b` is outside its extent, so the whole statement is taken.
    code_lines(document, symbol.statement.unwrap_or(symbol.extent), holes).concat()
}

fn visible_text_of_function(document: &Document, function: &Symbol) -> String {
    let text = document.source.text();
    let mut visible: String = function.attributes.iter().map(|attribute| attribute.of(text)).collect();
    visible.push_str(function.header());

    // Whether there is a body matters: in an interface, a member without one has to be implemented.
    let whole = function.extent.of(text);
    if whole.contains('{') || whole.contains("=>") {
        visible.push_str("{}");
    }

    // In some languages, any method can give its object a member by assigning to it, as in `self.total = 0`.
    let prefixes = document.grammar.language().checking.member_assignments;
    for line in whole.lines().map(str::trim) {
        if prefixes.iter().any(|prefix| line.starts_with(prefix)) && line.contains('=') {
            visible.push_str(line);
        }
    }
    visible
}

/// Returns the lines of `within`, without the spans in `holes`, and without comments, indentation and blank lines.
fn code_lines(document: &Document, within: Span, mut holes: Vec<Span>) -> Vec<String> {
    let text = document.source.text();
    let prose = &document.outline.prose;
    let first_inside = prose.partition_point(|span| span.end <= within.start);
    for span in prose[first_inside..].iter().take_while(|span| span.start < within.end) {
        // The outline's `prose` holds strings and C#'s directives as well as comments, and a change to those can
        // matter.
        if COMMENT_OPENERS.iter().any(|opener| span.of(text).starts_with(opener)) {
            holes.push(*span);
        }
    }
    holes.sort_unstable();

    let mut code = String::new();
    let mut start = within.start;
    for hole in holes {
        code.push_str(Span { start, end: hole.start }.of(text));
        start = start.max(hole.end);
    }
    code.push_str(Span { start, end: within.end }.of(text));

    let lines = code.split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::document;

    /// Replaces `old` by `new` in `text`, and asserts whether the surface changes.
    #[track_caller]
    fn check(path: &str, text: &str, old: &str, new: &str, changes: bool) {
        assert!(text.contains(old));
        let surface = |text: &str| {
            let document = document(path, text);
            let fingerprints: Vec<String> = declarations(&document).into_iter().map(|one| one.fingerprint).collect();
            (fingerprints, loose_lines(&document))
        };
        assert_eq!(surface(text) != surface(&text.replace(old, new)), changes);
    }

    #[test]
    fn a_body_is_hidden_behind_a_stated_type() {
        check("a.cs", "class A { int F() { return 1; } }", "1", "2", false);
        check("a.go", "package a\nfunc F() int { return 1 }\n", "1", "2", false);
        check("a.rs", "fn f() -> u8 { 1 }", "1", "2", false);
        check("a.ts", "export function f(): number { return 1; }", "1", "2", false);
        check("a.py", "def f() -> int:\n    return 1\n", "1", "2", false);
        check("a.kt", "fun f(): Int = 1\n", "1", "2", false);
        check("a.php", "<?php\nfunction f(): int { return 1; }\n", "1", "2", false);
    }

    #[test]
    fn a_body_shows_through_an_inferred_type() {
        check("a.ts", "export function f() { return 1; }", "1", "'a'", true);
        check("a.py", "def f():\n    return 1\n", "1", "'a'", true);
        check("a.rs", "fn f() -> impl Sized { 1 }", "1", "'a'", true);
        check("a.rs", "macro_rules! m { () => { 1 } }", "1", "'a'", true);
    }

    #[test]
    fn a_method_that_gives_its_object_a_member_shows_that() {
        check("a.py", "class A:\n    def f(self) -> None:\n        self.x = 1\n", "1", "'a'", true);
    }

    #[test]
    fn attributes_imports_and_the_lack_of_a_body_show() {
        check("a.cs", "class A { [Old] void F() {} }", "Old", "New", true);
        check("a.cs", "using Old;\nclass A {}", "Old", "New", true);
        check("a.cs", "interface I { void F() {} }", " {} ", "; ", true);
    }

    #[test]
    fn comments_and_indentation_do_not_show() {
        check("a.cs", "// old\nclass A {\n    /* old */ int x;\n}", "old", "new", false);
        check("a.py", "def f():\n    return 1\n", "    ", "\t", false);
    }

    #[test]
    fn a_change_at_the_end_of_a_long_header_shows() {
        let parameters: String = (0..60).map(|number| format!("int a{number}, ")).collect();
        check("a.cs", &format!("class A {{ void F({parameters}byte last) {{}} }}"), "byte", "long", true);
        check("a.cs", &format!("class A {{ void F({parameters}byte last) {{ Old(); }} }}"), "Old", "New", false);
        check("a.rs", &format!("fn f() -> ({}impl Sized) {{ old() }}", "u8, ".repeat(90)), "old", "new", true);
    }
}
