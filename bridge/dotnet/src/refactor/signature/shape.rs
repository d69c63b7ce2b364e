//! A request for other parameters, checked and turned into their new order.

use symbridge_base::error;
use symbridge_base::error::{Error, Result, did_you_mean};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Grammar, NodeExt};
use symbridge_cache::text::{RelPath, Source};

use super::declarations::Parameter;
use super::{Alteration, NewParameter, tokens};
use crate::refactor::code::{Code, descendants};
use crate::refactor::names::{expect_identifier, last_name};
use crate::refactor::refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Old(usize),
    New,
}

pub(super) struct Shape {
    /// The parameters of each member of the family, which are equally many.
    pub(super) old: Vec<Vec<Parameter>>,
    pub(super) slots: Vec<Slot>,
    pub(super) added: Option<NewParameter>,
    pub(super) threads_token: bool,
}

impl Shape {
    pub(super) fn new(old: Vec<Vec<Parameter>>, alteration: Alteration) -> Result<Self> {
        let threads_token = matches!(alteration, Alteration::AddToken(_));
        let count = old.first().map_or(0, Vec::len);
        if old.iter().any(|it| it.len() != count) {
            return Err(refusal("its declarations have different numbers of parameters"));
        }
        let mut shape = Self { old, slots: (0..count).map(Slot::Old).collect(), added: None, threads_token };
        match alteration {
            Alteration::Add(new) => shape.add(new)?,
            Alteration::AddToken(new) => {
                if let Some(token) = shape.parameters().iter().find(|it| last_name(&it.written_type) == tokens::TYPE) {
                    return Err(refusal(format!("it has a token already, {}", token.name)));
                }
                let default_value = new.default_value.or(Some("default".into()));
                shape.add(NewParameter { written_type: tokens::TYPE.into(), default_value, ..new })?;
            }
            Alteration::Remove(name) => drop(shape.slots.remove(shape.index_of(&name)?)),
            Alteration::Reorder(names) => {
                shape.slots = names.iter().map(|it| shape.index_of(it).map(Slot::Old)).collect::<Result<_>>()?;
                if names.len() != count || (0..count).any(|it| !shape.slots.contains(&Slot::Old(it))) {
                    return Err(invalid(format!(
                        "new_order must name each parameter once. They are: {}",
                        shape.names()
                    )));
                }
            }
        }
        shape.check_order().map(|()| shape)
    }

    /// Those of the member that was named.
    pub(super) fn parameters(&self) -> &[Parameter] {
        self.old.first().map_or(&[], Vec::as_slice)
    }

    pub(super) fn removed(&self) -> Option<usize> {
        (0..self.parameters().len()).find(|&it| !self.slots.contains(&Slot::Old(it)))
    }

    /// The parameter that an argument of this name goes to, if that is the same in every member that has the name.
    pub(super) fn labelled(&self, name: &str) -> Option<usize> {
        let mut indexes = self.old.iter().filter_map(|all| all.iter().position(|it| it.is_called(name)));
        indexes.next().filter(|first| indexes.all(|it| it == *first))
    }

    /// The name for an argument, if all members have the same.
    pub(super) fn label(&self, slot: Slot) -> Option<&str> {
        let Slot::Old(index) = slot else { return Some(&self.added.as_ref()?.name) };
        let name = &self.parameters()[index].name;
        self.old.iter().all(|all| all[index].name == *name).then_some(name)
    }

    pub(super) fn title(&self, method: &str) -> String {
        match (&self.added, self.removed()) {
            (Some(new), _) => format!("add the parameter {} to {method}", new.name),
            (_, Some(index)) => format!("remove the parameter {} from {method}", self.parameters()[index].name),
            _ => format!("reorder the parameters of {method}"),
        }
    }

    fn add(&mut self, new: NewParameter) -> Result<()> {
        expect_identifier("parameter_name", &new.name)?;
        expect_fragment("parameter_type", &new.written_type, "void M(§ a) { }", "one type")?;
        for (parameter, value) in [("default_value", &new.default_value), ("argument", &new.argument)] {
            value.iter().try_for_each(|it| expect_fragment(parameter, it, "void M() { M(§); }", "one expression"))?;
        }
        if self.old.iter().flatten().any(|it| it.is_called(&new.name)) {
            return Err(invalid(format!("it has a parameter {} already. Choose another parameter_name", new.name)));
        }
        let must_follow = |it: &Parameter| it.is_params || it.is_optional && new.default_value.is_none();
        let latest =
            self.old.iter().filter_map(|all| all.iter().position(must_follow)).min().unwrap_or(self.slots.len());
        let index = new.position.map_or(latest, |it| it.saturating_sub(1));
        if index > self.slots.len() {
            return Err(invalid(format!("position is {}. Give one from 1 to {}", index + 1, self.slots.len() + 1)));
        }
        self.slots.insert(index, Slot::New);
        self.added = Some(new);
        Ok(())
    }

    fn check_order(&self) -> Result<()> {
        let old = |slot: &Slot| if let Slot::Old(index) = slot { self.parameters().get(*index) } else { None };
        let is_optional = |slot: &Slot| {
            old(slot)
                .map_or(self.added.iter().any(|it| it.default_value.is_some()), |it| it.is_optional || it.is_params)
        };
        let rule =
            if self.parameters().first().is_some_and(|it| it.is_this) && self.slots.first() != Some(&Slot::Old(0)) {
                "the `this` parameter has to stay first"
            } else if self.slots.iter().rev().skip(1).any(|it| old(it).is_some_and(|it| it.is_params)) {
                "the `params` parameter has to stay last"
            } else if !self.slots.iter().map(is_optional).is_sorted() {
                "an optional parameter cannot come before a required one"
            } else {
                return Ok(());
            };
        Err(invalid(format!("{rule}. Ask for another order; the parameters are: {}", self.names())))
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        let known = || self.parameters().iter().map(|it| &*it.name);
        self.parameters().iter().position(|it| it.is_called(name.trim())).ok_or_else(|| {
            let choices = if self.parameters().is_empty() {
                "It has none".into()
            } else {
                format!("Choose from: {}", self.names())
            };
            error::Code::NotFound.error(format!("it has no parameter {name}.{} {choices}", did_you_mean(name, known())))
        })
    }

    fn names(&self) -> String {
        self.parameters().iter().map(|it| &*it.name).collect::<Vec<_>>().join(", ")
    }
}

fn invalid(message: String) -> Error {
    error::Code::InvalidArgument.error(message)
}

/// Fails unless `text`, at the `§` of `frame`, is all of one parameter's type or of one argument.
fn expect_fragment(parameter: &str, text: &str, frame: &str, wanted: &str) -> Result<()> {
    let (path, frame) = (RelPath::parse("Fragment.cs"), format!("class C {{ {frame} }}"));
    let (source, start) = (Source::new(frame.replace('§', text)), frame.find('§').unwrap_or(0));
    let code =
        Code::of(Document::unsaved(path.clone(), Grammar::for_path(&path).unwrap_or(Grammar::PLAIN), source.into()))?;
    let is_it = |it: symbridge_cache::syntax::Node| {
        let inner = if it.kind() == "parameter" {
            it.field("type")
        } else {
            Some(it).filter(|it| it.kind() == "argument" && it.field("name").is_none())
        };
        it.start_byte() == start && inner.is_some_and(|it| it.end_byte() == start + text.len())
    };
    match !code.root().has_error() && descendants(code.root()).any(is_it) {
        true => Ok(()),
        false => Err(invalid(format!("{parameter} is {text:?}. Give {wanted}, as C# writes it"))),
    }
}
