//! What a frame cost, and what a renderer holds.

/// What the last frame did, over all its views and passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Objects that a camera saw.
    pub objects: u32,
    /// Lights that reached a view, besides the first sun.
    pub lights: u32,
    /// Shadow maps of lamps that were drawn: up to six for a point, and none while everything rests.
    pub lamp_shadow_maps: u32,
    /// Passes that ran.
    pub passes: u32,
    /// Draw calls.
    pub draw_calls: u32,
    /// Triangles of meshes, shadows included.
    pub triangles: u64,
    /// Bytes of meshes and textures sent to the GPU.
    pub uploaded_bytes: u64,
    /// Bytes of objects, poses and draw lists sent to the GPU: none while everything rests.
    pub scene_bytes: u64,
    /// Bytes of the interface's boxes and letters sent to the GPU: none while it stays the same.
    pub ui_bytes: u64,
}

/// The bytes of GPU memory that a renderer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Vertices and indices.
    pub geometry: u64,
    /// Pictures and other textures, with their mipmaps.
    pub pictures: u64,
    /// The textures and buffers that passes draw to.
    pub targets: u64,
    /// Objects, poses, draw lists and parameters.
    pub buffers: u64,
}

impl Memory {
    /// All of it.
    pub fn total(&self) -> u64 {
        self.geometry + self.pictures + self.targets + self.buffers
    }
}
