//! How a pass says what it reads and writes.

use wgpu::TextureFormat;

use super::{LampShadows, Lens, Phase, Resource, SunShadows};
use crate::store::Variant;
use crate::visibility::Lists;
use crate::{Scene, View};

/// The name of a texture or a buffer that passes hand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub &'static str);

impl Slot {
    /// The scene's light, linear and unbounded, with premultiplied alpha.
    pub const COLOR: Self = Self("color");
    /// The depth of the solid surfaces: 1 at the near plane, and 0 where there is nothing.
    pub const DEPTH: Self = Self("depth");
    /// The sun's and the lamps' shadow maps, side by side, for all the views. See [`Plan::read_shadows`].
    pub const SHADOWS: Self = Self("shadows");
    /// The sky and the probes, blurred for each roughness. [`Plan::read_shadows`] reads it too.
    pub const ENVIRONMENT: Self = Self("environment");
    /// The picture after tone mapping, from 0 to 1, still at the scene's size.
    pub const IMAGE: Self = Self("image");
    /// The view's own target, at full size. It can be drawn on, but not read or filtered.
    pub const TARGET: Self = Self("target");

    /// The format of [`Slot::COLOR`].
    pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    /// The format of [`Slot::DEPTH`] and [`Slot::SHADOWS`].
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
    /// The format of [`Slot::IMAGE`].
    pub const IMAGE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
}

/// When a pass runs among those that change the same slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Solid surfaces, which write depth.
    Opaque,
    /// What needs the solid surfaces finished: ambient occlusion and the sky.
    Backdrop,
    /// Translucent things.
    Blended,
    /// Work on the whole picture.
    Effects,
    /// What must come after every effect, as a palette must.
    Finish,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Access {
    Create(Resource),
    DrawOn,
    Filter,
    Read,
    /// No use of a slot: the pass has asked to run whatever becomes of its work.
    KeepAlive,
}

/// One pass's use of one slot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub(super) pass: usize,
    pub(super) stage: Stage,
    pub(super) slot: Slot,
    pub(super) access: Access,
}

/// Where a pass says what it reads and writes. It names each slot at most once.
pub struct Plan<'a> {
    /// The scene being drawn.
    pub scene: &'a Scene,
    /// The view being drawn.
    pub view: &'a View<'a>,
    /// Its camera, fitted to it.
    pub lens: &'a Lens,
    /// Where the sun's shadow maps are, if it has any.
    pub shadows: Option<&'a SunShadows>,
    /// Where those of points and spots are, if the scene has any.
    pub lamp_shadows: Option<&'a LampShadows>,
    /// The state of [`Slot::ENVIRONMENT`], if the scene has a use for it.
    pub environment: Option<&'a super::EnvironmentMaps>,
    /// Whether this is the view after which the scene's interface is drawn.
    pub has_ui: bool,
    pub(crate) lists: &'a Lists,
    pub(crate) pass: usize,
    pub(crate) stage: Stage,
    pub(crate) uses: &'a mut Vec<Use>,
}

impl std::fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan").finish_non_exhaustive()
    }
}

impl Plan<'_> {
    /// Makes a slot of this width and height, cleared to zero.
    pub fn create(&mut self, slot: Slot, format: TextureFormat, size: [u32; 2]) {
        self.provide(slot, Resource::texture(format, size));
    }

    /// Makes a slot of any kind.
    pub fn provide(&mut self, slot: Slot, resource: Resource) {
        self.add(slot, Access::Create(resource));
    }

    /// Has this pass run even if its work never reaches the target, as one that reads back needs.
    pub fn keep_alive(&mut self) {
        self.add(Slot(""), Access::KeepAlive);
    }

    /// Whether the camera sees anything of a phase.
    pub fn sees(&self, phase: Phase) -> bool {
        !self.lists.phases[phase as usize].is_empty()
    }

    /// Whether it sees a mesh whose shader reads what is behind it. Such a mesh writes depth, unless
    /// it is blended.
    pub fn sees_refraction(&self) -> bool {
        let translucent = &self.lists.phases[Phase::Translucent as usize];
        translucent.iter().any(|command| command.variant.has(Variant::REFRACTIVE))
    }

    /// Whether it sees glass that may be rough, and so reads the mipmaps of what is behind it.
    pub fn sees_glass(&self) -> bool {
        let translucent = &self.lists.phases[Phase::Translucent as usize];
        translucent.iter().any(|command| command.variant.has(Variant::FROSTED))
    }

    /// Whether it sees a faded or blended mesh that writes depth where its material is solid, so as
    /// to hide its own insides.
    pub fn sees_solid_blending(&self) -> bool {
        let translucent = &self.lists.phases[Phase::Translucent as usize];
        translucent.iter().any(|command| command.variant.has(Variant::DEPTH_FIRST))
    }

    /// Draws over, or otherwise changes, what a slot already holds.
    pub fn draw_on(&mut self, slot: Slot) {
        self.add(slot, Access::DrawOn);
    }

    /// Reads what a slot holds so far, and fills a fresh texture that takes its place.
    pub fn filter(&mut self, slot: Slot) {
        self.add(slot, Access::Filter);
    }

    /// Reads a slot, or tests depth against it, once every pass that changes it has run.
    pub fn read(&mut self, slot: Slot) {
        self.add(slot, Access::Read);
    }

    /// The size of [`Slot::SHADOWS`], if this view has any shadows.
    pub fn shadows_size(&self) -> Option<[u32; 2]> {
        self.shadows.map(|sun| sun.size).or(self.lamp_shadows.map(|lamps| lamps.size))
    }

    /// Reads what a shader that calls `lit` needs: [`Slot::SHADOWS`] and [`Slot::ENVIRONMENT`], if
    /// this view has them.
    pub fn read_shadows(&mut self) {
        if self.environment.is_some() {
            self.read(Slot::ENVIRONMENT);
        }
        if self.shadows_size().is_some() {
            self.read(Slot::SHADOWS);
        }
    }

    /// Whether a pass that was added after this one uses a slot.
    pub fn is_used_later(&self, slot: Slot) -> bool {
        self.uses.iter().any(|later| later.slot == slot)
    }

    /// Whether such a pass makes a slot.
    pub fn is_created_later(&self, slot: Slot) -> bool {
        self.uses
            .iter()
            .any(|later| later.slot == slot && matches!(later.access, Access::Create(_)))
    }

    fn add(&mut self, slot: Slot, access: Access) {
        self.uses.push(Use { pass: self.pass, stage: self.stage, slot, access });
    }
}
