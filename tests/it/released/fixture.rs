//! The package that several of these tests build, and ways to read what the command says of it.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::project::Project;
use crate::support::repository;

/// A file or folder beside these tests.
pub(super) fn path(name: &str) -> PathBuf {
    repository().join("tests/it/released").join(name)
}

/// Copies the folder `package` into a project.
pub(super) fn package(project: Project) -> Project {
    let folder = path("package");
    for file in walkdir::WalkDir::new(&folder) {
        let file = file.unwrap();
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(&folder).unwrap();
            project.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
    }
    // The manifest is stored under another name, so that Cargo does not take its folder for a package.
    fs::rename(project.path("manifest.toml"), project.path("Cargo.toml")).unwrap();
    project
}

/// The words of a command line that needs no quotes.
pub(super) fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The plan that needs no compiler, with further flags.
#[track_caller]
pub(super) fn plan(project: &Project, flags: &str) -> Value {
    project.run(&words(&format!("plan --unchecked --json {flags}"))).json()
}

/// The group of this name in a plan.
#[track_caller]
pub(super) fn group<'a>(plan: &'a Value, name: &str) -> &'a Value {
    plan["groups"].as_array().unwrap().iter().find(|group| group["name"] == name).expect(name)
}

/// One text field of each object in a list, sorted.
#[track_caller]
pub(super) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for object in list.as_array().unwrap() {
        texts.push(object[field].as_str().unwrap());
    }
    texts.sort_unstable();
    texts
}

/// A group's images as `TARGET/WAVE_SIZE`, sorted.
#[track_caller]
pub(super) fn images(group: &Value) -> Vec<String> {
    let mut images = Vec::new();
    for image in group["images"].as_array().unwrap() {
        images.push(format!("{}/{}", image["target"].as_str().unwrap(), image["wave_size"]));
    }
    images.sort();
    images
}
