//! This module keeps a rename from changing the keys that shorthands make.
//!
//! In `const tools = { twice }; tools.twice()`, a server counts `tools.twice` among the uses of the function. But when
//! the function is renamed, the object keeps its key: `{ twice: double }`. Likewise, the variable that
//! `const { twice } = require("./math")` declares keeps its name.

use std::collections::HashSet;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::Shorthands;
use symbridge_cache::syntax::{self, Kind};
use symbridge_cache::text::words::find_whole;
use symbridge_navigate::binding::{Definition, bind_in};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::places::EditedPlaces;

/// Takes out of `uses` those that the server has not `edited`, and that mean a key or a variable which a shorthand
/// declares.
pub(super) async fn drop_uses_of_keys(
    query: &Query,
    target: &Target,
    uses: &mut Vec<Site>,
    edited: &EditedPlaces,
) -> Result<()> {
    let Some(shorthands) = target.language().editing.shorthands else { return Ok(()) };
    let missed: Vec<Site> = uses.iter().filter(|site| !edited.has(site)).cloned().collect();
    if missed.is_empty() {
        return Ok(());
    }
    let bindings = bind_in(query, target.language().name, &missed).await?;

    // A use means a key if its definition is another of the uses: `tools.twice` leads to the `twice` in `{ twice }`. An import
    // is among the uses too, but declares no key.
    let in_code: HashSet<_> = uses.iter().filter(|site| !site.is_import).map(Site::key).collect();
    let mut of_keys = HashSet::new();
    for (site, binding) in missed.iter().zip(bindings) {
        let binding = binding.unwrap_or_default();
        // A local `const cart` and its `type cart` are one symbol to a server, so each use leads to both. That is no key.
        if binding.iter().any(|definition| declares_as_type(target, definition)) {
            continue;
        }
        for definition in binding {
            if let Definition::Project(key) = definition
                && key.key() != site.key()
                && in_code.contains(&key.key())
            {
                of_keys.insert(site.key());
            }
        }
    }

    // Syntax decides two more cases. `tools.twice` keeps its name if the server's edits have kept the key, and a bare `twice`
    // does if its file has `const { twice } = …`.
    let name = target.symbol().name.clone();
    let has_kept_key = edited.has_kept_key;
    let find_by_syntax = move |query: &Query| {
        let mut kept = Vec::new();
        for in_one_file in missed.chunk_by(|a, b| a.file.path == b.file.path) {
            let document = query.workspace.document(&in_one_file[0].file)?;
            let has_own_variable = destructures(&document, &name, shorthands);
            for site in in_one_file {
                let is_member_access = document.source.text()[..site.offset as usize].ends_with('.');
                let keeps_its_name = if is_member_access { has_kept_key } else { has_own_variable };
                if keeps_its_name {
                    kept.push(site.key());
                }
            }
        }
        Ok(kept)
    };
    of_keys.extend(query.blocking(find_by_syntax).await?);
    uses.retain(|site| !of_keys.contains(&site.key()));
    Ok(())
}

/// Whether `definition` is a declaration of `target` that gives only a type.
fn declares_as_type(target: &Target, definition: &Definition) -> bool {
    let Definition::Project(site) = definition else { return false };
    target.is_declared_at(site) && matches!(site.enclosing, Some((_, Kind::Type | Kind::Interface)))
}

/// Whether `document` declares a variable called `name` by a shorthand.
fn destructures(document: &Document, name: &str, shorthands: Shorthands) -> bool {
    let text = document.source.text();
    let Ok(tree) = syntax::tree(document.grammar, text) else { return false };
    find_whole(text, name, &[]).any(|offset| {
        let node = tree.root_node().descendant_for_byte_range(offset, offset + name.len());
        node.is_some_and(|node| node.kind() == shorthands.in_pattern)
    })
}
