use floptle_fs::GamePath;

use super::POSITIVE;
use crate::{Component, Edit, Error, NodeId, OneOrMore, Params, ShaderFile, State, component};

const MAX_TILES: usize = 1_000_000;

component! {
    /// A picture that faces +Z. It may be a sheet of frames, which are numbered from 1 along its rows.
    pub struct Sprite("sprite") {
        /// The picture.
        image: Option<GamePath> = None,
        /// How wide it is drawn, or each tile is.
        width: f64 = 1.0 => POSITIVE,
        /// How high.
        height: f64 = 1.0 => POSITIVE,
        /// How many columns of frames the sheet has.
        columns: u32 = 1 => 1.0..=4096.0,
        /// How many rows.
        rows: u32 = 1 => 1.0..=4096.0,
        /// The frame to show, or those to show in turn.
        frames: OneOrMore<u32> = OneOrMore(vec![1]) => 0.0..=4e9,
        /// How many are shown in a second.
        fps: f64 = 10.0 => 0.0..=1000.0,
        /// Goes round, and does not stop at the last.
        r#loop: bool = true,
        /// The game's time at the first of `frames`. Unless it is given, new `frames` begin now.
        began: f64 = 0.0,
        /// Rows of frames, with 0 for a gap. They make a grid that runs right and down from the node.
        tiles: Vec<Vec<u32>> = Vec::new() => 0.0..=4e9,
        /// Shows the picture's pixels as squares.
        crisp: bool = false,
        /// Draws it with no light or shade.
        unlit: bool = false,
        /// Makes it cast the shadows of sprite lights.
        blocks_light: bool = false,
        /// A [shader](shaders.md) that defines `surface` or `vertex`.
        shader: Option<ShaderFile> = None,
        /// Its parameters and pictures, by name. Those that are not named stay, until the shader changes.
        params: Params = Params::default(),
    }
}

impl Sprite {
    /// The frame that shows at this time of the game.
    pub fn frame_at(&self, time: f64) -> u32 {
        let frames = &self.frames.0;
        let (count, shown) = (frames.len() as u64, ((time - self.began) * self.fps) as u64);
        let index = if self.r#loop { shown % count.max(1) } else { shown.min(count.max(1) - 1) };
        frames.get(index as usize).copied().unwrap_or(1)
    }
}

impl Component for Sprite {
    fn prepare(&mut self, old: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        self.params.carry_over(&self.shader, old.map(|old| (&old.shader, &old.params)), &edit)?;
        if !edit.names("began") && old.is_none_or(|old| old.frames != self.frames) {
            self.began = edit.state.time.now;
        }
        let last = self.columns * self.rows;
        let mut frames = self.frames.0.iter().chain(self.tiles.iter().flatten());
        if let Some(frame) = frames.find(|&&frame| frame > last) {
            Err(format!("there is no frame {frame} in a sheet of {last}; set columns and rows")
                .into())
        } else if self.tiles.iter().map(Vec::len).sum::<usize>() > MAX_TILES {
            Err("a grid may have only a million tiles".into())
        } else {
            Ok(())
        }
    }
}

impl State {
    /// Changes one tile of a node's sprite. Columns and rows count from 0.
    ///
    /// # Errors
    /// If the sprite has no such tile or frame.
    pub fn set_tile(
        &mut self,
        id: NodeId,
        [column, row]: [usize; 2],
        frame: u32,
    ) -> Result<(), Error> {
        let sprite = self.tree[id].component_mut::<Sprite>();
        let sprite = sprite.filter(|sprite| frame <= sprite.columns * sprite.rows);
        let tile = sprite.and_then(|sprite| sprite.tiles.get_mut(row)?.get_mut(column));
        *tile.ok_or("this node's sprite has no such tile, or no such frame")? = frame;
        Ok(())
    }
}
