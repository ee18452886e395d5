use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Follows a job while it runs. Several threads may call it at once.
pub trait Observer: Debug + Send + Sync {
    /// A stage, such as `encoding`, has advanced. `done` equals `total` only when the stage ends.
    fn progress(&self, _stage: &'static str, _done: usize, _total: usize) {}

    /// Something that the user should know, such as a column left out. The report has it too.
    fn note(&self, _text: &str) {}
}

/// Ignores everything.
impl Observer for () {}

/// One stage's progress, in any unit. Dropping it ends the stage.
pub struct Progress<'a> {
    observer: &'a dyn Observer,
    stage: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Progress<'a> {
    pub fn new(observer: &'a dyn Observer, stage: &'static str, total: usize) -> Self {
        Self { observer, stage, done: 0.into(), total: total.max(1) }
    }

    pub fn advance(&self, amount: usize) {
        let done = self.done.fetch_add(amount, Relaxed) + amount;
        self.observer.progress(self.stage, done.min(self.total - 1), self.total);
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.observer.progress(self.stage, self.total, self.total);
    }
}
