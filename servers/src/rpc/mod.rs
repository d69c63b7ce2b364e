//! Speaks JSON-RPC with a child process, on top of async-lsp.
//!
//! async-lsp's loop ends on any junk, allocates whatever `Content-Length` says, and stops reading
//! while a write blocks. So our own tasks stand between it and the pipes: it reads only messages
//! that we have checked, and writes to a queue that never blocks.
//!
//! ```text
//! server's stdout -> read_all -> bounded queue -> async-lsp's loop -> unbounded queue -> write_all -> server's stdin
//! ```
//!
//! When any of these three tasks ends, the connection closes and the others end too. Each request has a further task
//! of its own, which outlives the caller, so that it can cancel the request and notice a server that hangs.

mod adapters;
mod framing;

pub(crate) use adapters::Handler;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use async_lsp::{AnyRequest, ErrorCode, LspService, MainLoop, ResponseError, ServerSocket};
use futures::TryStreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tower_service::Service;

use crate::error::ServerError;
use adapters::{QueueWriter, Router};

/// How long a server has to show any sign of life after a request timed out.
const HANG_GRACE: Duration = Duration::from_secs(1);
const QUEUED_MESSAGES: usize = 16;
const MAX_ERROR_CHARS: usize = 300;
const SHUTDOWN: &str = "shutdown";

/// The connection to one server process. Clones share it.
#[derive(Clone)]
pub(crate) struct Connection(Arc<Shared>);

struct Shared {
    outgoing: Mutex<Outgoing>,
    /// Takes checked messages to async-lsp's loop.
    inbound: mpsc::Sender<Vec<u8>>,
    /// The number of frames that the server has sent, well formed or not.
    frames_received: AtomicU64,
    /// When a request was first given up on, if no reply of any kind has come since.
    unanswered_since: Mutex<Option<Instant>>,
    /// The number of requests whose callers are still waiting.
    requests_awaited: AtomicUsize,
    /// Cancelled once `shutdown` has been sent. From then on, the server's other answers cannot be trusted.
    shutting_down: CancellationToken,
    closed: CancellationToken,
    /// The first reason that was given for closing.
    close_cause: Mutex<Option<String>>,
}

struct Outgoing {
    socket: ServerSocket,
    /// async-lsp numbers requests from 0 in the order sent and keeps the numbers to itself, so they are counted here,
    /// under the same lock as the sending.
    next_id: i32,
}

impl Connection {
    /// Starts the connection's tasks on a server's pipes.
    pub(crate) fn new(
        from_server: impl AsyncRead + Send + Unpin + 'static,
        to_server: impl AsyncWrite + Send + Unpin + 'static,
        handler: impl Handler,
    ) -> Self {
        let (main_loop, socket) = MainLoop::new_client(|socket| Router::new(handler, socket));
        let (inbound, mut checked_frames) = mpsc::channel(QUEUED_MESSAGES);
        let (outbound, queued_bytes) = mpsc::unbounded_channel();
        let connection = Self(Arc::new(Shared {
            outgoing: Mutex::new(Outgoing { socket, next_id: 0 }),
            inbound,
            frames_received: AtomicU64::new(0),
            unanswered_since: Mutex::default(),
            requests_awaited: AtomicUsize::new(0),
            shutting_down: CancellationToken::new(),
            closed: CancellationToken::new(),
            close_cause: Mutex::default(),
        }));

        let frames = futures::stream::poll_fn(move |cx| checked_frames.poll_recv(cx).map(|frame| frame.map(Ok)));
        let input = frames.into_async_read();
        connection.spawn(async move { main_loop.run(input, QueueWriter(outbound)).await.map_err(io::Error::other) });
        connection.spawn(connection.clone().read_all(from_server));
        connection.spawn(write_all(queued_bytes, to_server));
        connection
    }

    /// Sends a notification, without blocking.
    pub(crate) fn notify(&self, method: &str, params: Value) {
        tracing::trace!("--> {method} {params}");
        if let Ok(notification) = serde_json::from_value(json!({ "method": method, "params": params })) {
            // This fails only once the connection has closed, which the next request reports.
            let _ = LspService::notify(&mut self.0.outgoing.lock().socket, notification);
        }
    }

    /// Sends a request now, not when the future is first polled. If the future is dropped or `limit` passes, the
    /// request is cancelled.
    ///
    /// After that, the server is taken to hang and the connection is closed in two cases:
    ///
    /// - The server sends nothing at all between the cancellation and [`HANG_GRACE`] after the end of `limit`.
    /// - An earlier request was given up on before this one was sent, and the server has replied to nothing since.
    pub(crate) fn request(
        &self,
        method: &str,
        params: Value,
        limit: Duration,
    ) -> impl Future<Output = Result<Value, ServerError>> + use<> {
        tracing::trace!("--> {method} {params}");
        let (caller, outcome) = oneshot::channel();
        // async-lsp replaces the id with its own.
        let request = serde_json::from_value::<AnyRequest>(json!({ "id": 0, "method": method, "params": params }));
        if let Ok(request) = request
            && !self.0.shutting_down.is_cancelled()
        {
            self.0.requests_awaited.fetch_add(1, Ordering::Relaxed);
            let mut outgoing = self.0.outgoing.lock();
            let id = outgoing.next_id;
            outgoing.next_id += 1;
            let pending = PendingRequest { connection: self.clone(), id, method: method.to_owned(), limit };
            tokio::spawn(pending.await_reply(outgoing.socket.call(request), caller));
        }
        // If nothing was sent, `caller` is dropped unused.
        async { outcome.await.unwrap_or(Err(ServerError::Stopped)) }
    }

    /// Sends `shutdown`. Every other request, under way or to come, ends as [`ServerError::Stopped`].
    pub(crate) async fn shut_down(&self, limit: Duration) -> Result<Value, ServerError> {
        let reply = self.request(SHUTDOWN, Value::Null, limit);
        self.0.shutting_down.cancel();
        reply.await
    }

    /// Whether anyone is waiting for a reply.
    pub(crate) fn is_busy(&self) -> bool {
        self.0.requests_awaited.load(Ordering::Relaxed) > 0
    }

    /// Ends the connection's tasks. Only the first `cause` is kept.
    pub(crate) fn close(&self, cause: impl Into<String>) {
        self.0.close_cause.lock().get_or_insert_with(|| cause.into());
        self.0.closed.cancel();
    }

    /// Waits until the connection has closed, and returns the cause.
    pub(crate) async fn closed(&self) -> String {
        self.0.closed.cancelled().await;
        self.0.close_cause.lock().clone().unwrap_or_default()
    }

    /// Runs `task` until the connection closes, and closes the connection if `task` ends first.
    fn spawn(&self, task: impl Future<Output = io::Result<()>> + Send + 'static) {
        let connection = self.clone();
        tokio::spawn(async move {
            let mut task = Box::pin(task);
            match connection.0.closed.run_until_cancelled(&mut task).await {
                Some(Ok(())) => connection.close("it closed its output"),
                Some(Err(error)) => connection.close(error.to_string()),
                None => {}
            }
        });
    }

    /// Passes each well-formed message of the server on to async-lsp's loop.
    async fn read_all(self, from_server: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut from_server = BufReader::new(from_server);
        while let Some(body) = framing::read_frame(&mut from_server).await? {
            self.0.frames_received.fetch_add(1, Ordering::Relaxed);
            let Some(message) = framing::well_formed(&body) else {
                tracing::debug!("dropped a malformed message of {} bytes", body.len());
                continue;
            };
            // A large message is held in as few copies at once as can be.
            drop(body);

            let is_reply = message.get("method").is_none();
            if is_reply {
                *self.0.unanswered_since.lock() = None;
            }
            self.deliver(message).await;
        }

        // The server's last messages, such as why it could not load, may still be on their way to the handler.
        // Reserving the whole queue waits until it is empty.
        let _ = self.0.inbound.reserve_many(QUEUED_MESSAGES).await;
        Ok(())
    }

    /// Hands `message` to async-lsp's loop as the server's.
    async fn deliver(&self, message: Value) {
        tracing::trace!("<-- {message}");
        let frame = framing::frame(&message);
        drop(message);
        // This fails only once the connection has closed.
        let _ = self.0.inbound.send(frame).await;
    }
}

/// Writes what async-lsp's loop has queued to the server.
async fn write_all(
    mut queued: mpsc::UnboundedReceiver<Vec<u8>>,
    mut to_server: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(bytes) = queued.recv().await {
        if to_server.write_all(&bytes).await.is_err() {
            // A server that has exited may still have output to read, whose end closes the connection.
            tokio::time::sleep(HANG_GRACE).await;
            return Err(io::Error::other("it closed its input"));
        }
    }
    Ok(())
}

/// A request that has been sent and not answered yet.
struct PendingRequest {
    connection: Connection,
    id: i32,
    method: String,
    limit: Duration,
}

impl PendingRequest {
    /// Passes the reply on to `caller`. If the time runs out or the caller goes away first, cancels the request, and
    /// then watches whether the server hangs.
    async fn await_reply(
        self,
        reply: impl Future<Output = Result<Value, ResponseError>>,
        mut caller: oneshot::Sender<Result<Value, ServerError>>,
    ) {
        let shared = &self.connection.0;
        let sent_at = Instant::now();
        let deadline = sent_at + self.limit;
        let mut reply = std::pin::pin!(reply);

        // This is `None` if the request is given up on, because the time ran out or the caller went away.
        let outcome = tokio::select! {
            biased;
            () = shared.shutting_down.cancelled(), if self.method != SHUTDOWN => Some(Err(ServerError::Stopped)),
            in_time = timeout_at(deadline, &mut reply) => match in_time {
                Ok(result) => Some(result.map_err(|error| self.explain(error))),
                Err(_) => None,
            },
            () = caller.closed() => None,
        };
        shared.requests_awaited.fetch_sub(1, Ordering::Relaxed);
        if let Some(outcome) = outcome {
            let _ = caller.send(outcome);
            return;
        }

        let unanswered_since = *shared.unanswered_since.lock().get_or_insert_with(Instant::now);
        let _ = caller.send(Err(self.timed_out()));
        let frames_before = shared.frames_received.load(Ordering::Relaxed);
        self.connection.notify("$/cancelRequest", json!({ "id": self.id }));

        // The server gets all of the request's limit to reply in, even if the caller went away early.
        let time_left = deadline.saturating_duration_since(Instant::now());
        if timeout(time_left + HANG_GRACE, reply).await.is_ok() {
            return;
        }

        let is_silent = shared.frames_received.load(Ordering::Relaxed) == frames_before;
        // Any reply clears `unanswered_since`, so the same value means that none has come.
        let has_replied_to_any = *shared.unanswered_since.lock() != Some(unanswered_since);
        let is_second_in_a_row = !has_replied_to_any && sent_at > unanswered_since;
        if is_silent || is_second_in_a_row {
            self.connection.close(format!("it {}", self.timed_out()));
        } else {
            // async-lsp keeps its entry for a request until a reply comes, so we make one up.
            self.connection.deliver(json!({ "jsonrpc": "2.0", "id": self.id, "result": null })).await;
        }
    }

    fn timed_out(&self) -> ServerError {
        ServerError::TimedOut { method: self.method.clone(), after: self.limit }
    }

    /// Turns an error reply into a [`ServerError`]. Once the connection has closed, any error means that it stopped.
    fn explain(&self, error: ResponseError) -> ServerError {
        // When async-lsp's loop ends, it makes up an internal error for each open request, which is not the server's answer.
        if self.connection.0.closed.is_cancelled() {
            return ServerError::Stopped;
        }
        if error.code == ErrorCode::METHOD_NOT_FOUND {
            return ServerError::Unsupported(self.method.clone());
        }
        let first_line = error.message.lines().next().unwrap_or_default();
        let message = first_line.chars().take(MAX_ERROR_CHARS).collect();
        ServerError::Rejected { method: self.method.clone(), code: error.code.0, message }
    }
}
