//! This file reads the parameter list of a declaration.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;
use symbridge_edit::Parsed;

/// A declaration that has a parameter list.
pub(crate) struct Function {
    /// The list with its parentheses. JavaScript's `item => 1` has none.
    pub(crate) list: Span,
    /// What stands between the commas, in order. Go's `a, b int` is one item with two parameters.
    pub(crate) items: Vec<Span>,
    /// The parameters in order, without a receiver such as `self`.
    pub(crate) parameters: Vec<Parameter>,
    /// Whether its first item is a receiver.
    pub(crate) has_receiver: bool,
    /// Whether a call on its class passes the receiver as an argument, as `Cart.total(cart)` does.
    pub(crate) takes_receiver_as_argument: bool,
    /// Whether a type is written for its result or for any parameter.
    pub(crate) has_types: bool,
    pub(crate) body: Option<Span>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    /// Its name, or its pattern. It is empty where Go has only a type.
    pub(crate) name: Span,
    /// Its position in [`Function::items`].
    pub(crate) item: usize,
    /// Its type, in Go. Other languages never need it apart from the item.
    pub(crate) written_type: Span,
    pub(crate) role: Role,
    pub(crate) is_optional: bool,
    /// Whether it also declares a field, as TypeScript's `constructor(private size: number)` does.
    pub(crate) is_field: bool,
}

/// How a parameter gets its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// By its position, or in Python by its name.
    Positional,
    /// It stands after Python's `*`.
    KeywordOnly,
    /// It takes all further positional arguments.
    Rest,
    /// It is Python's `**kwargs`.
    KeywordRest,
    /// It is Python's `*` or `/`, and takes none.
    Marker,
}

impl Function {
    /// Reads the function whose name is declared at `offset`, if one is.
    pub(crate) fn named_at(file: &Parsed, offset: u32) -> Option<Self> {
        let name = file.token_at(offset)?;
        let declaration = name.parent()?;
        let is_its_name = ["name", "key", "property"].iter().any(|field| declaration.field(field) == Some(name));
        // In `export default function () {}`, the keyword stands for the name.
        let is_default_export = name.kind() == "default" && declaration.kind() == "export_statement";
        if !is_its_name && !is_default_export {
            return None;
        }
        // In `const total = () => 1` and `total: () => number`, the function is the value or the type.
        let written_type = declaration.field("type").and_then(|annotation| annotation.named_child(0));
        let candidates = [Some(declaration), declaration.field("value"), written_type];
        candidates.into_iter().flatten().find_map(|function| Self::of(file, function))
    }

    /// Reads the type in `const total: (cart: Cart) => number = (cart) => 1`, which repeats the parameters of the value.
    pub(crate) fn type_of_value_at(file: &Parsed, offset: u32) -> Option<Self> {
        let declaration = file.token_at(offset)?.parent()?;
        Self::of(file, declaration.field("value")?)?;
        Self::of(file, declaration.field("type")?.named_child(0)?)
    }

    /// Gives `None` unless the node has parameters.
    fn of(file: &Parsed, function: Node<'_>) -> Option<Self> {
        let list = function.field("parameters").or(function.field("parameter"))?;
        let mut nodes = if function.field("parameters").is_some() { list.items() } else { vec![list] };
        nodes.retain(|node| node.kind() != "attribute_item");
        let has_receiver = nodes.first().is_some_and(|&first| is_receiver(file, function, first));
        let mut parameters = Vec::new();
        for (item, &node) in nodes.iter().enumerate().skip(usize::from(has_receiver)) {
            add_parameters(file, node, item, &mut parameters);
        }
        Some(Self {
            list: list.span(),
            items: nodes.iter().map(|node| node.span()).collect(),
            parameters,
            has_receiver,
            takes_receiver_as_argument: has_receiver && !has_decorator(file, function, "@classmethod"),
            has_types: function.field("return_type").is_some() || nodes.iter().any(|it| it.field("type").is_some()),
            body: function.field("body").map(NodeExt::span),
        })
    }

    /// Returns the position in [`Self::parameters`] of the one called `name`.
    pub(crate) fn position_of(&self, file: &Parsed, name: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.role != Role::Marker && parameter.name.of(file.source()) == name)
    }
}

fn is_receiver(file: &Parsed, function: Node<'_>, first: Node<'_>) -> bool {
    match file.refactorer {
        Refactorer::TypeScript => first.field("pattern").is_some_and(|pattern| pattern.kind() == "this"),
        Refactorer::Rust => {
            first.kind() == "self_parameter" || first.field("pattern").is_some_and(|it| file.text(it) == "self")
        }
        Refactorer::Python => {
            let mut outer = std::iter::successors(function.parent(), Node::parent);
            let owner = outer.find(|node| matches!(node.kind(), "class_definition" | "function_definition"));
            let is_method = owner.is_some_and(|owner| owner.kind() == "class_definition");
            is_method && !has_decorator(file, function, "@staticmethod") && !file.text(first).starts_with('*')
        }
        // Go's receiver has a list of its own.
        Refactorer::Go => false,
    }
}

fn has_decorator(file: &Parsed, function: Node<'_>, decorator: &str) -> bool {
    let decorators = function.parent().map(|parent| parent.parts_of_kind("decorator")).unwrap_or_default();
    decorators.iter().any(|&node| file.text(node) == decorator)
}

/// Adds the parameters that the item `node` declares.
fn add_parameters(file: &Parsed, node: Node<'_>, item: usize, parameters: &mut Vec<Parameter>) {
    let nothing = Span { end: node.span().start, ..node.span() };
    let text = file.text(node);
    let follows_star =
        parameters.iter().any(|it| file.source()[it.name.start as usize..].starts_with('*') || it.role == Role::Rest);
    let role = match node.kind() {
        "keyword_separator" | "positional_separator" => Role::Marker,
        "variadic_parameter_declaration" | "variadic_parameter" => Role::Rest,
        _ if text.starts_with("**") => Role::KeywordRest,
        _ if text.starts_with("...") || (file.refactorer == Refactorer::Python && text.starts_with('*')) => Role::Rest,
        _ if follows_star && file.refactorer == Refactorer::Python => Role::KeywordOnly,
        _ => Role::Positional,
    };
    let parameter = Parameter {
        name: nothing,
        item,
        written_type: node.field("type").map_or(nothing, NodeExt::span),
        role,
        is_optional: node.field("value").is_some()
            || matches!(node.kind(), "optional_parameter" | "assignment_pattern"),
        is_field: node.has_part("accessibility_modifier") || node.has_part("readonly"),
    };

    if file.refactorer == Refactorer::Go {
        let names: Vec<Span> = node.fields("name").into_iter().map(NodeExt::span).collect();
        let names = if names.is_empty() { vec![nothing] } else { names };
        parameters.extend(names.into_iter().map(|name| Parameter { name, ..parameter.clone() }));
        return;
    }
    let mut name = ["pattern", "name", "left"].iter().find_map(|field| node.field(field)).unwrap_or(node);
    // The name is inside `size: int`, `*sizes`, `...sizes` and `mut size`.
    while matches!(name.kind(), "typed_parameter" | "list_splat_pattern" | "dictionary_splat_pattern" | "rest_pattern")
        && let Some(inner) = name.named_child(0)
    {
        name = inner;
    }
    parameters.push(Parameter { name: name.span(), ..parameter });
}
