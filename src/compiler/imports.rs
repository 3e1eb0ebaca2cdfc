//! Parting a REPL's input into its `import` declarations, which need a module, and the rest.

use super::SyntaxError;
use super::parse::{self, Goal};
use crate::bytecode::Source;

pub struct Parted {
    /// A module that has the declarations, and exports all that they bind.
    pub module: String,
    pub names: Vec<String>,
    /// The input with spaces in their place, so that its positions are kept.
    pub rest: String,
}

/// Gives none if the source imports nothing.
pub fn part(source: &Source) -> Result<Option<Parted>, SyntaxError> {
    parse::with_tree(source, &Goal::Module, |program, _| {
        let items = program.as_module().into_iter().flat_map(|module| &module.body);
        let (mut module, mut names, mut rest) = (String::new(), Vec::new(), String::new());
        let mut copied = 0;
        for import in items.filter_map(|item| item.as_module_decl()?.as_import()) {
            let location = parse::location(import.span);
            let text = source.excerpt(location);
            module.extend([text, "\n"]);
            names.extend(import.specifiers.iter().map(|it| it.local().sym.to_string()));
            rest.extend([&source.text[copied..location.start as usize], ";"]);
            rest.extend(text.chars().skip(1).map(|it| if it == '\n' { it } else { ' ' }));
            copied = location.end as usize;
        }
        rest += &source.text[copied..];
        module += &format!("export {{ {} }};", names.join(", "));
        Ok((copied > 0).then_some(Parted { module, names, rest }))
    })
}
