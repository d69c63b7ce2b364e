//! What a server has said, kept until a file changes or the server loads again.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use symbridge_cache::files::Revision;
use symbridge_servers::Session;

/// By the server's name.
#[derive(Default)]
pub struct PerSession<T>(Mutex<HashMap<String, Entry<T>>>);

struct Entry<T> {
    session: Weak<Session>,
    state: (Revision, u64),
    known: Arc<T>,
}

impl<T: Default> PerSession<T> {
    pub fn for_session(&self, session: &Arc<Session>) -> Arc<T> {
        let (mut all, state) = (self.0.lock(), (session.revision(), session.loads_begun()));
        let is_current = |it: &&Entry<T>| it.state == state && it.session.as_ptr() == Arc::as_ptr(session);
        let known = all.get(session.name()).filter(is_current).map(|it| it.known.clone()).unwrap_or_default();
        all.insert(session.name().to_owned(), Entry { session: Arc::downgrade(session), state, known: known.clone() });
        known
    }
}
