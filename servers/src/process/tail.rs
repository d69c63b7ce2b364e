use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::task::JoinHandle;

const KEPT_LINES: usize = 40;
const MAX_LINE_BYTES: u64 = 1000;

/// The last lines that a process wrote, in bounded memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tail(Arc<Mutex<VecDeque<String>>>);

impl Tail {
    /// Reads `stream` to its end, so that its writer never blocks.
    pub(crate) fn follow(&self, stream: impl AsyncRead + Send + Unpin + 'static) -> JoinHandle<()> {
        let tail = self.clone();
        tokio::spawn(async move {
            let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
            while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.is_ok_and(|read| read > 0) {
                tail.push(String::from_utf8_lossy(&line).trim_end());
                line.clear();
            }
        })
    }

    pub(crate) fn last(&self, count: usize) -> Vec<String> {
        let lines = self.0.lock();
        lines.iter().skip(lines.len().saturating_sub(count)).cloned().collect()
    }

    fn push(&self, line: &str) {
        // A stack trace would push out the message above it.
        if line.is_empty() || line.starts_with(char::is_whitespace) && line.trim_start().starts_with("at ") {
            return;
        }
        tracing::trace!("child: {line}");
        let mut lines = self.0.lock();
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(line.to_owned());
    }
}
