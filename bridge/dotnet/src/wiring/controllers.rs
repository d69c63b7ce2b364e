//! The routes of MVC controllers, by attribute and by convention.

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Visibility;

use super::Found;
use super::endpoints::Mount;
use super::expression::{Form, Source};
use super::program::{Declared, Program, Site};
use super::read::Attribute;
use super::type_name::TypeName;
use super::types::Type;
use super::url::{Route, join, segments};
use super::values::UNKNOWN;

const VERBS: [&str; 7] = ["Get", "Post", "Put", "Delete", "Patch", "Head", "Options"];
const BASES: [&str; 4] = ["Controller", "ControllerBase", "ODataController", "ApiController"];
/// Public methods that the framework's own classes declare.
const NO_ACTIONS: [&str; 7] =
    ["Dispose", "Equals", "GetHashCode", "ToString", "OnActionExecuting", "OnActionExecuted", "OnActionExecutionAsync"];

type Attributes<'p> = Vec<(&'p Attribute, Site)>;

/// What one attribute says of where an action is reached.
#[derive(Clone, Default)]
struct Selector {
    verbs: Vec<String>,
    template: Option<String>,
    /// It has a name or an order, which makes it a route even without a template.
    is_named: bool,
}

struct Controller<'p> {
    class: Type,
    /// Its own first, and then those of its bases.
    attributes: Attributes<'p>,
    templates: Vec<String>,
}

pub(super) fn find(found: &mut Found<'_>, mounts: &[Mount]) {
    let program = found.program;
    for (class, part) in program.classes() {
        let Some(controller) = Controller::of(program, class, part) else { continue };
        let mounts: Vec<&Mount> = mounts.iter().filter(|it| program.sees(it.site.file, part.file)).collect();
        let methods = program.public_methods(&controller.class);
        let header = |method: Declared| (&program.symbol(method).name, &program.symbol(method).parameters);
        // The first of each is the nearest, and hides the rest.
        let mut alike = FxHashMap::<_, Vec<Declared>>::default();
        for &method in &methods {
            alike.entry(header(method)).or_default().push(method);
        }
        for method in methods {
            let symbol = program.symbol(method);
            let alike = &alike[&header(method)];
            if alike[0] == method && symbol.type_parameters.is_empty() && !NO_ACTIONS.contains(&&*symbol.name) {
                let overridden = if program.has(method, "override") { &alike[1..] } else { &[] };
                let levels = std::iter::once(&method).chain(overridden).map(|it| program.attributes(*it).collect());
                controller.add_action(found, method, &levels.collect::<Vec<_>>(), &mounts);
            }
        }
    }
}

impl<'p> Controller<'p> {
    fn of(program: &'p Program, class: Type, part: Declared) -> Option<Self> {
        let is_nested = program.parent(part).is_some_and(|it| program.symbol(it).kind.is_type());
        let is_public = program.parts(&class).iter().any(|it| program.symbol(*it).visibility == Visibility::Public);
        if is_nested || !is_public || !class.arguments.is_empty() {
            return None;
        }
        let lineage = program.lineage(&class);
        let of_type = |it: &Type| program.parts(it).iter().flat_map(|it| program.attributes(*it)).collect();
        let levels: Vec<Attributes<'_>> = lineage.iter().map(of_type).collect();
        let attributes = levels.concat();
        let has = |name: &str| attributes.iter().any(|it| it.0.name == name);
        let templates: Vec<String> =
            nearest_selectors(program, &levels).into_iter().filter_map(|it| it.template).collect();
        // By its name alone it counts only in a web project, and so it has to show a route.
        let has_route = || {
            let mut methods = program.public_methods(&class).into_iter();
            !templates.is_empty() || methods.any(|it| program.attributes(it).any(|it| selector(program, it).is_some()))
        };
        let is_controller = has("ApiController")
            || has("Controller")
            || lineage[1..].iter().any(|it| it.is(&BASES) && !it.is_in_source())
            || class.name.ends_with("Controller") && has_route();
        (is_controller && !has("NonController")).then_some(Self { class, attributes, templates })
    }

    /// `levels` has the attributes of `method`, and then of those that it overrides.
    fn add_action(&self, found: &mut Found<'_>, method: Declared, levels: &[Attributes<'_>], mounts: &[&Mount]) {
        let (program, attributes) = (found.program, levels.concat());
        if attributes.iter().any(|it| it.0.name == "NonAction") {
            return;
        }
        let argument = |name: &str| {
            let (attribute, site) = attributes.iter().chain(&self.attributes).find(|it| it.0.name == name)?;
            Some(program.text_or_unknown(attribute.arguments.all().next()?, *site))
        };
        let (name, site) = (&program.symbol(method).name, program.site(method));
        let action = argument("ActionName").unwrap_or_else(|| name.strip_suffix("Async").unwrap_or(name).to_owned());
        let (controller, area) =
            (self.class.name.strip_suffix("Controller").unwrap_or(&self.class.name), argument("Area"));
        let values = [("controller", controller), ("action", &action), ("area", area.as_deref().unwrap_or(UNKNOWN))];
        let mut prefixes: Vec<&str> = mounts.iter().map(|it| it.prefix.as_str()).collect();
        prefixes.extend(mounts.is_empty().then_some(""));
        let mut routes = Vec::new();
        for Selector { verbs, template, .. } in merged(nearest_selectors(program, levels)) {
            let templates = match template.as_deref().map(|it| (it, it.trim_start_matches('~').strip_prefix('/'))) {
                Some((_, Some(whole))) => vec![whole.to_owned()],
                Some((own, None)) if self.templates.is_empty() => vec![own.to_owned()],
                own => self
                    .templates
                    .iter()
                    .map(|it| join(it.trim_start_matches('~'), own.map_or("", |it| it.0)))
                    .collect(),
            };
            for template in templates.iter().map(|it| replace_tokens(it, &values)) {
                routes.extend(prefixes.iter().map(|it| (Route::new(verbs.clone(), &join(it, &template)), "")));
            }
            for mount in mounts.iter().filter(|_| templates.is_empty()) {
                let Some(pattern) = &mount.convention else { continue };
                let fits =
                    if mount.area.is_some() { mount.area == area } else { pattern.contains("{area") == area.is_some() };
                let route = Route::new(verbs.clone(), &join(&mount.prefix, &fill_convention(pattern, &values)));
                routes.extend(fits.then_some((route, " (by convention)")));
            }
        }
        let target = program.name_path(method);
        let is_inherited = program.parent(method).is_none_or(|it| !program.parts(&self.class).contains(&it));
        let through = if is_inherited { format!(" (inherited by {})", self.class) } else { String::new() };
        let mut texts: Vec<String> = routes
            .into_iter()
            .map(|(route, note)| found.add_route(route, &target, &format!("{note}{through}"), site))
            .collect();
        if texts.is_empty() {
            texts.push(found.add_route(Route::new(Vec::new(), UNKNOWN), &target, &through, site));
        }
        for text in &texts {
            found.link_method(method, site, text);
            found.create(&self.class, site, text);
        }
        // Only in an API controller is a parameter taken for a service without an attribute.
        let infers = self.attributes.iter().any(|it| it.0.name == "ApiController");
        let filled = program.parameters(method).iter().filter(|it| infers || it.source != Source::Unsaid);
        found.fill(&filled.cloned().collect::<Vec<_>>(), site, &target);
    }
}

/// Routes are inherited only from the nearest level that has any.
fn nearest_selectors(program: &Program, levels: &[Attributes<'_>]) -> Vec<Selector> {
    let own = |level: &Attributes<'_>| level.iter().filter_map(|it| selector(program, *it)).collect::<Vec<_>>();
    levels.iter().map(own).find(|it| !it.is_empty()).unwrap_or_default()
}

fn selector(program: &Program, (attribute, site): (&Attribute, Site)) -> Option<Selector> {
    let (name, arguments) = (attribute.name.as_str(), &attribute.arguments);
    let text = |it| program.text_or_unknown(it, site);
    let mut template = arguments.get(0, "template").map(text);
    let verbs = match name.strip_prefix("Http").filter(|it| VERBS.contains(it)) {
        Some(verb) => vec![verb.to_uppercase()],
        None if name == "Route" => Vec::new(),
        None if name == "AcceptVerbs" => {
            template = arguments.named("Route").map(text);
            let unnamed = arguments.0.iter().filter(|it| it.0.is_none()).map(|it| &it.1);
            let verbs = unnamed
                .flat_map(|it| if let Form::List(items) = it.value() { &items[..] } else { std::slice::from_ref(it) });
            verbs.map(|it| text(it).to_uppercase()).collect()
        }
        // What an attribute of the project's own passes to its base is not read.
        None => {
            let lineage = program.lineage(&program.resolve(&TypeName::parse(&format!("{name}Attribute")), site));
            let base = lineage
                .iter()
                .find(|it| it.is(&["HttpMethodAttribute", "RouteAttribute", "IRouteTemplateProvider"]))?;
            template = Some(UNKNOWN.into());
            Vec::from_iter((base.name == "HttpMethodAttribute").then(|| UNKNOWN.to_owned()))
        }
    };
    Some(Selector { verbs, template, is_named: arguments.named("Name").or(arguments.named("Order")).is_some() })
}

/// The verbs that come without a template belong to each `[Route]`, or else make one route together.
fn merged(selectors: Vec<Selector>) -> Vec<Selector> {
    let (mut routes, bare): (Vec<_>, Vec<_>) =
        selectors.into_iter().partition(|it| it.template.is_some() || it.is_named);
    let verbs: Vec<String> = bare.into_iter().flat_map(|it| it.verbs).collect();
    let stands_alone = routes.is_empty() || !verbs.is_empty() && routes.iter().all(|it| !it.verbs.is_empty());
    routes.iter_mut().filter(|it| it.verbs.is_empty()).for_each(|it| it.verbs.clone_from(&verbs));
    routes.extend(stands_alone.then(|| Selector { verbs, ..Selector::default() }));
    routes
}

/// `[[` and `]]` stand for brackets.
fn replace_tokens(template: &str, values: &[(&str, &str)]) -> String {
    let replace = |piece: &str| {
        let mut piece = piece.to_owned();
        for (name, value) in values {
            let (token, lower) = (format!("[{name}]"), piece.to_ascii_lowercase());
            let places: Vec<usize> = lower.match_indices(&token).map(|it| it.0).collect();
            places.into_iter().rev().for_each(|at| piece.replace_range(at..at + token.len(), value));
        }
        piece.replace("]]", "]")
    };
    template.split("[[").map(replace).collect::<Vec<_>>().join("[")
}

/// A value that is the pattern's default may be left out of a URL, and is marked with `?`.
fn fill_convention(pattern: &str, values: &[(&str, &str)]) -> String {
    let fill = |segment: &str| {
        let inner = segment.strip_prefix('{')?.strip_suffix('}')?;
        let (_, value) = values.iter().find(|it| inner.split([':', '=', '?']).next() == Some(it.0))?;
        let is_default = inner.split_once('=').is_some_and(|it| it.1.eq_ignore_ascii_case(value));
        Some(format!("{value}{}", if is_default { "?" } else { "" }))
    };
    segments(pattern).into_iter().map(|it| fill(it).unwrap_or_else(|| it.to_owned())).collect::<Vec<_>>().join("/")
}
