//! Where the user's own files live, and how they are read and written.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::failed;
use crate::message::{AtPath, Result};
use crate::prose::Language;
use crate::story::{Templates, record};

const LARGEST_SETTINGS: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Folders {
    pub fn find() -> Result<Self> {
        let base = etcetera::choose_base_strategy().map_err(|_| failed!("error.no_home"))?;
        Ok(Self { config: base.config_dir().join("inkgate"), data: base.data_dir().join("inkgate") })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn prompts(&self, language: Language) -> PathBuf {
        self.config.join("prompts").join(language.id())
    }

    pub fn templates(&self, language: Language) -> Result<Templates> {
        let mut templates = Templates::new();
        for path in std::fs::read_dir(self.prompts(language)).into_iter().flatten().flatten().map(|file| file.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if let Some(name) = name.strip_suffix(".j2").filter(|name| !name.starts_with('.')) {
                templates.insert(name.to_owned(), (path.display().to_string(), read_text(&path)?.unwrap_or_default()));
            }
        }
        Ok(templates)
    }
}

/// A settings file's text, or nothing if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(LARGEST_SETTINGS + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 > LARGEST_SETTINGS => {
            Err(failed!("error.too_large", path = path, limit = LARGEST_SETTINGS >> 20))
        }
        Ok(_) => record::decode(&path.display().to_string(), &bytes).map(Some),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).at(path),
    }
}

/// Replaces the file whole or not at all, through a symbolic link if it is one.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).at(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).at(folder)?;
    file.write_all(text.as_bytes()).at(path)?;
    file.persist(path).map(drop).at(path)
}
