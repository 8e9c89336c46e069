//! The depth of the casters, as the sun and each lamp see them.

use super::Recorded;
use super::meshes::{self, DEPTH_ONLY, depth_formats};
use crate::graph::{
    Attachment, Bindings, Culling, Depth, Frame, MeshProgram, Pass, Plan, Preparation, Program,
    Resource, Slot, Style,
};
use crate::{Color, Viewport};

/// A render pass can clear only the whole of a texture, so one map is cleared by drawing over it.
const CLEAR: Style = Style::screen("").with_depth(Depth::WriteIf(wgpu::CompareFunction::Always));

pub(super) struct ShadowMaps {
    casters: MeshProgram,
    clear: Program,
}

impl ShadowMaps {
    pub(super) fn new() -> Self {
        Self { casters: meshes::program(), clear: Program::trusted("clear", "") }
    }
}

/// The maps that a view has to draw.
fn stale_maps<'a>(frame: &Frame<'a>) -> impl Iterator<Item = (Viewport, Culling)> + use<'a> {
    let cascades = frame.shadows.into_iter().flat_map(|it| &it.cascades).filter(|it| !it.is_drawn);
    let lamps = frame.lamp_shadows.into_iter().flat_map(|it| &it.stale);
    let lamps = lamps.map(|it| (it.area, Culling::new(it.clip_from_world).within(it.reach)));
    cascades.map(|it| (it.area, Culling::new(it.clip_from_world))).chain(lamps)
}

impl Pass for ShadowMaps {
    fn name(&self) -> &str {
        "shadows"
    }

    fn prepare(&mut self, preparation: &Preparation) {
        if preparation.views.iter().any(|view| view.effects.shadows.is_some()) {
            self.casters.prepare_casters(preparation, DEPTH_ONLY, depth_formats());
        }
    }

    fn declare(&self, plan: &mut Plan) {
        if let Some(size) = plan.shadows_size() {
            plan.provide(Slot::SHADOWS, Resource::texture(Slot::DEPTH_FORMAT, size).shared());
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        if stale_maps(frame).next().is_none() {
            return Ok(());
        }
        let (maps, keeps_some) = (Attachment::new(Slot::SHADOWS), frame.lamp_shadows.is_some());
        let clears_all = !keeps_some && frame.shadows.is_some_and(|it| it.is_first);
        let maps = if clears_all { maps.cleared_to(Color::BLACK) } else { maps };
        let mut pass = frame.begin_with(&[], Some(maps))?;
        if keeps_some {
            self.clear.set(frame, &mut pass, CLEAR, None)?;
            let nothing = frame.bind(&Bindings::NONE)?;
            for (area, _) in stale_maps(frame) {
                area.confine(&mut pass);
                frame.draw_bound(&mut pass, &nothing, 3, 0..1);
            }
        }
        for (area, culling) in stale_maps(frame) {
            let culling = culling.with_layers(frame.view.layers).of_casters();
            let casters = frame.cull(&culling, &Bindings::NONE)?;
            area.confine(&mut pass);
            self.casters.draw(frame, &mut pass, &casters, DEPTH_ONLY);
        }
        Ok(())
    }
}
