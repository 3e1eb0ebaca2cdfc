//! `Intl.DisplayNames`: <https://tc39.es/ecma402/#intl-displaynames-objects>

use super::data;
use super::negotiate::{self, Resolved};
use super::options::{Options, Record, WIDTHS, Word, to_text, unsupported};
use super::service::{self, STATICS, Service};
use crate::runtime::*;
use icu::experimental::displaynames::multi::{
    LanguageDisplayNames, LocaleDisplayNamesFormatter, RegionDisplayNames, ScriptDisplayNames,
};
use icu::experimental::displaynames::{DisplayNamesOptions, LanguageDisplay, Style};
use icu::locale::subtags::{Region, Script};

const KINDS: &[Word] = &["language", "region", "script", "currency", "calendar", "dateTimeField"];

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "DisplayNames",
    2,
    service::construct::<DisplayNames>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<DisplayNames>),
    method("of", 1, of),
    to_string_tag("Intl.DisplayNames"),
]);

struct DisplayNames {
    resolved: Resolved,
    style: Word,
    kind: Word,
    fallback: Word,
    language_display: Word,
    names: Names,
}

enum Names {
    Language(LanguageDisplayNames, Box<LocaleDisplayNamesFormatter>),
    Region(RegionDisplayNames),
    Script(ScriptDisplayNames),
}

impl Service for DisplayNames {
    const NAME: &'static str = "Intl.DisplayNames";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (resolved, options) = Resolved::read(cx, locales, options, Options::require)?;
        let style = options.choice(cx, "style", WIDTHS)?;
        let Some(kind) = options.word(cx, "type", KINDS)? else {
            return Err(cx.type_error("Intl.DisplayNames needs the option type"));
        };
        let fallback = options.choice(cx, "fallback", &["code", "none"])?;
        let language_display = options.choice(cx, "languageDisplay", &["dialect", "standard"])?;
        let mut settings = DisplayNamesOptions::default();
        settings.style = (style != "long").then_some(Style::Short);
        if language_display == "standard" {
            settings.language_display = LanguageDisplay::Standard;
        }
        let locale = (&resolved.locale).into();
        let names = match kind {
            "language" => Names::Language(
                data::loaded(cx, LanguageDisplayNames::try_new(locale, settings))?,
                data::loaded(cx, LocaleDisplayNamesFormatter::try_new(locale, settings))?.into(),
            ),
            "region" => {
                Names::Region(data::loaded(cx, RegionDisplayNames::try_new(locale, settings))?)
            }
            "script" => {
                Names::Script(data::loaded(cx, ScriptDisplayNames::try_new(locale, settings))?)
            }
            _ => return Err(unsupported(cx, format_args!("display names of type: \"{kind}\""))),
        };
        Ok(Self { resolved, style, kind, fallback, language_display, names })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("style", self.style)?;
        record.text("type", self.kind)?;
        record.text("fallback", self.fallback)?;
        record
            .optional("languageDisplay", (self.kind == "language").then_some(self.language_display))
    }
}

impl Names {
    /// The canonical form of a well-formed code, and its name if it has one.
    fn look_up(&self, code: &str) -> Option<(String, Option<String>)> {
        Some(match self {
            Self::Language(languages, locales) => {
                let locale = negotiate::parse(code).filter(|it| it.extensions.is_empty())?;
                let locale = negotiate::canonical(locale);
                let name = languages.of(locale.id.language).map(|_| locales.of(&locale).into());
                (locale.to_string(), name)
            }
            Self::Region(names) => {
                let region: Region = code.parse().ok()?;
                (region.to_string(), names.of(region).map(String::from))
            }
            Self::Script(names) => {
                let script: Script = code.parse().ok()?;
                (script.to_string(), names.of(script).map(String::from))
            }
        })
    }
}

fn of(cx: &mut Context, args: Args) -> Result<Local> {
    let display = service::this::<DisplayNames>(cx, args)?;
    let code = to_text(cx, args.get(cx, 0))?;
    let Some((code, name)) = display.names.look_up(&code) else {
        return Err(cx.range_error(format!("Invalid {} code: {code}", display.kind)));
    };
    let name = name.or((display.fallback == "code").then_some(code));
    name.map_or(Ok(Local::UNDEFINED), |name| Ok(cx.new_string(name)?.into()))
}
