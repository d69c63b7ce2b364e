//! Refuses a move that cannot be made at all.

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::{Kind, Modifiers, Symbol};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_navigate::supertypes::base_name;
use symbridge_workspace::Query;

use super::model::is_static;
use crate::csharp::ParsedFile;
use crate::refactor::planning::{declared_symbols, message_with_sites, owner_name};
use crate::refusal::refusal;

/// How many base classes are followed. They are looked up by name alone, so `class Item : Other.Item` leads back to
/// itself, and the search would never end.
const MAX_BASES: usize = 20;

/// Fails if `member` cannot go to `destination`. Blocks.
pub(super) fn check(query: &Query, member: &Target, destination: &Target) -> Result<()> {
    let owner = check_arguments(query, member, destination)?;
    check_declaration(member, destination)?;

    if is_static(member.symbol()) {
        if is_generic(&owner) || is_generic(destination) {
            let reason = "a generic type has its static members once for each type argument";
            return Err(refusal(format!("{reason}, so {} would mean something else", member.name_path())));
        }
        return expect_no_overloads(query, member, destination);
    }

    check_instance_member(query, member, &owner, destination)?;
    expect_no_overloads(query, member, destination)?;
    // The overloads that stay in the derived type would be preferred to the one in its base.
    expect_no_overloads(query, member, &owner)
}

/// Checks that the client named a member and another class or struct. Returns the type that has the member.
fn check_arguments(query: &Query, member: &Target, destination: &Target) -> Result<Target> {
    let kind = member.symbol().kind;
    let name = member.name_path();
    let destination_name = destination.name_path();
    let invalid = |problem: String| Err(Code::InvalidArgument.error(problem));

    let is_member = matches!(kind, Kind::Method | Kind::Property | Kind::Field | Kind::Constant | Kind::Event);
    let owner = match member.owner() {
        Some(owner) if is_member && owner.kind.is_type() => owner,
        _ => return invalid(format!("{name} is a {}. Name a method, property, field or event of a type", kind.name())),
    };
    let can_hold_members = matches!(destination.symbol().kind, Kind::Class | Kind::Struct);
    if !can_hold_members || destination.document().grammar != member.document().grammar {
        return invalid(format!("{destination_name} is no C# class or struct. Give one as target_type"));
    }

    let owner_site = Site::at(member.document(), owner.name_span.start);
    let owner = Target::around(query, &owner_site)?;
    if destination.is_declared_at(&owner_site) {
        return invalid(format!("{name} is in {destination_name} already. Give another target_type"));
    }
    Ok(owner)
}

/// Checks that the member's text can be cut out in one piece, and that the destination is under no `#if` that the
/// member is not under.
fn check_declaration(member: &Target, destination: &Target) -> Result<()> {
    let name = member.name_path();
    let own_conditions = conditions_of(member)?;
    let destination_conditions = conditions_of(destination)?;

    // `int a, b;` declares two fields in one statement.
    let shares_statement = member.symbol().statement.is_some();
    if shares_statement || member.symbol().is_partial {
        return Err(refusal(format!("{name} is declared together with others, or in two parts")));
    }
    if let Some(condition) = destination_conditions.iter().find(|condition| !own_conditions.contains(condition)) {
        let condition = condition.replace('\n', " ");
        let destination_name = destination.name_path();
        return Err(refusal(format!("{destination_name} is compiled only under {condition}, and {name} also without")));
    }
    Ok(())
}

fn conditions_of(target: &Target) -> Result<Vec<String>> {
    Ok(ParsedFile::of(target.document().clone())?.conditions(target.symbol().name_span.start))
}

/// Checks that `destination` is a base class of `owner`, and that `member` is no override or explicit implementation.
fn check_instance_member(query: &Query, member: &Target, owner: &Target, destination: &Target) -> Result<()> {
    let name = member.name_path();
    if !derives_from(query, owner, &destination.symbol().name)? {
        return Err(refusal(format!(
            "{name} needs an instance of {}, so it can move only to a base class, which {} is not",
            owner_name(member),
            destination.name_path()
        )));
    }
    if member.symbol().modifiers.intersects(Modifiers::OVERRIDE | Modifiers::EXPLICIT_IMPLEMENTATION) {
        return Err(refusal(format!("{name} overrides or implements another member")));
    }
    Ok(())
}

/// Whether the type, or one around it, has type parameters.
fn is_generic(target: &Target) -> bool {
    let (document, id) = &target.declarations[0];
    document.outline.path(*id).into_iter().any(|outer| !document.outline.symbols[outer].type_parameters.is_empty())
}

/// Fails if the type `owner` has another member with the name of `member`.
fn expect_no_overloads(query: &Query, member: &Target, owner: &Target) -> Result<()> {
    let name = &member.symbol().name;
    let mut overloads = Vec::new();
    for (document, id) in &owner.declarations {
        for child in document.outline.children(Some(*id)) {
            let other = &document.outline.symbols[child];
            if other.name == *name {
                overloads.push(Site::at(document, other.name_span.start));
            }
        }
    }
    overloads.retain(|site| !member.is_declared_at(site));
    if overloads.is_empty() {
        return Ok(());
    }
    let header = format!("calls could go to another {name} of {}", owner.name_path());
    Err(refusal(message_with_sites(query, &header, overloads)))
}

/// Whether `derived` has a base class called `base`. This goes by names alone, since the compiler checks the result.
fn derives_from(query: &Query, derived: &Target, base: &str) -> Result<bool> {
    // The list grows while it is gone through: each name adds the bases of all classes that are so called.
    let mut names = base_class_names(derived);
    for next in 0..MAX_BASES {
        let Some(name) = names.get(next).cloned() else { break };
        for site in declarations_named(query, &name, derived.language(), |kind| kind == Kind::Class)? {
            names.extend(base_class_names(&Target::around(query, &site)?));
        }
    }
    Ok(names.iter().any(|name| name == base))
}

/// The first base that each part of a type lists. Only that one can be a class.
fn base_class_names(target: &Target) -> Vec<String> {
    let first_base = |part: &Symbol| Some(base_name(part.bases.first()?).to_owned());
    declared_symbols(target).filter_map(|(_, part)| first_base(part)).collect()
}
