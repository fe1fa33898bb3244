//! Runs the command from a shell, where it can be limited, redirected and signalled.

use crate::cli_support::{LIFELEAP, wait_until, with_default_signals};
use crate::common::{GLIDER, cells_of, glider_at, read};
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

/// The arguments for a run that never ends, and needs little memory.
pub const ENDLESS: &str = "chaos.rle --steps 1e15 --engine dense";

/// A temporary folder, with a shell in which `$L` is the command. It serves as the home and the temporary directory
/// too.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Makes a folder that holds `glider.rle` and `chaos.rle`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path("glider.rle"), GLIDER).unwrap();
        folder.succeeds("\"$L\" soup 300x300 --rule B2/S:T300,300 -o chaos.rle");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has_glider(&self, name: &str) -> bool {
        cells_of(&read(self.text(name))) == glider_at(0, 0)
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.0.path()).env("L", LIFELEAP).stderr(Stdio::piped());
        shell.env("HOME", self.0.path()).env("TMPDIR", self.0.path()).stdin(Stdio::null()).stdout(Stdio::null());
        shell
    }

    pub fn succeeds(&self, script: &str) {
        let output = self.shell(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", stderr_of(&output));
    }

    /// Runs the script `before`, starts the command with `arguments`, and waits until it is listening for signals.
    pub fn start(&self, before: &str, arguments: &str) -> Child {
        let mut shell = self.shell(&format!("{before} exec \"$L\" {arguments}"));
        let child = with_default_signals(&mut shell).spawn().unwrap();
        wait_until("handlers", || {
            let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap().trim();
            let wanted = 1 << (libc::SIGTERM - 1) | 1 << (libc::SIGHUP - 1);
            status.contains("lifeleap")
                && u64::from_str_radix(caught, 16).unwrap() & wanted >= wanted - u64::from(!before.is_empty())
        });
        child
    }
}

pub fn stderr_of(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub fn signal(child: &Child, names: &str) {
    let kills: Vec<_> = names.split(' ').map(|name| format!("kill -{name} {}", child.id())).collect();
    Command::new("sh").args(["-c", &kills.join("; ")]).status().unwrap();
}

/// Sends `signals` to `child`, asserts that it ends as an interrupted run does, and returns its output.
pub fn stop(child: Child, signals: &str) -> Output {
    signal(&child, signals);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && stderr_of(&output).contains("interrupted"), "{signals}: {output:?}");
    output
}
