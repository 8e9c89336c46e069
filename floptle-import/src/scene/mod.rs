//! FBX and OBJ files, which ufbx reads and this writes as glTF.

mod animations;
mod materials;
mod meshes;
mod output;
mod pictures;

use serde_json::{Map, Value, json};
use ufbx::{LoadOpts, Node, PropFlags, PropType, Scene, SceneRoot, SpaceConversion};

use self::materials::Materials;
use self::meshes::Meshes;
use self::output::Output;
use self::pictures::Pictures;
use crate::{Error, ReadBeside};

/// A file may expand to this many bytes, and this many more for each of its own, up to a limit.
const FREE_BYTES: usize = 64 << 20;
const BYTES_PER_BYTE: usize = 256;
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Fbx,
    Obj,
}

impl Format {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let extension = name.rsplit_once('.')?.1;
        [Self::Fbx, Self::Obj].into_iter().find(|it| extension.eq_ignore_ascii_case(it.name()))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fbx => "FBX",
            Self::Obj => "OBJ",
        }
    }

    fn too_large(self) -> Error {
        let problem = "expands to more memory than a file of its size may";
        Error::unusable(self.name(), problem, "split it, or export it as glTF")
    }

    fn fault(self, error: &ufbx::Error) -> Error {
        match error.type_ {
            ufbx::ErrorType::MemoryLimit | ufbx::ErrorType::OutOfMemory => self.too_large(),
            _ => {
                let cause = format!("{} {}", &*error.description, error.info());
                Error::damaged(self.name(), cause.trim().to_lowercase())
            }
        }
    }
}

pub(crate) fn convert(
    format: Format,
    name: &str,
    file: &[u8],
    read: &mut ReadBeside,
) -> Result<Vec<u8>, Error> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(Error::unusable(format.name(), "is a Git LFS pointer", "run `git lfs pull`"));
    }
    let limit = (FREE_BYTES + file.len() * BYTES_PER_BYTE).min(MAX_BYTES);
    let stem = file_name(name).rsplit_once('.').map_or("", |parts| parts.0);
    let (mut output, mut pictures) = (Output::new(format, limit), Pictures::new(stem, read));
    let file = as_utf8(file);
    let scene = match format {
        Format::Fbx => load_fbx(&file, limit),
        Format::Obj => {
            let library = pictures.material_library(&file, &mut output);
            let (file_format, obj_mtl_data) = (ufbx::FileFormat::Obj, library[..].into());
            ufbx::load_memory(&file, LoadOpts { file_format, obj_mtl_data, ..options(limit) })
        }
    };
    let scene = scene.map_err(|error| format.fault(&error))?;
    if format == Format::Obj && scene.meshes.iter().all(|mesh| mesh.num_triangles == 0) {
        return Err(Error::unusable("OBJ", "has no faces", "export it again, as a mesh"));
    }

    let (mut meshes, mut materials) = (Meshes::default(), Materials::new(format, pictures));
    for node in &scene.nodes {
        let mut json = describe(node);
        meshes.attach(node, &mut json, &mut materials, &mut output)?;
        output.push("nodes", json);
    }
    if scene.skin_deformers.is_empty() && !scene.bones.is_empty() {
        // A file of clips alone still has a rig.
        let bones = scene.nodes.iter().filter(|node| node.bone.is_some());
        output.push("skins", json!({ "joints": Value::from_iter(bones.map(|it| index_of(it))) }));
    }
    output.push("scenes", json!({ "nodes": [index_of(&scene.root_node)] }));
    animations::add(&scene, limit, &mut output)?;
    if !scene.lights.is_empty() || !scene.cameras.is_empty() {
        output.warn("its lights and cameras are left out; export it as glTF to keep them".into());
    }
    if !scene.nurbs_surfaces.is_empty() {
        output.warn("its NURBS surfaces are left out; convert them to polygons".into());
    }
    crate::gltf::convert(&output.into_glb(), materials.pictures.read)
}

fn allocator(memory_limit: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

fn options<'a>(limit: usize) -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: allocator(limit),
        result_allocator: allocator(limit),
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: 1024,
        generate_missing_normals: true,
        normalize_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    }
}

/// In metres, in whichever way leaves nodes with a scale of one.
#[expect(clippy::result_large_err, reason = "the error is ufbx's")]
fn load_fbx(file: &[u8], limit: usize) -> ufbx::Result<SceneRoot> {
    let options = || LoadOpts { file_format: ufbx::FileFormat::Fbx, ..options(limit) };
    let outline = ufbx::load_memory(file, LoadOpts { ignore_all_content: true, ..options() })?;
    let space_conversion = match has_scaled_roots(&outline) {
        true => SpaceConversion::AdjustTransforms,
        false => SpaceConversion::ModifyGeometry,
    };
    drop(outline);
    let target_axes = ufbx::CoordinateAxes::right_handed_y_up();
    let handedness_conversion_axis = ufbx::MirrorAxis::X;
    let target_unit_meters = 1.0;
    ufbx::load_memory(
        file,
        LoadOpts {
            space_conversion,
            target_axes,
            target_unit_meters,
            handedness_conversion_axis,
            ..options()
        },
    )
}

/// Whether the file is in metres, and makes its own units by scaling what is at the top, as Blender's
/// do. Mixamo's and Maya's are in centimetres throughout.
fn has_scaled_roots(scene: &Scene) -> bool {
    let distance = |scale: f64| scale.abs().max(1.0 / scale.abs());
    let roots = &scene.root_node.children;
    let scales = roots.iter().map(|node| node.local_transform.scale.x);
    scales.filter(|it| distance(it * scene.settings.unit_meters) < distance(*it)).count() * 2
        > roots.len()
}

/// Text with no byte order mark, whichever way it was saved. A binary file is as it was.
fn as_utf8(file: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let unit = match file {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file).into(),
    };
    let units: Vec<u16> = file[2..].as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Its place among the output's nodes.
fn index_of(node: &Node) -> u32 {
    node.element.typed_id
}

fn xyz(vector: ufbx::Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z].map(|part| part as f32)
}

fn xyzw(rotation: ufbx::Quat) -> [f32; 4] {
    [rotation.x, rotation.y, rotation.z, rotation.w].map(|part| part as f32)
}

fn describe(node: &Node) -> Value {
    let at = &node.local_transform;
    let mut json = json!({
        "name": &*node.element.name,
        "children": Value::from_iter(node.children.iter().map(|child| index_of(child))),
        "translation": xyz(at.translation),
        "rotation": xyzw(at.rotation),
        "scale": xyz(at.scale),
    });
    if !node.visible && node.bone.is_none() {
        json["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    }
    let own =
        node.element.props.props.iter().filter(|it| it.flags.has_any(PropFlags::USER_DEFINED));
    let extras = Map::from_iter(own.filter_map(|property| {
        let ufbx::Vec4 { x, y, z, .. } = property.value_vec4;
        let value = match property.type_ {
            PropType::Boolean => json!(property.value_int != 0),
            PropType::Integer => json!(property.value_int),
            PropType::Number => json!(x),
            PropType::Vector | PropType::Color => json!([x, y, z]),
            PropType::String => json!(&*property.value_str),
            _ => return None,
        };
        Some((property.name.to_string(), value))
    }));
    if !extras.is_empty() {
        json["extras"] = extras.into();
    }
    json
}
