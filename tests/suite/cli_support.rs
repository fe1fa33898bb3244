//! Runs the command for the tests, and reads what it prints.

use assert_cmd::Command;
use std::time::Duration;
use tempfile::TempDir;

pub const LIFELEAP: &str = env!("CARGO_BIN_EXE_lifeleap");

/// Returns the command with these `arguments`, split at spaces. The timeout only turns a hang into a failure.
pub fn lifeleap(arguments: &str) -> Command {
    let mut command = Command::new(LIFELEAP);
    command.args(arguments.split_whitespace()).timeout(Duration::from_secs(120));
    command
}

/// Runs the command on `input`, asserts that it succeeds, and returns its standard output.
pub fn printed(arguments: &str, input: impl Into<Vec<u8>>) -> String {
    let output = lifeleap(arguments).write_stdin(input).assert().success().get_output().stdout.clone();
    String::from_utf8(output).unwrap()
}

/// Runs the command on `input`, asserts that it is refused with code 2 and a single line, and returns that line's
/// message.
pub fn refusal(arguments: &str, input: impl Into<Vec<u8>>) -> String {
    let output = lifeleap(arguments).write_stdin(input).assert().code(2).stdout("").get_output().stderr.clone();
    let message = String::from_utf8(output).unwrap();
    assert_eq!(message.lines().count(), 1, "{message}");
    message.trim_end().strip_prefix("lifeleap: ").unwrap().to_owned()
}

pub fn json(arguments: &str, input: impl Into<Vec<u8>>) -> serde_json::Value {
    serde_json::from_str(&printed(arguments, input)).unwrap()
}

/// Waits until `has_happened` returns true. The time limit only turns a hang into a failure.
#[cfg(unix)]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Makes `command` start with the default actions for SIGHUP and SIGINT. Otherwise it would inherit ours, and the tests
/// may be ignoring those signals, as they do under `nohup` or in the background.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn with_default_signals(command: &mut std::process::Command) -> &mut std::process::Command {
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            [libc::SIGHUP, libc::SIGINT].into_iter().for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
            Ok(())
        })
    }
}

/// Returns the command with `folder` as its current, temporary and home directory, so that it leaves nothing elsewhere.
pub fn lifeleap_in(folder: &TempDir, arguments: &str) -> Command {
    let mut command = lifeleap(arguments);
    command.current_dir(folder).env("TMPDIR", folder.path()).env("HOME", folder.path());
    command
}

/// Runs `command`, asserts that it ends with `code`, and returns its standard error.
pub fn messages(command: &mut Command, code: i32) -> String {
    String::from_utf8(command.assert().code(code).get_output().stderr.clone()).unwrap()
}
