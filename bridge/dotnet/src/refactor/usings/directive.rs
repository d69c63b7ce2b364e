//! Lists the `using` directives of a file, tells which hold at a place, and orders them.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::Import;
use symbridge_cache::text::Span;

use crate::csharp::ParsedFile;

/// A `using` directive, apart from any file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Using {
    /// The whole directive on one line, such as `using static System.Math;`.
    pub(crate) text: String,
    pub(crate) is_global: bool,
    kind: UsingKind,
    /// The name by which it is sorted: its alias, or else what it imports.
    name: String,
}

/// The kinds of directive, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum UsingKind {
    Namespace,
    Static,
    Alias,
}

/// A directive with its place in a file.
pub(crate) struct Placed {
    pub(crate) span: Span,
    pub(crate) using: Using,
}

/// What directives are ordered by, most important first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SortKey {
    /// `false` sorts before `true`, so global directives come first.
    is_local: bool,
    kind: UsingKind,
    /// It is `false` only for a `System` namespace, and only if those are to come first.
    is_not_leading_system: bool,
    lowercase_segments: Vec<String>,
}

impl Using {
    pub(crate) fn of_namespace(namespace: &str) -> Self {
        Self {
            text: format!("using {namespace};"),
            is_global: false,
            kind: UsingKind::Namespace,
            name: namespace.into(),
        }
    }

    fn of_import(import: &Import, source: &str) -> Self {
        let text = import.span.of(source).split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(alias) = import.alias() {
            return Self { text, is_global: import.is_global, kind: UsingKind::Alias, name: alias.to_owned() };
        }
        let kind = if import.is_static { UsingKind::Static } else { UsingKind::Namespace };
        // Directives are sorted as they are written, and the outline's target leaves this prefix out.
        let prefix = if text.contains(" global::") { "global::" } else { "" };
        Self { is_global: import.is_global, kind, name: format!("{prefix}{}", import.target), text }
    }

    /// Orders global directives first, and within each group namespaces, then static ones, then aliases.
    pub(crate) fn sort_key(&self, is_system_first: bool) -> SortKey {
        let is_system = self.kind != UsingKind::Alias && self.name.split('.').next() == Some("System");
        SortKey {
            is_local: !self.is_global,
            kind: self.kind,
            is_not_leading_system: !(is_system_first && is_system),
            lowercase_segments: self.name.split('.').map(str::to_lowercase).collect(),
        }
    }
}

/// Every directive of the file, in order.
pub(crate) fn all(document: &Document) -> Vec<Placed> {
    let source = document.source.text();
    let imports = document.outline.imports.iter();
    imports.map(|import| Placed { span: import.span, using: Using::of_import(import, source) }).collect()
}

/// The file's own directives that hold wherever the code at `offset` is compiled. Global ones are left out.
pub(crate) fn in_force(file: &ParsedFile, offset: u32) -> Vec<Using> {
    placed_in_force(file, offset).into_iter().map(|placed| placed.using).collect()
}

/// Like [`in_force`], with the place of each.
pub(super) fn placed_in_force(file: &ParsedFile, offset: u32) -> Vec<Placed> {
    let conditions = file.conditions(offset);
    // A directive holds in the block that it stands in, and not in another block of the same namespace.
    let is_block_around_offset = |directive: u32| {
        let namespaces = file.document.outline.symbols.iter().filter(|symbol| symbol.kind.is_namespace());
        namespaces.filter(|block| block.extent.holds(directive)).all(|block| offset <= block.extent.end)
    };
    let mut directives = all(&file.document);
    directives.retain(|Placed { span, using }| {
        !using.is_global
            && span.start < offset
            && file.conditions_beyond(span.start, &conditions).is_empty()
            && is_block_around_offset(span.start)
    });
    directives
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks which directives hold at the word `Here`.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let found = in_force(&ParsedFile::of_text(text).unwrap(), text.find("Here").unwrap() as u32);
        assert_eq!(found.iter().map(|using| &using.text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_directive_under_another_condition_does_not_hold() {
        check("global using G;\nusing  A;\n#if X\nusing B;\n#endif\nclass Here { }", &["using A;"]);
        check("#if X\nusing B;\n#endif\n#if X\nclass Here { }\n#endif", &["using B;"]);
    }

    #[test]
    fn a_directive_in_a_namespace_holds_only_there() {
        check("namespace Shop { using A; namespace Core { class Here { } } }", &["using A;"]);
        check("namespace Shop { using A; } namespace Shop { class Here { } }", &[]);
        check("namespace Shop;\nusing A;\nclass Here { }", &["using A;"]);
        check("namespace Shop { using A; } namespace Shopping { class Here { } }", &[]);
    }
}
