//! A read-only view of a book at one moment. Files are read when asked for.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{
    Approval, BookPath, Card, ChapterId, Character, Folder, Import, Lore, Revision, RevisionId, Settings, Status, Work,
    record,
};
use crate::failed;
use crate::message::Result;
use crate::prose::Features;

/// A chapter that has text, accepted or drafted.
#[derive(Debug, Clone)]
pub struct Written {
    pub id: ChapterId,
    pub folder: Folder,
    pub features: Result<Arc<Features>>,
}

pub trait Book: Sync {
    fn settings(&self) -> &Settings;

    /// The files of a numbered folder, in order.
    fn listing(&self, folder: Folder) -> &[(ChapterId, BookPath)];

    /// The files directly in any other folder, in order.
    fn files(&self, folder: &str) -> Result<Vec<BookPath>>;

    /// A file's text with no BOM and `\n` line ends, or nothing if it does not exist.
    fn read(&self, path: &BookPath) -> Result<Option<String>>;

    /// Every chapter with text, in order. Where a draft and a chapter share a number, the chapter.
    fn written(&self) -> &[Written];

    fn features(&self, path: &BookPath) -> Result<Arc<Features>>;
}

impl dyn Book + '_ {
    pub fn ids(&self, folder: Folder) -> impl DoubleEndedIterator<Item = ChapterId> {
        self.listing(folder).iter().map(|(id, _)| *id)
    }

    pub fn find(&self, folder: Folder, id: ChapterId) -> Option<&BookPath> {
        let listing = self.listing(folder);
        listing.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| &listing[index].1)
    }

    pub fn has(&self, folder: Folder, id: ChapterId) -> bool {
        self.find(folder, id).is_some()
    }

    /// Where this chapter's file is, or would go.
    pub fn path(&self, folder: Folder, id: ChapterId) -> BookPath {
        self.find(folder, id).cloned().unwrap_or_else(|| BookPath::numbered(folder, id))
    }

    /// The file that holds a chapter's newest text: its draft if it has one.
    pub fn prose_path(&self, id: ChapterId) -> Option<&BookPath> {
        self.find(Folder::Drafts, id).or_else(|| self.find(Folder::Chapters, id))
    }

    /// Follows a draft that has been accepted since, or a chapter that has gone back to being one.
    pub fn current_path(&self, path: &BookPath) -> BookPath {
        let found =
            path.chapter().and_then(|(folder, id)| self.find(folder, id).or_else(|| self.prose_path(path.prose()?)));
        found.unwrap_or(path).clone()
    }

    pub fn text(&self, folder: Folder, id: ChapterId) -> Result<Option<String>> {
        self.find(folder, id).map_or(Ok(None), |path| self.read(path))
    }

    /// The last chapter with text before `id`, and its file.
    pub fn before(&self, id: ChapterId) -> Option<(ChapterId, &BookPath)> {
        let last = |folder| self.listing(folder).iter().rfind(|(other, _)| *other < id);
        [Folder::Drafts, Folder::Chapters]
            .into_iter()
            .filter_map(last)
            .max_by_key(|(id, _)| *id)
            .map(|(id, path)| (*id, path))
    }

    pub fn card(&self, id: ChapterId) -> Result<Option<Card>> {
        Ok(self.text(Folder::Cards, id)?.map(Card::parse))
    }

    pub fn record<T: DeserializeOwned>(&self, path: &BookPath) -> Result<Option<T>> {
        self.read(path)?.map(|text| record::parse(path.as_str(), &text)).transpose()
    }

    pub fn work(&self, id: ChapterId) -> Result<Work> {
        Ok(self.record(&Work::path(id))?.unwrap_or_default())
    }

    pub fn import(&self) -> Result<Option<Import>> {
        self.record(&BookPath::import_record())
    }

    /// The approval of this very wording.
    pub fn approval(&self, id: ChapterId, card: &Card) -> Result<Option<Approval>> {
        Ok(self.record::<Approval>(&Approval::path(id))?.filter(|approval| approval.card == card.hash))
    }

    fn entries<T>(&self, folder: &str, parse: fn(BookPath, String) -> T) -> Result<Vec<T>> {
        let is_text =
            |path: &BookPath| [".md", ".txt"].iter().any(|ending| path.name().to_lowercase().ends_with(ending));
        let read = |path: BookPath| Ok(parse(path.clone(), self.read(&path)?.unwrap_or_default()));
        self.files(folder)?.into_iter().filter(is_text).map(read).collect()
    }

    pub fn cast(&self) -> Result<Vec<Character>> {
        self.entries("cast", Character::parse)
    }

    pub fn world(&self) -> Result<Vec<Lore>> {
        self.entries("world", Lore::parse)
    }

    pub fn revision_ids(&self, folder: &str) -> Result<Vec<RevisionId>> {
        let mut ids: Vec<RevisionId> = self
            .files(folder)?
            .iter()
            .filter(|path| path.is_toml())
            .filter_map(|path| path.stem().parse().ok())
            .collect();
        ids.sort_unstable();
        Ok(ids)
    }

    pub fn revision(&self, id: RevisionId) -> Result<Revision> {
        let open = self.record(&id.path(Status::Open))?;
        let found = if open.is_some() { open } else { self.record(&id.path(Status::Applied))? };
        found.ok_or_else(|| failed!("error.no_revision", id = id))
    }

    /// The revisions that wait for the author.
    pub fn proposals(&self) -> Result<Vec<(RevisionId, Revision)>> {
        self.revision_ids(RevisionId::OPEN)?.into_iter().map(|id| Ok((id, self.revision(id)?))).collect()
    }
}
