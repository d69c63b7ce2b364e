//! The protocol as Streamable HTTP, on loopback only.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{HeaderMap, Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::access::Access;
use super::handler::Handler;
use crate::client::{Client, Profile};

const PATH: &str = "/mcp";
/// A session is forgotten after this long without a request. It is long because agents wait for their users.
const SESSION_IDLE: Duration = Duration::from_secs(12 * 3600);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;
type Service = StreamableHttpService<Handler, LocalSessionManager>;

pub(crate) struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    access: Arc<Access>,
}

impl HttpServer {
    pub(crate) async fn bind(port: u16, token: String, origins: Vec<String>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: listener.local_addr()?, listener, access: Access { token, origins }.into() })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}{PATH}", self.address)
    }

    /// Each session is a client made from `profile`. Requests without one share `client`.
    pub(crate) async fn run(self, profile: Profile, client: Arc<Client>) {
        let handler = Handler::new(client).with_sessions(profile);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(super::MAX_MESSAGE_BYTES);
        let service = Service::new(move || Ok(handler.clone()), sessions.into(), config);

        loop {
            let Ok((stream, _)) = self.listener.accept().await else {
                // The cause, such as a lack of file descriptors, may pass.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            // Without it, each answer's last piece would wait for an acknowledgement.
            let _ = stream.set_nodelay(true);
            let service = service.clone();
            let access = self.access.clone();
            let answer = hyper::service::service_fn(move |request| respond(service.clone(), access.clone(), request));
            let mut connections = hyper::server::conn::http1::Builder::new();
            // Only with a timer does hyper close a connection that does not send its headers in time.
            tokio::spawn(connections.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), answer));
        }
    }
}

/// Passes a request on to the protocol if it may use the server.
async fn respond(service: Service, access: Arc<Access>, request: Request<Incoming>) -> Result<Response, Infallible> {
    let headers = request.headers();
    if !Access::allows_host(headers) {
        return Ok(plain(StatusCode::FORBIDDEN, "the Host must be localhost or 127.0.0.1"));
    }
    if !access.allows_origin(headers) {
        return Ok(plain(StatusCode::FORBIDDEN, "that Origin is not allowed; --allowed-origin names those that are"));
    }

    let origin = headers.get(header::ORIGIN).cloned();
    let mut response = if request.method() == Method::OPTIONS && origin.is_some() {
        preflight_response(headers)
    } else if !access.has_token(headers) {
        let mut response = plain(StatusCode::UNAUTHORIZED, "send the token as `Authorization: Bearer TOKEN`");
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        response
    } else if matches!(request.uri().path().trim_end_matches('/'), PATH | "") {
        // The bare address, with no path, is served as `/mcp` is.
        service.handle(request).await
    } else {
        plain(StatusCode::NOT_FOUND, "the server is at /mcp")
    };

    // Without these, a browser keeps the response and the session's id from the page.
    if let Some(origin) = origin {
        response.headers_mut().extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("Mcp-Session-Id")),
            (header::VARY, HeaderValue::from_static("Origin")),
        ]);
    }
    Ok(response)
}

/// Answers the CORS request that a browser makes before it will send the token.
fn preflight_response(request_headers: &HeaderMap) -> Response {
    let mut response = plain(StatusCode::NO_CONTENT, "");
    let headers = response.headers_mut();
    if let Some(wanted) = request_headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
    }
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE"));
    response
}

fn plain(status: StatusCode, text: &'static str) -> Response {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}
