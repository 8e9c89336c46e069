//! Asks for a device.

/// A device, and the adapter that it came from.
#[derive(Clone, Debug)]
pub struct Connection {
    /// The GPU.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

/// Why there is no device.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The system offers no GPU.
    #[error("no graphics adapter is available ({0}); update the graphics driver or the browser")]
    NoAdapter(String),
    /// There is a GPU, but it would not open.
    #[error("the graphics adapter could not be opened ({0}); update the graphics driver")]
    DeviceFailed(String),
}

/// Asks for a device with WebGPU's default limits, which is all that the renderer needs, and whatever
/// [texture compression](crate::Renderer::TEXTURE_FEATURES) it has. Give the surface that it must present to, if there is one.
///
/// wgpu names every limit that it knows, and a browser that lacks one refuses. In a page of your
/// own, drop from `requiredLimits` what is not in `adapter.limits`, as floptle-web's glue does.
///
/// # Errors
/// If there is no adapter, or it refuses.
pub async fn request_device(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface<'_>>,
) -> Result<Connection, DeviceError> {
    request_preferred_device(instance, compatible_surface, wgpu::PowerPreference::HighPerformance)
        .await
}

/// The same, on the GPU that `power_preference` picks where there are two.
///
/// # Errors
/// If there is no adapter, or it refuses.
pub async fn request_preferred_device(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface<'_>>,
    power_preference: wgpu::PowerPreference,
) -> Result<Connection, DeviceError> {
    request_device_with(instance, compatible_surface, power_preference, wgpu::Features::empty())
        .await
}

/// The same, with those of the `optional` features that the GPU has.
///
/// # Errors
/// If there is no adapter, or it refuses.
pub async fn request_device_with(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface<'_>>,
    power_preference: wgpu::PowerPreference,
    optional: wgpu::Features,
) -> Result<Connection, DeviceError> {
    let wanted =
        wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
    let adapter = instance.request_adapter(&wanted).await;
    let adapter = adapter.map_err(|error| DeviceError::NoAdapter(error.to_string()))?;
    let required_features = adapter.features() & (crate::Renderer::TEXTURE_FEATURES | optional);
    let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let opened = adapter.request_device(&wanted).await;
    let (device, queue) = opened.map_err(|error| DeviceError::DeviceFailed(error.to_string()))?;
    Ok(Connection { adapter, device, queue })
}
