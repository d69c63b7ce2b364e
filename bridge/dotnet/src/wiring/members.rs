//! What a type inherits and declares.

use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::find_whole;

use super::expression::Parameter;
use super::program::{Declared, Program, Site};
use super::read::Attribute;
use super::type_name::{TypeName, split_outside_brackets};
use super::types::{Origin, Type};

/// Code that does not compile can inherit in a circle.
const MAX_ANCESTORS: usize = 64;

impl Program {
    /// `of` and all that it derives from or implements, nearest first, with type arguments passed on.
    pub(super) fn lineage(&self, of: &Type) -> Vec<Type> {
        let (mut all, mut next) = (vec![of.clone()], 0);
        while let Some(current) = all.get(next).filter(|_| next < MAX_ANCESTORS).cloned() {
            for base in self.bases(&current) {
                if !all.contains(&base) {
                    all.push(base);
                }
            }
            next += 1;
        }
        all
    }

    fn children(&self, parent: Declared) -> impl Iterator<Item = Declared> {
        let outline = &self.files[parent.file].outline;
        outline.children(Some(parent.symbol)).map(move |symbol| Declared { symbol, ..parent })
    }

    /// Without the inherited ones.
    pub(super) fn members(&self, of: &Type) -> Vec<Declared> {
        self.parts(of).iter().flat_map(|part| self.children(*part)).collect()
    }

    /// Those of the nearest type that has any of that name.
    pub(super) fn members_named(&self, of: &Type, name: &str) -> Vec<Declared> {
        let own = |it: &Type| self.parts(it).iter().flat_map(|part| self.children_named(*part, name)).collect();
        self.lineage(of).iter().map(own).find(|it: &Vec<_>| !it.is_empty()).unwrap_or_default()
    }

    /// The public instance methods of a class and its base classes, nearest first.
    pub(super) fn public_methods(&self, of: &Type) -> Vec<Declared> {
        let is_class = |it: &&Type| self.parts(it).iter().all(|it| self.symbol(*it).kind == Kind::Class);
        let mut all: Vec<_> = self.lineage(of).iter().filter(is_class).flat_map(|it| self.members(it)).collect();
        all.retain(|it| {
            let symbol = self.symbol(*it);
            symbol.kind == Kind::Method && symbol.visibility == Visibility::Public && !self.has(*it, "static")
        });
        all
    }

    pub(super) fn has(&self, declared: Declared, modifier: &str) -> bool {
        self.symbol(declared).signature.split(' ').take(5).any(|it| it == modifier)
    }

    /// The type of a field or property, or what a method returns.
    pub(super) fn type_of_member(&self, member: Declared) -> Option<Type> {
        let symbol = self.symbol(member);
        let words = split_outside_brackets(&symbol.signature, ' ');
        let is_name = |word: &&str| find_whole(word, &symbol.name, &[]).next() == Some(0);
        // A property can be named after its type, and so the last such word is the name.
        let header = words.iter().take_while(|it| !matches!(**it, "{" | "=" | "=>" | "where" | ":"));
        let header: Vec<&str> = header.copied().collect();
        let written = header.get(header.iter().rposition(is_name)?.checked_sub(1)?)?;
        Some(self.resolve(&TypeName::parse(written), self.site(member)))
    }

    pub(super) fn parameters(&self, of: Declared) -> &[Parameter] {
        self.files[of.file].parameters.get(&of.symbol).map_or(&[], Vec::as_slice)
    }

    pub(super) fn attributes(&self, of: Declared) -> impl Iterator<Item = (&Attribute, Site)> {
        let all = &self.files[of.file].code.attributes;
        let own = self.symbol(of).attributes.iter().flat_map(|list| {
            all[all.partition_point(|it| it.offset < list.start)..].iter().take_while(|it| it.offset < list.end)
        });
        own.map(move |it| (it, Site { file: of.file, offset: it.offset, line: it.line }))
    }

    pub(super) fn types_around(&self, site: Site) -> impl Iterator<Item = Type> {
        self.around(site).filter_map(|it| self.declared_by(it))
    }

    /// `Class/Method`, as the other tools take it.
    pub(super) fn name_path(&self, declared: Declared) -> String {
        let outline = &self.files[declared.file].outline;
        let path = outline.path(declared.symbol).into_iter().map(|it| &outline.symbols[it]);
        let names: Vec<&str> = path.filter(|it| !it.kind.is_namespace()).map(|it| &*it.name).collect();
        names.join("/") + &self.symbol(declared).overload.map(|it| format!("[{it}]")).unwrap_or_default()
    }

    /// The name path of the function or member that `site` is in.
    pub(super) fn name_around(&self, site: Site) -> String {
        let inner = self.around(site).find(|it| self.symbol(*it).kind != Kind::Variable);
        inner.map_or_else(|| self.path(site).file_name().to_owned(), |it| self.name_path(it))
    }

    /// The source's types that are reached through the properties of `root`, and their bases. Those
    /// in `seen` are neither given nor followed, and the others are added to it.
    pub(super) fn parts_of_data(&self, root: &Type, seen: &mut FxHashSet<Origin>) -> Vec<Type> {
        let (mut all, mut next) = (vec![root.unbound()], 0);
        while let Some(current) = all.get(next).cloned() {
            let properties = self.members(&current).into_iter().filter(|it| self.symbol(*it).kind == Kind::Property);
            let types: Vec<Type> =
                properties.filter_map(|it| self.type_of_member(it)).chain(self.lineage(&current)).collect();
            for part in types.iter().flat_map(Type::flattened).filter(|it| it.is_in_source()) {
                if seen.insert(part.origin) {
                    all.push(part.unbound());
                }
            }
            next += 1;
        }
        all.split_off(1)
    }
}
