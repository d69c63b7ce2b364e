//! The differences between two surfaces, by whether they can break code that uses the older.

use std::collections::BTreeMap;

use super::surface::{Item, Surface, Type};

pub struct Difference {
    /// The type that it is in, or is about.
    pub owner: String,
    pub text: String,
    /// The word that affected code holds, and the outermost type that declares it.
    pub(super) named: (String, String),
}

#[derive(Default)]
struct Differences {
    breaking: Vec<Difference>,
    additive: Vec<Difference>,
}

/// The breaking ones, the others, and the types that could not be compared since they have left the package.
pub(super) fn compare(old: &Surface, new: &Surface) -> (Vec<Difference>, Vec<Difference>, Vec<String>) {
    let (mut found, mut forwarded) = (Differences::default(), Vec::new());
    for (key, before) in &old.types {
        match new.types.get(key) {
            Some(after) => compare_types((old, before), (new, after), &mut found),
            None if new.forwarded.contains(key) => forwarded.push(before.title.clone()),
            None => {
                let mut namesakes = new.types.iter().filter(|(key, it)| {
                    !old.types.contains_key(*key) && it.item.declaration == before.item.declaration
                });
                let hint = namesakes.next().map(|(_, it)| format!("; {} is new", it.title)).unwrap_or_default();
                found.breaking.push(about(before, &before.item, format!("removed {}{hint}", before.item.declaration)));
                // Code that calls an extension method never names its class.
                let extensions = before.members.values().filter(|it| it.grants.contains_key("an extension method"));
                found.breaking.extend(extensions.map(|it| about(before, it, format!("removed {}", it.declaration))));
            }
        }
    }
    let added = new.types.iter().filter(|(key, _)| !old.types.contains_key(*key) && !old.forwarded.contains(*key));
    found.additive.extend(added.map(|(_, it)| about(it, &it.item, format!("added {}", it.item.declaration))));
    found.additive.sort_by(|a, b| a.owner.cmp(&b.owner));
    (found.breaking, found.additive, forwarded)
}

fn about(owner: &Type, item: &Item, text: String) -> Difference {
    Difference { owner: owner.title.clone(), text, named: (item.name.clone(), owner.outermost.clone()) }
}

fn compare_types((old, before): (&Surface, &Type), (new, after): (&Surface, &Type), found: &mut Differences) {
    let (had, has) = (old.lineage(before), new.lineage(after));
    let inherited = |lineage: &[&Type], key: &str| {
        key.starts_with("base ") && lineage.iter().any(|it| it.item.grants.contains_key(key))
    };
    // Sealing takes nothing from code that could not derive from it.
    let is_moot =
        |key: &str| inherited(&has, key) && inherited(&had, key) || key == "sealed" && !before.can_be_derived_from;
    compare_items(before, (&before.item, &after.item), is_moot, found);
    let mut gone: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    for (key, member) in &before.members {
        let heirs = has.iter().take(if key.starts_with(".ctor") { 1 } else { usize::MAX });
        match { heirs }.find_map(|it| it.members.get(key)) {
            Some(now) => compare_items(
                before,
                (member, now),
                |key| matches!(key, "overridable" | "abstract") && !before.can_be_derived_from,
                found,
            ),
            None if member.is_override => {}
            None => gone.entry(&member.name).or_default().push(member),
        }
    }
    let mut added: Vec<&Item> = after
        .members
        .iter()
        .filter(|(key, it)| !before.members.contains_key(*key) && !it.is_override)
        .map(|(_, it)| it)
        .collect();
    for (name, members) in gone {
        for member in &members {
            let extends = |it: &&Item| {
                it.name == name
                    && it.parameters.0.starts_with(&member.parameters.0)
                    && it.parameters.1 <= member.parameters.1
            };
            let is_only_heir = |it: &&Item| {
                it.name == name && members.len() == 1 && added.iter().filter(|it| it.name == name).count() == 1
            };
            let heir = added
                .iter()
                .position(extends)
                .or_else(|| added.iter().position(is_only_heir))
                .map(|at| added.remove(at));
            let text = match heir {
                Some(heir)
                    if extends(&heir)
                        && heir.parameters.0.len() > member.parameters.0.len()
                        && heir.facts.get("its type") == member.facts.get("its type") =>
                {
                    format!(
                        "changed {} to {}; calls still compile, but built code needs a rebuild",
                        member.declaration, heir.declaration
                    )
                }
                Some(heir) => format!("changed {} to {}", member.declaration, heir.declaration),
                None => format!("removed {}", member.declaration),
            };
            found.breaking.push(about(before, member, text));
        }
    }
    for member in added {
        match member.is_abstract && before.can_be_derived_from {
            true => found.breaking.push(about(
                before,
                &before.item,
                format!("added {}, which derived types must implement", member.declaration),
            )),
            false => found.additive.push(about(after, member, format!("added {}", member.declaration))),
        }
    }
}

fn compare_items(owner: &Type, (old, new): (&Item, &Item), is_moot: impl Fn(&str) -> bool, found: &mut Differences) {
    let only_in = |one: &BTreeMap<String, String>, other: &BTreeMap<String, String>, word: &str| -> Vec<String> {
        one.iter()
            .filter(|(key, _)| !other.contains_key(*key) && !is_moot(key))
            .map(|(_, it)| format!("{word} {it}"))
            .collect()
    };
    let changed = old.facts.iter().filter_map(|(label, was)| {
        let now = new.facts.get(label).filter(|now| now.0 != was.0)?;
        Some(if was.1 == now.1 {
            format!("{label} was {}, and is {}", was.0, now.0)
        } else {
            format!("{label} was {}, and is {}", was.1, now.1)
        })
    });
    let breaking =
        [changed.collect(), only_in(&old.grants, &new.grants, "no longer"), only_in(&new.demands, &old.demands, "now")]
            .concat();
    let mut additive =
        [only_in(&new.grants, &old.grants, "now"), only_in(&old.demands, &new.demands, "no longer")].concat();
    additive.extend((new.is_obsolete && !old.is_obsolete).then(|| "now obsolete".into()));
    match (breaking.is_empty(), additive.is_empty()) {
        (false, _) => {
            found.breaking.push(about(owner, old, format!("changed {}: {}", old.declaration, breaking.join("; "))))
        }
        (_, false) => {
            found.additive.push(about(owner, new, format!("changed {}: {}", new.declaration, additive.join("; "))))
        }
        _ => {}
    }
}
