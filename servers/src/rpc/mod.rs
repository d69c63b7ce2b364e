//! JSON-RPC with a child process, on async-lsp.
//!
//! async-lsp's loop ends on any junk, allocates whatever `Content-Length` says, and stops reading
//! while a write blocks. So our own tasks stand between it and the pipes: it reads only messages
//! that we have checked, and writes to a queue that never blocks.

mod framing;

use std::future::{Ready, ready};
use std::io;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use async_lsp::{AnyEvent, AnyNotification, AnyRequest, ErrorCode, LspService, MainLoop, ResponseError, ServerSocket};
use futures::TryStreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tower_service::Service;

use crate::ServerError;

/// How long a server has to show any sign of life after a request timed out.
const HANG_GRACE: Duration = Duration::from_secs(1);
const QUEUED_MESSAGES: usize = 16;
const SHUTDOWN: &str = "shutdown";

/// What to do with the messages that a server sends unasked.
pub(crate) trait Handler: Send + 'static {
    fn notification(&mut self, method: &str, params: &Value);
    fn request(&mut self, method: &str, params: &Value) -> Value;
}

#[derive(Clone)]
pub(crate) struct Connection(Arc<Shared>);

struct Shared {
    /// async-lsp numbers requests from 0 in the order sent and keeps the numbers to itself, so
    /// they are counted here, under the same lock as the sending.
    socket: Mutex<(ServerSocket, i32)>,
    inbound: mpsc::Sender<Vec<u8>>,
    received: AtomicU64,
    /// When a request was first given up on, if no reply of any kind has come since.
    ignoring_since: Mutex<Option<Instant>>,
    awaited: AtomicUsize,
    /// From `shutdown` on, a server owes us no true answer.
    shutting_down: CancellationToken,
    closed: CancellationToken,
    cause: Mutex<Option<String>>,
}

impl Connection {
    pub(crate) fn new(
        from_server: impl AsyncRead + Send + Unpin + 'static,
        to_server: impl AsyncWrite + Send + Unpin + 'static,
        handler: impl Handler,
    ) -> Self {
        let (main_loop, socket) = MainLoop::new_client(|socket| Router { handler, _socket: socket });
        let (inbound, mut checked) = mpsc::channel(QUEUED_MESSAGES);
        let (outbound, queued) = mpsc::unbounded_channel();
        let connection = Self(Arc::new(Shared {
            socket: Mutex::new((socket, 0)),
            inbound,
            received: AtomicU64::new(0),
            ignoring_since: Mutex::default(),
            awaited: AtomicUsize::new(0),
            shutting_down: CancellationToken::new(),
            closed: CancellationToken::new(),
            cause: Mutex::default(),
        }));
        let input =
            futures::stream::poll_fn(move |cx| checked.poll_recv(cx).map(|frame| frame.map(Ok))).into_async_read();
        connection.spawn(async move { main_loop.run(input, Outbox(outbound)).await.map_err(io::Error::other) });
        connection.spawn(connection.clone().read_all(from_server));
        connection.spawn(write_all(queued, to_server));
        connection
    }

    pub(crate) fn notify(&self, method: &str, params: Value) {
        tracing::trace!("--> {method} {params}");
        if let Ok(notification) = serde_json::from_value(json!({ "method": method, "params": params })) {
            // Fails only once the connection has closed, which the next request reports.
            let _ = LspService::notify(&mut self.0.socket.lock().0, notification);
        }
    }

    /// Sends a request now. If the future is dropped or `limit` passes, the request is cancelled.
    /// A server is taken to hang, and is dropped, if it is silent from then until `limit` is over,
    /// or if it sends no reply through two such requests, one after the other.
    pub(crate) fn request(
        &self,
        method: &str,
        params: Value,
        limit: Duration,
    ) -> impl Future<Output = Result<Value, ServerError>> + use<> {
        tracing::trace!("--> {method} {params}");
        let (sender, receiver) = oneshot::channel();
        let request = serde_json::from_value::<AnyRequest>(json!({ "id": 0, "method": method, "params": params }));
        if let Some(request) = request.ok().filter(|_| !self.0.shutting_down.is_cancelled()) {
            self.0.awaited.fetch_add(1, Ordering::Relaxed);
            let (socket, sent) = &mut *self.0.socket.lock();
            let pending = Pending { connection: self.clone(), id: *sent, method: method.to_owned(), limit };
            *sent += 1;
            tokio::spawn(pending.see_through(socket.call(request), sender));
        }
        async { receiver.await.unwrap_or(Err(ServerError::Stopped)) }
    }

    /// Sends `shutdown`. Every other request, under way or to come, ends as [`ServerError::Stopped`].
    pub(crate) async fn shut_down(&self, limit: Duration) -> Result<Value, ServerError> {
        let reply = self.request(SHUTDOWN, Value::Null, limit);
        self.0.shutting_down.cancel();
        reply.await
    }

    /// Whether anyone is waiting for a reply.
    pub(crate) fn is_busy(&self) -> bool {
        self.0.awaited.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn close(&self, cause: impl Into<String>) {
        self.0.cause.lock().get_or_insert_with(|| cause.into());
        self.0.closed.cancel();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.0.closed.is_cancelled()
    }

    /// Waits for the end, and says what brought it.
    pub(crate) async fn closed(&self) -> String {
        self.0.closed.cancelled().await;
        self.0.cause.lock().clone().unwrap_or_default()
    }

    /// The end of any of the connection's tasks ends them all.
    fn spawn(&self, task: impl Future<Output = io::Result<()>> + Send + 'static) {
        let connection = self.clone();
        tokio::spawn(async move {
            let mut task = Box::pin(task);
            if let Some(result) = connection.0.closed.run_until_cancelled(&mut task).await {
                connection.close(result.map_or_else(|error| error.to_string(), |()| "it closed its output".into()));
            }
        });
    }

    async fn read_all(self, from_server: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut from_server = BufReader::new(from_server);
        while let Some(body) = framing::read_frame(&mut from_server).await? {
            self.0.received.fetch_add(1, Ordering::Relaxed);
            // A large message is held in as few copies at once as can be.
            let (message, length) = (framing::well_formed(&body), body.len());
            drop(body);
            match message {
                Some(message) => {
                    if message.get("method").is_none() {
                        *self.0.ignoring_since.lock() = None;
                    }
                    self.deliver(message).await;
                }
                None => tracing::debug!("dropped a malformed message of {length} bytes"),
            }
        }
        // Its last words, such as why it could not load, are still on their way to the handler.
        let _ = self.0.inbound.reserve_many(QUEUED_MESSAGES).await;
        Ok(())
    }

    async fn deliver(&self, message: Value) {
        tracing::trace!("<-- {message}");
        let frame = framing::frame(&message);
        drop(message);
        // Fails only once the connection has closed.
        let _ = self.0.inbound.send(frame).await;
    }
}

struct Pending {
    connection: Connection,
    id: i32,
    method: String,
    limit: Duration,
}

impl Pending {
    async fn see_through(
        self,
        reply: impl Future<Output = Result<Value, ResponseError>>,
        mut caller: oneshot::Sender<Result<Value, ServerError>>,
    ) {
        let (sent_at, connection) = (Instant::now(), &self.connection);
        let deadline = sent_at + self.limit;
        let mut reply = std::pin::pin!(reply);
        let timed_out = ServerError::TimedOut { method: self.method.clone(), after: self.limit };
        let outcome = tokio::select! {
            biased;
            () = connection.0.shutting_down.cancelled(), if self.method != SHUTDOWN => Some(Err(ServerError::Stopped)),
            result = timeout_at(deadline, &mut reply) => result.ok().map(|it| it.map_err(|error| self.explain(error))),
            () = caller.closed() => None,
        };
        connection.0.awaited.fetch_sub(1, Ordering::Relaxed);
        if let Some(outcome) = outcome {
            return drop(caller.send(outcome));
        }
        let ignoring_since = *connection.0.ignoring_since.lock().get_or_insert_with(Instant::now);
        drop(caller.send(Err(timed_out.clone())));
        let received = connection.0.received.load(Ordering::Relaxed);
        connection.notify("$/cancelRequest", json!({ "id": self.id }));
        if timeout(deadline.saturating_duration_since(Instant::now()) + HANG_GRACE, reply).await.is_ok() {
            return;
        }
        let is_silent = connection.0.received.load(Ordering::Relaxed) == received;
        let has_replied = *connection.0.ignoring_since.lock() != Some(ignoring_since);
        if is_silent || !has_replied && sent_at > ignoring_since {
            connection.close(format!("it {timed_out}"));
        } else {
            // async-lsp keeps its entry for a request until a reply comes.
            connection.deliver(json!({ "jsonrpc": "2.0", "id": self.id, "result": null })).await;
        }
    }

    fn explain(&self, error: ResponseError) -> ServerError {
        if self.connection.is_closed() {
            ServerError::Stopped
        } else if error.code == ErrorCode::METHOD_NOT_FOUND {
            ServerError::Unsupported(self.method.clone())
        } else {
            let message = error.message.lines().next().unwrap_or_default().chars().take(300).collect();
            ServerError::Rejected { method: self.method.clone(), code: error.code.0, message }
        }
    }
}

async fn write_all(
    mut queued: mpsc::UnboundedReceiver<Vec<u8>>,
    mut to_server: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(bytes) = queued.recv().await {
        if to_server.write_all(&bytes).await.is_err() {
            // A server that has exited may still have output to read; its end closes the connection.
            tokio::time::sleep(HANG_GRACE).await;
            return Err(io::Error::other("it closed its input"));
        }
    }
    Ok(())
}

struct Outbox(mpsc::UnboundedSender<Vec<u8>>);

impl futures::AsyncWrite for Outbox {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

struct Router<H> {
    handler: H,
    /// The loop panics if every socket is dropped while it runs.
    _socket: ServerSocket,
}

impl<H: Handler> Service<AnyRequest> for Router<H> {
    type Response = Value;
    type Error = ResponseError;
    type Future = Ready<Result<Value, ResponseError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ResponseError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: AnyRequest) -> Self::Future {
        ready(Ok(self.handler.request(&request.method, &request.params)))
    }
}

impl<H: Handler> LspService for Router<H> {
    fn notify(&mut self, notification: AnyNotification) -> ControlFlow<async_lsp::Result<()>> {
        self.handler.notification(&notification.method, &notification.params);
        ControlFlow::Continue(())
    }

    fn emit(&mut self, _: AnyEvent) -> ControlFlow<async_lsp::Result<()>> {
        ControlFlow::Continue(())
    }
}
