//! This file works out what goes into some statements and what comes out of them, so that they can become a function.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_edit::Parsed;

use super::statements::{Selection, ancestors_in_function, descendants, function_around, is_loop, swallows_errors};
use super::variables::{Access, Mention, Writes, check_names_its_variables, mentions};

/// What the selected statements exchange with the rest of their function.
pub(super) struct Flow<'f> {
    /// For each variable whose earlier value they need, its first mention in them.
    pub(super) inputs: Vec<Node<'f>>,
    /// For each variable that they set and later code reads, the last place that sets it.
    pub(super) outputs: Vec<Node<'f>>,
    /// Whether the function ends with them, and gives what they return.
    pub(super) ends_function: bool,
    pub(super) is_async: bool,
}

/// The error says why the statements would do something else in a function of their own.
pub(super) fn flow<'f>(file: &'f Parsed, function: Node<'f>, selection: &Selection<'f>) -> Result<Flow<'f>, String> {
    let mut own_code = descendants(function);
    own_code.retain(|&node| function_around(node) == Some(function));
    let is_generator = own_code.iter().any(|node| node.kind() == "yield");
    own_code.retain(|node| selection.span.covers(node.span()));

    let ends_function = ends_function(function, selection, &own_code, is_generator)?;
    check_names_its_variables(file, function)?;
    let is_async = own_code.iter().any(|node| node.kind() == "await" || is_async_statement(*node));
    let mut flow = Flow { inputs: Vec::new(), outputs: Vec::new(), ends_function, is_async };

    let all = mentions(file, function);
    let mut seen = Vec::new();
    for first in all.iter().filter(|mention| selection.span.covers(mention.span())) {
        if !seen.contains(&first.name) {
            seen.push(first.name);
            add_variable(&mut flow, &Uses::of(file, first.name, selection, &all))?;
        }
    }

    // An error in the middle would lose what the lines had set before it, which a handler could still read.
    let is_one_step = selection.statements.len() == 1 && !selection.statements[0].has_part("block");
    if !flow.outputs.is_empty() && !is_one_step && may_survive_error(file, selection) {
        return Err("they set variables that can be read after an error".to_owned());
    }
    if ends_function {
        flow.outputs.clear();
    }
    Ok(flow)
}

fn is_async_statement(node: Node<'_>) -> bool {
    node.has_part("async") && node.kind() != "function_definition"
}

/// Whether the function ends with the selection, whose nodes are `own_code`. Fails if they leave it only sometimes.
fn ends_function(
    function: Node<'_>,
    selection: &Selection<'_>,
    own_code: &[Node<'_>],
    is_generator: bool,
) -> Result<bool, String> {
    for &node in own_code {
        let is_in_own_loop = |outer: Node<'_>| {
            let is_in_body = outer.field("body").is_some_and(|body| body.span().covers(node.span()));
            is_loop(outer) && is_in_body && selection.span.covers(outer.span())
        };
        match node.kind() {
            "yield" => return Err("the lines yield".to_owned()),
            "return_statement" if is_generator => return Err("the lines end a generator".to_owned()),
            "break_statement" | "continue_statement" if !ancestors_in_function(node).any(is_in_own_loop) => {
                return Err("the lines leave a loop that is around them".to_owned());
            }
            _ => {}
        }
    }

    let last = selection.statements.last().copied();
    let always_leaves = last.is_some_and(|last| matches!(last.kind(), "return_statement" | "raise_statement"));
    let is_last_of_body = function.field("body").and_then(|body| body.items().last().copied()) == last;
    let returns = own_code.iter().any(|node| node.kind() == "return_statement");
    if returns && !always_leaves && !is_last_of_body {
        return Err("the lines return only sometimes".to_owned());
    }
    Ok(returns || (always_leaves && !is_generator))
}

/// The mentions of one variable, divided by the selection.
struct Uses<'a, 'f> {
    name: &'f str,
    selection: &'a Selection<'f>,
    inside: Vec<&'a Mention<'f>>,
    outside: Vec<&'a Mention<'f>>,
    writes: Writes<'f>,
}

/// Makes a variable an input, an output, both or neither.
fn add_variable<'f>(flow: &mut Flow<'f>, uses: &Uses<'_, 'f>) -> Result<(), String> {
    uses.check_can_be_passed()?;
    let last_write = uses.inside.iter().rfind(|mention| mention.writes());
    let output = if uses.is_read_afterwards() { last_write } else { None };
    flow.outputs.extend(output.map(|write| write.node));

    // A variable that is set only sometimes has to come in, so that it can go out unchanged.
    let statements = &uses.selection.statements;
    let may_pass_through = output.is_some() && !statements.iter().any(|&statement| uses.writes.surely_in(statement));
    let gets_value_from_outside = output.is_some() || uses.outside.iter().any(|mention| mention.writes());
    if may_pass_through || (gets_value_from_outside && uses.is_read_before_set()) {
        if !uses.writes.surely_precede(statements[0], 0) {
            return Err(format!("{} may have no value before the lines", uses.name));
        }
        flow.inputs.push(uses.inside[0].node);
    }
    Ok(())
}

impl<'a, 'f> Uses<'a, 'f> {
    fn of(file: &'f Parsed, name: &'f str, selection: &'a Selection<'f>, all: &'a [Mention<'f>]) -> Self {
        let own = all.iter().filter(|mention| mention.name == name);
        let (inside, outside) = own.partition(|mention| selection.span.covers(mention.span()));
        Self { name, selection, inside, outside, writes: Writes::of(file, all, name) }
    }

    /// Fails if a copy of the variable would not do for the variable itself.
    fn check_can_be_passed(&self) -> Result<(), String> {
        if self.inside.iter().chain(&self.outside).any(|mention| mention.access == Access::Unusual) {
            return Err(format!("{} is named by del, global, nonlocal or a pattern", self.name));
        }
        let is_set_afterwards = self.outside.iter().any(|it| it.writes() && self.way_to(it).is_some());
        let is_set_inside = self.inside.iter().any(|mention| mention.writes());
        let is_captured_inside = self.inside.iter().any(|mention| mention.is_captured);
        let is_captured_outside = self.outside.iter().any(|mention| mention.is_captured);
        if (is_captured_inside && is_set_afterwards) || (is_captured_outside && is_set_inside) {
            return Err(format!("an inner function shares {}, which changes", self.name));
        }
        Ok(())
    }

    /// Whether the selection may read a value that it has not set itself.
    fn is_read_before_set(&self) -> bool {
        self.inside.iter().any(|it| it.reads() && !self.writes.surely_precede(it.node, self.selection.span.start))
    }

    /// Whether the value that the selection leaves may be read, by other code or in the next round of a loop.
    fn is_read_afterwards(&self) -> bool {
        let mut reads = self.outside.iter().chain(&self.inside).filter(|mention| mention.reads());
        reads.any(|read| self.way_to(read).is_some_and(|start| !self.writes.surely_precede(read.node, start)))
    }

    /// Returns the offset from which code runs between the selection and `mention`, if that can run after it. For a
    /// mention that is not below it, that is the start of the innermost loop around both.
    fn way_to(&self, mention: &Mention<'_>) -> Option<u32> {
        if mention.span().start >= self.selection.span.end {
            return Some(self.selection.span.end);
        }
        let mut loops = ancestors_in_function(self.selection.statements[0]).filter(|outer| is_loop(*outer));
        loops.find(|outer| outer.span().covers(mention.span())).map(|outer| outer.span().start)
    }
}

/// Whether the function may go on after an error in the selection.
fn may_survive_error(file: &Parsed, selection: &Selection<'_>) -> bool {
    let mut around = ancestors_in_function(selection.statements[0]);
    around.any(|outer| outer.kind() == "try_statement" || swallows_errors(file, outer))
}
