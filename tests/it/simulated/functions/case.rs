//! A C++ expression with the result that it must have, and the kernel that evaluates it.

use std::fmt::{self, Write as _};

use super::number::{DOUBLE, Number, Type};

/// Each thread has operands of its own. There are two waves of 64, or four of 32.
pub(super) const THREADS: usize = 128;

/// What the kernels share. A thread's four words are `a`, `b`, `c` and the result.
const PRELUDE: &str = r"#include <hip_build.h>
using Word = unsigned long long;
template <class T> __device__ Word widened(T integer) { return integer; }
__device__ Word widened(double real) { return __builtin_bit_cast(Word, real); }
__device__ Word widened(float real) { return widened(double(real)); }

// The element of a vector that this thread reports.
template <class T> __device__ T mine(HIP_vector_type<T, 2> v) { return threadIdx.x % 2 ? v.y : v.x; }
template <class T> __device__ T mine(HIP_vector_type<T, 3> v) {
  return threadIdx.x % 3 == 0 ? v.x : threadIdx.x % 3 == 1 ? v.y : v.z;
}
template <class T> __device__ T mine(HIP_vector_type<T, 4> v) {
  return threadIdx.x % 4 < 2 ? mine(HIP_vector_type<T, 2>(v.x, v.y)) : mine(HIP_vector_type<T, 2>(v.z, v.w));
}
";

type Expectation = Box<dyn Fn(Thread) -> Number>;

/// An expression of the operands `a`, `b` and `c`, which all have one type. `a` lies in memory.
pub(super) struct Case {
    of_type: Type,
    expression: String,
    result: Expectation,
    /// What `a` holds afterwards.
    stored: Expectation,
}

/// One thread of a case's kernel.
#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub(super) of_type: Type,
    pub(super) index: usize,
    pub(super) wave_size: usize,
}

impl Thread {
    fn operand_bits(self) -> [u64; 3] {
        let index = self.index;
        // Every fourth thread has `b` equal to `a`, so that a compare-and-swap succeeds in it.
        let b = if index % 4 == 3 { index } else { index * 5 + 3 };
        [index, b, index * 11 + 7].map(|sample| self.of_type.sample(sample % THREADS))
    }

    pub(super) fn operands(self) -> [Number; 3] {
        self.operand_bits().map(|bits| self.of_type.read(bits))
    }

    pub(super) fn a(self) -> Number {
        self.operands()[0]
    }

    pub(super) fn integers(self) -> [i128; 3] {
        self.operands().map(Number::integer)
    }

    pub(super) fn floats(self) -> [f64; 3] {
        self.operands().map(Number::float)
    }

    pub(super) fn lane(self) -> usize {
        self.index % self.wave_size
    }

    /// The thread in another lane of this wave.
    pub(super) fn in_lane(self, lane: usize) -> Self {
        let index = self.index - self.lane() + lane;
        Self { index, ..self }
    }
}

impl Case {
    pub(super) fn new(
        of_type: Type,
        expression: &str,
        result: impl Fn(Thread) -> Number + 'static,
    ) -> Self {
        Self {
            of_type,
            expression: expression.to_owned(),
            result: Box::new(result),
            stored: Box::new(Thread::a),
        }
    }

    /// An expression that returns `a` as it was, and changes it.
    pub(super) fn update(
        of_type: Type,
        expression: &str,
        stored: impl Fn(Thread) -> Number + 'static,
    ) -> Self {
        Self {
            stored: Box::new(stored),
            ..Self::new(of_type, expression, Thread::a)
        }
    }

    fn threads(&self, wave_size: usize) -> impl Iterator<Item = Thread> {
        (0..THREADS).map(move |index| Thread {
            of_type: self.of_type,
            index,
            wave_size,
        })
    }

    /// The memory with which the kernel starts.
    pub(super) fn input(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for thread in self.threads(THREADS) {
            let [a, b, c] = thread.operand_bits();
            let unwritten = 0xeeee_eeee_eeee_eeee;
            bytes.extend([a, b, c, unwritten].into_iter().flat_map(u64::to_le_bytes));
        }
        bytes
    }

    /// Describes the first thread that has left something wrong in `output`.
    pub(super) fn first_fault(&self, output: &[u8], wave_size: usize) -> Option<String> {
        let (words, _) = output.as_chunks();
        for thread in self.threads(wave_size) {
            let a = self
                .of_type
                .read(u64::from_le_bytes(words[4 * thread.index]));
            let result = u64::from_le_bytes(words[4 * thread.index + 3]);
            let expected = (self.result)(thread);
            let expected_a = self.of_type.convert((self.stored)(thread));
            if !expected.is_result(result) || format!("{a:?}") != format!("{expected_a:?}") {
                return Some(format!(
                    "{self}: thread {} with {:?} gave {result:#x} ({:?}) and left {a:?}; expected \
                     {expected:?} and {expected_a:?}",
                    thread.index,
                    thread.operands(),
                    DOUBLE.read(result),
                ));
            }
        }
        None
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on `{}`", self.expression, self.of_type.name)
    }
}

pub(super) fn kernel_name(index: usize) -> String {
    format!("case_{index}")
}

/// A source with a kernel for each case.
pub(super) fn source_of(cases: &[Case]) -> String {
    let mut source = PRELUDE.to_owned();
    for (index, case) in cases.iter().enumerate() {
        let (name, of_type, expression) = (kernel_name(index), case.of_type.name, &case.expression);
        let _ = writeln!(
            source,
            "extern \"C\" __global__ void {name}(Word* words) {{
               using T = {of_type};
               words += 4 * threadIdx.x;
               T& a = *(T*)&words[0];
               const T b = *(T*)&words[1], c = *(T*)&words[2];
               words[3] = widened({expression});
             }}"
        );
    }
    source
}
