//! The crate through its public interface, judged by the samples that come out.
#![cfg(test)]
#![cfg(not(target_family = "wasm"))]

mod beats;
mod damage;
mod decoding;
mod device;
mod effects;
mod mixing;
mod real_art;
mod rig;
mod timing;
