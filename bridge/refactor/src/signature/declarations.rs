//! This file rewrites the parameter list of one declaration, and says what in its body is in the way.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Span, any_holds};
use symbridge_edit::{Obstacle, Obstacles, Parsed, Splices, leads_to_member};

use super::arrange::{Slot, arrange};
use super::change::{Change, is_javascript};
use super::request::NewParameter;
use crate::calls::Function;

/// Rewrites `function`, whose name is at `offset`. `dropped` are the arguments that the change takes out of this file.
pub(super) fn rewrite(
    file: &Parsed,
    function: &Function,
    offset: u32,
    change: &Change,
    dropped: &[Span],
    splices: &mut Splices,
    obstacles: &mut Obstacles,
) {
    let document = &file.document;
    let has_same_roles = function.parameters.iter().map(|it| it.role).eq(change.old.iter().map(|(_, it)| it.role));
    if !has_same_roles {
        // In TypeScript an implementation may leave out the last parameters, and so need no change.
        let first_changed = change.order.iter().enumerate().take_while(|(at, slot)| **slot == Some(*at)).count();
        if file.refactorer != Refactorer::TypeScript || function.parameters.len() > first_changed {
            obstacles.add(Obstacle::OtherParameters, document, offset);
        }
        return;
    }

    if let Some(added) = &change.added {
        for place in uses_in_function(file, function, &added.name) {
            obstacles.add(Obstacle::NameInUse, document, place.start);
        }
    }
    if let Some(removed) = change.removed().map(|position| &function.parameters[position]) {
        let mut uses: Vec<Span> =
            words(removed.name.of(file.source())).flat_map(|name| uses_in_function(file, function, name)).collect();
        uses.retain(|place| {
            !function.items[removed.item].covers(*place) && !dropped.iter().any(|it| it.covers(*place))
        });
        if removed.is_field {
            uses.push(removed.name);
        }
        for place in uses {
            obstacles.add(Obstacle::StillUsed, document, place.start);
        }
        remove_from_docs(file, offset, removed.name.of(file.source()), splices);
    }

    for (old, parameter) in function.parameters.iter().enumerate() {
        if file.refactorer == Refactorer::TypeScript && change.precedes_required(old) {
            require(file, parameter.name, function.items[parameter.item], splices);
        }
    }
    let slots = slots(file, function, change);
    if !function.list.of(file.source()).starts_with('(') {
        // The one parameter of `item => 1` gets parentheses.
        let text_of = |slot: &Slot| {
            if let Slot::New(new) = slot { new.clone() } else { function.list.of(file.source()).to_owned() }
        };
        splices.replace(function.list, format!("({})", slots.iter().map(text_of).collect::<Vec<_>>().join(", ")));
    } else if !arrange(file, splices, function.list, &function.items, &slots) {
        obstacles.add(Obstacle::CommentAmongItems, document, offset);
    }
}

/// Turns `size?: number` into `size: number | undefined`, since only the last parameters can have a `?`.
fn require(file: &Parsed, name: Span, item: Span, splices: &mut Splices) {
    let after_name = Span { start: name.end, end: item.end };
    let Some(rest) = after_name.of(file.source()).trim_start().strip_prefix('?') else { return };
    let new = match rest.trim_start().strip_prefix(':').map(str::trim) {
        None => String::new(),
        Some(written) if matches!(written, "any" | "unknown") || written.ends_with("| undefined") => {
            format!(": {written}")
        }
        // The union would otherwise be the function's result, or the last branch of a condition.
        Some(written) if written.contains("=>") || written.contains(" extends ") => {
            format!(": ({written}) | undefined")
        }
        Some(written) => format!(": {written} | undefined"),
    };
    splices.replace(after_name, new);
}

/// Returns the places in the parameter list and the body where `name` is a variable, and not a member or a keyword.
pub(crate) fn uses_in_function(file: &Parsed, function: &Function, name: &str) -> Vec<Span> {
    let document = &file.document;
    let whole = Span { start: function.list.start, end: function.body.unwrap_or(function.list).end };
    let mut places = document.outline.occurrences_in(document.grammar, file.source(), whole, name);
    places.retain(|&place| {
        let before = &file.source()[..place.start as usize];
        let is_member = leads_to_member(before);
        let node = file.node_at(place);
        let is_label = node
            .and_then(|it| it.parent())
            .is_some_and(|it| it.kind() == "keyword_argument" && it.field("name") == node);
        name != "_"
            && !is_member
            && !is_label
            && !node.is_some_and(|it| matches!(it.kind(), "property_identifier" | "field_identifier"))
    });
    // Rust's `format!("{size}")` uses a variable from inside a string.
    for (at, _) in whole.of(file.source()).match_indices(&format!("{{{name}")) {
        let start = whole.start + at as u32 + 1;
        let ends_there = file.source()[start as usize + name.len()..].starts_with(['}', ':']);
        if file.refactorer == Refactorer::Rust && ends_there && any_holds(&document.outline.prose, start) {
            places.push(Span { start, end: start + name.len() as u32 });
        }
    }
    places
}

/// Returns the new items of the list. The parameters of a Go item such as `a, b int` stay together as far as they can.
fn slots(file: &Parsed, function: &Function, change: &Change) -> Vec<Slot> {
    let mut slots = if function.has_receiver { vec![Slot::Old(0)] } else { Vec::new() };
    let item_of = |slot: &Option<usize>| slot.map(|old| function.parameters[old].item);
    for run in change.order.chunk_by(|a, b| a.is_some() && item_of(a) == item_of(b)) {
        let Some(item) = item_of(&run[0]) else {
            slots.extend(change.added.as_ref().map(|added| Slot::New(written(file, function, change, added))));
            continue;
        };
        let whole_item = (0..function.parameters.len()).filter(|&old| function.parameters[old].item == item);
        if whole_item.map(Some).eq(run.iter().copied()) {
            slots.push(Slot::Old(item));
        } else {
            let parameters: Vec<_> = run.iter().flatten().map(|&old| &function.parameters[old]).collect();
            let names: Vec<&str> = parameters.iter().map(|it| it.name.of(file.source())).collect();
            slots.push(Slot::New(format!("{} {}", names.join(", "), parameters[0].written_type.of(file.source()))));
        }
    }
    slots
}

/// Writes the new parameter as `function` has to declare it.
fn written(file: &Parsed, function: &Function, change: &Change, added: &NewParameter) -> String {
    let NewParameter { name, written_type, default_value, .. } = added;
    if file.refactorer == Refactorer::Go {
        // Either all of a Go function's parameters have names, or none has.
        let has_only_types = function.parameters.iter().any(|parameter| parameter.name.is_empty());
        return if has_only_types { written_type.clone() } else { format!("{name} {written_type}") };
    }

    // An override that does without types stays so, since one annotation would make a checker ask for all of them.
    let is_untyped_override = file.refactorer == Refactorer::Python && change.has_types && !function.has_types;
    let annotation = if written_type.is_empty() || is_javascript(file) || is_untyped_override {
        String::new()
    } else {
        format!(": {written_type}")
    };
    match default_value {
        None => format!("{name}{annotation}"),
        // Only an implementation can have a default value.
        Some(_) if file.refactorer == Refactorer::TypeScript && function.body.is_none() => {
            format!("{name}?{annotation}")
        }
        Some(value) if file.refactorer == Refactorer::Python && annotation.is_empty() => format!("{name}={value}"),
        Some(value) => format!("{name}{annotation} = {value}"),
    }
}

/// Removes the entry of the parameter `name` from the doc comment of the function whose name is at `offset`. That is a
/// line such as `@param name`, `:param name:` or `name (int):`, with the lines that are indented below it.
fn remove_from_docs(file: &Parsed, offset: u32, name: &str, splices: &mut Splices) {
    let outline = &file.document.outline;
    let Some(doc) = outline.declared_at(offset).and_then(|id| outline.symbols[id].doc) else { return };
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '*']).len();
    let is_entry = |line: &str| {
        let entry = line[depth(line)..].trim_start_matches(['-', ' ', '*']);
        let Some(rest) = entry.strip_prefix("@param").or(entry.strip_prefix(":param")).or(entry.strip_prefix(":type"))
        else {
            return entry
                .strip_prefix(name)
                .is_some_and(|rest| [":", " (", "** "].iter().any(|it| rest.starts_with(it)));
        };
        let after_type =
            rest.trim_start().strip_prefix('{').and_then(|it| it.split_once("} ")).map_or(rest, |(_, it)| it);
        words(after_type).next() == Some(name)
    };

    // The first and the last line hold the comment's own marks.
    let lines: Vec<&str> = doc.of(file.source()).split_inclusive('\n').collect();
    let mut start = doc.start as usize + lines.first().map_or(0, |line| line.len());
    let mut entry_depth = None;
    for line in lines.get(1..lines.len().saturating_sub(1)).unwrap_or_default() {
        let continues_entry = entry_depth.is_some_and(|entry| depth(line) > entry) && words(line).next().is_some();
        if !continues_entry {
            entry_depth = if is_entry(line) { Some(depth(line)) } else { None };
        }
        if entry_depth.is_some() {
            splices.replace(Span::new(start, start + line.len()), "");
        }
        start += line.len();
    }
}
