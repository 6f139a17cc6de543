//! AMD's own bundle lookup, called as the HIP runtime calls it. It needs no GPU.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::ptr::{from_mut, null_mut};
use std::sync::{Mutex, OnceLock, PoisonError};

use libloading::Library;

const KIND_EXECUTABLE: u32 = 0x8;
const KIND_FAT_BINARY: u32 = 0x10;
const KIND_OBJECT_BUNDLE: u32 = 0x14;
const ACTION_UNBUNDLE: u32 = 0x12;

/// Calls `amd_comgr_NAME` and tells whether it succeeded. Every comgr handle is a struct of one
/// `u64`.
macro_rules! call {
    ($library:expr, $name:literal $(, $value:expr => $type:ty)*) => {{
        #[expect(unsafe_code)]
        // SAFETY: each use spells out the signature in `amd_comgr.h`, and its pointers outlive the
        // call.
        let status = unsafe {
            let function = $library.get::<unsafe extern "C" fn($($type),*) -> u32>(concat!("amd_comgr_", $name));
            function.expect("comgr has this function")($($value),*)
        };
        (status == 0).then_some(())
    }};
}

/// The code object that comgr finds for `target` in a plain or compressed bundle.
///
/// comgr wants the entry's own processor: going from a chip to its generic is a step that HIP takes
/// first.
pub(crate) fn lookup(runtime_dir: &Path, bundle: &[u8], target: &str) -> Option<Vec<u8>> {
    // Loaded once and never unloaded, since the LLVM inside has global state.
    static COMGR: OnceLock<Mutex<Library>> = OnceLock::new();
    #[expect(unsafe_code)]
    // SAFETY: comgr's initialisers set up only its own state.
    let load = || {
        Mutex::new(
            unsafe { Library::new(runtime_dir.join("libamd_comgr.so")) }.expect("comgr loads"),
        )
    };
    let comgr = COMGR
        .get_or_init(load)
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let isa = format!("amdgcn-amd-amdhsa--{target}");
    if bundle.starts_with(b"CCOB") {
        unbundle(&comgr, bundle, &isa)
    } else {
        search_table(&comgr, bundle, &isa)
    }
    .filter(|image| !image.is_empty())
}

fn search_table(comgr: &Library, bundle: &[u8], isa: &str) -> Option<Vec<u8>> {
    #[repr(C)]
    struct Query {
        isa: *const c_char,
        size: usize,
        offset: u64,
    }
    let isa = CString::new(isa).unwrap();
    let mut query = Query {
        isa: isa.as_ptr(),
        size: 0,
        offset: 0,
    };
    let table = data(
        comgr,
        KIND_FAT_BINARY,
        bundle
            .get(..4096)
            .expect("the runtime reads 4096 bytes of any bundle"),
    );
    call!(comgr, "lookup_code_object", table => u64, from_mut(&mut query) => *mut Query, 1 => usize)?;
    Some(bundle[usize::try_from(query.offset).unwrap()..][..query.size].to_vec())
}

fn unbundle(comgr: &Library, bundle: &[u8], isa: &str) -> Option<Vec<u8>> {
    let [mut inputs, mut outputs, mut action, mut image] = [0_u64; 4];
    let id = CString::new(format!("hipv4-{isa}")).unwrap();
    let ids = [id.as_ptr()];
    let input = data(comgr, KIND_OBJECT_BUNDLE, bundle);
    call!(comgr, "create_data_set", from_mut(&mut inputs) => *mut u64).unwrap();
    call!(comgr, "create_data_set", from_mut(&mut outputs) => *mut u64).unwrap();
    call!(comgr, "create_action_info", from_mut(&mut action) => *mut u64).unwrap();
    call!(comgr, "data_set_add", inputs => u64, input => u64).unwrap();
    call!(comgr, "action_info_set_bundle_entry_ids", action => u64, ids.as_ptr() => *const *const c_char, 1 => usize)
        .unwrap();
    call!(comgr, "do_action", ACTION_UNBUNDLE => u32, action => u64, inputs => u64, outputs => u64)?;
    call!(comgr, "action_data_get_data", outputs => u64, KIND_EXECUTABLE => u32, 0 => usize, from_mut(&mut image) => *mut u64)?;
    let mut size = 0_usize;
    call!(comgr, "get_data", image => u64, from_mut(&mut size) => *mut usize, null_mut() => *mut u8)?;
    let mut bytes = vec![0; size];
    call!(comgr, "get_data", image => u64, from_mut(&mut size) => *mut usize, bytes.as_mut_ptr() => *mut u8)?;
    Some(bytes)
}

fn data(comgr: &Library, kind: u32, bytes: &[u8]) -> u64 {
    let mut handle = 0_u64;
    call!(comgr, "create_data", kind => u32, from_mut(&mut handle) => *mut u64).unwrap();
    call!(comgr, "set_data", handle => u64, bytes.len() => usize, bytes.as_ptr() => *const u8)
        .unwrap();
    call!(comgr, "set_data_name", handle => u64, c"bundle".as_ptr() => *const c_char).unwrap();
    handle
}
