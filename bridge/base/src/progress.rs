//! This module tells the client that a call is still being worked on.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Sends the client a line about what its call is waiting for.
pub type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// Waits for `work`, and meanwhile tells the client of `activity` every few seconds.
pub async fn reporting<T>(progress: &Progress, work: impl Future<Output = T>, activity: impl Fn() -> String) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match timeout(PROGRESS_INTERVAL, &mut work).await {
            Ok(result) => return result,
            Err(_) => progress(activity()),
        }
    }
}
