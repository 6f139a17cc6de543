//! The items of `hip_build::plan`.

use std::fmt::Debug;
use std::path::Path;

use hip_build::plan::{GroupPlan, Image, Plan, SourcePlan};
use hip_build::target::{Feature, HipVersion, Target, WaveSize};

implements!(Plan: Clone + Debug);
const _: fn(&Plan) -> &[GroupPlan] = Plan::groups;
const _: fn(&Plan) -> &[String] = Plan::warnings;

implements!(GroupPlan: Clone + Debug);
const _: fn(&GroupPlan) -> &str = GroupPlan::name;
const _: fn(&GroupPlan) -> bool = GroupPlan::is_library;
const _: fn(&GroupPlan) -> Option<&str> = GroupPlan::stub_reason;
const _: fn(&GroupPlan) -> HipVersion = GroupPlan::min_hip;
const _: fn(&GroupPlan) -> &[Image] = GroupPlan::images;
const _: fn(&GroupPlan) -> &[SourcePlan] = GroupPlan::sources;

fn left_out(group: &GroupPlan) -> impl Iterator<Item = (&Target, &str)> + Send + Sync {
    group.left_out()
}

implements!(SourcePlan: Clone + Debug);
const _: fn(&SourcePlan) -> &str = SourcePlan::name;
const _: fn(&SourcePlan) -> &Path = SourcePlan::path;
const _: fn(&SourcePlan) -> &[Image] = SourcePlan::images;

implements!(Image: Clone + Debug);
const _: fn(&Image) -> &Target = Image::target;
const _: fn(&Image) -> WaveSize = Image::wave_size;
const _: fn(&Image) -> &[Feature] = Image::features;
const _: fn(&Image) -> &[Target] = Image::serves;
const _: fn(&Image) -> &[Target] = Image::covers;
const _: fn(&Image) -> &str = Image::reason;
