//! Languages by their codes, such as `pt-BR`: matching them, and their plurals.

use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use unic_langid::LanguageIdentifier;

/// A code as BCP 47 writes it, from `PT_br` or `de_DE.UTF-8`.
pub(crate) fn normalised(code: &str) -> Option<String> {
    let code = code.trim().split(['.', '@']).next()?.parse::<LanguageIdentifier>().ok()?;
    // A heading such as `max` or `key` has the form of a code too.
    let language = code.language.as_str();
    let is_known = rules(language).is_some() && language != "und";
    (language.len() == 2 || language.len() == 3 && is_known).then(|| code.to_string())
}

fn primary(code: &str) -> &str {
    match code.split('-').next().unwrap_or_default() {
        "nb" | "nn" => "no",
        other => other,
    }
}

fn is_traditional_chinese(code: &str) -> bool {
    let has = |parts: &[&str]| code.split('-').any(|part| parts.contains(&part));
    primary(code) == "zh" && has(&["Hant", "TW", "HK", "MO"]) && !has(&["Hans"])
}

/// The nearest of those `offered` to a `wanted` one, if any is of the same language.
pub(crate) fn best_match<'a>(wanted: &str, offered: &[&'a str]) -> Option<&'a str> {
    let wanted = normalised(wanted)?;
    let related = offered.iter().copied().filter(|code| primary(code) == primary(&wanted));
    related.min_by_key(|code| {
        let is_other_script = is_traditional_chinese(code) != is_traditional_chinese(&wanted);
        let strays = code.split('-').filter(|part| wanted.split('-').all(|own| own != *part));
        (
            is_other_script,
            strays.count(),
            usize::MAX - code.len() * usize::from(wanted.starts_with(code)),
        )
    })
}

pub(crate) fn is_right_to_left(code: &str) -> bool {
    ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"].contains(&primary(code))
        || code.contains("-Arab")
}

fn rules(code: &str) -> Option<PluralRules> {
    PluralRules::create(code.parse::<LanguageIdentifier>().ok()?, PluralRuleType::CARDINAL).ok()
}

/// CLDR's name for the form that `count` takes. A language that it lacks counts as English does.
pub(super) fn plural_form(code: &str, count: f64) -> &'static str {
    let rules = rules(code).or_else(|| rules(primary(code))).or_else(|| rules("en"));
    match rules.and_then(|rules| rules.select(&*count.to_string()).ok()) {
        Some(PluralCategory::ZERO) => "zero",
        Some(PluralCategory::ONE) => "one",
        Some(PluralCategory::TWO) => "two",
        Some(PluralCategory::FEW) => "few",
        Some(PluralCategory::MANY) => "many",
        _ => "other",
    }
}

/// The forms that whole numbers take in a language.
pub fn plural_forms(code: &str) -> Vec<&'static str> {
    let taken = Vec::from_iter((0..=120).map(|count| plural_form(code, count.into())));
    super::PLURAL_FORMS.into_iter().filter(|form| taken.contains(form)).collect()
}
