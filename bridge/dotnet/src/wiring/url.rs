//! Route templates, and which of them a URL fits.

use std::fmt;

use super::values::UNKNOWN;

#[derive(Clone)]
pub(super) struct Route {
    /// Empty for any.
    verbs: Vec<String>,
    pub(super) template: String,
}

/// A query that was read as a URL, with or without a verb before it.
pub(super) struct Request {
    verb: Option<String>,
    segments: Vec<String>,
}

/// How closely one segment of a template fits. The framework prefers the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Literal,
    Constrained,
    Parameter,
    CatchAll,
}

enum Part<'t> {
    Literal(&'t str),
    /// What stands between the braces.
    Parameter(&'t str),
}

pub(super) fn join(outer: &str, inner: &str) -> String {
    [outer.trim_matches('/'), inner.trim_matches('/')]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("/")
}

/// A constraint may hold a slash.
pub(super) fn segments(template: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_end = |c: char| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == '/' && depth == 0
    };
    template.split(is_end).filter(|it| !it.is_empty()).collect()
}

impl Request {
    pub(super) fn parse(query: &str) -> Option<Self> {
        let (verb, url) = match query.split_once(' ') {
            Some((verb, url)) if verb.chars().all(|c| c.is_ascii_alphabetic()) => {
                (Some(verb.to_uppercase()), url.trim())
            }
            _ => (None, query),
        };
        let path = match url.split_once("://") {
            Some((_, rest)) => rest.find('/').map_or("/", |at| &rest[at..]),
            None => url,
        };
        // In a template, `?` marks what is optional.
        let path = if path.contains('{') { path } else { path.split(['?', '#']).next()? };
        let segments = segments(path).into_iter().map(str::to_lowercase).collect();
        (verb.is_some() || path.contains('/')).then(|| Self { verb: verb.filter(|it| it != "ANY"), segments })
    }
}

impl Route {
    pub(super) fn new(verbs: Vec<String>, template: &str) -> Self {
        Self { verbs, template: template.to_owned() }
    }

    pub(super) fn is_decided(&self) -> bool {
        !self.template.contains(UNKNOWN) && !self.verbs.iter().any(|it| it == UNKNOWN)
    }

    pub(super) fn fit(&self, request: &Request) -> Option<Vec<Fit>> {
        let allows = |verb: &String| self.verbs.is_empty() || self.verbs.iter().any(|it| it == verb || it == UNKNOWN);
        request.verb.iter().all(allows).then_some(())?;
        let lower = self.template.to_lowercase();
        match &segments(&lower)[..] {
            // Of a route below an unknown prefix, the end can still be told.
            [UNKNOWN, known @ ..] => {
                let fits = |at: usize| fit(known, &request.segments[at..]).filter(|it| it.contains(&Fit::Literal));
                Some([vec![Fit::CatchAll], (0..request.segments.len()).find_map(fits)?].concat())
            }
            known => fit(known, &request.segments),
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verbs = if self.verbs.is_empty() { "ANY".into() } else { self.verbs.join(",") };
        let shown: Vec<&str> = segments(&self.template).into_iter().map(|it| it.trim_end_matches('?')).collect();
        write!(f, "{verbs} {}{}", if self.template.starts_with(UNKNOWN) { "" } else { "/" }, shown.join("/"))
    }
}

fn fit(template: &[&str], url: &[String]) -> Option<Vec<Fit>> {
    let mut fits = Vec::new();
    for (at, segment) in template.iter().enumerate() {
        let parts = parts(segment);
        fits.push(match (&parts[..], url.get(at)) {
            ([Part::Parameter(inner)], _) if inner.starts_with('*') => {
                let rest = url.get(at..).unwrap_or_default().join("/");
                return allows(inner, &rest).then(|| [fits, vec![Fit::CatchAll]].concat());
            }
            ([Part::Parameter(inner)], None) if inner.ends_with('?') || constraints(inner).1 => Fit::Parameter,
            ([Part::Literal(text)], None) if text.ends_with('?') => Fit::Literal,
            (_, None) => return None,
            ([Part::Literal(text)], Some(given)) => (text.trim_end_matches('?') == given).then_some(Fit::Literal)?,
            ([Part::Parameter(inner)], Some(given)) => {
                allows(inner, given).then_some(if inner.contains(':') { Fit::Constrained } else { Fit::Parameter })?
            }
            (parts, Some(given)) => fits_mixed(parts, given).then_some(Fit::Constrained)?,
        });
    }
    (url.len() <= template.len()).then_some(fits)
}

fn parts(segment: &str) -> Vec<Part<'_>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, brace) in segment.match_indices(['{', '}']) {
        match (brace, depth) {
            ("{", 0) => parts.extend((at > start).then(|| Part::Literal(&segment[start..at]))),
            ("}", 1) => parts.push(Part::Parameter(&segment[start..at])),
            _ => {}
        }
        start = if matches!((brace, depth), ("{", 0) | ("}", 1)) { at + 1 } else { start };
        depth = if brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
    }
    parts.extend((start < segment.len()).then(|| Part::Literal(&segment[start..])));
    parts
}

/// From the right, as the framework does: each parameter gets as little as it can.
fn fits_mixed(parts: &[Part<'_>], given: &str) -> bool {
    match parts {
        [] => given.is_empty(),
        [Part::Parameter(inner)] => !given.is_empty() && allows(inner, given),
        _ if parts.len() > given.len() + 2 => false,
        [before @ .., Part::Literal(text)] => given.strip_suffix(text).is_some_and(|rest| fits_mixed(before, rest)),
        [before @ .., Part::Literal(text), Part::Parameter(inner)] => match given.rsplit_once(text) {
            Some((rest, value)) => !value.is_empty() && allows(inner, value) && fits_mixed(before, rest),
            None => inner.ends_with('?') && fits_mixed(before, given),
        },
        _ => false,
    }
}

/// A parameter's constraints, and whether it has a default.
fn constraints(inner: &str) -> (Vec<&str>, bool) {
    let inner = inner.split(":regex(").next().unwrap_or_default().trim_end_matches('?');
    let rules = inner.split('=').next().unwrap_or_default();
    (rules.split(':').skip(1).collect(), rules.len() < inner.len())
}

/// A constraint that is not known here lets everything pass, as does a value that is itself a parameter.
fn allows(parameter: &str, value: &str) -> bool {
    let (number, length) = (value.parse::<i64>().ok(), value.chars().count() as i64);
    let holds = |rule: &&str| {
        let (name, bounds) = rule.trim_end_matches(')').split_once('(').unwrap_or((rule, ""));
        let bounds: Vec<i64> = bounds.split(',').filter_map(|it| it.trim().parse().ok()).collect();
        match (name, &bounds[..]) {
            ("int", _) => value.parse::<i32>().is_ok(),
            ("long", _) => number.is_some(),
            ("double" | "float" | "decimal", _) => value.replace(',', "").parse::<f64>().is_ok(),
            ("bool", _) => matches!(value, "true" | "false"),
            ("guid", _) => {
                let digits = value.replace('-', "");
                digits.len() == 32 && digits.chars().all(|c| c.is_ascii_hexdigit())
            }
            ("alpha", _) => value.chars().all(|c| c.is_ascii_alphabetic()),
            ("nonfile", _) => !value.rsplit('/').next().is_some_and(|it| it.contains('.')),
            ("min", [least]) => number.is_some_and(|it| it >= *least),
            ("max", [most]) => number.is_some_and(|it| it <= *most),
            ("range", [least, most]) => number.is_some_and(|it| (*least..=*most).contains(&it)),
            ("minlength", [least]) => length >= *least,
            ("maxlength", [most]) => length <= *most,
            ("length", [exactly]) => length == *exactly,
            ("length", [least, most]) => (*least..=*most).contains(&length),
            _ => true,
        }
    };
    value.starts_with('{') || constraints(parameter).0.iter().all(holds)
}
