//! The real binary, as a user calls it.

mod commands;
#[cfg(unix)]
mod faults;
mod released;
mod report;
mod validate;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use markersift_core::simulate::Simulated;

const BINARY: &str = env!("CARGO_BIN_EXE_markersift");
const QUICK: &str = "select table.csv --label class --method anova --size 3 -o out";

/// A scratch folder with a small `table.csv`.
struct Desk(tempfile::TempDir);

struct Ended {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("table.csv", csv(&Simulated::new(&[20, 14, 8], 40, 3, 3.0, 1)));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    fn run(&self, words: &str) -> Ended {
        finish(&mut self.command(words))
    }

    /// Runs a call that must succeed.
    fn ok(&self, words: &str) -> Ended {
        let ended = self.run(words);
        assert_eq!(ended.status, Some(0), "{words}: {}", ended.stderr);
        ended
    }

    /// Every file below a folder, hidden ones too.
    fn files(&self, folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths =
            fs::read_dir(self.0.path().join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let below = |path: PathBuf| {
            if path.is_dir() {
                self.files(path)
            } else {
                [(path.clone(), fs::read(path).unwrap())].into()
            }
        };
        paths.flat_map(below).collect()
    }
}

fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { status: output.status.code(), stdout, stderr }
}

impl Ended {
    fn fails(&self, status: i32, words: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(words),
            "{:?}: {}",
            self.status,
            self.stderr
        );
        assert_eq!(self.stdout, "");
    }
}

fn csv(table: &Simulated) -> String {
    let columns = 0..table.x.n_columns();
    let header: String = columns.clone().map(|j| format!(",f{j}")).collect();
    let row = |(row, class): (usize, &u8)| {
        let values: String =
            columns.clone().map(|j| format!(",{:.3}", table.x.column(j)[row])).collect();
        format!("s{row},c{class}{values}\n")
    };
    format!("sample,class{header}\n{}", table.y.iter().enumerate().map(row).collect::<String>())
}
