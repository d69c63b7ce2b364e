//! This file checks an alteration against a function's parameters, and turns it into their new order.

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::is_word_char;
use symbridge_edit::Parsed;

use super::request::{Alteration, NewParameter};
use crate::calls::{Function, Parameter, Role};

const MAX_LISTED_NAMES: usize = 30;

/// An alteration that fits its function.
pub(super) struct Change {
    pub(super) refactorer: Refactorer,
    /// The parameters as they are, with their names.
    pub(super) old: Vec<(String, Parameter)>,
    /// For each parameter as it will be, its position in `old`. The added one has none.
    pub(super) order: Vec<Option<usize>>,
    pub(super) added: Option<NewParameter>,
    pub(super) takes_receiver_as_argument: bool,
    /// Whether the function that was named has any type written.
    pub(super) has_types: bool,
}

impl Change {
    pub(super) fn new(file: &Parsed, function: &Function, alteration: Alteration) -> Result<Self> {
        let with_name = |parameter: &Parameter| (parameter.name.of(file.source()).to_owned(), parameter.clone());
        let mut change = Self {
            refactorer: file.refactorer,
            old: function.parameters.iter().map(with_name).collect(),
            order: (0..function.parameters.len()).map(Some).collect(),
            added: None,
            has_types: function.has_types,
            takes_receiver_as_argument: function.takes_receiver_as_argument
                && file.refactorer != Refactorer::TypeScript,
        };
        match alteration {
            Alteration::Add(new) => change.add(new, file)?,
            Alteration::AddToken(_) => return Err(invalid("add_cancellation_token is for C#. Use add_parameter")),
            Alteration::Remove(name) => change.remove(&name)?,
            Alteration::Reorder(names) => change.reorder(&names)?,
        }
        change.check_order()?;
        Ok(change)
    }

    pub(super) fn title(&self, name_path: &str) -> String {
        match (&self.added, self.removed()) {
            (Some(added), _) => format!("add parameter {} to {name_path}", added.name),
            (None, Some(removed)) => format!("remove parameter {} from {name_path}", self.old[removed].0),
            (None, None) => format!("reorder the parameters of {name_path}"),
        }
    }

    /// Returns the position of the parameter that goes. A marker that goes with it does not count.
    pub(super) fn removed(&self) -> Option<usize> {
        (0..self.old.len()).find(|&old| !self.order.contains(&Some(old)) && self.old[old].1.role != Role::Marker)
    }

    /// Whether any call may have to change. None does for an optional parameter that no positional one follows, or for
    /// a new order of parameters that are passed only by keyword.
    pub(super) fn concerns_calls(&self) -> bool {
        let Some(added) = &self.added else {
            let moves_positional = |old: usize| self.is_positional(old) && self.order[old] != Some(old);
            return self.removed().is_some() || (0..self.old.len()).any(moves_positional);
        };
        let mut later = self.order.iter().skip_while(|slot| slot.is_some()).flatten();
        added.argument.is_some() || added.default_value.is_none() || later.any(|&old| self.is_positional(old))
    }

    /// Whether the parameter `old` will have a required one after it.
    pub(super) fn precedes_required(&self, old: usize) -> bool {
        let mut later = self.order.iter().skip_while(|slot| **slot != Some(old)).skip(1);
        later.any(|slot| match slot {
            Some(other) => self.old[*other].1.role == Role::Positional && !self.old[*other].1.is_optional,
            None => self.added.as_ref().is_some_and(|added| added.default_value.is_none()),
        })
    }

    fn is_positional(&self, old: usize) -> bool {
        matches!(self.old[old].1.role, Role::Positional | Role::Rest)
    }

    /// Returns the role of the parameter at `position` of the new order.
    pub(super) fn role_at(&self, position: usize) -> Role {
        if let Some(old) = self.order[position] {
            return self.old[old].1.role;
        }
        let is_star = |old: &usize| self.old[*old].0 == "*" || self.old[*old].1.role == Role::Rest;
        if self.order[..position].iter().flatten().any(is_star) { Role::KeywordOnly } else { Role::Positional }
    }

    fn add(&mut self, new: NewParameter, file: &Parsed) -> Result<()> {
        let name = &new.name;
        if name.starts_with(char::is_numeric) || !name.chars().all(|c| is_word_char(c) || c == '$') {
            return Err(invalid(&format!("{name:?} is not a valid name. Give one identifier as parameter_name")));
        }
        if self.old.iter().any(|(other, _)| other == name) {
            return Err(invalid(&format!("it has a parameter {name} already. Give another parameter_name")));
        }
        let is_typed = matches!(self.refactorer, Refactorer::Go | Refactorer::Rust);
        if is_typed && new.default_value.is_some() {
            return Err(invalid("this language has no optional parameters. Give argument in place of default_value"));
        }
        let is_typescript = self.refactorer == Refactorer::TypeScript && !is_javascript(file);
        if new.written_type.is_empty() && (is_typed || is_typescript) {
            return Err(invalid("parameter_type is missing. This language needs it"));
        }

        let counted: Vec<usize> = (0..self.old.len()).filter(|&old| self.old[old].1.role != Role::Marker).collect();
        let position = match new.position {
            Some(position) if position > counted.len() + 1 => {
                return Err(invalid(&format!("position is {position}. Give one from 1 to {}", counted.len() + 1)));
            }
            Some(position) => counted.get(position - 1).copied().unwrap_or(self.old.len()),
            None => self.latest_position(new.default_value.is_some()),
        };
        self.order.insert(position, None);
        self.added = Some(new);
        Ok(())
    }

    /// Returns the last position at which a new parameter can stand.
    fn latest_position(&self, is_optional: bool) -> usize {
        let has_keywords_only = self.refactorer == Refactorer::Python
            && self.old.iter().any(|(name, it)| name == "*" || it.role == Role::Rest);
        let must_follow = |parameter: &Parameter| match parameter.role {
            Role::KeywordRest => true,
            _ if has_keywords_only => false,
            Role::Rest => true,
            _ => parameter.is_optional && !is_optional,
        };
        self.old.iter().position(|(_, parameter)| must_follow(parameter)).unwrap_or(self.old.len())
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        let position = self.position_of(name)?;
        self.order.remove(position);
        // Python's `*` must have a parameter after it, and its `/` one before it.
        let kept: Vec<usize> = self.order.iter().flatten().copied().collect();
        let has_keyword_only = kept.iter().any(|&old| self.old[old].1.role == Role::KeywordOnly);
        let is_needless =
            |old: usize| (self.old[old].0 == "*" && !has_keyword_only) || (self.old[old].0 == "/" && kept[0] == old);
        self.order = kept.iter().copied().filter(|&old| !is_needless(old)).map(Some).collect();
        Ok(())
    }

    fn reorder(&mut self, names: &[String]) -> Result<()> {
        // The receiver is no parameter here, but it is natural to name it.
        let names = names.iter().map(|name| name.trim()).filter(|name| !matches!(*name, "self" | "cls" | "*" | "/"));
        let mut wanted = names.map(|name| self.position_of(name)).collect::<Result<Vec<_>>>()?;
        let places: Vec<usize> = (0..self.old.len()).filter(|&old| self.old[old].1.role != Role::Marker).collect();
        for (&place, &old) in places.iter().zip(&wanted) {
            self.order[place] = Some(old);
        }

        let crosses_marker = places.iter().zip(&wanted).any(|(&place, &old)| {
            self.old[place.min(old)..=place.max(old)].iter().any(|(_, it)| it.role != self.old[old].1.role)
        });
        wanted.sort_unstable();
        if wanted != places {
            return Err(invalid(&format!("new_order must name each parameter once: {}", self.names())));
        }
        if crosses_marker {
            return Err(invalid("a parameter cannot pass `*`, `/` or one that takes the rest. Give another new_order"));
        }
        Ok(())
    }

    /// Fails if the language does not allow the new order.
    fn check_order(&self) -> Result<()> {
        let mut has_optional = false;
        for (position, slot) in self.order.iter().enumerate() {
            let is_optional = match slot {
                Some(old) => self.old[*old].1.is_optional,
                None => self.added.as_ref().is_some_and(|added| added.default_value.is_some()),
            };
            let follows = |role: Role| (0..position).any(|earlier| self.role_at(earlier) == role);
            if follows(Role::KeywordRest) || (follows(Role::Rest) && self.refactorer != Refactorer::Python) {
                return Err(invalid("no parameter can follow the one that takes the rest. Give another position"));
            }
            let was_so = slot.is_some_and(|old| self.old[..old].iter().any(|(_, earlier)| earlier.is_optional));
            if has_optional && !is_optional && !was_so && self.role_at(position) == Role::Positional {
                return Err(invalid(
                    "a required parameter cannot follow an optional one. Give another position or order",
                ));
            }
            // In TypeScript and JavaScript, a call can pass `undefined` for one that it has left out so far.
            has_optional |= is_optional && (self.refactorer != Refactorer::TypeScript || slot.is_none());
        }
        Ok(())
    }

    fn position_of(&self, name: &str) -> Result<usize> {
        let bare = name.trim_start_matches(['*', '.']);
        let position = self.old.iter().position(|(other, parameter)| other == bare && parameter.role != Role::Marker);
        position.ok_or_else(|| {
            Code::NotFound.error(format!("it has no parameter {name}. Its parameters are: {}", self.names()))
        })
    }

    fn names(&self) -> String {
        let names: Vec<&String> =
            self.old.iter().filter(|(_, it)| it.role != Role::Marker).map(|(name, _)| name).collect();
        if names.is_empty() { "none".to_owned() } else { listed(&names, MAX_LISTED_NAMES) }
    }
}

pub(super) fn is_javascript(file: &Parsed) -> bool {
    file.document.path.has_extension(&["js", "jsx", "mjs", "cjs"])
}

fn invalid(message: &str) -> Error {
    Code::InvalidArgument.error(message)
}
