//! This file reads the routes that calls add: minimal APIs, hubs, and the patterns of conventional routing.

use std::sync::Arc;

use super::groups::prefixes;
use crate::wiring::connection::{Connection, Consumer, RouteNote, RouteTarget};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Kind, Role};
use crate::wiring::program::{LocatedCall, Program, Site};
use crate::wiring::read::{Call, Expr, Form, UNKNOWN, may_be_route_builder};
use crate::wiring::route::{Route, has_parameter, join};

const DEFAULT_CONVENTION: &str = "{controller=Home}/{action=Index}/{id?}";
/// The pattern that `MapFallback` has if it is given none.
const FALLBACK_PATTERN: &str = "{*path:nonfile}";
/// These take a pattern, and a library answers the requests. `MapForwarder` is from the reverse proxy YARP.
const SERVED_BY_LIBRARY: [&str; 3] = ["MapHealthChecks", "MapForwarder", "MapConnectionHandler"];
/// These add no route by themselves. `MapToApiVersion`, from Asp.Versioning, only gives a route its version.
const WITHOUT_ROUTES: [&str; 3] = ["MapGroup", "MapWhen", "MapToApiVersion"];
/// These, and the calls named after a verb, are about routes on any receiver. Any other `Map…` counts only on a route
/// builder, since it may be that of an object mapper, as in `mapper.Map(order)`.
const ALWAYS_ROUTING: [&str; 4] = ["MapMethods", "MapHub", "MapControllers", "MapControllerRoute"];

/// A call such as `MapControllers`, which makes the actions of controllers reachable.
pub(super) struct Mount {
    pub(super) site: Site,
    /// What `MapGroup` puts before all routes of the mount, such as `api`.
    pub(super) prefix: String,
    /// The pattern for actions without a route of their own.
    pub(super) convention: Option<String>,
    /// The one area that the convention is for.
    pub(super) area: Option<String>,
}

/// Adds the routes, and returns the mounts.
pub(super) fn find(findings: &mut Findings<'_>) -> Vec<Mount> {
    let program = findings.program;
    let mut mounts = Vec::new();
    for LocatedCall { call, site, is_conditional } in program.calls() {
        let name = call.name.as_str();
        let Some(builder) = &call.receiver else { continue };
        if !name.starts_with("Map") || WITHOUT_ROUTES.contains(&name) {
            continue;
        }
        // In `app.Map(settings.BasePath, branch => …)`, the routes of the branch are listed without that path. This
        // entry says that there is one.
        if let Some(path) = unknown_base_path(program, call, site) {
            let connection = Arc::new(Connection::UnknownBasePath { code: path.code.clone() });
            findings.add(Kind::Route, Role::Undecided, site, &connection);
            continue;
        }
        let is_routing = verb_of(name).is_some() || ALWAYS_ROUTING.contains(&name) || may_be_route_builder(builder);
        // A `Map…` method that the project declares is skipped here, since the calls in its body are read themselves.
        if !is_routing || !findings.callers.targets(call, site).is_empty() {
            continue;
        }

        for prefix in prefixes(program, &findings.callers, builder, site) {
            let mut mapping = Mapping { findings, call, site, prefix, is_conditional };
            // `MapFallbackToController` is a route, and mounts nothing.
            if name.contains("Controller") && !name.contains("Fallback") {
                mounts.extend(mapping.read_mount());
            } else {
                mapping.read_route();
            }
        }
    }
    mounts
}

/// Returns `GET` for `MapGet`, and so on.
fn verb_of(method: &str) -> Option<&'static str> {
    match method {
        "MapGet" => Some("GET"),
        "MapPost" => Some("POST"),
        "MapPut" => Some("PUT"),
        "MapDelete" => Some("DELETE"),
        "MapPatch" => Some("PATCH"),
        _ => None,
    }
}

/// Returns the first argument of `app.Map(path, branch => …)`, if the text does not give its value.
fn unknown_base_path<'c>(program: &Program, call: &'c Call, site: Site) -> Option<&'c Expr> {
    if call.name != "Map" || !is_pipeline_branch(call.arguments.last()?) {
        return None;
    }
    call.arguments.get(0, "pathMatch").filter(|path| program.text(path, site).is_none())
}

/// Whether `handler` is a lambda such as `branch => branch.UseRouting()`, which sets up middleware and answers no
/// request itself.
fn is_pipeline_branch(handler: &Expr) -> bool {
    handler.as_lambda().is_some_and(|lambda| lambda.builds_pipeline)
}

/// One call of a `Map` method, below one of the prefixes that its builder can have.
struct Mapping<'f, 'p> {
    findings: &'f mut Findings<'p>,
    call: &'p Call,
    site: Site,
    prefix: String,
    is_conditional: bool,
}

impl Mapping<'_, '_> {
    /// Reads `MapControllers()`, `MapControllerRoute(name, pattern)` or the like. Returns `None` for any other call.
    fn read_mount(&mut self) -> Option<Mount> {
        let (mut convention, area) = match self.call.name.as_str() {
            "MapControllers" => (None, None),
            "MapDefaultControllerRoute" => (Some(DEFAULT_CONVENTION.to_owned()), None),
            "MapControllerRoute" => (self.text_argument(1, "pattern"), None),
            "MapAreaControllerRoute" => (self.text_argument(2, "pattern"), self.text_argument(1, "areaName")),
            _ => return None,
        };
        // A pattern such as `blog/{slug}` names its action in the argument `defaults`, which is not read.
        let names_action = |pattern: &str| has_parameter(pattern, "controller") && has_parameter(pattern, "action");
        if let Some(pattern) = convention.take_if(|pattern| !names_action(pattern)) {
            self.add_route(Vec::new(), &pattern, RouteTarget::Unknown);
        }
        Some(Mount { site: self.site, prefix: self.prefix.clone(), convention, area })
    }

    /// Adds the route that the call maps. Returns `None`, and adds nothing, if an argument for that is missing.
    fn read_route(&mut self) -> Option<()> {
        let call = self.call;
        let name = call.name.as_str();
        let handler = call.arguments.named("handler").or(call.arguments.last());
        let pattern = self.text_argument(0, "pattern");
        // The framework's `MapGet` takes a pattern and a handler. Any other overload is a library's, and is left to the
        // last arm below.
        if let Some(verb) = verb_of(name)
            && call.arguments.count() == 2
        {
            self.add_handler(vec![verb.to_owned()], &pattern?, handler?);
            return Some(());
        }

        match name {
            "MapMethods" => self.add_handler(self.listed_verbs()?, &pattern?, handler?),
            "Map" if is_pipeline_branch(handler?) => {
                // A branch gets every URL below its path. `{**rest}` is how a template says that.
                let below = join(&self.text_argument(0, "pathMatch")?, "{**rest}");
                self.add_route(Vec::new(), &below, RouteTarget::PipelineBranch);
            }
            "MapFallback" if call.arguments.count() == 1 => self.add_handler(Vec::new(), FALLBACK_PATTERN, handler?),
            "Map" | "MapFallback" => self.add_handler(Vec::new(), &pattern?, handler?),
            "MapHub" => self.add_served_class(&pattern?, |class| RouteTarget::Hub { class }),
            // The URLs of a gRPC service come from its `.proto` file, which is not read.
            "MapGrpcService" => self.add_served_class(UNKNOWN, |class| RouteTarget::Grpc { class }),
            _ if SERVED_BY_LIBRARY.contains(&name) => {
                self.add_route(Vec::new(), &pattern?, RouteTarget::Library { method: name.to_owned() });
            }
            // A call such as `MapRazorPages()` adds routes that the text does not show.
            _ => {
                let connection = Arc::new(Connection::LibraryRoutes { method: name.to_owned() });
                self.findings.add(Kind::Route, Role::Undecided, self.site, &connection).found_by([name.to_owned()]);
            }
        }
        Some(())
    }

    /// Reads the verbs of `MapMethods(pattern, verbs, handler)`.
    fn listed_verbs(&self) -> Option<Vec<String>> {
        let Form::List(verbs) = self.call.arguments.get(1, "httpMethods")?.value() else {
            return Some(vec![UNKNOWN.into()]);
        };
        Some(verbs.iter().map(|verb| self.findings.program.text_or_unknown(verb, self.site).to_uppercase()).collect())
    }

    /// Adds a route that leads to a lambda, to a method, or to some other delegate.
    fn add_handler(&mut self, verbs: Vec<String>, pattern: &str, handler: &Expr) {
        let program = self.findings.program;
        if let Some(lambda) = handler.as_lambda() {
            let consumer = Consumer::Lambda { route: self.route(verbs.clone(), pattern).address() };
            self.add_route(verbs, pattern, RouteTarget::Lambda);
            self.findings.note_handler_parameters(&lambda.parameters, self.site, &consumer);
        } else if let [method] = program.members_meant(handler.value(), self.site)[..]
            && program.symbol(method).kind.is_callable()
        {
            let connection =
                self.add_route(verbs, pattern, RouteTarget::Method { name_path: program.name_path(method) });
            self.findings.keep_handler_alive(method, self.site, &connection);
        } else {
            self.add_route(verbs, pattern, RouteTarget::Delegate { code: handler.code.clone() });
        }
    }

    /// Adds the route of a hub or a gRPC service, whose public methods clients call by name.
    fn add_served_class(&mut self, pattern: &str, target: fn(String) -> RouteTarget) {
        let program = self.findings.program;
        let Some(class) = program.type_arguments(self.call, self.site).pop() else { return };
        let connection = self.add_route(Vec::new(), pattern, target(class.to_string()));
        self.findings.keep_created_class_alive(&class, self.site, &connection);
        for method in program.public_methods(&class) {
            self.findings.keep_handler_alive(method, self.site, &connection);
        }
    }

    /// Adds the entry for a route below the prefix, and returns the entry's connection.
    fn add_route(&mut self, verbs: Vec<String>, pattern: &str, target: RouteTarget) -> Arc<Connection> {
        let route = self.route(verbs, pattern);
        let notes = if self.is_conditional { vec![RouteNote::Conditional] } else { Vec::new() };
        self.findings.add_route(route, target, notes, self.site)
    }

    fn route(&self, verbs: Vec<String>, pattern: &str) -> Route {
        Route::new(verbs, &join(&self.prefix, pattern))
    }

    /// Returns the text of an argument, which may be [`UNKNOWN`], or `None` if the call does not pass it.
    fn text_argument(&self, position: usize, name: &str) -> Option<String> {
        Some(self.findings.program.text_or_unknown(self.call.arguments.get(position, name)?, self.site))
    }
}
