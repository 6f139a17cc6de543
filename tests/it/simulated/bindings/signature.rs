//! Random kernels that write each part of their arguments into a buffer, and Rust that checks them.

use std::fmt::Write;

use crate::support::random::Random;

/// What each source starts with.
const PRELUDE: &str = "#include <hip/hip_runtime.h>
enum class Mode : short { Slow, Fast };
union Either { float real; unsigned long long whole; };
struct Bits { unsigned low : 5, high : 27; };
template <class T> __device__ uint64_t bits_of(T value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}
";

/// A type that is passed and checked as a whole: its C++ name, its number of bits, and the Rust for
/// a value whose bits are the `u64` at `@`.
#[derive(Clone, Copy)]
struct Leaf(&'static str, u32, &'static str);

const U8: Leaf = Leaf("unsigned char", 8, "@ as u8");
const I16: Leaf = Leaf("short", 16, "@ as i16");
const I32: Leaf = Leaf("int", 32, "@ as i32");
const F32: Leaf = Leaf("float", 32, "f32::from_bits(@ as u32)");
const F64: Leaf = Leaf("double", 64, "f64::from_bits(@)");

/// The leaves that a packed struct may hold.
const PLAIN_LEAVES: [Leaf; 17] = [
    U8,
    I16,
    I32,
    F32,
    F64,
    Leaf("bool", 1, "@ == 1"),
    Leaf("char", 8, "@ as std::ffi::c_char"),
    Leaf("uint16_t", 16, "@ as u16"),
    Leaf("unsigned", 32, "@ as u32"),
    Leaf("long long", 64, "@ as i64"),
    Leaf("size_t", 64, "@ as usize"),
    Leaf("_Float16", 16, "hip_build_types::F16(@ as u16)"),
    Leaf("__bf16", 16, "hip_build_types::Bf16(@ as u16)"),
    Leaf("const float*", 64, "@ as *const f32"),
    Leaf("void*", 64, "@ as *mut std::ffi::c_void"),
    Leaf("Mode", 16, "k::a::Mode(@ as i16)"),
    Leaf("Either", 64, "k::a::Either { whole: @ }"),
];

const OPAQUE: Leaf = Leaf("Bits", 32, "k::a::Bits { bytes: (@ as u32).to_le_bytes() }");

/// Only HIP's own headers have these.
const HIP_LEAVES: [Leaf; 2] = [
    Leaf("__half", 16, "hip_build_types::F16(@ as u16)"),
    Leaf("__hip_bfloat16", 16, "hip_build_types::Bf16(@ as u16)"),
];

const VECTORS: [(&str, Leaf); 5] = [
    ("uchar", U8),
    ("short", I16),
    ("int", I32),
    ("float", F32),
    ("double", F64),
];

/// A C++ type, and the path from a value of it to each of its leaves, such as `.m0[1].x`. Those
/// paths are the same in Rust.
struct RandomType {
    name: String,
    leaves: Vec<(String, Leaf)>,
}

impl RandomType {
    fn of_leaf(leaf: Leaf) -> Self {
        Self {
            name: leaf.0.into(),
            leaves: vec![(String::new(), leaf)],
        }
    }
}

/// A C++ source, and the Rust statements that launch its kernels.
pub(super) struct Kernels {
    random: Random,
    has_hip_headers: bool,
    struct_count: usize,
    pub(super) source: String,
    pub(super) launches: String,
    /// How many leaves all kernels have together.
    pub(super) leaf_count: usize,
}

impl Kernels {
    pub(super) fn generate(seed: u64, count: usize, has_hip_headers: bool) -> Self {
        let mut kernels = Self {
            random: Random::new(seed),
            has_hip_headers,
            struct_count: 0,
            source: PRELUDE.into(),
            launches: String::new(),
            leaf_count: 0,
        };
        if has_hip_headers {
            kernels.source += "#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n";
        }
        for number in 0..count {
            kernels.add_kernel(number);
        }
        kernels
    }

    fn add_kernel(&mut self, number: usize) {
        let mut parameters = Vec::new();
        let (mut stores, mut assignments) = (String::new(), String::new());
        let mut expected = Vec::new();
        for index in 0..=self.random.below(7) {
            let ty = self.any_type(2);
            parameters.push(format!("{} p{index}", ty.name));
            for (path, Leaf(_, width, value)) in ty.leaves {
                let bits = self.random.bits() >> (64 - width);
                let value = value.replace('@', &format!("{bits:#x}_u64"));
                writeln!(
                    stores,
                    "  out[{}] = bits_of(p{index}{path});",
                    expected.len()
                )
                .unwrap();
                writeln!(assignments, "    args.p{index}{path} = {value};").unwrap();
                expected.push(bits);
            }
        }
        let position = self.random.below(parameters.len() + 1);
        parameters.insert(position, "uint64_t* out".into());
        let (linkage, parameters) = (
            self.random.pick(&["", "extern \"C\" "]),
            parameters.join(", "),
        );
        writeln!(
            self.source,
            "{linkage}__global__ void f{number}({parameters}) {{\n{stores}}}"
        )
        .unwrap();
        writeln!(
            self.launches,
            "check(&{expected:?}, |args: &mut k::a::F{number}Args, out| {{\n\
             {assignments}    args.out = out;\n}});"
        )
        .unwrap();
        self.leaf_count += expected.len();
    }

    /// A type in which structs nest at most `depth` deep.
    fn any_type(&mut self, depth: usize) -> RandomType {
        match self.random.below(10) {
            0..3 if depth > 0 => {
                let is_packed = self.random.one_in(5);
                self.new_struct(depth - 1, is_packed)
            }
            3 | 4 => self.vector(),
            5 if self.has_hip_headers => RandomType::of_leaf(self.random.pick(&HIP_LEAVES)),
            6 if self.random.one_in(2) => RandomType::of_leaf(OPAQUE),
            _ => self.plain_leaf(),
        }
    }

    fn plain_leaf(&mut self) -> RandomType {
        RandomType::of_leaf(self.random.pick(&PLAIN_LEAVES))
    }

    fn vector(&mut self) -> RandomType {
        let ((element, leaf), count) = (self.random.pick(&VECTORS), 2 + self.random.below(3));
        let paths = [".x", ".y", ".z", ".w"].into_iter().take(count);
        RandomType {
            name: format!("{element}{count}"),
            leaves: paths.map(|path| (path.to_owned(), leaf)).collect(),
        }
    }

    /// Defines a struct, which if it is not packed may be aligned or have a base.
    fn new_struct(&mut self, depth: usize, is_packed: bool) -> RandomType {
        self.struct_count += 1;
        let name = format!("S{}", self.struct_count);
        let mut leaves = Vec::new();
        let mut head = name.clone();
        if is_packed {
            head = format!("__attribute__((packed)) {name}");
        } else if self.random.one_in(6) {
            head = format!("alignas(64) {name}");
        } else if depth > 0 && self.random.one_in(3) {
            // With a packed base, Rust might get bytes in place of the fields.
            let base = self.new_struct(depth - 1, false);
            head = format!("{name} : {}", base.name);
            leaves = base.leaves;
        }

        // Unless a misaligned member shows that a struct is packed, one that holds it may be bytes.
        let mut members = String::from(if is_packed { "char c; int i; " } else { "" });
        for index in 0..=self.random.below(4) {
            let ty = if is_packed {
                self.plain_leaf()
            } else {
                self.any_type(depth)
            };
            // The name differs from those in any base.
            let member = format!("{}_{index}", name.to_lowercase());
            let (mut declarator, mut elements) = (member.clone(), vec![String::new()]);
            if self.random.one_in(4) {
                let length = 1 + self.random.below(3);
                declarator = format!("{member}[{length}]");
                elements = (0..length).map(|element| format!("[{element}]")).collect();
            }
            if !is_packed && self.random.one_in(8) {
                declarator += " __attribute__((aligned(16)))";
            }
            write!(members, "{} {declarator}; ", ty.name).unwrap();
            for element in elements {
                for (path, leaf) in &ty.leaves {
                    leaves.push((format!(".{member}{element}{path}"), *leaf));
                }
            }
        }
        writeln!(self.source, "struct {head} {{ {members}}};").unwrap();
        RandomType { name, leaves }
    }
}
