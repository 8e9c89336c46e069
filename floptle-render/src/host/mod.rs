//! Optional help for the program that owns the device: getting one, setting up a surface, and
//! drawing without a window.

mod device;
mod offscreen;
mod surface;

pub use device::{
    Connection, DeviceError, request_device, request_device_with, request_preferred_device,
};
pub use offscreen::{CaptureError, Offscreen};
pub use surface::SurfaceFormats;
