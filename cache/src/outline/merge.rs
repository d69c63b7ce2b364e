//! Adds to an outline what a language server saw and the grammar missed.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Kind, Outline, Symbol};
use crate::text::{Source, Span, any_holds, words};

/// One entry of a language server's `documentSymbol` answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedSymbol {
    /// The name as the server spells it, which may include a parameter list or a type.
    pub label: String,
    pub kind: Kind,
    pub extent: Span,
    /// Where the name is. Some servers give the whole extent.
    pub selection: Span,
}

impl Outline {
    /// This outline plus the reported declarations that it lacks, or `None` if it lacks none.
    ///
    /// Servers also report locals, imports, callbacks and repeated assignments. Those stay out, so
    /// that no name path changes its meaning once a server has run.
    pub(crate) fn merged_with(&self, reported: &[ReportedSymbol], source: &Source) -> Option<Outline> {
        let text = source.text();
        let mut reported: Vec<_> = reported.iter().collect();
        reported.sort_by_key(|entry| (entry.extent.start, Reverse(entry.extent.end)));
        let known_names: FxHashSet<&str> = self.symbols.iter().map(|symbol| &*symbol.name).collect();

        let mut additions = Vec::new();
        // The extent of the last function or variable. What is reported inside it is a local.
        let mut body = Span::default();
        for &entry in &reported {
            if body.covers(entry.extent) {
                continue;
            }
            if !entry.kind.has_members() {
                body = entry.extent;
            }
            let Some(name) = Name::of(entry, text) else { continue };
            if self.has_missed(entry, &name, &known_names)
                && let Some(mut symbol) = self.symbol_for(entry, name, text)
            {
                // Roslyn reports constructors as methods.
                if symbol.kind == Kind::Method && name_of_owner(entry, &reported, text) == Some(&*symbol.name) {
                    symbol.kind = Kind::Constructor;
                }
                additions.push(symbol);
            }
        }
        if additions.is_empty() {
            return None;
        }

        let mut merged = self.clone();
        merged.symbols.append(&mut additions);
        merged.arrange(source).ok()?;
        Some(merged)
    }

    /// Whether `entry` is a declaration that belongs in the outline and is not there.
    fn has_missed(&self, entry: &ReportedSymbol, name: &Name<'_>, known_names: &FxHashSet<&str>) -> bool {
        let at = name.span.start;
        let enclosing_kind = self.enclosing(at).map(|id| self.symbols[id].kind);
        // Servers and grammars take different tokens of an operator for its name.
        let is_known = enclosing_kind == Some(Kind::Operator) || self.declared_at(at).is_some();
        if is_known || any_holds(&self.imports, at) || any_holds(&self.prose, at) {
            return false;
        }

        // Where the grammar failed, the server's word is taken.
        if self.damage.iter().any(|damage| damage.start <= entry.extent.end && entry.extent.start <= damage.end) {
            return true;
        }

        // A name that the grammar has found elsewhere in the file is taken for a repeated assignment. In a file without
        // a grammar `known_names` is empty, so its overloads are all kept.
        let is_local = enclosing_kind.is_some_and(|kind| !kind.has_members());
        !is_local && !known_names.contains(name.text) && !self.would_adopt_symbols(entry.extent)
    }

    /// Whether a new symbol with this extent would become the parent of one that is already there.
    fn would_adopt_symbols(&self, extent: Span) -> bool {
        let next = self.symbols.partition_point(|symbol| symbol.extent.start < extent.start);
        self.symbols.get(next).is_some_and(|symbol| extent.covers(symbol.extent))
    }

    /// Makes the symbol for `entry`. Its signature is the line that has its name.
    fn symbol_for(&self, entry: &ReportedSymbol, name: Name<'_>, text: &str) -> Option<Symbol> {
        // csharp-ls begins a range with the comments and blank lines above the declaration.
        let start = self.first_code(Span { start: entry.extent.start, end: name.span.start }, text);
        let extent = Span { start, end: entry.extent.end.max(name.span.end) };

        // Attributes may stand above the line that has the name.
        let before_name = text.get(..name.span.start as usize)?;
        let line_start = before_name.rfind(['\n', '\r']).map_or(0, |line_end| line_end as u32 + 1);
        let from_name_line = Span { start: extent.start.max(line_start), ..extent };
        let header = from_name_line.of(text).split(['\n', '\r', '{']).next().unwrap_or_default();

        let mut symbol = Symbol::new(name.text, entry.kind, extent, name.span);
        symbol.set_header(header, "");
        symbol.qualifiers = name.qualifiers;
        Some(symbol)
    }

    /// The first offset in `span` that is neither blank nor prose, or else its end.
    fn first_code(&self, span: Span, text: &str) -> u32 {
        let is_code = |&at: &u32| {
            text.as_bytes().get(at as usize).is_some_and(|byte| !byte.is_ascii_whitespace())
                && !any_holds(&self.prose, at)
        };
        (span.start..span.end).find(is_code).unwrap_or(span.end)
    }
}

/// The name of the innermost reported type around `entry`.
fn name_of_owner<'t>(entry: &ReportedSymbol, reported: &[&ReportedSymbol], text: &'t str) -> Option<&'t str> {
    let owner = reported.iter().rfind(|outer| outer.kind.is_type() && outer.extent.covers(entry.extent))?;
    Some(owner.selection.of(text))
}

/// The name of a reported symbol, spelled as the grammars would spell it.
struct Name<'a> {
    text: &'a str,
    qualifiers: Vec<Box<str>>,
    span: Span,
}

impl<'a> Name<'a> {
    /// Reads the name from a label such as `Add(int)`, `operator +` or `~Cart`. It is `None` for a made-up label.
    fn of(entry: &'a ReportedSymbol, text: &'a str) -> Option<Self> {
        let label = entry.label.split('(').next()?.trim_end();
        if entry.kind == Kind::Operator
            && let Some(keyword) = label.find("operator ")
        {
            return Some(Self::unqualified(&label[keyword..], entry.selection));
        }
        if label.starts_with('~') {
            return Some(Self::unqualified(label, entry.selection));
        }

        // For `namespace A.B`, Roslyn selects `A`, and csharp-ls's label is `B`.
        let start = entry.selection.start as usize;
        let dotted = text.get(start..)?.split(|c| !words::is_word_char(c) && c != '.').next()?;
        if entry.kind.is_namespace()
            && let Some((path, name)) = dotted.rsplit_once('.')
            && !name.is_empty()
            && label.ends_with(name)
        {
            let span = Span::new(start + path.len() + 1, start + dotted.len());
            return Some(Self { text: name, qualifiers: path.split('.').map(Box::from).collect(), span });
        }

        let span = find_label(entry, text)?;
        Some(Self::unqualified(span.of(text), span))
    }

    fn unqualified(text: &'a str, span: Span) -> Self {
        Self { text, qualifiers: Vec::new(), span }
    }
}

/// Finds the label's name in the text. Labels made up by the server, such as `map() callback` or
/// `<function>`, have none.
fn find_label(entry: &ReportedSymbol, text: &str) -> Option<Span> {
    let selected = entry.selection.of(text);
    if is_name(selected) && entry.label.contains(selected) {
        return Some(entry.selection);
    }

    // The selection is not just the name, as when a server selects the whole extent. So the name is taken from the
    // label, without its parameters or type, and is searched for in the selection.
    let bare = entry.label.split(['(', '<', ':']).next()?.trim();
    if !is_name(bare) || entry.label.ends_with("callback") {
        return None;
    }
    let start = entry.selection.start as usize + words::find_whole(selected, bare, &[]).next()?;
    Some(Span::new(start, start + bare.len()))
}

/// Whether `text` can be one name. Some languages allow `$` in a name, as JavaScript does, or `-`, as Bash does.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| words::is_word_char(c) || matches!(c, '$' | '-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Grammar, outline};
    use crate::text::RelPath;

    /// A line of C#, its kind, and then the label and the selected text of Roslyn and of csharp-ls.
    type Row = (&'static str, Kind, [(&'static str, &'static str); 2]);

    const ROWS: [Row; 13] = [
        ("namespace Shop.Core;", Kind::Namespace, [("Shop.Core", "Shop"), ("Core", "Shop.Core")]),
        ("class Repo<T> {", Kind::Class, [("Repo<T>", "Repo"); 2]),
        ("Repo(int n) { }", Kind::Method, [("Repo(int)", "Repo"), ("Repo(int n)", "Repo")]),
        ("~Repo() { }", Kind::Method, [("~Repo()", "Repo"); 2]),
        ("T Get<U>(ref U x) => default;", Kind::Method, [("Get<U>(U) : T", "Get"), ("Get<U>(ref U x)", "Get")]),
        ("(int a, int b) Pair { get; }", Kind::Property, [("Pair : (int a, int b)", "Pair"), ("Pair", "Pair")]),
        ("int this[int i] => i;", Kind::Property, [("this[int] : int", "this"), ("this[int i]", "this")]),
        ("void IFoo.Go() { }", Kind::Method, [("Go() : void", "Go"), ("IFoo.Go()", "Go")]),
        ("void @event() { }", Kind::Method, [("event() : void", "@event"), ("@event()", "event")]),
        ("event Action Moved;", Kind::Event, [("Moved : Action", "Moved"), ("Moved", "Moved")]),
        (
            "public static int operator +(Repo<T> a, int b) => b;",
            Kind::Operator,
            [("operator +(Repo<T>, int) : int", "+"), ("operator +(Repo<T> a, int b)", "+")],
        ),
        (
            "public static implicit operator long(Repo<T> a) => 0;",
            Kind::Operator,
            [("implicit operator long(Repo<T>)", "long"), ("implicit operator long(Repo<T> a)", "long")],
        ),
        ("const int Max = 1; }", Kind::Constant, [("Max : int", "Max"), ("Max", "Max")]),
    ];

    /// The text of `ROWS`, and what a server reports for it. `server` is 0 for Roslyn and 1 for csharp-ls.
    fn sample(server: usize) -> (Source, Vec<ReportedSymbol>) {
        let text: String = ROWS.iter().map(|(line, ..)| format!("// A remark.\n{line}\n")).collect();
        let report = |(line, kind, spellings): &Row| {
            let (label, selected) = spellings[server];
            let start = text.find(line).unwrap();
            // The namespace and the class last to the end of the text. The constant ends before the ` }` on its line.
            let end = if kind.has_members() {
                text.len() - 1
            } else {
                start + line.len() - usize::from(*kind == Kind::Constant) * 2
            };
            let at = start + line.find(selected).unwrap();
            // csharp-ls, which is server 1, begins an extent with the comment above the declaration.
            let extent = Span::new(start - server * "// A remark.\n".len(), end);
            ReportedSymbol { label: label.into(), kind: *kind, extent, selection: Span::new(at, at + selected.len()) }
        };
        let reported = ROWS.iter().map(report).collect();
        (Source::new(text), reported)
    }

    fn damaged_outline(source: &Source) -> Outline {
        let csharp = Grammar::for_path(&RelPath::parse("Repo.cs")).unwrap();
        Outline { damage: vec![Span::new(0, source.text().len())], ..outline(csharp, source) }
    }

    #[test]
    fn no_csharp_spelling_repeats_what_the_grammar_found() {
        for (source, reported) in [0, 1].map(sample) {
            let merged = damaged_outline(&source).merged_with(&reported, &source);
            assert!(merged.is_none(), "{merged:#?}");
        }
    }

    #[test]
    fn what_the_grammar_missed_is_named_as_it_would_have_been() {
        let describe = |outline: &Outline| -> Vec<_> {
            let symbols = outline.symbols.iter();
            symbols
                .map(|symbol| {
                    (symbol.qualifiers.clone(), symbol.name.clone(), symbol.kind, symbol.parent, symbol.lines.0)
                })
                .collect()
        };
        for (source, reported) in [0, 1].map(sample) {
            let own = damaged_outline(&source);
            let merged = Outline { symbols: Vec::new(), ..own.clone() }.merged_with(&reported, &source).unwrap();
            assert_eq!(describe(&merged), describe(&own));
        }
    }
}
