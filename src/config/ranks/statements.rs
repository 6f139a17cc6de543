//! Taking a table apart into single statements, so that two tables can be compared.
//!
//! Nothing here reports a wrong value. The table's parsers do that.

use std::path::Path;

use crate::config::flags::{self, Flag, GivenBy, UserFlags};
use crate::config::given::convert;
use crate::config::given::problems::Problems;
use crate::config::given::value::{Given, Item, SettingEntry, Value};
use crate::config::keys::bindings::without_spaces;
use crate::config::keys::defines;
use crate::config::keys::targets;
use crate::config::keys::wave::WaveRequest;
use crate::target::HipVersion;

/// The keys to which several tables can add without contradicting each other. Any other key has one
/// value, unless [`of_entries`] takes it apart.
const KEYS_THAT_ADD_UP: [&str; 21] = [
    "targets-env",
    "features",
    "profile",
    "overrides",
    "modules",
    "libraries",
    "include",
    "precompile",
    "force-include",
    "export",
    "export-by-image",
    "skip-kernels",
    "sources",
    "exclude",
    "files",
    "gpus",
    "only",
    "requires",
    "required-features",
    "link-flags",
    "link",
];

/// The smallest part of a table that can be left out: a key, a macro, a limit or a flag.
pub(in crate::config) struct Statement {
    /// An entry that says just this.
    pub(in crate::config) entry: SettingEntry,
    pub(in crate::config) choices: Vec<Choice>,
    /// Whether it may say more than one thing, as a response file does.
    pub(in crate::config) is_compound: bool,
}

/// A value for something that can have only one.
pub(in crate::config) struct Choice {
    /// What gets the value, as a message names it.
    pub(in crate::config) subject: String,
    /// The value, in the same text for each of its spellings.
    pub(in crate::config) value: String,
}

impl Statement {
    fn new(key: &str, item: Item, choice: Option<Choice>) -> Self {
        Self {
            entry: SettingEntry::new(key, item),
            choices: Vec::from_iter(choice),
            is_compound: false,
        }
    }

    /// Whether it is a flag. The compiler gets those after what the other keys stand for.
    pub(in crate::config) fn is_flag(&self) -> bool {
        self.entry.key.value == "flags"
    }

    /// The arguments that make it up, if it is a flag.
    pub(in crate::config) fn arguments(&self) -> impl Iterator<Item = Given<String>> {
        let items = self.entry.item.items().iter();
        items.filter_map(|item| Some(item.with(item.as_text()?.to_owned())))
    }
}

/// The statements of a table. Together they say what its entries say.
pub(in crate::config) fn of_entries(entries: &[SettingEntry], root: &Path) -> Vec<Statement> {
    let ignored = &mut Problems::default();
    let mut statements = Vec::new();
    let mut arguments = Vec::new();
    for entry in entries {
        let (key, item) = (entry.key.value.as_str(), &entry.item);
        match key {
            // A flag's value may come from the builder's next call.
            "flags" => arguments.extend(convert::to_arguments(key, item, ignored)),
            "defines" => statements.extend(of_defines(item)),
            "kernel-sets" | "rust-types" => {
                statements.extend(item.entries().iter().map(|pair| of_pair(key, pair)));
            }
            "budget" => statements.extend(item.entries().iter().map(of_limit)),
            _ if KEYS_THAT_ADD_UP.contains(&key) => {
                statements.push(Statement::new(key, item.clone(), None));
            }
            _ => {
                let choice = single_value(key, item).map(|value| Choice {
                    subject: format!("`{key}`"),
                    value,
                });
                statements.push(Statement::new(key, item.clone(), choice));
            }
        }
    }
    statements.extend(of_arguments(arguments, root));
    statements
}

/// One statement for each flag among a compiler's arguments.
pub(in crate::config) fn of_arguments(
    arguments: Vec<Given<String>>,
    root: &Path,
) -> Vec<Statement> {
    let mut statements = Vec::new();
    for flag in flags::classify(arguments, GivenBy::User) {
        let written = Given {
            value: flag.arguments[0].clone(),
            origin: flag.origin.clone(),
        };
        let is_response_file = written.value.starts_with('@');
        let mut choices = Vec::new();
        if is_response_file {
            let ignored = &mut Problems::default();
            let expanded = UserFlags::parse(vec![written.clone()], GivenBy::User, root, ignored);
            choices.extend(expanded.flags.iter().flat_map(choices_of_flag));
        } else {
            choices = choices_of_flag(&flag);
        }
        let texts = flag.arguments.into_iter();
        let items = texts.map(|text| written.with(Value::Text(text))).collect();
        statements.push(Statement {
            entry: SettingEntry::new("flags", written.with(Value::List(items))),
            is_compound: is_response_file || choices.len() > 1,
            choices,
        });
    }
    statements
}

fn of_defines(item: &Item) -> Vec<Statement> {
    let mut statements = Vec::new();
    for define in defines::parse("defines", item, &mut Problems::default()) {
        let definition = format!("{}={}", define.name.value, define.value);
        let choice = choice_of_macro(&definition, true);
        let item = define.name.with(Value::Text(definition));
        statements.push(Statement::new("defines", item, Some(choice)));
    }
    statements
}

/// The statement of one entry of a `budget`.
fn of_limit(limit: &SettingEntry) -> Statement {
    let choice = limit.item.parse_word::<u64>().map(|number| Choice {
        subject: format!("`budget.{}`", limit.key.value),
        value: number.to_string(),
    });
    let item = limit.key.with(Value::Table(vec![limit.clone()]));
    Statement::new("budget", item, choice)
}

/// The statement of one entry of a table that has a string for each name.
fn of_pair(key: &str, pair: &SettingEntry) -> Statement {
    let choice = pair.item.as_word().map(|word| Choice {
        subject: format!("`{key}.{}`", without_spaces(&pair.key.value)),
        value: without_spaces(word),
    });
    Statement::new(key, pair.key.with(Value::Table(vec![pair.clone()])), choice)
}

/// The value of a key that has only one, if it is valid.
fn single_value(key: &str, item: &Item) -> Option<String> {
    let ignored = &mut Problems::default();
    match (key, &item.value) {
        ("targets", _) => Some(format!(
            "{:?}",
            targets::parse_with_optional(item, ignored)?
        )),
        ("wave-size", _) => Some(WaveRequest::parse(key, item, ignored)?.words().join(" ")),
        ("min-hip", _) => Some(item.parse_word::<HipVersion>()?.to_string()),
        (_, Value::Bool(value)) => Some(value.to_string()),
        _ => Some(item.as_word()?.to_ascii_lowercase()),
    }
}

/// What a flag chooses, as far as we know that it has one value.
fn choices_of_flag(flag: &Flag) -> Vec<Choice> {
    let mut choices = Vec::new();
    for (definition, is_defined) in flag.macros() {
        choices.push(choice_of_macro(definition, is_defined));
    }
    if let Some((subject, value)) = flags::single_valued_option(flag) {
        choices.push(Choice {
            subject: format!("`{subject}`"),
            value: value.to_owned(),
        });
    }
    if let Some(pass) = &flag.only_for {
        for choice in &mut choices {
            choice.subject = format!("{} under `-Xarch_{pass}`", choice.subject);
        }
    }
    choices
}

/// The choice of a `-D`, or else of a `-U`, that is followed by this text.
fn choice_of_macro(definition: &str, is_defined: bool) -> Choice {
    let (name, rest) = definition.split_at(definition.find(['=', '(']).unwrap_or(definition.len()));
    let value = if !is_defined {
        "undefined".to_owned()
    } else if rest.contains('=') {
        rest.to_owned()
    } else {
        format!("{rest}=1")
    };
    Choice {
        subject: format!("the macro `{name}`"),
        value,
    }
}
