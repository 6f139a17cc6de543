//! The simulator itself: what it does not model must be an error, and never a wrong number.

use simulator::{Launch, Machine, Refusal};

use super::{CONFIGURATIONS, Loaded};
use crate::support::{runtimes, toolchains};

const SOURCE: &str = r#"
extern "C" __global__ void sine(float* p) { *p = __builtin_amdgcn_sinf(*p); }
extern "C" __global__ void across_lanes(int* p) {
  p[threadIdx.x] = __builtin_amdgcn_mov_dpp(p[threadIdx.x], 0x111, 15, 15, false);
}
extern "C" __global__ void wild(int** p) { **p = 1; }
extern "C" __global__ void beyond_shared(int* p) {
  __shared__ int row[4];
  row[p[0]] = 1;
  __syncthreads();
  p[0] = row[p[1]];
}
"#;

#[test]
fn a_kernel_that_cannot_be_run_is_an_error_that_names_the_instruction() {
    let runtime = need!(runtimes::hip_7_2());
    let configuration = CONFIGURATIONS[0];
    let bundle = configuration.build(&need!(toolchains::clang22_builtin()), SOURCE);
    for (kernel, instruction, cause) in [
        ("sine", "v_sin_f32", "this instruction is not modelled"),
        ("across_lanes", "v_mov_b32_dpp", "row_shr:1 is not modelled"),
        ("wild", "_store_dword", "cannot write 4 bytes at 0x8"),
        ("beyond_shared", "ds_write_b32", "0x20 is beyond 0x10"),
    ] {
        let mut loaded = Loaded::new(&runtime, configuration.gpu, &bundle);
        let outcome = loaded.try_run(kernel, Launch::threads(1), &8_u64.to_le_bytes());
        let error = outcome.unwrap_err().to_string();
        for part in ["gfx90a: ", instruction, cause] {
            assert!(error.contains(part), "{kernel}: {error}");
        }
    }
}

#[test]
fn the_runtime_sees_the_gpus_and_refuses_a_module_for_another() {
    let for_other_chip = CONFIGURATIONS[1].build(&need!(toolchains::clang22_builtin()), SOURCE);
    let mut codes = Vec::new();
    for runtime in [
        runtimes::hip_6_3(),
        runtimes::hip_6_4(),
        runtimes::hip_7_2(),
    ] {
        let machine = Machine::new(&need!(runtime), "gfx90a:sramecc+,gfx1201").unwrap();
        let mut hip = machine.start_hip().unwrap();
        let names = hip.device_names().unwrap();
        assert_eq!(names, ["gfx90a:sramecc+:xnack-", "gfx1201"]);
        let error = hip.load(&for_other_chip).err().unwrap();
        codes.push(error.downcast_ref::<Refusal>().unwrap().code);
    }
    assert_eq!(codes, [209, 1, 200]);
}
