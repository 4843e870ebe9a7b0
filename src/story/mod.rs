//! The things a book is made of, and their file forms. Touches nothing.

mod author;
mod book;
mod card;
mod chapter;
mod entry;
mod form;
mod measure;
mod path;
pub mod record;
mod review;
mod revision;
mod settings;

pub use author::{Author, CardGrant, Channel};
pub use book::{Book, Written};
pub use card::{Card, Field, Role};
pub use chapter::{ChapterId, Folder};
pub use entry::{Character, Lore};
pub use form::without_comments;
pub use measure::{Band, Delta, Metric, Verdict};
pub use path::BookPath;
pub use review::{
    Approval, Attempt, Exemption, Exemptions, FindingId, Import, Origin, Provenance, Scope, Strategy, Usage, Work,
};
pub use revision::{Change, Revision, RevisionId, Source, Status};
pub use settings::{FORMAT, Settings, Window};
