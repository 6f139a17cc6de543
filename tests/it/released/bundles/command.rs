//! The command on the stored bundles.

use super::{COMPRESSED, IMAGES, PLAIN};
use crate::support::project::Project;

fn holding(bundle: &[u8]) -> Project {
    let project = Project::bare();
    project.write("stored.hipfb", bundle);
    project
}

#[test]
fn inspect_shows_their_images_and_kernels() {
    for (bundle, format) in [(PLAIN, "plain"), (COMPRESSED, "compressed")] {
        let report = holding(bundle).run(&["inspect", "stored.hipfb", "--kernels", "--json"]).json();
        let shown = &report["files"][0]["bundles"][0];
        assert_eq!(shown["number"], 1);
        assert_eq!(shown["format"], format);
        assert_eq!(shown["size"], bundle.len());
        for (index, stored) in IMAGES.iter().enumerate() {
            let image = &shown["images"][index];
            assert_eq!(image["target"], stored.target);
            assert_eq!(image["kind"], "code-object");
            assert_eq!(image["size"], stored.range.len());
            assert_eq!(image["wave_size"], stored.lanes);
            assert_eq!(image["kernel_count"], 2);

            let reverse = &image["kernels"][1];
            assert_eq!(reverse["name"], "_Z7reversePi");
            assert_eq!(reverse["demangled"], "reverse(int*)");
            assert_eq!(reverse["vgprs"], stored.vgprs[1]);
            assert_eq!(reverse["sgprs"], stored.sgprs);
            assert_eq!(reverse["lds_bytes"], 256);
        }
    }
}

#[test]
fn verify_passes_them_for_their_gpus_alone() {
    let cases = [
        (PLAIN, "gfx90a:xnack-,gfx1200,gfx1201", "6.4", 0),
        (PLAIN, "gfx1201", "6.3", 1),
        (PLAIN, "gfx1100", "7.0", 1),
        (PLAIN, "gfx90a", "7.0", 1),
        (COMPRESSED, "gfx90a:xnack-,gfx1200,gfx1201", "7.0", 0),
        (COMPRESSED, "gfx1201", "6.4", 1),
        (COMPRESSED, "gfx1100", "7.0", 1),
    ];
    for (bundle, targets, min_hip, status) in cases {
        let run = holding(bundle).run(&["verify", "stored.hipfb", "--targets", targets, "--min-hip", min_hip]);
        assert_eq!(run.status, Some(status), "{targets} on HIP {min_hip}: {run:?}");
    }
}

#[test]
fn extract_writes_their_images_under_the_released_names() {
    for bundle in [PLAIN, COMPRESSED] {
        let project = holding(bundle);
        project.run(&["extract", "stored.hipfb", "--out-dir", "../out"]).says(0, &[]);
        for (name, stored) in ["1-gfx90a_xnack-.hsaco", "1-gfx12-generic.hsaco"].into_iter().zip(IMAGES) {
            assert!(project.output(name) == PLAIN[stored.range], "{name} has other bytes");
        }
    }
}
