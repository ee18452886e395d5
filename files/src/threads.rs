//! Spreads jobs over the cores.

use std::sync::Mutex;
use std::thread;

use anyhow::Result;

/// More would only wait for the disk, and each holds buffers.
const MAX_THREADS: usize = 4;

/// Does every job, or stops at the first failure. Each thread has buffers `B` of its own, and starts
/// in the caller's floating-point mode or the default one.
pub fn for_each<J, B: Default>(
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J, &mut B) -> Result<()> + Sync,
) -> Result<()> {
    let queue = Mutex::new(Some(jobs));
    let jobs = || queue.lock().expect("no thread panics");
    let next = || jobs().as_mut()?.next();
    let worker = || {
        let buffers = &mut B::default();
        let result = std::iter::from_fn(next).try_for_each(|job| work(job, buffers));
        result.inspect_err(|_| *jobs() = None)
    };
    let count = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        let others = Vec::from_iter((1..count).map(|_| scope.spawn(worker)));
        let own = worker();
        others.into_iter().try_for_each(|other| other.join().expect("no thread panics")).and(own)
    })
}
