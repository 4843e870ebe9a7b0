use crate::message::Message;
use crate::prose::{is_ideograph, narrow};

crate::named_enum! {
    #[derive(Default)]
    pub enum Language {
        #[default]
        English = "en",
        Chinese = "zh",
    }
}

impl Language {
    /// Reads a name or a locale tag: `zh`, `zh_CN.UTF-8`, `English`, `中文`.
    pub fn from_tag(tag: &str) -> Option<Self> {
        match tag.trim().chars().map(narrow).collect::<String>().to_lowercase().split(['-', '_', '.']).next()? {
            "en" | "english" | "英文" | "英语" => Some(Self::English),
            "zh" | "chinese" | "中文" | "汉语" => Some(Self::Chinese),
            _ => None,
        }
    }

    /// The language that most of `text` is in. One Han character weighs about three letters.
    pub fn of(text: &str) -> Self {
        let balance: i64 =
            text.chars().map(|c| 3 * i64::from(is_ideograph(c)) - i64::from(c.is_ascii_alphabetic())).sum();
        if balance > 0 { Self::Chinese } else { Self::English }
    }

    /// What length is counted in.
    pub fn unit(self) -> Message {
        Message::named("unit", self.id())
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        if self == Self::Chinese { chinese } else { english }
    }

    /// What stands between a label and its value.
    pub fn colon(self) -> &'static str {
        self.pick(": ", "：")
    }

    /// What stands between the items of a list.
    pub fn comma(self) -> &'static str {
        self.pick(", ", "、")
    }

    /// What stands between two words.
    pub fn space(self) -> &'static str {
        self.pick(" ", "")
    }
}
