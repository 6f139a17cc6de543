//! The order in which waiting jobs start: the longest first, so that no slot is left with a long
//! one at the end.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

/// The jobs that wait. Those of one source take about equally long, so the first tells how long the
/// others will.
pub(super) struct Queue<'a, Id> {
    sources: BTreeMap<&'a Path, WaitingSource<Id>>,
}

impl<Id> Default for Queue<'_, Id> {
    fn default() -> Self {
        Self {
            sources: BTreeMap::new(),
        }
    }
}

/// The waiting jobs of one source.
struct WaitingSource<Id> {
    jobs: Vec<Id>,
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
    /// Adds a job of a source that has `size` bytes.
    pub(super) fn add(
        &mut self,
        job: Id,
        source: &'a Path,
        size: usize,
        last_duration: Option<Duration>,
    ) {
        let new = WaitingSource {
            jobs: Vec::new(),
            size,
            first_start: None,
            duration: last_duration,
        };
        self.sources.entry(source).or_insert(new).jobs.push(job);
    }

    /// The job that should start next: one of an untried source, the largest first, or else one of
    /// the slowest.
    pub(super) fn next(&mut self) -> Option<Id> {
        let now = Instant::now();
        let waiting = self
            .sources
            .values_mut()
            .filter(|source| !source.jobs.is_empty());
        let source = waiting.max_by_key(|source| (source.expected_duration(now), source.size))?;
        source.first_start.get_or_insert(now);
        Some(source.jobs.remove(0))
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
        let mut queue = Queue::default();
        for job in [0, 1] {
            queue.add(job, known, 9, Some(Duration::from_secs(60)));
            queue.add(job + 2, small, 1, None);
            queue.add(job + 4, large, 2, None);
        }
        assert_eq!([queue.next(), queue.next()], [Some(4), Some(2)]);
        queue.record(small, Duration::from_secs(90));
        queue.record(large, Duration::from_secs(1));
        assert_eq!(
            std::iter::from_fn(|| queue.next()).collect::<Vec<_>>(),
            [3, 0, 1, 5]
        );
    }
}
