//! Checks that the command loses neither existing files nor finished work, whatever links, descriptors, owners, signals
//! and system limits it meets.

use crate::cli_support::wait_until;
use crate::common::read;
use crate::pictures::Image;
use crate::shell::{ENDLESS, Folder, signal, stderr_of, stop};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};

const WRITE_GLIDER: &str = "\"$L\" run glider.rle --steps 0 -o";
const NOBODY: u32 = 65534;

#[test]
fn a_descriptor_is_written_through_and_its_file_is_kept() {
    let folder = Folder::new();
    symlink("/proc/self/fd/7", folder.path("seven")).unwrap();
    for (name, redirection) in [("seven", "7>>log"), ("/proc/self/fd/7", "7>log")] {
        folder.succeeds(&format!(
            "rm -f log; {{ echo before >&7; {WRITE_GLIDER} {name}; echo after >&7; }} {redirection}"
        ));
        assert_eq!(folder.text("log"), "before\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\nafter\n");
    }
    let refused = folder.shell(&format!("{WRITE_GLIDER} seven 7<log")).output().unwrap();
    assert!(stderr_of(&refused).contains("only for reading") && folder.text("log").starts_with("before"));
}

#[test]
fn a_sweep_that_is_stopped_before_any_run_finishes_writes_nothing() {
    let folder = Folder::new();
    stop(folder.start("", "sweep chaos.rle --steps 1e15 -o rows.csv --plots plots"), "TERM");
    assert!(!folder.path("rows.csv").exists() && fs::read_dir(folder.path("plots")).unwrap().next().is_none());
}

#[test]
fn links_are_followed_and_stay_links() {
    let folder = Folder::new();
    folder.succeeds("mkdir far; ln -s far/next first.rle; ln -s new.rle far/next; ln -s loop.rle loop.rle");
    folder
        .succeeds(&format!("{WRITE_GLIDER} first.rle; echo old > one.rle; ln one.rle two.rle; {WRITE_GLIDER} one.rle"));
    assert!(folder.path("first.rle").is_symlink() && folder.has_glider("far/new.rle") && folder.has_glider("two.rle"));
    for name in ["loop.rle", "glider.rle/", "absent/"] {
        assert_eq!(folder.shell(&format!("{WRITE_GLIDER} {name}")).status().unwrap().code(), Some(1), "{name}");
    }
    assert!(folder.path("loop.rle").is_symlink() && !folder.path("absent").exists());
}

#[test]
fn file_permissions_are_obeyed_and_owners_are_kept() {
    let folder = Folder::new();
    let is_root = folder.path("glider.rle").metadata().unwrap().uid() == 0;
    let old = "old ".repeat(99);
    folder.succeeds(&format!("chmod 777 .; mkdir shut; for f in locked open shut/open; do echo {old} > $f.rle; done"));
    folder.succeeds("chmod 666 open.rle shut/open.rle; chmod 555 shut; cp \"$L\" lifeleap");
    // Root may write anything, so under root the attempt is made as another user, who lacks the owner's permission.
    fs::set_permissions(folder.path("locked.rle"), PermissionsExt::from_mode(if is_root { 0o644 } else { 0o444 }))
        .unwrap();
    let owner = folder.path("open.rle").metadata().unwrap().uid();
    let can_write = |name: &str| {
        let mut shell = folder.shell(&format!("{WRITE_GLIDER} {name}"));
        if is_root { shell.uid(NOBODY).gid(NOBODY) } else { &mut shell }
            .env("L", "./lifeleap")
            .status()
            .unwrap()
            .success()
    };
    assert!(!can_write("locked.rle") && folder.text("locked.rle").starts_with("old"));
    for name in ["open.rle", "shut/open.rle"] {
        assert!(can_write(name) && folder.text(name).ends_with("3o!\n") && folder.has_glider(name), "{name}");
        let facts = folder.path(name).metadata().unwrap();
        assert_eq!((facts.uid(), facts.mode() & 0o777), (owner, 0o666));
    }
    if is_root {
        chown(folder.path("locked.rle"), Some(NOBODY), Some(NOBODY)).unwrap();
        folder.succeeds(&format!("{WRITE_GLIDER} locked.rle"));
        let facts = folder.path("locked.rle").metadata().unwrap();
        assert_eq!((facts.uid(), facts.gid(), facts.mode() & 0o777), (NOBODY, NOBODY, 0o644));
    }
    folder.succeeds("chmod 755 shut");
}

#[test]
fn a_report_may_not_replace_the_result_or_the_input() {
    let folder = Folder::new();
    symlink("r.rle", folder.path("link")).unwrap();
    for arguments in [
        "run glider.rle --steps 1 -o r.rle --stats r.rle",
        "run glider.rle --steps 1 -o ./r.rle --stats link",
        "run glider.rle --steps 9 --every 4 -o 'r1{}.rle' --stats r14.rle",
        "run glider.rle --steps 1 --stats shell.rle > shell.rle",
        "info glider.rle --stats glider.rle",
        "info glider.rle --stats /proc/self/fd/7 7>>glider.rle",
        "period - --stats glider.rle < glider.rle",
        "sweep glider.rle --steps 1 -o glider.rle",
    ] {
        let output = folder.shell(&format!("\"$L\" {arguments}")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && stderr_of(&output).contains("would overwrite"),
            "{arguments}: {output:?}"
        );
    }
    assert!(folder.has_glider("glider.rle") && !folder.path("r.rle").exists());
    folder.succeeds("\"$L\" run glider.rle --steps 0 -o glider.rle --stats /proc/self/fd/7 7>stats");
}

#[test]
fn a_fallback_file_takes_a_name_that_is_free() {
    let folder = Folder::new();
    fs::write(folder.path("far.cells"), "old").unwrap();
    fs::write(folder.path("far.cells.mc"), "precious").unwrap();
    fs::write(folder.path("in.rle"), "2o$2o99999$99999b2o$99999b2o!").unwrap();
    let output = folder
        .shell("\"$L\" run in.rle --steps 9 --checkpoint 1h -o far.cells --stats far.cells.2.mc")
        .output()
        .unwrap();
    assert!(stderr_of(&output).contains("saved as macrocell in far.cells.3.mc"), "{output:?}");
    assert_eq!([folder.text("far.cells"), folder.text("far.cells.mc")], ["old", "precious"]);
    assert_eq!(read(folder.text("far.cells.3.mc")).generation(), &9u32.into());
}

#[test]
fn a_run_is_saved_after_a_hang_up_or_after_two_signals_at_once() {
    let folder = Folder::new();
    for (number, signals) in ["HUP", "TERM TERM", "INT INT", "HUP TERM HUP"].into_iter().enumerate() {
        let output = stop(folder.start("", &format!("run {ENDLESS} -o {number}.rle")), signals);
        let saved = read(folder.text(&format!("{number}.rle")));
        assert!(stderr_of(&output).contains(&format!("generation {} is saved", saved.generation())));
    }
}

#[test]
fn a_signal_that_comes_again_ends_a_run_that_is_stuck() {
    let folder = Folder::new();
    let mut child =
        folder.start("mkfifo unread; exec 7<>unread;", &format!("run {ENDLESS} --format life106 -o unread"));
    wait_until("the end", || {
        signal(&child, "TERM");
        child.try_wait().unwrap().is_some()
    });
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn a_signal_that_was_being_ignored_still_is() {
    let folder = Folder::new();
    let child = folder.start("trap '' INT HUP;", &format!("run {ENDLESS} --checkpoint 1ms -o out.rle"));
    signal(&child, "INT HUP");
    for _ in 0..3 {
        let _ = fs::remove_file(folder.path("out.rle"));
        wait_until("a checkpoint", || folder.path("out.rle").exists());
    }
    stop(child, "TERM");
}

#[test]
fn ctrl_c_leaves_statistics_and_a_gif() {
    let folder = Folder::new();
    folder.succeeds("\"$L\" soup 300x300 --rule B2/S --format contest --contest-steps 1e15,1e15 -o job.in");
    for command in
        [&format!("info {ENDLESS}"), &format!("run {ENDLESS}"), "period chaos.rle --max-steps 1e15", "< job.in"]
    {
        stop(folder.start("", &format!("{command} --stats stats.json")), "INT");
        assert!(serde_json::from_str::<serde_json::Value>(&folder.text("stats.json")).unwrap()["engines"].is_array());
        fs::remove_file(folder.path("stats.json")).unwrap();
    }
    stop(folder.start("", "run glider.rle --steps 1e15 --every 1 --size 8x8 -o far.gif"), "INT");
    assert!(!Image::of_gif(&fs::read(folder.path("far.gif")).unwrap()).is_empty());
}

#[test]
fn a_job_that_is_killed_holds_little_more_disk_than_it_wrote() {
    let folder = Folder::new();
    folder.succeeds("\"$L\" soup 999x999 --format contest --contest-steps 4e6,1000 --rule B2/S -o job.in");
    let mut child = folder.shell("exec \"$L\" < job.in > frames").spawn().unwrap();
    wait_until("a frame", || folder.path("frames").metadata().is_ok_and(|frames| frames.len() > 0));
    child.kill().and_then(|()| child.wait()).unwrap();
    let frames = folder.path("frames").metadata().unwrap();
    assert!(frames.blocks() * 512 < frames.len() + (32 << 20), "{frames:?}");
}

#[test]
fn help_that_cannot_be_written_is_an_error() {
    for command in
        ["\"$L\" --help", "\"$L\" --version", "\"$L\" run -h", concat!(env!("CARGO_BIN_EXE_snake"), " --help")]
    {
        let output = Folder::new().shell(&format!("trap '' XFSZ; ulimit -f 0; {command} > help")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{command}: {output:?}");
    }
}

#[test]
fn a_record_of_look_ups_that_fills_the_memory_stops_the_run_and_is_reported() {
    let folder = Folder::new();
    let run = "run chaos.rle --steps 1e9 --max-jump 4 --max-memory 4MiB --reuse --stats stats.json -o end.rle";
    let output = folder.shell(&format!("ulimit -d 100000; \"$L\" {run}")).output().unwrap();
    assert!(output.status.code() == Some(1) && stderr_of(&output).contains("record a shorter run"), "{output:?}");
    assert!(read(folder.text("end.rle")).generation().bits() > 4 && folder.text("stats.json").contains("miss_curve"));
}

#[test]
fn memory_that_the_system_refuses_is_an_error_and_never_an_abort() {
    let folder = Folder::new();
    let world = "version = 1\n[[species]]\nname = 'a'\nneighbourhood = 'x'\nsurvival = []\nbirth = [";
    fs::write(
        folder.path("world.gz"),
        crate::common::gzipped((world.to_owned() + &"+3,".repeat(3_000_000) + "]").as_bytes()),
    )
    .unwrap();
    for limit in ["-v", "-d"] {
        for arguments in [
            "info world.gz",
            "info world.gz --max-memory 100TB",
            "info glider.rle --steps 9 --max-memory 100TB --engine dense --torus 2^20x2^20",
            "soup 100000x100000",
            "run chaos.rle --steps 0 --size 8192x8192 --viewport 0,0,8192,8192 --trail age -o large.gif",
            "soup 100000x100000 --max-memory 100TB",
        ] {
            let output = folder.shell(&format!("ulimit {limit} 150000; \"$L\" {arguments}")).output().unwrap();
            assert!(
                output.status.code() == Some(1) && stderr_of(&output).contains("out of memory"),
                "{arguments}: {output:?}"
            );
        }
    }
}
