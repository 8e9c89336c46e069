//! Puts functions that are alike next to each other.
//!
//! gzip looks back only 32 kB, and Rust's generics make many near copies. This takes 8% off a
//! player's code. It is done once for the whole module, and each export keeps the order.

use std::collections::VecDeque;

/// How many of the last bytes a function may count on sharing with.
const WINDOW: usize = 24_000;

/// A function is known by hashes of a quarter of its runs of eight bytes. They have this many bits.
const HASH_BITS: u32 = 23;

/// A run that more functions than this have is always in the window.
const COMMON: usize = 60;

/// Sorted, with no repeats.
fn hashes(body: &[u8]) -> Vec<u32> {
    let (mut run, mut hashes) = (0_u64, Vec::new());
    for &byte in body {
        run = run << 8 | u64::from(byte);
        let hash = run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (62 - HASH_BITS);
        if hash.is_multiple_of(4) {
            hashes.push((hash / 4) as u32);
        }
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Orders some bodies: each next is the one that shares most with those just before it.
pub(super) fn by_likeness(bodies: &[&[u8]]) -> Vec<usize> {
    let hashes: Vec<_> = bodies.iter().map(|body| hashes(body)).collect();
    // The functions that have each hash lie between its start and the next's.
    let mut starts = vec![0_u32; (1 << HASH_BITS) + 1];
    hashes.iter().flatten().for_each(|&hash| starts[hash as usize] += 1);
    let mut holders = vec![
        0;
        starts.iter_mut().fold(0, |sum, count| {
            *count += sum;
            *count
        }) as usize
    ];
    for (function, own) in hashes.iter().enumerate() {
        for &hash in own {
            starts[hash as usize] -= 1;
            holders[starts[hash as usize] as usize] = function;
        }
    }

    let (mut in_window, mut shared) = (vec![0_i32; 1 << HASH_BITS], vec![0_i32; bodies.len()]);
    let mut count = |function: usize, change: i32, shared: &mut [i32]| {
        for hash in hashes[function].iter().map(|&hash| hash as usize) {
            let holders = &holders[starts[hash] as usize..starts[hash + 1] as usize];
            in_window[hash] += change;
            if in_window[hash] == change.max(0) && holders.len() <= COMMON {
                holders.iter().for_each(|&other| shared[other] += change);
            }
        }
    };
    let sizes: Vec<_> = hashes.iter().map(|own| own.len() as i64 + 8).collect();
    let (mut left, mut order) = (Vec::from_iter(0..bodies.len()), Vec::new());
    let (mut window, mut bytes) = (VecDeque::new(), 0);
    while !left.is_empty() {
        let mut best = 0;
        for (at, &function) in left.iter().enumerate().filter(|it| shared[*it.1] > 0) {
            if i64::from(shared[function]) * sizes[left[best]]
                > i64::from(shared[left[best]]) * sizes[function]
            {
                best = at;
            }
        }
        let next = left.remove(best);
        order.push(next);
        window.push_back(next);
        bytes += bodies[next].len();
        count(next, 1, &mut shared);
        while let Some(old) = window.pop_front_if(|old| bytes > WINDOW && *old != next) {
            bytes -= bodies[old].len();
            count(old, -1, &mut shared);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn near_copies_come_together() {
        let noise = |seed: u32| {
            Vec::from_iter((0..20_000_u32).map(|at| {
                ((at + seed * 20_000).wrapping_pow(3).wrapping_mul(2_654_435_761) >> 24) as u8
            }))
        };
        let bodies = [0, 1, 2, 0, 1, 2].map(noise);
        let order = super::by_likeness(&bodies.each_ref().map(|it| &it[..]));
        let mut pairs = Vec::from_iter(order.chunks(2));
        pairs.sort_unstable();
        assert_eq!(pairs, [[0, 3], [1, 4], [2, 5]]);
    }
}
