//! The tables `features.NAME` and `profile.NAME`, whose settings count only in some builds.

use super::cargo_features::CargoFeatures;
use super::file_settings;
use super::named_tables::tables_under;
use super::problems::Problems;
use super::profile::Profile;
use super::scope::Scope;
use super::settings::Settings;
use super::targets;
use super::value::SettingEntry;

/// The keys that say what there is to build, and so cannot depend on a feature or a profile.
const UNCONDITIONAL_KEYS: [&str; 5] = ["modules", "libraries", "features", "profile", "prebuilt"];

/// The features and the profile of this build.
pub(super) struct Conditions<'a> {
    pub(super) features: CargoFeatures<'a>,
    pub(super) profile: Profile,
}

/// The entries of a table that count in this build, from the lowest precedence to the highest.
#[derive(Default)]
pub(super) struct ActiveEntries {
    /// The table's own entries, and those for the features that are on.
    pub(super) in_any_profile: Vec<SettingEntry>,
    pub(super) of_profile: Vec<SettingEntry>,
    /// The names of the tables that count, such as `features.single`.
    pub(super) tables: Vec<String>,
}

impl ActiveEntries {
    pub(super) fn all(&self) -> impl Iterator<Item = &SettingEntry> {
        self.in_any_profile.iter().chain(&self.of_profile)
    }
}

impl Conditions<'_> {
    /// The entries of a table with this `scope` that count. Those that do not are checked too.
    pub(super) fn select(
        &self,
        entries: &[SettingEntry],
        scope: Scope,
        problems: &mut Problems,
    ) -> ActiveEntries {
        let mut active = ActiveEntries {
            in_any_profile: entries.to_vec(),
            ..ActiveEntries::default()
        };
        for table in tables_under("features", entries, problems) {
            self.features
                .check_names(std::slice::from_ref(&table.key), problems);
            let settings = checked_entries(table, scope, problems);
            if self.features.is_on(&table.key.value) {
                active.in_any_profile.extend(settings);
                active.tables.push(format!("features.{}", table.key.value));
            }
        }
        for table in tables_under("profile", entries, problems) {
            let name = table.key.value.as_str();
            if !Profile::NAMES.contains(&name) {
                problems.add_unknown_name("profile", &table.key, &Profile::NAMES);
            }
            let settings = checked_entries(table, scope, problems);
            if name == self.profile.name() {
                active.of_profile.extend(settings);
                active.tables.push(format!("profile.{name}"));
            }
        }
        active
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
    file_settings::read(&settings.files, problems);
    entries
}
