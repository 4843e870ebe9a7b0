//! Reference books, shared by all of the user's books. No briefing reads them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::Folders;
use crate::formats::Manuscript;
use crate::message::{AtPath, Result};
use crate::prose::{Key, Language};
use crate::story::{ChapterId, Profile, record};
use crate::{failed, refused};

const RECORD: &str = "reference.toml";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reference {
    pub title: String,
    pub language: Language,
    pub chapters: Vec<ChapterId>,
    /// Its folder's name.
    #[serde(skip)]
    pub name: String,
}

pub struct Library(PathBuf);

impl Library {
    pub fn of(folders: &Folders) -> Self {
        Self(folders.data.join("library"))
    }

    fn read(path: &Path) -> Result<String> {
        record::decode(&path.display().to_string(), &fs::read(path).at(path)?)
    }

    /// By name.
    pub fn list(&self) -> Result<Vec<Reference>> {
        let mut all = Vec::new();
        for entry in self.0.is_dir().then(|| fs::read_dir(&self.0).at(&self.0)).transpose()?.into_iter().flatten() {
            let folder = entry.at(&self.0)?;
            let (name, path) = (folder.file_name().to_string_lossy().into_owned(), folder.path().join(RECORD));
            if path.is_file() && !name.starts_with('.') {
                all.push(Reference { name, ..record::parse(&path.display().to_string(), &Self::read(&path)?)? });
            }
        }
        all.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(all)
    }

    /// By its name or its title.
    pub fn find(&self, name: &str) -> Result<Reference> {
        let is_meant = |one: &Reference| [&one.name, &one.title].iter().any(|own| Key::of(own) == Key::of(name));
        self.list()?.into_iter().find(is_meant).ok_or_else(|| failed!("error.no_reference", name = name))
    }

    pub fn chapter(&self, reference: &Reference, id: ChapterId) -> Result<String> {
        if !reference.chapters.contains(&id) {
            let known = ChapterId::ranges(&reference.chapters);
            return Err(failed!("error.no_reference_chapter", name = &reference.title, chapter = id, known = known));
        }
        Self::read(&self.0.join(&reference.name).join(format!("{}.md", id.stem())))
    }

    /// The book appears whole or not at all.
    pub fn import(&self, source: &Path, title: Option<&str>, encoding: Option<&str>) -> Result<Reference> {
        let manuscript = Manuscript::read(source, encoding)?;
        let title = super::create::checked_title(title.unwrap_or(&manuscript.title))?.to_owned();
        let name = Profile::path_for("library", &title)?.stem().to_owned();
        if self.find(&name).is_ok() {
            return Err(refused!("error.reference_exists", name = name));
        }
        let chapters = manuscript.chapters.iter().map(|unit| unit.id).collect();
        let reference = Reference { title, language: manuscript.language, chapters, name };
        fs::create_dir_all(&self.0).at(&self.0)?;
        let staged = tempfile::tempdir_in(&self.0).at(&self.0)?;
        let texts = manuscript.chapters.into_iter().map(|unit| (format!("{}.md", unit.id.stem()), unit.text));
        for (file, text) in texts.chain([(RECORD.to_owned(), record::render(&reference)?)]) {
            fs::write(staged.path().join(file), text).at(staged.path())?;
        }
        let folder = self.0.join(&reference.name);
        fs::rename(staged.path(), &folder).at(&folder)?;
        Ok(reference)
    }

    /// The file that it was imported from is untouched.
    pub fn remove(&self, name: &str) -> Result<Reference> {
        let reference = self.find(name)?;
        let folder = self.0.join(&reference.name);
        fs::remove_dir_all(&folder).at(&folder).map(|()| reference)
    }
}
