//! Seeded filler that passes the gates: no sentence of it repeats, and it ends with a full stop.

const WORDS: &str = "harbour lantern rope ledger clerk gull tide cellar ink window stair coat bell key barrel \
    market ferry letter candle kettle orchard bridge meadow wagon basket chimney garden mirror pocket shutter \
    carried folded counted watched opened mended lifted followed crossed weighed painted buried traded \
    narrow quiet bitter early heavy green crooked patient hollow distant salted borrowed plain damp \
    the a her his their that another every beside under beyond against toward with and while before";
const CHARACTERS: &str = "山水田园米盐茶布舟桥塔井村镇市集店铺账册笔墨纸砚钟鼓旗伞鞋帽衣袖手足肩背眉目\
    晨午晚春夏秋冬东西南北远近高低新旧长短轻重青白红黄买卖借还送迎问答写读数量搬运修补晒煮他她们的了在和把又也就才";

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Exactly `words` words, in paragraphs of about forty.
pub fn english(seed: u64, words: usize) -> String {
    let vocabulary: Vec<&str> = WORDS.split_whitespace().collect();
    paragraphs(seed, words, " ", |random, length| {
        let sentence = (0..length).map(|_| vocabulary[random.below(vocabulary.len())]).collect::<Vec<_>>().join(" ");
        format!("{}{}.", sentence[..1].to_uppercase(), &sentence[1..])
    })
}

/// Exactly `characters` characters, punctuation included.
pub fn chinese(seed: u64, characters: usize) -> String {
    let alphabet: Vec<char> = CHARACTERS.chars().collect();
    paragraphs(seed, characters, "", |random, length| {
        (1..length).map(|_| alphabet[random.below(alphabet.len())]).chain(['。']).collect()
    })
}

fn paragraphs(seed: u64, total: usize, space: &str, sentence: impl Fn(&mut Random, usize) -> String) -> String {
    let (mut random, mut left, mut sentences) = (Random(seed.wrapping_mul(0x9e37_79b9)), total, Vec::new());
    while left > 0 {
        let length = if left < 16 { left } else { 8 + random.below(6) };
        sentences.push(sentence(&mut random, length));
        left -= length;
    }
    sentences.chunks(4).map(|paragraph| paragraph.join(space)).collect::<Vec<_>>().join("\n\n")
}

/// A complete card, with any further lines.
pub fn card(title: &str, more: &str) -> String {
    format!(
        "# {title}\n- goal: Mara finds the seal\n- opening: The quay at dawn\n- obstacle: The tide\n- payoff: She has it\n\
         - change: She is followed\n- threads: plants the key\n- hook: A knock\n{more}\n"
    )
}

/// A chapter of clean filler that ends with these paragraphs.
pub fn chapter(number: u32, ending: &str) -> String {
    let filler = if ending.contains(['。', '”']) && !ending.contains(' ') {
        chinese(number.into(), 150)
    } else {
        english(number.into(), 150)
    };
    format!("# {number}\n\n{filler}\n\n{ending}\n")
}

/// A ledger's entry, as the author would type it.
pub fn fact(entity: &str, key: &str, value: &str) -> String {
    format!("[[fact]]\nentity = \"{entity}\"\nkey = \"{key}\"\nvalue = \"{value}\"\n")
}
