//! This file says which of the source's methods a call runs, so that wiring can be followed through helper methods.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Modifiers, Symbol};

use super::by_container::ByContainer;
use super::declarations::{Declaration, LocatedCall, Program, Site};
use crate::wiring::read::{Call, Expr};

/// An index from calls to methods, and back.
pub(crate) struct Callers<'p> {
    program: &'p Program,
    calls_by_name: FxHashMap<&'p str, Calls<'p>>,
    extensions_by_name: FxHashMap<&'p str, ByContainer<Declaration>>,
}

/// The calls of one name.
#[derive(Default)]
struct Calls<'p> {
    all: Vec<LocatedCall<'p>>,
    /// For each method, the positions in `all` of the calls that run it. It is worked out when it is first needed.
    by_target: OnceCell<FxHashMap<Declaration, Vec<usize>>>,
}

impl<'p> Callers<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        let mut calls_by_name = FxHashMap::<&str, Calls<'_>>::default();
        for located in program.calls() {
            calls_by_name.entry(&located.call.name).or_default().all.push(located);
        }

        let mut extensions_by_name = FxHashMap::<&str, ByContainer<Declaration>>::default();
        for method in program.symbols() {
            let symbol = program.symbol(method);
            if is_extension_method(symbol)
                && let Some(class) = program.parent(method)
            {
                extensions_by_name.entry(&symbol.name).or_default().add(program.container_of(class), method);
            }
        }
        Self { program, calls_by_name, extensions_by_name }
    }

    /// Lists the methods of the source that `call` may run. There are none if it runs a library's.
    pub(crate) fn targets(&self, call: &Call, site: Site) -> Vec<Declaration> {
        let mut methods = self.program.members_called(call, site);
        if methods.is_empty() && call.receiver.is_some() {
            methods = self.extensions_in_scope(&call.name, site);
        }
        methods.retain(|&method| self.can_take(method, call));
        methods
    }

    /// Lists the calls of `method`, also those through an interface or a base class.
    pub(crate) fn calls_of(&self, method: Declaration) -> Vec<LocatedCall<'p>> {
        let program = self.program;
        let name = &*program.symbol(method).name;
        let Some(calls) = self.calls_by_name.get(name) else { return Vec::new() };
        let by_target = calls.by_target.get_or_init(|| self.index_by_target(&calls.all));

        let mut targets = vec![method];
        if let Some(owner) = program.declaring_type(method) {
            for base in &program.lineage(&owner)[1..] {
                targets.extend(program.parts(base).iter().flat_map(|&part| program.children_named(part, name)));
            }
        }
        let mut positions: Vec<usize> =
            targets.iter().filter_map(|target| by_target.get(target)).flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|position| calls.all[position]).collect()
    }

    /// Returns what `call` passes for the parameter of `method` at `position`.
    pub(crate) fn argument<'c>(&self, call: &'c Call, method: Declaration, position: usize) -> Option<&'c Expr> {
        if !self.passes_receiver(call, method) {
            return call.arguments.at(position);
        }
        if position == 0 { call.receiver.as_ref() } else { call.arguments.at(position - 1) }
    }

    fn index_by_target(&self, calls: &[LocatedCall<'p>]) -> FxHashMap<Declaration, Vec<usize>> {
        let mut by_target = FxHashMap::<Declaration, Vec<usize>>::default();
        for (position, located) in calls.iter().enumerate() {
            for target in self.targets(located.call, located.site) {
                by_target.entry(target).or_default().push(position);
            }
        }
        by_target
    }

    /// Lists the extension methods called `name` whose classes the namespaces and usings at `site` bring into scope.
    fn extensions_in_scope(&self, name: &str, site: Site) -> Vec<Declaration> {
        let program = self.program;
        let Some(named) = self.extensions_by_name.get(name) else { return Vec::new() };
        let mut methods = named.candidates(|| program.containers_in_sight(site, ""));
        methods.retain(|&method| program.parent(method).is_some_and(|class| program.is_in_scope(class, site)));
        methods
    }

    /// Whether `method` has room for the arguments and the type arguments of `call`.
    fn can_take(&self, method: Declaration, call: &Call) -> bool {
        let symbol = self.program.symbol(method);
        let passed = call.arguments.count() + usize::from(self.passes_receiver(call, method));
        let has_room = symbol.parameters.as_ref().is_some_and(|parameters| parameters.len() >= passed)
            || symbol.arity.is_some_and(|arity| arity.is_variadic());
        let fits_types = call.types.is_empty() || call.types.len() == symbol.type_parameters.len();
        symbol.kind.is_callable() && has_room && fits_types
    }

    /// Whether the receiver of `call` is the first argument of the extension method `method`. That is so in
    /// `app.MapOrders()`, and not in `Extensions.MapOrders(app)`.
    fn passes_receiver(&self, call: &Call, method: Declaration) -> bool {
        let Some(receiver) = &call.receiver else { return false };
        if !is_extension_method(self.program.symbol(method)) {
            return false;
        }
        let class_name = self.program.parent(method).map(|class| &*self.program.symbol(class).name);
        receiver.dotted_name().is_none_or(|name| name.rsplit('.').next() != class_name)
    }
}

fn is_extension_method(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() && symbol.has(Modifiers::EXTENSION)
}
