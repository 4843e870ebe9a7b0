//! Which chapters readers have, and how many are in stock.

use std::collections::BTreeSet;

use crate::message::{Message, Result};
use crate::msg;
use crate::story::{Book, ChapterId, Folder, Publication};

#[derive(Debug, Clone, Default)]
pub struct Serial {
    pub published: BTreeSet<ChapterId>,
    /// Accepted, and not published.
    pub stock: Vec<ChapterId>,
}

impl Serial {
    pub fn of(book: &dyn Book) -> Result<Self> {
        let published: BTreeSet<_> =
            book.files(Publication::FOLDER)?.iter().filter_map(|path| path.numbered_for()).collect();
        Ok(Self { stock: book.ids(Folder::Chapters).filter(|id| !published.contains(id)).collect(), published })
    }

    /// Nothing for a book that is not being published.
    pub fn message(&self) -> Option<Message> {
        (!self.published.is_empty())
            .then(|| msg!("status.stock", published = self.published.len(), stock = self.stock.len()))
    }
}
