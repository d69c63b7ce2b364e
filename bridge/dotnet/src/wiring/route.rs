//! A route is the HTTP verbs and the URL template at which something is reached, such as `GET /orders/{id:int}`.

use super::connection::{Address, RouteTarget};
use super::read::UNKNOWN;

/// A verb or a part of the template is [`UNKNOWN`] if the text does not give it.
#[derive(Clone)]
pub(super) struct Route {
    /// They are in upper case. A route without any takes every verb.
    verbs: Vec<String>,
    /// A literal segment that ends in `?` may be left out of a URL. That mark is ours and not the framework's: for the action
    /// `Index`, the conventional route's `{action=Index}` becomes `Index?`.
    pub(super) template: String,
}

impl Route {
    pub(super) fn new(verbs: Vec<String>, template: &str) -> Self {
        Self { verbs, template: template.to_owned() }
    }

    /// Whether the source gives all of its verbs and its whole template.
    pub(super) fn is_decided(&self) -> bool {
        !self.template.contains(UNKNOWN) && !self.verbs.iter().any(|verb| verb == UNKNOWN)
    }

    /// Whether it may take requests with the verb `wanted`.
    pub(super) fn allows_verb(&self, wanted: &str) -> bool {
        self.verbs.is_empty() || self.verbs.iter().any(|verb| verb == wanted || verb == UNKNOWN)
    }

    /// Its verbs, and its template as a URL would spell it.
    pub(super) fn address(&self) -> Address {
        // An unknown prefix stands for the leading slash too: `…/orders`.
        let root = if self.template.starts_with(UNKNOWN) { "" } else { "/" };
        let shown: Vec<&str> =
            segments(&self.template).into_iter().map(|segment| segment.trim_end_matches('?')).collect();
        Address { verbs: self.verbs.clone(), template: format!("{root}{}", shown.join("/")) }
    }
}

impl Address {
    /// How a query spells it, such as `GET,POST /cart`.
    pub(super) fn query_name(&self) -> String {
        let verbs = if self.verbs.is_empty() { "ANY".into() } else { self.verbs.join(",") };
        format!("{verbs} {}", self.template)
    }
}

impl RouteTarget {
    /// How a query spells it. A part of this finds it too, so that `hub` lists the hubs.
    pub(super) fn query_name(&self) -> String {
        match self {
            Self::Method { name_path: name }
            | Self::Delegate { code: name }
            | Self::Component { name }
            | Self::Library { method: name } => name.clone(),
            Self::Lambda => "lambda".into(),
            Self::PipelineBranch => "a branch of the pipeline".into(),
            Self::Hub { class } => format!("{class} (hub)"),
            Self::Grpc { class } => format!("{class} (gRPC)"),
            Self::Unknown => "?".into(),
        }
    }
}

/// Puts the template `inner` below `outer`. The result has no slash at either end.
pub(super) fn join(outer: &str, inner: &str) -> String {
    match (outer.trim_matches('/'), inner.trim_matches('/')) {
        ("", only) | (only, "") => only.to_owned(),
        (outer, inner) => format!("{outer}/{inner}"),
    }
}

/// Whether `template` has a parameter called `name`, as `{Action=Index}` is for `action`. Case does not matter.
pub(super) fn has_parameter(template: &str, name: &str) -> bool {
    let mut names = template.split('{').skip(1).filter_map(|rest| rest.split([':', '=', '?', '}']).next());
    names.any(|written| written.eq_ignore_ascii_case(name))
}

/// Splits a template at its slashes, but not at one in braces, since a constraint may hold a slash.
pub(super) fn segments(template: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let ends_segment = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == '/' && depth == 0
    };
    template.split(ends_segment).filter(|segment| !segment.is_empty()).collect()
}
