//! Has the browser make a pipeline while frames go on.
//!
//! wgpu has no call for that. So the device's own method is hidden for the length of one call:
//! first to catch the descriptor that wgpu builds, and later to hand wgpu the finished pipeline.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::Gpu;
use super::module::{Compiling, Kind, Source};

/// Whether a pipeline can come later.
pub(super) const CAN_WAIT: bool = true;

/// A fault in the module comes out when a pipeline is made of it.
pub(super) fn module(gpu: &Gpu, descriptor: wgpu::ShaderModuleDescriptor) -> wgpu::ShaderModule {
    let _scope = (!gpu.stalls).then(|| gpu.device.push_error_scope(wgpu::ErrorFilter::Validation));
    gpu.device.create_shader_module(descriptor)
}

pub(super) fn pipeline<P: 'static>(
    gpu: &Gpu,
    kind: Kind,
    source: &Source,
    make: impl Fn(&wgpu::Device) -> P + 'static,
) -> Compiling<P> {
    let method = match kind {
        Kind::Render => "createRenderPipeline",
        Kind::Compute => "createComputePipeline",
    };
    let cell = Arc::new(OnceLock::new());
    let Some(own) =
        gpu.device.as_webgpu().filter(|_| !gpu.stalls).map(|it| JsValue::clone(it.as_ref()))
    else {
        cell.get_or_init(|| Ok(make(&gpu.device)));
        return cell;
    };
    let passed = Array::new();
    replacing(&own, method, (&passed, "push"), || make(&gpu.device));
    let started = function(&own, &format!("{method}Async")).call1(&own, &passed.pop());

    let (device, source, compiling) =
        (gpu.device.clone(), source.clone(), Arc::clone(&gpu.compiling));
    let outcome = Arc::clone(&cell);
    compiling.fetch_add(1, Ordering::Relaxed);
    spawn_local(async move {
        let made = match started {
            Ok(promise) => JsFuture::from(promise.unchecked_into::<Promise>()).await,
            Err(refusal) => Err(refusal),
        };
        drop(outcome.set(match made {
            Ok(made) => Ok(replacing(&own, method, (&Array::of1(&made), "pop"), || make(&device))),
            Err(refusal) => {
                let message = String::from(refusal.unchecked_into::<js_sys::Error>().message());
                Err(source.error(Some(source.module.get_compilation_info().await), &message))
            }
        }));
        compiling.fetch_sub(1, Ordering::Relaxed);
    });
    cell
}

fn function(object: &JsValue, name: &str) -> Function {
    Reflect::get(object, &name.into()).unwrap_or_default().unchecked_into()
}

/// Runs `make` while one of the device's methods is one of an array's.
fn replacing<P>(
    device: &JsValue,
    method: &str,
    (array, with): (&Array, &str),
    make: impl FnOnce() -> P,
) -> P {
    let key = method.into();
    drop(Reflect::set(device, &key, &function(array, with).bind0(array)));
    let made = make();
    drop(Reflect::delete_property(device.unchecked_ref::<js_sys::Object>(), &key));
    made
}
