//! What a precompiled header does not carry faithfully, and so must not hold.
//!
//! Clang does not store which device variables the header's host code uses. Such a variable would be optimised away, or
//! go unregistered. Nor does it store the stack of `#pragma push_macro`, and some macros name the file being compiled.

use super::files::File;
use super::inputs::Inputs;
use super::text::{find_all, is_name_byte};
use crate::plan::Recipe;

/// Names whose meaning depends on how a header is reached.
const OF_CONTEXT: [&str; 3] = ["push_macro", "__BASE_FILE__", "__INCLUDE_LEVEL__"];

/// Names that declare a device variable, and the attributes behind HIP's macros.
const OF_VARIABLES: [&str; 5] = ["__constant__", "__managed__", "((device", "((constant", "((managed"];

/// Whether any of the files is unsafe to precompile. HIP's and clang's own headers are known to be safe.
pub(super) fn has_hazard(inputs: &Inputs, recipe: &Recipe<'_>) -> bool {
    // With relocatable code, clang also notes the kernels that host code launches.
    let is_relocatable = recipe.args.real.iter().any(|arg| arg == "-fgpu-rdc");
    let is_hazard = |file: &File| {
        let has = |part: &&str| !file.names_with(part).is_empty();
        OF_VARIABLES.iter().any(has)
            || (has(&"__device__") && declares_device_variable(file.code()))
            || (is_relocatable && has(&"__global__"))
            || (OF_CONTEXT.iter().any(has) && !recipe.search_path.is_system(&file.path))
    };
    inputs.files.iter().any(|file| !recipe.toolchain.is_core_header(&file.path) && is_hazard(file))
}

/// Whether some `__device__` is not plainly that of a function. `code` has no comments or literals.
fn declares_device_variable(code: &[u8]) -> bool {
    find_all(code, "__device__").into_iter().any(|at| {
        let line_start = code[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |before| before + 1);
        let is_in_directive = code[line_start..].trim_ascii_start().starts_with(b"#");
        let ends = |index: &usize| match code[*index] {
            b'\n' => is_in_directive && !code[..*index].trim_ascii_end().ends_with(b"\\"),
            byte => b"(;={[".contains(&byte),
        };
        let end = (at..code.len()).find(ends).unwrap_or(code.len());
        let head = String::from_utf8_lossy(&code[line_start..end]);
        let words: Vec<_> =
            head.split(|c: char| !u8::try_from(c).is_ok_and(is_name_byte)).filter(|it| !it.is_empty()).collect();
        let is_only_for_functions = words.iter().any(|word| ["__host__", "__forceinline__", "operator"].contains(word));
        // A parenthesis can also open an attribute, a type, a pointer's name or a variable's value.
        let name = words.last().copied().unwrap_or_default();
        let is_attribute = ["alignas", "decltype", "__attribute__", "__align__", "__declspec"].contains(&name);
        let inside = code.get(end + 1..).unwrap_or_default().trim_ascii_start().first().copied().unwrap_or(b'*');
        let has_parameters = code.get(end) == Some(&b'(')
            && !is_attribute
            && (inside == b')' || (is_name_byte(inside) && !inside.is_ascii_digit()));
        !is_only_for_functions && !has_parameters
    })
}

#[cfg(test)]
mod tests {
    use super::declares_device_variable;

    #[test]
    fn functions_are_told_from_variables() {
        let functions = [
            "__device__ float twice(float x);",
            "template <class T>\nstatic __device__ inline\nT zero() { return 0; }",
            "__device__ V& operator=(V v);",
            "#define INLINE __device__ __forceinline__\nint x;",
            "auto f = [] __device__ (int i) {};",
        ];
        let variables = [
            "static __device__ float scale[4];",
            "namespace { __device__ int count; }",
            "inline __device__ int count = f(1);",
            "__device__ int count(1);",
            "__device__ __align__(ALIGNMENT) float row[4];",
            "__device__ void (*hook)(int);",
            "#define DEVICE __device__\nvoid f(int);",
            "__device__",
        ];
        assert_eq!(functions.map(|code| declares_device_variable(code.as_bytes())), [false; 5]);
        assert_eq!(variables.map(|code| declares_device_variable(code.as_bytes())), [true; 8]);
    }
}
