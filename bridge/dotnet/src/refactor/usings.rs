//! The `using` directives that new or moved code needs.
//!
//! All that it might need are added, and those that the compiler then calls needless are taken out.

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, declarations};
use symbridge_servers::catalog::Channel;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent, Severity};
use symbridge_workspace::{Query, RequestError};

use super::LANGUAGE;
use super::code::{Code, is_code};
use super::conditionals::{Conditional, keyword};
use super::names::namespace_at;

const NEEDLESS: [&str; 2] = ["CS8019", "IDE0005"];

/// For each file, the directives that may be taken out.
pub(super) type OnTrial = Vec<(RelPath, Vec<String>)>;

pub(super) fn of_namespace(namespace: &str) -> String {
    format!("using {namespace};")
}

/// Every directive of the file, on one line.
pub(super) fn all(document: &Document) -> Vec<(Span, String)> {
    let written = |span: &Span| span.of(document.source.text()).split_whitespace().collect::<Vec<_>>().join(" ");
    document.outline.imports.iter().map(|import| (import.span, written(&import.span))).collect()
}

pub(super) fn is_global(directive: &str) -> bool {
    directive.starts_with("global ")
}

fn placed_for(code: &Code, offset: u32) -> Vec<(Span, String)> {
    let (conditions, namespace) = (code.conditions(offset), namespace_at(&code.document, offset));
    let applies = |(span, text): &(Span, String)| {
        !is_global(text)
            && span.start < offset
            && code.conditions_beyond(span.start, &conditions).is_empty()
            && namespace.starts_with(&namespace_at(&code.document, span.start))
    };
    all(&code.document).into_iter().filter(applies).collect()
}

/// The file's own directives that hold wherever the code at `offset` is compiled.
pub(super) fn in_force(code: &Code, offset: u32) -> Vec<String> {
    placed_for(code, offset).into_iter().map(|(_, text)| text).collect()
}

/// Global ones, namespaces, static ones, aliases.
pub(super) fn order(directive: &str, is_system_first: bool) -> (bool, u8, bool, Vec<String>) {
    let rest = directive.trim_start_matches("global ").trim_start_matches("using ");
    let kind = if rest.contains('=') { 2 } else { u8::from(rest.starts_with("static ")) };
    let name = rest.trim_start_matches("static ").split([';', '=']).next().unwrap_or_default().trim();
    let is_early = is_system_first && kind < 2 && name.split('.').next() == Some("System");
    (!is_global(directive), kind, !is_early, name.split('.').map(str::to_lowercase).collect())
}

/// Adds those of `wanted` that the code at `offset` lacks, and returns them. Blocks.
pub(super) fn add(draft: &mut Draft, path: &RelPath, offset: u32, wanted: &[String]) -> Result<Vec<String>> {
    let code = Code::of(draft.document(path)?)?;
    let (present, anywhere) = (placed_for(&code, offset), all(&code.document));
    let mut missing: Vec<String> =
        wanted.iter().filter(|it| anywhere.iter().all(|(_, has)| has != *it)).cloned().collect();
    missing.sort_by_key(|it| order(it, true));
    missing.dedup();
    let mut edits = super::splices::Splices::default();
    for directive in &missing {
        match present.iter().rfind(|(_, it)| order(it, true) < order(directive, true)) {
            Some((span, _)) => {
                let is_alone = Span { start: span.end, end: code.line(span.end).end }.of(code.source()).trim_start();
                let end = if is_alone.starts_with("//") { code.line(span.end).end } else { span.end };
                edits.insert(end, format!("\n{}{directive}", code.indentation(span.start)));
            }
            None => {
                let start = present.first().map_or_else(|| start_of_code(&code), |(span, _)| span.start);
                let gap = if present.is_empty() && missing.last() == Some(directive) { "\n" } else { "" };
                edits.insert(start, format!("{directive}\n{gap}{}", code.indentation(start)));
            }
        }
    }
    draft.replace(path, &edits.0).map(|()| missing)
}

/// Below the file's heading, and above whatever may not precede a `using`.
fn start_of_code(code: &Code) -> u32 {
    let mut items = code.root().items().into_iter().filter(is_code);
    let first = items.find(|it| !matches!(it.kind(), "extern_alias_directive" | "using_directive"));
    let start = first.map_or(code.source().len() as u32, |it| it.span().start);
    let declared = code.document.outline.symbols.first().filter(|it| it.extent.start <= start);
    declared.map_or(start, |it| if it.kind.is_namespace() { it.extent.start } else { code.with_comments(0).start })
}

/// Each `#if` above `offset` that only chooses directives, whole.
pub(super) fn choices(code: &Code, offset: u32) -> Vec<String> {
    let is_choice = |span: &Span| {
        let mut lines = span.of(code.source()).lines().map(str::trim).filter(|it| !it.is_empty());
        let is_import = |line: &str| line.starts_with("using ") && line.ends_with(';');
        code.document.outline.imports.iter().any(|import| span.covers(import.span))
            && lines.all(|it| is_import(it) || matches!(keyword(it), "if" | "elif" | "else" | "endif"))
    };
    let mut spans: Vec<Span> = Conditional::all(code.source()).iter().map(Conditional::span).collect();
    spans.retain(|it| it.end <= offset && is_choice(it));
    spans.dedup_by(|inner, outer| outer.covers(*inner));
    spans.into_iter().map(|it| it.of(code.source()).to_owned()).collect()
}

/// Adds those of `choices` that are new to `path`, if it does not compile without. They cannot be pruned, since the
/// compiler knows only one branch of each.
pub(super) async fn add_choices(
    query: &Query,
    mut draft: Draft,
    path: &RelPath,
    choices: Vec<String>,
) -> Result<Draft> {
    let document = draft.document(path)?;
    let present = all(&document);
    let is_new = |choice: &&String| choice.lines().all(|line| present.iter().all(|(_, it)| it != line.trim()));
    let text: String = choices.iter().filter(is_new).flat_map(|it| [it, "\n"]).collect();
    if text.is_empty() {
        return Ok(draft);
    }
    let (tried, documents) = (&draft, std::slice::from_ref(&document));
    let ask = |trial: ExclusiveLease| async move {
        tried.clone().open_in(&trial)?;
        Ok(needless(query, &trial, documents).await?.iter().all(Result::is_ok))
    };
    if query.with_trial(LANGUAGE, ask).await?? {
        return Ok(draft);
    }
    let path = path.clone();
    let add = move |_: &Query| {
        let code = Code::of(document)?;
        let start = start_of_code(&code);
        let edit = match placed_for(&code, start).last() {
            Some((span, _)) => Replacement::insertion(code.line(span.end).end, format!("\n{}", text.trim_end())),
            None => Replacement::insertion(start, text + "\n"),
        };
        draft.replace(&path, &[edit]).map(|()| draft)
    };
    query.blocking(add).await
}

/// Takes out those of `on_trial` that the compiler does not need.
pub(super) async fn prune(query: &Query, draft: Draft, mut on_trial: OnTrial) -> Result<Draft> {
    on_trial.retain(|(_, directives)| !directives.is_empty());
    if on_trial.is_empty() {
        return Ok(draft);
    }
    let (draft, on_trial) = (&draft, &on_trial);
    let ask = |trial: ExclusiveLease| async move {
        let mut draft = draft.clone();
        draft.open_in(&trial)?;
        let documents = on_trial.iter().map(|(path, _)| draft.document(path)).collect::<Result<Vec<_>>>()?;
        for ((path, directives), found) in on_trial.iter().zip(needless(query, &trial, &documents).await?) {
            let (found, mut spare) = (found.unwrap_or_default(), all(&draft.document(path)?));
            spare.retain(|(span, text)| directives.contains(text) && is_reported(*span, &found));
            remove(&mut draft, path, spare.into_iter().map(|(span, _)| span).collect())?;
        }
        Ok(draft)
    };
    query.with_trial(LANGUAGE, ask).await?
}

/// For each file, the reports of needless directives, or a phrase for why they cannot be trusted.
pub(super) async fn needless(
    query: &Query,
    trial: &ExclusiveLease,
    documents: &[Document],
) -> Result<Vec<Result<Vec<Diagnostic>, &'static str>>, RequestError> {
    // Some servers pass on the compiler's hidden diagnostic; the others have an analyzer for it.
    let has_hidden_ones = trial.holds_whole_solution() || trial.diagnostics().by == Channel::Codecheck;
    let extent = if has_hidden_ones { Extent::Compiler } else { Extent::WithAnalyzers };
    let sift = |all: Vec<Diagnostic>| {
        let (found, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| NEEDLESS.contains(&&*it.code));
        // A name that does not resolve uses no directive, although it needs one.
        let is_broken = rest.iter().any(|it| it.severity == Severity::Error && it.code.starts_with("CS"));
        if is_broken { Err("in error") } else { Ok(found) }
    };
    Ok(query.in_time(trial.diagnose(documents, extent)).await?.into_iter().map(|it| it.and_then(sift)).collect())
}

pub(super) fn is_reported(directive: Span, found: &[Diagnostic]) -> bool {
    found.iter().any(|it| it.span.start < directive.end && directive.start < it.span.end)
}

/// `spans` are in order. Blocks.
pub(super) fn remove(draft: &mut Draft, path: &RelPath, spans: Vec<Span>) -> Result<()> {
    let document = draft.document(path)?;
    let mut runs: Vec<Span> = Vec::new();
    for span in spans {
        match runs.last_mut() {
            Some(run) if (Span { start: run.end, end: span.start }).of(document.source.text()).trim().is_empty() => {
                run.end = span.end;
            }
            _ => runs.push(span),
        }
    }
    let edits = runs.into_iter().map(|run| declarations::delete_span(&document, run)).collect::<Result<Vec<_>>>()?;
    draft.replace(path, &edits)
}

#[test]
fn code_starts_below_a_heading_in_a_region() {
    let text = "#region Terms\n// Ours\n#endregion\nusing A;\n#if X\nusing B;\n#endif\nnamespace N { }\n";
    assert_eq!(&text[start_of_code(&super::code::parsed(text)) as usize..], "namespace N { }\n");
}
