//! Other programs that some tests need.

use std::io::Write;
use std::process::Command;

/// Returns whether `program` is installed. If it is not, this says that the calling test is skipped, or fails it if
/// `LIFELEAP_SKIP_NOTHING` is set.
pub fn is_installed(program: &str) -> bool {
    if Command::new(program).arg("--version").output().is_ok() {
        return true;
    }
    assert!(std::env::var_os("LIFELEAP_SKIP_NOTHING").is_none(), "{program} is not installed");
    // The test harness hides what `eprintln!` prints in a test that passes.
    let message =
        format!("skipped {}: {program} is not installed\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(message.as_bytes()).unwrap();
    false
}
