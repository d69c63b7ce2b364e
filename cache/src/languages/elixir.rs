//! The rules for Elixir.
//!
//! To the grammar, a declaration such as `def run(job)` is an ordinary call, and its `@doc`, its `@spec` and its other
//! clauses are separate statements beside it. So a whole block of statements is read at once.

use tree_sitter::Node;

use super::common::{if_long, items_of};
use super::imports::{alias, import_of};
use super::rules::NameScope;
use super::rules::editing::{Blocks, EditingRules};
use super::rules::linking::LinkingRules;
use super::rules::navigation::NavigationRules;
use super::rules::review::{Layout, ReviewRules};
use super::rules::testing::{TestCommand, TestFiles, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Import, Kind, Modifiers, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::Span;

pub(super) static LANGUAGE: Language = Language {
    name: "elixir",
    file_types: &[
        FileType::parsed("elixir", &["ex", "exs"], || tree_sitter_elixir::LANGUAGE.into()),
        FileType::unparsed("elixir-template", &["heex", "eex", "leex"]),
    ],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

/// `run/1` and `run/2` are different functions, so they count as overloads.
const NAVIGATION: NavigationRules = NavigationRules::OVERLOADING;

const EDITING: EditingRules = EditingRules {
    indentation: "  ",
    blocks: Blocks::ClosedBy("end"),
    clash_scope: NameScope::Project,
    name_suffixes: &['?', '!'],
    harmless_attributes: &["deprecated", "doc", "spec"],
    ..EditingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules { inert_attributes: &["doc", "spec"], ..LinkingRules::DEFAULT };

const TESTING: TestingRules = TestingRules {
    process_starters: &["System.cmd", "System.shell", "Port.open"],
    test_files: TestFiles::in_snake_case(&["exs"]),
    manifests: &["mix.lock"],
    suite_markers: &["mix.exs"],
    runner: TestRunner::Command(|_, tests| TestCommand::with_files("mix test", "mix test", tests)),
    ..TestingRules::DEFAULT
};

const REVIEW: ReviewRules = ReviewRules {
    layout: Layout::LineEnds,
    move_scope: NameScope::Project,
    // `true ->` is the last arm of a `cond`.
    default_arms: &["_ ->", "true ->"],
    branching_calls: &["if", "unless", "for", "with"],
    ..ReviewRules::DEFAULT
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["char", "charlist", "sigil", "string"],
    interpolations: &["interpolation"],
    // All but `call` are blocks of statements. `source` is the file, and a `body` is what follows a `->`.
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

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    if node.kind() != "call" {
        add_block(cx, node);
    } else if matches!(cx.field_text(node, "target")?, "alias" | "import" | "require" | "use") {
        cx.add_import(read_import(cx, &Statement::of(cx, node)?));
    }
    Some(())
}

/// A call such as `def run(job)`, or an attribute such as `@limit 10`.
struct Statement<'t> {
    node: Node<'t>,
    /// The name that is called: `def` or `limit`.
    target: Node<'t>,
    /// The text of `target`.
    word: &'t str,
    is_attribute: bool,
    arguments: Vec<Node<'t>>,
}

impl<'t> Statement<'t> {
    fn of(cx: &Collector<'t>, node: Node<'t>) -> Option<Self> {
        let is_attribute = node.kind() == "unary_operator" && cx.text(node).starts_with('@');
        let call = if is_attribute { node.field("operand")? } else { node };
        let target = call.field("target").filter(|target| target.kind() == "identifier")?;
        let arguments = items_of(call.part_of_kind("arguments"));
        Some(Self { node, target, word: cx.text(target), is_attribute, arguments })
    }

    /// Whether it is documentation, which `@doc false` is not.
    fn is_doc(&self) -> bool {
        self.is_attribute
            && matches!(self.word, "doc" | "typedoc" | "moduledoc")
            && self.arguments.first().is_some_and(|text| matches!(text.kind(), "string" | "sigil"))
    }

    /// The value of a keyword argument, such as `for:`.
    fn option(&self, cx: &Collector<'t>, key: &str) -> Option<Node<'t>> {
        let pairs = self.arguments.last()?.parts_of_kind("pair");
        // The token of a key takes in the space after its colon.
        let pair = pairs.into_iter().find(|pair| cx.field_text(*pair, "key").map(str::trim_end) == Some(key))?;
        pair.field("value")
    }
}

/// Adds what the statements directly inside `block` declare.
fn add_block<'t>(cx: &mut Collector<'t>, block: Node<'t>) {
    // The declarations are added only at the end, since a later clause of a function widens the extent of the first.
    let mut found: Vec<Declaration> = Vec::new();
    // The `@doc`, `@spec` and the like that wait for the declaration below them.
    let mut annotations = Vec::new();
    let mut follows_clause = false;
    for item in block.items() {
        let mut is_clause = false;
        if let Some(statement) = Statement::of(cx, item) {
            if statement.is_attribute && ANNOTATIONS.contains(&statement.word) {
                annotations.push(statement);
                continue;
            }
            if let Some(declaration) = read_declaration(cx, &statement) {
                is_clause = declaration.symbol.kind == Kind::Function;
                match found.last_mut() {
                    // Adjacent clauses of one function are one symbol.
                    Some(first) if is_clause && follows_clause && is_same_function(first, &declaration) => {
                        first.symbol.extent.end = declaration.symbol.extent.end;
                    }
                    _ => found.push(annotated(declaration, &annotations)),
                }
            } else if matches!(statement.word, "defstruct" | "defexception") {
                found.extend(struct_fields(cx, &statement));
            }
        }
        annotations.clear();
        follows_clause = is_clause;
    }
    for declaration in found {
        cx.add(declaration);
    }
}

/// Whether two clauses belong to one function. `run/1` and `run/2` are different functions.
fn is_same_function(first: &Declaration, next: &Declaration) -> bool {
    let parameter_count = |clause: &Declaration| clause.symbol.parameters.as_ref().map(Vec::len);
    first.symbol.name == next.symbol.name && parameter_count(first) == parameter_count(next)
}

/// Gives `declaration` the annotations above it. A leading `@doc` stays outside the extent, as a doc comment does.
fn annotated(declaration: Declaration, annotations: &[Statement<'_>]) -> Declaration {
    let doc = annotations.iter().find(|annotation| annotation.is_doc()).map(|doc| doc.node.span());
    // A module has its documentation already, from the `@moduledoc` inside it.
    let doc = doc.or(declaration.symbol.doc);
    let attributes = annotations.iter().skip_while(|annotation| annotation.is_doc());
    declaration.attributes(attributes.map(|annotation| annotation.node)).doc(doc)
}

/// Reads what `statement` declares, if anything. An attribute with no special meaning, as `@limit 10`, is a constant.
fn read_declaration<'t>(cx: &Collector<'t>, statement: &Statement<'t>) -> Option<Declaration> {
    if statement.is_attribute {
        return match statement.word {
            "callback" | "macrocallback" => function(cx, statement, Kind::Method),
            "type" | "opaque" => type_definition(cx, statement),
            "typep" => Some(type_definition(cx, statement)?.visibility(Visibility::Private)),
            word if DIRECTIVES.contains(&word) => None,
            _ => {
                let value = *statement.arguments.first()?;
                let constant = cx.declaration(Kind::Constant, statement.node, statement.target);
                Some(constant.body(if_long(cx, Some(value))).visibility(Visibility::Private))
            }
        };
    }
    match statement.word {
        "defmodule" => module(cx, statement, Kind::Module),
        "defprotocol" => module(cx, statement, Kind::Interface),
        "defimpl" => module(cx, statement, Kind::Extension),
        "def" | "defmacro" | "defguard" | "defdelegate" => function(cx, statement, Kind::Function),
        "defp" | "defmacrop" | "defguardp" => {
            Some(function(cx, statement, Kind::Function)?.visibility(Visibility::Private))
        }
        _ => None,
    }
}

/// Reads one clause of a function or macro, or a `@callback`.
fn function<'t>(cx: &Collector<'t>, statement: &Statement<'t>, kind: Kind) -> Option<Declaration> {
    let head = *statement.arguments.first()?;
    let (name, nodes) = name_and_parameters(cx, head)?;
    let mut parameters = Parameters::default();
    for parameter in nodes {
        // `size \\ 1` has a default value, and a callback's `size :: integer` has a type.
        let (shown, takes) = match cx.field_text(parameter, "operator") {
            Some("\\\\") => (parameter.field("left"), Takes::Optional),
            Some("::") => (parameter.field("right"), Takes::One),
            _ => (Some(parameter), Takes::One),
        };
        if let Some(shown) = shown {
            parameters.add(cx.text(shown), takes);
        }
    }

    let is_macro = matches!(statement.word, "defmacro" | "defmacrop");
    let declaration = cx
        .declaration(kind, statement.node, name)
        .header_through(head)
        .modifiers(if is_macro { Modifiers::MACRO } else { Modifiers::NONE })
        .parameters(Some(parameters));
    Some(declaration)
}

/// Reads `@type name :: definition`.
fn type_definition<'t>(cx: &Collector<'t>, statement: &Statement<'t>) -> Option<Declaration> {
    let definition = *statement.arguments.first()?;
    let (name, _) = name_and_parameters(cx, definition)?;
    Some(cx.declaration(Kind::Type, statement.node, name).body(if_long(cx, definition.field("right"))))
}

/// Takes apart a head such as `run(job) when ready`, `run(job) :: result` or `left <> right`.
fn name_and_parameters<'t>(cx: &Collector<'t>, mut head: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    while matches!(cx.field_text(head, "operator"), Some("when" | "::")) {
        head = head.field("left")?;
    }
    let (name, parameters) = match head.kind() {
        "identifier" => (head, Vec::new()),
        "call" => {
            let name = head.field("target").filter(|target| target.kind() == "identifier")?;
            (name, items_of(head.part_of_kind("arguments")))
        }
        _ => (head.field("operator")?, head.items()),
    };
    // The name of `def unquote(name)` is known only when it is compiled.
    if cx.text(name) == "unquote" { None } else { Some((name, parameters)) }
}

/// Reads a module, a protocol or the implementation of one.
fn module<'t>(cx: &Collector<'t>, statement: &Statement<'t>, kind: Kind) -> Option<Declaration> {
    let first = *statement.arguments.first()?;
    // `defimpl Size, for: Cart` is named `Cart`, and has `Size` as its base. The grammar calls a module's name
    // an `alias`.
    let name = statement.option(cx, "for:").filter(|implementer| implementer.kind() == "alias").unwrap_or(first);
    // These are `Shop.Cart`, `:cart` and `__MODULE__.Line`. Any other name is known only when it is compiled.
    if !matches!(name.kind(), "alias" | "atom" | "dot") {
        return None;
    }

    let mut bases = Vec::new();
    if kind == Kind::Extension {
        bases.push(first);
    }
    let mut doc = None;
    let body = statement.node.part_of_kind("do_block");
    for inner in items_of(body).into_iter().filter_map(|item| Statement::of(cx, item)) {
        if inner.is_attribute && inner.word == "behaviour" {
            bases.extend(inner.arguments.first());
        } else if inner.word == "moduledoc" && inner.is_doc() {
            doc.get_or_insert(inner.node.span());
        }
    }
    Some(cx.declaration(kind, statement.node, name).split_name(".").body(body).bases(cx.texts(bases)).doc(doc))
}

/// The fields in `defstruct [:name, size: 0]`, which may also be written without the brackets.
fn struct_fields<'t>(cx: &Collector<'t>, statement: &Statement<'t>) -> Vec<Declaration> {
    let entries = flatten(&flatten(&statement.arguments, "list"), "keywords");
    let mut fields = Vec::new();
    for entry in entries {
        let name = match entry.field("key") {
            Some(key) => key,
            None if entry.kind() == "atom" => entry,
            None => continue,
        };
        let mut field = cx.declaration(Kind::Field, entry, name);
        // The token of the key in `size: 0` takes in the space after the colon, which the name's span must not.
        field.symbol.name_span.end = name.span().start + field.symbol.name.len() as u32;
        // The colon is before the name in `:name`, and after it in `size:`.
        fields.push(field.trim_name(":", "").trim_name("", ":").body(if_long(cx, entry.field("value"))));
    }
    fields
}

/// `nodes`, with each one of this kind replaced by its items.
fn flatten<'t>(nodes: &[Node<'t>], kind: &str) -> Vec<Node<'t>> {
    nodes.iter().flat_map(|&node| if node.kind() == kind { node.items() } else { vec![node] }).collect()
}

/// Reads `alias`, `import`, `require` or `use`, with the new name that `as:` may give.
fn read_import<'t>(cx: &Collector<'t>, statement: &Statement<'t>) -> Import {
    // `alias Shop.{Cart, Item}` names no single module, and so gets no target.
    let module = statement.arguments.first().copied().filter(|module| matches!(module.kind(), "alias" | "atom"));
    let mut import = import_of(cx, statement.node, module);
    if let (Some(module), Some(name)) = (module, statement.option(cx, "as:")) {
        let mut alias = alias(cx, name, module);
        // The grammar has all of `Shop.Cart` as one token.
        if let Some((_, last)) = cx.text(module).rsplit_once('.') {
            alias.original = last.into();
            alias.original_span = Some(Span::new(module.end_byte() - last.len(), module.end_byte()));
        }
        import.aliases.push(alias);
    }
    import
}
