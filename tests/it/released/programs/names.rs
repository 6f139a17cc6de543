//! Names the groups and sources whose names Rust cannot take as they are.

#![no_std]
#![forbid(unsafe_code)]

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

pub static MODULES: &[&hip_build_types::Module] = &[
    &mixed_case::A_SUM,
    &mixed_case::TOP_K_V2,
    &mixed_case::_2D,
    &mixed_case::CAFUE9,
    &r#type::A_SUM,
    &core_::A_SUM,
    &_3d::A_SUM,
];
