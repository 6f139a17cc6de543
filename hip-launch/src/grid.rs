//! How many threads a launch has, and where it runs.

use std::ffi::c_void;
use std::ptr::null_mut;

/// The blocks and threads of a launch, with its stream and its dynamic shared memory.
///
/// A grid without any block launches nothing, so an empty input needs no case of its own. A size
/// that no GPU takes is an error of the launch.
///
/// ```
/// use hip_launch::Grid;
///
/// let values = [0.0_f32; 1000];
/// let one_thread_each = Grid::linear(values.len(), 256);
/// let tiles = Grid::new([8, 8, 1], [16, 16, 1]).shared_bytes(1024);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Grid {
    /// Absent if a count was negative or too large.
    extent: Option<Extent>,
    pub(crate) shared_bytes: u32,
    pub(crate) stream: *mut c_void,
}

/// The blocks of a grid and the threads of a block, along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) blocks: [u32; 3],
    pub(crate) threads: [u32; 3],
}

impl Grid {
    /// This many blocks of this many threads, along x, y and z.
    #[inline]
    pub fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self::of_extent(Some(Extent { blocks, threads }))
    }

    /// The fewest blocks of `block` threads that have at least `count` threads, all along x. Both
    /// may be integers of any type.
    pub fn linear(count: impl TryInto<u32>, block: impl TryInto<u32>) -> Self {
        let (Ok(count), Ok(block)) = (count.try_into(), block.try_into()) else {
            return Self::of_extent(None);
        };
        // A block without threads is refused by the launch.
        let blocks = count.div_ceil(block.max(1));
        Self::new([blocks, 1, 1], [block, 1, 1])
    }

    #[inline]
    fn of_extent(extent: Option<Extent>) -> Self {
        Self {
            extent,
            shared_bytes: 0,
            stream: null_mut(),
        }
    }

    /// Launches on a `hipStream_t` of any binding, and so on that stream's device. Without this, the
    /// launch is on the default stream of the thread's current device.
    pub fn stream<T>(self, stream: *mut T) -> Self {
        Self {
            stream: stream.cast(),
            ..self
        }
    }

    /// Gives each block this many bytes for its `extern __shared__` array.
    #[inline]
    pub fn shared_bytes(self, bytes: u32) -> Self {
        Self {
            shared_bytes: bytes,
            ..self
        }
    }

    /// The extent, if it suits a kernel whose blocks can have `max_threads`. The error is a part of a
    /// sentence.
    #[inline]
    pub(crate) fn checked_extent(&self, max_threads: u32) -> Result<Extent, String> {
        let Some(extent) = self.extent else {
            return Err("a count of its grid is negative, or 2^32 or more".into());
        };
        let [x, y, z] = extent.threads.map(u128::from);
        let in_block = x * y * z;
        if in_block == 0 {
            return Err("its block has no thread".into());
        }
        if in_block > u128::from(max_threads) {
            return Err(format!(
                "its block has {in_block} threads, and the kernel takes at most {max_threads} on \
                 this GPU; use a smaller block, or a larger `__launch_bounds__`"
            ));
        }
        for (blocks, threads) in extent.blocks.into_iter().zip(extent.threads) {
            if blocks.checked_mul(threads).is_none() {
                return Err(format!(
                    "{blocks} blocks of {threads} threads are 2^32 or more along one axis; \
                     spread them over several"
                ));
            }
        }
        Ok(extent)
    }
}

#[cfg(test)]
mod tests {
    use super::Grid;

    #[test]
    fn a_linear_grid_has_the_fewest_blocks_that_cover_its_count() {
        for (count, blocks) in [(0_usize, 0), (1, 1), (256, 1), (257, 2)] {
            let extent = Grid::linear(count, 256).checked_extent(256).unwrap();
            assert_eq!(
                (extent.blocks, extent.threads),
                ([blocks, 1, 1], [256, 1, 1])
            );
        }
    }

    #[test]
    fn no_size_panics_or_wraps_around() {
        for (grid, cause) in [
            (Grid::linear(-1, 64), "negative"),
            (Grid::linear(1_u64 << 32, 64), "2^32"),
            (Grid::linear(u32::MAX, 64), "along one axis"),
            (Grid::linear(10, 0), "no thread"),
            (Grid::new([1; 3], [16, 16, 2]), "512 threads"),
            (Grid::new([1; 3], [u32::MAX; 3]), "at most 256"),
        ] {
            let message = grid.checked_extent(256).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
