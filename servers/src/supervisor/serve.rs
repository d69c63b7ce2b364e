//! Takes a started server through loading, and then watches for a reason to end its run.
//!
//! An error here is a sentence that says why the run has failed.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};

use crate::error::ServerError;
use crate::load::{LoadState, Reload};
use crate::session::Session;

/// Loads the server, and returns when it has fallen idle or has failed.
///
/// `had_loaded` is set as soon as the first load is over. It is a parameter because the caller needs it even when it
/// drops this future.
pub(super) async fn serve(session: &Session, had_loaded: &mut bool) -> Result<(), String> {
    let mut load = session.load.subscribe();
    tokio::select! {
        result = load_and_wait_until_idle(session, had_loaded) => result,
        failed = load.wait_for(|load| load.failure.is_some()) => match failed {
            Ok(load) => Err(load.failure.clone().unwrap_or_default()),
            Err(_) => Ok(()),
        },
    }
}

async fn load_and_wait_until_idle(session: &Session, had_loaded: &mut bool) -> Result<(), String> {
    let limit = session.launch.limits.load;
    match timeout(limit, first_load(session)).await {
        Ok(Ok(())) => *had_loaded = true,
        Ok(Err(error)) => return Err(explain(session, error).await),
        Err(_) => return Err(format!("it did not finish loading within {} s", limit.as_secs())),
    }

    if let Some(loader) = &session.loader
        && let Err(error) = loader.load_rest(session.link()).await
    {
        return Err(explain(session, error).await);
    }

    tokio::select! {
        () = until_idle(session) => Ok(()),
        limit = until_reload_stalls(session) => {
            Err(format!("it did not finish loading again within {} s", limit.as_secs()))
        }
    }
}

async fn first_load(session: &Session) -> Result<(), ServerError> {
    session.initialize().await?;
    session.loaded().await?;
    Ok(())
}

/// Words an `error` during loading as the reason why the run has failed.
async fn explain(session: &Session, error: ServerError) -> String {
    match error {
        // The connection knows the cause.
        ServerError::Stopped => session.connection.closed().await,
        error => format!("it {error}"),
    }
}

/// Completes once the server has not been used for the idle limit.
async fn until_idle(session: &Session) {
    // The idle time counts from the end of loading, or a long load would use it up.
    session.touch();
    loop {
        let idle_at = session.activity().last_used + session.launch.limits.idle;
        if idle_at <= Instant::now() {
            return;
        }
        sleep_until(idle_at).await;
        // A long request or load counts as use.
        if session.connection.is_busy() || !session.load.borrow().is_done() {
            session.touch();
        }
    }
}

/// Completes when a load after the first does not end in time. Returns the limit that it broke.
async fn until_reload_stalls(session: &Session) -> Duration {
    let limits = session.launch.limits;
    let mut load = session.load.subscribe();
    loop {
        // The session holds the sender, so waiting cannot fail.
        let we_set_it_off =
            load.wait_for(|load| !load.is_done()).await.is_ok_and(|load| load.reload == Reload::Awaited);
        // A reload that we set off covers only the changed projects, and gets the shorter time of one request.
        let limit = if we_set_it_off { limits.request } else { limits.load };
        let loads_begun = load.borrow().loads_begun;

        // One reload can end and the next begin before this task looks, so that `is_done` is never seen. We set off a
        // reload only after the last one has ended, so a higher count of loads also shows that it has.
        let has_ended = |load: &LoadState| load.is_done() || (we_set_it_off && load.loads_begun != loads_begun);
        if timeout(limit, load.wait_for(has_ended)).await.is_err() {
            return limit;
        }
    }
}
