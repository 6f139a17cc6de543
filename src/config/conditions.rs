//! The tables `features.NAME` and `profile.NAME`, whose settings count only in some builds.

use super::cargo::features::CargoFeatures;
use super::cargo::profiles::Profiles;
use super::given::convert;
use super::given::named_tables::tables_under;
use super::given::problems::Problems;
use super::given::scope::Scope;
use super::given::value::SettingEntry;
use super::keys::settings::Settings;
use super::keys::targets;
use super::ranks::feature_ranks::Override;
use super::ranks::ranked_tables::{ActiveEntries, Condition, Table};
use super::sources::{file_settings, gpu_settings};

const OVERRIDES: &str = "overrides";

/// The keys that say what there is to build, and so cannot depend on a feature or a profile.
const UNCONDITIONAL_KEYS: [&str; 5] = ["modules", "libraries", "features", "profile", "prebuilt"];

/// The features and the profile of this build.
pub(super) struct Conditions<'a> {
    pub(super) features: CargoFeatures<'a>,
    pub(super) profiles: Profiles,
}

impl Conditions<'_> {
    /// The entries of a table with this `scope` that count. Those that do not are checked too.
    pub(super) fn select(
        &self,
        entries: &[SettingEntry],
        scope: Scope,
        problems: &mut Problems,
    ) -> ActiveEntries {
        let mut active = ActiveEntries::default();
        refuse_overrides(entries, problems);
        add_part(&mut active, Condition::Always, scope, entries.to_vec());
        for table in tables_under("features", entries, problems) {
            let name = &table.key.value;
            self.features
                .check_names(std::slice::from_ref(&table.key), problems);
            let settings = checked_entries(table, scope, problems);
            active.overrides.extend(self.overrides_of(table, problems));
            if self.features.is_on(name) {
                add_part(
                    &mut active,
                    Condition::Feature(name.clone()),
                    scope,
                    settings,
                );
                active.tables.push(format!("features.{name}"));
            }
        }
        let mut of_profiles = tables_under("profile", entries, problems);
        of_profiles.sort_by_key(|table| self.profiles.rank_of(&table.key.value));
        for table in of_profiles {
            let name = table.key.value.as_str();
            self.profiles.check_name(&table.key, problems);
            let settings = checked_entries(table, scope, problems);
            refuse_overrides(&settings, problems);
            if self.profiles.rank_of(name).is_some() {
                add_part(&mut active, Condition::Profile, scope, settings);
                active.tables.push(format!("profile.{name}"));
            }
        }
        active
    }

    /// The `overrides` in the table of a feature.
    fn overrides_of(&self, table: &SettingEntry, problems: &mut Problems) -> Vec<Override> {
        let mut names = Vec::new();
        for entry in table.item.entries() {
            if entry.key.value == OVERRIDES {
                names.extend(convert::to_strings(OVERRIDES, &entry.item, problems));
            }
        }
        self.features.check_names(&names, problems);
        let to_override = |lower| Override {
            higher: table.key.value.clone(),
            lower,
        };
        names.into_iter().map(to_override).collect()
    }
}

/// Adds a table. The builder's calls for one feature make a single one.
fn add_part(
    active: &mut ActiveEntries,
    condition: Condition,
    scope: Scope,
    entries: Vec<SettingEntry>,
) {
    match active.parts.last_mut() {
        Some(last) if last.condition == condition && condition != Condition::Profile => {
            last.entries.extend(entries);
        }
        _ => active.parts.push(Table {
            condition,
            scope,
            entries,
        }),
    }
}

/// Reports `overrides` among entries that are not those of a feature.
fn refuse_overrides(entries: &[SettingEntry], problems: &mut Problems) {
    for entry in entries.iter().filter(|entry| entry.key.value == OVERRIDES) {
        let cause = "`overrides` does not belong in this table";
        let fix = "move it to the table `features.NAME` of the feature that is to win";
        problems.add(&entry.key.origin, cause, fix);
    }
}

/// The entries of a conditional table. Reports what is wrong with them, since another build may be
/// the first to use them.
fn checked_entries(
    table: &SettingEntry,
    scope: Scope,
    problems: &mut Problems,
) -> Vec<SettingEntry> {
    let mut entries = Vec::new();
    for entry in table.item.entries() {
        let key = entry.key.value.as_str();
        if UNCONDITIONAL_KEYS.contains(&key) {
            let cause = format!("`{key}` cannot depend on a feature or a profile");
            let fix =
                "move it out; a group has `features`, `profile` and `required-features` of its own";
            problems.add(&entry.key.origin, &cause, fix);
            continue;
        }
        if key == "targets" && scope == Scope::Top {
            targets::parse_with_optional(&entry.item, problems);
        }
        entries.push(entry.clone());
    }
    let mut settings = Settings::default();
    settings.apply(&entries, scope, problems);
    file_settings::check(&settings.files, problems);
    gpu_settings::check(&settings.gpus, problems);
    entries
}
