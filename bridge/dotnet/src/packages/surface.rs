//! What other code can use of a package's assemblies, in the terms by which two versions are compared.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, sentences};

use super::facts;
use super::facts::{Modifier, Obsolete, TypeParameter, Variance};
use super::members::{is_sealed, members_of};

/// Every type of its kind has these, so they are no news.
const IMPLIED_BASES: [&str; 4] = ["System.Object", "System.ValueType", "System.Enum", "System.MulticastDelegate"];

#[derive(Default)]
pub(super) struct Surface {
    /// By exact name.
    pub(super) types: BTreeMap<String, Type>,
    /// The types for which it points to another assembly.
    pub(super) forwarded: BTreeSet<String>,
    pub(super) unread: Vec<Gap>,
}

pub(super) struct Type {
    pub(super) item: Item,
    /// With its namespace and type parameters.
    pub(super) title: String,
    /// The name of the type that it is nested in, or its own.
    pub(super) outermost: String,
    /// The exact names of its base class and interfaces, without type arguments.
    pub(super) bases: Vec<String>,
    pub(super) can_be_derived_from: bool,
    pub(super) members: BTreeMap<String, Item>,
}

/// A type or member. Phrases are keyed by what they mean, since names of parameters may change.
#[derive(Default)]
pub(super) struct Item {
    /// The word by which code uses it, if there is one.
    pub(super) name: String,
    pub(super) declaration: String,
    /// What code may rely on, as in "no longer ...".
    pub(super) grants: BTreeMap<String, String>,
    /// What code has to comply with, as in "now ...".
    pub(super) demands: BTreeMap<String, String>,
    /// What may not change at all: exactly, and for a reader.
    pub(super) facts: BTreeMap<String, (String, String)>,
    pub(super) is_obsolete: bool,
    pub(super) is_override: bool,
    pub(super) is_abstract: bool,
    /// The exact types of its parameters, and how many a call needs.
    pub(super) parameters: (Vec<String>, usize),
}

impl Surface {
    /// Fails if none of the `assemblies` could be read, since that is no empty API.
    pub(super) fn of(assemblies: Vec<facts::Assembly>) -> Result<Self> {
        let mut surface = Self::default();
        let count = assemblies.len();
        for assembly in assemblies {
            if let Some(why) = assembly.error {
                surface.unread.push(Gap::UnreadableAssembly { file: assembly.file, message: why });
                continue;
            }
            for definition in &assembly.types {
                surface.types.insert(definition.full_name.exact.clone(), describe(definition));
            }
            surface.forwarded.extend(assembly.forwarded);
        }
        if surface.unread.len() == count {
            return Err(Code::Unavailable
                .error(format!("{}. Delete that version's folder and restore it again", sentences(&surface.unread))));
        }
        Ok(surface)
    }

    /// `of`, and the types of this package that it derives from, nearest first.
    pub(super) fn lineage<'a>(&'a self, of: &'a Type) -> Vec<&'a Type> {
        let mut all = vec![of];
        let mut next = 0;
        while let Some(heir) = all.get(next).copied() {
            for base in heir.bases.iter().filter_map(|it| self.types.get(it)) {
                if !all.iter().any(|it| std::ptr::eq(*it, base)) {
                    all.push(base);
                }
            }
            next += 1;
        }
        all
    }
}

impl Item {
    pub(super) fn grant(&mut self, phrase: &str, holds: bool) {
        if holds {
            self.grants.insert(phrase.into(), phrase.into());
        }
    }

    pub(super) fn demand(&mut self, phrase: &str, holds: bool) {
        if holds {
            self.demands.insert(phrase.into(), phrase.into());
        }
    }

    pub(super) fn fact(&mut self, label: impl Into<String>, value: &str) {
        self.facts.insert(label.into(), (value.into(), value.into()));
    }

    pub(super) fn note_obsolete(&mut self, obsolete: Option<Obsolete>) {
        self.is_obsolete = obsolete.is_some();
        self.demand("obsolete as an error", obsolete == Some(Obsolete::Error));
    }

    /// They are keyed by their place, since their names may change freely.
    pub(super) fn note_type_parameters(&mut self, parameters: &[TypeParameter]) {
        for (number, parameter) in parameters.iter().enumerate() {
            let name = &parameter.name;
            for constraint in &parameter.constraints {
                let phrase = format!("constrained by {name} : {}", constraint.shown);
                self.demands.insert(format!("{number}: {}", constraint.exact), phrase);
            }
            let variance = match parameter.variance {
                Some(Variance::Out) => "covariant",
                Some(Variance::In) => "contravariant",
                None => continue,
            };
            self.grants.insert(format!("{number} {variance}"), format!("{variance} in {name}"));
        }
    }
}

fn describe(definition: &facts::Type) -> Type {
    let has = |modifier| definition.modifiers.contains(&modifier);
    let kind = definition.kind.as_str();
    let shown = &definition.full_name.shown;

    let mut item = Item { name: definition.name.clone(), declaration: format!("{kind} {shown}"), ..Item::default() };
    item.fact("its kind", kind);
    item.grant("public", has(Modifier::Public));
    if kind == "class" {
        item.demand("sealed", has(Modifier::Sealed));
        item.demand("abstract", has(Modifier::Abstract));
        item.demand("static", has(Modifier::Static));
    }
    item.note_obsolete(definition.obsolete);
    item.note_type_parameters(&definition.type_parameters);

    for base in &definition.bases {
        if IMPLIED_BASES.contains(&base.definition.as_str()) {
            continue;
        }
        let key = format!("base {}", base.name.exact);
        if kind == "interface" {
            item.demands.insert(key.clone(), format!("only implemented together with {}", base.name.shown));
        }
        item.grants.insert(key, format!("derived from {}", base.name.shown));
    }

    let members = members_of(definition);
    let has_constructor = members.keys().any(|it| it.starts_with(".ctor"));
    let namespace = &definition.namespace;
    Type {
        item,
        title: if namespace.is_empty() { shown.clone() } else { format!("{namespace}.{shown}") },
        outermost: definition.outermost.clone(),
        bases: definition.bases.iter().map(|it| it.definition.clone()).collect(),
        can_be_derived_from: kind == "interface" || (has_constructor && !is_sealed(definition)),
        members,
    }
}
