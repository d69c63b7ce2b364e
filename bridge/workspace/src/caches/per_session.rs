//! This cache keeps what a language server has said, until a file changes or the server loads again.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use symbridge_cache::files::Revision;
use symbridge_servers::Session;

/// Holds one `T` for each running language server.
#[derive(Default)]
pub struct PerSession<T> {
    by_server_name: Mutex<HashMap<String, Entry<T>>>,
}

/// A value, with the state of the server and of the files for which it holds.
struct Entry<T> {
    session: Weak<Session>,
    revision: Revision,
    /// How many times the server had begun to load. Its answers can change with each load, though no file has.
    loads_begun: u64,
    value: Arc<T>,
}

impl<T: Default> PerSession<T> {
    /// Returns the value of `session`. It is an empty one if the server's earlier answers may be out of date.
    pub fn for_session(&self, session: &Arc<Session>) -> Arc<T> {
        let mut entries = self.by_server_name.lock();
        let revision = session.revision();
        let loads_begun = session.loads_begun();
        if let Some(entry) = entries.get(session.name())
            && entry.session.as_ptr() == Arc::as_ptr(session)
            && entry.revision == revision
            && entry.loads_begun == loads_begun
        {
            return entry.value.clone();
        }

        let value = Arc::<T>::default();
        let entry = Entry { session: Arc::downgrade(session), revision, loads_begun, value: value.clone() };
        entries.insert(session.name().to_owned(), entry);
        value
    }
}
