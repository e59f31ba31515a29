//! The folder of a result. Saving replaces the product's own files together, or not at all, and touches no others.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use markersift_core::message::{Message, switch};
use markersift_core::{ExternalValidation, Goal, Predictor, Results, Stored, message};
use markersift_report::{external, tables};

use crate::lock::Lock;

const RESULTS: &str = "results.json";
const MODEL: &str = "model.json";
const MARKERS: &str = "markers.tsv";
const REPLICATION: &str = "replication.tsv";
/// Holds the earlier result for the moment in which the files trade places.
const EARLIER: &str = ".markersift-earlier";
/// Lists, once the earlier files have all left, the names under which new ones may have arrived.
const ARRIVING: &str = "arriving";
/// New files are written in a folder that is called this, and then so many random letters and digits.
const STAGE: (&str, usize) = (".markersift-", 6);

/// Why a result was not saved or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The folder holds an earlier result.
    #[error("{}", self.message())]
    Exists(PathBuf),
    /// The folder holds a model, which a validation must not replace.
    #[error("{} holds a model; save the validation in another folder", .0.display())]
    HoldsModel(PathBuf),
    /// The folder holds a result with no panel.
    #[error("the result in {} has no model: its panel is empty, or it is a comparison of release 0.1.0", .0.display())]
    NoModel(PathBuf),
    /// The system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried.
        action: &'static str,
        /// On which file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file is damaged, or from a newer release.
    #[error("{}: {}", .0.display(), .1)]
    Stored(PathBuf, markersift_core::Error),
}

impl Error {
    /// What to tell the user.
    pub fn message(&self) -> Message {
        let Self::Exists(path) = self else { return self.to_string().into() };
        let path = path.display();
        message![
            "{path} exists; choose another folder, or replace the earlier result with ",
            switch("force")
        ]
    }
}

fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.to_owned(), cause }
}

/// Every file that a result may have, ending with the one that marks it as finished.
fn own_files() -> Vec<String> {
    let tables = [
        "panel.tsv",
        "comparison.tsv",
        "predictions.tsv",
        "formula.tsv",
        MARKERS,
        REPLICATION,
        MODEL,
    ]
    .map(str::to_owned);
    [tables.into(), markersift_report::paths(), vec![RESULTS.into()]].concat()
}

/// A folder that can take a result.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    force: bool,
}

impl Folder {
    /// Checks that `path` can be written, and that it holds no result unless `force`. It leaves nothing behind.
    pub fn claim(path: impl AsRef<Path>, force: bool) -> Result<Self, Error> {
        let folder = Self { path: path.as_ref().to_owned(), force };
        if folder.path.is_dir() {
            folder.lock()?;
        }
        let nearest = folder
            .path
            .ancestors()
            .find(|path| path.symlink_metadata().is_ok())
            .unwrap_or(Path::new("."));
        tempfile::tempfile_in(nearest)
            .and_then(|probe| fill(probe, b"probe"))
            .map_err(failed("write in", &folder.path))?;
        Ok(folder)
    }

    /// The same for a validation, which never takes a model's place.
    pub fn claim_for_validation(path: impl AsRef<Path>, force: bool) -> Result<Self, Error> {
        match path.as_ref().join(MODEL).exists() {
            true => Err(Error::HoldsModel(path.as_ref().to_owned())),
            false => Self::claim(path, force),
        }
    }

    /// Waits until no other run writes here, tidies up after any that was killed, and checks that there is room.
    fn lock(&self) -> Result<Lock, Error> {
        let lock = Lock::take(&self.path).map_err(failed("write in", &self.path))?;
        self.recover().map_err(failed("restore the earlier result in", &self.path))?;
        if lock.is_exclusive() {
            remove_stages(&self.path);
        }
        for path in own_files().into_iter().rev().map(|name| self.path.join(name)) {
            let is_there = |path: &Path| path.symlink_metadata().is_ok();
            if let Some(file) = path.parent().filter(|parent| is_there(parent) && !parent.is_dir())
            {
                return Err(failed("write in", file)(io::ErrorKind::NotADirectory.into()));
            } else if path.is_dir() {
                return Err(failed("replace", &path)(io::ErrorKind::IsADirectory.into()));
            } else if is_there(&path) && !self.force {
                return Err(Error::Exists(path));
            }
        }
        Ok(lock)
    }

    /// Writes the files of a result, and returns their names, with a subfolder's name for those in it.
    pub fn save(
        &self,
        results: &Results,
        predictor: Option<&Predictor>,
    ) -> Result<Vec<String>, Error> {
        self.save_with_markers(results, predictor, None)
    }

    /// The same, with the text of `markers.tsv`, which the record does not hold.
    pub fn save_with_markers(
        &self,
        results: &Results,
        predictor: Option<&Predictor>,
        markers: Option<Vec<u8>>,
    ) -> Result<Vec<String>, Error> {
        let tables = [
            ("comparison.tsv", results.winner().map(|_| tables::comparison(results))),
            (
                "panel.tsv",
                (results.settings.goal == Goal::Select || !results.panel.is_empty())
                    .then(|| tables::panel(results)),
            ),
            ("predictions.tsv", tables::predictions(results)),
            ("formula.tsv", tables::formula(results)),
        ];
        let mut files: Vec<(String, Vec<u8>)> = tables
            .into_iter()
            .filter_map(|(name, table)| Some((name.into(), table?.to_tsv())))
            .collect();

        files.extend(markers.map(|text| (MARKERS.into(), text)));
        files.extend(predictor.map(|predictor| (MODEL.into(), predictor.to_json().into())));
        files.push((RESULTS.into(), results.to_json().into()));
        files.extend(markersift_report::files(results));
        self.save_files(&files)
    }

    /// The same for a validation.
    pub fn save_validation(&self, record: &ExternalValidation) -> Result<Vec<String>, Error> {
        let files = vec![
            (REPLICATION.into(), external::markers(record).to_tsv()),
            ("predictions.tsv".into(), external::predictions(record).to_tsv()),
            (RESULTS.into(), record.to_json().into()),
        ];
        self.save_files(&[files, external::files(record)].concat())
    }

    fn save_files(&self, files: &[(String, Vec<u8>)]) -> Result<Vec<String>, Error> {
        fs::create_dir_all(&self.path).map_err(failed("write in", &self.path))?;
        // Another run may have finished here in the meantime.
        let _lock = self.lock()?;
        self.put(files, &own_files())
    }

    /// Puts `files` in the place of those called `names`. The caller holds the lock.
    fn put(&self, files: &[(String, Vec<u8>)], names: &[String]) -> Result<Vec<String>, Error> {
        self.replace(files, names).map_err(failed("write in", &self.path))?;
        let tops = files.iter().filter_map(|(name, _)| name.split_inclusive('/').next());
        let mut written: Vec<String> = tops.map(str::to_owned).collect();
        written.dedup();
        Ok(written)
    }

    /// Writes `files` beside the earlier ones, and only then lets them trade places. The last of `names` marks the
    /// result as finished, so it leaves first and arrives last.
    fn replace(&self, files: &[(String, Vec<u8>)], names: &[String]) -> io::Result<()> {
        let (stage, earlier) = (stage_in(&self.path)?, self.path.join(EARLIER));
        files.iter().try_for_each(|(name, bytes)| write(&stage.path().join(name), bytes))?;
        // If no new record is among the files, the earlier one comes back.
        let record = if stage.path().join(RESULTS).exists() { stage.path() } else { &earlier };
        let traded = move_files(&self.path, &earlier, names.iter().rev())
            .and_then(|()| write(&earlier.join(ARRIVING), names.join("\n").as_bytes()))
            .and_then(|()| move_files(stage.path(), &self.path, names))
            .and_then(|()| move_files(record, &self.path, names.last()));
        traded.and(self.recover())
    }

    /// Ends a trade of places: forgets the earlier result if the new one is whole, and otherwise puts it back.
    fn recover(&self) -> io::Result<()> {
        let earlier = self.path.join(EARLIER);
        if !earlier.exists() {
            return Ok(());
        }
        if !self.path.join(RESULTS).exists() {
            let arriving = fs::read_to_string(earlier.join(ARRIVING)).unwrap_or_default();
            let arrived =
                own_files().into_iter().filter(|name| arriving.lines().any(|line| line == name));
            move_files(&self.path, &earlier.join("abandoned"), &arrived.collect::<Vec<_>>())?;
            if !arriving.is_empty() {
                fs::remove_file(earlier.join(ARRIVING))?;
            }
            move_files(&earlier, &self.path, &own_files())?;
        }
        fs::remove_dir_all(earlier)
    }
}

fn stage_in(folder: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(STAGE.0).rand_bytes(STAGE.1).tempdir_in(folder)
}

/// One that cannot be removed, such as another user's, is no reason to stop.
fn remove_stages(folder: &Path) {
    let is_random = |end: &str| end.len() == STAGE.1 && end.chars().all(char::is_alphanumeric);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(STAGE.0).is_some_and(is_random) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fill(File::create(path)?, bytes)
}

fn fill(mut file: File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)?;
    // A full disk may only show here.
    file.sync_data()
}

fn move_files<'a>(
    from: &Path,
    to: &Path,
    names: impl IntoIterator<Item = &'a String>,
) -> io::Result<()> {
    for name in names.into_iter().filter(|name| from.join(name).symlink_metadata().is_ok()) {
        to.join(name).parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(from.join(name), to.join(name))?;
    }
    Ok(())
}

/// Draws the report and the figures of the result in `path` again, and returns their names as [`Folder::save`] does.
pub fn redraw(path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    let folder = Folder { path: path.as_ref().to_owned(), force: true };
    let _lock = folder.path.is_dir().then(|| folder.lock()).transpose()?;
    let files = match load_validation(folder.path.join(RESULTS))? {
        Some(record) => external::files(&record),
        None => markersift_report::files(&load_results(&folder.path)?),
    };
    folder.put(&files, &[markersift_report::paths(), vec![RESULTS.into()]].concat())
}

/// Reads a `results.json`, given the file or its folder.
pub fn load_results(path: impl AsRef<Path>) -> Result<Results, Error> {
    load(path.as_ref(), RESULTS)
}

/// Reads the `results.json` of `validate`, given the file or its folder. None if it is that of a run.
pub fn load_validation(path: impl AsRef<Path>) -> Result<Option<ExternalValidation>, Error> {
    let (_, text) = read(path.as_ref(), RESULTS)?;
    ExternalValidation::is_in(&text).then(|| load(path.as_ref(), RESULTS)).transpose()
}

/// Reads a `model.json`, given the file or its folder. One of format version 1 takes what it lacks from the
/// `results.json` beside it.
pub fn load_model(path: impl AsRef<Path>) -> Result<Predictor, Error> {
    let path = path.as_ref();
    let beside = if path.is_dir() { path.join(RESULTS) } else { path.with_file_name(RESULTS) };
    if !beside.with_file_name(MODEL).exists() && !path.is_file() && beside.exists() {
        return Err(Error::NoModel(beside));
    }
    let mut model: Predictor = load(path, MODEL)?;
    if !model.knows_its_population()
        && let Ok(results) = load_results(beside)
    {
        model.recall(&results);
    }
    Ok(model)
}

fn load<T: Stored>(path: &Path, name: &str) -> Result<T, Error> {
    let (path, text) = read(path, name)?;
    T::from_json(&text).map_err(|error| Error::Stored(path, error))
}

fn read(path: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), Error> {
    let path = if path.is_dir() { path.join(name) } else { path.to_owned() };
    fs::read(&path).map_err(failed("read", &path)).map(|text| (path, text))
}
