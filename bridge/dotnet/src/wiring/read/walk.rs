//! One pass over a tree, from the leaves up, that keeps track of local variables. It never recurses.

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Node, NodeExt, Tree};

use super::{Attribute, CallSite, Code, may_wire};
use crate::wiring::expression::{Expr, Form};
use crate::wiring::groups::may_be_builder;
use crate::wiring::type_name::TypeName;

/// Deeper code is machine-made. A chain of calls takes two levels for each.
const MAX_DEPTH: usize = 2000;
const FUNCTIONS: [&str; 5] = [
    "method_declaration",
    "constructor_declaration",
    "local_function_statement",
    "lambda_expression",
    "anonymous_method_expression",
];
const SCOPES: [&str; 6] =
    ["compilation_unit", "block", "foreach_statement", "class_declaration", "record_declaration", "struct_declaration"];
const BRANCHES: [&str; 4] = ["if_statement", "switch_statement", "switch_expression", "conditional_expression"];
/// How the names of the calls that can wire anything begin.
const VERBS: [&str; 18] = [
    "Add",
    "TryAdd",
    "Map",
    "Use",
    "Get",
    "Configure",
    "PostConfigure",
    "Bind",
    "Send",
    "Publish",
    "CreateStream",
    "Decorate",
    "TryDecorate",
    "Replace",
    "Remove",
    "Scan",
    "Entity",
    "Register",
];

pub(super) struct Walk<'t> {
    pub(super) text: &'t str,
    /// The nodes around the current one, outermost first.
    pub(super) around: Vec<Node<'t>>,
    /// By node, the expressions that have been read.
    pub(super) done: FxHashMap<usize, Expr>,
    scopes: Vec<Scope<'t>>,
    open_ifs: usize,
    code: Code,
}

struct Scope<'t> {
    node: Node<'t>,
    variables: FxHashMap<&'t str, Expr>,
    results: Vec<Expr>,
}

pub(super) fn read(tree: &Tree, text: &str) -> Code {
    let (around, done, scopes, open_ifs, code) = Default::default();
    let mut walk = Walk { text, around, done, scopes, open_ifs, code };
    let mut cursor = tree.walk();
    loop {
        walk.enter(cursor.node());
        if walk.around.len() == MAX_DEPTH {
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

pub(super) fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

impl<'t> Walk<'t> {
    pub(super) fn text_of(&self, node: Node<'_>) -> &'t str {
        node.span().of(self.text)
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Expr> {
        self.scopes.iter().rev().find_map(|scope| scope.variables.get(name))
    }

    fn enter(&mut self, node: Node<'t>) {
        if node.is_named() && (FUNCTIONS.contains(&node.kind()) || SCOPES.contains(&node.kind())) {
            let variables = self.variables_of(node).into_iter().collect();
            self.scopes.push(Scope { node, variables, results: Vec::new() });
        }
        self.around.push(node);
    }

    fn leave(&mut self) {
        let Some(node) = self.around.pop().filter(Node::is_named) else { return };
        match node.kind() {
            "preproc_if" => self.open_ifs += 1,
            "preproc_endif" => self.open_ifs = self.open_ifs.saturating_sub(1),
            "preproc_else" => self.note_unread(node),
            "variable_declarator" => drop(self.declare(node)),
            "assignment_expression" => drop(self.forget(node)),
            "attribute" => drop(self.note_attribute(node)),
            "return_statement" | "arrow_expression_clause" => {
                let result = node.items().first().map(|it| self.expression(*it));
                let function = self.scopes.iter_mut().rfind(|scope| FUNCTIONS.contains(&scope.node.kind()));
                function.into_iter().for_each(|function| function.results.extend(result.clone()));
            }
            _ => {}
        }
        let mut result = None;
        if let Some(body) = node.field("body").filter(|it| node.kind() == "lambda_expression" && it.kind() != "block") {
            result = Some(self.expression(body));
        }
        if let Some(mut scope) = self.scopes.pop_if(|scope| scope.node == node) {
            result = result.or(scope.results.pop().filter(|_| scope.results.is_empty()));
            let builds = node.field("returns").or(node.field("type")).is_some_and(|it| !self.text_of(it).contains('<'));
            if let Some((name, result)) = node.field("name").filter(|_| builds).zip(result.clone()) {
                self.code.values.insert(name.span().start, result);
            }
        }
        if let Some(expression) = self.convert(node, result) {
            self.note_call(node, &expression);
            self.done.insert(node.id(), expression);
        }
    }

    fn note_unread(&mut self, node: Node<'t>) {
        self.code.unread.extend(may_wire(self.text_of(node)).then(|| line_of(node)));
    }

    fn declare(&mut self, declarator: Node<'t>) -> Option<()> {
        let [.., statement, declaration] = self.around[..] else { return None };
        let name = declarator.field("name")?;
        let value = declarator.items().pop().filter(|it| *it != name).map(|it| self.expression(it));
        if statement.kind() == "field_declaration" {
            let is_fixed = |it: Node<'_>| matches!(self.text_of(it), "const" | "readonly");
            let has = |word: &str| statement.parts_of_kind("modifier").iter().any(|it| self.text_of(*it) == word);
            // A constructor can give another value to a field that is only `readonly`.
            if has("const") || has("static") && statement.parts_of_kind("modifier").into_iter().any(is_fixed) {
                self.code.values.insert(name.span().start, value?);
            }
            return None;
        }
        let variable = match declaration.field("type").filter(|it| it.kind() != "implicit_type") {
            Some(written) => self.make(name, Form::Typed(TypeName::parse(self.text_of(written)), value)),
            None => value.unwrap_or_else(|| self.make(name, Form::Other)),
        };
        let name = self.text_of(name);
        self.scopes.last_mut()?.variables.insert(name, variable).map(drop)
    }

    /// Which of its values a variable has after an assignment can depend on the path taken.
    fn forget(&mut self, assignment: Node<'t>) -> Option<()> {
        let target = assignment.field("left").filter(|it| it.kind() == "identifier")?;
        let name = self.text_of(target);
        let unknown = match &self.variable(name)?.form {
            Form::Typed(written, _) | Form::Parameter { written, .. } => Form::Typed(written.clone(), None),
            _ => Form::Other,
        };
        let unknown = self.make(target, unknown);
        *self.scopes.iter_mut().rev().find_map(|scope| scope.variables.get_mut(name))? = unknown;
        Some(())
    }

    fn note_attribute(&mut self, node: Node<'t>) -> Option<()> {
        let name = TypeName::parse(self.text_of(node.field("name")?)).name;
        self.code.attributes.push(Attribute {
            name: name.strip_suffix("Attribute").unwrap_or(&name).to_owned(),
            arguments: self.arguments(node.part_of_kind("attribute_argument_list")),
            offset: node.span().start,
            line: line_of(node),
        });
        Some(())
    }

    fn note_call(&mut self, node: Node<'t>, expression: &Expr) {
        let (Form::Call(call), "invocation_expression") = (&expression.form, node.kind()) else { return };
        let hands_on = call.arguments.all().chain(&call.receiver).any(may_be_builder);
        if hands_on || !call.types.is_empty() || VERBS.iter().any(|verb| call.name.starts_with(verb)) {
            let function = node.field("function").unwrap_or(node);
            let name = function.field("name").unwrap_or(function);
            let is_conditional = self.open_ifs > 0 || self.around.iter().any(|it| BRANCHES.contains(&it.kind()));
            let (offset, line) = (name.span().start, line_of(name));
            self.code.calls.push(CallSite { call: expression.clone(), offset, line, is_conditional });
        }
    }
}
