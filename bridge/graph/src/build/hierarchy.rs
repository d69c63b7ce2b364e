//! Computes each type's ancestors, descendants and family from the direct bases of all types.
//!
//! Types that are all each other's ancestors, as the parts of a partial class are taken to be, are first merged into
//! one *component*. Any other type is a component by itself. No cycles are left then, so the components can be ordered
//! with bases before derived types. One pass in that order gives the ancestors, and one pass back gives the descendants
//! and families. Each set is the union of its neighbours' sets, and so shares their large parts.

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_navigate::supertypes::{Component, condense};
use tokio_util::sync::CancellationToken;

use super::bases::Bases;
use crate::ids::NodeId;
use crate::model::{Aliases, Graph, Hierarchy, RelatedTypes, TypeRelation};
use crate::sets::{SetId, Sets};

/// Builds the hierarchy of all the types of `graph`, which must have its nodes, names and compilations.
pub(super) fn hierarchy(graph: &Graph, aliases: &Aliases, cancelled: &CancellationToken) -> Result<Hierarchy> {
    let bases = Bases::of(graph, aliases, cancelled)?;
    let mut components = condense(&bases.edges);
    // `Bases` has a vertex for each type, and after those one for each name in a base list. The types' vertices are
    // turned into nodes here. Those of names are past the end of `bases.types`, and so drop out.
    for component in &mut components {
        component.types = component.types.iter().filter_map(|&vertex| bases.types.get(vertex)).copied().collect();
    }

    let mut hierarchy = Hierarchy { foreign_bases: bases.foreign, ..Hierarchy::default() };
    hierarchy.empty = hierarchy.sets.add_nodes(&[]);
    let by_component = related_types(&components, &mut hierarchy.sets, cancelled)?;
    for (component, related) in components.iter().zip(by_component) {
        hierarchy.related.extend(component.types.iter().map(|&node| (node, related)));
    }

    add_families_by_name(graph, &mut hierarchy, cancelled)?;
    hierarchy.sets.shrink();
    Ok(hierarchy)
}

/// Returns the sets of each component. Each of `components` must come after its bases.
fn related_types(
    components: &[Component],
    sets: &mut Sets,
    cancelled: &CancellationToken,
) -> Result<Vec<RelatedTypes>> {
    let mut all = vec![RelatedTypes::default(); components.len()];
    for (number, component) in components.iter().enumerate() {
        cancelled.check()?;
        let of_bases: Vec<SetId> = component.bases.iter().map(|&base| all[base].ancestors).collect();
        let own = &mut all[number];
        own.proper_ancestors = sets.join(&of_bases, &[]);
        own.ancestors = sets.join(&[own.proper_ancestors], &component.types);
    }

    for (number, component) in components.iter().enumerate().rev() {
        cancelled.check()?;
        let descendants: Vec<SetId> = component.derived.iter().map(|&derived| all[derived].descendants).collect();
        let families: Vec<SetId> = component.derived.iter().map(|&derived| all[derived].family).collect();
        let own = &mut all[number];
        own.proper_descendants = sets.join(&descendants, &[]);
        own.descendants = sets.join(&[own.proper_descendants], &component.types);
        // The family of a derived type has this one's ancestors in it already.
        own.family = if families.is_empty() { own.ancestors } else { sets.join(&families, &[]) };
    }
    Ok(all)
}

/// Records, for each name that can only mean a type, whose members `Name.member` can mean.
fn add_families_by_name(graph: &Graph, hierarchy: &mut Hierarchy, cancelled: &CancellationToken) -> Result<()> {
    // After `type Basket = Cart`, `Basket::new` means a member of `Cart`. What such an alias stands for is not known
    // here, so its name gets no entry, and may then be followed by a member of any type.
    let has_own_members = |node: NodeId| graph.has_members(node) && graph.kind(node) != Some(Kind::Type);
    for (&name, nodes) in graph.names.iter() {
        if !nodes.iter().all(|&node| has_own_members(node)) {
            continue;
        }
        cancelled.check()?;
        let families: Vec<SetId> = nodes.iter().map(|&node| hierarchy.set(TypeRelation::Family, node)).collect();
        let family = hierarchy.sets.join(&families, &[]);
        hierarchy.families_by_name.insert(name, family);
    }
    Ok(())
}
