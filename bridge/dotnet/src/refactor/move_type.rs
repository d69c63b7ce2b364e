//! Moves a type to a file of its own.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, declarations};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::namespaces::type_path;
use super::new_file;
use super::planning::apply;
use super::usings::{self, Prunable, Using};
use crate::csharp::ParsedFile;
use crate::refusal::refusal;

/// Plans the move. With an empty `target_path`, the new file is named after the type and lies beside the old one.
pub async fn plan(query: &Query, target: Target, target_path: String) -> Result<Draft> {
    let moved = query.blocking(move |query| move_out(query, &target, &target_path)).await?;
    let Moved { draft, old_path, new_path } = moved;
    let Some(old_path) = old_path else { return Ok(draft) };

    // The new file starts with all the directives of the old one.
    let copied = prunable_usings(query, &draft, &new_path).await?;
    let draft = usings::prune(query, draft, vec![Prunable { path: new_path.clone(), usings: copied }]).await?;

    // The old file loses a directive only if the moved type uses it. One that was needless before the move stays.
    let taken = prunable_usings(query, &draft, &new_path).await?;
    let mut left = prunable_usings(query, &draft, &old_path).await?;
    left.retain(|using| taken.contains(using));
    usings::prune(query, draft, vec![Prunable { path: old_path, usings: left }]).await
}

/// A move whose `using` directives are yet to be pruned.
struct Moved {
    draft: Draft,
    /// The file that the type was in, unless that was renamed as a whole.
    old_path: Option<RelPath>,
    new_path: RelPath,
}

/// Plans all of the move that needs no server. Blocks.
fn move_out(query: &Query, target: &Target, target_path: &str) -> Result<Moved> {
    let name = target.name_path();
    let (document, id) = only_declaration(target)?;
    let file = ParsedFile::of(document.clone())?;

    // A nested type goes to `Outer.Inner.cs`.
    let types = type_path(document, id);
    let names: Vec<&str> = types.iter().map(|&outer| &*file.symbol(outer).name).collect();
    let old_path = query.workspace.destination(&document.path)?;
    let new_path = new_file::path_for(query, &document.path, &names.join("."), target_path)?;
    if old_path == new_path {
        let why = format!("{name} is in {new_path} already. Move the other types out, or give a target_path");
        return Err(refusal(why));
    }

    let mut draft = Draft::new(query.workspace.clone(), format!("move {name} to {new_path}"));
    if is_alone_in_file(document, id) {
        new_file::expect_free(&mut draft, &new_path)?;
        draft.objections.extend(new_file::project_objection(query, &old_path, &new_path));
        draft.rename(&old_path, &new_path)?;
        return Ok(Moved { draft, old_path: None, new_path });
    }

    let span = file.with_comments(id);
    let mut edits = vec![declarations::delete_span(document, span)?];
    new_file::create(query, &mut draft, &file, id, span.of(file.source()), &new_path)?;
    // The types around it get a second part in the new file.
    for outer in types {
        if outer != id {
            edits.extend(new_file::make_partial(&file, outer)?);
        }
    }
    apply(query, &mut draft, document, &edits)?;
    Ok(Moved { draft, old_path: Some(old_path), new_path })
}

/// Fails unless `target` is a type with one part.
pub(super) fn only_declaration(target: &Target) -> Result<(&Document, SymbolId)> {
    let name = target.name_path();
    let kind = target.symbol().kind;
    if !kind.is_type() {
        let kind = kind.name();
        return Err(Code::InvalidArgument.error(format!("{name} is a {kind}. Name a type, or use move_member")));
    }
    match target.declarations.as_slice() {
        [(document, id)] => Ok((document, *id)),
        _ => Err(Code::Ambiguous.error(format!("{name} has several parts. Give the file of one as relative_path"))),
    }
}

pub(super) fn is_alone_in_file(document: &Document, id: SymbolId) -> bool {
    let symbols = &document.outline.symbols;
    symbols.iter().all(|other| other.kind.is_namespace() || symbols[id].extent.covers(other.extent))
}

/// The directives of `path` that may be pruned. With an `#if` in the code there are none, since the compiler cannot
/// tell what an inactive branch needs.
async fn prunable_usings(query: &Query, draft: &Draft, path: &RelPath) -> Result<Vec<Using>> {
    let mut draft = draft.clone();
    let path = path.clone();
    query.blocking(move |_| Ok(usings_of_unconditional_code(&ParsedFile::of(draft.document(&path)?)?))).await
}

/// The directives that hold for the file's first declaration, or none if an `#if` follows them.
pub(super) fn usings_of_unconditional_code(file: &ParsedFile) -> Vec<Using> {
    let outline = &file.document.outline;
    let Some(first) = outline.symbols.iter().find(|symbol| !symbol.kind.is_namespace()) else { return Vec::new() };
    let end_of_usings = outline.imports.last().map_or(0, |import| import.span.end);
    // The last directive may stand below the first declaration, in a second `namespace B { using C; }`. So the code
    // starts at whichever comes first.
    let code = Span { start: end_of_usings.min(first.extent.start), end: file.source().len() as u32 };
    if file.has_conditional_in(code) {
        return Vec::new();
    }
    usings::in_force(file, first.name_span.start)
}

#[cfg(test)]
mod tests {
    use symbridge_edit::Objection;
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::refactor::fixtures::{changed_files, project, target};

    fn move_item(fixture: &Fixture, path: &str) -> Draft {
        move_out(&fixture.query(), &target(fixture, path, "Item"), "").unwrap().draft
    }

    /// Checks the files that change when `Item` is moved out of `Cart.cs`.
    #[track_caller]
    fn check(fixture: &str, expected: &str) {
        let draft = move_item(&project(fixture), "Cart.cs");
        assert!(draft.objections.is_empty(), "{:?}", draft.objections);
        assert_eq!(changed_files(draft), expected);
    }

    #[test]
    fn a_type_takes_its_comments_the_usings_and_the_namespace_along() {
        check(
            "//- Cart.cs\nusing System;\n\nnamespace Shop;\n\nclass Cart { }\n\n// One line\nclass Item { }\n",
            "//- Cart.cs\nusing System;\n\nnamespace Shop;\n\nclass Cart { }\n\
             //- Item.cs\nusing System;\n\nnamespace Shop;\n\n// One line\nclass Item { }\n",
        );
    }

    #[test]
    fn the_owner_of_a_nested_type_becomes_partial() {
        check(
            "//- Cart.cs\nclass Cart\n{\n    int total;\n    class Item { }\n}\n",
            "//- Cart.Item.cs\npartial class Cart\n{\n    class Item { }\n}\n\
             //- Cart.cs\npartial class Cart\n{\n    int total;\n}\n",
        );
    }

    #[test]
    fn the_file_of_a_lone_type_is_renamed() {
        check("//- Cart.cs\nclass Item { }\n", "//- Item.cs\nclass Item { }\n");
    }

    #[test]
    fn a_file_that_its_project_removes_is_an_objection() {
        let fixture = Fixture::new(
            "//- Shop.csproj\n<Project Sdk=\"Microsoft.NET.Sdk\"><ItemGroup><Compile Remove=\"I*.cs\" /></ItemGroup></Project>\n\
             //- Cart.cs\nclass Cart { }\nclass Item { }\n",
        );
        assert!(matches!(move_item(&fixture, "Cart.cs").objections[..], [Objection::ProjectListsFiles { .. }]));
    }

    #[test]
    fn a_project_that_lists_its_files_has_to_name_the_new_one() {
        let fixture = Fixture::new(
            "//- Shop.csproj\n<Project><ItemGroup><Compile Include=\"Cart.cs\" /></ItemGroup></Project>\n\
             //- Cart.cs\nclass Cart { }\nclass Item { }\n",
        );
        assert!(matches!(move_item(&fixture, "Cart.cs").objections[..], [Objection::ProjectListsFiles { .. }]));
    }
}
