//! This module looks up the types and members of the assemblies that a solution refers to, by name.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::languages::Language;
use symbridge_servers::{LibrarySymbol, Session};
use symbridge_workspace::Query;

use crate::name_path::NamePath;

/// Finds the library symbols that `pattern` names. There are none if the server in use cannot look them up.
///
/// The inner error is for a server that gave no answer.
pub async fn library_symbols(query: &Query, pattern: &NamePath) -> Result<Result<Vec<LibrarySymbol>>> {
    // Only MSBuild projects refer to assemblies.
    let Some(language) = Language::all().find(|language| language.projects.uses_msbuild) else {
        return Ok(Ok(Vec::new()));
    };
    // The server is asked for one name, and so not for a wildcard.
    let Some(leaf) = pattern.exact_leaf() else { return Ok(Ok(Vec::new())) };
    let mut names = pattern.context();
    names.push(leaf);

    let names = &names;
    let ask = |session: Arc<Session>| async move {
        // Only the built-in C# server has this request.
        if !session.holds_whole_solution() {
            return Ok(Vec::new());
        }
        let mut symbols = query.in_time(session.library_symbols(names)).await?;
        symbols.retain(|symbol| pattern.accepts_shape(symbol.arity, symbol.parameters.as_deref()));
        Ok(symbols)
    };
    query.with_server(language.name, ask).await
}
