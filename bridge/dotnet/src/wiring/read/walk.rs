//! This file makes one pass over a syntax tree, from the leaves up, and notes its calls, attributes and constants.
//!
//! It never recurses, since generated code can be nested very deeply.

use symbridge_cache::syntax::{Node, NodeExt, Outline, Tree};

use super::builder::{ExpressionBuilder, Scope, line_of};
use super::code::{Attribute, CallSite, Code};
use super::expression::{Expr, Form};
use super::filters::{is_worth_keeping, may_wire};
use super::type_name::TypeName;

/// Deeper code is machine-made. A chain of calls takes two levels for each.
const MAX_DEPTH: usize = 2000;
const FUNCTIONS: [&str; 5] = [
    "method_declaration",
    "constructor_declaration",
    "local_function_statement",
    "lambda_expression",
    "anonymous_method_expression",
];
/// The nodes besides functions that can declare variables. A type declares those of its primary constructor.
const OTHER_SCOPES: [&str; 6] =
    ["compilation_unit", "block", "foreach_statement", "class_declaration", "record_declaration", "struct_declaration"];
const BRANCHES: [&str; 4] = ["if_statement", "switch_statement", "switch_expression", "conditional_expression"];

/// Reads the file that has this `tree`, `text` and `outline`.
pub(super) fn read_code(tree: &Tree, text: &str, outline: &Outline) -> Code {
    let mut walk = Walk { outline, builder: ExpressionBuilder::new(text), code: Code::default() };
    let mut cursor = tree.walk();
    loop {
        walk.enter(cursor.node());
        if walk.builder.ancestors.len() == MAX_DEPTH {
            walk.note_unread(cursor.node());
        } else if cursor.goto_first_child() {
            continue;
        }
        walk.leave();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walk.code;
            }
            walk.leave();
        }
    }
}

struct Walk<'t> {
    outline: &'t Outline,
    builder: ExpressionBuilder<'t>,
    code: Code,
}

impl<'t> Walk<'t> {
    fn enter(&mut self, node: Node<'t>) {
        if node.is_named() && (FUNCTIONS.contains(&node.kind()) || OTHER_SCOPES.contains(&node.kind())) {
            self.builder.open_scope(node);
        }
        self.builder.ancestors.push(node);
    }

    /// Leaves the current node, whose children have all been read.
    fn leave(&mut self) {
        let Some(node) = self.builder.ancestors.pop() else { return };
        if !node.is_named() {
            return;
        }
        match node.kind() {
            // The grammar reads only the first branch of an `#if`.
            "preproc_else" => self.note_unread(node),
            "variable_declarator" => self.note_declarator(node),
            "assignment_expression" => self.note_assignment(node),
            "attribute" => self.note_attribute(node),
            "return_statement" | "arrow_expression_clause" => self.note_return(node),
            _ => {}
        }

        let result = self.close_scope(node);
        if let Some(expression) = self.builder.build(node, result) {
            self.note_call(node, &expression);
        }
    }

    /// Closes the scope of `node`, if it has one. For a function that returns in one place, returns that value.
    fn close_scope(&mut self, node: Node<'t>) -> Option<Expr> {
        if self.builder.scopes.last()?.node != node {
            return None;
        }
        // The body of `x => x` has to be read while `x` is still in scope.
        let expression_body = match node.field("body") {
            Some(body) if node.kind() == "lambda_expression" && body.kind() != "block" => {
                Some(self.builder.expression(body))
            }
            _ => None,
        };
        let Scope { mut returned, .. } = self.builder.scopes.pop()?;
        let result = match expression_body {
            Some(body) => body,
            None if returned.len() == 1 => returned.pop()?,
            None => return None,
        };

        // A method's result is stored only so that a route builder can be followed through it. No route builder is
        // generic, so a method that returns a generic type is left out. The grammar calls the return type `returns` in
        // a method, and `type` in a local function.
        if let Some(name) = node.field("name")
            && let Some(return_type) = node.field("returns").or(node.field("type"))
            && !self.builder.text_of(return_type).contains('<')
        {
            self.code.values.insert(name.span().start, result.clone());
        }
        Some(result)
    }

    /// Notes that the code in `node` is skipped, if it looks as if it wires something.
    fn note_unread(&mut self, node: Node<'t>) {
        if may_wire(self.builder.text_of(node)) {
            self.code.unread_lines.push(line_of(node));
        }
    }

    /// Adds the value of `return value;` or `=> value` to the results of the innermost function.
    fn note_return(&mut self, node: Node<'t>) {
        let Some(&value) = node.items().first() else { return };
        let value = self.builder.expression(value);
        if let Some(function) = self.builder.scopes.iter_mut().rfind(|scope| FUNCTIONS.contains(&scope.node.kind())) {
            function.returned.push(value);
        }
    }

    /// Notes the `name = value` of a field or a local variable.
    fn note_declarator(&mut self, declarator: Node<'t>) {
        // In `const int a = 1;`, the declarator is `a = 1`, the declaration `int a = 1`, and the statement all of it.
        let [.., statement, declaration] = self.builder.ancestors[..] else { return };
        let Some(name) = declarator.field("name") else { return };
        // Without an initializer, the last item is the name itself.
        let value = match declarator.items().pop() {
            Some(last) if last != name => Some(self.builder.expression(last)),
            _ => None,
        };

        if statement.kind() != "field_declaration" {
            self.builder.declare(name, declaration, value);
        } else if let Some(value) = value
            && self.never_changes(statement)
        {
            self.code.values.insert(name.span().start, value);
        }
    }

    fn never_changes(&self, field: Node<'t>) -> bool {
        let modifiers = field.parts_of_kind("modifier");
        let has = |word: &str| modifiers.iter().any(|&modifier| self.builder.text_of(modifier) == word);
        // A constructor can give another value to a field that is only `readonly`.
        has("const") || has("static") && has("readonly")
    }

    /// Which of its values a variable has after an assignment can depend on the path taken, so none is trusted.
    fn note_assignment(&mut self, assignment: Node<'t>) {
        if let Some(target) = assignment.field("left")
            && target.kind() == "identifier"
        {
            self.builder.forget_value(target);
        }
    }

    fn note_attribute(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let name = TypeName::parse(self.builder.text_of(name)).name;
        self.code.attributes.push(Attribute {
            name: name.strip_suffix("Attribute").unwrap_or(&name).to_owned(),
            arguments: self.builder.arguments(node.part_of_kind("attribute_argument_list")),
            offset: node.span().start,
            line: line_of(node),
        });
    }

    fn note_call(&mut self, node: Node<'t>, expression: &Expr) {
        let Form::Call(call) = &expression.form else { return };
        // Parentheses around a call have the same expression as the call, which is noted once.
        if node.kind() != "invocation_expression" || !is_worth_keeping(call) {
            return;
        }
        let function = node.field("function").unwrap_or(node);
        let name = function.field("name").unwrap_or(function);
        let offset = name.span().start;
        let is_in_branch = self.builder.ancestors.iter().any(|ancestor| BRANCHES.contains(&ancestor.kind()));
        let is_conditional = is_in_branch || self.outline.is_conditional(offset);
        self.code.calls.push(CallSite { call: expression.clone(), offset, line: line_of(name), is_conditional });
    }
}
