
    /// The bindings of the fat binary `scale`.
    // The names, the values and the numbers of fields are those of the C++ code, so no lint of style applies to them.
    #[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports, clippy::all, clippy::pedantic)]
    pub mod scale {
        use super::super::hip_build_types as types;

        /// The value of `TILE` in C++.
        pub const TILE: i32 = 16;

        /// The C++ enum `Mode`. As in C++, it can hold a number that no enumerator has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct Mode(pub i32);
        impl Mode {
            /// The enumerator `Add`.
            pub const Add: Self = Self(0);
            /// The enumerator `Multiply`.
            pub const Multiply: Self = Self(1);
        }
        const _: () = {
            ::core::assert!(::core::mem::size_of::<Mode>() == 4);
            ::core::assert!(::core::mem::align_of::<Mode>() == 4);
        };

        /// The C++ type `Shape`.
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct Shape {
            /// The member `count`.
            pub count: i32,
            /// The member `mode`.
            pub mode: Mode,
            /// The member `unused`.
            pub unused: types::F16,
        }
        const _: () = {
            ::core::assert!(::core::mem::size_of::<Shape>() == 12);
            ::core::assert!(::core::mem::align_of::<Shape>() == 4);
            ::core::assert!(::core::mem::offset_of!(Shape, count) == 0);
            ::core::assert!(::core::mem::offset_of!(Shape, mode) == 4);
            ::core::assert!(::core::mem::offset_of!(Shape, unused) == 8);
        };

        /// The arguments of the kernel `scale`.
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct ScaleArgs {
            /// The parameter `values`.
            pub values: *mut i32,
            /// The parameter `shape`.
            pub shape: Shape,
        }
        impl types::sealed::Sealed for ScaleArgs {}
        impl types::Kernel for ScaleArgs {
            const MODULE: &'static types::Module = &super::SCALE;
            const NAME: &'static ::core::ffi::CStr = c"scale";
            const MAX_THREADS: u32 = 1024;
            fn params(&mut self) -> impl ::core::ops::DerefMut<Target = [*mut ::core::ffi::c_void]> {
                types::Pointers([(&raw mut self.values).cast(), (&raw mut self.shape).cast()])
            }
        }
        const _: () = {
            ::core::assert!(::core::mem::size_of::<*mut i32>() == 8);
            ::core::assert!(::core::mem::size_of::<Shape>() == 12);
        };
    }
