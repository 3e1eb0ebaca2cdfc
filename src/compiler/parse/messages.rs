//! swc's errors in the words that V8 uses.

use super::{lexer, location, scan};
use crate::compiler::error::SyntaxError;
use swc_common::{BytePos, Spanned};
use swc_ecma_parser::error::{Error, SyntaxError as Kind};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenValue};

pub const IMPORT: &str = "Cannot use import statement outside a module";
pub const EXPORT: &str = "Unexpected token 'export'";
pub const IMPORT_META: &str = "Cannot use 'import.meta' outside a module";
/// The errors that show a script to be a module.
pub const MODULE_ONLY: [&str; 3] = [IMPORT, EXPORT, IMPORT_META];

pub const AWAIT: &str =
    "await is only valid in async functions and the top level bodies of modules";
pub const AWAIT_IN_PARAMETER: &str =
    "Illegal await-expression in formal parameters of an async function";
pub const YIELD_IN_PARAMETER: &str = "Yield expression not allowed in formal parameter";
pub const RESERVED_WORD: &str = "Unexpected reserved word";
pub const ESCAPED_KEYWORD: &str = "Keyword must not contain escaped characters";
pub const ASSIGNMENT_TARGET: &str = "Invalid left-hand side in assignment";
pub const PATTERN_TARGET: &str = "Invalid destructuring assignment target";
pub const ARROW_PARAMETERS: &str = "Malformed arrow function parameter list";
pub const UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";
pub const REGEXP_FLAGS: &str = "Invalid regular expression flags";
pub const SHORTHAND_INITIALIZER: &str = "Invalid shorthand property initializer";
pub const USING_PATTERN: &str = "using declarations may not have binding patterns";
pub const BIGINT_SIZE: &str = "Maximum BigInt size exceeded";
pub const INVALID_TOKEN: &str = "Invalid or unexpected token";
const END_OF_INPUT: &str = "Unexpected end of input";

/// Whether `early` has its own version of this rule. swc applies these too widely or too narrowly,
/// mostly because it misjudges what is strict, and it leaves the tree whole when they fail.
pub fn is_checked_later(kind: &Kind) -> bool {
    matches!(
        kind,
        // Strict mode
        Kind::LegacyOctal
            | Kind::LegacyDecimal
            | Kind::InvalidIdentInStrict(_)
            | Kind::EvalAndArgumentsInStrict
            | Kind::IllegalLanguageModeDirective
            | Kind::WithInStrict
            | Kind::TS1085
            | Kind::TS1100
            | Kind::TS1102
            | Kind::TS2410
            // Assignment targets
            | Kind::NotSimpleAssign
            | Kind::TS2406
            | Kind::VarInitializerInForInHead
            // What may stand where
            | Kind::DeclNotAllowed
            | Kind::UsingDeclNotAllowed
            | Kind::LabelledFunctionInStrict
            | Kind::LabelledGeneratorOrAsync
            | Kind::InvalidNewTarget
            | Kind::InvalidSuper
            | Kind::InvalidSuperCall
            | Kind::ArgumentsInClassField
            | Kind::ReturnNotAllowed
            | Kind::DuplicateConstructor
            // Labels and jumps
            | Kind::DuplicateLabel(_)
            | Kind::TS1105
            | Kind::TS1107
            | Kind::TS1115
            | Kind::TS1116
    )
}

pub fn translate(text: &str, error: &Error) -> SyntaxError {
    let span = error.span();
    let rest = scan::from(text, span.lo);
    let message = match error.kind() {
        Kind::WithLabel { inner, .. } => return translate(text, inner),
        Kind::Eof => return end_of_input(text, END_OF_INPUT),
        Kind::UnterminatedTpl => return end_of_input(text, END_OF_INPUT),
        Kind::UnterminatedBlockComment => return end_of_input(text, INVALID_TOKEN),
        Kind::UnterminatedStrLit | Kind::InvalidStrEscape if is_continued_string(rest) => {
            return end_of_input(text, INVALID_TOKEN);
        }
        Kind::Unexpected { .. }
        | Kind::UnexpectedTokenWithSuggestions { .. }
        | Kind::Expected(..)
        | Kind::ExpectedIdent
        | Kind::ExpectedSemi
        | Kind::ExpectedSemiForExprStmt { .. }
        | Kind::ReservedWordInObjShorthandOrPat
        | Kind::NullishCoalescingWithLogicalOp
        | Kind::NonTopLevelImportExport
        | Kind::TS1003
        | Kind::TS1005
        | Kind::TS1109 => return unexpected_token(text, span.lo),
        Kind::ImportExportInScript if rest.starts_with("export") => EXPORT.into(),
        kind => wording(kind).map_or_else(|| kind.msg().into_owned(), String::from),
    };
    SyntaxError::new(message, location(span))
}

fn wording(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::UnterminatedStrLit
        | Kind::UnexpectedChar { .. }
        | Kind::InvalidIdentChar
        | Kind::IdentAfterNum
        | Kind::ExpectedDigit { .. }
        | Kind::NumLitTerminatedWithExp
        | Kind::Hash => INVALID_TOKEN,
        Kind::UnterminatedRegExp => "Invalid regular expression: missing /",
        Kind::DuplicatedRegExpFlags(_)
        | Kind::UnknownRegExpFlags
        | Kind::UnicodeEscapeInRegExpFlags => REGEXP_FLAGS,
        Kind::ExpectedUnicodeEscape | Kind::InvalidUnicodeEscape => UNICODE_ESCAPE,
        Kind::BadCharacterEscapeSequence { expected } if expected.starts_with('2') => {
            "Invalid hexadecimal escape sequence"
        }
        Kind::BadCharacterEscapeSequence { .. } => UNICODE_ESCAPE,
        Kind::InvalidStrEscape => "Invalid escape sequence in a string or template",
        Kind::EscapeInReservedWord { .. } => ESCAPED_KEYWORD,
        Kind::LegacyCommentInModule => "HTML comments are not allowed in modules",
        Kind::ImportExportInScript => IMPORT,
        Kind::ImportMetaInScript => IMPORT_META,
        Kind::TopLevelAwaitInScript | Kind::AwaitInFunction => AWAIT,
        Kind::InvalidIdentInAsync => RESERVED_WORD,
        Kind::AwaitParamInAsync => AWAIT_IN_PARAMETER,
        Kind::YieldParamInGen => YIELD_IN_PARAMETER,
        Kind::InvalidAssignTarget => ASSIGNMENT_TARGET,
        Kind::ArrowNotAllowed => ARROW_PARAMETERS,
        Kind::InvalidPat => PATTERN_TARGET,
        Kind::AssignProperty => SHORTHAND_INITIALIZER,
        Kind::InvalidNameInUsingDecl => USING_PATTERN,
        Kind::LineBreakInThrow => "Illegal newline after throw",
        Kind::LineBreakBeforeArrow => "Unexpected token '=>'",
        Kind::EmptyParenExpr => "Unexpected token ')'",
        Kind::SpreadInParenExpr => "Unexpected token '...'",
        Kind::MultipleDefault { .. } => "More than one default clause in switch statement",
        Kind::NonLastRestParam | Kind::CommaAfterRestElement => "Rest element must be last element",
        Kind::TS1014 => "Rest parameter must be last formal parameter",
        Kind::TS1048 => "Rest parameter may not have a default initializer",
        Kind::ConstDeclarationsRequireInitialization => "Missing initializer in const declaration",
        Kind::PatVarWithoutInit => "Missing initializer in destructuring declaration",
        Kind::InitRequiredForUsingDecl => "Missing initializer in using declaration",
        Kind::GetterParam => "Getter must not have any formal parameters.",
        Kind::SetterParam | Kind::SetterParamRequired => {
            "Setter must have exactly one formal parameter."
        }
        Kind::RestPatInSetter => "Setter function argument must not be a rest parameter",
        Kind::AsyncConstructor => "Class constructor may not be an async method",
        Kind::GeneratorConstructor => "Class constructor may not be a generator",
        Kind::ConstructorAccessor => "Class constructor may not be an accessor",
        Kind::PropertyNamedConstructor => "Classes may not have a field named 'constructor'",
        Kind::PrivateConstructor => "Classes may not have a field named '#constructor'",
        Kind::TaggedTplInOptChain => "Invalid tagged template on optional chain",
        Kind::OptChainCannotFollowConstructorCall => "Invalid optional chain from new expression",
        Kind::UnaryInExp { .. } => {
            "Unary operator used immediately before exponentiation expression. \
             Parenthesis must be used to disambiguate operator precedence"
        }
        _ => return None,
    })
}

/// The error for the first token at or after `position`.
pub fn unexpected_token(text: &str, position: BytePos) -> SyntaxError {
    let start = text.len() - scan::from(text, position).len();
    let mut lexer = lexer(text, start, false);
    let found = lexer.next_token();
    let spelling = lexer.read_string(found.span);
    let message = match found.token {
        Token::Eof => return end_of_input(text, END_OF_INPUT),
        Token::Error => match lexer.get_token_value() {
            Some(TokenValue::Error(error)) => return translate(text, error),
            _ => INVALID_TOKEN.into(),
        },
        _ if follows_await(&text[..start]) && found.token.starts_expr() => AWAIT.into(),
        Token::At | Token::Hash => INVALID_TOKEN.into(),
        Token::Num | Token::BigInt => "Unexpected number".into(),
        Token::Str => "Unexpected string".into(),
        Token::NoSubstitutionTemplateLiteral | Token::TemplateHead => {
            "Unexpected template string".into()
        }
        Token::Await | Token::Enum => RESERVED_WORD.into(),
        token
            if matches!(token, Token::Ident | Token::Let | Token::Yield)
                || token.is_known_ident() =>
        {
            format!("Unexpected identifier '{spelling}'")
        }
        _ => format!("Unexpected token '{spelling}'"),
    };
    SyntaxError::new(message, location(found.span))
}

/// Outside async code `await` is read as a name, so the mistake shows at the token after it.
fn follows_await(before: &str) -> bool {
    let is_in_name = |last: char| last.is_alphanumeric() || matches!(last, '_' | '$' | '.');
    before.trim_end().strip_suffix("await").is_some_and(|rest| !rest.ends_with(is_in_name))
}

/// Whether every line of an unterminated string ends in a backslash.
fn is_continued_string(string: &str) -> bool {
    string.lines().all(|line| line.ends_with('\\'))
}

fn end_of_input(text: &str, message: &str) -> SyntaxError {
    let end = text.len() as u32;
    let location = crate::bytecode::Location { start: end, end, point: end };
    SyntaxError { incomplete: true, ..SyntaxError::new(message, location) }
}
