//! Book and model text is data. Whatever a terminal would obey is shown instead.

use std::borrow::Cow;
use std::fmt::Write;

/// The visible character that stands for a control character or a bidirectional override.
pub fn stand_in(c: char) -> Option<char> {
    match c {
        '\0'..='\u{1f}' => char::from_u32(0x2400 + c as u32),
        '\u{7f}' => Some('␡'),
        '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

/// For the command line, where line ends and tabs are harmless.
pub fn escape(text: &str) -> Cow<'_, str> {
    let replacement = |c: char| stand_in(c).filter(|_| c != '\n' && c != '\t');
    if may_have_controls(text) && text.chars().any(|c| replacement(c).is_some()) {
        text.chars().map(|c| replacement(c).unwrap_or(c)).collect()
    } else {
        text.into()
    }
}

/// JSON escapes only the first 32 control characters. This does the rest, and keeps the value.
pub fn escape_json(json: &str) -> Cow<'_, str> {
    if !may_have_controls(json) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && stand_in(c).is_some() {
            let _ = write!(escaped, "\\u{:04x}", c as u32);
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// By their bytes, which is many times quicker than decoding.
fn may_have_controls(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_plain = |byte: &u8| (*byte >= b' ' || *byte == b'\n') & (*byte != 0x7f);
    !bytes.iter().fold(true, |all, byte| all & is_plain(byte))
        || memchr::memchr2_iter(0xc2, 0xe2, bytes).any(|at| text[at..].chars().next().and_then(stand_in).is_some())
}
