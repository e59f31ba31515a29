//! Interrupted and failed runs lose nothing, and limits hold.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use signal_hook::consts::{SIGINT, SIGKILL};

use super::*;

impl Desk {
    /// A desk whose `out` holds a result and a file of the user's.
    fn with_result() -> Self {
        let desk = Self::new();
        desk.ok(QUICK);
        desk.write("out/figures/mine.png", "mine");
        desk
    }

    /// Runs a shell script in which `$0` is the binary.
    fn shell(&self, script: &str) -> Ended {
        finish(Command::new("sh").current_dir(self.0.path()).args(["-c", script, BINARY]))
    }
}

#[test]
fn force_replaces_only_the_products_own_files() {
    let desk = Desk::with_result();
    let before = desk.files("out");
    desk.run(QUICK).fails(1, "--force");
    assert_eq!(desk.files("out"), before);
    desk.ok("compare table.csv --label class --method anova --size 2,3 -o out --force");
    assert!(desk.path("out/comparison.tsv").exists());
    desk.ok(&format!("{QUICK} --force"));
    assert!(!desk.path("out/comparison.tsv").exists());
    assert_eq!(desk.read("out/figures/mine.png"), "mine");
}

#[test]
fn an_unusable_folder_is_refused_before_the_table_is_read() {
    let desk = Desk::new();
    for out in ["table.csv", "table.csv/below", "/proc/markersift"] {
        desk.run(&format!("select absent.csv --label class -o {out}")).fails(1, "cannot write in");
    }
}

#[test]
fn ctrl_c_and_a_kill_leave_the_earlier_result_whole() {
    let desk = Desk::with_result();
    let before = desk.files("out");
    for signal in [SIGINT, SIGKILL] {
        let mut endless =
            desk.command("select table.csv --label class --permutations 100000 -o out --force");
        let mut child = endless.stderr(Stdio::piped()).spawn().unwrap();
        // The first line shows that the run is under way.
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        desk.shell(&format!("kill -{signal} {}", child.id()));
        // An exit status of 130 would let a shell's loop go on.
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(desk.files("out"), before);
    }
}

#[test]
fn a_full_disk_leaves_the_earlier_result_whole() {
    let desk = Desk::with_result();
    let before = desk.files("out");
    // A limit on the size of files makes a write fail halfway, as a full disk does.
    desk.shell(&format!("trap '' XFSZ; ulimit -f 4; $0 {QUICK} --force --seed 2"))
        .fails(1, "cannot write in out");
    assert_eq!(desk.files("out"), before);
}

#[test]
fn a_kill_while_files_trade_places_is_undone_by_the_next_run() {
    let desk = Desk::with_result();
    let before = desk.files("out");
    let leaving =
        "cd out; mkdir .markersift-earlier; mv results.json panel.tsv .markersift-earlier";
    let arriving = "; printf 'panel.tsv\\ncomparison.tsv' > .markersift-earlier/arriving; touch panel.tsv comparison.tsv";
    for script in [leaving.to_owned(), format!("{leaving}{arriving}")] {
        desk.shell(&script);
        desk.run(QUICK).fails(1, "--force");
        assert_eq!(desk.files("out"), before);
    }
}

#[test]
fn of_runs_into_one_folder_exactly_one_wins() {
    let desk = Desk::new();
    let ended: Vec<Ended> = std::thread::scope(|scope| {
        let desk = &desk;
        let runs = [1, 2, 3, 4].map(|size| {
            scope.spawn(move || desk.run(&QUICK.replace("--size 3", &format!("--size {size}"))))
        });
        runs.map(|run| run.join().unwrap()).into()
    });
    let winner = ended.iter().position(|run| run.status == Some(0)).unwrap();
    (0..4).filter(|&run| run != winner).for_each(|run| ended[run].fails(1, "results.json exists"));
    assert_eq!(desk.read("out/panel.tsv").lines().count(), winner + 2);
}

#[test]
fn a_run_waits_for_one_that_is_saving() {
    let desk = Desk::new();
    desk.write("out/.markersift-a1B2c3/results.json", "{}");
    let lock = fs::File::create(desk.path("out/.markersift.lock")).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        let second = scope.spawn(|| desk.run(QUICK));
        // Long enough for a run that did not wait to do harm.
        std::thread::sleep(std::time::Duration::from_millis(500));
        desk.shell("cd out; mv .markersift-a1B2c3/results.json .; rm .markersift.lock");
        drop(lock);
        second.join().unwrap().fails(1, "results.json exists");
    });
    assert_eq!(desk.read("out/results.json"), "{}");
}

#[test]
fn the_next_run_tidies_up_after_a_kill_during_saving() {
    let desk = Desk::with_result();
    desk.write("out/.markersift-notes/mine.txt", "mine");
    let before = desk.files("out");
    // Past a limit on the size of files, a write kills the process.
    desk.shell(&format!("ulimit -c 0; ulimit -f 4; $0 {QUICK} --force"));
    assert!(desk.files("out").len() > before.len() + 1);
    desk.run(QUICK).fails(1, "--force");
    assert_eq!(desk.files("out"), before);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let desk = Desk::with_result();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = finish(desk.command("predict out table.csv -q").stdout(writer));
    assert_eq!((ended.status, &*ended.stderr), (Some(0), ""));
}

#[test]
fn damaged_files_give_an_error() {
    let desk = Desk::with_result();
    desk.shell(
        "gzip < table.csv | head -c 2000 > cut.csv.gz; head -c 300 out/model.json > cut.json",
    );
    desk.run("select cut.csv.gz --label class -o other").fails(1, "cut short");
    desk.run("predict cut.json table.csv")
        .fails(1, "cut.json: this is not a whole markersift model");
}

#[test]
#[cfg(target_os = "linux")]
fn endless_input_is_refused_under_a_cap_on_memory_and_time() {
    let capped = |source: &str| {
        Desk::new().shell(&format!(
            "{source} | (ulimit -v 600000; ulimit -t 60; RAYON_NUM_THREADS=2 $0 inspect -)"
        ))
    };
    capped("yes 1, | tr -d '\\n'").fails(1, "limit");
    capped("(seq -s, 0 999; yes $(seq -s, 1000 | tr -c , 1))").fails(1, "does not fit in memory");
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_that_can_be_read_but_not_run_is_refused_before_the_work() {
    let desk = Desk::new();
    let header: String = (0..20_000).map(|j| format!(",f{j}")).collect();
    let row =
        |row: usize| format!("s{row},c{}{}\n", row % 2, format!(",{}", row % 7).repeat(20_000));
    desk.write(
        "large.csv",
        format!("sample,class{header}\n{}", (0..2000).map(row).collect::<String>()),
    );
    let capped = |words: &str| desk.shell(&format!("ulimit -v 500000; $0 {words} --threads 2"));
    capped("select large.csv --label class -o out").fails(1, "a run may need");
    assert_eq!(capped(QUICK).status, Some(0));
}
