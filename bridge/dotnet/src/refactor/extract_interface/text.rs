//! Writes the declaration of an interface, in the layout of the type that it is taken from.

use symbridge_base::error::Result;
use symbridge_cache::syntax::preprocessor::directives;
use symbridge_cache::syntax::{Kind, Node, NodeExt, SymbolId, Visibility};
use symbridge_cache::text::Span;

use super::members::{Member, Part};
use crate::csharp::{ParsedFile, descendants, under_conditions};
use crate::refactor::names::is_unqualified;
use crate::refactor::namespaces::{nested_name, type_path};
use crate::refusal::refusal;
use symbridge_edit::Splices;

/// A nested type or a constant. Inside `Cart` a signature can say `Line`, but the interface has to say `Cart.Line`.
struct InnerName<'a> {
    name: &'a str,
    /// The type to write before it.
    owner: String,
}

/// The interface `name` with `members`.
///
/// It goes in a new file, and is never nested.
///
/// `outermost` is the top-level type around the first part, or that type itself. It gives the indentation and the outer
/// `#if`s. The first line has no indentation, since `new_file::create` puts it in place.
pub(super) fn interface_text(
    parts: &[Part],
    members: &[Member<'_>],
    outermost: SymbolId,
    name: &str,
) -> Result<String> {
    let file = &parts[0].file;
    let position = file.symbol(outermost).name_span.start;
    let indent = file.indentation(position);
    let header = header(parts, name, indent)?;

    let member_indent = member_indentation(file, outermost, indent);
    let outer_conditions = file.conditions(position);
    let inner_names = inner_names(parts);
    let mut declarations = Vec::new();
    for &member in members {
        let mut text = String::new();
        for line in doc_lines(member.file, member.id) {
            text += &format!("{member_indent}{line}\n");
        }
        text += &member_indent;
        text += &member_declaration(member, &inner_names)?;

        let conditions = member.file.conditions_beyond(member.symbol().name_span.start, &outer_conditions);
        declarations.push(under_conditions(&text, &conditions));
    }

    // Blank lines set the members apart as soon as one has several lines.
    let gap = if declarations.iter().any(|text| text.contains('\n')) { "\n\n" } else { "\n" };
    Ok(format!("{}\n{}\n{indent}}}", header.trim_start(), declarations.join(gap)))
}

/// The doc comment and all up to the opening brace, such as `public interface ICart<T> where T : class {`.
fn header(parts: &[Part], name: &str, indent: &str) -> Result<String> {
    let Part { file, id } = &parts[0];
    let node = file.declaration(*id)?;

    let mut text = String::new();
    for line in doc_lines(file, *id) {
        // These describe a primary constructor, which an interface does not have.
        if !line.contains("<param ") {
            text += &format!("{indent}{line}\n");
        }
    }

    let access = if is_public(parts) { "public" } else { "internal" };
    let type_parameters = node.part_of_kind("type_parameter_list").map_or("", |list| file.text(list));
    let constraints = type_constraints(parts);
    let gap = if has_brace_beside_name(file, node) { " ".into() } else { format!("\n{indent}") };
    Ok(format!("{text}{indent}{access} interface {name}{type_parameters}{constraints}{gap}{{"))
}

/// Whether the type can be named outside its assembly. Only one of its parts has to say `public`, but if it is nested,
/// all the types around it have to be public too.
fn is_public(parts: &[Part]) -> bool {
    let Part { file, id } = &parts[0];
    parts.iter().any(|part| part.symbol().visibility == Visibility::Public)
        && file.document.outline.ancestors(*id).all(|outer| file.symbol(outer).visibility == Visibility::Public)
}

/// The `where` clauses of the first part that has any.
fn type_constraints(parts: &[Part]) -> String {
    for Part { file, id } in parts {
        let Ok(node) = file.declaration(*id) else { continue };
        let clauses = constraints(file, node);
        if !clauses.is_empty() {
            return clauses;
        }
    }
    String::new()
}

/// Whether the type's opening brace ends the line of its name. A type on one line says nothing about the style.
fn has_brace_beside_name(file: &ParsedFile, declaration: Node<'_>) -> bool {
    let Some(body) = declaration.field("body") else { return false };
    let name_start = declaration.field("name").map_or(0, |name| name.span().start);
    file.line(body.span().start) == file.line(name_start) && file.text(declaration).contains('\n')
}

/// The indentation of the members of `owner`, or else four spaces more than its own `indent`.
fn member_indentation(file: &ParsedFile, owner: SymbolId, indent: &str) -> String {
    for member in file.document.outline.children(Some(owner)) {
        let member_indent = file.indentation(file.symbol(member).name_span.start);
        if member_indent.len() > indent.len() {
            return member_indent.to_owned();
        }
    }
    format!("{indent}    ")
}

/// The nested types and the constants of the type and of those around it, innermost first.
fn inner_names(parts: &[Part]) -> Vec<InnerName<'_>> {
    let mut names = Vec::new();
    for Part { file, id } in parts {
        for owner in type_path(&file.document, *id).into_iter().rev() {
            for child in file.document.outline.children(Some(owner)) {
                let symbol = file.symbol(child);
                if symbol.kind.is_type() || symbol.kind == Kind::Constant {
                    names.push(InnerName { name: &symbol.name, owner: nested_name(&file.document, owner) });
                }
            }
        }
    }
    names
}

/// A member as an interface declares it, such as `int Sum(int a);` or `int Total { get; }`.
fn member_declaration(member: Member<'_>, inner_names: &[InnerName<'_>]) -> Result<String> {
    let file = member.file;
    let symbol = member.symbol();
    let node = file.declaration(member.id)?;
    let Some(written_type) = type_of(node) else {
        return Err(refusal(format!("{} cannot be parsed", symbol.name)));
    };
    let parameters = node.field("parameters");
    let end = parameters.map_or(symbol.name_span.end, |list| list.span().end);
    if directives(Span { start: written_type.span().start, end }.of(file.source())).next().is_some() {
        return Err(refusal(format!("the signature of {} has an #if in it. Leave it out of members", symbol.name)));
    }

    let mut edits = Splices::default();
    qualify_inner_names(file, written_type, inner_names, &mut edits);
    if let Some(parameters) = parameters {
        qualify_inner_names(file, parameters, inner_names, &mut edits);
    }
    let type_text = edits.take(written_type.span(), file.source());
    let name_and_parameters = edits.take(Span { start: symbol.name_span.start, end }, file.source());
    let signature = format!("{type_text} {name_and_parameters}");

    let modifier = if file.has_modifier(node, "unsafe") { "unsafe " } else { "" };
    Ok(match symbol.kind {
        Kind::Method => format!("{modifier}{signature}{};", constraints(file, node)),
        Kind::Event => format!("event {signature};"),
        _ => format!("{modifier}{signature} {{ {} }}", public_accessors(file, node)),
    })
}

/// The `T` of `T Method()`, `T Property { get; }` or `event T Changed;`.
fn type_of(member: Node<'_>) -> Option<Node<'_>> {
    if let Some(written) = member.field("returns").or(member.field("type")) {
        return Some(written);
    }
    member.part_of_kind("variable_declaration")?.field("type")
}

/// Turns `Line` into `Cart.Line` throughout `node`.
fn qualify_inner_names(file: &ParsedFile, node: Node<'_>, inner_names: &[InnerName<'_>], edits: &mut Splices) {
    for name in descendants(node) {
        if name.kind() != "identifier" || !is_unqualified(name) {
            continue;
        }
        // The name of a parameter is declared here, not looked up.
        if name.parent().and_then(|parent| parent.field("name")) == Some(name) {
            continue;
        }
        if let Some(inner) = inner_names.iter().find(|inner| inner.name == file.text(name)) {
            edits.insert(name.span().start, format!("{}.", inner.owner));
        }
    }
}

/// The accessors that are as public as the property: `get;` for `{ get; private set; }`.
fn public_accessors(file: &ParsedFile, property: Node<'_>) -> String {
    // `int Total => 1;` and a record's parameter have no list.
    let Some(list) = property.field("accessors") else { return "get;".into() };
    let mut accessors = Vec::new();
    for accessor in list.parts_of_kind("accessor_declaration") {
        // Any modifier of an accessor other than `readonly` is an access modifier, and makes it less visible.
        let is_restricted = accessor.parts_of_kind("modifier").into_iter().any(|word| file.text(word) != "readonly");
        if !is_restricted && let Some(keyword) = accessor.field("name") {
            accessors.push(format!("{};", file.text(keyword)));
        }
    }
    accessors.join(" ")
}

/// The `where` clauses of a type or method, each after a space.
fn constraints(file: &ParsedFile, declaration: Node<'_>) -> String {
    let clauses = declaration.parts_of_kind("type_parameter_constraints_clause");
    clauses.into_iter().flat_map(|clause| [" ", file.text(clause)]).collect()
}

/// The lines of a symbol's doc comment, without their indentation.
fn doc_lines(file: &ParsedFile, id: SymbolId) -> Vec<&str> {
    let text = file.symbol(id).doc.map_or("", |doc| doc.of(file.source()));
    // In the interface there is nothing to inherit the text from.
    if text.contains("<inheritdoc") {
        return Vec::new();
    }
    text.lines().map(str::trim).collect()
}
