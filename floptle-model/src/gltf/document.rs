//! The parts of glTF's JSON that are used. Whatever is absent takes the format's default, and
//! whatever is unknown is skipped.

use serde::Deserialize;

/// Declares structs whose fields are all optional in the file and named in camelCase there.
macro_rules! objects {
    ($(struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub(super) $field: $type),* }
    )*};
}

/// The rarer objects stay untyped, which keeps a web player small.
pub(super) type Json = serde_json::Value;

objects! {
    struct Document {
        asset: Json,
        extensions_required: Vec<String>,
        extensions: Json,
        buffers: Vec<Json>,
        buffer_views: Vec<View>,
        accessors: Vec<Accessor>,
        images: Vec<Json>,
        samplers: Vec<Json>,
        textures: Vec<Json>,
        materials: Vec<Json>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        skins: Vec<Json>,
        animations: Vec<Animation>,
        cameras: Vec<Json>,
        scenes: Vec<Json>,
        scene: Option<usize>,
    }

    struct View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: Json,
    }

    struct Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: usize,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        kind: String,
        sparse: Json,
    }

    struct Mesh { primitives: Vec<Primitive>, weights: Vec<f32>, extras: Json }

    struct Primitive {
        attributes: Json,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<usize>,
        targets: Vec<Json>,
        extensions: Json,
    }

    struct Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Vec<f32>,
        translation: Vec<f32>,
        rotation: Vec<f32>,
        scale: Vec<f32>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Vec<f32>,
        camera: Option<usize>,
        extensions: Json,
        extras: Json,
    }

    struct Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Keys> }
    struct Channel { sampler: usize, target: Target }
    struct Target { node: Option<usize>, path: String }
    struct Keys { input: usize, output: usize, interpolation: String }
}

impl Node {
    pub(super) fn is_hidden(&self) -> bool {
        self.extensions["KHR_node_visibility"]["visible"] == false
    }
}

/// Reads the untyped objects. A value of the wrong type counts as absent.
pub(super) trait JsonExt {
    /// An index, count or offset. One too large for this machine becomes the largest there is, so
    /// that it is refused like any other that is out of range.
    fn index(&self) -> Option<usize>;
    fn number_or(&self, default: f32) -> f32;
    fn numbers_or<const N: usize>(&self, default: [f32; N]) -> [f32; N];
    fn items(&self) -> &[Json];
}

impl JsonExt for Json {
    fn index(&self) -> Option<usize> {
        self.as_f64().filter(|number| *number >= 0.0).map(|number| number as usize)
    }

    fn number_or(&self, default: f32) -> f32 {
        self.as_f64().map(|number| number as f32).filter(|n| n.is_finite()).unwrap_or(default)
    }

    fn numbers_or<const N: usize>(&self, default: [f32; N]) -> [f32; N] {
        std::array::from_fn(|at| self[at].number_or(default[at]))
    }

    fn items(&self) -> &[Json] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}
