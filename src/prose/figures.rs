//! The numbers that a text gives, in digits or in words.

use std::collections::BTreeSet;

use super::narrow;

/// "One" and 一 are left out, since they mostly count nothing.
const NUMBER_WORDS: &str = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen";
const NUMERALS: &str = "零〇一二两兩三四五六七八九十百千万萬亿億";
const IDIOMS: [&str; 12] =
    ["十分", "万分", "萬分", "千万", "千萬", "万一", "萬一", "一一", "四周", "四下", "四处", "四處"];

pub fn figures(text: &str) -> BTreeSet<String> {
    let text: String = text.chars().map(narrow).collect::<String>().to_lowercase();
    let text = IDIOMS.iter().fold(text, |text, idiom| text.replace(idiom, " "));
    let digits = text.split(|c: char| !c.is_ascii_digit());
    let numerals = text.split(|c| !NUMERALS.contains(c)).filter(|run| *run != "一");
    // "Sixty-one" is one figure, and not the same as "sixty".
    let words = text
        .split(|c: char| !c.is_ascii_alphabetic() && c != '-')
        .filter(|word| NUMBER_WORDS.split(' ').any(|number| word.split('-').next() == Some(number)));
    digits.chain(numerals).chain(words).filter(|figure| !figure.is_empty()).map(str::to_owned).collect()
}
