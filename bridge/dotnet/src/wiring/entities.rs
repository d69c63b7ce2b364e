//! Entity Framework: the classes that a context stores, and what configures them.

use symbridge_cache::syntax::Kind as SymbolKind;

use super::program::Site;
use super::types::Type;
use super::{Found, Kind, Role};

pub(super) fn find(found: &mut Found<'_>) {
    let program = found.program;
    for property in program.symbols() {
        let symbol = program.symbol(property);
        if symbol.kind == SymbolKind::Property && symbol.signature.contains("DbSet<") {
            let Some(set) = program.type_of_member(property).filter(|it| it.name == "DbSet") else { continue };
            let (site, name) = (program.site(property), program.name_path(property));
            if let Some(text) = add(found, set.arguments.first(), site, "in", &name) {
                found.link_method(property, site, &text);
            }
        }
    }
    for (class, part) in program.classes() {
        for base in program.lineage(&class).iter().filter(|it| it.name == "IEntityTypeConfiguration") {
            if let Some(text) = add(found, base.arguments.first(), program.site(part), "configured by", &class.name) {
                found.link(&class, program.site(part), &text, true);
            }
        }
    }
    for (call, site, _) in program.calls().filter(|(call, ..)| call.name == "Entity") {
        add(found, program.type_arguments(call, site).first(), site, "configured in", &program.name_around(site));
    }
}

fn add(found: &mut Found<'_>, entity: Option<&Type>, site: Site, how: &str, place: &str) -> Option<String> {
    let entity = entity.filter(|it| !it.has_parameters())?;
    let text = format!("entity {entity} {how} {place}");
    found.add(Kind::Entity, Role::Wires, site, text.clone()).about([entity]).at(place);
    found.link_data(entity, site, &text);
    Some(text)
}
