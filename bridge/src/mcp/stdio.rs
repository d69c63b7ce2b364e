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

use super::handler::Handler;
use crate::workspace::Client;

/// How long calls that are under way may go on after the client has closed our input.
const GRACE_AFTER_HANG_UP: Duration = Duration::from_millis(900);

/// Serves `client` until it hangs up.
pub(crate) async fn serve_stdio(client: Arc<Client>) -> io::Result<()> {
    let hung_up = CancellationToken::new();
    let input = WatchedInput { input: tokio::io::stdin(), hung_up: hung_up.clone() };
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

/// rmcp waits for calls under way before it reports the end of its input.
struct WatchedInput {
    input: tokio::io::Stdin,
    hung_up: CancellationToken,
}

impl AsyncRead for WatchedInput {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = std::task::ready!(Pin::new(&mut self.input).poll_read(cx, buffer));
        if room > 0 && buffer.remaining() == room {
            self.hung_up.cancel();
        }
        Poll::Ready(result)
    }
}
