//! The things a book is made of, and their file forms. Touches nothing.

mod author;
mod bans;
mod book;
mod card;
mod chapter;
mod decision;
mod form;
mod house;
pub mod ledger;
mod measure;
mod memory;
mod moves;
mod path;
mod platform;
mod profile;
mod reading;
mod recap;
pub mod record;
mod review;
mod revision;
mod roster;
mod samples;
mod scene;
mod settings;
mod spending;
mod talk;
mod work;

pub use author::{Author, CardGrant, Channel};
pub use bans::Bans;
pub use book::{Book, Templates, Written};
pub use card::{Card, Field, Role};
pub use chapter::{ChapterId, Folder};
pub use decision::{Answer, Choice, Decision, DecisionId};
pub use form::without_comments;
pub use house::{HouseRule, Within};
pub use measure::{Band, Delta, Metric, Verdict};
pub use memory::{Filed, Freshness, Memory, Open, Page, Step, Track, fallen, regulars, slot_of};
pub use moves::{Moves, NUMBERED_FOLDERS};
pub use path::{BookPath, is_text_file};
pub use platform::{Expectation, Level, Measure, Platform};
pub use profile::{Character, Label, Lore, Pace, Profile};
pub use reading::{Ground, Lens, Point, Reading};
pub use recap::{Recap, Stretch};
pub use review::{
    Approval, Exemption, Exemptions, FindingId, Import, Origin, Provenance, Publication, Scope, Shift, Shifts, Skip,
    Skips, Stage,
};
pub use revision::{Briefed, Change, Revision, RevisionId, Source, Status};
pub use roster::{Naming, Person, PersonId, Roster, parts};
pub use samples::{SAMPLES, passages};
pub use scene::Scene;
pub use settings::{FORMAT, Mending, Reviews, Settings, Window};
pub use spending::{Call, Money, Task, Usage};
pub use talk::Talk;
pub use work::{Advice, Attempt, FirstDraft, Strategy, Work};
