//! Picks the compiler's bindings that hold in every configuration. It has seen only one, and dead code must be dead in all.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::Span;
use symbridge_graph::Graph;
use symbridge_graph::confirm::{Confirmed, confirm_all_stored};
use symbridge_workspace::Query;

/// What the stored bindings say of the uses that no `#if` can change.
pub async fn bound_in_every_build(query: &Query, graph: &Arc<Graph>) -> Result<Confirmed> {
    let stored = confirm_all_stored(query, graph).await?;
    if stored.0.is_empty() {
        return Ok(Confirmed::default());
    }
    let graph = graph.clone();
    let pick = move |query: &Query| {
        // A return type or an overload that depends on an `#if` can change what a name means in any file.
        for file in graph.files.iter().filter(|file| !file.facts.outline.conditionals.is_empty()) {
            if has_conditional_declarations(&query.workspace.document(&file.facts.file)?) {
                return Ok(Confirmed::default());
            }
        }
        // After `#if A var x = new Win(); #else var x = new Unix(); #endif`, the call `x.Run()` can mean either class's.
        let mut confirmed = Confirmed::clone(&stored);
        confirmed.0.retain(|&(user, _), _| graph.facts(user).outline.conditionals.is_empty());
        Ok(confirmed)
    };
    query.blocking(pick).await
}

/// Whether any `#if` of `document` lies elsewhere than between the braces of one function.
fn has_conditional_declarations(document: &Document) -> bool {
    let outline = &document.outline;
    let is_in_body = |span: Span| {
        let Some(symbol) = outline.enclosing(span.start).map(|id| &outline.symbols[id]) else { return false };
        let before = Span { start: symbol.name_span.end, end: span.start }.of(document.source.text());
        symbol.kind.is_callable() && before.contains('{') && span.end < symbol.extent.end
    };
    outline.conditionals.iter().any(|conditional| !is_in_body(conditional.span()))
}
