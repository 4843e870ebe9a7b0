//! Pushes the book with the user's own git, which knows their keys and hosts.

use std::process::{Command, Stdio};

use crate::config::{self, Folders};
use crate::message::{Message, Result};
use crate::plan::Actor;
use crate::store::{Act, Operation, Store};
use crate::story::{Author, BookPath};
use crate::{failed, msg, prose};

const REMOTE: &str = "backup";
/// Among the user's data: the folders that they have themselves named as backups, one to a line.
const TRUSTED: &str = "backup-folders";

/// In the sections that bear on a push, only what `git init`, `clone` and `remote add` write.
fn is_harmless(key: &str) -> bool {
    const CORE: &str = "repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks \
        autocrlf eol safecrlf quotepath worktree editor pager hookspath fsmonitor";
    let name = key.rsplit('.').next().unwrap_or_default();
    match key.split('.').next().unwrap_or_default() {
        "core" => CORE.split(' ').any(|known| known == name),
        "remote" => ["url", "pushurl", "fetch", "pushdefault"].contains(&name),
        "push" => ["default", "autosetupremote"].contains(&name),
        section => !["url", "http", "credential", "filter", "hook", "protocol", "ssh"].contains(&section),
    }
}

/// Git takes an address for a host's only if a colon comes before any slash.
fn is_folder(address: &str) -> bool {
    address.starts_with("file:") || !address.split('/').next().unwrap_or_default().contains(':')
}

/// Without `may_prompt`, a password that git would ask for is an error.
fn git(store: &Store, arguments: &[&str], may_prompt: bool) -> Result<String> {
    let mut command = Command::new("git");
    // The folder may have come from someone else, with commands in its own git settings.
    command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "protocol.ext.allow=never"]);
    command.args(arguments).current_dir(store.root()).stdin(Stdio::null());
    if !may_prompt {
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    }
    let output = command.output().map_err(|cause| failed!("error.no_git", cause = cause.to_string()))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy_owned(output.stdout)),
        false => Err(failed!(
            "error.backup",
            said = prose::excerpt(&String::from_utf8_lossy(&output.stderr).replace('\n', " "), 400)
        )),
    }
}

/// Commits what the author has left uncommitted, and pushes the branch. An address is remembered
/// for next time, once it has worked.
pub fn push(store: &Store, _: &Author, target: Option<&str>, may_prompt: bool) -> Result<Message> {
    store.prepare()?;
    let settings = git(store, &["config", "--show-scope", "--name-only", "--list"], false)?;
    let mut own = settings.lines().filter_map(|line| line.strip_prefix("local\t").or(line.strip_prefix("worktree\t")));
    if let Some(key) = own.find(|key| !is_harmless(key)) {
        return Err(failed!("error.backup_command", key = key));
    }
    let remotes = git(store, &["remote"], false)?;
    let known = |name: &&str| remotes.lines().any(|remote| remote == *name);
    let target = target.or([REMOTE, "origin"].into_iter().find(known)).ok_or_else(|| failed!("error.no_remote"))?;
    let trusted_file = Folders::find()?.data.join(TRUSTED);
    let trusted = config::read_text(&trusted_file)?.unwrap_or_default();
    let is_untrusted = |address: &&str| is_folder(address) && !trusted.lines().any(|folder| folder == *address);
    if known(&target)
        && let Some(folder) =
            git(store, &["remote", "get-url", "--push", "--all", "--", target], false)?.lines().find(is_untrusted)
    {
        return Err(failed!("error.backup_folder", remote = target, folder = folder));
    }
    let loose = git(store, &["ls-files", "-z", "--modified", "--others", "--exclude-standard"], false)?;
    let loose: Vec<BookPath> = loose.split('\0').filter_map(|path| path.parse().ok()).collect();
    let (text, other): (Vec<_>, Vec<_>) = loose.into_iter().partition(|path| path.is_text() || path.is_toml());
    store.transact(Actor::Store, |transaction| {
        text.iter().for_each(|path| transaction.include(path.clone()));
        Ok((Operation::new(Act::Capture, []), ()))
    })?;
    git(store, &["push", "--no-recurse-submodules", "--no-signed", "--", target, "HEAD"], may_prompt)?;
    if !known(&target) {
        if is_untrusted(&target) {
            config::write_text(&trusted_file, &format!("{trusted}{target}\n"))?;
        }
        git(store, &["remote", if known(&REMOTE) { "set-url" } else { "add" }, "--", REMOTE, target], false)?;
    }
    let target = config::Endpoint::shown(target);
    Ok(match other.is_empty() {
        true => msg!("done.backed_up", target = target),
        false => msg!("done.partly_backed_up", target = target, paths = other.iter().take(5).collect::<Vec<_>>()),
    })
}
