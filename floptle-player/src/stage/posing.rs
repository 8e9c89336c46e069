//! Chooses how often a character is posed for drawing, by how large it looks. The state never knows.

use floptle_render::{Camera, Projection};
use glam::DVec3;

/// Each share of a view's height that a model may be smaller than, and how many times a second it is then posed.
const RATES: [(f64, f64); 3] = [(0.015, 10.0), (0.03, 15.0), (0.06, 30.0)];

#[derive(Default)]
pub(super) struct Pace {
    /// The game's time in the last frame, and in this.
    times: [f64; 2],
    /// For each view: where it is, and how high it is at a distance of 0 and for each unit more.
    eyes: Vec<(DVec3, f64, f64)>,
}

impl Pace {
    /// With no `cameras`, everything is posed.
    pub(super) fn begin_frame<'a>(&mut self, time: f64, cameras: impl Iterator<Item = &'a Camera>) {
        self.times = [self.times[1], time];
        self.eyes.clear();
        // A picture that stands still must be the true one.
        let cameras = cameras.filter(|_| self.times[0] < time);
        self.eyes.extend(cameras.map(|camera| match camera.projection {
            Projection::Perspective { fov_y } => {
                (camera.position, 0.0, 2.0 * f64::from(fov_y / 2.0).tan())
            }
            Projection::Orthographic { height } => (camera.position, height.into(), 0.0),
        }));
    }

    /// Whether to pose a model that is `size` across. Those with other `slot`s take their turns in other frames.
    pub(super) fn is_due(&self, slot: usize, position: DVec3, size: f64) -> bool {
        let heights =
            self.eyes.iter().map(|&(eye, height, growth)| height + growth * eye.distance(position));
        let share = size / heights.reduce(f64::min).unwrap_or(0.0);
        RATES.iter().find(|it| share < it.0).is_none_or(|&(_, rate)| {
            let [before, now] = self.times.map(|time| (time * rate + slot as f64 * 0.618).floor());
            before != now
        })
    }
}
