//! Declares a type's public members in a new interface, which the type then implements.

use symbridge_base::error;
use symbridge_base::error::{Result, did_you_mean};
use symbridge_base::phrases::listed;
use symbridge_cache::syntax::{Kind, Node, NodeExt, Symbol, SymbolId, Visibility};
use symbridge_cache::text::{Replacement, Span};
use symbridge_edit::Draft;
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::code::{Code, descendants, is_code};
use super::conditionals::{directives, wrapped};
use super::names::{expect_identifier, is_unqualified, namespace_at, nested_name, says};
use super::splices::Splices;
use super::{about_sites, apply, new_file, refusal, usings};

const OF_EVERY_OBJECT: [&str; 3] = ["ToString", "Equals", "GetHashCode"];

/// Without `members`, it takes all that an interface can have.
pub async fn plan(
    query: &Query,
    target: Target,
    name: String,
    members: Vec<String>,
    target_path: String,
) -> Result<Draft> {
    let name = if name.is_empty() { format!("I{}", target.symbol().name) } else { name };
    expect_identifier("new_name", &name)?;
    let extract = move |query: &Query| extract(query, &target, &name, &members, &target_path);
    let (draft, on_trial) = query.blocking(extract).await?;
    usings::prune(query, draft, on_trial).await
}

fn extract(
    query: &Query,
    target: &Target,
    name: &str,
    chosen: &[String],
    target_path: &str,
) -> Result<(Draft, usings::OnTrial)> {
    let parts = target.declarations.iter().map(|(document, id)| Ok((Code::of(document.clone())?, *id)));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    parts
        .sort_by_key(|(code, id)| (code.document.is_generated(), code.document.path.stem() != &*code.symbol(*id).name));
    if !matches!(target.symbol().kind, Kind::Class | Kind::Struct)
        || parts.iter().any(|(it, id)| says(it.symbol(*id), "static"))
    {
        let problem = format!("{} cannot implement an interface", target.name_path());
        return Err(
            error::Code::InvalidArgument.error(format!("{problem}. Name a class, record or struct that is not static"))
        );
    }
    let (home, id) = (&parts[0].0, parts[0].1);
    let outermost = home.document.outline.path(id).into_iter().find(|&it| home.symbol(it).kind.is_type()).unwrap_or(id);
    check_name_is_free(query, target, name)?;
    let members = choose(&parts, chosen, &target.name_path())?;
    let path = new_file::path_for(query, &home.document.path, name, target_path)?;
    let mut draft = Draft::new(query.workspace.clone(), format!("extract {name} from {}", target.name_path()));
    let content = interface(&parts, &members, outermost, name)?;
    new_file::create(query, &mut draft, home, outermost, &content, &path)?;
    apply(query, &mut draft, &home.document, &[as_base(home, id, name)?])?;

    let in_force = |(code, id): &(Code, SymbolId)| usings::in_force(code, code.symbol(*id).name_span.start);
    let wanted: Vec<String> = parts.iter().flat_map(in_force).collect();
    let document = draft.document(&path)?;
    let declared = document.outline.symbols.iter().find(|it| it.kind == Kind::Interface);
    usings::add(&mut draft, &path, declared.map_or(0, |it| it.name_span.start), &wanted)?;
    let is_certain = directives(&content).next().is_none();
    Ok((draft, vec![(path, if is_certain { wanted } else { Vec::new() })]))
}

fn check_name_is_free(query: &Query, target: &Target, name: &str) -> Result<()> {
    let namespace = namespace_at(target.document(), target.symbol().name_span.start);
    let mut others = declarations_named(query, name, target.language(), Kind::is_type)?;
    others.retain(|site| {
        query.workspace.document(&site.file).is_ok_and(|it| namespace_at(&it, site.offset) == namespace)
    });
    let Some(clash) = about_sites(query, &format!("{name} is in use"), others) else { return Ok(()) };
    Err(error::Code::Refused.error(format!("{clash}\nChoose another new_name")))
}

fn choose<'a>(parts: &'a [(Code, SymbolId)], chosen: &[String], owner: &str) -> Result<Vec<(&'a Code, SymbolId)>> {
    let fits = |it: &Symbol| {
        matches!(it.kind, Kind::Method | Kind::Property | Kind::Event)
            && it.visibility == Visibility::Public
            && !says(it, "static")
    };
    let is_positional = |code: &Code, id| code.declaration(id).is_ok_and(|it| it.kind() == "parameter");
    let mut members: Vec<(&Code, SymbolId)> = Vec::new();
    for (code, id) in parts {
        let children = code.document.outline.children(Some(*id));
        members.extend(children.filter(|&it| fits(code.symbol(it)) || is_positional(code, it)).map(|it| (code, it)));
    }
    let names: Vec<&str> = members.iter().map(|&(code, id)| &*code.symbol(id).name).collect();
    if let Some(unknown) = chosen.iter().find(|it| !names.contains(&it.trim())) {
        let (guess, known) = (did_you_mean(unknown, names.iter().copied()), listed(&names, 40));
        return Err(error::Code::NotFound
            .error(format!("{owner} has no public instance member {unknown}.{guess} Choose from: {known}")));
    }
    let mut seen = Vec::new();
    members.retain(|&(code, id)| {
        let it = code.symbol(id);
        // The two halves of a partial member are one.
        let key = (it.name.clone(), it.parameters.clone());
        let is_repeat = it.is_partial && seen.contains(&key);
        seen.push(key);
        !is_repeat
            && match chosen {
                [] => !(OF_EVERY_OBJECT.contains(&&*it.name) && says(it, "override")),
                _ => chosen.iter().any(|name| name.trim() == &*it.name),
            }
    });
    if members.is_empty() {
        Err(refusal(format!("{owner} has no public instance method, property or event")))
    } else {
        Ok(members)
    }
}

/// It stands where the type `outermost` does, so its first line has no indentation.
fn interface(
    parts: &[(Code, SymbolId)],
    members: &[(&Code, SymbolId)],
    outermost: SymbolId,
    name: &str,
) -> Result<String> {
    let (home, id) = (&parts[0].0, parts[0].1);
    let (node, top) = (home.declaration(id)?, home.symbol(outermost));
    let indent = home.indentation(top.name_span.start);
    let first_member =
        home.document.outline.children(Some(outermost)).map(|it| home.indentation(home.symbol(it).name_span.start));
    let inner =
        first_member.into_iter().find(|it| it.len() > indent.len()).map_or(format!("{indent}    "), str::to_owned);
    let is_public = parts.iter().any(|(code, id)| code.symbol(*id).visibility == Visibility::Public)
        && home.document.outline.ancestors(id).all(|it| home.symbol(it).visibility == Visibility::Public);
    let constrained = parts.iter().filter_map(|(code, id)| Some(constraints(code, code.declaration(*id).ok()?)));
    let is_brace_beside = node
        .field("body")
        .is_some_and(|it| home.line(it.span().start) == home.line(node.field("name").map_or(0, |it| it.span().start)));
    let header = format!(
        "{}{indent}{} interface {name}{}{}{}{{",
        doc(home, id, indent)
            .lines()
            .filter(|it| !it.contains("<param "))
            .flat_map(|it| [it, "\n"])
            .collect::<String>(),
        if is_public { "public" } else { "internal" },
        node.part_of_kind("type_parameter_list").map_or("", |it| home.text(it)),
        constrained.into_iter().find(|it| !it.is_empty()).unwrap_or_default(),
        if is_brace_beside && node.span().of(home.source()).contains('\n') {
            " ".into()
        } else {
            format!("\n{indent}")
        },
    );
    let (given, scope) = (home.conditions(top.name_span.start), members_in_scope(parts));
    let mut declared = Vec::new();
    for &(code, id) in members {
        let text = format!("{}{inner}{}", doc(code, id, &inner), member(code, id, &scope)?);
        declared.push(wrapped(&text, &code.conditions_beyond(code.symbol(id).name_span.start, &given)));
    }
    let gap = if declared.iter().any(|it| it.contains('\n')) { "\n\n" } else { "\n" };
    Ok(format!("{}\n{}\n{indent}}}", header.trim_start(), declared.join(gap)))
}

/// The types and constants that a signature can name inside the type, and what qualifies them outside.
fn members_in_scope(parts: &[(Code, SymbolId)]) -> Vec<(&str, String)> {
    let mut scope = Vec::new();
    for (code, id) in parts {
        let outline = &code.document.outline;
        for owner in outline.path(*id).into_iter().rev().filter(|&it| code.symbol(it).kind.is_type()) {
            let named = outline.children(Some(owner)).map(|it| code.symbol(it));
            let named = named.filter(|it| it.kind.is_type() || it.kind == Kind::Constant);
            scope.extend(named.map(|it| (&*it.name, nested_name(&code.document, owner))));
        }
    }
    scope
}

fn member(code: &Code, id: SymbolId, scope: &[(&str, String)]) -> Result<String> {
    let (node, symbol) = (code.declaration(id)?, code.symbol(id));
    let written_type = node.field("returns").or(node.field("type"));
    let written_type = written_type.or_else(|| node.part_of_kind("variable_declaration")?.field("type"));
    let Some(written_type) = written_type else { return Err(refusal(format!("{} cannot be parsed", symbol.name))) };
    let end = node.field("parameters").map_or(symbol.name_span.end, |it| it.span().end);
    let rest = Span { start: symbol.name_span.start, end };
    if directives(Span { end, ..written_type.span() }.of(code.source())).next().is_some() {
        return Err(refusal(format!("the signature of {} has an #if in it. Leave it out of members", symbol.name)));
    }
    let mut edits = Splices::default();
    for name in [Some(written_type), node.field("parameters")].into_iter().flatten().flat_map(descendants) {
        let is_use = name.kind() == "identifier"
            && is_unqualified(name)
            && name.parent().and_then(|it| it.field("name")) != Some(name);
        if let Some((_, owner)) = scope.iter().find(|(it, _)| is_use && *it == code.text(name)) {
            edits.insert(name.span().start, format!("{owner}."));
        }
    }
    let header = format!("{} {}", edits.take(written_type.span(), code.source()), edits.take(rest, code.source()));
    let safety = if code.has_modifier(node, "unsafe") { "unsafe " } else { "" };
    Ok(match symbol.kind {
        Kind::Method => format!("{safety}{header}{};", constraints(code, node)),
        Kind::Event => format!("event {header};"),
        _ => format!("{safety}{header} {{ {} }}", accessors(code, node)),
    })
}

/// Those that are as public as the property.
fn accessors(code: &Code, property: Node<'_>) -> String {
    let Some(list) = property.field("accessors") else { return "get;".into() };
    let is_open = |it: &Node| it.parts_of_kind("modifier").into_iter().all(|it| code.text(it) == "readonly");
    let open = list.parts_of_kind("accessor_declaration").into_iter().filter(is_open).filter_map(|it| it.field("name"));
    open.map(|it| format!("{};", code.text(it))).collect::<Vec<_>>().join(" ")
}

fn constraints(code: &Code, node: Node<'_>) -> String {
    node.parts_of_kind("type_parameter_constraints_clause").into_iter().flat_map(|it| [" ", code.text(it)]).collect()
}

/// Whole lines. One that only inherits its text has nothing to inherit in the interface.
fn doc(code: &Code, id: SymbolId, indent: &str) -> String {
    let text = code.symbol(id).doc.map_or("", |it| it.of(code.source()));
    let lines = text.lines().filter(|_| !text.contains("<inheritdoc"));
    lines.flat_map(|line| [indent, line.trim(), "\n"]).collect()
}

/// After the last base type that is under no `#if` of its own.
fn as_base(code: &Code, id: SymbolId, name: &str) -> Result<Replacement> {
    let (node, symbol) = (code.declaration(id)?, code.symbol(id));
    let base = match symbol.type_parameters.as_slice() {
        [] => name.to_owned(),
        parameters => format!("{name}<{}>", parameters.join(", ")),
    };
    let header = ["parameter_list", "type_parameter_list"].into_iter().find_map(|kind| node.part_of_kind(kind));
    let header_end = header.map_or(symbol.name_span.end, |it| it.span().end);
    let Some(list) = node.part_of_kind("base_list") else {
        return Ok(Replacement::insertion(header_end, format!(" : {base}")));
    };
    let own = code.conditions(symbol.name_span.start);
    match list.items().into_iter().filter(is_code).rfind(|it| code.conditions(it.span().start) == own) {
        Some(last) => Ok(Replacement::insertion(last.span().end, format!(", {base}"))),
        None => Err(refusal(format!("the base types of {} are all under an #if", symbol.name))),
    }
}

#[test]
fn a_new_base_stays_out_of_a_conditional() {
    let text = "class A : B\n#if X\n, C\n#endif\n{ }";
    assert_eq!(as_base(&super::code::parsed(text), 0, "I").unwrap().span.start as usize, "class A : B".len());
}
