//! The progress bar, on standard error.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use crate::progress::Progress;

/// Work that ends sooner than this shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(300);

/// Draws only on a terminal. It leaves nothing behind once its task is done, or once it is dropped.
pub struct Bar {
    started: Instant,
    is_terminal: bool,
    /// The bar that is on the screen, with the name of its task.
    shown: Mutex<Option<(&'static str, ProgressBar)>>,
}

impl Bar {
    pub fn new() -> Self {
        Self { started: Instant::now(), is_terminal: io::stderr().is_terminal(), shown: Mutex::default() }
    }
}

impl Progress for Bar {
    fn report(&self, task: &'static str, done: u64, total: u64) {
        if !self.is_terminal || self.started.elapsed() < DELAY {
            return;
        }
        let mut shown = self.shown.lock();
        // Dropping the bar of an earlier or finished task clears it from the screen.
        shown.take_if(|(shown_task, _)| *shown_task != task || done >= total);
        if done < total {
            let (_, bar) = shown.get_or_insert_with(|| (task, start(task, done, total)));
            bar.set_length(total);
            bar.set_position(done);
        }
    }
}

fn start(task: &'static str, done: u64, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}%, {eta} left");
    let bar = ProgressBar::new(total)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
        .with_message(task)
        .with_position(done)
        .with_finish(ProgressFinish::AndClear);
    // What was done before the bar appeared must not count as its speed.
    bar.reset_eta();
    bar
}
