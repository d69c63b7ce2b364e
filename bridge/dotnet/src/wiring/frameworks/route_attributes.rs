//! This file reads attributes such as `[Route]` and `[HttpGet]`, and combines them as MVC does.

use crate::wiring::program::{LocatedAttribute, Program, Site};
use crate::wiring::read::{Arguments, Form, TypeName, UNKNOWN};

/// These follow `Http` in the name of an attribute.
const VERBS: [&str; 7] = ["Get", "Post", "Put", "Delete", "Patch", "Head", "Options"];
const VERB_ATTRIBUTE_BASE: &str = "HttpMethodAttribute";
/// An attribute of the project's own is about routes if it derives from one of these.
const ROUTE_ATTRIBUTE_BASES: [&str; 3] = [VERB_ATTRIBUTE_BASE, "RouteAttribute", "IRouteTemplateProvider"];

/// What attributes say of where an action is reached. MVC calls that a selector.
pub(super) struct Selector {
    /// Without any, it takes every verb.
    pub(super) verbs: Vec<String>,
    pub(super) template: Option<String>,
    /// It has a name or an order, which makes it a route even without a template.
    is_named: bool,
}

/// Returns the selectors that hold for a class or a method: its own, or else those of the closest ancestor that has
/// any. MVC does not add up the routes of several ancestors.
///
/// `attributes_by_declaration` has the attributes of a class and then of each base, or of a method and then of each
/// that it overrides.
pub(super) fn effective_selectors(
    program: &Program,
    attributes_by_declaration: &[Vec<LocatedAttribute<'_>>],
) -> Vec<Selector> {
    for attributes in attributes_by_declaration {
        let selectors: Vec<Selector> =
            attributes.iter().filter_map(|&attribute| Selector::read(program, attribute)).collect();
        if !selectors.is_empty() {
            return selectors;
        }
    }
    Vec::new()
}

/// Makes one selector for each route of an action. There is always at least one in the result.
///
/// Verbs without a template go to each `[Route]`: `[HttpGet, Route("a"), Route("b")]` gives `GET a` and `GET b`. If
/// there is no `[Route]` to take them, they make one selector together, which has no template.
pub(super) fn assign_verbs_to_routes(selectors: Vec<Selector>) -> Vec<Selector> {
    let mut routes = Vec::new();
    let mut loose_verbs = Vec::new();
    for selector in selectors {
        if selector.template.is_some() || selector.is_named {
            routes.push(selector);
        } else {
            loose_verbs.extend(selector.verbs);
        }
    }

    let mut are_verbs_taken = false;
    for route in routes.iter_mut().filter(|route| route.verbs.is_empty()) {
        route.verbs.clone_from(&loose_verbs);
        are_verbs_taken = true;
    }
    let has_verbs_left = !loose_verbs.is_empty() && !are_verbs_taken;
    if routes.is_empty() || has_verbs_left {
        routes.push(Selector { verbs: loose_verbs, template: None, is_named: false });
    }
    routes
}

impl Selector {
    /// Returns `None` for an attribute that is not about routes.
    pub(super) fn read(program: &Program, LocatedAttribute { attribute, site }: LocatedAttribute<'_>) -> Option<Self> {
        let name = attribute.name.as_str();
        let arguments = &attribute.arguments;
        let is_named = arguments.named("Name").is_some() || arguments.named("Order").is_some();

        let (verbs, template) = match name.strip_prefix("Http") {
            Some(verb) if VERBS.contains(&verb) => (vec![verb.to_uppercase()], arguments.get(0, "template")),
            _ if name == "Route" => (Vec::new(), arguments.get(0, "template")),
            _ if name == "AcceptVerbs" => (accepted_verbs(program, arguments, site), arguments.named("Route")),
            _ => return Self::of_custom_attribute(program, name, site),
        };
        let template = template.map(|template| program.text_or_unknown(template, site));
        Some(Self { verbs, template, is_named })
    }

    /// What an attribute of the project's own passes to its base is not read, so its route is unknown.
    fn of_custom_attribute(program: &Program, name: &str, site: Site) -> Option<Self> {
        let class = program.resolve(&TypeName::parse(&format!("{name}Attribute")), site);
        let base = program.lineage(&class).into_iter().find(|base| base.is_one_of(&ROUTE_ATTRIBUTE_BASES))?;
        let verbs = if base.name == VERB_ATTRIBUTE_BASE { vec![UNKNOWN.to_owned()] } else { Vec::new() };
        Some(Self { verbs, template: Some(UNKNOWN.into()), is_named: false })
    }
}

/// Reads the verbs of `[AcceptVerbs("GET", "POST")]`, which may also come in an array.
fn accepted_verbs(program: &Program, arguments: &Arguments, site: Site) -> Vec<String> {
    let mut verbs = Vec::new();
    for argument in arguments.positional() {
        let items = if let Form::List(items) = argument.value() { &items[..] } else { std::slice::from_ref(argument) };
        verbs.extend(items.iter().map(|verb| program.text_or_unknown(verb, site).to_uppercase()));
    }
    verbs
}
