//! A job as a process of its own: starting one, and asking it to stop.

use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::Job;
use crate::message::{AtPath, Result};
use crate::store::{Lane, Store};
use crate::{failed, refused};

const POLL: Duration = Duration::from_millis(40);

/// The command line that does this job.
fn arguments(job: &Job) -> Vec<String> {
    let count = |chapters: &Option<usize>| chapters.map(|count| format!("--chapters={count}"));
    let own: Vec<String> = match job {
        Job::Roll { chapters, grant } => {
            let granted = grant
                .iter()
                .flat_map(|grant| ["--approve-cards".to_owned(), format!("--granted-from={}", grant.channel().id())]);
            count(chapters).into_iter().chain(granted).collect()
        }
        Job::Refresh { chapters, again } => {
            chapters.iter().map(ToString::to_string).chain(again.then(|| "--again".to_owned())).collect()
        }
        Job::Backfill { chapters } => count(chapters).into_iter().collect(),
        Job::Digest | Job::Develop => Vec::new(),
        Job::Expand(id) | Job::Polish(id) => vec![id.to_string()],
    };
    [job.kind().id(), "--background", "--yes"].map(str::to_owned).into_iter().chain(own).collect()
}

/// Starts a job that outlives this process and its terminal. Gives its process id.
pub fn spawn(store: &Store, job: &Job) -> Result<u32> {
    drop(store.lock_run(job.lane())?);
    let program = std::env::current_exe().map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
    let mut command = Command::new(&program);
    command
        .arg("-C")
        .arg(store.root())
        .args(arguments(job))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = command.spawn().at(&program)?;
    // Once this returns, `status` and `stop` must find the run, unless it is already over.
    while !store.is_running(job.lane()) && child.try_wait().at(&program)?.is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    let id = child.id();
    std::thread::spawn(move || child.wait());
    Ok(id)
}

/// Leaves the terminal's session, so that closing the terminal never reaches this process.
pub fn leave_terminal() {
    rustix::process::setsid().ok();
}

/// Asks a lane's job to end and waits for it. False if there was none.
pub fn stop(store: &Store, lane: Lane) -> Result<bool> {
    if !store.is_running(lane) {
        return Ok(false);
    }
    let path = store.state_file(&lane.file("stop"));
    // Asked repeatedly, since a run that is only just starting clears old requests.
    for _ in 0..100 {
        std::fs::write(&path, "").at(&path)?;
        if store.wait_for_run(lane, Duration::from_millis(200)) {
            return Ok(true);
        }
    }
    Err(refused!("error.will_not_stop"))
}

pub fn stop_all(store: &Store) -> Result<bool> {
    Lane::ALL.iter().try_fold(false, |any, &lane| Ok(stop(store, lane)? || any))
}

/// The ways that a run can be asked to stop.
pub(super) struct Stop {
    file: std::path::PathBuf,
    signals: Option<(Signal, Signal)>,
    asked: bool,
}

impl Stop {
    /// With `signals`, Ctrl-C stops the run as `stop` does, and a hang-up does not stop it.
    pub fn new(store: &Store, lane: Lane, signals: bool) -> Result<Self> {
        let file = store.state_file(&lane.file("stop"));
        std::fs::remove_file(&file).ok();
        let listen = || {
            signal(SignalKind::hangup())
                .and_then(|_| Ok((signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)))
        };
        Ok(Self { signals: signals.then(listen).transpose().at(&file)?, file, asked: false })
    }

    pub fn is_asked(&self) -> bool {
        self.asked || self.file.exists()
    }

    pub async fn asked(&mut self) {
        while !self.is_asked() {
            let Some((interrupt, terminate)) = &mut self.signals else {
                tokio::time::sleep(POLL).await;
                continue;
            };
            self.asked = tokio::select! {
                _ = interrupt.recv() => true,
                _ = terminate.recv() => true,
                () = tokio::time::sleep(POLL) => false,
            };
        }
    }
}
