//! Telling the client that a call is still being worked on.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Tells the client that a call is still being worked on.
pub type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// Tells the client of `activity` for as long as `work` goes on.
pub async fn reporting<T>(progress: &Progress, work: impl Future<Output = T>, activity: impl Fn() -> String) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match timeout(PROGRESS_INTERVAL, &mut work).await {
            Ok(result) => return result,
            Err(_) => progress(activity()),
        }
    }
}
