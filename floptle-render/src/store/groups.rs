//! What each of a scene's groups is drawn with. A change shows only once all that it needs is
//! ready, so an object never blinks out on the way to a new look.

use glam::Vec3;

use super::{GpuPart, Store, Variant};
use crate::graph::Gpu;
use crate::material::Reach;
use crate::scene::groups::{Group, Source};
use crate::{DrawError, Material, PartOverride};

/// How many uploads must have finished, and how many kinds of pipeline been compiled.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    uploads: u64,
    kinds: usize,
}

pub(crate) struct GpuGroup {
    /// What is drawn now.
    pub(crate) parts: Vec<GpuPart>,
    /// Those of [`Group::uses`] that have their pipelines.
    pub(crate) uses: u8,
    /// Whether its objects' own spheres hold what is drawn.
    pub(crate) has_plain_bounds: bool,
    /// The sphere around a mesh handle's vertices.
    pub(crate) mesh_sphere: Option<(Vec3, f32)>,
    pub(crate) reach: Reach,
    /// The least error of any part's detail level, in the model's units, or 0 if none has one.
    pub(crate) least_error: f32,
    pub(crate) problems: Vec<DrawError>,
    /// The group's serial, its uses, and the sum of its handles' revisions.
    seen: (u32, u8, u32),
    /// What will be drawn, once it is ready.
    next: Option<(Vec<GpuPart>, Needs)>,
}

impl Default for GpuGroup {
    fn default() -> Self {
        let (parts, uses, mesh_sphere, problems, seen, next) = Default::default();
        Self {
            parts,
            uses,
            has_plain_bounds: true,
            mesh_sphere,
            reach: Reach::Within(0.0),
            least_error: 0.0,
            problems,
            seen,
            next,
        }
    }
}

impl GpuGroup {
    /// Lets go of a group that is gone.
    #[inline]
    pub(crate) fn clear(&mut self) {
        if self.seen.0 != 0 {
            *self = Self::default();
        }
    }

    /// Asks the store for all that the group needs, if it has changed.
    #[inline]
    pub(crate) fn request(&mut self, gpu: &Gpu, store: &mut Store, group: &Group) {
        let mut revisions =
            if let Source::Mesh(mesh) = &group.source { mesh.0.revision() } else { 0 };
        for each in &group.overrides {
            if let PartOverride::Material(material) = each {
                revisions = revisions
                    .wrapping_add(material.0.revision())
                    .wrapping_add(store.textures.replacements);
            }
        }
        if self.seen != (group.serial, group.uses, revisions) {
            self.renew(gpu, store, group);
            self.seen = (group.serial, group.uses, revisions);
        }
    }

    fn renew(&mut self, gpu: &Gpu, store: &mut Store, group: &Group) {
        let own = match &group.source {
            Source::Model(model) => store.model(gpu, model).to_vec(),
            Source::Mesh(mesh) => {
                Vec::from_iter(store.mesh(gpu, mesh).map(|(geometry, bounds)| {
                    let material = match group.overrides.first() {
                        Some(PartOverride::Material(material)) => store.material(gpu, material),
                        _ => store.model_material(gpu, &Material::default()),
                    };
                    GpuPart::new(geometry, material, bounds)
                }))
            }
        };
        let mut parts = Vec::new();
        for part in &own {
            let of = |copy: u32| group.overrides.get((part.index + copy * part.stride) as usize);
            let mut first = 0;
            while first < part.copies {
                let copies =
                    (first..part.copies).take_while(|&copy| of(copy) == of(first)).count() as u32;
                let run = part.slice(first, copies);
                parts.extend(match of(first) {
                    Some(PartOverride::Hidden) => None,
                    Some(PartOverride::Material(material)) => {
                        Some(run.in_material(store.material(gpu, material)))
                    }
                    Some(&PartOverride::Variant(index))
                        if let Some(model) = group.source.model() =>
                    {
                        let own = &model.rig().parts()[run.index as usize];
                        let material = store.model_material(gpu, model.material(own, Some(index)));
                        Some(run.in_material(material))
                    }
                    _ => Some(run),
                });
                first += copies;
            }
        }
        if self.seen.0 != group.serial {
            *self = Self::default();
            // Objects that were in sight stay so, in the model's own materials.
            if group.is_replacement && group.source.model().is_some() && store.has_own(&own) {
                self.parts = own;
            }
        }
        let needs = store.needs(&parts, group.uses);
        self.next = Some((parts, needs));
    }

    /// Takes up what was asked for, if it is ready. Says whether that changed its objects' spheres.
    #[inline]
    pub(crate) fn advance(&mut self, store: &Store, group: &Group) -> bool {
        let before = (self.mesh_sphere, self.reach);
        if let Some((parts, _)) = self.next.take_if(|(_, needs)| store.has(*needs)) {
            (self.parts, self.uses) = (parts, group.uses);
            let is_mesh = group.source.model().is_none();
            self.mesh_sphere =
                self.parts.first().filter(|_| is_mesh).map(|it| (it.center, it.radius));
            let materials = self.parts.iter().map(|part| &part.material);
            self.reach = materials.clone().map(|it| it.reach).fold(Reach::Within(0.0), Reach::max);
            self.has_plain_bounds = !is_mesh && self.reach == Reach::Within(0.0);
            self.problems = materials.filter_map(|it| it.problem.clone()).collect();
            let errors = self.parts.iter().filter(|it| !it.geometry.levels.is_empty());
            self.least_error = errors.map(|part| part.error(0)).reduce(f32::min).unwrap_or(0.0);
        }
        before != (self.mesh_sphere, self.reach)
    }
}

impl Store {
    /// Asks for the pipelines of some parts, in each of their [uses](Group::uses).
    pub(super) fn needs(&mut self, parts: &[GpuPart], uses: u8) -> Needs {
        let mut needs = Needs::default();
        for part in parts {
            needs.uploads = needs.uploads.max(part.ready_after());
            for used in (0..4).filter(|used| used & !uses == 0) {
                let variant = part.variant.mirrored(used & Group::MIRRORED != 0);
                let variant = if used & Group::FADED != 0 { variant.blended() } else { variant };
                needs.kinds =
                    needs.kinds.max(self.kinds.add(part.material.shader.as_ref(), variant));
            }
        }
        needs
    }

    fn has(&self, needs: Needs) -> bool {
        needs.uploads <= self.uploads.finished && needs.kinds <= self.kinds.compiled
    }

    fn has_own(&self, parts: &[GpuPart]) -> bool {
        parts.iter().all(|part| part.ready_after() <= self.uploads.finished)
    }
}

impl GpuPart {
    /// How far one of its geometry's levels strays, in the model's units. It is never 0.
    pub(crate) fn error(&self, level: usize) -> f32 {
        let (indices, error) = &self.geometry.levels[level];
        // What is flat at rest may not stay so, and then the size of its triangles counts too.
        let is_bent =
            self.variant.has(Variant::DEFORMED) || self.material.reach != Reach::Within(0.0);
        let least = if is_bent { 0.25 / (indices.len().max(3) as f32).sqrt() } else { 1e-4 };
        (error * self.stretch).max(self.mesh_radius * least).max(f32::MIN_POSITIVE)
    }

    fn ready_after(&self) -> u64 {
        self.material
            .textures
            .iter()
            .map(|it| it.ready_after)
            .fold(self.geometry.ready_after, u64::max)
    }
}
