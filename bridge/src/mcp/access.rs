//! Who may use the HTTP server. Any web page, and any other user, can reach a loopback port.

use std::path::Path;

use hyper::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, Uri};
use symbridge_base::durable;
use symbridge_base::error::Result;
use symbridge_cache::text::ContentHash;

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub(super) struct Access {
    /// The bearer token that every request must carry.
    pub(super) token: String,
    /// The origins of the web pages that the user has allowed.
    pub(super) origins: Vec<String>,
}

impl Access {
    /// Whether the request was addressed to this machine by a loopback name. That stops DNS rebinding: a page whose
    /// own name has been pointed at this machine still sends that name.
    pub(super) fn allows_host(headers: &HeaderMap) -> bool {
        let Some(host) = header_text(headers, HOST) else { return false };
        let Ok(authority) = host.parse::<Authority>() else { return false };
        LOOPBACK_NAMES.iter().any(|name| authority.host().eq_ignore_ascii_case(name))
    }

    /// Whether the web page that made the request, if one did, may use the server. Only browsers send an origin.
    ///
    /// The request's `Host` must have been found to be this machine. Then only a page that this server itself has
    /// served can have it as its origin.
    pub(super) fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let own_origin = header_text(headers, HOST).and_then(|host| parse_origin(&format!("http://{host}")).ok());
        for value in headers.get_all(ORIGIN) {
            let Ok(text) = value.to_str() else { return false };
            let Ok(origin) = parse_origin(text) else { return false };
            if own_origin.as_ref() != Some(&origin) && !self.origins.contains(&origin) {
                return false;
            }
        }
        true
    }

    pub(super) fn has_token(&self, headers: &HeaderMap) -> bool {
        let Some(credentials) = header_text(headers, AUTHORIZATION) else { return false };
        let Some((scheme, token)) = credentials.split_once(' ') else { return false };
        // Hashes are compared, so that the time it takes tells nothing about the token.
        let is_ours = ContentHash::of(token.trim().as_bytes()) == ContentHash::of(self.token.as_bytes());
        scheme.eq_ignore_ascii_case("bearer") && is_ours
    }
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Brings an origin into the form in which browsers send it: in lower case, and without a default port.
pub(crate) fn parse_origin(typed: &str) -> Result<String, String> {
    normalized_origin(typed)
        .ok_or_else(|| "give a scheme, a host and perhaps a port, as in http://localhost:6274".into())
}

fn normalized_origin(typed: &str) -> Option<String> {
    let uri: Uri = typed.trim().to_lowercase().parse().ok()?;
    let scheme = uri.scheme_str()?;
    let host = uri.host()?;
    // An origin has no path and no query. Origins are compared exactly, so one such as `http://*.test` would match
    // none.
    if uri.path() != "/" || uri.query().is_some() || host.contains('*') {
        return None;
    }
    match (scheme, uri.port_u16()) {
        (_, None) | ("http", Some(80)) | ("https", Some(443)) => Some(format!("{scheme}://{host}")),
        (_, Some(port)) => Some(format!("{scheme}://{host}:{port}")),
    }
}

/// The token that is saved in `file`. It is made on first use and then kept, so that clients' configurations last.
pub(crate) fn saved_token(file: &Path) -> Result<String> {
    // Two servers that start at once must not each make one.
    let _lock = durable::wait_for_lock(&file.with_extension("lock"))?;
    let saved = std::fs::read_to_string(file).unwrap_or_default();
    if !saved.trim().is_empty() {
        return Ok(saved.trim().to_owned());
    }
    let token = durable::random_name(32).map_err(|error| durable::unwritable(file, &error))?;
    durable::replace(file, token.as_bytes()).map_err(|error| durable::unwritable(file, &error))?;
    Ok(token)
}
