//! The order in which waiting jobs start. The longest go first, so that no slot is left with long
//! work at the end.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

/// The jobs that wait. Those of one source take about equally long, so the first tells how long the
/// others will.
pub(super) struct Queue<'a, Id> {
    sources: BTreeMap<&'a Path, WaitingSource<Id>>,
}

/// The waiting jobs of one source.
struct WaitingSource<Id> {
    jobs: VecDeque<Id>,
    /// The length of the file, which is the only hint at first.
    size: usize,
    first_start: Option<Instant>,
    /// How long its latest job took, in this build or an earlier one.
    duration: Option<Duration>,
}

impl<Id> WaitingSource<Id> {
    /// How long its next job will take. While the first is still running, that is at least its time
    /// so far.
    fn expected_duration(&self, now: Instant) -> Duration {
        match (self.duration, self.first_start) {
            (Some(duration), _) => duration,
            (None, Some(start)) => now - start,
            // A source that has never run may be the longest of all.
            (None, None) => Duration::MAX,
        }
    }
}

impl<'a, Id> Queue<'a, Id> {
    pub(super) fn new() -> Self {
        Self {
            sources: BTreeMap::new(),
        }
    }

    /// Adds a job of a source that has `size` bytes.
    pub(super) fn add(
        &mut self,
        job: Id,
        source: &'a Path,
        size: usize,
        last_duration: Option<Duration>,
    ) {
        let waiting = self.sources.entry(source).or_insert(WaitingSource {
            jobs: VecDeque::new(),
            size,
            first_start: None,
            duration: last_duration,
        });
        waiting.jobs.push_back(job);
    }

    /// The next job: the first of a source, or else any other. Of those, it is one of the slowest,
    /// and then of the largest source.
    ///
    /// What the first job of a source shows also decides the route of its others.
    pub(super) fn next(&mut self) -> Option<Id> {
        let now = Instant::now();
        let source = self
            .sources
            .values_mut()
            .filter(|source| !source.jobs.is_empty())
            .max_by_key(|source| {
                let is_untried = source.first_start.is_none();
                (is_untried, source.expected_duration(now), source.size)
            })?;
        source.first_start.get_or_insert(now);
        source.jobs.pop_front()
    }

    /// Notes how long a job of this source took.
    pub(super) fn record(&mut self, source: &Path, duration: Duration) {
        if let Some(source) = self.sources.get_mut(source) {
            source.duration = Some(duration);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untried_sources_go_first_and_then_the_slowest() {
        let [known, small, large] = ["known", "small", "large"].map(Path::new);
        let mut queue = Queue::new();
        for job in [0, 1] {
            queue.add(job, known, 9, Some(Duration::from_secs(60)));
            queue.add(job + 2, small, 1, None);
            queue.add(job + 4, large, 2, None);
        }
        assert_eq!([queue.next(), queue.next()], [Some(4), Some(2)]);
        queue.record(small, Duration::from_secs(90));
        queue.record(large, Duration::from_secs(1));
        let rest: Vec<_> = std::iter::from_fn(|| queue.next()).collect();
        assert_eq!(rest, [0, 3, 1, 5]);
    }
}
