//! Outlines each file in `samples/` and compares the result with its snapshot.
//!
//! A sample has the word `needle` in code, comments and strings. Only those in code may be listed.

mod facts;

use std::fmt::Write;
use std::path::Path;

use crate::syntax::{Grammar, Outline, Skip, Symbol, outline};
use crate::text::{RelPath, Source};

fn grammar(name: &str) -> Grammar {
    Grammar::for_path(&RelPath::parse(name)).expect("a known extension")
}

fn samples() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/languages/samples");
    let read = |entry: std::fs::DirEntry| {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        (entry.file_name().into_string().unwrap(), text.replace("\r\n", "\n"))
    };
    folder.read_dir().unwrap().map(|entry| read(entry.unwrap())).collect()
}

fn describe(grammar: Grammar, text: &str) -> String {
    let source = Source::new(text.to_owned());
    let outline = outline(grammar, &source);
    let mut shown = String::new();
    for id in 0..outline.symbols.len() {
        describe_symbol(&outline, id, text, &mut shown).unwrap();
    }
    let lines = |spans: &[crate::text::Span]| -> Vec<u32> {
        spans.iter().map(|span| source.lines().line_of(span.start) + 1).collect()
    };
    writeln!(shown, "needle in code: {:?}", lines(&outline.occurrences(grammar, text, "needle"))).unwrap();
    let imports: Vec<_> = outline.imports.iter().map(|import| import.span).collect();
    writeln!(shown, "imports: {:?}", lines(&imports)).unwrap();
    writeln!(shown, "damage: {:?}", lines(&outline.misread())).unwrap();
    shown
}

fn describe_symbol(outline: &Outline, id: usize, text: &str, out: &mut String) -> std::fmt::Result {
    let symbol = &outline.symbols[id];
    let indent = "  ".repeat(outline.ancestors(id).count());
    let (first, last) = symbol.lines;
    write!(out, "{indent}{first}-{last} {} {} ", symbol.visibility.name(), symbol.kind.name())?;
    for qualifier in &symbol.qualifiers {
        write!(out, "{qualifier}/")?;
    }
    write!(out, "{}", symbol.name)?;
    if let Some(number) = symbol.overload {
        write!(out, "[{number}]")?;
    }
    if let Some(types) = &symbol.parameters {
        write!(out, "({})", types.join(", "))?;
    }
    write!(out, " `{}`", symbol.signature)?;
    if !symbol.bases.is_empty() {
        write!(out, " bases={:?}", symbol.bases)?;
    }
    for attribute in &symbol.attributes {
        write!(out, " attribute={:?}", attribute.of(text))?;
    }
    if let Some(doc) = symbol.doc {
        write!(out, " doc={:?}", doc.of(text).split_whitespace().collect::<Vec<_>>().join(" "))?;
    }
    if symbol.is_partial {
        write!(out, " partial")?;
    }
    describe_facts(symbol, out)?;
    writeln!(out)
}

/// Writes a symbol's modifiers, arity and written type, as in ` is=[static] takes=1..2 type=int`.
fn describe_facts(symbol: &Symbol, out: &mut String) -> std::fmt::Result {
    if !symbol.modifiers.is_empty() {
        write!(out, " is=[{:?}]", symbol.modifiers)?;
    }
    match symbol.arity {
        Some(arity) if arity.is_variadic() => write!(out, " takes={}..", arity.least)?,
        Some(arity) if arity.least == arity.most => write!(out, " takes={}", arity.least)?,
        Some(arity) => write!(out, " takes={}..{}", arity.least, arity.most)?,
        None => {}
    }
    if let Some(written) = &symbol.written_type {
        write!(out, " type={written}")?;
    }
    Ok(())
}

#[test]
fn samples_match_their_snapshots() {
    for (name, text) in samples() {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name.as_str(), describe(grammar(&name), &text));
        });
    }
}

#[test]
fn every_grammar_has_a_sample() {
    let sampled: Vec<_> = samples().iter().map(|(name, _)| grammar(name)).collect();
    let missing: Vec<_> = Grammar::all()
        .filter(|grammar| grammar.has_outline() && !sampled.contains(grammar))
        .map(Grammar::name)
        .collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn line_ends_do_not_change_an_outline() {
    let shape = |name: &str, text: String| -> Vec<_> {
        let symbols = outline(grammar(name), &Source::new(text)).symbols;
        symbols.into_iter().map(|symbol| (symbol.name, symbol.lines, symbol.signature, symbol.doc.is_some())).collect()
    };
    for (name, text) in samples() {
        for ending in ["\r\n", "\r"] {
            assert_eq!(shape(&name, text.replace('\n', ending)), shape(&name, text.clone()), "{name} with {ending:?}");
        }
    }
}

#[test]
fn half_written_files_give_spans_that_fit() {
    for (name, text) in samples() {
        for cut in (0..text.len()).step_by(41).filter(|&cut| text.is_char_boundary(cut)) {
            for part in [&text[..cut], &text[cut..]] {
                let outline = outline(grammar(&name), &Source::new(part.to_owned()));
                assert!(
                    outline.symbols.iter().all(|symbol| part.get(symbol.extent.range()).is_some()),
                    "{name} cut at {cut}"
                );
                assert!(outline.prose.is_sorted_by(|a, b| a.end <= b.start), "{name} cut at {cut}");
            }
        }
    }
}

#[test]
fn kotlin_that_ends_inside_an_annotation_is_outlined() {
    for text in ["class A\n@Inject", "class A {\n  val b = 1\n  @Named(\"c\", d", "class A { val b = \"c@d"] {
        let outline = outline(grammar("a.kt"), &Source::new(text.to_owned()));
        assert_eq!(outline.skip, None);
        let extents = outline.symbols.iter().map(|symbol| symbol.extent);
        assert!(extents.chain(outline.prose).chain(outline.damage).all(|span| text.get(span.range()).is_some()));
    }
}

#[test]
fn pathological_nesting_is_skipped() {
    let skip = |name, text: String| outline(grammar(name), &Source::new(text)).skip;
    assert_eq!(skip("a.cs", "class A {".repeat(500) + &"}".repeat(500)), Some(Skip::TooDeep));
    assert_eq!(skip("a.js", "[".repeat(50_000) + &"]".repeat(50_000)), Some(Skip::TooDeep));
}
