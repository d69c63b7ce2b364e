//! This file finds the actions of MVC controllers, and their routes by attribute and by convention.
//!
//! Two words recur:
//! - A [`Mount`] is a call that makes controllers reachable, such as `app.MapControllers()`. It may put a prefix before
//!   their routes, and may have a convention: a pattern such as `{controller}/{action}` for actions without route
//!   attributes.
//! - A [`Selector`] is MVC's word for the verbs and the template that attributes give, such as `[HttpGet("{id}")]`.

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Modifiers, Visibility};

use super::endpoints::Mount;
use super::route_attributes::{Selector, assign_verbs_to_routes, effective_selectors};
use crate::wiring::connection::{Consumer, RouteNote, RouteTarget};
use crate::wiring::findings::Findings;
use crate::wiring::program::{Declaration, LocatedAttribute, Program, Type};
use crate::wiring::read::{Parameter, ParameterSource, TypeName, UNKNOWN};
use crate::wiring::route::{Route, has_parameter, join, segments};

/// The base classes that make a class a controller. The first two are MVC's, the third is OData's, and `ApiController`
/// is that of the older ASP.NET Web API.
const CONTROLLER_BASES: [&str; 4] = ["Controller", "ControllerBase", "ODataController", "ApiController"];
/// The framework's own classes declare these public methods, so they are no actions.
const FRAMEWORK_METHODS: [&str; 7] =
    ["Dispose", "Equals", "GetHashCode", "ToString", "OnActionExecuting", "OnActionExecuted", "OnActionExecutionAsync"];

struct Controller<'p> {
    class: Type,
    /// The attributes of the class, and then those of its bases.
    attributes: Vec<LocatedAttribute<'p>>,
    /// The templates of its `[Route]` attributes.
    templates: Vec<String>,
    /// The mounts in the projects that can see the class.
    mounts: Vec<&'p Mount>,
}

struct Action<'p> {
    method: Declaration,
    /// The attributes of the method, and then those of each method that it overrides.
    attributes_by_declaration: Vec<Vec<LocatedAttribute<'p>>>,
}

/// What stands for `[action]` and the like in a template, and for `{action}` and the like in a convention.
struct RouteValues {
    controller: String,
    action: String,
    area: Option<String>,
}

/// One route of an action, and what its entry says about it.
struct ActionRoute {
    route: Route,
    note: Option<RouteNote>,
}

/// Adds the routes of every action, and notes the services that each action asks for.
pub(super) fn find(findings: &mut Findings<'_>, mounts: &[Mount]) {
    let program = findings.program;
    for (class, declaration) in program.concrete_classes() {
        let Some(controller) = Controller::of(program, class, declaration, mounts) else { continue };
        for action in actions(program, &controller.class) {
            controller.add_routes(findings, &action);
            controller.note_services(findings, &action);
        }
    }
}

/// Lists the public methods of `class` that requests can reach, with the inherited ones.
fn actions<'p>(program: &'p Program, class: &Type) -> Vec<Action<'p>> {
    let lineage = program.lineage(class);
    let methods = program.public_methods(class);
    let signatures: Vec<Signature<'_>> =
        methods.iter().map(|&method| Signature::of(program, method, &lineage)).collect();
    let mut by_signature = FxHashMap::<&Signature<'_>, Vec<Declaration>>::default();
    for (&method, signature) in methods.iter().zip(&signatures) {
        by_signature.entry(signature).or_default().push(method);
    }

    let mut actions = Vec::new();
    for (&method, signature) in methods.iter().zip(&signatures) {
        let symbol = program.symbol(method);
        // The methods of a class are listed before those of its bases, so the first overrides or hides the rest.
        let same_signature = &by_signature[signature];
        let is_replaced = same_signature[0] != method;
        let is_generic = !symbol.type_parameters.is_empty();
        if is_replaced || is_generic || FRAMEWORK_METHODS.contains(&&*symbol.name) {
            continue;
        }

        // An override inherits attributes. A method that only hides another, with `new`, does not.
        let declarations = if symbol.has(Modifiers::OVERRIDE) { &same_signature[..] } else { &same_signature[..1] };
        let attributes_by_declaration =
            declarations.iter().map(|&declaration| program.attributes(declaration).collect()).collect();
        let action = Action { method, attributes_by_declaration };
        if !action.attributes().any(|attribute| attribute.is("NonAction")) {
            actions.push(action);
        }
    }
    actions
}

/// What a method has in common with the method that it overrides or hides.
#[derive(PartialEq, Eq, Hash)]
struct Signature<'p> {
    name: &'p str,
    parameter_types: Vec<String>,
}

impl<'p> Signature<'p> {
    /// The signature of `method` in the controller that has this `lineage`. The `Post(T item)` of `Crud<T>` is
    /// `Post(Order)` in a controller that derives from `Crud<Order>`.
    fn of(program: &'p Program, method: Declaration, lineage: &[Type]) -> Self {
        let symbol = program.symbol(method);
        let written_types = symbol.parameters.as_deref().unwrap_or_default();
        let mut parameter_types: Vec<String> = written_types.iter().map(|written| written.to_string()).collect();

        if let Some(class) = program.parent(method)
            && let Some(base) = lineage.iter().find(|base| program.parts(base).contains(&class))
            && !base.arguments.is_empty()
        {
            for written in &mut parameter_types {
                let declared = program.resolve(&TypeName::parse(written), program.site(method));
                if declared.is_open() {
                    let substituted = declared.substitute(&program.symbol(class).type_parameters, &base.arguments);
                    // A `Type` does not keep the `?` of `T?`.
                    let nullable_mark = if written.ends_with('?') { "?" } else { "" };
                    *written = format!("{substituted}{nullable_mark}");
                }
            }
        }
        Self { name: &symbol.name, parameter_types }
    }
}

impl<'p> Action<'p> {
    fn attributes(&self) -> impl Iterator<Item = &LocatedAttribute<'p>> {
        self.attributes_by_declaration.iter().flatten()
    }
}

impl<'p> Controller<'p> {
    /// Returns `None` if MVC would not take `class` for a controller.
    fn of(program: &'p Program, class: Type, declaration: Declaration, mounts: &'p [Mount]) -> Option<Self> {
        let is_nested = program.parent(declaration).is_some_and(|outer| program.symbol(outer).kind.is_type());
        let is_public = program.parts(&class).iter().any(|&part| program.symbol(part).visibility == Visibility::Public);
        let is_generic = !class.arguments.is_empty();
        if is_nested || !is_public || is_generic {
            return None;
        }

        let lineage = program.lineage(&class);
        let mut attributes_by_class: Vec<Vec<LocatedAttribute<'_>>> = Vec::new();
        for ancestor in &lineage {
            attributes_by_class
                .push(program.parts(ancestor).iter().flat_map(|&part| program.attributes(part)).collect());
        }
        let selectors = effective_selectors(program, &attributes_by_class);
        let templates: Vec<String> = selectors.into_iter().filter_map(|selector| selector.template).collect();
        let attributes = attributes_by_class.concat();
        let has = |name: &str| attributes.iter().any(|attribute| attribute.is(name));

        let is_marked = has("ApiController") || has("Controller");
        // The lineage begins with the class itself. A base that the project declares is not MVC's, whatever it is called.
        let has_framework_base =
            lineage[1..].iter().any(|base| base.is_one_of(&CONTROLLER_BASES) && !base.is_in_source());
        // MVC accepts any class named `…Controller`, but only in a web project. That cannot be told here, so a route
        // attribute is required too.
        let has_route_attribute = || !templates.is_empty() || has_routed_method(program, &class);
        let is_controller =
            is_marked || has_framework_base || (class.name.ends_with("Controller") && has_route_attribute());
        if !is_controller || has("NonController") {
            return None;
        }
        let mounts = mounts.iter().filter(|mount| program.sees(mount.site.file, declaration.file)).collect();
        Some(Self { class, attributes, templates, mounts })
    }

    /// Adds an entry for each route of `action`, and marks the method and the class as needed by the framework.
    fn add_routes(&self, findings: &mut Findings<'_>, action: &Action<'_>) {
        let program = findings.program;
        let method = action.method;
        let site = program.site(method);
        let name_path = program.name_path(method);
        let is_own = program.parent(method).is_some_and(|owner| program.parts(&self.class).contains(&owner));

        for ActionRoute { route, note } in self.routes(program, action) {
            let mut notes = Vec::from_iter(note);
            if !is_own {
                notes.push(RouteNote::Inherited { controller: self.class.to_string() });
            }
            let target = RouteTarget::Method { name_path: name_path.clone() };
            let connection = findings.add_route(route, target, notes, site);
            findings.keep_member_alive(method, site, &connection);
            findings.keep_created_class_alive(&self.class, site, &connection);
        }
    }

    /// Notes the parameters of `action` that the container may fill.
    fn note_services(&self, findings: &mut Findings<'_>, action: &Action<'_>) {
        let program = findings.program;
        let method = action.method;
        let site = program.site(method);
        // Only in an API controller is a parameter taken for a service without an attribute.
        let infers_services = self.attributes.iter().any(|attribute| attribute.is("ApiController"));
        let may_be_service =
            |parameter: &&Parameter| infers_services || parameter.source != ParameterSource::Unspecified;
        let consumer = Consumer::Symbol { name_path: program.name_path(method) };
        findings.note_handler_parameters(program.parameters(method).iter().filter(may_be_service), site, &consumer);
    }

    /// Lists the routes of `action`. If neither an attribute nor a convention gives one, the result is one unknown
    /// route.
    fn routes(&self, program: &Program, action: &Action<'_>) -> Vec<ActionRoute> {
        let values = self.route_values(program, action);
        let selectors = effective_selectors(program, &action.attributes_by_declaration);
        let mut routes = Vec::new();
        for Selector { verbs, template, .. } in assign_verbs_to_routes(selectors) {
            let by_attribute = self.whole_templates(template.as_deref());
            let (templates, note) = if by_attribute.is_empty() {
                (self.conventional_templates(&values), Some(RouteNote::ByConvention))
            } else {
                (self.mounted_templates(&by_attribute, &values), None)
            };
            for template in templates {
                routes.push(ActionRoute { route: Route::new(verbs.clone(), &template), note: note.clone() });
            }
        }
        if routes.is_empty() {
            routes.push(ActionRoute { route: Route::new(Vec::new(), UNKNOWN), note: None });
        }
        routes
    }

    /// Works out the names that MVC gives: `Orders` and `Place` for `OrdersController.PlaceAsync`, unless
    /// `[ActionName]` says otherwise.
    fn route_values(&self, program: &Program, action: &Action<'_>) -> RouteValues {
        let argument_of = |name: &str| {
            let found = action.attributes().find(|attribute| attribute.is(name));
            let found = found.or_else(|| self.attributes.iter().find(|attribute| attribute.is(name)))?;
            Some(program.text_or_unknown(found.attribute.arguments.first()?, found.site))
        };
        let class = &self.class.name;
        let method = &program.symbol(action.method).name;
        RouteValues {
            controller: class.strip_suffix("Controller").unwrap_or(class).to_owned(),
            action: argument_of("ActionName")
                .unwrap_or_else(|| method.strip_suffix("Async").unwrap_or(method).to_owned()),
            area: argument_of("Area"),
        }
    }

    /// Puts an action's `own` template below each of the controller's. There are none if neither has a template.
    fn whole_templates(&self, own: Option<&str>) -> Vec<String> {
        if let Some(own) = own {
            // A template that begins with `/` or `~/` ignores those of the controller.
            if let Some(whole) = own.trim_start_matches('~').strip_prefix('/') {
                return vec![whole.to_owned()];
            }
            if self.templates.is_empty() {
                return vec![own.to_owned()];
            }
        }
        self.templates.iter().map(|outer| join(outer.trim_start_matches('~'), own.unwrap_or_default())).collect()
    }

    /// Fills in `templates`, and puts each below the prefix of every mount. With no mount, they lie at the root.
    fn mounted_templates(&self, templates: &[String], values: &RouteValues) -> Vec<String> {
        let mut mounted = Vec::new();
        for template in templates {
            let template = values.replace_tokens(template);
            if self.mounts.is_empty() {
                mounted.push(join("", &template));
            }
            mounted.extend(self.mounts.iter().map(|mount| join(&mount.prefix, &template)));
        }
        mounted
    }

    /// Lists the templates that conventions give to an action: `{controller}/{action}` gives `Orders/Place`.
    fn conventional_templates(&self, values: &RouteValues) -> Vec<String> {
        let mut templates = Vec::new();
        for mount in &self.mounts {
            let Some(pattern) = &mount.convention else { continue };
            if convention_serves_area(mount, pattern, values.area.as_deref()) {
                templates.push(join(&mount.prefix, &values.fill_convention(pattern)));
            }
        }
        templates
    }
}

/// Whether `pattern`, the convention of `mount`, reaches an action that has this `[Area]`, or that has none.
fn convention_serves_area(mount: &Mount, pattern: &str, action_area: Option<&str>) -> bool {
    // `MapAreaControllerRoute` names the one area that it serves.
    if let Some(only_area) = &mount.area {
        return action_area == Some(only_area.as_str());
    }
    // `{area}/{controller}/{action}` serves every area, and a pattern without `{area}` serves the actions in no area.
    if has_parameter(pattern, "area") { action_area.is_some() } else { action_area.is_none() }
}

fn has_routed_method(program: &Program, class: &Type) -> bool {
    let mut attributes = program.public_methods(class).into_iter().flat_map(|method| program.attributes(method));
    attributes.any(|attribute| Selector::read(program, attribute).is_some())
}

impl RouteValues {
    fn by_name(&self) -> [(&str, &str); 3] {
        [("controller", &self.controller), ("action", &self.action), ("area", self.area.as_deref().unwrap_or(UNKNOWN))]
    }

    /// Replaces `[controller]` and the like, in any case. `[[` and `]]` stand for brackets.
    fn replace_tokens(&self, template: &str) -> String {
        let mut pieces = Vec::new();
        for piece in template.split("[[") {
            let mut piece = piece.to_owned();
            for (name, value) in self.by_name() {
                piece = replace_in_any_case(&piece, &format!("[{name}]"), value);
            }
            pieces.push(piece.replace("]]", "]"));
        }
        pieces.join("[")
    }

    /// Replaces segments such as `{controller=Home}`.
    fn fill_convention(&self, pattern: &str) -> String {
        let fill = |segment: &str| self.fill_segment(segment).unwrap_or_else(|| segment.to_owned());
        segments(pattern).into_iter().map(fill).collect::<Vec<_>>().join("/")
    }

    /// Returns the value for a segment such as `{action=Index}`, or `None` for any other segment, such as `{id?}`.
    fn fill_segment(&self, segment: &str) -> Option<String> {
        let parameter = segment.strip_prefix('{')?.strip_suffix('}')?;
        let wanted = parameter.split([':', '=', '?']).next()?;
        let (_, value) = self.by_name().into_iter().find(|&(name, _)| name.eq_ignore_ascii_case(wanted))?;
        // A value that is the pattern's default may be left out of a URL, and is marked with `?`.
        let is_default = parameter.split_once('=').is_some_and(|(_, default)| default.eq_ignore_ascii_case(value));
        Some(if is_default { format!("{value}?") } else { value.to_owned() })
    }
}

/// Replaces each `token`, which is given in lower case.
fn replace_in_any_case(text: &str, token: &str, value: &str) -> String {
    let mut replaced = String::new();
    let mut copied = 0;
    for (at, _) in text.to_ascii_lowercase().match_indices(token) {
        replaced.push_str(&text[copied..at]);
        replaced.push_str(value);
        copied = at + token.len();
    }
    replaced + &text[copied..]
}
