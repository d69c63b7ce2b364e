//! Elixir's declarations are ordinary calls, and what belongs to one stands beside it. So a whole
//! block of statements is read at once.

use tree_sitter::Node;

use super::common::{is_long, items_of, texts};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};

pub(super) static LANGUAGE: Language = Language {
    name: "elixir",
    file_types: &[
        FileType::parsed("elixir", &["ex", "exs"], || tree_sitter_elixir::LANGUAGE.into()),
        FileType::unparsed("elixir-template", &["heex", "eex", "leex"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::elixir::PROJECTS,
    navigation: staged::navigation::elixir::NAVIGATION,
    editing: staged::editing::elixir::EDITING,
    checking: staged::checking::elixir::CHECKING,
    linking: staged::linking::elixir::LINKING,
    testing: staged::testing::elixir::TESTING,
    review: staged::review::elixir::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["char", "charlist", "sigil", "string"],
    interpolations: &["interpolation"],
    declarations: &["block", "body", "call", "do_block", "else_block", "source"],
    declare,
    ..SyntaxRules::DEFAULT
};

/// Module attributes that describe the declaration below them.
const ANNOTATIONS: &[&str] = &["decorate", "deprecated", "doc", "impl", "spec", "typedoc"];

/// Module attributes that instruct the compiler or ExUnit, and are not constants.
const DIRECTIVES: &[&str] = &[
    "after_compile",
    "after_verify",
    "before_compile",
    "behaviour",
    "compile",
    "derive",
    "describetag",
    "dialyzer",
    "enforce_keys",
    "external_resource",
    "file",
    "moduledoc",
    "moduletag",
    "on_definition",
    "on_load",
    "optional_callbacks",
    "tag",
    "vsn",
];

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    if node.kind() != "call" {
        block(cx, node);
    } else if matches!(cx.text(node.field("target")?), "alias" | "import" | "require" | "use") {
        cx.add_import(node);
    }
    Some(())
}

/// A call such as `def run(job)`, or an attribute such as `@limit 10`.
struct Statement<'t> {
    node: Node<'t>,
    target: Node<'t>,
    word: &'t str,
    is_attribute: bool,
    arguments: Vec<Node<'t>>,
}

impl<'t> Statement<'t> {
    fn of(cx: &Outliner<'t>, node: Node<'t>) -> Option<Self> {
        let is_attribute = node.kind() == "unary_operator" && cx.text(node).starts_with('@');
        let call = if is_attribute { node.field("operand")? } else { node };
        let target = call.field("target").filter(|target| target.kind() == "identifier")?;
        let arguments = items_of(call.part_of_kind("arguments"));
        Some(Self { node, target, word: cx.text(target), is_attribute, arguments })
    }

    fn is_doc(&self) -> bool {
        self.is_attribute
            && matches!(self.word, "doc" | "typedoc" | "moduledoc")
            && self.arguments.first().is_some_and(|text| matches!(text.kind(), "string" | "sigil"))
    }

    fn option(&self, cx: &Outliner<'t>, key: &str) -> Option<Node<'t>> {
        let pairs = self.arguments.last()?.parts_of_kind("pair");
        pairs.into_iter().find(|pair| pair.field("key").is_some_and(|it| cx.text(it).trim_end() == key))?.field("value")
    }
}

fn block<'t>(cx: &mut Outliner<'t>, node: Node<'t>) {
    let mut found: Vec<Declaration> = Vec::new();
    let mut annotations = Vec::new();
    let mut follows_clause = false;
    for item in node.items() {
        let statement = Statement::of(cx, item);
        if statement.as_ref().is_some_and(|it| it.is_attribute && ANNOTATIONS.contains(&it.word)) {
            annotations.extend(statement);
            continue;
        }
        let declaration = statement.as_ref().and_then(|it| declaration(cx, it));
        let is_clause = declaration.as_ref().is_some_and(|it| it.symbol.kind == Kind::Function);
        match (declaration, found.last_mut()) {
            (Some(next), Some(first)) if is_clause && follows_clause && is_same_function(first, &next) => {
                first.symbol.extent.end = next.symbol.extent.end;
            }
            (Some(declaration), _) => found.push(annotated(declaration, &annotations)),
            (None, _) => found.extend(statement.iter().flat_map(|it| struct_fields(cx, it))),
        }
        annotations.clear();
        follows_clause = is_clause;
    }
    found.into_iter().for_each(|declaration| cx.add(declaration));
}

fn is_same_function(first: &Declaration, next: &Declaration) -> bool {
    let arity = |it: &Declaration| it.symbol.parameters.as_ref().map(Vec::len);
    first.symbol.name == next.symbol.name && arity(first) == arity(next)
}

/// A leading `@doc` stays outside the extent, as a doc comment does.
fn annotated(declaration: Declaration, annotations: &[Statement<'_>]) -> Declaration {
    let doc = annotations.iter().find(|it| it.is_doc()).map(|it| it.node.span()).or(declaration.symbol.doc);
    declaration.attributes(annotations.iter().skip_while(|it| it.is_doc()).map(|it| it.node)).doc(doc)
}

fn declaration<'t>(cx: &Outliner<'t>, statement: &Statement<'t>) -> Option<Declaration> {
    let first = *statement.arguments.first()?;
    let (kind, visibility) = match (statement.is_attribute, statement.word) {
        (false, "defmodule") => return module(cx, statement, Kind::Module),
        (false, "defprotocol") => return module(cx, statement, Kind::Interface),
        (false, "defimpl") => return module(cx, statement, Kind::Extension),
        (false, "def" | "defmacro" | "defguard" | "defdelegate") => (Kind::Function, Visibility::Public),
        (false, "defp" | "defmacrop" | "defguardp") => (Kind::Function, Visibility::Private),
        (true, "callback" | "macrocallback") => (Kind::Method, Visibility::Public),
        (true, "type" | "opaque") => (Kind::Type, Visibility::Public),
        (true, "typep") => (Kind::Type, Visibility::Private),
        (true, word) if !DIRECTIVES.contains(&word) => {
            let constant = cx.declaration(Kind::Constant, statement.node, statement.target);
            return Some(constant.body(Some(first).filter(|it| is_long(cx, *it))).visibility(Visibility::Private));
        }
        _ => return None,
    };
    let (name, parameters) = head(cx, first)?;
    let declaration = cx.declaration(kind, statement.node, name).visibility(visibility);
    Some(match kind {
        Kind::Type => declaration.body(first.field("right").filter(|value| is_long(cx, *value))),
        _ => declaration.header_through(first).parameters(texts(cx, parameters)),
    })
}

/// The name and parameters in `run(job) when ready`, `run(job) :: result` or `left <> right`.
fn head<'t>(cx: &Outliner<'t>, mut node: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    let operator = |node: Node<'t>| node.field("operator").map(|it| cx.text(it));
    while matches!(operator(node), Some("when" | "::")) {
        node = node.field("left")?;
    }
    let (name, parameters) = match node.kind() {
        "identifier" => (node, Vec::new()),
        "call" => {
            (node.field("target").filter(|it| it.kind() == "identifier")?, items_of(node.part_of_kind("arguments")))
        }
        _ => (node.field("operator")?, node.items()),
    };
    let shown = |parameter: Node<'t>| match operator(parameter) {
        Some("\\\\") => parameter.field("left"),
        Some("::") => parameter.field("right"),
        _ => Some(parameter),
    };
    // The name of `def unquote(name)` is known only when it is compiled.
    (cx.text(name) != "unquote").then(|| (name, parameters.into_iter().filter_map(shown).collect()))
}

/// An implementation is named after the type that it is for, if it states one.
fn module<'t>(cx: &Outliner<'t>, statement: &Statement<'t>, kind: Kind) -> Option<Declaration> {
    let first = *statement.arguments.first()?;
    let name = statement.option(cx, "for:").filter(|it| it.kind() == "alias").unwrap_or(first);
    let body = statement.node.part_of_kind("do_block");
    let inner: Vec<_> = items_of(body).into_iter().filter_map(|item| Statement::of(cx, item)).collect();
    let behaviours = inner.iter().filter(|it| it.is_attribute && it.word == "behaviour");
    let protocol = Some(first).filter(|_| kind == Kind::Extension);
    let bases = protocol.into_iter().chain(behaviours.filter_map(|it| it.arguments.first().copied()));
    let doc = inner.iter().find(|it| it.word == "moduledoc" && it.is_doc()).map(|it| it.node.span());
    let declaration = cx.declaration(kind, statement.node, name).split_name(".");
    matches!(name.kind(), "alias" | "atom" | "dot").then(|| declaration.body(body).bases(texts(cx, bases)).doc(doc))
}

fn struct_fields<'t>(cx: &Outliner<'t>, statement: &Statement<'t>) -> Vec<Declaration> {
    if !matches!(statement.word, "defstruct" | "defexception") {
        return Vec::new();
    }
    let opened = |kind: &'static str| move |node: Node<'t>| if node.kind() == kind { node.items() } else { vec![node] };
    let field = |entry: Node<'t>| {
        let name = entry.field("key").or(Some(entry).filter(|it| it.kind() == "atom"))?;
        let mut field = cx.declaration(Kind::Field, entry, name);
        // A key's token takes in the space after it.
        field.symbol.name_span.end = name.span().start + field.symbol.name.len() as u32;
        Some(field.trim_name(":", "").trim_name("", ":").body(entry.field("value").filter(|it| is_long(cx, *it))))
    };
    statement
        .arguments
        .iter()
        .copied()
        .flat_map(opened("list"))
        .flat_map(opened("keywords"))
        .filter_map(field)
        .collect()
}
