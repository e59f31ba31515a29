//! A bar with the time left on a terminal, and plain lines elsewhere.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use markersift_core::Monitor;

use super::tell;

const STEPS: f64 = 1e9;
/// A log gets no more lines than one in this time.
const PAUSE: Duration = Duration::from_secs(5);

/// Shows progress until it is dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn start(quiet: bool) -> Self {
        Self((!quiet).then(|| {
            let style =
                ProgressStyle::with_template("{bar:40} {percent:>3}%  {elapsed} so far, {msg}");
            let bar = ProgressBar::new(STEPS as u64)
                .with_style(style.expect("the template is valid"))
                .with_message("starting");
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        }))
    }

    pub fn monitor(&self) -> Monitor {
        let Some(bar) = self.0.clone() else { return Monitor::default() };
        let last_line = Mutex::new(Instant::now());
        Monitor::with_progress(move |share| {
            bar.inc((share * STEPS) as u64);
            // Parts finish in bursts, so the mean rate predicts better than the recent one.
            let done = (bar.position() as f64 / STEPS).clamp(1e-6, 1.0);
            let left =
                format!("about {} left", HumanDuration(bar.elapsed().mul_f64((1.0 - done) / done)));
            if let Some(mut last) =
                last_line.lock().ok().filter(|last| bar.is_hidden() && last.elapsed() > PAUSE)
            {
                tell(format_args!("{:.0}% done, {left}", 100.0 * done));
                *last = Instant::now();
            }
            bar.set_message(left);
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
