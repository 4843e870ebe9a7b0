//! Notices changes on disk, whoever makes them.

use std::path::Path;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Store;
use crate::failed;
use crate::message::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Changed {
    Book,
    /// One of the state files that were asked about.
    State,
}

/// Watching ends when this is dropped.
pub struct Watch(RecommendedWatcher);

impl Watch {
    fn new(on_event: impl Fn(&[std::path::PathBuf]) + Send + 'static) -> Result<Self> {
        // Reads are left out, or each reload would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let handler =
            move |event: notify::Result<notify::Event>| on_event(&event.map(|event| event.paths).unwrap_or_default());
        RecommendedWatcher::new(handler, config).map(Self).map_err(unwatchable)
    }

    fn add(mut self, folder: &Path) -> Result<Self> {
        self.0.watch(folder, RecursiveMode::Recursive).map_err(unwatchable)?;
        Ok(self)
    }
}

fn unwatchable(cause: notify::Error) -> Error {
    failed!("error.watch", cause = cause.to_string())
}

pub fn watch_folder(folder: &Path, on_change: impl Fn() + Send + 'static) -> Result<Watch> {
    Watch::new(move |_| on_change())?.add(folder)
}

impl Store {
    pub fn watch(&self, state_files: &[String], on_change: impl Fn(Changed) + Send + 'static) -> Result<Watch> {
        self.prepare()?;
        let (root, state_files) =
            (self.root.clone(), state_files.iter().map(|name| self.state_file(name)).collect::<Vec<_>>());
        let is_visible = |inside: &Path| inside.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let watch = Watch::new(move |paths| {
            // An event with no path means that some were lost.
            if paths.is_empty() || paths.iter().any(|path| state_files.contains(path)) {
                on_change(Changed::State);
            }
            if paths.is_empty() || paths.iter().any(|path| path.strip_prefix(&root).is_ok_and(is_visible)) {
                on_change(Changed::Book);
            }
        })?;
        let watch = watch.add(&self.root)?;
        if self.place.state.starts_with(&self.root) { Ok(watch) } else { watch.add(&self.place.state) }
    }
}
