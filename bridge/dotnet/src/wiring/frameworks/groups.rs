//! This file works out the prefix that a route builder puts before its patterns.
//!
//! It follows the builder back to the application, through calls of `MapGroup` and into and out of helper methods.
//!
//! After `var api = app.MapGroup("api")`, the builder `api.MapGroup("orders")` has the prefix `api/orders`.

use crate::wiring::program::{Callers, Declaration, Program, Site};
use crate::wiring::read::{Call, Expr, Form, UNKNOWN, WEB_APPLICATION};
use crate::wiring::route::join;

/// How many expressions are looked at for one builder. Helper methods can call each other in a circle.
const MAX_STEPS: u32 = 300;
/// A builder with more prefixes than this counts as unknown.
const MAX_PREFIXES: usize = 32;

/// Returns one prefix for each way in which `builder` can have been made, in order. A prefix may be [`UNKNOWN`].
pub(super) fn prefixes(program: &Program, callers: &Callers<'_>, builder: &Expr, site: Site) -> Vec<String> {
    let mut tracer = Tracer { program, callers, steps_left: MAX_STEPS };
    sorted_once_each(tracer.prefixes(builder, site, &[]))
}

/// The state of the search for the prefixes of one builder.
struct Tracer<'a, 'p> {
    program: &'a Program,
    callers: &'a Callers<'p>,
    steps_left: u32,
}

/// A method whose result is being followed, and the call that led into it. A list of frames is a call stack.
#[derive(Clone, Copy)]
struct Frame<'c> {
    method: Declaration,
    call: &'c Call,
    site: Site,
}

impl Tracer<'_, '_> {
    /// Like [`Self::follow`], but gives the one prefix [`UNKNOWN`] where that finds none or too many.
    fn prefixes(&mut self, builder: &Expr, site: Site, stack: &[Frame<'_>]) -> Vec<String> {
        match self.follow(builder, site, stack) {
            Some(prefixes) if (1..=MAX_PREFIXES).contains(&prefixes.len()) => prefixes,
            _ => vec![UNKNOWN.into()],
        }
    }

    /// Returns `None` if the text does not say where `builder` comes from.
    fn follow(&mut self, builder: &Expr, site: Site, stack: &[Frame<'_>]) -> Option<Vec<String>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.program.has_type(builder, WEB_APPLICATION, site) {
            return Some(no_prefix());
        }
        match &builder.form {
            Form::Typed(_, Some(value)) => self.follow(value, site, stack),
            Form::Call(call) => self.follow_call(call, site, stack),
            Form::LambdaParameter { passed_to, .. } if passed_to.name == "UseEndpoints" => {
                self.base_path(passed_to.receiver.as_ref()?, site)
            }
            Form::Parameter { owner, position, .. } => {
                let method = self.program.declared_at(site.file, *owner)?;
                self.follow_parameter(method, *position, stack)
            }
            _ => None,
        }
    }

    /// Returns the prefix of `routes` in `pipeline.UseEndpoints(routes => …)`. There is one only if `pipeline` is the
    /// `branch` of `app.Map(path, branch => …)`, and then it is that path.
    fn base_path(&self, pipeline: &Expr, site: Site) -> Option<Vec<String>> {
        match &pipeline.form {
            Form::LambdaParameter { passed_to, .. } if passed_to.name == "Map" => {
                let path = passed_to.arguments.get(0, "pathMatch")?;
                // A path that the text does not give, such as a setting, is left out of the prefix. `endpoints.rs` adds
                // an entry which says that there is one.
                Some(vec![self.program.text(path, site).unwrap_or_default()])
            }
            _ => Some(no_prefix()),
        }
    }

    /// Follows what is passed for a parameter: by the call that led into its method, or else by every call.
    fn follow_parameter(&mut self, method: Declaration, position: usize, stack: &[Frame<'_>]) -> Option<Vec<String>> {
        let callers = self.callers;
        if let Some((frame, outer_stack)) = stack.split_last()
            && frame.method == method
        {
            let argument = callers.argument(frame.call, method, position)?;
            return Some(sorted_once_each(self.prefixes(argument, frame.site, outer_stack)));
        }

        let mut prefixes = Vec::new();
        for caller in callers.calls_of(method) {
            let argument = callers.argument(caller.call, method, position)?;
            prefixes.extend(self.prefixes(argument, caller.site, &[]));
        }
        Some(sorted_once_each(prefixes))
    }

    /// Follows a builder that `call` returns. For a method of the project, that is the value which the method returns.
    fn follow_call(&mut self, call: &Call, site: Site, stack: &[Frame<'_>]) -> Option<Vec<String>> {
        let program = self.program;
        match self.callers.targets(call, site)[..] {
            [] => self.follow_library_call(call, site, stack),
            [method] => {
                let inner_stack = [stack, &[Frame { method, call, site }]].concat();
                self.follow(program.value_of(method)?, program.site(method), &inner_stack)
            }
            _ => None,
        }
    }

    fn follow_library_call(&mut self, call: &Call, site: Site, stack: &[Frame<'_>]) -> Option<Vec<String>> {
        let receiver = call.receiver.as_ref()?;
        match call.name.as_str() {
            // `builder.Build()` and `WebApplication.Create()` return the application itself.
            "Build" => Some(no_prefix()),
            "Create" if receiver.code == WEB_APPLICATION => Some(no_prefix()),
            "MapGroup" => {
                let own = self.program.text_or_unknown(call.arguments.get(0, "prefix")?, site);
                Some(self.prefixes(receiver, site, stack).iter().map(|outer| join(outer, &own)).collect())
            }
            // A library's conventions, such as `RequireAuthorization`, return the builder.
            _ => self.follow(receiver, site, stack),
        }
    }
}

/// The prefixes of the application itself.
fn no_prefix() -> Vec<String> {
    vec![String::new()]
}

fn sorted_once_each(mut prefixes: Vec<String>) -> Vec<String> {
    prefixes.sort();
    prefixes.dedup();
    prefixes
}
