//! Ways to change code. None knows whether the result compiles.

use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_cache::text::words::{find_whole, word_spans};
use symbridge_cache::text::{RelPath, Span, any_holds};

use super::sources::Sources;
use super::{Language, dotnet};

pub(super) struct Mutation {
    pub(super) title: String,
    /// By their place among the documents, with the symbol's own file first.
    pub(super) texts: Vec<(usize, String)>,
}

impl Mutation {
    /// Returns the edits with which `apply_edits` makes it.
    pub(super) fn edits(&self, documents: &[Document]) -> Vec<Value> {
        let mut edits = Vec::new();
        for (file, text) in &self.texts {
            let path = documents[*file].path.as_str();
            let hash = documents[*file].source.hash().short();
            edits.push(json!({ "op": "create_file", "relative_path": path, "content": text, "expected_hash": hash }));
        }
        edits
    }
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Hide,
    /// In its own project only.
    Rename,
    Delete,
    AddParameter,
    AddAbstractMember,
    DropBases,
    Retype,
    Misspell,
    DropLine,
    Comment,
    ChangeNumber,
}

use Operator::*;
const OF_SURFACE: [Operator; 7] = [Hide, Rename, Delete, AddParameter, AddAbstractMember, DropBases, Retype];
const OF_BODY: [Operator; 5] = [Retype, Misspell, DropLine, Comment, ChangeNumber];

/// `None` if the drawn operator does not apply to the drawn symbol.
pub(super) fn draw(
    random: &mut Rng,
    sources: &Sources,
    language: Language,
    is_for_elsewhere: bool,
    unit_of: &dyn Fn(&RelPath) -> RelPath,
) -> Option<Mutation> {
    if language == Language::Csharp {
        // These nearly always apply. The others seldom do when they are to break another project.
        let (operators, odds) = if is_for_elsewhere { (dotnet::OF_SURFACE, 60) } else { (dotnet::OF_BODY, 3) };
        if random.usize(..odds) == 0 {
            return dotnet::draw(random, sources, operators);
        }
    }
    let documents = &sources.documents;
    let file = sources.draw(random)?;
    let (document, text) = (&documents[file], documents[file].source.text());
    let symbol = random.choice(&document.outline.symbols).filter(|it| !it.kind.is_namespace())?;
    let operator = *random.choice(if is_for_elsewhere { &OF_SURFACE[..] } else { &OF_BODY[..] })?;
    let (own, title) = (unit_of(&document.path), format!("{operator:?} {} in {}", symbol.name, document.path));
    let is_named_elsewhere = || {
        let holds = |it: &&Document| find_whole(it.source.text(), &symbol.name, &[]).next().is_some();
        matches!(symbol.kind, Kind::Operator) || documents.iter().filter(holds).any(|it| unit_of(&it.path) != own)
    };
    if is_for_elsewhere && (symbol.visibility == Visibility::Private || !is_named_elsewhere()) {
        return None;
    }
    if let Rename = operator {
        let renamed = |(at, document): (usize, &Document)| {
            let mut text = document.source.text().to_owned();
            let places = document.outline.occurrences(document.grammar, &text, &symbol.name);
            places.iter().rev().for_each(|place| text.insert(place.end as usize, '2'));
            (!places.is_empty() && unit_of(&document.path) == own).then_some((at, text))
        };
        let texts: Vec<_> = documents.iter().enumerate().filter_map(renamed).collect();
        return (!texts.is_empty()).then_some(Mutation { title, texts });
    }
    let (span, new) = edit(random, document, symbol, operator, language)?;
    let mutated = [text.get(..span.start as usize)?, &new, text.get(span.end as usize..)?].concat();
    (mutated != text).then(|| Mutation { title, texts: vec![(file, mutated)] })
}

fn edit(
    random: &mut Rng,
    document: &Document,
    symbol: &Symbol,
    operator: Operator,
    language: Language,
) -> Option<(Span, String)> {
    let (text, extent) = (document.source.text(), symbol.extent);
    let shifted = |span: Span| Span { start: extent.start + span.start, end: extent.start + span.end };
    let words: Vec<Span> =
        word_spans(extent.of(text)).map(shifted).filter(|it| !any_holds(&document.outline.prose, it.start)).collect();
    let after_name = |mark: char| {
        Some(symbol.name_span.end as usize + Span { start: symbol.name_span.end, ..extent }.of(text).find(mark)?)
    };
    // The texts are in the order of `Language`: C#, TypeScript, Python, Go and Rust.
    let by_language = |texts: [&str; 5]| texts[language as usize].to_owned();
    let at = |offset: usize| Span::new(offset, offset);
    Some(match operator {
        Hide => {
            let modifier = words
                .iter()
                .find(|it| ["public", "export", "pub"].contains(&it.of(text)) && it.start < symbol.name_span.start)?;
            (*modifier, by_language(["internal", "", "", "", ""]))
        }
        Delete => (extent, by_language(["", "", "pass", "", ""])),
        AddParameter => {
            let end = after_name(')').filter(|_| symbol.parameters.is_some())?;
            let comma = if text[..end].trim_end().ends_with(['(', ',']) { "" } else { ", " };
            (
                at(end),
                comma.to_owned() + &by_language(["int extra", "extra: number", "extra: int", "extra int", "extra: u8"]),
            )
        }
        AddAbstractMember => (
            at(after_name('{').filter(|_| symbol.kind == Kind::Interface)? + 1),
            by_language([" void Extra();", " extra(): void;", "", "\nExtra()\n", " fn extra();"]),
        ),
        DropBases => {
            let last = symbol.bases.last().filter(|_| symbol.kind.is_type())?;
            let end = symbol.name_span.end as usize + text[symbol.name_span.end as usize..].find(&**last)? + last.len();
            match language {
                Language::Csharp => (Span::new(after_name(':')?, end), String::new()),
                Language::Typescript => (Span::new(after_name(' ')?, end), String::new()),
                Language::Python => (Span::new(after_name('(')? + 1, end), String::new()),
                Language::Go | Language::Rust => return None,
            }
        }
        Retype => {
            let other = |word: &Span| match word.of(text) {
                "int" | "decimal" | "bool" | "number" | "boolean" | "usize" => {
                    Some((*word, by_language(["string", "string", "str", "string", "String"])))
                }
                "string" | "str" | "String" => Some((*word, by_language(["int", "number", "int", "int", "usize"]))),
                _ => None,
            };
            random.choice(words.iter().filter_map(other).collect::<Vec<_>>())?
        }
        Misspell => (at(random.choice(&words)?.end as usize), "x".into()),
        DropLine => {
            (document.source.lines().span_of(random.u32(symbol.lines.0 - 1..symbol.lines.1), text)?, String::new())
        }
        Comment => {
            let comment = if language == Language::Python { "# a\n# b\n" } else { "// a\n// b\n" };
            (at(document.source.lines().start_of(symbol.lines.0 - 1)? as usize), comment.to_owned())
        }
        ChangeNumber => {
            let numbers: Vec<&Span> = words.iter().filter(|it| it.of(text).parse::<u32>().is_ok()).collect();
            (*random.choice(numbers)?, random.u32(0..100).to_string())
        }
        Rename => return None,
    })
}
