use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::Page;

#[wasm_bindgen]
extern "C" {
    #[derive(Debug)]
    type Queued;
    #[wasm_bindgen(method, getter)]
    fn result(this: &Queued) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, setter, js_name = isDropped)]
    fn set_is_dropped(this: &Queued, is_dropped: bool);

    #[wasm_bindgen(method, js_name = startJob)]
    fn queue_job(this: &Page, shared: &Uint8Array, order: Uint8Array) -> Queued;
}

/// A call, on a worker, of a function that the program exports:
///
/// ```text
/// #[wasm_bindgen(js_name = runJob)]
/// pub fn run_job(shared: &[u8], order: &[u8]) -> Vec<u8>
/// ```
///
/// The worker has an instance of the module to itself. Dropping a job that has not begun cancels it.
#[derive(Debug)]
pub struct Job(Queued);

impl Job {
    /// `shared` must be the same for every job, as a worker is sent it only once.
    pub fn start(page: &Page, shared: &Uint8Array, order: &[u8]) -> Self {
        Self(page.queue_job(shared, order.into()))
    }

    /// What the function gave, once it has. That is empty if its worker crashed.
    pub fn result(&self) -> Option<Vec<u8>> {
        self.0.result()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.set_is_dropped(true);
    }
}
