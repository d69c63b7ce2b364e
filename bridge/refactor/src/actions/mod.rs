//! This module lists the code actions that a server offers for some lines, and plans one of them. For Python it adds
//! some of its own.

mod python;

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax;
use symbridge_cache::text::words::{word_spans, words};
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::{Draft, Note, rename};
use symbridge_servers::{Action, ExclusiveLease, Extent};
use symbridge_workspace::{Query, RequestError};

use crate::tidy::restore_spaces;

/// Many actions are offered only on a name. So the names of a single line are asked about too, up to this many.
const MAX_NAMES_ASKED: usize = 12;

/// What an agent has asked for.
pub struct Request {
    pub path: RelPath,
    /// The first and the last line, counted from 1.
    pub line: u32,
    pub end_line: Option<u32>,
    /// The action to take. Without one, they are listed.
    pub title: Option<String>,
    /// What to call the function, variable or type that the action makes.
    pub new_name: Option<String>,
}

pub async fn plan(query: &Query, request: &Request) -> Result<Draft> {
    let document = query.workspace.read(&request.path)?;
    let spans = spans_to_ask(&document, request)?;
    let Some(language) = query.workspace.language_of(&request.path) else {
        return Err(
            Code::InvalidArgument.error(format!("no language server reads {}. Name a source file", request.path))
        );
    };
    let mut draft =
        query.with_exclusive_lease(&language, |lease| take(query, lease, &document, &spans, request)).await??;
    restore_spaces(&mut draft, &document, spans[0])?;
    if let Some(new_name) = &request.new_name
        && !draft.changed().is_empty()
    {
        rename_invented(&mut draft, &document, new_name)?;
    }
    Ok(draft)
}

/// Returns the code of the lines, and then the place of each name if there is only one line.
fn spans_to_ask(document: &Document, request: &Request) -> Result<Vec<Span>> {
    let text = document.source.text();
    let count = document.outline.line_count;
    let last_line = request.end_line.unwrap_or(request.line);
    let span_of = |line: u32| document.source.lines().span_of(line.checked_sub(1)?, text);
    let (Some(first), Some(last), true) =
        (span_of(request.line), span_of(last_line), request.line <= last_line && last_line <= count)
    else {
        let problem = format!("{} has no lines {} to {last_line}", document.path, request.line);
        return Err(Code::InvalidArgument.error(format!("{problem}. Give line and end_line from 1 to {count}")));
    };
    let lines = Span { start: first.start, end: last.end };
    let start = lines.end - lines.of(text).trim_start().len() as u32;
    let code = Span { start, end: start + lines.of(text).trim().len() as u32 };

    let mut spans = vec![code];
    if request.line == last_line {
        // The value in `total = a + b;` or `return a + b;` is what one would select to extract a variable.
        let statement = code.of(text).trim_end_matches(';');
        let value = statement.strip_prefix("return ").or(statement.split_once("= ").map(|(_, value)| value));
        spans.extend(
            value.map(|value| {
                Span::new(start as usize + statement.len() - value.len(), start as usize + statement.len())
            }),
        );

        let names = word_spans(code.of(text)).map(|word| code.start + word.start);
        let in_code = names.filter(|&offset| !any_holds(&document.outline.prose, offset));
        spans.extend(in_code.take(MAX_NAMES_ASKED).map(|offset| Span { start: offset, end: offset }));
    }
    Ok(spans)
}

async fn take(
    query: &Query,
    lease: ExclusiveLease,
    document: &Document,
    spans: &[Span],
    request: &Request,
) -> Result<Draft, RequestError> {
    // A server offers a fix, such as adding an import, only for a diagnostic that it is shown.
    let findings = query.in_time(lease.diagnose(std::slice::from_ref(document), Extent::Compiler)).await?;
    let diagnostics = findings.into_iter().flatten().flatten().collect::<Vec<_>>();

    let faulty: Vec<Span> = diagnostics.iter().map(|diagnostic| diagnostic.span).collect();
    let file = document.clone();
    let code = spans[0];
    let own_offers = query.blocking(move |query| Ok(python::offers(query, file, code, &faulty))).await?;
    if let Some(offer) = own_offers.iter().find(|offer| is_named(&offer.title, request)) {
        return offer.take(query, &lease, document).await;
    }

    let mut titles: Vec<String> = Vec::new();
    for offer in own_offers.iter().filter(|offer| offer.is_safe()) {
        if !titles.contains(&offer.title) {
            titles.push(offer.title.clone());
        }
    }
    let mut partial_matches: Vec<Span> = Vec::new();
    for &span in spans {
        for action in query.in_time(lease.actions(document, span, &diagnostics)).await? {
            if is_named(&action.title, request) {
                return apply(query, &lease, &action).await;
            }
            if !titles.contains(&action.title) {
                if is_partly_named(&action.title, request) {
                    partial_matches.push(span);
                }
                titles.push(action.title);
            }
        }
    }

    let Some(wanted) = &request.title else {
        let mut draft = Draft::new(query.workspace.clone(), String::new());
        draft.notes.push(Note::ActionsOnOffer { server: lease.name().to_owned(), titles });
        return Ok(draft);
    };
    let own_matches: Vec<_> = own_offers.iter().filter(|offer| is_partly_named(&offer.title, request)).collect();
    if let ([offer], []) = (&own_matches[..], &partial_matches[..]) {
        return offer.take(query, &lease, document).await;
    }
    // The actions are asked for again, since a server may know only those of its last answer.
    if let ([], [span]) = (&own_matches[..], &partial_matches[..]) {
        let actions = query.in_time(lease.actions(document, *span, &diagnostics)).await?;
        if let Some(action) = actions.iter().find(|action| is_partly_named(&action.title, request)) {
            return apply(query, &lease, action).await;
        }
    }
    let has_no_match = own_matches.is_empty() && partial_matches.is_empty();
    let (code, count) = if has_no_match { (Code::NotFound, "no action") } else { (Code::Ambiguous, "several actions") };
    let on_offer = if titles.is_empty() { "none".to_owned() } else { titles.join("\n  ") };
    Err(code
        .error(format!("{} has {count} {wanted:?} there. It offers, for title:\n  {on_offer}", lease.name()))
        .into())
}

fn is_named(title: &str, request: &Request) -> bool {
    request.title.as_ref().is_some_and(|wanted| title.eq_ignore_ascii_case(wanted))
}

fn is_partly_named(title: &str, request: &Request) -> bool {
    request.title.as_ref().is_some_and(|wanted| title.to_lowercase().contains(&wanted.to_lowercase()))
}

async fn apply(query: &Query, lease: &ExclusiveLease, action: &Action) -> Result<Draft, RequestError> {
    let edits = query.in_time(lease.edits_for(action)).await?;
    let mut draft = Draft::new(query.workspace.clone(), action.title.clone());
    draft.apply_server_edits(lease, &edits)?;
    if draft.changed().is_empty() {
        let problem = format!("{} gave no edits for {:?}", lease.name(), action.title);
        return Err(Code::Refused.error(format!("{problem}. Try other lines, or use apply_edits")).into());
    }
    Ok(draft)
}

/// Replaces the name that the action has invented. That is a name which `before` lacks, and which is now both declared
/// and used. If several are, one that has become a symbol comes first.
fn rename_invented(draft: &mut Draft, before: &Document, new_name: &str) -> Result<()> {
    let after = draft.document(&before.path)?;
    let text = after.source.text();
    let old_words: BTreeSet<&str> = words(before.source.text()).collect();
    let tree = syntax::tree(after.grammar, text).ok();
    let is_name = |place: &Span| {
        let node = tree
            .as_ref()
            .and_then(|it| it.root_node().descendant_for_byte_range(place.start as usize, place.end as usize));
        node.is_some_and(|node| node.kind().ends_with("identifier"))
    };

    let mut candidates = Vec::new();
    for word in words(text).filter(|word| !old_words.contains(word)) {
        let places = after.outline.occurrences(after.grammar, text, word);
        let is_symbol = places.iter().any(|place| after.outline.declared_at(place.start).is_some());
        if (is_symbol || places.len() > 1) && places.iter().all(is_name) {
            candidates.push((!is_symbol, word, places));
        }
    }
    let Some((_, invented, places)) = candidates.into_iter().min_by_key(|(is_local, ..)| *is_local) else {
        return Err(Code::InvalidArgument.error("this action invents no name. Leave out new_name"));
    };
    if invented == new_name {
        return Ok(());
    }
    rename::check_valid(after.grammar, invented, new_name)?;
    if !after.outline.occurrences(after.grammar, text, new_name).is_empty() {
        return Err(Code::Conflict.error(format!("{new_name} is in use in {}. Give another new_name", before.path)));
    }
    draft.replace(&before.path, &places.into_iter().map(|place| Replacement::new(place, new_name)).collect::<Vec<_>>())
}
