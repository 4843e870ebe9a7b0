//! Chapter numbers as people write them.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numerals {
    Arabic,
    Chinese,
    Roman,
    Spelled,
}

const CHINESE_DIGITS: [&str; 10] =
    ["零〇○", "一壹", "二两兩贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
const CHINESE_UNITS: [(u32, &str); 7] =
    [(10_000, "万萬"), (1000, "千仟"), (100, "百佰"), (10, "十拾"), (20, "廿"), (30, "卅"), (40, "卌")];
const ROMAN: [(u32, &str); 13] = [
    (1000, "M"),
    (900, "CM"),
    (500, "D"),
    (400, "CD"),
    (100, "C"),
    (90, "XC"),
    (50, "L"),
    (40, "XL"),
    (10, "X"),
    (9, "IX"),
    (5, "V"),
    (4, "IV"),
    (1, "I"),
];
const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const LARGEST: u32 = 99_999;

fn chinese_digit(c: char) -> Option<u32> {
    CHINESE_DIGITS.iter().zip(0..).find(|(forms, _)| forms.contains(c)).map(|(_, digit)| digit)
}

fn chinese_unit(c: char) -> Option<u32> {
    CHINESE_UNITS.iter().find(|(_, forms)| forms.contains(c)).map(|(unit, _)| *unit)
}

/// The number that `text` starts with, and what follows it.
pub fn leading(text: &str) -> Option<(u32, Numerals, &str)> {
    type Reader = fn(&str) -> Option<(u32, &str)>;
    let readers: [(Numerals, Reader); 4] = [
        (Numerals::Arabic, arabic),
        (Numerals::Chinese, chinese),
        (Numerals::Roman, roman),
        (Numerals::Spelled, spelled),
    ];
    readers
        .into_iter()
        .find_map(|(numerals, read)| read(text).map(|(number, rest)| (number, numerals, rest)))
        .filter(|(number, ..)| *number <= LARGEST)
}

fn split_run(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

fn arabic(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = split_run(text, |c| c.is_ascii_digit());
    Some((digits.parse().ok()?, rest))
}

/// Reads 一百零五, the positional 一〇五, and the short 一百十九 and 廿三.
fn chinese(text: &str) -> Option<(u32, &str)> {
    let (run, rest) = split_run(text, |c| chinese_digit(c).or(chinese_unit(c)).is_some());
    let (mut total, mut digits) = (0_u32, None::<u32>);
    for c in run.chars() {
        match chinese_unit(c) {
            Some(unit) => {
                total = total.checked_add(digits.take().filter(|&digits| digits > 0).unwrap_or(1).checked_mul(unit)?)?
            }
            None => digits = Some(digits.unwrap_or(0).checked_mul(10)?.checked_add(chinese_digit(c)?)?),
        }
    }
    (!run.is_empty()).then_some((total.checked_add(digits.unwrap_or(0))?, rest))
}

fn roman(text: &str) -> Option<(u32, &str)> {
    let (word, rest) = split_run(text, char::is_alphanumeric);
    let upper =
        Some(word).filter(|word| word.bytes().all(|byte| b"IVXLCDMivxlcdm".contains(&byte)))?.to_ascii_uppercase();
    let (mut left, mut number) = (upper.as_str(), 0);
    for (value, letters) in ROMAN {
        while let Some(shorter) = left.strip_prefix(letters) {
            (left, number) = (shorter, number + value);
        }
    }
    (number > 0 && write(number, Numerals::Roman) == upper).then_some((number, rest))
}

fn spelled(text: &str) -> Option<(u32, &str)> {
    let (mut number, mut rest) = (None::<u32>, text);
    loop {
        let joined = rest.trim_start_matches([' ', '-']);
        let (word, after) = split_run(
            joined.strip_prefix("and ").filter(|_| number >= Some(100)).unwrap_or(joined),
            char::is_alphabetic,
        );
        let position = |list: &str| {
            list.split(' ').zip(0_u32..).find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, index)| index)
        };
        let so_far = number.unwrap_or(0);
        number = Some(match (position(SMALL), position(TENS)) {
            (Some(small), _) if so_far % 100 == 0 || (so_far % 10 == 0 && so_far % 100 >= 20 && small < 10) => {
                so_far + small
            }
            (_, Some(tens)) if so_far % 100 == 0 => so_far + 20 + 10 * tens,
            _ if word.eq_ignore_ascii_case("hundred") && (1..10).contains(&so_far) => so_far * 100,
            _ => return number.map(|number| (number, rest)),
        });
        rest = after;
    }
}

pub fn write(number: u32, numerals: Numerals) -> String {
    let mut left = number;
    let mut out = String::new();
    match numerals {
        Numerals::Roman => {
            for (value, letters) in ROMAN {
                out.push_str(&letters.repeat((left / value) as usize));
                left %= value;
            }
        }
        Numerals::Chinese if (1..10_000).contains(&number) => {
            for (unit, name) in [(1000, "千"), (100, "百"), (10, "十"), (1, "")] {
                let digit = left / unit;
                left %= unit;
                if digit > 0 {
                    out.extend(CHINESE_DIGITS[digit as usize].chars().take(usize::from(!(unit == 10 && number < 20))));
                    out.push_str(name);
                } else if left > 0 && !out.is_empty() && !out.ends_with('零') {
                    out.push('零');
                }
            }
        }
        _ => out = number.to_string(),
    }
    out
}
