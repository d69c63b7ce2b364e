//! Checks a request for other parameters, and turns it into their new order.

use symbridge_base::error::{Code, Error, Result, did_you_mean};
use symbridge_cache::syntax::{Node, NodeExt};

use super::parameters::Parameter;
use super::tokens;
use crate::csharp::{ParsedFile, descendants};
use crate::refactor::names::{expect_identifier, last_name};
use crate::refusal::refusal;
use symbridge_refactor::signature::{Alteration, NewParameter};

/// What becomes of the parameters of a family of methods.
pub(super) struct SignatureChange {
    /// The old parameters of each member of the family, which are equally many.
    pub(super) old_lists: Vec<Vec<Parameter>>,
    /// The new parameter list.
    pub(super) slots: Vec<Slot>,
    pub(super) added: Option<NewParameter>,
    /// Whether the added parameter is a cancellation token, which calls take from their scope.
    pub(super) adds_token: bool,
}

/// One place in the new parameter list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    /// The parameter that had this index.
    Old(usize),
    /// The added parameter.
    New,
}

impl SignatureChange {
    /// Fails if `alteration` does not fit the parameters, or would give a list that C# forbids.
    pub(super) fn new(old_lists: Vec<Vec<Parameter>>, alteration: Alteration) -> Result<Self> {
        let count = old_lists.first().map_or(0, Vec::len);
        if old_lists.iter().any(|list| list.len() != count) {
            return Err(refusal("its declarations have different numbers of parameters"));
        }

        let mut change = Self { old_lists, slots: (0..count).map(Slot::Old).collect(), added: None, adds_token: false };
        match alteration {
            Alteration::Add(new) => change.add(new)?,
            Alteration::AddToken(new) => change.add_token(new)?,
            Alteration::Remove(name) => change.remove(&name)?,
            Alteration::Reorder(names) => change.reorder(&names)?,
        }

        if let Some(rule) = change.broken_rule() {
            return Err(invalid(format!("{rule}. Ask for another order; the parameters are: {}", change.names())));
        }
        Ok(change)
    }

    /// The old parameters of the member that the client named.
    pub(super) fn parameters(&self) -> &[Parameter] {
        self.old_lists.first().map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_extension(&self) -> bool {
        self.parameters().first().is_some_and(|first| first.is_this)
    }

    /// The old index of the parameter that is removed, if one is.
    pub(super) fn removed(&self) -> Option<usize> {
        (0..self.parameters().len()).find(|&index| !self.slots.contains(&Slot::Old(index)))
    }

    /// The index of `slot` in the new list, unless it is not there.
    pub(super) fn position_of(&self, slot: Slot) -> Option<usize> {
        self.slots.iter().position(|other| *other == slot)
    }

    pub(super) fn is_params(&self, slot: Slot) -> bool {
        match slot {
            Slot::Old(index) => self.parameters()[index].is_params,
            Slot::New => false,
        }
    }

    /// The old index of the parameter that an argument `name: value` goes to. An override may rename its parameters, so
    /// this is `None` if the members of the family have that name at different indexes.
    pub(super) fn index_for_label(&self, name: &str) -> Option<usize> {
        let mut indexes = self.old_lists.iter().filter_map(|list| list.iter().position(|known| known.is_called(name)));
        let first = indexes.next()?;
        if indexes.all(|index| index == first) { Some(first) } else { None }
    }

    /// The name by which an argument can be passed for `slot`, or `None` if the members of the family name that
    /// parameter differently.
    pub(super) fn label_for(&self, slot: Slot) -> Option<&str> {
        let Slot::Old(index) = slot else { return Some(&self.added.as_ref()?.name) };
        let name = &self.parameters()[index].name;
        if self.old_lists.iter().all(|list| list[index].name == *name) { Some(name) } else { None }
    }

    /// The title of the draft that makes this change to `method`.
    pub(super) fn title(&self, method: &str) -> String {
        if let Some(new) = &self.added {
            format!("add the parameter {} to {method}", new.name)
        } else if let Some(index) = self.removed() {
            format!("remove the parameter {} from {method}", self.parameters()[index].name)
        } else {
            format!("reorder the parameters of {method}")
        }
    }

    fn add(&mut self, new: NewParameter) -> Result<()> {
        expect_identifier("parameter_name", &new.name)?;
        expect_type("parameter_type", &new.written_type)?;
        if let Some(value) = &new.default_value {
            expect_expression("default_value", value)?;
        }
        if let Some(value) = &new.argument {
            expect_expression("argument", value)?;
        }
        if self.old_lists.iter().flatten().any(|known| known.is_called(&new.name)) {
            return Err(invalid(format!("it has a parameter {} already. Choose another parameter_name", new.name)));
        }

        let index = match new.position {
            Some(position) => position.saturating_sub(1),
            None => self.latest_index_for(&new),
        };
        if index > self.slots.len() {
            return Err(invalid(format!("position is {}. Give one from 1 to {}", index + 1, self.slots.len() + 1)));
        }
        self.slots.insert(index, Slot::New);
        self.added = Some(new);
        Ok(())
    }

    /// The last place that `new` can have: before `params`, and if it is required, before all optional parameters.
    fn latest_index_for(&self, new: &NewParameter) -> usize {
        let must_follow = |old: &Parameter| old.is_params || (old.is_optional && new.default_value.is_none());
        let limits = self.old_lists.iter().filter_map(|list| list.iter().position(must_follow));
        limits.min().unwrap_or(self.slots.len())
    }

    fn add_token(&mut self, new: NewParameter) -> Result<()> {
        if let Some(token) = self.parameters().iter().find(|old| last_name(&old.written_type) == tokens::TYPE) {
            return Err(refusal(format!("it has a token already, {}", token.name)));
        }
        self.adds_token = true;
        // A token is always optional, so that a call with no token in scope still compiles, and is only listed.
        let default_value = new.default_value.or(Some("default".into()));
        self.add(NewParameter { written_type: tokens::TYPE.into(), default_value, ..new })
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        let index = self.index_of(name)?;
        self.slots.remove(index);
        Ok(())
    }

    fn reorder(&mut self, names: &[String]) -> Result<()> {
        self.slots = names.iter().map(|name| self.index_of(name).map(Slot::Old)).collect::<Result<_>>()?;
        // With the right number of names, a parameter is missing only if another is named twice.
        if names.len() != self.parameters().len() || self.removed().is_some() {
            return Err(invalid(format!("new_order must name each parameter once. They are: {}", self.names())));
        }
        Ok(())
    }

    /// The rule of C# that the new order breaks, if any.
    fn broken_rule(&self) -> Option<&'static str> {
        if self.is_extension() && self.slots.first() != Some(&Slot::Old(0)) {
            return Some("the `this` parameter has to stay first");
        }
        let mut all_but_last = self.slots.iter().rev().skip(1);
        if all_but_last.any(|&slot| self.is_params(slot)) {
            return Some("the `params` parameter has to stay last");
        }
        let mut from_first_optional = self.slots.iter().skip_while(|&&slot| !self.can_be_omitted(slot));
        if from_first_optional.any(|&slot| !self.can_be_omitted(slot)) {
            return Some("an optional parameter cannot come before a required one");
        }
        None
    }

    fn can_be_omitted(&self, slot: Slot) -> bool {
        match slot {
            Slot::Old(index) => self.parameters()[index].can_be_omitted(),
            Slot::New => self.added.as_ref().is_some_and(|new| new.default_value.is_some()),
        }
    }

    /// The old index of the parameter that a client calls `name`.
    fn index_of(&self, name: &str) -> Result<usize> {
        let parameters = self.parameters();
        if let Some(index) = parameters.iter().position(|known| known.is_called(name.trim())) {
            return Ok(index);
        }
        let guess = did_you_mean(name, parameters.iter().map(|known| &*known.name));
        let choices =
            if parameters.is_empty() { "It has none".into() } else { format!("Choose from: {}", self.names()) };
        Err(Code::NotFound.error(format!("it has no parameter {name}.{guess} {choices}")))
    }

    fn names(&self) -> String {
        self.parameters().iter().map(|known| &*known.name).collect::<Vec<_>>().join(", ")
    }
}

fn invalid(message: String) -> Error {
    Code::InvalidArgument.error(message)
}

/// Fails unless `text`, which a client gave for `parameter`, is all of one parameter's type and no more.
fn expect_type(parameter: &str, text: &str) -> Result<()> {
    // The parameter's node starts with any `ref`, which its type's node leaves out.
    let type_end = |node: Node<'_>| match node.kind() {
        "parameter" => Some(node.field("type")?.end_byte()),
        _ => None,
    };
    if parses_between("class C { void M(", text, " a) { } }", type_end)? {
        return Ok(());
    }
    Err(invalid(format!("{parameter} is {text:?}. Give one type, as C# writes it")))
}

/// Fails unless `text`, which a client gave for `parameter`, is all of one argument without a name, and no more.
fn expect_expression(parameter: &str, text: &str) -> Result<()> {
    let argument_end = |node: Node<'_>| match node.kind() {
        "argument" if node.field("name").is_none() => Some(node.end_byte()),
        _ => None,
    };
    if parses_between("class C { void M() { M(", text, "); } }", argument_end)? {
        return Ok(());
    }
    Err(invalid(format!("{parameter} is {text:?}. Give one expression, as C# writes it")))
}

/// Whether `text`, put between `before` and `after`, parses as exactly one node of the wanted kind.
///
/// `end_of` returns where a node of that kind ends, and `None` for any other. So `1, 2` is not taken for one argument.
fn parses_between(before: &str, text: &str, after: &str, end_of: impl Fn(Node<'_>) -> Option<usize>) -> Result<bool> {
    let file = ParsedFile::of_text(&format!("{before}{text}{after}"))?;
    let start = before.len();
    let end = start + text.len();
    Ok(!file.root().has_error()
        && descendants(file.root()).any(|node| node.start_byte() == start && end_of(node) == Some(end)))
}
