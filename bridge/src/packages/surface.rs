//! What other code can use of a package's assemblies. The flags are those of ECMA-335, II.23.1.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use dotscope::metadata::tables::{TableId, TypeDefRaw};
use dotscope::metadata::token::Token;

use super::members::members_of;
use super::metadata::{Assembly, MAX_DEPTH, Manner, row, without_arity};
use crate::error::{Code, Result};

const MAX_ASSEMBLY_BYTES: u64 = 256 << 20;
const INTERFACE: u32 = 0x20;
const ABSTRACT: u32 = 0x80;
const SEALED: u32 = 0x100;

#[derive(Default)]
pub(super) struct Surface {
    /// By exact name.
    pub(super) types: BTreeMap<String, Type>,
    /// The types for which it points to another assembly.
    pub(super) forwarded: BTreeSet<String>,
    pub(super) unread: Vec<String>,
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

impl Item {
    pub(super) fn grant(&mut self, phrase: &str, holds: bool) {
        self.grants.extend(holds.then(|| (phrase.into(), phrase.into())));
    }

    pub(super) fn demand(&mut self, phrase: &str, holds: bool) {
        self.demands.extend(holds.then(|| (phrase.into(), phrase.into())));
    }

    pub(super) fn fact(&mut self, label: impl Into<String>, value: &str) {
        self.facts.insert(label.into(), (value.into(), value.into()));
    }

    /// Notes what the attributes and the type parameters of `holder` mean for its users.
    pub(super) fn note_marks(&mut self, assembly: &Assembly, holder: Token, manner: Manner<'_>) {
        // Compilers use this attribute to hide newer features from older compilers.
        let obsolete = assembly
            .attribute(holder, "Obsolete")
            .filter(|_| assembly.attribute(holder, "CompilerFeatureRequired").is_none());
        self.is_obsolete |= obsolete.is_some();
        self.demand("obsolete as an error", obsolete.is_some_and(|it| it.len() > 5 && it.ends_with(&[1, 0, 0])));
        self.demand(
            "required",
            !holder.is_table(TableId::TypeDef) && assembly.attribute(holder, "RequiredMember").is_some(),
        );
        for parameter in assembly.generics.get(&holder).into_iter().flatten() {
            let (name, number) = (assembly.string(parameter.name), parameter.number);
            let special = [(4, "class"), (8, "struct"), (0x10, "new()")]
                .into_iter()
                .filter(|(bit, _)| parameter.flags & bit != 0);
            let typed = assembly.constraints.get(&parameter.rid).into_iter().flatten();
            let typed = typed.map(|it| (assembly.name_of(*it, Manner::Exact), assembly.name_of(*it, manner)));
            for (exact, shown) in special.map(|(_, it)| (it.to_owned(), it.to_owned())).chain(typed) {
                self.demands.insert(format!("{number}: {exact}"), format!("constrained by {name} : {shown}"));
            }
            for (_, variance) in
                [(1, "covariant"), (2, "contravariant")].into_iter().filter(|(bit, _)| parameter.flags & bit != 0)
            {
                self.grants.insert(format!("{number} {variance}"), format!("{variance} in {name}"));
            }
        }
    }
}

impl Surface {
    pub(super) fn of(files: &[PathBuf]) -> Result<Self> {
        let mut surface = Self::default();
        for file in files {
            match read(file) {
                Ok(assembly) => surface.add(&assembly),
                Err(why) => surface.unread.push(format!("{} is no readable assembly ({why})", file.display())),
            }
        }
        if surface.unread.len() == files.len() {
            return Err(Code::Unavailable
                .error(format!("{}. Delete that version's folder and restore it again", surface.unread.join("; "))));
        }
        Ok(surface)
    }

    /// `of`, and the types of this package that it derives from, nearest first.
    pub(super) fn lineage<'a>(&'a self, of: &'a Type) -> Vec<&'a Type> {
        let (mut all, mut next) = (vec![of], 0);
        while let Some(heir) = all.get(next).copied() {
            for base in heir.bases.iter().filter_map(|it| self.types.get(it)) {
                all.extend(all.iter().all(|it| !std::ptr::eq(*it, base)).then_some(base));
            }
            next += 1;
        }
        all
    }

    fn add(&mut self, assembly: &Assembly) {
        for definition in assembly.types.iter().filter(|it| is_visible(assembly, it)) {
            self.types.insert(assembly.name_of(definition.token, Manner::Exact), describe(assembly, definition));
        }
        for exported in &assembly.exported {
            let outer = |it: &&dotscope::metadata::tables::ExportedTypeRaw| {
                row(&assembly.exported, it.implementation.row)
                    .filter(|_| it.implementation.tag == TableId::ExportedType)
            };
            let inward = std::iter::successors(Some(exported), outer).take(MAX_DEPTH);
            let mut parts: Vec<&str> = inward
                .flat_map(|it| [it.name, it.namespace])
                .map(|it| assembly.string(it))
                .filter(|it| !it.is_empty())
                .collect();
            parts.reverse();
            self.forwarded.insert(parts.join("."));
        }
    }
}

fn read(file: &Path) -> Result<Assembly, String> {
    if file.metadata().is_ok_and(|it| it.len() > MAX_ASSEMBLY_BYTES) {
        return Err(format!("it is larger than {} MB", MAX_ASSEMBLY_BYTES >> 20));
    }
    Assembly::read(std::fs::read(file).map_err(|it| it.to_string())?).map_err(|it| it.to_string())
}

/// Public or protected, as are the types around it, and with a name that C# can say.
fn is_visible(assembly: &Assembly, definition: &TypeDefRaw) -> bool {
    let outer = |it: &&TypeDefRaw| row(&assembly.types, *assembly.enclosing.get(&it.rid)?);
    let is_open =
        |it: &TypeDefRaw| matches!(it.flags & 7, 1 | 2 | 4 | 7) && !assembly.string(it.type_name).contains('<');
    std::iter::successors(Some(definition), outer).take(MAX_DEPTH).all(is_open)
}

fn describe(assembly: &Assembly, definition: &TypeDefRaw) -> Type {
    let (token, flags, generics) = (definition.token, definition.flags, assembly.generic_names(definition.token));
    let (manner, path) = (Manner::Short(&generics, &[]), assembly.path_of(token));
    let kind = match &*assembly.name_of(definition.extends.token, Manner::Exact) {
        _ if flags & INTERFACE != 0 => "interface",
        "System.Enum" => "enum",
        "System.ValueType" if assembly.attribute(token, "IsByRefLike").is_some() => "ref struct",
        "System.ValueType" => "struct",
        "System.MulticastDelegate" => "delegate",
        _ => "class",
    };
    let (namespace, outermost) = path.first().copied().unwrap_or_default();
    let arguments = if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) };
    let short = format!("{}{arguments}", assembly.name_of(token, manner));
    let name = without_arity(assembly.string(definition.type_name)).to_owned();
    let mut item = Item { name, declaration: format!("{kind} {short}"), ..Item::default() };
    let members = members_of(assembly, definition, &generics, kind, flags & SEALED != 0);
    let can_be_built = members.keys().any(|it| it.starts_with(".ctor"));
    item.fact("its kind", kind);
    item.grant("public", matches!(flags & 7, 1 | 2));
    item.demand("sealed", kind == "class" && flags & SEALED != 0 && flags & ABSTRACT == 0);
    item.demand("abstract", kind == "class" && flags & ABSTRACT != 0 && flags & SEALED == 0);
    item.demand("static", kind == "class" && flags & ABSTRACT != 0 && flags & SEALED != 0);
    item.note_marks(assembly, token, manner);
    let is_usable = |it: &Token| {
        let own = Some(assembly.definition_of(*it)).filter(|it| it.is_table(TableId::TypeDef));
        it.row() != 0 && own.and_then(|it| row(&assembly.types, it.row())).is_none_or(|it| is_visible(assembly, it))
    };
    let interfaces = assembly.interfaces.get(&definition.rid).into_iter().flatten().copied();
    let bases: Vec<Token> = [definition.extends.token].into_iter().chain(interfaces).filter(is_usable).collect();
    for (exact, shown) in bases.iter().map(|it| (assembly.name_of(*it, Manner::Exact), assembly.name_of(*it, manner))) {
        if !["System.Object", "System.ValueType", "System.Enum"].contains(&&*exact) {
            item.demands.extend(
                (kind == "interface")
                    .then(|| (format!("base {exact}"), format!("only implemented together with {shown}"))),
            );
            item.grants.insert(format!("base {exact}"), format!("derived from {shown}"));
        }
    }
    Type {
        item,
        title: if namespace.is_empty() { short } else { format!("{namespace}.{short}") },
        outermost: without_arity(outermost).to_owned(),
        bases: bases.iter().map(|it| assembly.name_of(assembly.definition_of(*it), Manner::Exact)).collect(),
        can_be_derived_from: kind == "interface" || flags & SEALED == 0 && can_be_built,
        members,
    }
}
