//! Makes a pipeline before the call returns.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use super::Gpu;
use super::module::{Compiling, Kind, Source};

/// Whether a pipeline can come later.
pub(super) const CAN_WAIT: bool = false;

fn now<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// A browser tells of a fault too late to leave its draws out, so there it goes to the device's handler.
fn catching<T>(gpu: &Gpu, make: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    let can_catch = !cfg!(target_family = "wasm");
    let scope = can_catch.then(|| gpu.device.push_error_scope(wgpu::ErrorFilter::Validation));
    (make(), scope.and_then(|scope| now(scope.pop())?))
}

/// A fault in the module comes out when a pipeline is made of it.
pub(super) fn module(gpu: &Gpu, descriptor: wgpu::ShaderModuleDescriptor) -> wgpu::ShaderModule {
    catching(gpu, || gpu.device.create_shader_module(descriptor)).0
}

pub(super) fn pipeline<P>(
    gpu: &Gpu,
    _: Kind,
    source: &Source,
    make: impl Fn(&wgpu::Device) -> P,
) -> Compiling<P> {
    Arc::new(OnceLock::from(match catching(gpu, || make(&gpu.device)) {
        (pipeline, None) => Ok(pipeline),
        (_, Some(error)) => {
            Err(source.error(now(source.module.get_compilation_info()), &error.to_string()))
        }
    }))
}
