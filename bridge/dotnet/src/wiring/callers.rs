//! Which of the source's methods a call runs, for following wiring through helper methods.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::containers::Namesakes;
use super::expression::{Call, Expr};
use super::program::{Declared, Program, Site};

pub(super) struct Callers<'p> {
    program: &'p Program,
    calls: FxHashMap<&'p str, Calls<'p>>,
    extensions: FxHashMap<&'p str, Namesakes<Declared>>,
}

/// Those of one name.
#[derive(Default)]
struct Calls<'p> {
    all: Vec<(&'p Call, Site)>,
    /// By method, the places in `all` of those that run it. It is worked out when first needed.
    by_target: OnceCell<FxHashMap<Declared, Vec<usize>>>,
}

impl<'p> Callers<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let mut callers = Self { program, calls: FxHashMap::default(), extensions: FxHashMap::default() };
        for (call, site, _) in program.calls() {
            callers.calls.entry(&call.name).or_default().all.push((call, site));
        }
        for method in program.symbols().filter(|it| is_extension(program, *it)) {
            let Some(class) = program.parent(method) else { continue };
            callers
                .extensions
                .entry(&program.symbol(method).name)
                .or_default()
                .add(program.container_of(class), method);
        }
        callers
    }

    /// Empty if it runs a library's.
    pub(super) fn targets(&self, call: &Call, site: Site) -> Vec<Declared> {
        let program = self.program;
        let mut found = match &call.receiver {
            None => program.members_in_scope(&call.name, site),
            Some(owner) => program.members_of(owner, &call.name, site),
        };
        if found.is_empty()
            && call.receiver.is_some()
            && let Some(named) = self.extensions.get(call.name.as_str())
        {
            found = named.candidates(|| program.containers_in_sight(site, ""));
            found.retain(|it| program.parent(*it).is_some_and(|it| program.is_in_scope(it, site)));
        }
        found.retain(|it| {
            let symbol = program.symbol(*it);
            let given = call.arguments.0.len() + usize::from(self.passes_receiver(call, *it));
            let has_room =
                symbol.parameters.as_ref().is_some_and(|it| it.len() >= given) || symbol.signature.contains("params ");
            symbol.kind.is_callable()
                && has_room
                && (call.types.is_empty() || call.types.len() == symbol.type_parameters.len())
        });
        found
    }

    /// The calls of `method`, also those through an interface or a base class.
    pub(super) fn of(&self, method: Declared) -> Vec<(&'p Call, Site)> {
        let program = self.program;
        let name = &*program.symbol(method).name;
        let Some(calls) = self.calls.get(name) else { return Vec::new() };
        let by_target = calls.by_target.get_or_init(|| {
            let mut by_target = FxHashMap::<Declared, Vec<usize>>::default();
            for (at, (call, site)) in calls.all.iter().enumerate() {
                for target in self.targets(call, *site) {
                    by_target.entry(target).or_default().push(at);
                }
            }
            by_target
        });
        let owner = program.parent(method).and_then(|it| program.declared_by(it));
        let owners = owner.map(|it| program.lineage(&it)).unwrap_or_default();
        let bases = owners.iter().skip(1).flat_map(|it| program.parts(it));
        let targets = bases.flat_map(|part| program.children_named(*part, name)).chain([method]);
        let mut places: Vec<usize> = targets.filter_map(|it| by_target.get(&it)).flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|at| calls.all[at]).collect()
    }

    /// What `call` gives for the parameter of `method` at `position`.
    pub(super) fn argument<'c>(&self, call: &'c Call, method: Declared, position: usize) -> Option<&'c Expr> {
        match position.checked_sub(usize::from(self.passes_receiver(call, method))) {
            None => call.receiver.as_ref(),
            Some(position) => call.arguments.get(position, ""),
        }
    }

    fn passes_receiver(&self, call: &Call, method: Declared) -> bool {
        let class = self.program.parent(method).map(|it| &*self.program.symbol(it).name);
        let is_value = |receiver: &Expr| receiver.dotted().is_none_or(|it| it.rsplit('.').next() != class);
        is_extension(self.program, method) && call.receiver.as_ref().is_some_and(is_value)
    }
}

fn is_extension(program: &Program, method: Declared) -> bool {
    let symbol = program.symbol(method);
    symbol.kind.is_callable() && ["(this ", "( this "].iter().any(|it| symbol.signature.contains(it))
}
