//! Tests `--engine gpu` where the driver is missing, or fails.

use crate::cli_support::{LIFELEAP, lifeleap, refusal};
use crate::common::{cells_of, centred, read, rle_of};
use crate::naive::{Board, contest_rule};
use assert_cmd::Command;
use std::path::{Path, PathBuf};

/// Vulkan's error codes for a device that is lost, and for one that is out of memory.
const LOST: i32 = -4;
const OUT_OF_MEMORY: i32 = -2;

/// Returns the one line with which `command` fails. Unsetting `XDG_RUNTIME_DIR` keeps Mesa's own layer quiet.
fn failure(command: &mut Command, input: &str) -> String {
    let outcome = command.env_remove("XDG_RUNTIME_DIR").write_stdin(input).assert().code(1);
    let message = String::from_utf8(outcome.get_output().stderr.clone()).unwrap();
    assert_eq!(message.lines().count(), 1, "{message}");
    message
}

fn with_driver(arguments: &str, manifest: &Path) -> Command {
    let mut command = lifeleap(arguments);
    command.env("VK_DRIVER_FILES", manifest).env("VK_ICD_FILENAMES", manifest);
    command
}

/// Compiles `failing_driver.rs` into `folder`, and returns the path of its manifest.
fn failing_driver(folder: &Path) -> PathBuf {
    let [library, manifest] = ["driver.so", "driver.json"].map(|name| folder.join(name));
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-Dwarnings", "tests/suite/gpu/failing_driver.rs", "-o"]);
    rustc.arg(&library).assert().success();
    let driver = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
    std::fs::write(&manifest, serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string())
        .unwrap();
    manifest
}

#[test]
fn the_statistics_name_the_adapter() {
    // An empty variable counts as unset.
    let mut command = lifeleap("--engine gpu --stats -");
    let run = command.env("WGPU_BACKEND", "").write_stdin("3 3 1 1 2 3 3\n...\n...\n...\n").assert().success();
    let summary = String::from_utf8(run.get_output().stderr.clone()).unwrap();
    assert!(summary.lines().any(|line| line.starts_with("gpu  ") && line.contains(", through vulkan; tiles of ")));
}

#[test]
fn what_the_gpu_cannot_run_is_refused() {
    assert!(refusal("run examples/multilife.toml --steps 1 --engine gpu", "").contains("two states on 3 x 3 cells"));
    assert!(refusal("run examples/glider.rle --rule B3/S23:K10*,10 --steps 1 --engine gpu", "").contains("tori"));
    let mut too_wide = lifeleap("run examples/glider.rle --torus 40000000x3 --steps 1 --engine gpu -o");
    let folder = tempfile::tempdir().unwrap();
    let message = failure(too_wide.arg(folder.path().join("saved.rle")).env("WGPU_ADAPTER_NAME", "LLVMpipe"), "");
    for part in [
        "40000000 x 3 cells to be stepped are beyond the limits",
        "1-bit cells with a margin they take 324.2 MiB",
        "to finish, on another engine",
    ] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn without_a_driver_only_a_run_that_insists_on_the_gpu_fails() {
    let (job, none) = ("3 3 1 1 2 3 3\n...\n...\n...\n", Path::new("no such driver.json"));
    assert!(failure(&mut with_driver("--engine gpu", none), job).contains("no GPU was found"));
    assert!(failure(lifeleap("--engine gpu").env("WGPU_BACKEND", "metal"), job).contains("that WGPU_BACKEND allows"));
    let mut cramped = Command::new("sh");
    cramped.args(["-c", "ulimit -v 300000; exec \"$0\" --engine gpu", LIFELEAP]);
    assert!(failure(&mut cramped, job).contains("ulimit -v"));
    with_driver("--gpu on", none).write_stdin(job).assert().success().stdout("...\n...\n...\n").stderr("");
    assert!(
        failure(lifeleap("--engine gpu").env("WGPU_ADAPTER_NAME", "abacus"), job).contains("names none of the GPUs")
    );
}

#[test]
fn a_driver_that_fails_ends_the_run_with_a_message_and_the_last_finished_generation() {
    let folder = tempfile::tempdir().unwrap();
    let (manifest, saved) = (failing_driver(folder.path()), folder.path().join("saved.rle"));
    let start = Board::soup(40, 30, 1);
    for (function, calls, error, cause, has_advanced) in [
        ("vkWaitSemaphores", 20, LOST, "was lost", true),
        ("vkGetSemaphoreCounterValue", 60, LOST, "was lost", true),
        ("vkQueueSubmit", 20, LOST, "was lost", true),
        ("vkQueueSubmit", 21, OUT_OF_MEMORY, "the GPU llvmpipe", true),
        ("vkCreateBuffer", 4, OUT_OF_MEMORY, "of memory", false),
        ("vkCreateComputePipelines", 2, OUT_OF_MEMORY, "the GPU llvmpipe", false),
        ("vkCreateDevice", 0, OUT_OF_MEMORY, "cannot open the GPU", false),
    ] {
        let mut run = with_driver("run - --steps 10^9 --engine gpu -o", &manifest);
        run.arg(&saved).env("FAILING", format!("{function} {calls} {error}"));
        let message = failure(&mut run, &rle_of(&start, "B2/S23:T40,30"));
        assert!(message.contains(cause), "{function}: {message}");
        if has_advanced {
            let pattern = read(std::fs::read(&saved).unwrap());
            let steps = pattern.generation().try_into().unwrap();
            assert!(steps > 0 && cells_of(&pattern) == centred(&start.after(steps, &contest_rule([2, 3, 2])), false));
            std::fs::remove_file(&saved).unwrap();
        }
    }
}

#[test]
fn work_that_a_driver_silently_leaves_out_is_noticed_before_it_spoils_a_generation() {
    let folder = tempfile::tempdir().unwrap();
    let (manifest, saved) = (failing_driver(folder.path()), folder.path().join("saved.rle"));
    let start = Board::soup(40, 30, 1);
    // Each of these calls is the only one to fail in its run. They reach past the second download, and so include
    // every kind of dispatch and of copy.
    let dispatches = (0..16).map(|call| format!("vkCmdDispatch {call} 0 1"));
    let copies = (0..7).map(|call| format!("vkCmdCopyBuffer {call} 0 1"));
    let for_good = ["vkCmdDispatch 9 0", "vkCmdCopyBuffer 4 0"].map(String::from);
    let mut noticed = 0;
    for failing in dispatches.chain(copies).chain(for_good) {
        let mut run = with_driver("run - --steps 1000 --engine gpu -o", &manifest);
        run.arg(&saved).env("FAILING", &failing).write_stdin(rle_of(&start, "B2/S23:T40,30"));
        let (outcome, pattern) = (run.output().unwrap(), read(std::fs::read(&saved).unwrap()));
        let (steps, message) = (pattern.generation().try_into().unwrap(), String::from_utf8(outcome.stderr).unwrap());
        assert!(cells_of(&pattern) == centred(&start.after(steps, &contest_rule([2, 3, 2])), false), "{failing}");
        // wgpu makes a few calls of its own, which the cells do not depend on.
        let is_noticed = message.contains("was lost: it left out some of its work");
        assert_eq!((outcome.status.code(), steps == 1000), (Some(is_noticed.into()), !is_noticed), "{failing}");
        noticed += usize::from(is_noticed);
        std::fs::remove_file(&saved).unwrap();
    }
    assert!(noticed > 20, "{noticed}");
}
