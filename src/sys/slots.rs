//! How many processes may run at once: a fixed number, or what Cargo's jobserver grants.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::{Env, lock};

/// The job slots of one build.
pub(crate) struct JobSlots {
    limit: usize,
    shared: Arc<(Mutex<State>, Condvar)>,
    jobserver: Option<jobserver::HelperThread>,
}

#[derive(Default)]
struct State {
    running: usize,
    waiting: usize,
    /// Tokens asked for and not yet granted.
    requested: usize,
    tokens: Vec<jobserver::Acquired>,
    jobserver_failed: bool,
}

/// The right to run one process, given back when dropped.
pub(super) struct Slot<'a>(&'a JobSlots);

impl JobSlots {
    /// At most `limit` slots; without one, as many as Cargo allows, or else one for each core.
    pub(crate) fn new(limit: Option<usize>, env: &Env) -> Self {
        let cargo_jobs = env.unwatched("NUM_JOBS").and_then(|jobs| jobs.parse().ok());
        let limit = limit
            .or(cargo_jobs)
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let shared = Arc::new((Mutex::new(State::default()), Condvar::new()));
        let receiver = Arc::clone(&shared);
        let jobserver = inherited_jobserver(env).and_then(|client| {
            let on_token = move |token| {
                let mut state = lock(&receiver.0);
                state.requested -= 1;
                match token {
                    Ok(token) => state.tokens.push(token),
                    Err(_) => state.jobserver_failed = true,
                }
                state.return_spare_tokens();
                receiver.1.notify_all();
            };
            client.into_helper_thread(on_token).ok()
        });
        Self {
            limit: limit.max(1),
            shared,
            jobserver,
        }
    }

    /// The most processes that ever run at once.
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Waits for a slot. The first is this process's own and needs no token, so `-j1` cannot hang.
    pub(super) fn acquire(&self) -> Slot<'_> {
        let mut state = lock(&self.shared.0);
        state.waiting += 1;
        loop {
            let jobserver = self.jobserver.as_ref().filter(|_| !state.jobserver_failed);
            if state.running < self.limit {
                match jobserver {
                    Some(jobserver) if state.running > state.tokens.len() => {
                        if state.requested < state.waiting {
                            state.requested += 1;
                            jobserver.request_token();
                        }
                    }
                    _ => break,
                }
            }
            state = self
                .shared
                .1
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
        }
        state.waiting -= 1;
        state.running += 1;
        Slot(self)
    }
}

impl State {
    fn return_spare_tokens(&mut self) {
        self.tokens
            .truncate((self.running + self.waiting).saturating_sub(1));
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.shared.0);
        state.running -= 1;
        state.return_spare_tokens();
        self.0.shared.1.notify_all();
    }
}

#[expect(unsafe_code)]
fn inherited_jobserver(env: &Env) -> Option<jobserver::Client> {
    // SAFETY: the variables are this process's own, so the descriptors that they name were
    // inherited for this purpose. The call checks that they are pipes and works on duplicates of
    // them.
    env.is_process()
        .then(|| unsafe { jobserver::Client::from_env_ext(true) }.client.ok())
        .flatten()
}
