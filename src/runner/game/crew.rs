//! Threads for checks that mostly wait. A job never queues behind another, so a slow team delays nobody.
//!
//! The crew grows in small pools, because an idle rayon thread searches every other thread of its pool for work.

use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::ThreadPool;

use crate::script::thread_pool;

const POOL: usize = 8;

/// Each pool has a marker of which every running job holds a copy.
#[derive(Default)]
pub struct Crew(Vec<(ThreadPool, Arc<()>)>);

impl Crew {
    pub fn start(&mut self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        let free = self.0.iter().position(|(_, marker)| Arc::strong_count(marker) <= POOL);
        if free.is_none() {
            self.0.push((thread_pool(POOL).context("cannot start more threads for the checkers")?, Arc::default()));
        }
        let (pool, marker) = &self.0[free.unwrap_or(self.0.len() - 1)];
        let running = marker.clone();
        pool.spawn(move || {
            job();
            drop(running);
        });
        Ok(())
    }
}
