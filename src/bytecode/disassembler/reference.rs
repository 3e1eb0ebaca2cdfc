//! Writes `docs/instructions.md` from the instruction table.

use crate::bytecode::{Description, Flow, Instruction};

const INTRODUCTION: &str = "\
# Instructions

joke compiles JavaScript to code for a stack machine. `joke -A script.js` lists that code.

Each row gives an instruction's operands, then the values that it takes from the operand stack and
those that it leaves there, with the top last. `..arguments` stands for as many values as the
operand `arguments` says. After an instruction marked *ends*, the next one does not run.

This page is generated from the table in `src/bytecode/instruction.rs`. To bring it up to date, run
`UPDATE_DOCS=1 cargo test --lib reference`.

| Instruction | Operands | Stack | Meaning |
|---|---|---|---|
";

/// The instruction set, as Markdown.
pub fn instruction_reference() -> String {
    Instruction::TABLE.iter().fold(INTRODUCTION.into(), |page: String, entry| page + &row(entry))
}

fn row(entry: &Description) -> String {
    format!(
        "| `{}` | {} | `[{}]` → `[{}]`{} | {} |\n",
        entry.mnemonic(),
        entry.operands.join(", "),
        entry.inputs.join(" "),
        entry.outputs.join(" "),
        if entry.flow == Flow::Ends { " *ends*" } else { "" },
        entry.documentation.trim().replace('|', "\\|"),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_is_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/instructions.md");
        let expected = super::instruction_reference();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &expected).unwrap();
        }
        let page = std::fs::read_to_string(path).unwrap();
        assert!(page.lines().eq(expected.lines()), "run UPDATE_DOCS=1 cargo test --lib reference");
    }
}
