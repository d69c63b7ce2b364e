//! This file turns some statements of a function into a function beside it, or into a method beside a method.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::{Replacement, Span, find_holding};
use symbridge_edit::Parsed;
use symbridge_edit::declarations::{indentation_at, start_with_comments_at};
use symbridge_edit::imports::{ImportedName, end_of_line};

use super::annotations::{Annotator, Hovers, Variable};
use super::flow::flow;
use super::statements::{Selection, ancestors, function_around, unwrapped};
use super::{Offer, Plan, unused_name};
use crate::calls::Function;

/// All that it takes to write the new function and its call, but for the types.
pub(super) struct Extraction {
    /// The statements, with the comment at the end of the last.
    code: Span,
    name: String,
    owner: Owner,
    /// The definitions of the function that has the statements, such as its overloads, with their decorators.
    neighbour: Span,
    /// Where the body of that function begins.
    body_start: u32,
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
    ends_function: bool,
    is_async: bool,
    /// Whether that function has annotations, so that the new one should too.
    is_annotated: bool,
    return_type: Option<Span>,
}

/// What the new function belongs to.
enum Owner {
    Nothing,
    /// An object or a class, which the code knows by the name `receiver`.
    Receiver {
        receiver: String,
        is_class: bool,
    },
    /// The class of this name, as a static method.
    Class(String),
}

pub(super) fn offer(file: &Parsed, selection: &Selection<'_>) -> Option<Offer> {
    let function = function_around(selection.statements[0])?;
    let does_nothing = |it: &Node<'_>| matches!(unwrapped(*it).kind(), "string" | "pass_statement" | "ellipsis");
    if selection.statements.iter().all(does_nothing) {
        return None;
    }
    let plan = extraction(file, function, selection).map(Plan::Function);
    Some(Offer { title: "Extract function".to_owned(), plan })
}

fn extraction(file: &Parsed, function: Node<'_>, selection: &Selection<'_>) -> Result<Extraction, String> {
    let flow = flow(file, function, selection)?;
    let owner = owner_of(file, function)?;
    let parameters = function.field("parameters").map(NodeExt::items).unwrap_or_default();
    let variable = |node: &Node<'_>| Variable::at(file, *node, &parameters);
    let mut inputs: Vec<Variable> = flow.inputs.iter().map(variable).collect();
    inputs.retain(|input| !matches!(&owner, Owner::Receiver { receiver, .. } if *receiver == input.name));

    let return_type = function.field("return_type").map(NodeExt::span);
    Ok(Extraction {
        code: Span { end: end_of_line(file.source(), selection.span.end), ..selection.span },
        // With two underscores, a method overrides nothing in any other class.
        name: unused_name(file, if matches!(owner, Owner::Nothing) { "_extracted" } else { "__extracted" }),
        owner,
        neighbour: definitions_of(file, function),
        body_start: function.field("body").unwrap_or(function).span().start,
        inputs,
        outputs: flow.outputs.iter().map(variable).collect(),
        ends_function: flow.ends_function,
        is_async: flow.is_async,
        is_annotated: return_type.is_some() || parameters.iter().any(|it| it.field("type").is_some()),
        return_type,
    })
}

fn owner_of(file: &Parsed, function: Node<'_>) -> Result<Owner, String> {
    let is_scope = |outer: &Node<'_>| matches!(outer.kind(), "class_definition" | "function_definition");
    let Some(class) = ancestors(function).find(is_scope).filter(|outer| outer.kind() == "class_definition") else {
        return Ok(Owner::Nothing);
    };
    let name = function.field("name").unwrap_or(function);
    if let Some(method) = Function::named_at(file, name.span().start).filter(|method| method.has_receiver) {
        let receiver = method.items[0].of(file.source()).split(':').next().unwrap_or_default().trim().to_owned();
        let gets_class = matches!(file.text(name), "__new__" | "__init_subclass__" | "__class_getitem__");
        return Ok(Owner::Receiver { receiver, is_class: gets_class || !method.takes_receiver_as_argument });
    }
    if ancestors(class).find(is_scope).is_some_and(|outer| outer.kind() == "class_definition") {
        return Err("a static method of an inner class has no name for its class".to_owned());
    }
    Ok(Owner::Class(file.text(class.field("name").unwrap_or(class)).to_owned()))
}

/// Returns the span of `function` and its namesakes around it, which must stay together as overloads and setters must.
fn definitions_of(file: &Parsed, function: Node<'_>) -> Span {
    let name_of = |node: &Node<'_>| node.field("definition").unwrap_or(*node).field("name").map(|it| file.text(it));
    let whole = function.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(function);
    let siblings = whole.parent().map(NodeExt::items).unwrap_or_default();
    let run = siblings.chunk_by(|a, b| name_of(a) == name_of(b)).find(|run| run.contains(&whole)).unwrap_or_default();
    Span { start: run.first().unwrap_or(&whole).span().start, end: run.last().unwrap_or(&whole).span().end }
}

impl Extraction {
    /// Returns the offsets of the names whose types are wanted.
    pub(super) fn places_to_ask(&self) -> Vec<u32> {
        if !self.is_annotated {
            return Vec::new();
        }
        self.inputs.iter().chain(&self.outputs).flat_map(Variable::places_to_ask).collect()
    }

    /// Returns the edits, and the imports that the new annotations need.
    pub(super) fn edits(&self, file: &Parsed, hovers: &Hovers) -> (Vec<Replacement>, Vec<ImportedName>) {
        let document = &file.document;
        let indentation = indentation_at(document, self.neighbour.start);
        let mut annotator = Annotator::new(file, hovers, self.neighbour.start);
        let mut definition = match self.owner {
            Owner::Receiver { is_class: true, .. } => format!("@classmethod\n{indentation}"),
            Owner::Class(_) => format!("@staticmethod\n{indentation}"),
            _ => String::new(),
        };
        definition += &self.header(file, &mut annotator);
        definition += &self.body(file);

        let gap = if indentation.is_empty() { "\n\n\n" } else { "\n\n" };
        // A function goes above its caller, which a decorator or the next line may run at once.
        let insertion = if matches!(self.owner, Owner::Nothing) {
            let start = start_with_comments_at(document, self.neighbour.start);
            Replacement::insertion(start, format!("{definition}{gap}{indentation}"))
        } else {
            let end = end_of_line(file.source(), self.neighbour.end);
            Replacement::insertion(end, format!("{gap}{indentation}{definition}"))
        };
        (vec![Replacement::new(self.code, self.call()), insertion], annotator.into_imports())
    }

    fn header(&self, file: &Parsed, annotator: &mut Annotator<'_>) -> String {
        let mut parameters = Vec::new();
        if let Owner::Receiver { receiver, .. } = &self.owner {
            parameters.push(receiver.clone());
        }
        for input in &self.inputs {
            let annotation = if self.is_annotated { format!(": {}", annotator.of(&[input])) } else { String::new() };
            parameters.push(format!("{}{annotation}", input.name));
        }

        let result = match self.return_type {
            Some(written) if self.ends_function => format!(" -> {}", written.of(file.source())),
            _ if self.ends_function || !self.is_annotated => String::new(),
            _ => format!(" -> {}", annotator.of(&Vec::from_iter(&self.outputs))),
        };
        let keyword = if self.is_async { "async def" } else { "def" };
        format!("{keyword} {}({}){result}:", self.name, parameters.join(", "))
    }

    /// Returns the statements at the depth of a function's body, after a line end.
    fn body(&self, file: &Parsed) -> String {
        let outline = &file.document.outline;
        let old_indentation = indentation_at(&file.document, self.code.start);
        let indentation = indentation_at(&file.document, self.body_start);
        let mut body = format!("\n{indentation}");
        let mut offset = self.code.start;
        for line in self.code.of(file.source()).split_inclusive('\n') {
            // The spaces inside a string are part of its value.
            let is_in_string = find_holding(&outline.prose, offset.saturating_sub(1)).is_some()
                && find_holding(&outline.comments, offset.saturating_sub(1)).is_none();
            match line.strip_prefix(old_indentation) {
                Some(rest) if !is_in_string => body += &format!("{indentation}{rest}"),
                _ => body += line,
            }
            offset += line.len() as u32;
        }
        if !self.outputs.is_empty() {
            body += &format!("\n{indentation}return {}", names(&self.outputs));
        }
        body
    }

    fn call(&self) -> String {
        let result = match &self.outputs[..] {
            _ if self.ends_function => "return ".to_owned(),
            [] => String::new(),
            outputs => format!("{} = ", names(outputs)),
        };
        let owner = match &self.owner {
            Owner::Nothing => String::new(),
            Owner::Receiver { receiver: name, .. } | Owner::Class(name) => format!("{name}."),
        };
        let waiting = if self.is_async { "await " } else { "" };
        format!("{result}{waiting}{owner}{}({})", self.name, names(&self.inputs))
    }
}

fn names(variables: &[Variable]) -> String {
    variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>().join(", ")
}
