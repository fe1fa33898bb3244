//! Checks that each command keeps to its memory limit, as the operating system measures it.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The MiB by which a command's work may pass its limit. A process may pass it by 16, and the rest of that is for the
/// program itself. The program is larger in a test build, so it is measured separately.
const ALLOWED_OVER: u64 = 8;

/// Runs the command, and returns the most MiB that it was seen to occupy, and whether it succeeded. It may fail only
/// for lack of memory.
fn peak(directory: &Path, arguments: &str) -> (u64, bool) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lifeleap"));
    command.args(arguments.split(' ')).current_dir(directory).stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut child, mut kilobytes) = (command.spawn().unwrap(), 0);
    // The peak is polled, since the one that the system reports at the end would include this process's own.
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(kilobytes);
        std::thread::sleep(Duration::from_millis(1));
    }
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() || said.contains("out of memory"), "{arguments}: {said}");
    (kilobytes >> 10, output.status.success())
}

#[test]
fn no_command_passes_its_memory_limit() {
    let (directory, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(0));
    let mut table = String::from("@RULE Long\n@TABLE\nn_states:8\nneighborhood:Moore\nsymmetries:none\n");
    (0..60_000)
        .for_each(|_| writeln!(table, "{}", String::from_iter([(); 10].map(|()| random.char('1'..'8')))).unwrap());
    std::fs::write(directory.path().join("Long.rule"), table).unwrap();
    let peak = |arguments: &str| peak(directory.path(), arguments);
    assert!(peak("soup 6000x6000 -o a.mc").1 && peak("soup 6000x6000 --seed 2 -o b.mc").1);
    let program = peak("run xq4_153 --steps 2000 --every 1 --size 64x64 -o small.gif").0;
    let refusal = "info AB! --rule Long --rules . --max-memory 1MiB";
    assert!(!peak(refusal).1, "a rule that does not fit is refused for that");
    for arguments in [
        "combine or a.mc b.mc a.mc -o out.mc",
        "diff a.mc a.mc --up-to symmetry",
        "period a.mc --max-steps 20",
        "identify a.mc --max-steps 70",
        "run a.mc --steps 2 --crop -2400,-2400,4800,4800 --transform rcw -o out.mc",
        "run a.mc --steps 2 --trail history --fit core -o out.png",
        "run a.mc --steps 2 --reuse -o out.mc",
        "info xs4_33 --rule Long --rules . --steps 1",
    ] {
        let [(cramped, _), (free, is_done)] = [" --max-memory 6MiB", ""].map(|cap| peak(&format!("{arguments}{cap}")));
        let most = program + 6 + ALLOWED_OVER;
        assert!(cramped <= most && is_done && free > most, "{arguments}: {cramped} and {free} MiB, beside {most}");
    }
}
