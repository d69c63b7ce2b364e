//! This file removes and adds the `mod cart;` lines that make Rust's files part of their crate.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::declarations::{delete_span, start_with_comments_at};
use symbridge_edit::imports::{self, is_preamble};
use symbridge_edit::{Draft, Parsed};

use super::tree::ItemPath;

/// A `mod` line that has to be added.
pub(crate) struct Declaration {
    pub(super) module: ItemPath,
    /// What stands before `mod`: comments, attributes and the visibility.
    pub(super) prefix: String,
    /// The root file that declared it or its outermost module so far. A crate's folder can hold several.
    pub(super) root_file: Option<RelPath>,
}

/// Returns the line in `file` that declares the module `name`.
pub(super) fn line_of<'f>(file: &'f Parsed, name: &str) -> Option<&'f Symbol> {
    let outline = &file.document.outline;
    let mut modules = outline.children(None).map(|id| &outline.symbols[id]).filter(|it| it.kind == Kind::Module);
    modules.find(|module| &*module.name == name && module.extent.of(file.source()).ends_with(';'))
}

/// Removes the lines that declare `module`. Returns each file that had one, with the text before its `mod`.
pub(super) fn undeclare(draft: &mut Draft, module: &ItemPath) -> Result<Vec<(RelPath, String)>> {
    let mut removed = Vec::new();
    for path in module.parent().map(|parent| parent.files(draft)).unwrap_or_default() {
        let file = Parsed::of(draft.document(&path)?)?;
        let Some(line) = line_of(&file, module.name()) else { continue };
        let start = line.doc.map_or(line.extent.start, |doc| doc.start.min(line.extent.start));
        let before_name = Span { start, end: line.name_span.start }.of(file.source());
        removed.push((path.clone(), before_name.trim_end().trim_end_matches("mod").to_owned()));
        draft.replace(&path, &[delete_span(&file.document, Span { start, ..line.extent })?])?;
    }
    Ok(removed)
}

/// Removes the lines that declare the `deleted` files.
pub(crate) fn undeclare_modules(draft: &mut Draft, deleted: &BTreeSet<RelPath>) -> Result<()> {
    for path in deleted.iter().filter(|path| path.extension() == "rs") {
        let module = ItemPath::of_file(draft, path);
        undeclare(draft, &module)?;
    }
    Ok(())
}

/// Adds each of `declarations` to the file of its parent module, which is made and declared in turn if there is none.
pub(crate) fn declare_modules(draft: &mut Draft, declarations: &[Declaration]) -> Result<()> {
    for Declaration { module, prefix, root_file } in declarations {
        let Some(parent) = module.parent() else { continue };
        let mut files = parent.files(draft);
        files.sort_by_key(|file| Some(file) != root_file.as_ref());
        let path = match files.first() {
            Some(path) => path.clone(),
            None if parent.names.is_empty() => {
                return Err(Code::Refused.error(format!("{} has no lib.rs or main.rs to declare it in", parent.root)));
            }
            None => {
                let path = parent.folder().child("mod.rs");
                draft.create(&path, "")?;
                // The visibility stands on the last line of the prefix. Attributes above it are for the inner module alone.
                let prefix = prefix.rsplit('\n').next().unwrap_or_default().to_owned();
                declare_modules(draft, &[Declaration { module: parent, prefix, root_file: root_file.clone() }])?;
                path
            }
        };

        let file = Parsed::of(draft.document(&path)?)?;
        if line_of(&file, module.name()).is_none() {
            // What the top module declares is visible in all of the crate as it is.
            let is_in_top_module = module.names.len() == 1;
            let prefix = if is_in_top_module { prefix.trim_end_matches("pub(crate) ") } else { prefix };
            draft.replace(&path, &[insertion(&file, module.name(), &format!("{prefix}mod {};", module.name()))])?;
        }
    }
    Ok(())
}

/// Puts `line`, which declares `name`, in its alphabetical place among the file's `mod` lines.
fn insertion(file: &Parsed, name: &str, line: &str) -> Replacement {
    let outline = &file.document.outline;
    let names = outline.children(None).map(|id| &*outline.symbols[id].name).filter(|other| *other != "tests");
    let others: Vec<&Symbol> = names.filter_map(|other| line_of(file, other)).collect();
    if let Some(previous) = others.iter().rfind(|other| *other.name < *name) {
        return imports::statement_below(file, previous.extent, line);
    }

    let mut cursor = file.root().walk();
    let first_code = file.root().named_children(&mut cursor).find(|&node| !node.is_extra() && !is_preamble(file, node));
    match (others.first(), first_code) {
        (Some(next), _) => {
            Replacement::insertion(start_with_comments_at(&file.document, next.extent.start), format!("{line}\n"))
        }
        (None, Some(code)) => Replacement::insertion(
            start_with_comments_at(&file.document, code.start_byte() as u32),
            format!("{line}\n\n"),
        ),
        (None, None) => Replacement::insertion(file.source().len() as u32, format!("{line}\n")),
    }
}
