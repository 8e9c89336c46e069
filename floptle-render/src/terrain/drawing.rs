//! Shows a terrain as ordinary objects: one grid for all patches, which a shader lifts to the heights.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use wgpu::TextureFormat as Format;

use super::Ground;
use super::quadtree::{Patch, Quadtree, SIDE};
use crate::{
    Camera, Map, MaterialHandle, MeshData, MeshHandle, ObjectId, Scene, Shader, Shading,
    TextureHandle, TextureLayout,
};

/// How many samples away from a camera the finest level reaches, at a threshold of 1.
const REACH: f64 = 96.0;

/// How many cameras get their own detail.
const EYES: usize = 4;

/// Ground in a scene, with as much detail as each camera needs and no cracks between its levels.
///
/// ```
/// use floptle_render::glam::{DAffine3, DVec3};
/// use floptle_render::{Camera, Ground, HeightField, Raster, Scene, Terrain};
///
/// let samples = Raster::filled([257, 257], &mut |[x, z]| (((x * z) as f32 * 1e-3).sin()).to_bits());
/// let ground = Ground::new(HeightField { samples, size: DVec3::new(512.0, 8.0, 512.0) });
/// let (mut terrain, mut scene) = (Terrain::new(ground), Scene::new());
/// // Before each frame:
/// terrain.update(&mut scene, &DAffine3::IDENTITY, &[Camera::default()], 1.0);
/// assert!(scene.len() > 16);
/// ```
pub struct Terrain {
    ground: Ground,
    kit: Kit,
    /// The heights, the normals and the layers' shares.
    textures: [TextureHandle; 3],
    material: MaterialHandle,
    tree: Quadtree,
    patches: BTreeMap<Patch, ObjectId>,
    /// What the patches were last chosen for, unless the ground has changed since.
    chosen_for: Option<(DAffine3, [DVec3; EYES], f64)>,
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Terrain").field("patches", &self.patches.len()).finish_non_exhaustive()
    }
}

/// What terrains share, so that they need one pipeline between them.
#[derive(Clone)]
struct Kit {
    mesh: MeshHandle,
    shader: Shader,
}

impl Terrain {
    /// One that is in no scene yet.
    #[expect(clippy::missing_panics_doc, reason = "its own mesh and shader are valid")]
    pub fn new(ground: Ground) -> Self {
        let mesh = MeshHandle::new(grid()).expect("the grid is valid");
        let shader = Shader::new("terrain.wgsl", crate::include_wgsl!("terrain.wgsl"));
        Self::of_kit(Kit { mesh, shader: shader.expect("the shader is valid") }, ground)
    }

    /// Another that shares this one's pipelines, as each chunk of a world should.
    #[must_use]
    pub fn sibling(&self, ground: Ground) -> Self {
        Self::of_kit(self.kit.clone(), ground)
    }

    fn of_kit(kit: Kit, ground: Ground) -> Self {
        let size = ground.field.samples.size();
        let layouts = [
            TextureLayout::new(Format::R32Uint, size),
            TextureLayout::new(Format::Rgb10a2Unorm, size).with_generated_mips(),
            TextureLayout::new(Format::Rgba8Unorm, size).with_generated_mips(),
        ];
        let textures = layouts
            .map(|it| TextureHandle::new("terrain", it).expect("a raster fits in a texture"));
        let (material, patches, chosen_for) = Default::default();
        let mut terrain = Self {
            ground,
            kit,
            textures,
            material,
            tree: Quadtree::new(size),
            patches,
            chosen_for,
        };
        terrain.write(&[size.map(|side| 0..side)]);
        terrain.cover();
        terrain
    }

    /// What it shows.
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// Shows other ground. That costs as much as the two differ.
    pub fn set_ground(&mut self, scene: &mut Scene, ground: Ground) {
        if ground.field.samples.size() != self.ground.field.samples.size() {
            self.clear(scene);
            return *self = self.sibling(ground);
        }
        let old = std::mem::replace(&mut self.ground, ground);
        self.write(&self.ground.differences(&old));
        if (&old.layers, old.roughness) != (&self.ground.layers, self.ground.roughness) {
            self.cover();
        }
        self.chosen_for = None;
    }

    /// Its objects in the scene, as to tint or hide them. Any update may add others.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.patches.values().copied()
    }

    /// Takes it out of the scene, until the next update.
    pub fn clear(&mut self, scene: &mut Scene) {
        std::mem::take(&mut self.patches).into_values().for_each(|id| scene.remove(id));
        self.chosen_for = None;
    }

    /// Puts it in a scene, with detail for the first four `cameras`, and says whether it added any
    /// object. Call it before each frame, with the views' [`lod_threshold`](crate::Effects::lod_threshold).
    pub fn update(
        &mut self,
        scene: &mut Scene,
        matrix: &DAffine3,
        cameras: &[Camera],
        lod_threshold: f32,
    ) -> bool {
        let (field, inverse, root) = (&self.ground.field, matrix.inverse(), self.tree.root());
        let level = self.tree.span(root).map_or(0.0, |[low, high]| f64::from(low + high) / 2.0);
        let eyes: [DVec3; EYES] = std::array::from_fn(|at| {
            let eye = cameras
                .get(at)
                .or(cameras.first())
                .copied()
                .unwrap_or_default()
                .focus(&inverse, level);
            eye.position + DVec3::Y * eye.flat.map_or(0.0, |[distance, _]| distance / 2.0)
        });
        let reach =
            REACH * field.spacing().max_element() / f64::from(lod_threshold).clamp(0.1, 4.0).sqrt();
        let old = self.chosen_for.replace((*matrix, eyes, reach));
        if old == self.chosen_for {
            return false;
        }
        let mut chosen = Vec::new();
        if inverse.is_finite() {
            self.tree.choose(field, (&eyes, reach), root, &mut chosen);
        }
        let is_placed = old.is_some_and(|old| old.0 == *matrix);
        // The coarsest level never slides, so a far terrain need not follow the cameras.
        if is_placed && chosen == [root] && self.patches.contains_key(&root) {
            return false;
        }

        let (mut old, mut has_added) = (std::mem::take(&mut self.patches), false);
        for patch in chosen {
            let kept = old.remove(&patch);
            let id = kept.unwrap_or_else(|| scene.add_mesh(&self.kit.mesh, &self.material));
            if kept.is_none() || !is_placed {
                self.place(scene, id, patch, matrix);
            }
            has_added |= kept.is_none();
            self.patches.insert(patch, id);
        }
        old.into_values().for_each(|id| scene.remove(id));

        let (first, spacing) = (field.point([0, 0]).with_y(0.0), field.spacing());
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let vectors = eyes
            .map(|eye| eye - first)
            .into_iter()
            .chain(axes)
            .chain([DVec3::new(spacing.x, 1.0, spacing.y)]);
        for (name, vector) in
            ["eye0", "eye1", "eye2", "eye3", "x_axis", "y_axis", "z_axis", "spacing"]
                .into_iter()
                .zip(vectors)
        {
            drop(self.material.set_param(name, vector.as_vec3()));
        }
        drop(self.material.set_param("reach", reach as f32));
        drop(self.material.set_param("top", root.level as f32));
        has_added
    }

    /// Fits the unit cube of a patch's mesh round all that the shader may make of it.
    fn place(&self, scene: &mut Scene, id: ObjectId, patch: Patch, matrix: &DAffine3) {
        let (field, [column, row]) = (&self.ground.field, patch.corner());
        let cell = field.spacing() * f64::from(1 << patch.level);
        // A vertex may slide to a coarser patch's, whose heights are its parent's.
        let parent = Patch { level: patch.level + 1, at: patch.at.map(|at| at / 2) };
        let outer = if patch == self.tree.root() { patch } else { parent };
        let [low, high] = self.tree.span(outer).unwrap_or_default();
        let low = low - 2.0 * cell.max_element() as f32;
        let size =
            DVec3::new(cell.x * f64::from(SIDE), (high - low).into(), cell.y * f64::from(SIDE));
        let corner = field.point([column, row]).with_y(low.into());
        scene.set_matrix(
            id,
            &(*matrix * DAffine3::from_translation(corner) * DAffine3::from_scale(size)),
        );
        drop(scene.set_param(
            id,
            "corner",
            Vec3::new(column as f32, row as f32, patch.level as f32),
        ));
        drop(scene.set_param(id, "span", Vec2::new(low, high - low)));
    }

    /// Fills the textures for some columns and rows.
    fn write(&mut self, areas: &[[Range<u32>; 2]]) {
        let rows = areas
            .iter()
            .map(|area| area[1].clone())
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let Some(rows) = rows.filter(|rows| !rows.is_empty()) else { return };
        let (ground, [heights, normals, shares]) = (&self.ground, &self.textures);
        let (field, width) = (&ground.field, ground.field.samples.size()[0]);
        let samples = || {
            areas.iter().flat_map(|[columns, rows]| {
                rows.clone().flat_map(|z| columns.clone().map(move |x| [x, z]))
            })
        };
        heights.edit_rows(rows.clone(), &mut |heights| {
            normals.edit_rows(rows.clone(), &mut |normals| {
                shares.edit_rows(rows.clone(), &mut |shares| {
                    for at in samples() {
                        let (texel, normal) = ((at[1] * width + at[0]) as usize, field.normal(at));
                        let packed = (normal * 511.5 + 512.0).as_uvec3();
                        heights.as_chunks_mut().0[texel] = (field.height(at) as f32).to_le_bytes();
                        normals.as_chunks_mut().0[texel] =
                            (packed.x | packed.y << 10 | packed.z << 20).to_le_bytes();
                        shares.as_chunks_mut().0[texel] = (ground.shares(at, normal.y) * 255.0
                            + 0.5)
                            .to_array()
                            .map(|it| it as u8);
                    }
                });
            });
        });
        areas.iter().for_each(|area| self.tree.measure(field, area));
    }

    /// Gives the material its layers.
    fn cover(&mut self) {
        let ([heights, normals, shares], mut shading) =
            (&self.textures, Shading::new(&self.kit.shader));
        drop(shading.set("heights", heights.clone()).and(shading.set("shares", shares.clone())));
        for (at, layer) in self.ground.layers.iter().enumerate() {
            drop(shading.set(
                &format!("layer{at}"),
                Vec4::from(layer.color.to_array()).with_w(layer.size.recip()),
            ));
            if let Some(picture) = layer.picture.clone() {
                drop(shading.set(&format!("picture{at}"), TextureHandle::from_picture(picture)));
            }
        }
        self.material.set_shading(Some(shading));
        self.material.set_map(Map::Normal, Some(normals));
        self.material.edit(|base| {
            (base.roughness, base.metallic, base.normal_scale) = (self.ground.roughness, 0.0, 0.0)
        });
    }
}

/// The top of a unit cube, cut as [`HeightField`](crate::HeightField) cuts its cells. A skirt hangs from its
/// edge, which hides any gap that rounding or another terrain leaves.
fn grid() -> MeshData {
    let (mut mesh, across) = (MeshData::default(), SIDE + 3);
    for [x, z] in (0..across * across).map(|at| [at % across, at / across]) {
        let is_skirt = [x, z].iter().any(|&at| at == 0 || at == across - 1);
        let [along, down] = [x, z].map(|at| at.saturating_sub(1).min(SIDE) as f32 / SIDE as f32);
        mesh.positions.push([along, f32::from(!is_skirt), down]);
        if x + 1 < across && z + 1 < across {
            let (own, below) = (z * across + x, (z + 1) * across + x);
            mesh.indices.extend([own, below, own + 1, own + 1, below, below + 1]);
        }
    }
    mesh
}
