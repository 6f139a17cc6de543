//! No shortcut may change a kernel's code.
//!
//! The plain route is one run of clang's driver for each source and image. These tests hold
//! precompiled headers, the direct front end, early stops and generic targets against it. Each also
//! demands that its shortcut ran, since two plain builds would agree whatever the shortcut does.

mod audit;
mod beyond_tokens;
mod chip_macros;
mod chip_tests;
mod compare;
mod differential;
mod early_macros;
mod early_stop;
mod edit_sequences;
mod family_conditions;
mod initialisers;
mod known_headers;
mod no_shortcuts;
mod past_conditions;
mod pch_contents;
mod policy;
mod pragmas;
mod precompile_key;
mod report;
mod variables;
