//! Seeded values and an independent validator, for tests.
