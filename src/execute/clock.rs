//! Time accounting for a process: CPU time and sleep time count, and time waiting in the run queue does not.

use std::time::{Duration, Instant};

use crate::model::TerminationReason;

/// How often a running process's usage is polled.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The time limits of one step.
#[derive(Debug, Clone, Copy)]
pub struct Timeouts {
    pub cpu: Duration,
    pub idle: Duration,
}

#[derive(Debug, Clone, Copy, Default)]
struct TimeSample {
    cpu: Duration,
    idle: Duration,
}

#[derive(Debug)]
pub struct UsageClock {
    current_sample: TimeSample,
    step_start_sample: TimeSample,
    sampled_at: Instant,
    /// The most CPU time that a finished step took, to within the poll interval.
    max_step_time: Duration,
}

impl Timeouts {
    /// A step may idle for twice its CPU limit, and at least a second more.
    pub fn from_cpu_limit(cpu_limit: Duration) -> Self {
        Self { cpu: cpu_limit, idle: (2 * cpu_limit).max(cpu_limit + Duration::from_secs(1)) }
    }
}

impl UsageClock {
    pub fn start() -> Self {
        Self {
            current_sample: TimeSample::default(),
            step_start_sample: TimeSample::default(),
            sampled_at: Instant::now(),
            max_step_time: Duration::ZERO,
        }
    }

    /// `cpu_time` is the process's CPU time so far. `is_runnable` is asked only if the process did not use all that elapsed.
    pub fn record_sample(&mut self, cpu_time: Duration, is_runnable: impl FnOnce() -> bool) {
        // A long gap means that the grader itself was descheduled, or that the machine slept.
        let elapsed_time = std::mem::replace(&mut self.sampled_at, Instant::now()).elapsed().min(3 * POLL_INTERVAL);
        let non_cpu_time = elapsed_time.saturating_sub(cpu_time.saturating_sub(self.current_sample.cpu));
        if non_cpu_time > POLL_INTERVAL / 4 && !is_runnable() {
            self.current_sample.idle += non_cpu_time;
        }
        self.current_sample.cpu = self.current_sample.cpu.max(cpu_time);
    }

    /// Starts timing a step. The time since the last poll, spent waiting for a request, is not counted.
    pub fn start_step(&mut self) {
        (self.step_start_sample, self.sampled_at) = (self.current_sample, Instant::now());
    }

    pub fn finish_step(&mut self) {
        self.max_step_time = self.max_step_time.max(self.current_sample.cpu - self.step_start_sample.cpu);
        self.step_start_sample = self.current_sample;
    }

    pub fn take_max_step_time(&mut self) -> Duration {
        std::mem::take(&mut self.max_step_time)
    }

    pub fn get_total_time(&self) -> Duration {
        self.current_sample.cpu + self.current_sample.idle
    }

    pub fn check_timeout(&self, timeouts: Timeouts) -> Option<TerminationReason> {
        if self.current_sample.cpu - self.step_start_sample.cpu > timeouts.cpu {
            Some(TerminationReason::CpuTimeout(timeouts.cpu))
        } else {
            (self.current_sample.idle - self.step_start_sample.idle > timeouts.idle)
                .then_some(TerminationReason::IdleTimeout(timeouts.idle))
        }
    }
}
