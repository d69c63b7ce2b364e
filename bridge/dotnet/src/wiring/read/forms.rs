//! Makes an expression of a node whose children have been read.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use super::parameters::source_in;
use super::walk::{Walk, line_of};
use crate::wiring::expression::{Arguments, Call, Expr, Expression, Form, Lambda, Parameter};
use crate::wiring::type_name::TypeName;

const MAX_SIZE: usize = 200;
const CODE_CHARS: usize = 50;

impl<'t> Walk<'t> {
    pub(super) fn make(&self, node: Node<'t>, form: Form) -> Expr {
        let mut code = String::new();
        for (at, c) in self.text_of(node).chars().take(4 * CODE_CHARS).enumerate() {
            if code.len() >= CODE_CHARS || at == 4 * CODE_CHARS - 1 {
                code.push('…');
                break;
            }
            code.extend(if c.is_whitespace() { (!code.ends_with(' ')).then_some(' ') } else { Some(c) });
        }
        let form = match form {
            // The end of a long chain is still a call.
            Form::Call(call) if form.size() > MAX_SIZE => {
                let cut = |it: Expr| if it.size < MAX_SIZE { it } else { self.make(node, Form::Other) };
                let arguments = Arguments(call.arguments.0.into_iter().map(|(name, it)| (name, cut(it))).collect());
                Form::Call(Call { receiver: call.receiver.map(cut), arguments, ..call })
            }
            form if form.size() > MAX_SIZE => Form::Other,
            form => form,
        };
        Expression { size: form.size(), form, code }.into()
    }

    /// What has been made of `node`, or else what a leaf is.
    pub(super) fn expression(&self, node: Node<'t>) -> Expr {
        let text = self.text_of(node);
        let known = self.done.get(&node.id()).or_else(|| self.variable(text).filter(|_| node.kind() == "identifier"));
        known.cloned().unwrap_or_else(|| {
            let form = match node.kind() {
                "identifier" | "predefined_type" => Form::Name(text.trim_start_matches('@').to_owned()),
                "alias_qualified_name" | "qualified_name" => Form::Name(text.trim_start_matches("global::").to_owned()),
                "this" => Form::This,
                "string_literal" => self.joined(node),
                "verbatim_string_literal" => {
                    let inner = text.strip_prefix("@\"").and_then(|it| it.strip_suffix('"'));
                    inner.map_or(Form::Other, |it| Form::Text(it.replace("\"\"", "\"")))
                }
                "raw_string_literal" if !text.contains('\n') => Form::Text(text.trim_matches('"').to_owned()),
                _ => Form::Other,
            };
            self.make(node, form)
        })
    }

    /// `result` is what it returns, if it is a function.
    pub(super) fn convert(&self, node: Node<'t>, result: Option<Expr>) -> Option<Expr> {
        let child = |name: &str| Some(self.expression(node.field(name)?));
        let first = || Some(self.expression(*node.items().first()?));
        let items = |list: Node<'t>| Form::List(list.items().into_iter().map(|it| self.expression(it)).collect());
        let form = match node.kind() {
            "parenthesized_expression" | "collection_element" | "expression_element" => return first(),
            "postfix_unary_expression" if self.text_of(node).ends_with('!') => return first(),
            "interpolated_string_expression" => self.joined(node),
            "binary_expression" if node.field("operator")?.kind() == "+" => {
                Form::Joined(vec![child("left")?, child("right")?])
            }
            "member_access_expression" => Form::Member(child("expression")?, self.type_in(node, "name")?.name),
            "typeof_expression" => Form::TypeOf(self.type_in(node, "type")?),
            "cast_expression" => Form::Typed(self.type_in(node, "type")?, child("value")),
            "object_creation_expression" => {
                Form::New(self.type_in(node, "type")?, self.arguments(node.field("arguments")))
            }
            "collection_expression" => items(node),
            "array_creation_expression" | "implicit_array_creation_expression" => {
                items(node.part_of_kind("initializer_expression")?)
            }
            "invocation_expression" => match self.call(node, None)? {
                Call { receiver: None, name, .. } if name == "nameof" => {
                    Form::Text(TypeName::parse(self.text_of(*node.field("arguments")?.items().first()?)).name)
                }
                call => Form::Call(call),
            },
            "lambda_expression" | "anonymous_method_expression" => Form::Lambda(self.lambda(node, result)),
            _ => return None,
        };
        Some(self.make(node, form))
    }

    fn type_in(&self, node: Node<'t>, field: &str) -> Option<TypeName> {
        Some(TypeName::parse(self.text_of(node.field(field).filter(|it| it.kind() != "implicit_type")?)))
    }

    fn joined(&self, string: Node<'t>) -> Form {
        let is_interpolated = string.kind() != "string_literal";
        if self.text_of(string).trim_start_matches('$').starts_with("\"\"\"") {
            return Form::Other;
        }
        let piece = |part: Node<'t>| {
            let text = self.text_of(part);
            let form = match (part.kind(), text) {
                ("string_literal_content", _) => Form::Text(text.to_owned()),
                ("string_content", _) => Form::Text(text.replace("{{", "{").replace("}}", "}")),
                ("escape_sequence", "\\\\" | "\\\"" | "\\'" | "{{" | "}}" | "\"\"") => Form::Text(text[1..].to_owned()),
                ("interpolation", _) => match part.items()[..] {
                    [_, inner, _] if is_interpolated => return Some(self.expression(inner)),
                    _ => Form::Other,
                },
                ("escape_sequence", _) => Form::Other,
                _ => return None,
            };
            Some(self.make(part, form))
        };
        Form::Joined(string.items().into_iter().filter_map(piece).collect())
    }

    /// With only the arguments before `until`.
    fn call(&self, node: Node<'t>, until: Option<Node<'t>>) -> Option<Call> {
        let function = node.field("function")?;
        let (receiver, name) = match function.kind() {
            "member_access_expression" => (function.field("expression"), function.field("name")?),
            "member_binding_expression" => {
                let access = self.around.iter().rfind(|it| it.kind() == "conditional_access_expression")?;
                (access.field("condition"), function.field("name")?)
            }
            "identifier" | "generic_name" => (None, function),
            _ => return None,
        };
        let TypeName { name, arguments: types, .. } = TypeName::parse(self.text_of(name));
        let list = node.field("arguments")?;
        let mut arguments = self.arguments(Some(list));
        arguments.0.truncate(list.items().iter().take_while(|it| Some(**it) != until).count());
        Some(Call { receiver: receiver.map(|it| self.expression(it)), name, types, arguments })
    }

    pub(super) fn arguments(&self, list: Option<Node<'t>>) -> Arguments {
        let argument = |node: Node<'t>| {
            let value = node.parts().into_iter().rfind(|it| !it.is_extra()).unwrap_or(node);
            let is_property = node.kind() == "attribute_argument" && value.kind() == "assignment_expression";
            let (name, value) = match value.field("right").filter(|_| is_property) {
                Some(right) => (value.field("left"), right),
                None => (node.field("name"), value),
            };
            (name.map(|it| self.text_of(it).to_owned()), self.expression(value))
        };
        Arguments(list.map(NodeExt::items).unwrap_or_default().into_iter().map(argument).collect())
    }

    fn lambda(&self, node: Node<'t>, result: Option<Expr>) -> Lambda {
        let all = parameters_of(node);
        let typed = |it: &Node<'t>| {
            let before = Span { start: it.span().start, end: it.field("type")?.span().start }.of(self.text);
            Some(Parameter { written: self.type_in(*it, "type")?, line: line_of(*it), source: source_in(before) })
        };
        let is_argument_of_map =
            self.call_around().is_some_and(|(call, _)| self.call(call, None).is_some_and(|it| it.name == "Map"));
        let uses = |name: &str| {
            let calls = ["Use", "Run", "Map"].map(|it| format!("{name}.{it}"));
            let is_whole_word = |rest: &str| !rest.starts_with(char::is_lowercase);
            calls.iter().any(|it| self.text_of(node).split(it).skip(1).any(is_whole_word))
        };
        let builds_pipeline =
            is_argument_of_map && matches!(all[..], [only] if uses(self.text_of(only.field("name").unwrap_or(only))));
        Lambda { parameters: all.iter().filter_map(typed).collect(), result, builds_pipeline }
    }

    /// The call that the current node is an argument of, and that argument.
    fn call_around(&self) -> Option<(Node<'t>, Node<'t>)> {
        let [.., call, _, argument] = self.around[..] else { return None };
        (call.kind() == "invocation_expression" && argument.kind() == "argument").then_some((call, argument))
    }

    /// Those that a function, a type or a loop brings into scope.
    pub(super) fn variables_of(&self, scope: Node<'t>) -> Vec<(&'t str, Expr)> {
        if let Some(name) = scope.field("left") {
            let form = self.type_in(scope, "type").map_or(Form::Other, |written| Form::Typed(written, None));
            return vec![(self.text_of(name), self.make(name, form))];
        }
        let variable = |(position, parameter): (usize, Node<'t>)| {
            let (name, written) = (parameter.field("name").unwrap_or(parameter), self.type_in(parameter, "type"));
            let given_to =
                self.call_around().filter(|_| position == 0).and_then(|(call, it)| self.call(call, Some(it)));
            let form = match (scope.field("name"), given_to, written) {
                (Some(owner), _, Some(written)) => Form::Parameter { owner: owner.span().start, position, written },
                (_, Some(to), written) => Form::Given { to, written },
                (_, None, written) => written.map_or(Form::Other, |written| Form::Typed(written, None)),
            };
            (self.text_of(name), self.make(name, form))
        };
        parameters_of(scope).into_iter().enumerate().map(variable).collect()
    }
}

fn parameters_of(function: Node<'_>) -> Vec<Node<'_>> {
    match function.part_of_kind("parameter_list") {
        Some(list) => list.parts_of_kind("parameter"),
        None => function.parts_of_kind("implicit_parameter"),
    }
}
