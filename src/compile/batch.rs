//! Running many jobs: cache first, then precompiled headers, then the longest jobs first on all slots.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::engine::{Engine, Event, Failure};
use super::job::{Built, Job};
use super::links;
use super::mentions::Family;
use super::steps::Steps;
use crate::error::Result;
use crate::sys::{fs, lock, map_in_parallel, on_workers};

/// Runs the jobs and hands each result to `finish`, on the thread that got it. The first error ends all jobs.
pub(super) fn run<T: Send>(
    engine: &Engine<'_>,
    jobs: &[Job<'_>],
    finish: impl Fn(usize, Result<Built, Failure>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let runner = engine.runner;
    let results = Mutex::new(BTreeMap::new());
    let keep = |index: usize, result: Result<T>| match result {
        Ok(result) => drop(lock(&results).insert(index, result)),
        Err(error) => drop(runner.abort(error)),
    };

    let numbered: Vec<_> = jobs.iter().enumerate().collect();
    let look_up = |&(index, job): &(usize, &Job<'_>)| match engine.cached(job) {
        Ok(built) => {
            keep(index, finish(index, Ok(built)));
            None
        }
        Err(why) => Some((index, why)),
    };
    let pending: BTreeMap<_, _> = map_in_parallel(runner.workers(), &numbered, look_up).into_iter().flatten().collect();
    runner.check_alive()?;
    (engine.observer)(Event::Queued { cached: jobs.len() - pending.len(), jobs: pending.len() });

    let precompiled = links::prepare(engine, jobs, &pending.keys().copied().collect())?;
    let steps = Steps::for_recipes(engine, pending.keys().map(|index| &jobs[*index]))?;
    let queue = Mutex::new(Queue::new(engine, jobs, pending.keys().copied()));
    let is_slow =
        |index: &&usize| jobs[**index].recipe.toolchain.hip.is_some() && engine.history(&jobs[**index]).is_none();
    let unread = Mutex::new(pending.keys().next().filter(|_| pending.len() < runner.workers()).filter(is_slow));
    let workers = runner.workers().min(pending.len() + usize::from(lock(&unread).is_some()));
    on_workers(workers, || {
        while runner.check_alive().is_ok() {
            let next = lock(&queue).next();
            let Some((lane, index)) = next else {
                let unread = lock(&unread).take();
                return unread.map_or((), |index| read_ahead(engine, &jobs[*index]));
            };
            let (job, started) = (&jobs[index], Instant::now());
            let (source, target) = (job.shown_source(), job.shown_target());
            (engine.observer)(Event::Started { source: &source, target: &target, why: &pending[&index] });
            let outcome =
                engine.compile(job, precompiled.get(&index).and_then(links::Choice::get), steps.get(&job.recipe.id));
            lock(&queue).lanes[lane].took = Some(started.elapsed());
            keep(index, outcome.and_then(|outcome| finish(index, outcome)));
            (engine.observer)(Event::Finished);
        }
    });
    runner.check_alive()?;
    Ok(std::mem::take(&mut *lock(&results)).into_values().collect())
}

/// With a slot to spare, hashes and searches a job's headers while it compiles, which would otherwise follow it.
fn read_ahead(engine: &Engine<'_>, job: &Job<'_>) {
    let args = ["-E".into(), "-w".into(), fs::text(&job.source.path)];
    // Whatever fails here fails again where it counts.
    if let (Ok(Ok(product)), Some(family)) = (engine.produce(&job.recipe, &args, None), Family::of(job)) {
        let _ = family.mentions(engine, &product.inputs.files);
    }
}

/// The jobs that wait. Those of one source take about equally long, so the first tells how long the others will.
struct Queue {
    lanes: Vec<Lane>,
}

/// The waiting jobs of one source.
struct Lane {
    /// The next is the last.
    jobs: Vec<usize>,
    size: usize,
    started: Option<Instant>,
    took: Option<Duration>,
}

impl Queue {
    fn new(engine: &Engine<'_>, jobs: &[Job<'_>], pending: impl DoubleEndedIterator<Item = usize>) -> Self {
        let mut lanes = BTreeMap::<&Path, Lane>::new();
        for index in pending.rev() {
            let job = &jobs[index];
            let lane = lanes.entry(&job.source.path).or_insert_with(|| Lane {
                jobs: Vec::new(),
                size: engine.tracker.files.at(&job.source.path).size(),
                started: None,
                took: engine.history(job).map(|(_, took)| took),
            });
            lane.jobs.push(index);
        }
        Self { lanes: lanes.into_values().collect() }
    }

    /// The lane and the job that should start next: an untried source, largest first, or else the slowest.
    fn next(&mut self) -> Option<(usize, usize)> {
        let now = Instant::now();
        let expected = |lane: &Lane| lane.took.or(lane.started.map(|at| now - at)).unwrap_or(Duration::MAX);
        let waiting = self.lanes.iter_mut().enumerate().filter(|(_, lane)| !lane.jobs.is_empty());
        let (number, lane) = waiting.max_by_key(|(_, lane)| (expected(lane), lane.size))?;
        lane.started.get_or_insert(now);
        Some((number, lane.jobs.pop()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untried_sources_go_first_and_then_the_slowest() {
        let lane = |jobs: &[usize], size, took: Option<u64>| Lane {
            jobs: jobs.to_vec(),
            size,
            started: None,
            took: took.map(Duration::from_secs),
        };
        let mut queue =
            Queue { lanes: vec![lane(&[1, 0], 9, Some(60)), lane(&[3, 2], 1, None), lane(&[5, 4], 2, None)] };
        assert_eq!([queue.next(), queue.next()], [Some((2, 4)), Some((1, 2))]);
        (queue.lanes[1].took, queue.lanes[2].took) = (Some(Duration::from_secs(90)), Some(Duration::from_secs(1)));
        assert_eq!(std::iter::from_fn(|| queue.next()).map(|next| next.1).collect::<Vec<_>>(), [3, 0, 1, 5]);
    }
}
