//! How many processes may run at once: a fixed number, or what Cargo's jobserver grants.
//!
//! Under a jobserver, the first process runs in the slot that this process itself was given. Each
//! further one needs a token from the jobserver.

use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::env::Env;
use super::parallel::lock;

/// The job slots of one build.
pub(crate) struct JobSlots {
    limit: usize,
    pool: Arc<SlotPool>,
    /// The thread that waits for the tokens that we request, if there is a jobserver.
    jobserver: Option<jobserver::HelperThread>,
}

/// What the threads that want a slot share with the thread that receives tokens.
#[derive(Default)]
struct SlotPool {
    usage: Mutex<SlotUsage>,
    /// Signalled when a slot is given back or the jobserver answers.
    changed: Condvar,
}

/// Who has a slot, who wants one, and the tokens that we hold for them.
#[derive(Default)]
struct SlotUsage {
    /// The number of slots that are taken.
    running: usize,
    /// The number of threads that wait for a slot.
    waiting: usize,
    /// The number of tokens that were requested and are not yet granted.
    requested: usize,
    /// Dropping a token gives it back to the jobserver.
    tokens: Vec<jobserver::Acquired>,
    /// Once the jobserver has failed, only the fixed limit applies.
    jobserver_failed: bool,
}

/// The right to run one process, which is given back when this value is dropped.
pub(super) struct JobSlot<'a> {
    pool: &'a SlotPool,
}

impl JobSlots {
    /// At most `limit` slots. Without a limit there are as many as Cargo allows, or else one for
    /// each core.
    pub(crate) fn new(limit: Option<usize>, env: &Env) -> Self {
        let limit = limit.unwrap_or_else(|| default_limit(env));
        let pool = Arc::new(SlotPool::default());
        let mut jobserver = None;
        if let Some(client) = inherited_jobserver(env) {
            let pool = Arc::clone(&pool);
            jobserver = client
                .into_helper_thread(move |token| pool.receive_token(token))
                .ok();
        }
        Self {
            limit: limit.max(1),
            pool,
            jobserver,
        }
    }

    /// The most processes that ever run at once.
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Waits for a slot. The first is this process's own and needs no token, so `-j1` cannot hang.
    pub(super) fn acquire(&self) -> JobSlot<'_> {
        let pool = &*self.pool;
        let mut usage = lock(&pool.usage);
        usage.waiting += 1;
        loop {
            if usage.running < self.limit {
                let Some(jobserver) = &self.jobserver else {
                    break;
                };
                if !usage.needs_another_token() {
                    break;
                }
                if usage.requested < usage.waiting {
                    usage.requested += 1;
                    jobserver.request_token();
                }
            }
            usage = pool
                .changed
                .wait(usage)
                .unwrap_or_else(PoisonError::into_inner);
        }
        usage.waiting -= 1;
        usage.running += 1;
        JobSlot { pool }
    }
}

impl SlotPool {
    /// Takes the jobserver's answer to one request, and wakes the waiting threads.
    fn receive_token(&self, token: io::Result<jobserver::Acquired>) {
        let mut usage = lock(&self.usage);
        usage.requested -= 1;
        match token {
            Ok(token) => usage.tokens.push(token),
            Err(_) => usage.jobserver_failed = true,
        }
        usage.return_spare_tokens();
        self.changed.notify_all();
    }
}

impl SlotUsage {
    /// Whether one more process can start only after the jobserver has granted another token.
    fn needs_another_token(&self) -> bool {
        !self.jobserver_failed && self.running > self.tokens.len()
    }

    /// Gives the jobserver the tokens back that no running or waiting process needs.
    fn return_spare_tokens(&mut self) {
        let needed = (self.running + self.waiting).saturating_sub(1);
        self.tokens.truncate(needed);
    }
}

impl Drop for JobSlot<'_> {
    fn drop(&mut self) {
        let mut usage = lock(&self.pool.usage);
        usage.running -= 1;
        usage.return_spare_tokens();
        self.pool.changed.notify_all();
    }
}

/// The number of jobs that Cargo allows, or else the number of cores.
fn default_limit(env: &Env) -> usize {
    if let Some(jobs) = env.unwatched("NUM_JOBS")
        && let Ok(jobs) = jobs.parse()
    {
        return jobs;
    }
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The jobserver that Cargo or make has passed to this process, if any.
#[expect(unsafe_code)]
fn inherited_jobserver(env: &Env) -> Option<jobserver::Client> {
    if !env.is_process() {
        return None;
    }
    // SAFETY: the variables are this process's own, so the descriptors that they name were
    // inherited for this purpose. The call checks that they are pipes and works on duplicates of
    // them.
    let inherited = unsafe { jobserver::Client::from_env_ext(true) };
    inherited.client.ok()
}
