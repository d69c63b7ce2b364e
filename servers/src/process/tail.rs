//! Keeps the last lines that a process wrote, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::task::JoinHandle;

const KEPT_LINES: usize = 40;
/// A longer line is split into several.
const MAX_LINE_BYTES: u64 = 1000;

/// The last lines of one or more streams. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tail(Arc<Mutex<VecDeque<String>>>);

impl Tail {
    /// Starts a task that reads `stream` to its end, so that its writer never blocks.
    pub(crate) fn follow(&self, stream: impl AsyncRead + Send + Unpin + 'static) -> JoinHandle<()> {
        let tail = self.clone();
        tokio::spawn(async move {
            let mut stream = BufReader::new(stream);
            let mut line = Vec::new();
            while let Ok(1..) = (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
                tail.push(String::from_utf8_lossy(&line).trim_end());
                line.clear();
            }
        })
    }

    /// The lines that are kept, oldest first.
    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }

    fn push(&self, line: &str) {
        // A stack trace would push out the message above it.
        let is_stack_frame = line.starts_with(char::is_whitespace) && line.trim_start().starts_with("at ");
        if line.is_empty() || is_stack_frame {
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
