//! What a program writes into a pipe, with the time at which each piece came.

use std::io::{PipeReader, Read};
use std::time::{Duration, Instant};

/// The most bytes that are read. The pipe is then closed, which makes the program fail.
const MAX_BYTES: usize = 256 << 20;

/// All that came through a pipe.
#[derive(Default)]
pub(crate) struct Transcript {
    pub(crate) bytes: Vec<u8>,
    /// After each read, the number of bytes so far and the time since the start.
    arrivals: Vec<(usize, Duration)>,
}

impl Transcript {
    /// Reads to the end of the pipe, or to the first error.
    pub(super) fn read(mut pipe: PipeReader) -> Self {
        let started = Instant::now();
        let mut transcript = Self::default();
        let mut buffer = vec![0; 1 << 16];
        while transcript.bytes.len() < MAX_BYTES
            && let Ok(length @ 1..) = pipe.read(&mut buffer)
        {
            transcript.bytes.extend_from_slice(&buffer[..length]);
            let arrival = (transcript.bytes.len(), started.elapsed());
            transcript.arrivals.push(arrival);
        }
        transcript
    }

    /// How long it took for the first `length` bytes to come.
    pub(crate) fn time_of(&self, length: usize) -> Duration {
        let index = self.arrivals.partition_point(|(total, _)| *total < length);
        let arrival = self.arrivals.get(index);
        arrival.map_or(Duration::ZERO, |(_, time)| *time)
    }
}
