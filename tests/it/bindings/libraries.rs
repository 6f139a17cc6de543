//! The generated `extern "C"` block of a library.

use std::process::Command;

use super::{INCLUDE, TARGETS, generated};
use crate::support::cargo::Outcome;
use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

const HEADER: &str = "#pragma once\n\
    constexpr int LIMIT = 9;\n\
    struct Shape { int rows; float scale; };\n\
    struct Large { double values[9]; float4 colour; };\n\
    struct Context;\n";

const FIRST: &str = r#"
#include "ops.h"
#include <cstdarg>
__global__ void kernel(Shape shape) {}
extern "C" __global__ void plain_kernel() {}
extern "C" Shape grow(Shape shape, short by) { return {shape.rows + by, shape.scale * 2}; }
extern "C" double last(Large large) { return large.values[8] + large.colour.w; }
extern "C" int type(int count, ...) { va_list list; va_start(list, count); return va_arg(list, int); }
extern "C" hipError_t status(Context* context, hipStream_t stream) { return hipErrorInvalidValue; }
extern "C" int labelled() asm("other.name");
extern "C" int labelled() { return 7; }

extern "C" int only_declared();
extern "C" inline int inlined() { return 1; }
static int local() { return inlined(); }
int mangled() { return local(); }
extern "C" float first_of(float2 vector) { return vector.x; }
extern "C" __attribute__((nodebug)) void quiet() {}
extern "C" _Float16 half() { return 1; }
"#;

const SECOND: &str = r#"
#include "ops.h"
struct Context { Shape shape; };
extern "C" int rows_in(const Context* context) { return context->shape.rows; }
"#;

const PROGRAM: &str = r#"
use std::ptr::null_mut;
fn main() {
    let colour = ops::Float4 { x: 0.0, y: 0.0, z: 0.0, w: 0.5 };
    unsafe {
        let shape = ops::grow(ops::Shape { rows: ops::LIMIT, scale: 1.5 }, -2);
        assert_eq!((shape.rows, shape.scale), (7, 3.0));
        assert_eq!(ops::last(ops::Large { values: [2.0; 9], colour }), 2.5);
        assert_eq!((ops::r#type(1, 42), ops::labelled()), (42, 7));
        assert_eq!(ops::status(null_mut(), null_mut()), ops::HipErrorT::hipErrorInvalidValue);
        assert_eq!(ops::rows_in(&ops::Context { shape }), 7);
    }
    assert_eq!(ops::wave_size("gfx90a"), Ok(64));
}
"#;

/// A package whose library `ops` has these settings and sources.
fn library(settings: &str, sources: &[&str]) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_hip64()?);
    project.manifest(&format!(
        "targets = '{TARGETS}'\n[package.metadata.hip-build.libraries.ops]\nsources = ['gpu']\n{settings}"
    ));
    for (index, source) in sources.iter().enumerate() {
        project.write(&format!("gpu/{index}.cu"), format!("{INCLUDE}{source}"));
    }
    Some(project)
}

#[test]
fn rust_calls_the_functions_of_a_library_through_the_generated_block() {
    let runtime = need!(toolchains::runtime());
    for rdc in [false, true] {
        let settings = format!("bindings = true\nexport = ['LIMIT']\nrdc = {rdc}");
        let project = need!(library(&settings, &[FIRST, SECOND]));
        let build = project
            .write("gpu/ops.h", HEADER)
            .build(&["--targets", "gfx90a"]);
        assert_warns_once(
            &build,
            &["`first_of` gets no binding, since it takes `vector` by value"],
        );
        assert_warns_once(
            &build,
            &["`half` gets no binding, since it returns `f16` by value"],
        );
        assert_warns_once(&build, &["`quiet` gets no binding", "nodebug"]);
        assert_eq!(warnings(&build).len(), 3);

        let text = generated(&project);
        let (_, block) = text.split_once("unsafe extern \"C\" {").unwrap();
        assert_eq!(block.matches("pub fn ").count(), 6, "{block}");
        rustc::assert_passes_lints(&project);
        let out = format!("-L{}", project.beside("out").display());
        let search = format!("-L{}", runtime.display());
        let link = [&out, &search, "-lstatic=ops", "-lamdhip64", "-lstdc++"];
        let program = rustc::compile(&project, PROGRAM, &link);
        Outcome::ok(Command::new(program).env("LD_LIBRARY_PATH", &runtime));
    }
}

#[test]
fn what_one_rust_module_cannot_hold_is_an_error() {
    let sources = [
        "constexpr int N = 1;\nnamespace { struct P { int a; }; }\nextern \"C\" void f(P* p) {}",
        "constexpr int N = 2;\nnamespace { struct P { float a; }; }\nextern \"C\" void g(P* p) {}",
    ];
    let project = need!(library("bindings = true", &sources));
    let build = || project.build(&["--targets", "gfx90a"]);
    build().says(
        1,
        &["the library `ops`: the type `P` has two different definitions"],
    );

    project.write("gpu/1.cu", "extern \"C\" int wave_size() { return 0; }");
    build().says(
        1,
        &["hip-build's own `wave_size` and the function `wave_size`"],
    );

    let project = need!(library("export = ['N']", &sources));
    let message = "the exported constant `N` differs between gpu/0.cu and gpu/1.cu";
    project.build(&["--targets", "gfx90a"]).says(1, &[message]);
}

#[test]
fn a_struct_that_depends_on_the_wave_size_is_an_error_though_no_host_code_does() {
    let source =
        "struct Row { float v[HIPBUILD_WAVE_SIZE]; };\nextern \"C\" void keep(Row* row) {}";
    let project = need!(library("bindings = true", &[source]));
    let message = "the signature of the function `keep` differs between the host code for gfx90a";
    project.build(&[]).says(1, &[message, "the type `Row`"]);
}

#[test]
fn a_library_without_a_c_function_gets_a_warning_and_no_unsafe_code() {
    let project = need!(library("bindings = true", &["void launch() {}"]));
    let build = project.build(&["--targets", "gfx90a"]);
    assert_warns_once(
        &build,
        &["the library `ops`: no function gets a binding", "extern"],
    );
    rustc::assert_compiles(&project, "#![forbid(unsafe_code)]");
}

const CALLS: &str = r#"
struct Pair { float x, y; };
struct Hooks { void (*done)(Hooks* self); };
extern "C" int apply(int (*step)(int, const Pair*), Hooks* hooks) {
  const Pair pair = {1, 2};
  if (hooks->done) hooks->done(hooks);
  return step(20, &pair);
}
extern "C" void untyped(Pair (*by_value)(Pair), int (*variadic)(int, ...)) {}
extern "C" hipError_t status(hipStream_t stream) noexcept { return hipSuccess; }
extern "C" void fail() { throw 7; }
extern "C" int catching(void (*call)()) { try { call(); } catch (int code) { return code; } return 0; }
"#;

const CALLER: &str = r#"
use std::ffi::c_void;
extern "C" fn step(n: i32, pair: *const ops::Pair) -> i32 { n + unsafe { (*pair).y } as i32 }
extern "C" fn done(hooks: *mut ops::Hooks) { unsafe { (*hooks).done = None } }
struct Guard;
impl Drop for Guard { fn drop(&mut self) { print!("dropped"); } }
extern "C-unwind" fn through_rust() { let _guard = Guard; unsafe { ops::fail() } }
fn main() {
    let _: unsafe extern "C" fn(*const c_void, *const c_void) = ops::untyped;
    let _: unsafe extern "C" fn(*mut u8) -> ops::HipErrorT = ops::status;
    let _: unsafe extern "C-unwind" fn() = ops::fail;
    let mut hooks = ops::Hooks { done: Some(done) };
    assert_eq!(unsafe { ops::apply(Some(step), &mut hooks) }, 22);
    assert!(hooks.done.is_none() && ops::Hooks::default().done.is_none());
    assert_eq!(unsafe { ops::catching(std::mem::transmute(through_rust as extern "C-unwind" fn())) }, 7);
}
"#;

#[test]
fn callbacks_are_typed_an_exception_unwinds_and_a_status_must_be_used() {
    let runtime = need!(toolchains::runtime());
    let settings = "bindings = true\nrust-types.hipStream_t = '*mut u8'";
    let project = need!(library(settings, &[CALLS]));
    assert_eq!(warnings(&project.build(&["--targets", "gfx90a"])), [""; 0]);
    rustc::assert_passes_lints(&project);
    let out = format!("-L{}", project.beside("out").display());
    let search = format!("-L{}", runtime.display());
    let link = [&out, &search, "-lstatic=ops", "-lamdhip64", "-lstdc++"];
    let program = rustc::compile(&project, CALLER, &link);
    let ran = Outcome::ok(Command::new(program).env("LD_LIBRARY_PATH", &runtime));
    assert_eq!(ran.stdout, "dropped");

    let ignoring = "pub fn f() { unsafe { ops::status(std::ptr::null_mut()); ops::catching(None); ops::fail(); } }";
    let stderr = rustc::check(&project, ignoring).stderr;
    assert_eq!(stderr.matches("that must be used").count(), 2, "{stderr}");
}
