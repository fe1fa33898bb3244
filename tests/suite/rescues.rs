//! Checks that work which cannot be written where it was meant to go is saved somewhere else, and that the command says
//! where.

use crate::cli_support::wait_until;
use crate::common::{cells_of, glider_at, read, written};
use crate::shell::{ENDLESS, Folder, stderr_of, stop};
use lifeleap::{BigUint, Format};
use std::fs;

/// Options for a picture that runs out of memory, since the ages of so many pixels do not fit in the limit.
const NO_ROOM: &str = "--size 8192x8192 --viewport 0,0,8192,8192 --trail age --max-memory 8MiB";

/// Runs `script`, which must end with code 1, and returns its standard error.
fn failure(folder: &Folder, script: &str) -> String {
    let output = folder.shell(script).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{script}: {output:?}");
    stderr_of(&output)
}

/// Returns the generation of the file `name`, after asserting that its cells are those of `chaos.rle` at that
/// generation.
fn checked_generation(folder: &Folder, name: &str) -> BigUint {
    let (saved, mut straight) = (read(folder.text(name)), read(folder.text("chaos.rle")));
    straight.advance(saved.generation().clone()).unwrap();
    assert!(written(&saved, Format::Rle) == written(&straight, Format::Rle), "{name}");
    saved.generation().clone()
}

#[test]
fn a_run_that_meets_a_full_disk_is_saved_under_a_free_name() {
    let folder = Folder::new();
    folder.succeeds("echo precious > lifeleap.mc; ln -s /dev/full full.png");
    for (number, output) in (2..).zip(["-o /dev/full", "> /dev/full", "-o full.png"]) {
        let said = failure(&folder, &format!("\"$L\" run glider.rle --steps 4 {output}"));
        let place = format!("lifeleap.{number}.mc");
        assert!(
            said.contains("No space left") && said.contains(&format!("4 is saved as macrocell in {place}")),
            "{said}"
        );
        assert_eq!(cells_of(&read(folder.text(&place))), glider_at(1, 1));
    }
    assert_eq!(folder.text("lifeleap.mc"), "precious\n");
}

#[test]
fn a_result_that_is_too_large_for_the_disk_leaves_the_old_file_and_goes_beside_it() {
    let folder = Folder::new();
    folder.succeeds("mkdir far; echo old > far/out.cells; echo '2o$2o400$400b2o$400b2o!' > blocks.rle");
    let said = failure(&folder, "trap '' XFSZ; ulimit -f 16; \"$L\" run blocks.rle --steps 4 -o far/out.cells");
    assert!(said.contains("generation 4 is saved as macrocell in far/out.cells.mc"), "{said}");
    assert_eq!(folder.text("far/out.cells"), "old\n");
    assert_eq!(cells_of(&read(folder.text("far/out.cells.mc"))), cells_of(&read(folder.text("blocks.rle"))));
}

#[test]
fn without_a_current_directory_a_result_goes_to_the_temporary_one_or_else_home() {
    let folder = Folder::new();
    let run = |variables: &str| {
        let leave = "top=$PWD; mkdir -p gone tmp home; cd gone; rmdir ../gone";
        failure(&folder, &format!("{leave}; {variables} \"$L\" run $top/glider.rle --steps 4 -o /dev/full"))
    };
    for (variables, directory) in
        [("TMPDIR=$top/tmp HOME=$top/home", "tmp"), ("TMPDIR=$top/gone HOME=$top/home", "home")]
    {
        let said = run(variables);
        let place = folder.path(directory).read_dir().unwrap().next().unwrap().unwrap().file_name();
        let place = format!("{directory}/{}", place.display());
        assert!(said.contains(&place), "{said}");
        assert_eq!(cells_of(&read(folder.text(&place))), glider_at(1, 1));
    }
    assert!(run("TMPDIR=$top/gone HOME=$top/gone").ends_with("generation 4 could not be saved anywhere\n"));
}

#[test]
fn a_run_goes_on_after_a_checkpoint_fails() {
    let folder = Folder::new();
    // A link is taken away and put back in one step, whatever is being written through it.
    folder.succeeds("mkdir disk; ln -s disk mounted");
    let child = folder.start("", &format!("run {ENDLESS} --checkpoint 1ms -o mounted/out.rle"));
    let is_written_anew = |name: &str| {
        let _ = fs::remove_file(folder.path(name));
        wait_until(name, || folder.path(name).exists());
    };
    is_written_anew("disk/out.rle");
    folder.succeeds("rm mounted");
    (0..2).for_each(|_| is_written_anew("lifeleap.mc"));
    folder.succeeds("ln -s disk mounted");
    is_written_anew("disk/out.rle");
    let said = stderr_of(&stop(child, "TERM"));
    assert!(said.contains("the run goes on, and its checkpoint is in lifeleap.mc"), "{said}");
    assert!(checked_generation(&folder, "lifeleap.mc") < checked_generation(&folder, "disk/out.rle"));
}

#[test]
fn an_interrupted_picture_is_not_called_saved_and_its_cells_are_beside_it() {
    let folder = Folder::new();
    let said = stderr_of(&stop(folder.start("", &format!("run {ENDLESS} -o p.png")), "INT"));
    let generation = checked_generation(&folder, "p.png.mc");
    let expected = format!("generation {generation} is shown in p.png, and its cells are in p.png.mc");
    assert!(said.contains(&expected) && !said.contains("saved"), "{said}");
    assert!(fs::read(folder.path("p.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_report_that_meets_a_full_disk_is_kept_too() {
    let folder = Folder::new();
    let said = failure(&folder, "\"$L\" run glider.rle --steps 4 -o out.rle --stats /dev/full");
    assert!(said.ends_with("it is in lifeleap.json instead\n"), "{said}");
    assert!(serde_json::from_str::<serde_json::Value>(&folder.text("lifeleap.json")).unwrap()["engines"].is_array());
    assert_eq!(cells_of(&read(folder.text("out.rle"))), glider_at(1, 1));

    let said = failure(&folder, "\"$L\" sweep glider.rle --steps 4 --repeat 3 -o /dev/full");
    assert!(said.contains("the sweep goes on") && said.ends_with("it is in lifeleap.csv instead\n"), "{said}");
    assert_eq!(folder.text("lifeleap.csv").matches(",ok,").count(), 3);
}

#[test]
fn a_run_whose_frame_has_no_room_or_passes_a_file_limit_is_saved() {
    let folder = Folder::new();
    let said = failure(&folder, &format!("\"$L\" run chaos.rle --steps 4 {NO_ROOM} -o a.gif"));
    assert!(said.contains("out of memory") && checked_generation(&folder, "a.gif.mc") == 4u32.into(), "{said}");
    let said = failure(&folder, "ulimit -f 4; \"$L\" run glider.rle --steps 4 --size 4096x4096 -o b.gif");
    assert!(said.contains("too large") && cells_of(&read(folder.text("b.gif.mc"))) == glider_at(1, 1), "{said}");
}

#[test]
fn an_animation_replaces_a_file_only_if_it_has_a_frame_and_its_cells_are_saved_if_it_is_cut_short() {
    let folder = Folder::new();
    folder.succeeds("echo precious > a.gif");
    failure(&folder, &format!("\"$L\" run glider.rle --steps 4 --every 2 {NO_ROOM} -o a.gif"));
    assert_eq!(folder.text("a.gif"), "precious\n");
    let growing = "'2o!' --rule /2/3 --steps 1e6 --every 100 --viewport 0,0,9,9 --max-memory 1MiB";
    let said = failure(&folder, &format!("\"$L\" run {growing} -o b.gif"));
    assert!(said.contains("the animation ends there") && said.contains("b.gif.mc"), "{said}");
    assert!(*read(folder.text("b.gif.mc")).generation() > 100u32.into());
}
