//! This file reads Entity Framework: the classes that a context stores, and what configures them.

use std::sync::Arc;

use symbridge_cache::syntax::Kind as SymbolKind;

use crate::wiring::connection::{Connection, EntityMapping};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{Declaration, LocatedCall, Program, Site, Type};

/// Adds an entry for each `DbSet<T>` property, each `IEntityTypeConfiguration<T>` class and each call of `Entity<T>()`.
pub(super) fn find(findings: &mut Findings<'_>) {
    let program = findings.program;
    for property in program.symbols() {
        let Some(set) = db_set_of(program, property) else { continue };
        let site = program.site(property);
        if let Some(entity) = entity_among(&set.arguments) {
            let connection = add_entity(findings, entity, site, EntityMapping::Set, &program.name_path(property));
            findings.keep_member_alive(property, site, &connection);
        }
    }

    for (class, declaration) in program.concrete_classes() {
        let site = program.site(declaration);
        for base in program.lineage(&class) {
            if base.name == "IEntityTypeConfiguration"
                && let Some(entity) = entity_among(&base.arguments)
            {
                let connection = add_entity(findings, entity, site, EntityMapping::ConfigurationClass, &class.name);
                findings.keep_type_alive(&class, site, &connection);
            }
        }
    }

    for LocatedCall { call, site, .. } in program.calls() {
        if call.name == "Entity"
            && let Some(entity) = entity_among(&program.type_arguments(call, site))
        {
            add_entity(findings, entity, site, EntityMapping::BuilderCall, &program.name_around(site));
        }
    }
}

/// Returns the type of `member` if that is a property of the type `DbSet<T>`.
fn db_set_of(program: &Program, member: Declaration) -> Option<Type> {
    let symbol = program.symbol(member);
    // The text is tested first, which spares looking up the type of every property in the project.
    if symbol.kind != SymbolKind::Property || !symbol.written_type.as_ref()?.contains("DbSet<") {
        return None;
    }
    program.type_of_member(member).filter(|declared| declared.name == "DbSet")
}

/// The entity is the first type argument, unless that depends on a type parameter.
fn entity_among(type_arguments: &[Type]) -> Option<&Type> {
    type_arguments.first().filter(|entity| !entity.is_open())
}

/// Adds the entry for what the declaration `name_path` does for `entity`, and returns its connection.
fn add_entity(
    findings: &mut Findings<'_>,
    entity: &Type,
    site: Site,
    mapping: EntityMapping,
    name_path: &str,
) -> Arc<Connection> {
    let connection =
        Arc::new(Connection::Entity { entity: entity.to_string(), mapping, name_path: name_path.to_owned() });
    findings.add(Kind::Entity, Role::Wires, site, &connection).found_by_types([entity]).found_by_path(name_path);
    findings.keep_data_types_alive(entity, site, &connection);
    connection
}
