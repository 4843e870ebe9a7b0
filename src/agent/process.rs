//! A run as a process of its own: starting one, and asking it to stop.

use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::message::{AtPath, Result};
use crate::store::Store;
use crate::story::CardGrant;
use crate::{failed, refused};

const STOP_FILE: &str = "stop";
const POLL: Duration = Duration::from_millis(40);

/// Starts a run that outlives this process and its terminal. Gives its process id.
pub fn spawn(store: &Store, chapters: Option<usize>, grant: Option<&CardGrant>) -> Result<u32> {
    drop(store.lock_run()?);
    let program = std::env::current_exe().map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
    let mut command = Command::new(&program);
    command
        .arg("-C")
        .arg(store.root())
        .args(["run", "--background", "--yes"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.args(chapters.map(|count| format!("--chapters={count}")));
    command.args(
        grant
            .iter()
            .flat_map(|grant| ["--approve-cards".to_owned(), format!("--granted-from={}", grant.channel().id())]),
    );
    let mut child = command.spawn().at(&program)?;
    // Once this returns, `status` and `stop` must find the run, unless it is already over.
    while !store.is_running() && child.try_wait().at(&program)?.is_none() {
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

/// Asks the run to end and waits for it. False if there was none.
pub fn stop(store: &Store) -> Result<bool> {
    if !store.is_running() {
        return Ok(false);
    }
    let path = store.state_file(STOP_FILE);
    // Asked repeatedly, since a run that is only just starting clears old requests.
    for _ in 0..100 {
        std::fs::write(&path, "").at(&path)?;
        if store.wait_for_run(Duration::from_millis(200)) {
            return Ok(true);
        }
    }
    Err(refused!("error.will_not_stop"))
}

/// The ways that a run can be asked to stop.
pub(super) struct Stop {
    file: std::path::PathBuf,
    signals: Option<(Signal, Signal)>,
    asked: bool,
}

impl Stop {
    /// With `signals`, Ctrl-C stops the run as `stop` does, and a hang-up does not stop it.
    pub fn new(store: &Store, signals: bool) -> Result<Self> {
        let file = store.state_file(STOP_FILE);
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
