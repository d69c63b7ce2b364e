//! The protocol on standard input and output.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;

use super::MAX_MESSAGE_BYTES;
use super::handler::Handler;
use crate::client::Client;

/// How long calls that are under way may go on after the client has closed our input.
const GRACE_AFTER_HANG_UP: Duration = Duration::from_millis(900);

/// Serves `client` until it hangs up.
pub(crate) async fn serve_stdio(client: Arc<Client>) -> io::Result<()> {
    let hung_up = CancellationToken::new();
    let input = WatchedInput { input: tokio::io::stdin(), hung_up: hung_up.clone(), line_bytes: 0 };
    let session = async {
        match Handler::new(client).serve((input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    let grace_is_over = async {
        hung_up.cancelled().await;
        tokio::time::sleep(GRACE_AFTER_HANG_UP).await;
    };
    tokio::select! {
        result = session => result,
        () = grace_is_over => Ok(()),
    }
}

/// Standard input, with two things that rmcp does not do. It tells at once when the input ends, where rmcp would
/// first wait for the calls under way. And it cuts a line that is too long, where rmcp would keep all of it.
struct WatchedInput {
    input: tokio::io::Stdin,
    hung_up: CancellationToken,
    /// How much has been read since the last line end.
    line_bytes: usize,
}

impl AsyncRead for WatchedInput {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        let had_room = buffer.remaining() > 0;
        loop {
            let result = std::task::ready!(Pin::new(&mut self.input).poll_read(cx, buffer));
            let chunk = &buffer.filled()[start..];
            if chunk.is_empty() {
                // Reading nothing into a buffer that has room means that the input has ended.
                if had_room {
                    self.hung_up.cancel();
                }
                return Poll::Ready(result);
            }
            if let Some(line_end) = chunk.iter().rposition(|&byte| byte == b'\n') {
                self.line_bytes = chunk.len() - line_end - 1;
                return Poll::Ready(result);
            }

            let is_too_long = self.line_bytes > MAX_MESSAGE_BYTES;
            self.line_bytes += chunk.len();
            if !is_too_long {
                return Poll::Ready(result);
            }
            // Throw the chunk away and read on. What rmcp gets of the line is then no valid message.
            buffer.set_filled(start);
        }
    }
}
