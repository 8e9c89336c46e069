use std::collections::VecDeque;

use super::{Spawn, Work};

/// Runs jobs on the caller's thread between frames, one after another.
///
/// Finishing one before starting the next keeps only one job's working memory alive.
#[derive(Debug, Default)]
pub struct Steps {
    queue: VecDeque<Work>,
}

impl Spawn for Steps {
    fn spawn(&mut self, work: Work) {
        self.queue.push_back(work);
    }

    fn lend_time(&mut self, has_time: &mut dyn FnMut() -> bool) {
        while let Some(work) = self.queue.front_mut() {
            if !work.step() {
                self.queue.pop_front();
            }
            if !has_time() {
                break;
            }
        }
    }
}
