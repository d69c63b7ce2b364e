//! Who may use the HTTP server. Any web page, and any other user, can reach a loopback port.

use std::path::Path;

use hyper::header::{AUTHORIZATION, HOST, ORIGIN};
use hyper::{HeaderMap, Uri};
use symbridge_base::durable;
use symbridge_base::error::Result;
use symbridge_cache::text::ContentHash;

pub(super) struct Access {
    pub(super) token: String,
    pub(super) origins: Vec<String>,
}

impl Access {
    /// A page on a name that has been rebound to this machine still sends that name.
    pub(super) fn allows_host(headers: &HeaderMap) -> bool {
        let host = headers.get(HOST).and_then(|it| it.to_str().ok()?.parse::<hyper::http::uri::Authority>().ok());
        host.is_some_and(|it| ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| it.host().eq_ignore_ascii_case(own)))
    }

    /// Only browsers send one. Our own is no other page's, once the host has been checked.
    pub(super) fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let own = headers.get(HOST).and_then(|host| parse_origin(&format!("http://{}", host.to_str().ok()?)).ok());
        let is_listed = |origin: &str| {
            parse_origin(origin).is_ok_and(|it| own.iter().chain(&self.origins).any(|known| *known == it))
        };
        headers.get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_listed))
    }

    pub(super) fn has_token(&self, headers: &HeaderMap) -> bool {
        let credentials = headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        // The time that comparing hashes takes tells nothing about the token.
        let is_ours = |token: &str| ContentHash::of(token.trim().as_bytes()) == ContentHash::of(self.token.as_bytes());
        credentials.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && is_ours(token))
    }
}

/// In the form in which browsers send it.
pub(crate) fn parse_origin(typed: &str) -> Result<String, String> {
    let uri = typed.trim().to_lowercase().parse::<Uri>().ok().filter(|it| it.path() == "/" && it.query().is_none());
    let origin = |uri: Uri| {
        let (scheme, host) = (uri.scheme_str()?, uri.host().filter(|host| !host.contains('*'))?);
        let port = uri.port_u16().filter(|port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        Some(format!("{scheme}://{host}{}", port.map(|it| format!(":{it}")).unwrap_or_default()))
    };
    uri.and_then(origin).ok_or_else(|| "give a scheme, a host and perhaps a port, as in http://localhost:6274".into())
}

/// Made once, so that clients' configurations last.
pub(crate) fn kept_token(file: &Path) -> Result<String> {
    let _lock = durable::wait_for_lock(&file.with_extension("lock"))?;
    if let Some(token) = std::fs::read_to_string(file).ok().filter(|it| !it.trim().is_empty()) {
        return Ok(token.trim().to_owned());
    }
    let made = durable::random_name(32).and_then(|token| durable::replace(file, token.as_bytes()).map(|()| token));
    made.map_err(|error| durable::unwritable(file, &error))
}
