//! Any text, read as a target, a list and a version: what is accepted must survive printing.
#![no_main]

use hip_build::target::{HipVersion, Target, TargetList};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(target) = text.parse::<Target>() {
        assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
    }
    if let Ok(list) = TargetList::parse(text) {
        let printed: Vec<_> = list.targets().iter().map(Target::to_string).collect();
        assert_eq!(
            TargetList::parse(&printed.join(";")).unwrap().targets(),
            list.targets()
        );
    }
    if let Ok(version) = text.parse::<HipVersion>() {
        assert_eq!(version.to_string().parse::<HipVersion>().unwrap(), version);
    }
});
