//! `documentSymbol` answers, as each server spells them.

use serde_json::{Value, json};

use crate::declarations::{Declaration, Form, declarations, range};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Bare,
    /// Roslyn since 5.4.
    Roslyn,
    /// Roslyn before that: bare names, `.ctor`, and no namespaces.
    NavigationBar,
    CsharpLs,
}

pub(crate) fn outline(uri: &str, text: &str, style: Style) -> Value {
    let mut all = declarations(uri, text);
    all.retain(|it| style != Style::NavigationBar || it.form != Form::Namespace);
    let tree = nest(&all, text, style);
    if style != Style::CsharpLs {
        return tree;
    }
    let whole = range((0, 0), (text.lines().count(), 0));
    json!([{ "name": uri.rsplit('/').next(), "kind": 1, "range": whole, "selectionRange": whole, "children": tree }])
}

fn nest(mut rest: &[Declaration<'_>], text: &str, style: Style) -> Value {
    let mut entries = Vec::new();
    while let [first, later @ ..] = rest {
        let (inside, after) = later.split_at(later.iter().take_while(|it| first.holds(&it.name)).count());
        let mut entry = entry(first, text, style);
        entry["children"] = nest(inside, text, style);
        entries.push(entry);
        rest = after;
    }
    entries.into()
}

fn entry(declaration: &Declaration<'_>, text: &str, style: Style) -> Value {
    let (name, form) = (declaration.name, declaration.form);
    let kind = if style == Style::Roslyn && form == Form::Constructor { 6 } else { declaration.kind() };
    let label = label(declaration, style);
    let mut entry =
        json!({ "name": label, "kind": kind, "range": declaration.range(), "selectionRange": name.range() });
    if style != Style::Bare && form == Form::Field {
        entry["range"]["start"] = name.range()["start"].clone();
    } else if style == Style::CsharpLs {
        let before: Vec<&str> = text.lines().take(name.line).collect();
        let trivia = before.iter().rev().take_while(|line| line.trim().is_empty() || line.trim().starts_with("//"));
        entry["range"]["start"] = json!({ "line": name.line - trivia.count(), "character": 0 });
    }
    if style == Style::CsharpLs && form == Form::Namespace {
        entry["selectionRange"]["end"]["character"] = (name.column + qualified_name(declaration).len()).into();
    }
    if style == Style::Roslyn {
        (entry["detail"], entry["glyph"]) = (label.into(), 4.into());
    }
    entry
}

fn label(declaration: &Declaration<'_>, style: Style) -> String {
    let (name, result) = (declaration.name.text, declaration.result);
    let parameters = declaration.header.split(['(', ')']).nth(1).unwrap_or_default();
    let types: Vec<&str> = parameters.split(',').filter_map(|it| it.split_whitespace().next()).collect();
    match (style, declaration.form) {
        (Style::Roslyn, Form::Namespace) => qualified_name(declaration).into(),
        (Style::Roslyn, Form::Method) => format!("{name}({}) : {result}", types.join(", ")),
        (Style::Roslyn, Form::Constructor) => format!("{name}({})", types.join(", ")),
        (Style::Roslyn, Form::Property | Form::Field) => format!("{name} : {result}"),
        (Style::NavigationBar, Form::Constructor) => ".ctor".into(),
        (Style::CsharpLs, Form::Namespace) => qualified_name(declaration).rsplit('.').next().unwrap().into(),
        (Style::CsharpLs, Form::Method | Form::Constructor) => format!("{name}({parameters})"),
        _ => name.into(),
    }
}

fn qualified_name<'a>(namespace: &Declaration<'a>) -> &'a str {
    namespace.header.split([' ', ';']).nth(1).unwrap()
}
