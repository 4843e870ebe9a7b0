//! The sample book, brought to mid-flight by the real loop on scripted replies.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{Job, Models, Roll, journal, run};
use crate::config::Folders;
use crate::failed;
use crate::message::Result;
use crate::ops::{create, revisions};
use crate::prose::Language;
use crate::store::{Act, Store};
use crate::story::{Author, ChapterId};

static BOOKS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/demo/books");
static PROPOSALS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/demo/proposals");
const POLISHED: ChapterId = ChapterId::numbered(5);

pub fn usual_folder(folders: &Folders, language: Language) -> PathBuf {
    folders.data.join(format!("demo-{}", language.id()))
}

/// Opens the demo in `folder`, making it first unless it is already there.
pub fn open(folder: &Path, language: Language, author: &Author) -> Result<Store> {
    let is_here = |store: &Store| folder.canonicalize().is_ok_and(|folder| folder == store.root());
    if Store::inspect(folder).is_ok_and(|store| is_here(&store) && store.settings().is_ok_and(|settings| settings.demo))
    {
        return Store::open(folder);
    }
    let missing = || failed!("error.internal", cause = language.id());
    let store =
        create::from_files(folder, create::bundled(BOOKS.get_dir(language.id()).ok_or_else(missing)?), Act::Create)?;
    for job in [
        Job::Backfill { chapters: None },
        Job::Roll(Roll { grant: Some(author.grant_card_approval()), ..Roll::default() }),
    ] {
        if let Some(error) =
            run(&store, Ok(Models::scripted(&store.settings()?, false)), &job.clone().into(), false, &mut |_| {})?.error
        {
            return Err(error);
        }
        // The reader did not watch that job, so the screen should not report it.
        std::fs::remove_file(store.state_file(&journal::file(job.lane()))).ok();
    }
    let proposal = PROPOSALS
        .get_file(format!("{}.md", language.id()))
        .and_then(|file| file.contents_utf8())
        .ok_or_else(missing)?;
    let (note, text) = proposal.split_once('\n').ok_or_else(missing)?;
    revisions::propose(&store, POLISHED, text, note)?;
    Ok(store)
}
