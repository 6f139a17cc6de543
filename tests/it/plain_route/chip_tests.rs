//! Ways for a source to ask which chip it is compiled for, most of them hard to see without a
//! preprocessor.
//!
//! Each form opens a conditional. In it, `@CHIP@` stands for a name such as `gfx1201`, `@NUMBER@`
//! for its `1201`, and `@LETTERS@` for that number with commas between the digits.

/// Forms whose condition holds for the chip alone, each with a name that can be a source's.
pub(super) const TESTS: &[(&str, &str)] = &[
    ("control", "#ifdef __@CHIP@__"),
    (
        "glob_in_warning",
        "#warning build with kernels/*.hip\n#ifdef __@CHIP@__",
    ),
    ("art_in_comment", "// tree:   /\\\n\n#ifdef __@CHIP@__"),
    (
        "lone_return",
        "// This comment ends here.\r#ifdef __@CHIP@__",
    ),
    ("splice", "#ifdef __g\\\nfx@NUMBER@__"),
    ("splice_with_blanks", "#ifdef __gf\\ \t\nx@NUMBER@__"),
    (
        "many_splices",
        "#ifdef _\\\n_g\\\n\\\nf\\\nx\\\n@NUMBER@_\\\n_",
    ),
    (
        "spliced_comment_end",
        "/* It ends here: *\\\n/\n#ifdef __@CHIP@__",
    ),
    ("digraph", "%:ifdef __@CHIP@__"),
    (
        "comment_in_directive",
        "/* a */ # /* b\n */ if /* c */ defined __@CHIP@__",
    ),
    (
        "raw_string",
        "static_assert(sizeof(R\"x(\")\" /*\n)x\") > 1, \"\");\n#ifdef __@CHIP@__",
    ),
    (
        "quote_in_character",
        "static_assert('\"' != 1'0, \"/*\");\n#ifdef __@CHIP@__",
    ),
    (
        "skipped_apostrophe",
        "#if 0\nit's under kernels/*.hip\n#endif\n#ifdef __@CHIP@__",
    ),
    (
        "two_pieces",
        "#define GLUE(a, b) a##b\n#if GLUE(__gf, x@NUMBER@__)",
    ),
    (
        "pasted_number",
        "#define IS_CHIP(n) __gfx##n##__\n#if IS_CHIP(@NUMBER@)",
    ),
    (
        "digraph_paste",
        "#define WELD(a, b, c) a %:%: b %:%: c\n#if WELD(__g, fx, @NUMBER@__)",
    ),
    (
        "single_letters",
        "#define SPELL(a, b, c, d) _##_##g##f##x##a##b##c##d##_##_\n#if SPELL(@LETTERS@)",
    ),
];

/// The same, for a compile that has trigraphs turned on.
pub(super) const TRIGRAPH_TESTS: &[(&str, &str)] = &[
    ("trigraph_directive", "??=ifdef __@CHIP@__"),
    ("trigraph_splice", "#ifdef __g??/\nfx@NUMBER@__"),
    (
        "trigraph_paste",
        "#define FUSE(a, b) a ??=??= b\n#if FUSE(__gf, x@NUMBER@__)",
    ),
    (
        "trigraph_escape",
        "static_assert(sizeof(\"??/\" /*\") > 1, \"\");\n#ifdef __@CHIP@__",
    ),
];

/// Forms that name the chip, and whose condition holds for no target.
pub(super) const DECOYS: &[(&str, &str)] = &[
    ("line_comment", "// Tuned on __@CHIP@__.\n#if 0"),
    ("block_comment", "/*\n#ifdef __@CHIP@__\n*/\n#if 0"),
    (
        "swallowed_line",
        "// The next line is part of this comment. \\\n#ifdef __@CHIP@__\n#if 0",
    ),
    ("string", "static_assert(true, \"__@CHIP@__\");\n#if 0"),
    (
        "directive_in_raw_string",
        "static_assert(sizeof(R\"(\n#ifdef __@CHIP@__\n)\") > 1, \"\");\n#if 0",
    ),
    ("dead_condition", "#if 0 && defined(__@CHIP@__)"),
];

/// Lines that define the macro `answer` as 1 where the form's condition holds, and as 0 elsewhere.
pub(super) fn ask(form: &str, chip: &str, answer: &str) -> String {
    let number = chip.strip_prefix("gfx").unwrap();
    let letters: Vec<_> = number.chars().map(String::from).collect();
    let opening = form
        .replace("@CHIP@", chip)
        .replace("@NUMBER@", number)
        .replace("@LETTERS@", &letters.join(", "));
    format!("{opening}\n#define {answer} 1\n#else\n#define {answer} 0\n#endif\n")
}
