//! Stops a child process at each system call that changes a file, so that a test can kill it there, fail
//! the call, or act first. It uses seccomp, so the binary needs no hooks and libgit2's writes count too.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::sync::mpsc::channel;

use libc::{c_long, sock_filter};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};

/// Their first argument is a descriptor.
const ON_OPEN_FILES: &[c_long] =
    &[libc::SYS_write, libc::SYS_writev, libc::SYS_pwrite64, libc::SYS_fsync, libc::SYS_fdatasync, libc::SYS_syncfs];
const NEED_ROOM: &[c_long] = &[
    libc::SYS_mkdirat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_mkdir,
];
const OTHERS: &[c_long] = &[
    libc::SYS_openat,
    libc::SYS_ftruncate,
    libc::SYS_fchmod,
    libc::SYS_renameat2,
    libc::SYS_linkat,
    libc::SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_renameat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rename,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_link,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_unlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rmdir,
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    Kill,
    /// Files can still be named and removed, but nothing can be put in them.
    DiskFull,
    ReadOnly,
}

impl Fault {
    pub const ALL: [Self; 3] = [Self::Kill, Self::DiskFull, Self::ReadOnly];
}

/// Runs `work`, asking `at_step` about each write of the processes that it starts. Gives their number too.
pub fn watching<T: Send>(
    work: impl FnOnce() -> T + Send,
    mut at_step: impl FnMut(usize) -> Option<Fault>,
) -> (T, usize) {
    let (send, listener) = channel();
    std::thread::scope(|scope| {
        // The filter holds only this thread and its children.
        let worker = scope.spawn(move || {
            send.send(install()).unwrap();
            work()
        });
        let (listener, mut steps) = (listener.recv().unwrap(), 0);
        while let Some(call) = next_call(&listener, || worker.is_finished()) {
            let is_step = is_step(&call);
            let fault = is_step.then(|| at_step(steps)).flatten();
            steps += usize::from(is_step);
            answer(&listener, &call, fault);
        }
        (worker.join().unwrap(), steps)
    })
}

/// The fault begins at this step, and lasts.
pub fn failing<T: Send>(fault: Fault, step: usize, work: impl FnOnce() -> T + Send) -> (T, usize) {
    watching(work, |index| (index >= step).then_some(fault))
}

fn install() -> OwnedFd {
    let instruction = |code: u32, jt: usize, k: u32| sock_filter { code: code as u16, jt: jt as u8, jf: 0, k };
    let calls = [ON_OPEN_FILES, NEED_ROOM, OTHERS].concat();
    let mut program = vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    program.extend(
        (calls.iter().enumerate())
            .map(|(place, &call)| instruction(libc::BPF_JMP | libc::BPF_JEQ, calls.len() - place, call as u32)),
    );
    program
        .extend([libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(|end| instruction(libc::BPF_RET, 0, end)));
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    // SAFETY: the program outlives the call, and the descriptor that comes back is new.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        assert!(listener >= 0, "seccomp: {}", std::io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}

/// Nothing once the work is over and its processes are quiet.
fn next_call(listener: &OwnedFd, is_over: impl Fn() -> bool) -> Option<libc::seccomp_notif> {
    loop {
        let mut waiting = [PollFd::new(listener, PollFlags::IN)];
        poll(&mut waiting, Some(&Timespec { tv_sec: 0, tv_nsec: 200_000_000 })).ok();
        if waiting[0].revents().contains(PollFlags::IN) {
            // SAFETY: the kernel wants the structure zeroed, and fills it in.
            unsafe {
                let mut call = std::mem::zeroed();
                if libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) == 0 {
                    return Some(call);
                }
            }
        } else if waiting[0].revents().contains(PollFlags::HUP) || is_over() {
            return None;
        }
    }
}

fn is_step(call: &libc::seccomp_notif) -> bool {
    let (number, [first, _, flags, ..]) = (c_long::from(call.data.nr), call.data.args);
    let is_file = || {
        let target = std::fs::read_link(format!("/proc/{}/fd/{first}", call.pid));
        target.is_ok_and(|target| target.is_absolute() && !target.starts_with("/dev"))
    };
    !Path::new(&format!("/proc/self/task/{}", call.pid)).exists()
        && (number != libc::SYS_openat || flags as i32 & (libc::O_CREAT | libc::O_TRUNC) != 0)
        && (!ON_OPEN_FILES.contains(&number) || is_file())
}

fn answer(listener: &OwnedFd, call: &libc::seccomp_notif, fault: Option<Fault>) {
    let needs_room = [ON_OPEN_FILES, NEED_ROOM].concat().contains(&call.data.nr.into());
    let error = match fault {
        Some(Fault::Kill) => {
            kill_process(Pid::from_raw(call.pid as i32).unwrap(), Signal::KILL).ok();
            return;
        }
        Some(Fault::DiskFull) if needs_room => libc::ENOSPC,
        Some(Fault::ReadOnly) => libc::EROFS,
        _ => 0,
    };
    let flags = if error == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
    let response = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error, flags };
    // SAFETY: the kernel only reads the response.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
}
