//! This module keeps a rename from changing the keys that shorthands make.
//!
//! In `const tools = { twice }; tools.twice()`, a server counts `tools.twice` among the uses of the function. But when
//! the function is renamed, the object keeps its key: `{ twice: double }`. Likewise, the variable that
//! `const { twice } = require("./math")` declares keeps its name.

use std::collections::HashSet;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::Shorthands;
use symbridge_cache::syntax;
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
    let mut definitions = Vec::new();
    for (site, binding) in missed.iter().zip(bindings) {
        for definition in binding.unwrap_or_default() {
            if let Definition::Project(key) = definition
                && key.key() != site.key()
                && in_code.contains(&key.key())
            {
                of_keys.insert(site.key());
                definitions.push(key);
            }
        }
    }

    // Syntax decides two more cases. `tools.twice` keeps its name if the server's edits have kept the key, and a bare `twice`
    // does if its file has `const { twice } = …`.
    let name = target.symbol().name.clone();
    let has_kept_key = edited.has_kept_key;
    let find_by_syntax = move |query: &Query| {
        let mut kept = Vec::new();
        // In `const cart = …; type cart = typeof cart`, a server counts the variable among the uses of the type. Its
        // own uses have been taken out above, so it keeps its name too.
        for definition in definitions {
            let source = query.workspace.document(&definition.file)?.source;
            let before = source.text()[..definition.offset as usize].trim_end();
            if ["const", "let", "var"].iter().any(|keyword| before.ends_with(keyword)) {
                kept.push(definition.key());
            }
        }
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

/// Whether `document` declares a variable called `name` by a shorthand.
fn destructures(document: &Document, name: &str, shorthands: Shorthands) -> bool {
    let text = document.source.text();
    let Ok(tree) = syntax::tree(document.grammar, text) else { return false };
    find_whole(text, name, &[]).any(|offset| {
        let node = tree.root_node().descendant_for_byte_range(offset, offset + name.len());
        node.is_some_and(|node| node.kind() == shorthands.in_pattern)
    })
}
