//! Routes that are added by calls: minimal APIs, hubs, and the patterns of conventional routing.

use super::expression::{Call, Expr, Form};
use super::groups::{may_be_builder, prefixes};
use super::program::{Program, Site};
use super::url::{Route, join};
use super::values::UNKNOWN;
use super::{Found, Kind, Role};

const VERBS: [&str; 5] = ["Get", "Post", "Put", "Delete", "Patch"];
const DEFAULT_CONVENTION: &str = "{controller=Home}/{action=Index}/{id?}";
const FALLBACK: &str = "{*path:nonfile}";
/// They take a pattern, and a library answers.
const SERVED: [&str; 3] = ["MapHealthChecks", "MapForwarder", "MapConnectionHandler"];
/// They add no route by themselves.
const SILENT: [&str; 3] = ["MapGroup", "MapWhen", "MapToApiVersion"];

/// How a call makes the actions of controllers reachable.
pub(super) struct Mount {
    pub(super) site: Site,
    pub(super) prefix: String,
    /// For actions without a route of their own.
    pub(super) convention: Option<String>,
    pub(super) area: Option<String>,
}

pub(super) fn find(found: &mut Found<'_>) -> Vec<Mount> {
    let mut mounts = Vec::new();
    for (call, site, place) in found.program.calls().filter(|(call, ..)| call.name.starts_with("Map")) {
        let Some(builder) = call.receiver.as_ref().filter(|_| !SILENT.contains(&call.name.as_str())) else { continue };
        if let Some(path) = unknown_base_path(found.program, call, site) {
            let text = format!("the routes of this branch lie below {}, which they are shown without", path.code);
            found.add(Kind::Route, Role::Undecided, site, text);
            continue;
        }
        let is_telling =
            VERBS.iter().chain(&["Methods", "Hub", "Controllers", "ControllerRoute"]).any(|it| call.name[3..] == **it);
        if (is_telling || may_be_builder(builder)) && found.callers.targets(call, site).is_empty() {
            for prefix in prefixes(found, builder, site) {
                let mut mapping = Mapping { found, call, site, prefix, is_conditional: place.is_conditional };
                mounts.extend(mapping.mount());
                if !call.name.contains("Controller") || call.name.contains("Fallback") {
                    mapping.read();
                }
            }
        }
    }
    mounts
}

/// The first argument of `app.Map(path, branch => …)`, if the text does not give its value.
fn unknown_base_path<'c>(program: &Program, call: &'c Call, site: Site) -> Option<&'c Expr> {
    let is_branch = call.name == "Map" && call.arguments.all().next_back()?.lambda()?.builds_pipeline;
    call.arguments.get(0, "pathMatch").filter(|it| is_branch && program.text(it, site).is_none())
}

struct Mapping<'f, 'p> {
    found: &'f mut Found<'p>,
    call: &'p Call,
    site: Site,
    prefix: String,
    is_conditional: bool,
}

impl Mapping<'_, '_> {
    fn text(&self, position: usize, name: &str) -> Option<String> {
        Some(self.found.program.text_or_unknown(self.call.arguments.get(position, name)?, self.site))
    }

    fn mount(&mut self) -> Option<Mount> {
        let (convention, area) = match self.call.name.as_str() {
            "MapControllers" => (None, None),
            "MapDefaultControllerRoute" => (Some(DEFAULT_CONVENTION.to_owned()), None),
            "MapControllerRoute" => (self.text(1, "pattern"), None),
            "MapAreaControllerRoute" => (self.text(2, "pattern"), self.text(1, "areaName")),
            _ => return None,
        };
        // Which action a pattern without these leads to is in its defaults, which are not read.
        let is_general = |it: &String| it.contains("{controller") && it.contains("{action");
        if let Some(pattern) = convention.as_ref().filter(|it| !is_general(it)) {
            self.add(Vec::new(), pattern, "?");
        }
        Some(Mount { site: self.site, prefix: self.prefix.clone(), convention: convention.filter(is_general), area })
    }

    fn read(&mut self) -> Option<()> {
        let (call, program) = (self.call, self.found.program);
        let (name, arguments) = (call.name.as_str(), &call.arguments);
        let handler = || arguments.named("handler").or(arguments.all().next_back());
        match name {
            _ if VERBS.contains(&&name[3..]) && arguments.0.len() == 2 => {
                self.handle(vec![name[3..].to_uppercase()], &self.text(0, "pattern")?, handler()?);
            }
            "MapMethods" => {
                let verbs = match arguments.get(1, "httpMethods")?.value() {
                    Form::List(items) => {
                        items.iter().map(|it| program.text_or_unknown(it, self.site).to_uppercase()).collect()
                    }
                    _ => vec![UNKNOWN.into()],
                };
                self.handle(verbs, &self.text(0, "pattern")?, handler()?);
            }
            "Map" if handler()?.lambda().is_some_and(|it| it.builds_pipeline) => {
                self.add(Vec::new(), &join(&self.text(0, "pathMatch")?, "{**rest}"), "a branch of the pipeline");
            }
            "Map" => self.handle(Vec::new(), &self.text(0, "pattern")?, handler()?),
            "MapFallback" if arguments.0.len() == 1 => self.handle(Vec::new(), FALLBACK, handler()?),
            "MapFallback" => self.handle(Vec::new(), &self.text(0, "pattern")?, handler()?),
            "MapHub" => self.serve_class(&self.text(0, "pattern")?, "hub")?,
            "MapGrpcService" => self.serve_class(UNKNOWN, "gRPC")?,
            _ if SERVED.contains(&name) => drop(self.add(Vec::new(), &self.text(0, "pattern")?, name)),
            _ => {
                let text = format!("{name} may add routes, which a library decides");
                self.found.add(Kind::Route, Role::Undecided, self.site, text).named([name.to_owned()]);
            }
        }
        Some(())
    }

    fn handle(&mut self, verbs: Vec<String>, pattern: &str, handler: &Expr) {
        let program = self.found.program;
        if let Some(lambda) = handler.lambda() {
            self.add(verbs.clone(), pattern, "lambda");
            let route = Route::new(verbs, &join(&self.prefix, pattern));
            return self.found.fill(&lambda.parameters, self.site, &route.to_string());
        }
        match program.members_meant(handler.value(), self.site)[..] {
            [method] if program.symbol(method).kind.is_callable() => {
                let name = program.name_path(method);
                let text = self.add(verbs, pattern, &name);
                self.found.link_method(method, self.site, &text);
                self.found.fill(program.parameters(method), program.site(method), &name);
            }
            _ => drop(self.add(verbs, pattern, &handler.code)),
        }
    }

    /// Clients call its public methods by name.
    fn serve_class(&mut self, pattern: &str, what: &str) -> Option<()> {
        let program = self.found.program;
        let class = program.type_arguments(self.call, self.site).pop()?;
        let text = self.add(Vec::new(), pattern, &format!("{class} ({what})"));
        self.found.create(&class, self.site, &text);
        for method in program.public_methods(&class) {
            self.found.link_method(method, self.site, &text);
            self.found.fill(program.parameters(method), program.site(method), &program.name_path(method));
        }
        Some(())
    }

    fn add(&mut self, verbs: Vec<String>, pattern: &str, target: &str) -> String {
        let route = Route::new(verbs, &join(&self.prefix, pattern));
        self.found.add_route(route, target, if self.is_conditional { " (conditional)" } else { "" }, self.site)
    }
}
