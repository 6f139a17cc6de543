//! What the types of `types.hip` are in Rust. Most of this is checked by compiling it.

use std::ffi::{c_char, c_void};

use hip_build_types::{Bf16, F16, Kernel};
use k::a::*;

fn scalars(a: ScalarsArgs) {
    let _: (bool, c_char, i8, u8, i16, u16) = (a.b, a.c, a.i8, a.u8, a.i16, a.u16);
    let _: (i32, u32, i64, u64, usize) = (a.i32, a.u32, a.i64, a.u64, a.size);
    let _: (f32, f64, F16, Bf16, i128, u16) = (a.f32, a.f64, a.f16, a.bf16, a.i128, a.utf16);
}

// A `*mut` would be taken for a `*const` too, but not behind `&mut`.
fn pointers(mut a: PointersArgs) {
    let _: [&mut *mut f32; 3] = [&mut a.a, &mut a.c, &mut a.e];
    let _: (&mut *const f32, &mut *const *const f32) = (&mut a.b, &mut a.d);
    let _: (&mut *mut c_void, [&mut *const c_void; 2]) = (&mut a.f, [&mut a.g, &mut a.k]);
    let _: (&mut *const Inner, &mut *mut Incomplete) = (&mut a.h, &mut a.i);
    let _: (&mut *const [i32; 4], &mut *mut i32) = (&mut a.j, &mut a.l);
}

fn records(a: RecordsArgs) {
    let Outer { inner, grid, data, mode } = a.outer;
    let _: ([Inner; 2], [[i32; 3]; 2], *const f32, Mode) = (inner, grid, data, mode);
    let _: (*mut Node, *mut Holder) = (a.node.next, a.node.holder);
    let _ = Derived { first: 1, second: 2 };
    let _ = (Private { hidden: 1 }, Either { real: 1.0 }, Empty { bytes: [0] });
    let _ = Unnamed {
        a: 1,
        anonymous1: UnnamedAnonymous1 { f: 1.0 },
        inner: UnnamedInner { z: 0 },
        side: UnnamedSide::Right,
    };
    let _ = Gap { before: 1, _padding_at_1: [0; 15], after: 2 };
    let _ = (Packed { tag: 1, value: 2 }, Flexible { count: 0, items: [] }, WithoutGap { a: 1, b: 2 });
}

fn vectors(a: VectorsArgs) {
    let _: (f32, i32, f64, u8, u32, [f32; 3]) = (a.a.y, a.b.z, a.c.w, a.d.x, a.e.z, a.f.elements);
    let _: (Float2, Int3, Double4, Uchar4, Dim3, F32x3) = (a.a, a.b, a.c, a.d, a.e, a.f);
}

fn opaque(a: OpaqueArgs, object: Virtual) {
    let _: ([u8; 8], [u8; 16], [u8; 33]) = (a.bits.bytes, object.bytes, a.packed.bytes);
    let _: [[u8; 4]; 2] = [a.overlapping.bytes, a.odd.narrow.bytes];
    let _: [[u8; 8]; 2] = [a.odd.complex.bytes, a.odd.member.bytes];
}

fn layout<T>() -> (usize, usize) {
    (size_of::<T>(), align_of::<T>())
}

fn main() {
    let _ = (scalars, pointers, records, vectors, opaque);
    assert_eq!((Mode::Slow.0, Mode::Fast), (-1_i16, Mode(0)));
    assert_eq!((Plain::Large.0, Switch::On.0), (u32::MAX, true));
    assert_eq!(layout::<Declared>(), (4, 4));

    assert_eq!(layout::<Outer>(), (72, 8));
    assert_eq!((layout::<Aligned>(), layout::<Gap>()), ((32, 32), (32, 16)));
    assert_eq!((layout::<Packed>(), layout::<PackedToTwo>()), ((5, 1), (10, 2)));
    assert_eq!((layout::<Float2>(), layout::<Int3>()), ((8, 8), (12, 4)));
    assert_eq!((layout::<Double4>(), layout::<F32x3>()), ((32, 32), (16, 16)));
    assert_eq!((layout::<Bits>(), layout::<Virtual>()), ((8, 8), (16, 8)));
    assert_eq!((layout::<PackedAligned>(), layout::<Odd>()), ((33, 1), (24, 8)));

    assert_eq!((layout::<HoldsPacked>(), layout::<PackedMember>()), ((24, 8), (16, 8)));

    assert_eq!(BoundedArgs::NAME, c"bounded");
    assert_eq!(EnumsArgs::NAME, c"_Z5enums4Mode5Plain8Declared6Switch");
    assert!(std::ptr::eq(BoundedArgs::MODULE, &raw const k::A));
    // The smaller wave size sets the limit.
    assert_eq!((BoundedArgs::MAX_THREADS, EnumsArgs::MAX_THREADS), (128, 1024));
    assert_eq!(BoundedArgs {}.params().len(), 0);

    let mut args = EnumsArgs { mode: Mode::Fast, plain: Plain::Zero, declared: Declared(1), on: Switch::On };
    let last = (&raw mut args.on).cast();
    assert_eq!(args.params()[3..], [last]);
}
