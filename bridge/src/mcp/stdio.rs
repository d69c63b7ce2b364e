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
    tokio::select! {
        result = session => result,
        _ = async { (hung_up.cancelled().await, tokio::time::sleep(GRACE_AFTER_HANG_UP).await) } => Ok(()),
    }
}

/// rmcp waits for calls under way before it reports the end of its input, and keeps a line of any length.
struct WatchedInput {
    input: tokio::io::Stdin,
    hung_up: CancellationToken,
    line_bytes: usize,
}

impl AsyncRead for WatchedInput {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let (start, room) = (buffer.filled().len(), buffer.remaining());
        loop {
            let result = std::task::ready!(Pin::new(&mut self.input).poll_read(cx, buffer));
            let read = &buffer.filled()[start..];
            if room > 0 && read.is_empty() {
                self.hung_up.cancel();
            }
            let has_line_end = read.contains(&b'\n');
            let is_dropped = self.line_bytes > MAX_MESSAGE_BYTES && !has_line_end && !read.is_empty();
            self.line_bytes = match has_line_end {
                true => read.iter().rev().take_while(|&&byte| byte != b'\n').count(),
                false => self.line_bytes + read.len(),
            };
            if !is_dropped {
                return Poll::Ready(result);
            }
            buffer.set_filled(start);
        }
    }
}
