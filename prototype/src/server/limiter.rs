//! Limits the rate of completion requests, with room for a burst of typing.

use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(50);
const BURST: u32 = 40;

#[derive(Default)]
pub struct Limiter {
    /// When the admitted requests would have ended, had each taken one interval.
    busy_until: Option<Instant>,
}

impl Limiter {
    /// Admits a request, or says how long to wait.
    pub fn admit(&mut self, now: Instant) -> Result<(), Duration> {
        let busy_until = self.busy_until.map_or(now, |until| until.max(now)) + INTERVAL;
        let wait = (busy_until - now).saturating_sub(INTERVAL * BURST);
        if !wait.is_zero() {
            return Err(wait);
        }
        self.busy_until = Some(busy_until);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_burst_one_request_passes_each_interval() {
        let (mut limiter, now) = (Limiter::default(), Instant::now());
        assert!((0..BURST).all(|_| limiter.admit(now).is_ok()));
        assert_eq!(limiter.admit(now), Err(INTERVAL));
        assert_eq!(limiter.admit(now + INTERVAL), Ok(()));
        assert_eq!(limiter.admit(now + INTERVAL), Err(INTERVAL));
    }
}
