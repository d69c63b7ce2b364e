//! The prefix that a route builder puts before its patterns.

use super::Found;
use super::expression::{Call, Expr, Form};
use super::program::{Declared, Site};
use super::url::join;
use super::values::UNKNOWN;

const APPLICATION: &str = "WebApplication";
const BUILDERS: [&str; 4] =
    [APPLICATION, "IEndpointRouteBuilder", "RouteGroupBuilder", "IVersionedEndpointRouteBuilder"];
/// Helper methods can call each other in a circle.
const MAX_STEPS: u32 = 300;
const MAX_PREFIXES: usize = 32;

/// Whether handing it to a method may add routes.
pub(super) fn may_be_builder(expression: &Expr) -> bool {
    match &expression.form {
        Form::Typed(written, _) | Form::Parameter { written, .. } => BUILDERS.contains(&written.name.as_str()),
        Form::Given { to, .. } => to.name == "UseEndpoints",
        Form::Call(call) => {
            matches!(call.name.as_str(), "MapGroup" | "Build")
                || call.receiver.as_ref().is_some_and(|it| it.code == APPLICATION || may_be_builder(it))
        }
        _ => false,
    }
}

/// One for each way in which the builder can have been made.
pub(super) fn prefixes(found: &Found<'_>, builder: &Expr, site: Site) -> Vec<String> {
    let mut all = Trace { found, steps: MAX_STEPS }.prefixes(builder, site, &[]);
    all.sort();
    all.dedup();
    all
}

struct Trace<'f, 'p> {
    found: &'f Found<'p>,
    steps: u32,
}

/// A method whose result is being followed, and the call that led into it.
type Frame<'c> = (Declared, &'c Call, Site);

impl Trace<'_, '_> {
    fn prefixes(&mut self, builder: &Expr, site: Site, frames: &[Frame<'_>]) -> Vec<String> {
        let known = self.follow(builder, site, frames).filter(|it| (1..=MAX_PREFIXES).contains(&it.len()));
        known.unwrap_or_else(|| vec![UNKNOWN.into()])
    }

    fn follow(&mut self, builder: &Expr, site: Site, frames: &[Frame<'_>]) -> Option<Vec<String>> {
        self.steps = self.steps.checked_sub(1)?;
        let (program, callers) = (self.found.program, &self.found.callers);
        if program.type_of(builder, site).is_some_and(|it| it.name == APPLICATION) {
            return Some(vec![String::new()]);
        }
        match &builder.form {
            Form::Typed(_, Some(value)) => self.follow(value, site, frames),
            Form::Call(call) => self.result_of(call, site, frames),
            Form::Given { to, .. } if to.name == "UseEndpoints" => match &to.receiver.as_ref()?.form {
                Form::Given { to: branch, .. } if branch.name == "Map" => {
                    // A base path that is a setting is no part of a template, and has an entry of its own.
                    Some(vec![program.text(branch.arguments.get(0, "pathMatch")?, site).unwrap_or_default()])
                }
                _ => Some(vec![String::new()]),
            },
            Form::Parameter { owner, position, .. } => {
                let method =
                    Declared { file: site.file, symbol: program.files[site.file].outline.declared_at(*owner)? };
                let (calls, outer) = match frames.split_last() {
                    Some((&(entered, call, site), outer)) if entered == method => (vec![(call, site)], outer),
                    _ => (callers.of(method), &[][..]),
                };
                let mut all = Vec::new();
                for (call, site) in calls {
                    all.extend(self.prefixes(callers.argument(call, method, *position)?, site, outer));
                }
                all.sort();
                all.dedup();
                Some(all)
            }
            _ => None,
        }
    }

    fn result_of(&mut self, call: &Call, site: Site, frames: &[Frame<'_>]) -> Option<Vec<String>> {
        let program = self.found.program;
        match self.found.callers.targets(call, site)[..] {
            [] => {}
            [method] => {
                let inside = program.site(method);
                let result = program.files[method.file].code.values.get(&inside.offset)?;
                return self.follow(result, inside, &[frames, &[(method, call, site)]].concat());
            }
            _ => return None,
        }
        let receiver = call.receiver.as_ref()?;
        match call.name.as_str() {
            "Build" => Some(vec![String::new()]),
            "Create" if receiver.code == APPLICATION => Some(vec![String::new()]),
            "MapGroup" => {
                let own = program.text_or_unknown(call.arguments.get(0, "prefix")?, site);
                Some(self.prefixes(receiver, site, frames).iter().map(|outer| join(outer, &own)).collect())
            }
            // A library's conventions, such as `RequireAuthorization`, return the builder.
            _ => self.follow(receiver, site, frames),
        }
    }
}
