//! Counts the callers that wait for a server's lock, so that whoever holds it for long can give way.

use tokio::sync::watch;

/// The callers that wait for one server.
#[derive(Default)]
pub(super) struct Queue(watch::Sender<Counts>);

/// The kind of lease that a caller waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wants {
    Shared,
    Exclusive,
}

#[derive(Default)]
struct Counts {
    all: usize,
    exclusive: usize,
}

/// One caller's place in a queue. Dropping it takes the caller out, also when its call is cancelled.
struct Place<'a> {
    queue: &'a Queue,
    wants: Wants,
}

impl Queue {
    /// Awaits `locking`, and counts the caller meanwhile.
    pub(super) async fn wait<T>(&self, wants: Wants, locking: impl Future<Output = T>) -> T {
        self.0.send_modify(|counts| {
            counts.all += 1;
            counts.exclusive += usize::from(wants == Wants::Exclusive);
        });
        let _place = Place { queue: self, wants };
        locking.await
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.borrow().all == 0
    }

    /// Returns as soon as some caller waits for an exclusive lease.
    pub(super) async fn exclusive_wanted(&self) {
        // The sender is ours, so this cannot fail.
        let _ = self.0.subscribe().wait_for(|counts| counts.exclusive > 0).await;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.queue.0.send_modify(|counts| {
            counts.all -= 1;
            counts.exclusive -= usize::from(self.wants == Wants::Exclusive);
        });
    }
}
