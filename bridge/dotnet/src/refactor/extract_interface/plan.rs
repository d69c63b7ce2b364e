//! Checks a request for an interface, and plans its new file and the type's new base.

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::preprocessor::directives;
use symbridge_cache::syntax::{Kind, Modifiers, NodeExt, SymbolId};
use symbridge_cache::text::Replacement;
use symbridge_edit::Draft;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::members::{Part, choose_members};
use super::text::interface_text;
use crate::csharp::{ParsedFile, is_code};
use crate::refactor::names::expect_identifier;
use crate::refactor::namespaces::{namespace_at, type_path, with_type_parameters};
use crate::refactor::new_file;
use crate::refactor::planning::{apply, main_part_first, message_with_sites};
use crate::refactor::usings::{self, Prunable};
use crate::refusal::refusal;

/// Plans the interface `name` for the type `target`. Each argument that is empty has a default:
/// - `name`: `ICart` for the type `Cart`;
/// - `members`: all that an interface can declare;
/// - `target_path`: `ICart.cs`, beside the file of the type.
pub async fn plan(
    query: &Query,
    target: Target,
    name: String,
    members: Vec<String>,
    target_path: String,
) -> Result<Draft> {
    let name = if name.is_empty() { format!("I{}", target.symbol().name) } else { name };
    expect_identifier("new_name", &name)?;
    let (draft, prunable) = query.blocking(move |query| extract(query, &target, &name, &members, &target_path)).await?;
    usings::prune(query, draft, vec![prunable]).await
}

/// Plans all that needs no server. Blocks.
fn extract(
    query: &Query,
    target: &Target,
    name: &str,
    chosen: &[String],
    target_path: &str,
) -> Result<(Draft, Prunable)> {
    let parts = parts_of(target)?;
    expect_name_is_free(query, target, name)?;
    let members = choose_members(&parts, chosen, &target.name_path())?;

    let Part { file, id } = &parts[0];
    let path = new_file::path_for(query, &file.document.path, name, target_path)?;
    // The interface of a nested type is not nested itself.
    let outermost = type_path(&file.document, *id).first().copied().unwrap_or(*id);
    let content = interface_text(&parts, &members, outermost, name)?;

    let mut draft = Draft::new(query.workspace.clone(), format!("extract {name} from {}", target.name_path()));
    new_file::create(query, &mut draft, file, outermost, &content, &path)?;
    apply(query, &mut draft, &file.document, &[add_base(file, *id, name)?])?;

    // Members from the type's other parts may need the directives of those files.
    let mut wanted = Vec::new();
    for part in &parts {
        wanted.extend(usings::in_force(&part.file, part.symbol().name_span.start));
    }
    let document = draft.document(&path)?;
    let interface = document.outline.symbols.iter().find(|symbol| symbol.kind == Kind::Interface);
    usings::add(&mut draft, &path, interface.map_or(0, |symbol| symbol.name_span.start), &wanted)?;

    // The compiler calls a directive needless if only an inactive `#if` branch needs it, so an interface with an `#if`
    // keeps all its usings.
    let has_conditional_code = directives(&content).next().is_some();
    Ok((draft, Prunable { path, usings: if has_conditional_code { Vec::new() } else { wanted } }))
}

/// Parses each part of the type, the main one first. Fails if the type cannot implement an interface.
fn parts_of(target: &Target) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for (document, id) in &target.declarations {
        parts.push(Part { file: ParsedFile::of(document.clone())?, id: *id });
    }
    parts.sort_by_key(|part| main_part_first(&part.file.document, part.id));

    let is_static = parts.iter().any(|part| part.symbol().has(Modifiers::STATIC));
    if is_static || !matches!(target.symbol().kind, Kind::Class | Kind::Struct) {
        let problem = format!("{} cannot implement an interface", target.name_path());
        return Err(
            Code::InvalidArgument.error(format!("{problem}. Name a class, record or struct that is not static"))
        );
    }
    Ok(parts)
}

/// Fails if the namespace of `target` has a type called `name`.
fn expect_name_is_free(query: &Query, target: &Target, name: &str) -> Result<()> {
    let namespace = namespace_at(target.document(), target.symbol().name_span.start);
    let mut clashes = Vec::new();
    for site in declarations_named(query, name, target.language(), Kind::is_type)? {
        if let Ok(document) = query.workspace.document(&site.file)
            && namespace_at(&document, site.offset) == namespace
        {
            clashes.push(site);
        }
    }
    if clashes.is_empty() {
        return Ok(());
    }
    let problem = message_with_sites(query, &format!("{name} is in use"), clashes);
    Err(Code::Refused.error(format!("{problem}\nChoose another new_name")))
}

/// The edit that makes the type `id` implement the interface `name`.
fn add_base(file: &ParsedFile, id: SymbolId, name: &str) -> Result<Replacement> {
    let node = file.declaration(id)?;
    let symbol = file.symbol(id);
    let base = with_type_parameters(name, symbol);

    let Some(base_list) = node.part_of_kind("base_list") else {
        // The list goes after all of `class Cart<T>(int size)`, and before any `where`.
        let last_part = node.part_of_kind("parameter_list").or_else(|| node.part_of_kind("type_parameter_list"));
        let end = last_part.map_or(symbol.name_span.end, |part| part.span().end);
        return Ok(Replacement::insertion(end, format!(" : {base}")));
    };

    // The new base goes after the last one that is under no `#if` of its own.
    let conditions = file.conditions(symbol.name_span.start);
    let mut bases = base_list.items().into_iter().filter(is_code);
    match bases.rfind(|written| file.conditions(written.span().start) == conditions) {
        Some(last) => Ok(Replacement::insertion(last.span().end, format!(", {base}"))),
        None => Err(refusal(format!("the base types of {} are all under an #if", symbol.name))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::refactor::fixtures::{changed_files, project, target};

    /// Checks the new file, or else the error, when `ICart` with `members` is extracted from `Cart` in `text`.
    #[track_caller]
    fn check(text: &str, members: &[&str], expected: &str) {
        let fixture = project(&format!("//- Cart.cs\n{text}"));
        let members: Vec<String> = members.iter().map(|name| name.to_string()).collect();
        let found = match extract(&fixture.query(), &target(&fixture, "Cart.cs", "Cart"), "ICart", &members, "") {
            Ok((draft, _)) => changed_files(draft).split_once("//- ICart.cs\n").unwrap().1.to_owned(),
            Err(error) => error.message,
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn an_interface_gets_the_public_instance_members() {
        let text = "public class Cart
{
    public int Total { get; private set; }
    public event Action Changed;
    public T Find<T>(int id = 0) where T : class => null;
    public static Cart Empty() => new();
    public override string ToString() => null;
    void Hidden() { }
}
";
        let expected = "public interface ICart
{
    int Total { get; }
    event Action Changed;
    T Find<T>(int id = 0) where T : class;
}
";
        check(text, &[], expected);
    }

    #[test]
    fn nested_types_and_constants_get_the_name_of_their_owner() {
        check(
            "class Cart {\n  public const int Most = 9;\n  public class Line { }\n  public Line Add(int count = Most) => null;\n}\n",
            &[],
            "internal interface ICart {\n  Cart.Line Add(int count = Cart.Most);\n}\n",
        );
    }

    #[test]
    fn a_member_keeps_its_doc_comment_and_its_condition() {
        check(
            "class Cart\n{\n    /// Sums.\n    public int Sum() => 0;\n#if X\n    public void Log() { }\n#endif\n}\n",
            &[],
            "internal interface ICart\n{\n    /// Sums.\n    int Sum();\n\n#if X\n    void Log();\n#endif\n}\n",
        );
    }

    #[test]
    fn members_can_be_chosen_by_name() {
        let text = "record Cart(int Id, string Owner);\n";
        check(text, &["Owner"], "internal interface ICart\n{\n    string Owner { get; }\n}\n");
        check(text, &["Quantity"], "Cart has no public instance member Quantity. Choose from: Id, Owner");
    }

    #[test]
    fn a_new_base_stays_out_of_a_conditional() {
        let file = ParsedFile::of_text("class A : B\n#if X\n, C\n#endif\n{ }").unwrap();
        assert_eq!(add_base(&file, 0, "I").unwrap().span.start as usize, "class A : B".len());
    }
}
