//! Answers to the requests that `ROCr` makes of `/dev/kfd`.
//!
//! The numbers, and the offsets of the fields, are those of Linux's `linux/kfd_ioctl.h`.

use std::collections::BTreeMap;

use super::queue::{Queue, clock};
use super::topology::{FIRST_GPU_ID, GPU_MEMORY};
use crate::Result;
use crate::gpu::Gpu;
use crate::interpreter::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::memory::Memory;

const GET_VERSION: u64 = 0x01;
const CREATE_QUEUE: u64 = 0x02;
const DESTROY_QUEUE: u64 = 0x03;
const GET_CLOCK_COUNTERS: u64 = 0x05;
const CREATE_EVENT: u64 = 0x08;
const GET_PROCESS_APERTURES_NEW: u64 = 0x14;
const ALLOC_MEMORY_OF_GPU: u64 = 0x16;
const MAP_MEMORY_TO_GPU: u64 = 0x18;
const UNMAP_MEMORY_FROM_GPU: u64 = 0x19;
const SET_XNACK_MODE: u64 = 0x21;
const AVAILABLE_MEMORY: u64 = 0x23;

const QUEUE_TYPE_AQL: u32 = 2;
const ALLOC_FLAG_USER_POINTER: u32 = 1 << 2;
const PAGE_SIZE: u64 = 4096;

// These are offsets in the file that stands for the GPU's memory.
const EVENT_PAGE: u64 = PAGE_SIZE;
const DOORBELLS: u64 = 1 << 20;
const FIRST_ALLOCATION: u64 = 1 << 30;

/// What the driver remembers of a program.
pub(super) struct DriverState {
    gpus: Vec<Gpu>,
    /// The live queues, by their IDs.
    pub(super) queues: BTreeMap<u32, Queue>,
    queues_created: u32,
    events_created: u32,
    next_allocation: u64,
    /// This is a setting of the process, and so the same for all its GPUs.
    xnack: bool,
}

impl DriverState {
    pub(super) fn new(gpus: Vec<Gpu>) -> Self {
        Self {
            xnack: gpus.iter().any(|gpu| gpu.xnack),
            gpus,
            queues: BTreeMap::new(),
            queues_created: 0,
            events_created: 0,
            next_allocation: FIRST_ALLOCATION,
        }
    }

    /// Serves a request whose struct is at `args`. One that is not known succeeds and does nothing.
    pub(super) fn ioctl(&mut self, number: u64, args: u64, memory: &Memory) -> Result {
        match number {
            GET_VERSION => {
                let (major, minor) = (1, 14);
                memory.write_u32(args, major)?;
                memory.write_u32(args + 4, minor)
            }
            CREATE_QUEUE => self.create_queue(args, memory),
            DESTROY_QUEUE => {
                self.queues.remove(&memory.read_u32(args)?);
                Ok(())
            }
            GET_CLOCK_COUNTERS => {
                let (now, ticks_per_second) = (clock()?, 1_000_000_000);
                write_words(memory, args, &[now, now, now, ticks_per_second])
            }
            CREATE_EVENT => self.create_event(args, memory),
            GET_PROCESS_APERTURES_NEW => self.describe_apertures(args, memory),
            ALLOC_MEMORY_OF_GPU => self.allocate(args, memory),
            MAP_MEMORY_TO_GPU | UNMAP_MEMORY_FROM_GPU => {
                let (n_devices, n_success) = (args + 16, args + 20);
                memory.write_u32(n_success, memory.read_u32(n_devices)?)
            }
            SET_XNACK_MODE => {
                // A negative mode only asks for the current one.
                let mode = memory.read_u32(args)?.cast_signed();
                if mode >= 0 {
                    self.xnack = mode != 0;
                }
                memory.write_u32(args, self.xnack.into())
            }
            AVAILABLE_MEMORY => memory.write_u64(args, GPU_MEMORY),
            _ => Ok(()),
        }
    }

    fn create_queue(&mut self, args: u64, memory: &Memory) -> Result {
        let (ring_base_address, read_pointer_address) = (args, args + 16);
        let (doorbell_offset, ring_size, gpu_id) = (args + 24, args + 32, args + 36);
        let (queue_type, queue_id) = (args + 40, args + 52);
        if memory.read_u32(queue_type)? != QUEUE_TYPE_AQL {
            return Err("only AQL queues are modelled".into());
        }
        let gpu_index = memory.read_u32(gpu_id)? - FIRST_GPU_ID;
        let queue = Queue {
            gpu: self.gpus[gpu_index as usize].clone(),
            ring: memory.read_u64(ring_base_address)?,
            ring_size: memory.read_u32(ring_size)?.into(),
            read_index: memory.read_u64(read_pointer_address)?,
        };
        let id = self.queues_created;
        self.queues_created += 1;
        self.queues.insert(id, queue);
        memory.write_u64(doorbell_offset, DOORBELLS + u64::from(id) * 8)?;
        memory.write_u32(queue_id, id)
    }

    fn create_event(&mut self, args: u64, memory: &Memory) -> Result {
        let event_page_offset = args;
        let (trigger_data, event_id, slot_index) = (args + 8, args + 24, args + 28);
        self.events_created += 1;
        for field in [trigger_data, event_id, slot_index] {
            // No event is ever signalled, so two may share a slot.
            memory.write_u32(field, self.events_created % 4096)?;
        }
        memory.write_u64(event_page_offset, EVENT_PAGE)
    }

    /// Says which addresses mean LDS, scratch and global memory on each GPU.
    fn describe_apertures(&self, args: u64, memory: &Memory) -> Result {
        let (array, num_of_nodes) = (memory.read_u64(args)?, args + 8);
        memory.write_u32(num_of_nodes, self.gpus.len().try_into()?)?;
        if array == 0 {
            return Ok(());
        }
        let mut words = Vec::new();
        for index in 0..self.gpus.len() as u64 {
            words.extend([LDS_APERTURE, LDS_APERTURE + u64::from(u32::MAX)]);
            words.extend([SCRATCH_APERTURE, SCRATCH_APERTURE + u64::from(u32::MAX)]);
            words.extend([1 << 24, (1 << 47) - 1]);
            words.push(u64::from(FIRST_GPU_ID) + index);
        }
        write_words(memory, array, &words)
    }

    /// Gives out a part of the memory file that has never been used.
    fn allocate(&mut self, args: u64, memory: &Memory) -> Result {
        let (size, handle, mmap_offset, flags) = (args + 8, args + 16, args + 24, args + 36);
        memory.write_u64(handle, self.next_allocation)?;
        if memory.read_u32(flags)? & ALLOC_FLAG_USER_POINTER == 0 {
            memory.write_u64(mmap_offset, self.next_allocation)?;
        }
        self.next_allocation += memory.read_u64(size)?.next_multiple_of(PAGE_SIZE) + PAGE_SIZE;
        Ok(())
    }
}

fn write_words(memory: &Memory, address: u64, words: &[u64]) -> Result {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    memory.write(address, &bytes)
}
