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
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::access::Access;
use super::handler::Handler;
use crate::client::{Client, Profile};

const PATH: &str = "/mcp";
/// An agent can sit through its user's lunch.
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
        let (handler, mut sessions) = (Handler::new(client).with_sessions(profile), LocalSessionManager::default());
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(super::MAX_MESSAGE_BYTES);
        let service = Service::new(move || Ok(handler.clone()), sessions.into(), config);
        loop {
            let Ok((stream, _)) = self.listener.accept().await else {
                // Such as a lack of descriptors, which may pass.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            // Without it, each answer's last piece would wait for an acknowledgement.
            let _ = stream.set_nodelay(true);
            let (service, access) = (service.clone(), self.access.clone());
            let answer = hyper::service::service_fn(move |request| respond(service.clone(), access.clone(), request));
            let mut connections = hyper::server::conn::http1::Builder::new();
            tokio::spawn(connections.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), answer));
        }
    }
}

async fn respond(service: Service, access: Arc<Access>, request: Request<Incoming>) -> Result<Response, Infallible> {
    let headers = request.headers().clone();
    if !Access::allows_host(&headers) {
        return Ok(plain(StatusCode::FORBIDDEN, "the Host must be localhost or 127.0.0.1"));
    } else if !access.allows_origin(&headers) {
        return Ok(plain(StatusCode::FORBIDDEN, "that Origin is not allowed; --allowed-origin names those that are"));
    }
    let mut response = if request.method() == Method::OPTIONS && headers.contains_key(header::ORIGIN) {
        // A browser asks this before it will send the token.
        let mut response = plain(StatusCode::NO_CONTENT, "");
        let wanted = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        response.headers_mut().extend(wanted.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names)));
        response
            .headers_mut()
            .insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE"));
        response
    } else if !access.has_token(&headers) {
        let mut response = plain(StatusCode::UNAUTHORIZED, "send the token as `Authorization: Bearer TOKEN`");
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        response
    } else if matches!(request.uri().path().trim_end_matches('/'), PATH | "") {
        service.handle(request).await
    } else {
        plain(StatusCode::NOT_FOUND, "the server is at /mcp")
    };
    if let Some(origin) = headers.get(header::ORIGIN) {
        response.headers_mut().extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone()),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("Mcp-Session-Id")),
            (header::VARY, HeaderValue::from_static("Origin")),
        ]);
    }
    Ok(response)
}

fn plain(status: StatusCode, text: &'static str) -> Response {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}
