//! This file says which type a name means at a place, by C#'s rules for namespaces, usings and aliases.

use symbridge_navigate::supertypes::TypeArity;

use super::declarations::{Declaration, Program, Site};
use super::types::{Origin, Type};
use crate::wiring::read::TypeName;

/// What the SDKs import into every file. Projects put extension methods there for that reason.
const IMPLICIT_USINGS: [&str; 10] = [
    "System",
    "System.Linq",
    "System.Net.Http",
    "Microsoft.AspNetCore.Builder",
    "Microsoft.AspNetCore.Hosting",
    "Microsoft.AspNetCore.Http",
    "Microsoft.AspNetCore.Routing",
    "Microsoft.Extensions.Configuration",
    "Microsoft.Extensions.DependencyInjection",
    "Microsoft.Extensions.Hosting",
];

/// A type that has the name which is being looked up.
struct Candidate<'p> {
    id: usize,
    /// The namespace or type from which the written name would mean it: `A` for `A.B.Order`, written as `B.Order`.
    root: &'p str,
}

impl Program {
    /// Looks up the type that is `written` at `site`, and its type arguments.
    pub(crate) fn resolve(&self, written: &TypeName, site: Site) -> Type {
        if written.qualifier.is_empty() && written.arguments.is_empty() {
            if self.is_type_parameter(&written.name, site) {
                return Type::parameter(&written.name);
            }
            if let Some(target) = self.alias_target(&written.name, site) {
                return self.resolve_alias_target(&TypeName::parse(target), site);
            }
        }
        let arguments = written.arguments.iter().map(|argument| self.resolve(argument, site)).collect();
        Type { name: written.name.clone(), arguments, origin: self.origin(written, site) }
    }

    /// Looks up the `A.B` of `using X = A.B;`. In C# the target of an alias cannot be another alias, so none is
    /// followed here.
    fn resolve_alias_target(&self, written: &TypeName, site: Site) -> Type {
        let arguments = written.arguments.iter().map(|argument| self.resolve_alias_target(argument, site)).collect();
        Type { name: written.name.clone(), arguments, origin: self.origin(written, site) }
    }

    fn is_type_parameter(&self, name: &str, site: Site) -> bool {
        self.around(site).any(|outer| self.symbol(outer).type_parameters.iter().any(|parameter| **parameter == *name))
    }

    fn alias_target(&self, name: &str, site: Site) -> Option<&str> {
        let using = self.usings(site).find(|using| using.alias.as_deref() == Some(name))?;
        Some(&using.target)
    }

    /// Finds the one type of the source that `written` means at `site`, if there is one.
    fn origin(&self, written: &TypeName, site: Site) -> Origin {
        let mut candidates = self.candidates(written, site);
        if candidates.is_empty() {
            return Origin::Elsewhere;
        }

        // A type in a namespace or type around the place hides the imported ones, and the innermost hides the rest.
        let scope = self.scope_name(site);
        let enclosing = candidates.iter().map(|candidate| candidate.root).filter(|root| encloses(root, &scope));
        match enclosing.max_by_key(|root| root.len()) {
            Some(innermost) => candidates.retain(|candidate| candidate.root == innermost),
            None => candidates.retain(|candidate| self.is_imported(candidate.root, &scope, site)),
        }
        // A project's own type wins over one of the same name in a project that it refers to.
        if candidates.len() > 1 {
            candidates
                .retain(|candidate| self.have_same_projects(self.definitions[candidate.id].parts[0].file, site.file));
        }
        match &candidates[..] {
            [only] => Origin::Source(only.id),
            _ => Origin::Elsewhere,
        }
    }

    /// Lists the types that fit the name, qualifier and arity of `written`, in the projects that `site` can see.
    fn candidates(&self, written: &TypeName, site: Site) -> Vec<Candidate<'_>> {
        let Some(same_name) = self.types_by_name.get(&written.name) else { return Vec::new() };
        let qualifier = self.expand_alias(&written.qualifier, site);
        let arity = TypeArity::Exactly(written.arguments.len());

        let mut candidates = Vec::new();
        for id in same_name.candidates(|| self.containers_in_sight(site, &qualifier)) {
            let definition = &self.definitions[id];
            let first_part = definition.parts[0];
            if arity.admits(self.symbol(first_part))
                && self.sees(site.file, first_part.file)
                && let Some(root) = strip_dotted_suffix(&definition.container, &qualifier)
            {
                candidates.push(Candidate { id, root });
            }
        }
        candidates
    }

    /// Replaces the first name of `qualifier`, if that is an alias.
    fn expand_alias(&self, qualifier: &str, site: Site) -> String {
        let (first, rest) = qualifier.split_once('.').unwrap_or((qualifier, ""));
        match self.alias_target(first, site) {
            Some(target) => dotted(target, rest),
            None => qualifier.to_owned(),
        }
    }

    /// Whether the extension methods of `class` can be called at `site`.
    pub(super) fn is_in_scope(&self, class: Declaration, site: Site) -> bool {
        let container = self.container_of(class);
        let scope = self.scope_name(site);
        self.sees(site.file, class.file) && (encloses(&container, &scope) || self.is_imported(&container, &scope, site))
    }

    /// Whether a using brings the types of `container` into `scope`, which is the [`Self::scope_name`] of `site`.
    fn is_imported(&self, container: &str, scope: &str, site: Site) -> bool {
        if IMPLICIT_USINGS.contains(&container) {
            return true;
        }
        // A directive inside a namespace may leave out the start of its target: in `namespace Shop`, `using Core;`
        // imports `Shop.Core`.
        let mut plain_usings = self.usings(site).filter(|using| using.alias.is_none());
        plain_usings
            .any(|using| strip_dotted_suffix(container, &using.target).is_some_and(|root| encloses(root, scope)))
    }

    /// Lists every namespace or type that `qualifier` may mean at `site`. For an empty `qualifier`, those are the ones in
    /// which a bare name is looked up.
    pub(super) fn containers_in_sight(&self, site: Site, qualifier: &str) -> Vec<String> {
        let scope = self.scope_name(site);
        let mut roots = Vec::from(IMPLICIT_USINGS.map(str::to_owned));
        // For the scope `A.B`, the outer scopes are `A`, the global namespace, and `A.B` itself.
        let dots = scope.match_indices('.').map(|(at, _)| at);
        for end in dots.chain([0, scope.len()]) {
            let outer = &scope[..end];
            roots.push(outer.to_owned());
            roots.extend(self.usings(site).map(|using| dotted(outer, &using.target)));
        }
        roots.iter().map(|root| dotted(root, qualifier)).collect()
    }

    /// The dotted name of the innermost type or namespace around `site`.
    fn scope_name(&self, site: Site) -> String {
        match self.around(site).find(|&outer| self.symbol(outer).kind.has_members()) {
            Some(innermost) => dotted(&self.container_of(innermost), &self.symbol(innermost).name),
            None => String::new(),
        }
    }
}

/// Takes whole names off the end of a dotted name: `A.B.C` without `B.C` is `A`.
fn strip_dotted_suffix<'n>(whole: &'n str, suffix: &str) -> Option<&'n str> {
    let rest = whole.strip_suffix(suffix)?;
    if rest.is_empty() || suffix.is_empty() { Some(rest) } else { rest.strip_suffix('.') }
}

/// Whether the dotted name `inner` is `outer` or lies in it. The empty name is that of the global namespace.
fn encloses(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.is_empty() || rest.starts_with('.'))
}

/// Joins two dotted names, either of which may be empty.
fn dotted(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { [outer, inner].concat() } else { [outer, ".", inner].concat() }
}
