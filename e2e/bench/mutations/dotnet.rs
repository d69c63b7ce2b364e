//! Ways to change what only a whole .NET build judges: Razor's markup, the branches of an `#if`,
//! what generators and analyzers read, and warnings that may be errors.

use fastrand::Rng;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::{find_whole, word_spans};
use symbridge_cache::text::{Replacement, Span, any_holds};

use super::operators::Mutation;
use super::sources::Sources;

/// Most operators apply to few files, so this many are tried.
const FILES_TRIED: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    MisspellMarkup,
    SwapInMarkup,
    DropMarkupLine,
    MisspellInBranch,
    DropBranchLine,
    NegateCondition,
    AddAttribute,
    DropAttribute,
    MisspellAttribute,
    DropPartial,
    AddUnusedField,
}

use Operator::*;
/// Other projects can see what these change.
pub(super) const OF_SURFACE: &[Operator] = &[AddAttribute, DropAttribute];
pub(super) const OF_BODY: &[Operator] = &[
    MisspellMarkup,
    SwapInMarkup,
    DropMarkupLine,
    MisspellInBranch,
    DropBranchLine,
    NegateCondition,
    AddAttribute,
    DropAttribute,
    MisspellAttribute,
    DropPartial,
    AddUnusedField,
];

/// `None` if no file was found that the drawn operator applies to.
pub(super) fn draw(random: &mut Rng, sources: &Sources, operators: &[Operator]) -> Option<Mutation> {
    let operator = *random.choice(operators)?;
    for _ in 0..FILES_TRIED {
        let Some(file) = sources.draw(random) else { continue };
        let document = &sources.documents[file];
        let Some(edit) = edit(random, sources, document, operator) else { continue };
        let mut text = document.source.text().to_owned();
        text.replace_range(edit.span.range(), &edit.text);
        if text != document.source.text() {
            let line = document.source.lines().line_of(edit.span.start) + 1;
            let title = format!("{operator:?} at {}:{line}", document.path);
            return Some(Mutation { title, texts: vec![(file, text)] });
        }
    }
    None
}

fn edit(random: &mut Rng, sources: &Sources, document: &Document, operator: Operator) -> Option<Replacement> {
    let text = document.source.text();
    let symbols = &document.outline.symbols;
    let line_at = |word: Span| document.source.lines().span_of(document.source.lines().line_of(word.start), text);
    let edit = match operator {
        MisspellMarkup => misspelling(random.choice(names_in_markup(document))?),
        SwapInMarkup => Replacement::new(random.choice(names_in_markup(document))?, &*random.choice(symbols)?.name),
        DropMarkupLine => Replacement::new(line_at(random.choice(words_in_markup(document))?)?, ""),
        MisspellInBranch => misspelling(random.choice(words_in_branches(document))?),
        DropBranchLine => Replacement::new(line_at(random.choice(words_in_branches(document))?)?, ""),
        NegateCondition => {
            let conditions: Vec<usize> = text.match_indices("#if ").map(|(at, mark)| at + mark.len()).collect();
            Replacement::insertion(random.choice(conditions)? as u32, "!")
        }
        AddAttribute => {
            // One that the solution has on another declaration of the same kind.
            let lender = &sources.documents[sources.draw(random)?];
            let marked: Vec<_> = lender.outline.symbols.iter().filter(|it| !it.attributes.is_empty()).collect();
            let model = random.choice(marked)?;
            let alike: Vec<_> = symbols.iter().filter(|it| it.kind == model.kind && it.attributes.is_empty()).collect();
            let attribute = random.choice(&model.attributes)?.of(lender.source.text());
            Replacement::insertion(random.choice(alike)?.extent.start, format!("{attribute} "))
        }
        DropAttribute => Replacement::new(random.choice(attributes(document))?, ""),
        MisspellAttribute => {
            // The last word is an argument, if there is any. A generator may read it.
            let attribute = random.choice(attributes(document))?;
            let word = word_spans(attribute.of(text)).last()?;
            Replacement::insertion(attribute.start + word.end, "x")
        }
        DropPartial => {
            let symbol = random.choice(symbols).filter(|it| it.is_partial)?;
            let start = symbol.extent.start as usize + find_whole(symbol.extent.of(text), "partial", &[]).next()?;
            Replacement::new(Span::new(start, start + "partial".len()), "")
        }
        AddUnusedField => {
            let field = random.choice(symbols).filter(|it| it.kind == Kind::Field)?;
            Replacement::insertion(field.statement.unwrap_or(field.extent).end, " private int spare;")
        }
    };
    Some(edit)
}

fn misspelling(word: Span) -> Replacement {
    Replacement::insertion(word.end, "x")
}

fn attributes(document: &Document) -> Vec<Span> {
    document.outline.symbols.iter().flat_map(|symbol| symbol.attributes.iter().copied()).collect()
}

/// The words of a Razor file outside its members and comments.
fn words_in_markup(document: &Document) -> Vec<Span> {
    if document.grammar.can_parse() {
        return Vec::new();
    }
    let outline = &document.outline;
    let is_markup = |word: &Span| outline.enclosing(word.start).is_none() && !any_holds(&outline.prose, word.start);
    word_spans(document.source.text()).filter(is_markup).collect()
}

/// Those of them that are likely to be C#: `@name`, `.Name`, `(name)` and `="name"`.
fn names_in_markup(document: &Document) -> Vec<Span> {
    let text = document.source.text();
    let mut words = words_in_markup(document);
    words.retain(|word| ["@", ".", "(", "=\""].iter().any(|mark| text[..word.start as usize].ends_with(mark)));
    words
}

/// The words of the code between each `#if` and its `#endif`, in all branches.
fn words_in_branches(document: &Document) -> Vec<Span> {
    let mut words = Vec::new();
    let mut depth = 0_usize;
    let mut line_start = 0;
    for line in document.source.text().split_inclusive('\n') {
        let code = line.trim_start();
        if code.starts_with("#if") {
            depth += 1;
        } else if code.starts_with("#endif") {
            depth = depth.saturating_sub(1);
        } else if depth > 0 && !code.starts_with('#') {
            words.extend(word_spans(line).map(|it| Span { start: line_start + it.start, end: line_start + it.end }));
        }
        line_start += line.len() as u32;
    }
    words.retain(|word| !any_holds(&document.outline.prose, word.start));
    words
}
