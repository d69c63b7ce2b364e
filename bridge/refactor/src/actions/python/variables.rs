//! This file finds where a function reads and sets its local variables, and whether one surely has a value at some place.

use std::collections::HashSet;

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;
use symbridge_edit::Parsed;

use super::statements::{ancestors, ancestors_in_function, descendants, swallows_errors, unwrapped};

const COMPREHENSIONS: &[&str] =
    &["dictionary_comprehension", "generator_expression", "list_comprehension", "set_comprehension"];
/// The nodes that can stand between a name and the assignment or the parameter list that sets it.
#[rustfmt::skip]
const PATTERNS: &[&str] = &[
    "dictionary_splat_pattern", "list", "list_pattern", "list_splat_pattern", "parenthesized_expression", "pattern_list",
    "tuple", "tuple_pattern",
];

/// A place where a function's code names one of its parameters or locals.
pub(super) struct Mention<'f> {
    pub(super) name: &'f str,
    pub(super) node: Node<'f>,
    pub(super) access: Access,
    /// Whether it is in an inner function, which may run at any later time.
    pub(super) is_captured: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    /// It is read and then set, as in `total += 1`.
    Update,
    /// It is named by `del`, `global` or `nonlocal`, or may be set by a pattern of `match`.
    Unusual,
}

impl Mention<'_> {
    pub(super) fn reads(&self) -> bool {
        self.access != Access::Write
    }

    pub(super) fn writes(&self) -> bool {
        self.access != Access::Read
    }

    pub(super) fn span(&self) -> Span {
        self.node.span()
    }
}

/// Returns all mentions of the variables of `function`, in the order of the text.
pub(super) fn mentions<'f>(file: &'f Parsed, function: Node<'f>) -> Vec<Mention<'f>> {
    let mut names = Vec::new();
    // A variable belongs to the scope that sets it. These are pairs of such a scope and the name.
    let mut declared = HashSet::new();
    for node in descendants(function).into_iter().filter(|node| node.kind() == "identifier") {
        let Some(access) = access_of(node) else { continue };
        let scope = scope_around(node);
        let is_of_outer_scope =
            ancestors(node).any(|outer| outer.kind() == "nonlocal_statement") && scope != Some(function);
        if access != Access::Read && !is_of_outer_scope {
            declared.insert((scope, file.text(node)));
        }
        names.push((node, access, is_of_outer_scope));
    }

    let mut mentions = Vec::new();
    for (node, access, is_of_outer_scope) in names {
        let name = file.text(node);
        let mut is_captured = false;
        let scopes = std::iter::successors(scope_around(node), |scope| scope_around(*scope));
        for (depth, scope) in scopes.enumerate() {
            // A method does not see the names of its class.
            if depth > 0 && scope.kind() == "class_definition" {
                continue;
            }
            if scope == function && declared.contains(&(Some(scope), name)) {
                mentions.push(Mention { name, node, access, is_captured });
            }
            if scope == function || (declared.contains(&(Some(scope), name)) && !is_of_outer_scope) {
                break;
            }
            is_captured |= runs_later(scope);
        }
    }
    mentions
}

/// Fails if `function` can use its variables without naming them.
pub(super) fn check_names_its_variables(file: &Parsed, function: Node<'_>) -> Result<(), String> {
    if descendants(function).into_iter().any(|node| matches!(file.text(node), "locals()" | "vars()")) {
        return Err("the function looks at all of its variables".to_owned());
    }
    Ok(())
}

/// Says what the code does with the variable `name`. It is `None` for a name that is no variable, such as a member's.
fn access_of(name: Node<'_>) -> Option<Access> {
    let parent = name.parent()?;
    let is_member = parent.kind() == "attribute" && parent.field("attribute") == Some(name);
    let is_keyword = parent.kind() == "keyword_argument" && parent.field("name") == Some(name);
    if is_member || is_keyword {
        return None;
    }
    if let Some(import) = ancestors(name).take(3).find(|outer| outer.kind().starts_with("import_")) {
        let is_bound = |item: &Node<'_>| item.field("alias").or(item.named_child(0)) == Some(name);
        return if import.fields("name").iter().any(is_bound) { Some(Access::Write) } else { None };
    }
    let is_plain_pattern =
        parent.named_child_count() == 1 && ancestors(name).take(3).any(|it| it.kind() == "case_pattern");
    if is_plain_pattern || (parent.kind() == "as_pattern" && ancestors(name).nth(1)?.kind() == "case_pattern") {
        return Some(Access::Unusual);
    }

    let mut target = name;
    let mut holder = parent;
    while PATTERNS.contains(&holder.kind()) || holder.kind() == "expression_list" {
        target = holder;
        holder = holder.parent()?;
    }
    let is_in = |field: &str| holder.field(field) == Some(target);
    Some(match holder.kind() {
        "delete_statement" | "global_statement" | "nonlocal_statement" => Access::Unusual,
        "augmented_assignment" if is_in("left") => Access::Update,
        "assignment" | "for_statement" | "for_in_clause" if is_in("left") => Access::Write,
        "class_definition" | "function_definition" | "named_expression" if is_in("name") => Access::Write,
        "default_parameter" | "typed_default_parameter" if is_in("name") => Access::Write,
        "as_pattern_target" | "lambda_parameters" | "parameters" | "typed_parameter" => Access::Write,
        _ => Access::Read,
    })
}

/// Returns the innermost function, class or comprehension whose variables `node` sees.
fn scope_around(node: Node<'_>) -> Option<Node<'_>> {
    let is_in = |part: Option<Node<'_>>| part.is_some_and(|part| part.span().covers(node.span()));
    let is_written = node.kind() == "identifier" && access_of(node) == Some(Access::Write);
    let is_walrus = is_written && node.parent().is_some_and(|parent| parent.kind() == "named_expression");
    ancestors(node).find(|outer| match outer.kind() {
        // A default value and an annotation are worked out around the function.
        "function_definition" | "lambda" => {
            is_in(outer.field("body")) || (is_written && is_in(outer.field("parameters")))
        }
        "class_definition" => is_in(outer.field("body")),
        // So is the first thing that a comprehension goes through.
        kind if COMPREHENSIONS.contains(&kind) => {
            !is_walrus && !is_in(outer.part_of_kind("for_in_clause").and_then(|clause| clause.field("right")))
        }
        _ => false,
    })
}

fn runs_later(scope: Node<'_>) -> bool {
    match scope.kind() {
        "function_definition" | "lambda" => true,
        // As the only argument of a call, as in `sum(it.size for it in items)`, it is taken to be used up at once.
        "generator_expression" => scope.parent().is_none_or(|parent| parent.kind() != "call"),
        _ => false,
    }
}

/// The places where one variable is set.
pub(super) struct Writes<'f> {
    file: &'f Parsed,
    places: Vec<Span>,
}

impl<'f> Writes<'f> {
    pub(super) fn of(file: &'f Parsed, mentions: &[Mention<'_>], name: &str) -> Self {
        Self { file, places: mentions.iter().filter(|it| it.name == name && it.writes()).map(Mention::span).collect() }
    }

    pub(super) fn at(file: &'f Parsed, only: Node<'_>) -> Self {
        Self { file, places: vec![only.span()] }
    }

    /// Whether the code from the offset `start` on has surely set the variable whenever it gets to `place`. With 0 as
    /// `start`, that is all of the function, with its parameters.
    pub(super) fn surely_precede(&self, place: Node<'_>, start: u32) -> bool {
        let mut inner = place;
        for outer in ancestors_in_function(place) {
            let is_earlier = |node: &Node<'_>| start <= node.span().start && node.end_byte() <= inner.start_byte();
            let is_set = match outer.kind() {
                "block" => outer.items().into_iter().filter(is_earlier).any(|statement| self.surely_in(statement)),
                _ if inner.kind() != "block" || outer.span().start < start => false,
                // The header of `for`, `with` or `except` has set its names before its block runs.
                _ => {
                    self.places.iter().any(|write| outer.span().start <= write.start && write.end <= inner.span().start)
                }
            };
            if is_set {
                return true;
            }
            inner = outer;
        }
        // What is set before the body is a parameter.
        start == 0 && self.places.iter().any(|write| write.end <= inner.span().start)
    }

    /// Whether the code after `statement` is reached only with the variable set.
    pub(super) fn surely_in(&self, statement: Node<'_>) -> bool {
        let is_in =
            |part: Option<Node<'_>>| part.is_some_and(|part| self.places.iter().any(|it| part.span().covers(*it)));
        let is_in_block = |clause: &Node<'_>| clause.part_of_kind("block").is_some_and(|block| self.surely_in(block));
        let node = unwrapped(statement);
        match node.kind() {
            "block" => node.items().into_iter().any(|inner| self.surely_in(inner)),
            "return_statement" | "raise_statement" | "break_statement" | "continue_statement" => true,
            // `size: int` only declares it.
            "assignment" => node.field("right").is_some_and(|it| is_in(node.field("left")) || self.surely_in(it)),
            "augmented_assignment" => is_in(node.field("left")),
            "import_statement" | "import_from_statement" => is_in(Some(node)),
            "class_definition" | "function_definition" => is_in(node.field("name")),
            "decorated_definition" => node.field("definition").is_some_and(|it| self.surely_in(it)),
            "with_statement" => {
                is_in(node.part_of_kind("with_clause")) || (is_in_block(&node) && !swallows_errors(self.file, node))
            }
            "if_statement" => {
                node.has_part("else_clause") && is_in_block(&node) && node.fields("alternative").iter().all(is_in_block)
            }
            "try_statement" => {
                let is_set_without_error =
                    is_in_block(&node) || node.part_of_kind("else_clause").iter().any(is_in_block);
                is_set_without_error && node.parts_of_kind("except_clause").iter().all(is_in_block)
            }
            _ => false,
        }
    }
}
