//! This file makes an expression of a syntax node whose children have been read, and keeps track of local variables.

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use super::expression::{Argument, Arguments, Call, Expr, Expression, Form, Lambda};
use super::parameters::{Parameter, ParameterSource};
use super::type_name::TypeName;

/// An expression whose [`Expression::size`] would be larger is not understood.
const MAX_SIZE: usize = 200;
/// [`Expression::code`] is cut after this many bytes.
const MAX_CODE_BYTES: usize = 50;
/// It is also cut after this many characters of the source, however much of that is white space.
const MAX_SCANNED_CHARS: usize = 4 * MAX_CODE_BYTES - 1;
/// How the calls begin that set up a pipeline, which is the chain of middleware that an HTTP request passes through.
/// `app.Map("/admin", branch => branch.UseRouting())` sets up a branch of it for the URLs below `/admin`.
const PIPELINE_VERBS: [&str; 3] = ["Use", "Run", "Map"];

/// What is known at one point of the pass over a tree.
pub(super) struct ExpressionBuilder<'t> {
    text: &'t str,
    /// The nodes around the current one, outermost first.
    pub(super) ancestors: Vec<Node<'t>>,
    /// The scopes around the current node, outermost first.
    pub(super) scopes: Vec<Scope<'t>>,
    /// The expressions that have been built, by the ids of their nodes.
    built: FxHashMap<usize, Expr>,
}

/// A function, block, loop or type, with the variables that it has declared so far.
pub(super) struct Scope<'t> {
    pub(super) node: Node<'t>,
    variables: FxHashMap<&'t str, Expr>,
    /// For a function, the value of each `return` so far.
    pub(super) returned: Vec<Expr>,
}

/// The line on which `node` begins, counted from 1.
pub(super) fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

impl<'t> ExpressionBuilder<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, ancestors: Vec::new(), scopes: Vec::new(), built: FxHashMap::default() }
    }

    pub(super) fn text_of(&self, node: Node<'_>) -> &'t str {
        node.span().of(self.text)
    }

    /// Builds and remembers the expression of `node`, or returns `None` if it is a leaf or no expression.
    ///
    /// `result` is what the node returns, if it is a function.
    pub(super) fn build(&mut self, node: Node<'t>, result: Option<Expr>) -> Option<Expr> {
        // A wrapper has the value of what is in it: `(x)`, `x!`, or an element of `[x, y]`.
        let is_wrapper = match node.kind() {
            "parenthesized_expression" | "collection_element" | "expression_element" => true,
            "postfix_unary_expression" => self.text_of(node).ends_with('!'),
            _ => false,
        };
        let expression = if is_wrapper {
            self.expression(*node.items().first()?)
        } else {
            self.with_form(node, self.compound_form(node, result)?)
        };
        self.built.insert(node.id(), expression.clone());
        Some(expression)
    }

    /// Returns what has been built of `node`, or the value of the variable that it names, or else reads it as a leaf.
    pub(super) fn expression(&self, node: Node<'t>) -> Expr {
        if let Some(built) = self.built.get(&node.id()) {
            return built.clone();
        }
        if node.kind() == "identifier"
            && let Some(value) = self.variable(self.text_of(node))
        {
            return value.clone();
        }
        self.with_form(node, self.leaf_form(node))
    }

    /// Reads an argument list. There are no arguments without one, as in `new Order { Id = 1 }`.
    pub(super) fn arguments(&self, list: Option<Node<'t>>) -> Arguments {
        let Some(list) = list else { return Arguments::default() };
        Arguments(list.items().into_iter().map(|node| self.argument(node)).collect())
    }

    /// Opens the scope of a function, a type, a block or a loop, with the variables that its header declares.
    pub(super) fn open_scope(&mut self, node: Node<'t>) {
        let mut variables = FxHashMap::default();
        // Of the scopes, only `foreach (var left in right)` has this field.
        if let Some(name) = node.field("left") {
            variables.insert(self.text_of(name), self.with_form(name, without_value(self.type_in(node, "type"))));
        } else {
            for (position, parameter) in parameter_nodes(node).into_iter().enumerate() {
                let name = parameter.field("name").unwrap_or(parameter);
                let form = self.parameter_form(node, parameter, position);
                variables.insert(self.text_of(name), self.with_form(name, form));
            }
        }
        self.scopes.push(Scope { node, variables, returned: Vec::new() });
    }

    /// Adds the local variable `name` of `declaration` to the innermost scope.
    pub(super) fn declare(&mut self, name: Node<'t>, declaration: Node<'t>, value: Option<Expr>) {
        let variable = match (self.type_in(declaration, "type"), value) {
            (Some(written), value) => self.with_form(name, Form::Typed(written, value)),
            (None, Some(value)) => value,
            (None, None) => self.with_form(name, Form::Other),
        };
        let name = self.text_of(name);
        if let Some(scope) = self.scopes.last_mut() {
            scope.variables.insert(name, variable);
        }
    }

    /// Forgets the value of the variable that `identifier` names, and keeps only its declared type.
    pub(super) fn forget_value(&mut self, identifier: Node<'t>) {
        let name = self.text_of(identifier);
        let Some(variable) = self.variable(name) else { return };
        let written = match &variable.form {
            Form::Typed(written, _) | Form::Parameter { written, .. } => Some(written.clone()),
            _ => None,
        };
        let unknown = self.with_form(identifier, without_value(written));
        if let Some(variable) = self.scopes.iter_mut().rev().find_map(|scope| scope.variables.get_mut(name)) {
            *variable = unknown;
        }
    }

    fn variable(&self, name: &str) -> Option<&Expr> {
        self.scopes.iter().rev().find_map(|scope| scope.variables.get(name))
    }

    /// Makes the expression for `node`, and keeps it within [`MAX_SIZE`].
    fn with_form(&self, node: Node<'t>, form: Form) -> Expr {
        let form = match form {
            form if form.size() <= MAX_SIZE => form,
            // The end of a long chain is still a call, so only what is too large in it is dropped.
            Form::Call(mut call) => {
                let values = call.arguments.0.iter_mut().map(|argument| &mut argument.value);
                for input in values.chain(&mut call.receiver) {
                    if input.size >= MAX_SIZE {
                        *input = self.with_form(node, Form::Other);
                    }
                }
                Form::Call(call)
            }
            _ => Form::Other,
        };
        Expr::new(Expression { size: form.size(), form, code: shortened(self.text_of(node)) })
    }

    /// Reads a node that has no expressions in it: a name, `this` or a string literal.
    fn leaf_form(&self, node: Node<'t>) -> Form {
        let text = self.text_of(node);
        match node.kind() {
            "identifier" | "predefined_type" => Form::Name(text.trim_start_matches('@').to_owned()),
            "alias_qualified_name" | "qualified_name" => Form::Name(text.trim_start_matches("global::").to_owned()),
            "this" => Form::This,
            "string_literal" => self.string_form(node),
            "verbatim_string_literal" => match text.strip_prefix("@\"").and_then(|rest| rest.strip_suffix('"')) {
                Some(content) => Form::Text(content.replace("\"\"", "\"")),
                None => Form::Other,
            },
            "raw_string_literal" if !text.contains('\n') => Form::Text(text.trim_matches('"').to_owned()),
            _ => Form::Other,
        }
    }

    /// Reads a node that is made of other expressions. Returns `None` for a kind that wiring has no use for.
    fn compound_form(&self, node: Node<'t>, result: Option<Expr>) -> Option<Form> {
        let child = |field: &str| Some(self.expression(node.field(field)?));
        Some(match node.kind() {
            "interpolated_string_expression" => self.string_form(node),
            "binary_expression" if node.field("operator")?.kind() == "+" => {
                Form::Joined(vec![child("left")?, child("right")?])
            }
            "member_access_expression" => Form::Member(child("expression")?, self.type_in(node, "name")?.name),
            "typeof_expression" => Form::TypeOf(self.type_in(node, "type")?),
            "cast_expression" => Form::Typed(self.type_in(node, "type")?, child("value")),
            "object_creation_expression" => {
                Form::New(self.type_in(node, "type")?, self.arguments(node.field("arguments")))
            }
            "collection_expression" => self.list_form(node),
            "array_creation_expression" | "implicit_array_creation_expression" => {
                self.list_form(node.part_of_kind("initializer_expression")?)
            }
            "invocation_expression" => self.invocation_form(node)?,
            "lambda_expression" | "anonymous_method_expression" => Form::Lambda(self.lambda(node, result)),
            _ => return None,
        })
    }

    fn list_form(&self, list: Node<'t>) -> Form {
        Form::List(list.items().into_iter().map(|item| self.expression(item)).collect())
    }

    /// Reads a plain or an interpolated string as its pieces.
    fn string_form(&self, string: Node<'t>) -> Form {
        let is_raw = self.text_of(string).trim_start_matches('$').starts_with("\"\"\"");
        if is_raw {
            return Form::Other;
        }
        Form::Joined(string.items().into_iter().filter_map(|piece| self.string_piece(piece)).collect())
    }

    /// Returns `None` for what is no content, such as a quote.
    fn string_piece(&self, piece: Node<'t>) -> Option<Expr> {
        let text = self.text_of(piece);
        let form = match piece.kind() {
            "string_literal_content" => Form::Text(text.to_owned()),
            // This is the text of an interpolated string, in which a brace is written twice.
            "string_content" => Form::Text(text.replace("{{", "{").replace("}}", "}")),
            // Each of these escapes stands for its second character, as `{{` does for `{`.
            "escape_sequence" if matches!(text, "\\\\" | "\\\"" | "\\'" | "{{" | "}}" | "\"\"") => {
                Form::Text(text[1..].to_owned())
            }
            "escape_sequence" => Form::Other,
            // The items of `{id}` are the two braces and the value. With a format or an alignment, as in `{id:D4}`,
            // there are more, and the text is not known.
            "interpolation" => match piece.items()[..] {
                [_, value, _] => return Some(self.expression(value)),
                _ => Form::Other,
            },
            _ => return None,
        };
        Some(self.with_form(piece, form))
    }

    fn invocation_form(&self, invocation: Node<'t>) -> Option<Form> {
        let call = self.call(invocation)?;
        if call.receiver.is_none() && call.name == "nameof" {
            let operand = *invocation.field("arguments")?.items().first()?;
            return Some(Form::Text(TypeName::parse(self.text_of(operand)).name));
        }
        Some(Form::Call(call))
    }

    /// Returns `None` if what is called has no name, as in `handlers[0]()`.
    fn call(&self, invocation: Node<'t>) -> Option<Call> {
        let function = invocation.field("function")?;
        let (receiver, name) = match function.kind() {
            "member_access_expression" => (function.field("expression"), function.field("name")?),
            // In `a?.B()`, the receiver is outside the invocation's node.
            "member_binding_expression" => {
                let access = self.ancestors.iter().rfind(|node| node.kind() == "conditional_access_expression")?;
                (access.field("condition"), function.field("name")?)
            }
            "identifier" | "generic_name" => (None, function),
            _ => return None,
        };
        let TypeName { name, arguments: types, .. } = TypeName::parse(self.text_of(name));
        let arguments = self.arguments(Some(invocation.field("arguments")?));
        Some(Call { receiver: receiver.map(|receiver| self.expression(receiver)), name, types, arguments })
    }

    fn argument(&self, node: Node<'t>) -> Argument {
        let mut name = node.field("name");
        // The value comes last, as in `count: 1` or `out total`. An "extra" is a comment or the like.
        let mut value = node.parts().into_iter().rfind(|part| !part.is_extra()).unwrap_or(node);
        // An attribute sets a property with `Name = value`.
        if node.kind() == "attribute_argument"
            && value.kind() == "assignment_expression"
            && let Some(right) = value.field("right")
        {
            name = value.field("left");
            value = right;
        }
        Argument { name: name.map(|name| self.text_of(name).to_owned()), value: self.expression(value) }
    }

    /// If the current node is an argument, returns the call that it is passed to, with only the arguments before it.
    ///
    /// The node itself must not be among `ancestors`. The walk adds it after `open_scope`, and removes it before `build`.
    fn enclosing_call(&self) -> Option<Call> {
        // For the lambda in `Run(x => x)`, these are the whole call, `(x => x)` and the argument that wraps the lambda.
        let [.., invocation, list, argument] = self.ancestors[..] else { return None };
        if invocation.kind() != "invocation_expression" || argument.kind() != "argument" {
            return None;
        }
        let mut call = self.call(invocation)?;
        let earlier_arguments = list.items().into_iter().take_while(|&item| item != argument).count();
        call.arguments.0.truncate(earlier_arguments);
        Some(call)
    }

    /// Reads a lambda that returns `result`.
    fn lambda(&self, node: Node<'t>, result: Option<Expr>) -> Lambda {
        let parameters = parameter_nodes(node);
        let mut builds_pipeline = false;
        // `Map` takes both a handler, `context => …`, and a branch of the pipeline, `branch => branch.UseRouting()`.
        // Without types, only the body tells them apart.
        if let [only] = parameters[..]
            && self.enclosing_call().is_some_and(|call| call.name == "Map")
        {
            let name = self.text_of(only.field("name").unwrap_or(only));
            builds_pipeline = sets_up_pipeline(self.text_of(node), name);
        }
        let parameters = parameters.into_iter().filter_map(|parameter| self.typed_parameter(parameter)).collect();
        Lambda { parameters, result, builds_pipeline }
    }

    fn typed_parameter(&self, parameter: Node<'t>) -> Option<Parameter> {
        let attributes = Span { start: parameter.span().start, end: parameter.field("type")?.span().start };
        Some(Parameter {
            written: self.type_in(parameter, "type")?,
            line: line_of(parameter),
            source: ParameterSource::of(attributes.of(self.text)),
        })
    }

    /// Says what is known of the value of a `parameter` of `function`.
    fn parameter_form(&self, function: Node<'t>, parameter: Node<'t>, position: usize) -> Form {
        let written = self.type_in(parameter, "type");
        // The value of a named function's parameter can be looked for at the calls of that function.
        if let Some(name) = function.field("name")
            && let Some(written) = written
        {
            return Form::Parameter { owner: name.span().start, position, written };
        }
        // For `routes` in `app.UseEndpoints(routes => …)`, the call that takes the lambda says what the value is.
        if position == 0
            && let Some(passed_to) = self.enclosing_call()
        {
            return Form::LambdaParameter { passed_to, written };
        }
        without_value(written)
    }

    /// Reads the type in a `field` of `node`. `var` is no type.
    fn type_in(&self, node: Node<'t>, field: &str) -> Option<TypeName> {
        let written = node.field(field).filter(|written| written.kind() != "implicit_type")?;
        Some(TypeName::parse(self.text_of(written)))
    }
}

/// The form of a variable of which at most the type is known.
fn without_value(written: Option<TypeName>) -> Form {
    match written {
        Some(written) => Form::Typed(written, None),
        None => Form::Other,
    }
}

fn parameter_nodes(function: Node<'_>) -> Vec<Node<'_>> {
    match function.part_of_kind("parameter_list") {
        Some(list) => list.parts_of_kind("parameter"),
        None => function.parts_of_kind("implicit_parameter"),
    }
}

/// Whether the code of a `lambda` calls something such as `parameter.UseRouting()`. `parameter.User` is no call.
fn sets_up_pipeline(lambda: &str, parameter: &str) -> bool {
    PIPELINE_VERBS.iter().any(|verb| {
        let call = format!("{parameter}.{verb}");
        lambda.split(&call).skip(1).any(|rest| !rest.starts_with(char::is_lowercase))
    })
}

/// Puts `code` on one line, and cuts it short.
fn shortened(code: &str) -> String {
    let mut short = String::new();
    for (count, c) in code.chars().enumerate() {
        if short.len() >= MAX_CODE_BYTES || count == MAX_SCANNED_CHARS {
            short.push('…');
            break;
        }
        if !c.is_whitespace() {
            short.push(c);
        } else if !short.ends_with(' ') {
            short.push(' ');
        }
    }
    short
}
