//! Runs long work without the GIL, while the calling thread listens for Ctrl-C and reports progress.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use markersift_core::Monitor;
use pyo3::prelude::*;

use crate::error::Result;

const PAUSE: Duration = Duration::from_millis(100);

/// A function of the share of the work that is done.
pub type Progress = Option<Py<PyAny>>;

/// Does `work` on another thread, since Python handles signals only on its main one.
/// An exception from a signal handler or from `progress` cancels the work.
pub fn watch<T: Send>(
    py: Python,
    progress: Progress,
    work: impl FnOnce(&Monitor) -> markersift_core::Result<T> + Send,
) -> Result<T> {
    let done = Arc::new(Mutex::new(0.0));
    let sum = done.clone();
    let monitor =
        &Monitor::with_progress(move |share| *sum.lock().expect("adding cannot panic") += share);
    let listen = |py: Python| -> PyResult<()> {
        py.check_signals()?;
        let done = *done.lock().expect("adding cannot panic");
        progress.iter().try_for_each(|progress| progress.call1(py, (done,)).map(drop))
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (alive, ended) = channel::<()>();
            let worker = scope.spawn(move || {
                let _alive = alive;
                work(monitor)
            });
            while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                Python::attach(listen).inspect_err(|_| monitor.cancel())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic))?)
        })
    })
}
