//! What stands in for `browser_check.rs` without the `check` feature: the device is the only judge.

pub(super) fn check(_name: &str, _module: &str) -> Result<(), super::ShaderError> {
    Ok(())
}
