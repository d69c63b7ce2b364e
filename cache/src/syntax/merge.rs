//! Adds to an outline what a language server saw and the grammar missed.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::outliner::one_line;
use super::{Kind, Outline, Symbol};
use crate::text::{Source, Span, any_holds, words};

/// One entry of a language server's `documentSymbol` answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedSymbol {
    /// As the server spells it, which may include a parameter list or a type.
    pub label: String,
    pub kind: Kind,
    pub extent: Span,
    /// Where the name is; some servers give the whole extent.
    pub selection: Span,
}

impl Outline {
    /// This outline plus the reported declarations that it lacks; `None` if it lacks none.
    ///
    /// Servers also report locals, imports, callbacks and repeated assignments. Those stay out, so
    /// that no name path changes its meaning once a server has run.
    pub(crate) fn merged_with(&self, reported: &[ReportedSymbol], source: &Source) -> Option<Outline> {
        let mut reported: Vec<_> = reported.iter().collect();
        reported.sort_by_key(|it| (it.extent.start, std::cmp::Reverse(it.extent.end)));
        let known: FxHashSet<&str> = self.symbols.iter().map(|symbol| &*symbol.name).collect();
        let mut additions = Vec::new();
        let mut body = Span::default();
        for &entry in &reported {
            if body.covers(entry.extent) {
                continue;
            }
            if !entry.kind.has_members() {
                body = entry.extent;
            }
            if let Some(mut symbol) = self.missed(entry, &known, source.text()) {
                // Roslyn reports constructors as methods.
                let owner = || reported.iter().rfind(|it| it.kind.is_type() && it.extent.covers(entry.extent));
                if symbol.kind == Kind::Method
                    && owner().is_some_and(|it| it.selection.of(source.text()) == &*symbol.name)
                {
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

    fn missed(&self, entry: &ReportedSymbol, known: &FxHashSet<&str>, text: &str) -> Option<Symbol> {
        let Name { name, qualifiers, span: name_span } = name(entry, text)?;
        let at = name_span.start;
        // Servers and grammars take different tokens of an operator for its name.
        let is_known_operator = self.enclosing(at).is_some_and(|id| self.symbols[id].kind == Kind::Operator);
        if is_known_operator
            || self.declared_at(at).is_some()
            || any_holds(&self.imports, at)
            || any_holds(&self.prose, at)
        {
            return None;
        }
        let overlaps = |damage: &Span| damage.start <= entry.extent.end && entry.extent.start <= damage.end;
        if !self.damage.iter().any(overlaps) {
            let is_local = self.enclosing(at).is_some_and(|outer| !self.symbols[outer].kind.has_members());
            // Without a grammar nothing is known, so overloads are all kept.
            if is_local || known.contains(name) || self.would_adopt_symbols(entry.extent) {
                return None;
            }
        }
        let extent =
            Span { start: self.first_code(entry.extent.start, at, text), end: entry.extent.end.max(name_span.end) };
        // Attributes may stand above the line that has the name.
        let line_start = text.get(..at as usize)?.rfind(['\n', '\r']).map_or(0, |end| end as u32 + 1);
        let from_name_line = Span { start: extent.start.max(line_start), ..extent };
        let header = from_name_line.of(text).split(['\n', '\r', '{']).next().unwrap_or_default();
        Some(Symbol {
            signature: one_line(header).into(),
            qualifiers,
            ..Symbol::new(name, entry.kind, extent, name_span)
        })
    }

    /// csharp-ls begins a range with the comments and blank lines above the declaration.
    fn first_code(&self, start: u32, name_start: u32, text: &str) -> u32 {
        let is_code = |&at: &u32| !text.as_bytes()[at as usize].is_ascii_whitespace() && !any_holds(&self.prose, at);
        (start..name_start).find(is_code).unwrap_or(name_start)
    }

    fn would_adopt_symbols(&self, extent: Span) -> bool {
        let next = self.symbols.partition_point(|symbol| symbol.extent.start < extent.start);
        self.symbols.get(next).is_some_and(|symbol| extent.covers(symbol.extent))
    }
}

/// A name as the grammars spell it.
struct Name<'a> {
    name: &'a str,
    qualifiers: Vec<Box<str>>,
    span: Span,
}

fn name<'a>(entry: &'a ReportedSymbol, text: &'a str) -> Option<Name<'a>> {
    let head = entry.label.split('(').next()?.trim_end();
    let operator = head.find("operator ").filter(|_| entry.kind == Kind::Operator).map(|at| &head[at..]);
    if let Some(name) = operator.or(head.starts_with('~').then_some(head)) {
        return Some(Name { name, qualifiers: Vec::new(), span: entry.selection });
    }
    // For `namespace A.B`, Roslyn selects `A`, and csharp-ls's label is `B`.
    let start = entry.selection.start as usize;
    let dotted = text.get(start..)?.split(|c| !words::is_word_char(c) && c != '.').next()?;
    if entry.kind.is_namespace()
        && let Some((path, name)) = dotted.rsplit_once('.').filter(|(_, name)| !name.is_empty() && head.ends_with(name))
    {
        let span = Span::new(start + path.len() + 1, start + dotted.len());
        return Some(Name { name, qualifiers: path.split('.').map(Box::from).collect(), span });
    }
    let span = name_span(entry, text)?;
    Some(Name { name: span.of(text), qualifiers: Vec::new(), span })
}

/// Finds the label's name in the text. Labels made up by the server, such as `map() callback` or
/// `<function>`, have none.
fn name_span(entry: &ReportedSymbol, text: &str) -> Option<Span> {
    let joins = |c: char| words::is_word_char(c) || c == '$';
    let selected = entry.selection.of(text);
    if !selected.is_empty() && selected.chars().all(|c| joins(c) || c == '-') && entry.label.contains(selected) {
        return Some(entry.selection);
    }
    let bare = entry.label.split(['(', '<', ':']).next()?.trim();
    if bare.is_empty() || !bare.chars().all(|c| joins(c) || c == '-') || entry.label.ends_with("callback") {
        return None;
    }
    let start = entry.selection.start as usize + words::find_whole(selected, bare, &[]).next()?;
    Some(Span::new(start, start + bare.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Grammar, outline};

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

    fn sample(server: usize) -> (Source, Vec<ReportedSymbol>) {
        let text: String = ROWS.iter().map(|(line, ..)| format!("// A remark.\n{line}\n")).collect();
        let report = |(line, kind, spellings): &Row| {
            let ((label, selected), start) = (spellings[server], text.find(line).unwrap());
            let end = if kind.has_members() {
                text.len() - 1
            } else {
                start + line.len() - usize::from(*kind == Kind::Constant) * 2
            };
            let at = start + line.find(selected).unwrap();
            let extent = Span::new(start - server * "// A remark.\n".len(), end);
            ReportedSymbol { label: label.into(), kind: *kind, extent, selection: Span::new(at, at + selected.len()) }
        };
        let reported = ROWS.iter().map(report).collect();
        (Source::new(text), reported)
    }

    fn damaged_outline(source: &Source) -> Outline {
        let csharp = Grammar::all().find(|it| it.can_parse() && it.language_name() == "csharp").unwrap();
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
            symbols.map(|it| (it.qualifiers.clone(), it.name.clone(), it.kind, it.parent, it.lines.0)).collect()
        };
        for (source, reported) in [0, 1].map(sample) {
            let own = damaged_outline(&source);
            let merged = Outline { symbols: Vec::new(), ..own.clone() }.merged_with(&reported, &source).unwrap();
            assert_eq!(describe(&merged), describe(&own));
        }
    }
}
