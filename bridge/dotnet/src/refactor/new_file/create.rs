//! Chooses the path of a new file, adds the file to a draft, and checks that a project will compile it.

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, Objection};
use symbridge_workspace::Query;

use super::text::text_with;
use crate::csharp::ParsedFile;

/// The path that the client `typed`, or if that is blank, `stem.cs` beside `neighbour`. Blocks.
pub(crate) fn path_for(query: &Query, neighbour: &RelPath, stem: &str, typed: &str) -> Result<RelPath> {
    if typed.trim().is_empty() {
        return query.workspace.destination(&neighbour.parent().child(&format!("{stem}.cs")));
    }
    let path = query.workspace.typed_destination(typed)?;
    if !path.has_extension(&["cs"]) {
        return Err(Code::InvalidArgument.error(format!("target_path is {path}. Give a file that ends in .cs")));
    }
    Ok(path)
}

/// Adds the file `path` to `draft`. It is a copy of `model` in which `content` replaces the type `id`, and all other
/// declarations are left out, except those around that type. Blocks.
///
/// It has to be called before `draft` changes `model`. It copies the draft's text, and replaces as much of the copy as
/// `model` is long.
pub(crate) fn create(
    query: &Query,
    draft: &mut Draft,
    model: &ParsedFile,
    id: SymbolId,
    content: &str,
    path: &RelPath,
) -> Result<()> {
    expect_free(draft, path)?;
    // As a copy, the file has the model's encoding and line ends.
    draft.copy(&query.workspace.destination(&model.document.path)?, path)?;
    draft.objections.extend(project_objection(query, &model.document.path, path));

    let everything = Span::new(0, model.source().len());
    draft.replace(path, &[Replacement::new(everything, text_with(model, id, content)?)])
}

/// Fails if `path` exists in `draft`.
pub(crate) fn expect_free(draft: &mut Draft, path: &RelPath) -> Result<()> {
    if draft.exists(path)? {
        return Err(Code::Conflict.error(format!("{path} exists already. Give another file as target_path")));
    }
    Ok(())
}

/// An objection, if no build would compile the file `new`, whose code comes from `old`. Blocks.
///
/// The check of the edit cannot tell, since servers put a new file into the project of its folder, whatever the
/// project file says.
pub(crate) fn project_objection(query: &Query, old: &RelPath, new: &RelPath) -> Option<Objection> {
    let scope = query.workspace.dotnet_scope();
    if !scope.covers(new) {
        return Some(match scope.nearest_project(new) {
            Some(project) => Objection::ProjectListsFiles { project: project.clone(), path: new.clone() },
            None => Objection::OutsideProjects { path: new.clone() },
        });
    }
    // A project that includes the old file by its name would lose the code, even if another compiles the new file.
    let project = scope.names_one_by_one(old)?;
    Some(Objection::ProjectListsFiles { project: project.clone(), path: new.clone() })
}
