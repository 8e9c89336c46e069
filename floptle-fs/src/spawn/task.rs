use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use super::{Job, Spawn, Step};

/// A running [`Job`]. Dropping it stops the job before its next step.
#[derive(Debug)]
pub struct Task<T> {
    /// The bits of an `f32` from 0 to 1, which sort as the numbers do.
    progress: Arc<AtomicU32>,
    output: Receiver<T>,
}

/// What [`Task::poll`] found.
#[derive(Debug, PartialEq)]
pub enum Status<T> {
    /// This part of the work is done. It never falls.
    Running(f32),
    /// The job's output, given once.
    Done(T),
    /// No output will come: the job panicked, its [`Spawn`] was dropped, or it was taken already.
    Lost,
}

impl<T: Send + 'static> Task<T> {
    /// Hands `job` to `spawn`.
    pub fn start(spawn: &mut dyn Spawn, mut job: impl Job<Output = T>) -> Self {
        let progress = Arc::new(AtomicU32::new(0));
        let (sender, output) = sync_channel(1);
        let watcher = Arc::downgrade(&progress);
        spawn.spawn(Work(Box::new(move || {
            let Some(progress) = watcher.upgrade() else { return false };
            match job.step() {
                Step::Progress(done) => {
                    let done = if done > 0.0 { done.min(1.0) } else { 0.0 };
                    progress.fetch_max(done.to_bits(), Ordering::Relaxed);
                    true
                }
                Step::Done(output) => {
                    // This fails only if the task was dropped during the step.
                    drop(sender.send(output));
                    false
                }
            }
        })));
        Self { progress, output }
    }

    /// Looks at the job without waiting.
    pub fn poll(&mut self) -> Status<T> {
        match self.output.try_recv() {
            Ok(output) => Status::Done(output),
            Err(TryRecvError::Disconnected) => Status::Lost,
            Err(TryRecvError::Empty) => {
                Status::Running(f32::from_bits(self.progress.load(Ordering::Relaxed)))
            }
        }
    }
}

/// A job as a [`Spawn`] sees it.
pub struct Work(Box<dyn FnMut() -> bool + Send>);

impl Work {
    /// Takes one step, and returns whether there are more.
    pub fn step(&mut self) -> bool {
        (self.0)()
    }
}

impl fmt::Debug for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Work")
    }
}
