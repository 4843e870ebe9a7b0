//! The threads behind the screen: one for ordered writes, one that reads the book, and one that
//! follows the jobs' journals.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle, ScopedJoinHandle};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::desk::{Desk, Detail, Overview, Query, Survey};
use super::shell::{Job, Shell, Update, Work};
use crate::agent::journal::{self, Follower};
use crate::agent::process;
use crate::config::Folders;
use crate::config::shelf::Shelf;
use crate::gate::Chain;
use crate::store::{Changed, Lane, Snapshot, Store, Watch, watch_folder};

/// A save is several file events, and one reload should see the end of them.
const SETTLE: Duration = Duration::from_millis(12);
/// A run that is killed writes nothing more, so a live one is checked this often.
const PULSE: Duration = Duration::from_secs(1);

pub enum Post {
    Update(Update),
    /// An update from a run, whose frames are rationed.
    Stream(Update),
    HungUp,
    Panicked,
}

enum Ask {
    Query(Query),
    /// The author changed the book, and is waiting to see it.
    Reload,
    /// Somebody did.
    Changed,
    End,
}

pub struct Workers {
    outbox: UnboundedSender<Post>,
    folders: Folders,
    ordered: Option<(Sender<Job>, JoinHandle<()>)>,
    reader: Option<Sender<Ask>>,
    _settings: Option<Watch>,
}

impl Workers {
    pub fn start(outbox: UnboundedSender<Post>, folders: &Folders) -> Self {
        let (jobs, queue) = channel::<Job>();
        let (results, changes) = (outbox.clone(), outbox.clone());
        let ordered = thread::spawn(move || queue.iter().for_each(|job| drop(results.send(Post::Update(job())))));
        let (changed, burst) = channel();
        let settings = std::fs::create_dir_all(&folders.config)
            .ok()
            .and_then(|()| watch_folder(&folders.config, move || changed.send(()).unwrap_or(())).ok());
        thread::spawn(move || {
            while burst.recv().is_ok() {
                while burst.recv_timeout(4 * SETTLE).is_ok() {}
                changes.send(Post::Update(Box::new(|app| app.reload_look()))).ok();
            }
        });
        Self { outbox, folders: folders.clone(), ordered: Some((jobs, ordered)), reader: None, _settings: settings }
    }

    pub fn take(&mut self, work: Work) {
        match work {
            Work::Ordered(job) => _ = self.ordered.as_ref().map(|(jobs, _)| jobs.send(job)),
            Work::Background(job) => {
                let outbox = self.outbox.clone();
                thread::spawn(move || outbox.send(Post::Update(job())).is_ok());
            }
            Work::Query(query) => self.ask(Ask::Query(query)),
            Work::Reload => self.ask(Ask::Reload),
            Work::Follow(store) => {
                self.ask(Ask::End);
                self.reader =
                    store.map(|store| follow(Link { store, outbox: self.outbox.clone() }, self.folders.clone()));
            }
        }
    }

    fn ask(&self, ask: Ask) {
        self.reader.as_ref().and_then(|reader| reader.send(ask).ok());
    }

    /// Waits for every write that has been asked for.
    pub fn finish(&mut self) {
        if let Some((jobs, thread)) = self.ordered.take() {
            drop(jobs);
            thread.join().ok();
        }
    }
}

/// A book, and the way back to its desk.
#[derive(Clone)]
struct Link {
    store: Store,
    outbox: UnboundedSender<Post>,
}

impl Link {
    /// Dropped if the author has gone to another book meanwhile.
    fn post(&self, as_post: fn(Update) -> Post, update: impl FnOnce(&mut Desk, &mut Shell) + Send + 'static) {
        let root = self.store.root().to_owned();
        let update: Update = Box::new(move |app| {
            app.on_desk(|desk, shell| {
                if desk.store.root() == root {
                    update(desk, shell)
                }
            })
        });
        self.outbox.send(as_post(update)).ok();
    }
}

fn follow(link: Link, folders: Folders) -> Sender<Ask> {
    let ((asks, asked), (wake, woken)) = (channel(), channel());
    let (changed, follower) = (asks.clone(), link.clone());
    thread::spawn(move || follow_journals(&follower, &woken));
    thread::spawn(move || {
        let journals: Vec<_> = Lane::ALL.iter().map(|&lane| journal::file(lane)).collect();
        let watch = link.store.watch(&journals, move |change| match change {
            Changed::Book => changed.send(Ask::Changed).unwrap_or(()),
            Changed::State => wake.send(()).unwrap_or(()),
        });
        if let Err(error) = watch.as_ref().map_err(Clone::clone) {
            link.post(Post::Update, move |_, shell| shell.complain(&error));
        }
        let root = link.store.root().to_owned();
        // The shelf is a convenience, and no reason to disturb anyone.
        thread::spawn(move || Shelf::remember(&folders, &root).is_ok());
        let mut reader =
            Reader { link: &link, asked: &asked, query: None, post: Post::Update, survey: Survey::default() };
        while reader.read() {}
    });
    asks
}

/// What the reading thread keeps from one snapshot to the next.
struct Reader<'a> {
    link: &'a Link,
    asked: &'a Receiver<Ask>,
    query: Option<Query>,
    post: fn(Update) -> Post,
    survey: Survey,
}

impl Reader<'_> {
    /// Answers the latest query from one snapshot, until the book changes. False at the end.
    fn read(&mut self) -> bool {
        let link = self.link;
        let snapshot = link.store.snapshot();
        let chain = snapshot.as_ref().map(|snapshot| Chain::new(snapshot)).map_err(Clone::clone);
        let overview = chain.as_ref().map_err(Clone::clone).and_then(|chain| Overview::at_once(chain, &self.survey));
        let mut unjudged = chain.as_ref().ok().filter(|_| overview.as_ref().is_ok_and(|overview| !overview.is_whole));
        overview.iter().for_each(|overview| self.survey = overview.survey());
        link.post(self.post, move |desk, shell| desk.show_overview(shell, overview));
        let called_off = &AtomicBool::new(false);
        thread::scope(|scope| {
            let mut surveyor = None;
            let goes_on = loop {
                if let Some(query) = &self.query {
                    let detail = Detail::of(&link.store, chain.as_ref().ok(), query);
                    link.post(self.post, move |desk, shell| desk.show_detail(shell, detail));
                    snapshot.iter().for_each(Snapshot::save_cache);
                    // Typing is saved every moment, and each save would start it again.
                    if let Some(chain) = unjudged.take_if(|_| query.typed.is_none()) {
                        surveyor = Some(scope.spawn(|| survey(link, chain, called_off)));
                    }
                }
                if let Some(goes_on) = self.wait() {
                    break goes_on;
                }
            };
            called_off.store(true, Ordering::Relaxed);
            if let Some(Ok(Some(survey))) = surveyor.map(ScopedJoinHandle::join) {
                self.survey = survey;
            }
            goes_on
        })
    }

    /// Nothing while the snapshot holds, and otherwise whether to take another.
    fn wait(&mut self) -> Option<bool> {
        let Ok(first) = self.asked.recv() else { return Some(false) };
        if matches!(first, Ask::Changed) {
            thread::sleep(SETTLE);
        }
        self.post = if self.link.store.has_jobs() { Post::Stream } else { Post::Update };
        let mut stale = false;
        for ask in [first].into_iter().chain(self.asked.try_iter()) {
            match ask {
                Ask::Query(latest) => {
                    self.post = if latest.streamed.is_some() { self.post } else { Post::Update };
                    self.query = Some(latest);
                }
                Ask::Reload => (stale, self.post) = (true, Post::Update),
                Ask::Changed => stale = true,
                Ask::End => return Some(false),
            }
        }
        if stale && self.link.store.has_committed() {
            process::pack_when_due(&self.link.store);
        }
        stale.then_some(true)
    }
}

fn survey(link: &Link, chain: &Chain<'_>, called_off: &AtomicBool) -> Option<Survey> {
    let overview = Overview::whole(chain, called_off)?;
    let survey = overview.as_ref().ok().map(Overview::survey);
    link.post(Post::Stream, move |desk, shell| desk.show_overview(shell, overview));
    survey
}

fn follow_journals(link: &Link, woken: &Receiver<()>) {
    let mut lanes: Vec<_> = Lane::ALL.iter().map(|&lane| (lane, Follower::new(&link.store, lane), false)).collect();
    let mut first = true;
    loop {
        for (lane, follower, was_running) in &mut lanes {
            // Asked before reading, so that a job's last events never arrive after news of its end.
            let (lane, mut running) = (*lane, link.store.is_running(*lane));
            let events = follower.news();
            running |= events.iter().any(|event| matches!(event, journal::Event::Started { .. }))
                && link.store.is_running(lane);
            if *was_running && !running {
                // Only a job that was killed leaves text to recover, and that shows in the queue.
                Store::open(link.store.root()).ok();
            }
            if std::mem::replace(was_running, running) != running || !events.is_empty() {
                link.post(Post::Stream, move |desk, shell| desk.follow_job(shell, lane, events, running, first));
            }
        }
        first = false;
        let any_running = lanes.iter().any(|(.., running)| *running);
        let next = if any_running { woken.recv_timeout(PULSE) } else { woken.recv().map_err(Into::into) };
        if next == Err(RecvTimeoutError::Disconnected) {
            return;
        }
        thread::sleep(SETTLE);
        woken.try_iter().for_each(drop);
    }
}
