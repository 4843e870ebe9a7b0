//! A job as a process of its own: starting one, and asking it to stop.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

use super::{Job, Order, Roll};
use crate::message::{AtPath, Result};
use crate::store::{Lane, Store};
use crate::{failed, refused};

const POLL: Duration = Duration::from_millis(40);

/// Starts a job that outlives this process and its terminal. Gives its process id.
pub fn spawn(store: &Store, order: &Order) -> Result<u32> {
    let job = &order.job;
    let grant = if let Job::Roll(Roll { grant, .. }) = job { grant.as_ref() } else { None };
    drop(store.lock_run(job.lane())?);
    let mut command = ourselves(store)?;
    let program = PathBuf::from(command.get_program());
    command
        .args(["job", "--yes"])
        .args(grant.map(|grant| format!("--granted-from={}", grant.channel().id())))
        .stdin(Stdio::piped());
    let mut child = command.spawn().at(&program)?;
    // The author's words would show to every user of the machine in an argument.
    child.stdin.take().map(|input| serde_json::to_writer(input, order)).transpose().at(&program)?;
    // Once this returns, `status` and `stop` must find the run, unless it is already over.
    while !store.is_running(job.lane()) && child.try_wait().at(&program)?.is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    let id = child.id();
    std::thread::spawn(move || child.wait());
    Ok(id)
}

fn ourselves(store: &Store) -> Result<Command> {
    let program = std::env::current_exe().map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
    let mut command = Command::new(program);
    command.arg("-C").arg(store.root()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

/// Packs the history in a process that nobody waits for. If that can't be started, only space is lost.
pub fn pack_when_due(store: &Store) {
    if store.wants_packing()
        && !store.is_packing_or_resting()
        && let Ok(mut command) = ourselves(store)
        && let Ok(mut child) = command.args(["pack", "--behind"]).spawn()
    {
        std::thread::spawn(move || child.wait());
    }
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
    file: PathBuf,
    signalled: Arc<AtomicBool>,
}

impl Stop {
    /// With `signals`, Ctrl-C stops the run as `stop` does, and a hang-up does not stop it.
    pub fn new(store: &Store, lane: Lane, signals: bool) -> Result<Self> {
        let stop = Self { file: store.state_file(&lane.file("stop")), signalled: Arc::default() };
        std::fs::remove_file(&stop.file).ok();
        if signals {
            drop(signal(SignalKind::hangup()).at(&stop.file)?);
            for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
                let (mut listener, signalled) = (signal(kind).at(&stop.file)?, Arc::clone(&stop.signalled));
                tokio::spawn(async move { listener.recv().await.map(|()| signalled.store(true, Ordering::Relaxed)) });
            }
        }
        Ok(stop)
    }

    pub fn is_asked(&self) -> bool {
        self.signalled.load(Ordering::Relaxed) || self.file.exists()
    }

    /// Looks at the disk only now and then, though it is polled for every token.
    pub async fn asked(&self) {
        while !self.is_asked() {
            tokio::time::sleep(POLL).await;
        }
    }
}
