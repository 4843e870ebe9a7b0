//! The zip files of XML that DOCX and EPUB are, read within limits.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::source::{self, LARGEST};
use crate::failed;
use crate::message::{AtPath, Error, Result};

pub(super) struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// How many more bytes may be unpacked.
    left: u64,
}

pub(super) enum Markup<'a> {
    Open(&'a str, &'a Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

pub(super) struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    /// By its name without any prefix.
    pub fn get(&self, name: &str) -> Option<String> {
        let found =
            self.0.attributes().with_checks(false).flatten().find(|one| one.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).map_or_else(|_| found.value.to_string(), Into::into))
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(path).at(path)?));
        Ok(Self { zip: zip.map_err(|cause| damaged(path, &cause))?, path: path.to_owned(), left: LARGEST })
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    pub fn damaged(&self, cause: &str) -> Error {
        damaged(&self.path, &cause)
    }

    fn text(&mut self, name: &str) -> Result<String> {
        let (path, mut bytes) = (&self.path, Vec::new());
        let entry = self.zip.by_name(name).map_err(|cause| damaged(path, &format!("{name}: {cause}")))?;
        let too_large = || failed!("error.too_large", path = path, limit = LARGEST >> 20);
        // The size that an entry claims is checked first, and then held to.
        let size = entry.size();
        self.left = self.left.checked_sub(size).ok_or_else(too_large)?;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(path, &format!("{name}: {cause}")))?;
        if bytes.len() as u64 > size {
            return Err(damaged(path, &name));
        }
        source::decode(path, &bytes, None).map(|decoded| decoded.text).map_err(|_| damaged(path, &name))
    }

    /// Reads one entry as XML, forgiving the unclosed tags that e-books are full of.
    pub fn walk(&mut self, name: &str, mut see: impl FnMut(Markup<'_>)) -> Result<()> {
        let text = self.text(name)?;
        let mut reader = Reader::from_str(&text);
        let config = reader.config_mut();
        (
            config.check_end_names,
            config.allow_unmatched_ends,
            config.allow_dangling_amp,
            config.expand_empty_elements,
        ) = (false, true, true, true);
        loop {
            match reader.read_event().map_err(|cause| self.damaged(&format!("{name}: {cause}")))? {
                Event::Start(tag) => see(Markup::Open(tag.local_name().as_ref(), &Attributes(&tag))),
                Event::End(tag) => see(Markup::Close(tag.local_name().as_ref())),
                Event::Text(text) => see(Markup::Text(&text.into_inner())),
                Event::CData(text) => see(Markup::Text(&text.into_inner())),
                Event::GeneralRef(name) => {
                    let whole = format!("&{};", name.into_inner());
                    see(Markup::Text(&quick_xml::escape::unescape(&whole).unwrap_or(whole.as_str().into())));
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

fn damaged(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    failed!("error.damaged_archive", path = path, cause = cause.to_string())
}

/// EPUB wants its `mimetype` first and not compressed.
pub(super) fn pack(entries: &[(String, String)]) -> Result<Vec<u8>> {
    let packed = || -> zip::result::ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in entries {
            let options = SimpleFileOptions::default();
            let quick = options.compression_method(CompressionMethod::Deflated).compression_level(Some(2));
            zip.start_file(
                name,
                if name == "mimetype" { options.compression_method(CompressionMethod::Stored) } else { quick },
            )?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    packed().map_err(|cause| failed!("error.internal", cause = cause.to_string()))
}
