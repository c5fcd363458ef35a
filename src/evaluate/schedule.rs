//! A thread pool in which slow tasks do not block the queue.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex};
use std::thread::Scope;

/// For each thread, how many slow tasks may continue beside it. This bounds the memory that they can take.
const SLOW_TASKS_PER_THREAD: usize = 3;
/// Values nest deeply, and are compared by recursion.
const STACK_BYTES: usize = 16 << 20;

/// Runs a task, given a callback to report that it is slow, and returns its follow-up tasks.
type RunTask<'a, T> = &'a (dyn Fn(T, &dyn Fn()) -> Vec<T> + Sync);

pub fn get_default_job_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Starts `tasks` in order. A task's follow-up tasks are inserted at the front of the queue.
pub fn run_tasks<T: Send>(tasks: VecDeque<T>, thread_count: usize, run_task: RunTask<T>) {
    let state =
        QueueState { tasks, running_count: 0, spare_thread_count: thread_count.saturating_mul(SLOW_TASKS_PER_THREAD) };
    let queue = TaskQueue { state: Mutex::new(state), state_condvar: Condvar::new(), run_task };
    std::thread::scope(|scope| {
        if (0..thread_count).filter(|_| queue.spawn_thread(scope)).count() == 0 {
            queue.run_pending_tasks(scope);
        }
    });
}

struct QueueState<T> {
    tasks: VecDeque<T>,
    running_count: usize,
    spare_thread_count: usize,
}

struct TaskQueue<'a, T> {
    state: Mutex<QueueState<T>>,
    state_condvar: Condvar,
    run_task: RunTask<'a, T>,
}

impl<T: Send> TaskQueue<'_, T> {
    fn spawn_thread<'s>(&'s self, scope: &'s Scope<'s, '_>) -> bool {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || self.run_pending_tasks(scope))
            .is_ok()
    }

    fn take_task(&self) -> Option<T> {
        let must_wait = |state: &mut QueueState<T>| state.tasks.is_empty() && state.running_count > 0;
        let mut state = self.state_condvar.wait_while(self.state.lock().unwrap(), must_wait).unwrap();
        state.tasks.pop_front().inspect(|_| state.running_count += 1)
    }

    fn run_pending_tasks<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        let is_replaced = Cell::new(false);
        let start_replacement = || {
            let mut state = self.state.lock().unwrap();
            if !is_replaced.get() && state.spare_thread_count > 0 && self.spawn_thread(scope) {
                state.spare_thread_count -= 1;
                is_replaced.set(true);
            }
        };
        while !is_replaced.get()
            && let Some(task) = self.take_task()
        {
            // The other threads wait for `running_count` to reach zero, so a panic must not skip the decrement.
            let task_result = catch_unwind(AssertUnwindSafe(|| (self.run_task)(task, &start_replacement)));
            let mut state = self.state.lock().unwrap();
            state.running_count -= 1;
            state.spare_thread_count += usize::from(is_replaced.get());
            self.state_condvar.notify_all();
            match task_result {
                Ok(follow_up_tasks) => follow_up_tasks.into_iter().rev().for_each(|task| state.tasks.push_front(task)),
                Err(payload) => {
                    drop(state);
                    resume_unwind(payload)
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_panicking_task_propagates_and_does_not_deadlock() {
        let run_pool = || run_tasks(VecDeque::from([0]), 2, &|_, _| resume_unwind(Box::new(())));
        assert!(catch_unwind(run_pool).is_err());
    }

    #[test]
    fn a_slow_task_lets_the_next_one_start() {
        let (barrier, finished_tasks) = (Barrier::new(2), Mutex::new(Vec::new()));
        run_tasks(VecDeque::from([0]), 1, &|task, on_slow| {
            if task == 0 {
                return vec![1, 2];
            }
            on_slow();
            barrier.wait();
            finished_tasks.lock().unwrap().push(task);
            Vec::new()
        });
        assert_eq!(finished_tasks.into_inner().unwrap().iter().sum::<u8>(), 3);
    }
}
