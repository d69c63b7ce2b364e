//! Implements the traits through which async-lsp's loop writes its output and hands us the server's messages.

use std::future::{Ready, ready};
use std::io;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll};

use async_lsp::{AnyEvent, AnyNotification, AnyRequest, LspService, ResponseError, ServerSocket};
use serde_json::Value;
use tokio::sync::mpsc;
use tower_service::Service;

/// Deals with the messages that a server sends unasked.
pub(crate) trait Handler: Send + 'static {
    fn notification(&mut self, method: &str, params: &Value);

    /// Returns the result to reply with.
    fn request(&mut self, method: &str, params: &Value) -> Value;
}

/// Presents a [`Handler`] as the service that async-lsp calls.
pub(super) struct Router<H> {
    handler: H,
    /// The loop panics if every socket is dropped while it runs.
    _socket: ServerSocket,
}

impl<H> Router<H> {
    pub(super) fn new(handler: H, socket: ServerSocket) -> Self {
        Self { handler, _socket: socket }
    }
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

/// A writer that never blocks, because it puts what it is given into an unbounded queue.
pub(super) struct QueueWriter(pub(super) mpsc::UnboundedSender<Vec<u8>>);

impl futures::AsyncWrite for QueueWriter {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        match self.0.send(bytes.to_vec()) {
            Ok(()) => Poll::Ready(Ok(bytes.len())),
            Err(_) => Poll::Ready(Err(io::ErrorKind::BrokenPipe.into())),
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
