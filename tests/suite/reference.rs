//! Shell completions, manual pages and the manual's list of commands.

use crate::support::sandbox::{Sandbox, files_under};

#[test]
fn bash_completes_commands_and_their_options() {
    let sandbox = Sandbox::empty();
    sandbox.write_home("inkgate.bash", &sandbox.at_home(&["completions", "bash"]).exits(0).stdout);
    let complete = |before: &str, word: &str| {
        let script = format!(
            "source inkgate.bash; COMP_WORDS=({before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _inkgate inkgate {word} \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        Sandbox::finish(sandbox.command("bash", sandbox.home(), &["-c", &script])).stdout
    };
    assert_eq!(complete("inkgate", "unl"), "unlock\n");
    assert_eq!(complete("inkgate run", "--app"), "--approve-cards\n");
}

#[test]
fn every_command_has_a_manual_page_and_a_place_in_the_docs() {
    let sandbox = Sandbox::empty();
    sandbox.at_home(&["man"]).exits(0).says(".TH inkgate 1");
    sandbox.at_home(&["man", "man1"]).exits(0);
    let pages = files_under(&sandbox.home().join("man1"), &[]);
    let help = sandbox.at_home(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"accept"), "{help}");
    let docs = include_str!("../../docs/commands.md");
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(pages.contains_key(&format!("inkgate-{command}.1")), "{command}");
        assert!([' ', '`'].iter().any(|end| docs.contains(&format!("`{command}{end}"))), "{command}");
    }
}
