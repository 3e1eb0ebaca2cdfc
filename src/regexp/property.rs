//! The sets that `\p{…}` names.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use super::set::{CharSet, ClassSet, MAX_CODE_POINT};

/// The set for what stands between the braces, which must be spelled exactly.
pub fn lookup(expression: &str) -> Option<Arc<ClassSet>> {
    // Finding a set walks all of Unicode. Only valid names are kept, so the cache is bounded.
    static CACHE: Mutex<BTreeMap<String, Arc<ClassSet>>> = Mutex::new(BTreeMap::new());
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(set) = cache.get(expression) {
        return Some(Arc::clone(set));
    }
    let set = Arc::new(characters(expression).map(ClassSet::from).or_else(|| emoji(expression))?);
    cache.insert(expression.to_owned(), Arc::clone(&set));
    Some(set)
}

fn characters(expression: &str) -> Option<CharSet> {
    match expression.split_once('=') {
        None => category(expression).or_else(|| binary(expression)),
        Some(("General_Category" | "gc", value)) => category(value),
        Some(("Script" | "sc", value)) => script(value, |script| {
            CodePointMapData::<Script>::new().iter_ranges_for_value(script).collect()
        }),
        Some(("Script_Extensions" | "scx", value)) => script(value, |script| {
            ScriptWithExtensions::new().get_script_extensions_ranges(script).collect()
        }),
        Some(_) => None,
    }
}

fn category(name: &str) -> Option<CharSet> {
    let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name)?;
    Some(CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group).collect())
}

fn script(name: &str, members: impl Fn(Script) -> CharSet) -> Option<CharSet> {
    let set = members(PropertyParser::<Script>::new().get_strict(name)?);
    // ICU also knows the ISO 15924 codes of scripts that Unicode has no characters for.
    (!set.ranges().is_empty()).then_some(set)
}

fn binary(name: &str) -> Option<CharSet> {
    match name {
        "Any" => Some(CharSet::of(&[(0, MAX_CODE_POINT)])),
        "ASCII" => Some(CharSet::of(&[(0, 0x7F)])),
        "Assigned" => Some(category("Unassigned")?.complement()),
        "space" => binary("White_Space"),
        _ => Some(CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges().collect()),
    }
}

/// The properties of strings. ICU has only `Basic_Emoji`, so the rest come from the list of all
/// emoji, told apart by the shapes in <https://unicode.org/reports/tr51/#Emoji_Sets>.
fn emoji(name: &str) -> Option<ClassSet> {
    const JOINER: u32 = 0x200D;
    let has_shape: fn(&[u32]) -> bool = match name {
        "Basic_Emoji" => |_| false,
        "Emoji_Keycap_Sequence" => |emoji| matches!(emoji, [.., 0x20E3]),
        "RGI_Emoji_Flag_Sequence" => |emoji| matches!(emoji, [0x1F1E6..=0x1F1FF, _]),
        "RGI_Emoji_Modifier_Sequence" => |emoji| matches!(emoji, [_, 0x1F3FB..=0x1F3FF]),
        "RGI_Emoji_Tag_Sequence" => |emoji| matches!(emoji, [.., 0xE007F]),
        "RGI_Emoji_ZWJ_Sequence" => |emoji| emoji.contains(&JOINER),
        "RGI_Emoji" => |_| true,
        _ => return None,
    };
    let mut members: Vec<_> = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"))
        .lines()
        .map(code_points)
        .filter(|emoji| has_shape(emoji))
        .collect();
    if matches!(name, "Basic_Emoji" | "RGI_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.to_code_point_inversion_list_string_list();
        members.extend(basic.code_points().iter_chars().map(|single| vec![single.into()]));
        members.extend(basic.strings().iter().map(code_points));
    }
    Some(ClassSet::from_strings(members))
}

fn code_points(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}
