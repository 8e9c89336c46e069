//! What a host chooses before any script runs.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// How a [`Host`](crate::Host) starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Settings {
    /// What `vec3` makes.
    pub vectors: VectorMode,
    /// What stops a script that runs away.
    pub limits: Limits,
    /// Where `math.random` starts. One seed gives one sequence on every platform.
    pub seed: u64,
}

/// What a script's vectors are made of. Both kinds have the same methods and operators.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum VectorMode {
    /// Three 64-bit numbers on the heap, writable one by one.
    #[default]
    Exact,
    /// Luau's own vector: three 32-bit numbers, immutable and never allocated.
    Fast,
}

impl fmt::Display for VectorMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exact => "exact",
            Self::Fast => "fast",
        })
    }
}

impl FromStr for VectorMode {
    type Err = UnknownVectorMode;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "exact" => Ok(Self::Exact),
            "fast" => Ok(Self::Fast),
            _ => Err(UnknownVectorMode(name.to_owned())),
        }
    }
}

/// A name that is not that of a [`VectorMode`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a vector mode; write \"exact\" or \"fast\"")]
pub struct UnknownVectorMode(String);

/// The bounds on scripts. Neither `pcall` nor a coroutine can catch the breach of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// How much work one callback may do: 2 s by default. Work is counted and not timed, at 5 ns for
    /// each call, return or turn of a loop. A breach stops every copy of the script.
    pub call_time: Duration,
    /// How much all scripts together may hold: 512 MiB by default. A breach stops every copy of the
    /// script that filled it. With `portable-math`, the real heap may pass it by a half and 4 MiB.
    pub heap_bytes: usize,
    /// How deeply calls may nest: by default 20,000, which is also the most that Luau allows. A
    /// breach stops that copy of the script.
    pub call_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { call_time: Duration::from_secs(2), heap_bytes: 512 << 20, call_depth: 20_000 }
    }
}
