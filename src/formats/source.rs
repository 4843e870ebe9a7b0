//! A source file's bytes as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::message::{AtPath, Message, Result};
use crate::{failed, msg, prose};

pub const LARGEST: u64 = 256 << 20;
/// The detector is slow, and this much text after the first non-ASCII byte is plenty for it.
const SAMPLE: usize = 64 << 10;

pub struct Decoded {
    pub text: String,
    pub encoding: &'static str,
    pub doubt: Option<Message>,
}

pub fn read(path: &Path, label: Option<&str>) -> Result<Decoded> {
    let file = File::open(path).at(path)?;
    let mut bytes = Vec::new();
    if file.metadata().at(path)?.len() > LARGEST
        || file.take(LARGEST + 1).read_to_end(&mut bytes).at(path)? as u64 > LARGEST
    {
        return Err(failed!("error.too_large", path = path, limit = LARGEST >> 20));
    }
    decode(path, &bytes, label)
}

/// A file in any encoding that a manuscript may have.
pub fn text_of(path: &Path) -> Result<String> {
    read(path, None).map(|decoded| decoded.text)
}

/// `path` is only for messages.
pub fn decode(path: &Path, bytes: &[u8], label: Option<&str>) -> Result<Decoded> {
    let encoding = match label {
        Some(label) => {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| failed!("error.encoding_label", label = label))?
        }
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
            detector.feed(&bytes[..end], end == bytes.len());
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    let (text, encoding, damaged) = encoding.decode(bytes);
    let lost = if damaged { text.matches(char::REPLACEMENT_CHARACTER).count() } else { 0 };
    if text.matches('\0').count() * 1000 > text.len() {
        return Err(failed!("error.not_text", path = path));
    }
    if lost * 300 > text.len() {
        return Err(failed!("error.mojibake", path = path, encoding = encoding.name()));
    }
    let doubt = damaged.then(|| msg!("import.undecodable", count = lost, encoding = encoding.name(), path = path));
    Ok(Decoded { text: prose::clean(text.into_owned()), encoding: encoding.name(), doubt })
}
