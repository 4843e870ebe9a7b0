//! A read-only view of a book at one moment. Files are read when asked for.

use std::str::FromStr;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{
    Approval, BookPath, Card, ChapterId, Character, Decision, DecisionId, Filed, Folder, Import, Lore, Memory,
    PersonId, Profile, Recap, Revision, RevisionId, Roster, Settings, Status, Work, record, without_comments,
};
use crate::failed;
use crate::message::Result;
use crate::prose::{self, Features, Lexicon, LineKind};

/// A chapter that has text, accepted or drafted.
#[derive(Debug, Clone)]
pub struct Written {
    pub id: ChapterId,
    pub folder: Folder,
    pub features: Result<Arc<Features>>,
}

/// The user's own prompts, by name, each with the file that it came from.
pub type Templates = std::collections::BTreeMap<String, (String, String)>;

pub trait Book: Sync {
    fn settings(&self) -> &Settings;

    /// The files of a numbered folder, in order.
    fn listing(&self, folder: Folder) -> &[(ChapterId, BookPath)];

    /// Files in the numbered folders that don't count, because their names give no chapter.
    fn unnumbered(&self) -> &[BookPath];

    /// The files directly in any other folder, in order.
    fn files(&self, folder: &str) -> Result<Vec<BookPath>>;

    /// A file's text with no BOM and `\n` line ends, or nothing if it does not exist.
    fn read(&self, path: &BookPath) -> Result<Option<String>>;

    /// Every chapter with text, in order. Where a draft and a chapter share a number, the chapter.
    fn written(&self) -> &[Written];

    fn features(&self, path: &BookPath) -> Result<Arc<Features>>;

    fn cast(&self) -> &[Character];

    fn world(&self) -> &[Lore];

    /// In order.
    fn ledgers(&self) -> &[Filed];

    fn roster(&self) -> &Roster;

    fn memory(&self) -> &Memory;

    /// For this book's language. They are never the book's, which may be someone else's.
    fn templates(&self) -> Result<Arc<Templates>>;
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

    /// Every chapter and draft, in order.
    pub fn all_prose(&self) -> Vec<(ChapterId, &BookPath)> {
        let files = [Folder::Chapters, Folder::Drafts].into_iter().flat_map(|folder| self.listing(folder));
        let mut files: Vec<_> = files.map(|(id, path)| (*id, path)).collect();
        files.sort_by_key(|(id, _)| *id);
        files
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
        let last = |folder| {
            let listing = self.listing(folder);
            listing[..listing.partition_point(|(other, _)| *other < id)].last()
        };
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

    /// Where this chapter's ledger is, or would go.
    pub fn ledger_path(&self, id: ChapterId) -> BookPath {
        let ledgers = self.ledgers();
        ledgers
            .binary_search_by_key(&id, |filed| filed.id)
            .map_or_else(|_| BookPath::of_ledger(id), |at| ledgers[at].path.clone())
    }

    /// Every cast and world entry.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.cast().iter().map(|one| &one.profile).chain(self.world().iter().map(|lore| &lore.profile))
    }

    pub fn character(&self, id: PersonId) -> Option<&Character> {
        self.cast().get(self.roster().person(id).entry?)
    }

    /// In the order of their first chapters. One that can't be read is left to `doctor`.
    pub fn recaps(&self) -> Result<Vec<Recap>> {
        let read = |path: BookPath| Recap::parse(path.clone(), &self.read(&path).ok()??);
        let mut recaps: Vec<Recap> = self.files(Recap::FOLDER)?.into_iter().filter_map(read).collect();
        recaps.sort_by_key(|recap| (recap.stretch.first, std::cmp::Reverse(recap.stretch.last)));
        Ok(recaps)
    }

    /// The records in a folder that are named by their ids, in order.
    pub fn records<I: FromStr + Ord, T: DeserializeOwned>(&self, folder: &str) -> Result<Vec<(I, T)>> {
        let mut records = Vec::new();
        for path in self.files(folder)?.iter().filter(|path| path.is_toml()) {
            if let Ok(id) = path.stem().parse() {
                records.extend(self.record(path)?.map(|record| (id, record)));
            }
        }
        records.sort_by(|one: &(I, T), other| one.0.cmp(&other.0));
        Ok(records)
    }

    pub fn decisions(&self) -> Result<Vec<(DecisionId, Decision)>> {
        self.records(DecisionId::FOLDER)
    }

    /// A file without its comments, or nothing if it holds only the heading of its template.
    pub fn document(&self, path: &BookPath) -> Result<String> {
        let text = without_comments(&self.read(path)?.unwrap_or_default());
        let has_words =
            prose::lines(&text).enumerate().any(|(index, line)| index > 0 || line.kind != LineKind::Heading);
        Ok(if has_words { text.trim().to_owned() } else { String::new() })
    }

    pub fn analyse(&self, text: &str) -> Features {
        prose::analyse(text, self.lexicon(), &self.roster().names)
    }

    pub fn lexicon(&self) -> &'static Lexicon {
        Lexicon::of(self.settings().language, &self.settings().lexicon)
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
