//! Keeps agents apart: each steers clear of those that it is about to meet, and overlaps are undone.

use glam::DVec2;

/// How many of the nearest others an agent heeds.
const HEEDED: usize = 6;

/// How many seconds ahead it looks.
const HORIZON: f64 = 1.2;

/// An agent as the others see it.
#[derive(Clone, Copy, Default)]
pub(super) struct Disc {
    pub(super) pos: DVec2,
    pub(super) height: f64,
    pub(super) radius: f64,
    pub(super) velocity: DVec2,
    /// The velocity that it would like.
    pub(super) wish: DVec2,
    /// How readily it is pushed: 0 for never.
    pub(super) give: f64,
    /// From 0 to 1, as it is held up: how far it will squeeze past those in its way.
    pub(super) squeeze: f64,
    pub(super) is_anchored: bool,
}

/// The others that one agent heeds, the nearest first.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbours {
    numbers: [u32; HEEDED],
    count: usize,
}

impl Neighbours {
    #[inline(always)]
    pub(super) fn all(&self) -> &[u32] {
        &self.numbers[..self.count]
    }
}

/// Finds each disc's nearest within `range`, and within `headroom` of its height.
pub(super) fn neighbours(discs: &[Disc], range: f64, headroom: f64) -> Vec<Neighbours> {
    // A grid that wraps round, so that its size follows the number of discs and not their spread.
    let bits = (discs.len().max(8).ilog2() + 2) / 2;
    let (mask, per_metre) = ((1_usize << bits) - 1, 1.0 / range);
    let cell_of =
        |disc: &Disc| disc.pos.to_array().map(|it| (it * per_metre + 1e12) as u64 as usize & mask);
    let cells: Vec<_> = discs.iter().map(cell_of).collect();
    let mut starts = vec![0_u32; (1 << (2 * bits)) + 1];
    cells.iter().for_each(|[x, z]| starts[z << bits | x] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut sorted = vec![(DVec2::ZERO, 0); discs.len()];
    for (at, [x, z]) in cells.iter().enumerate() {
        starts[z << bits | x] -= 1;
        sorted[starts[z << bits | x] as usize] = (discs[at].pos, at as u32);
    }

    let mut all = vec![Neighbours::default(); discs.len()];
    for (at, (own, found)) in discs.iter().zip(&mut all).enumerate() {
        let (mut distances, [x, z]) = ([range * range; HEEDED], cells[at]);
        // Its own cell comes first, as what is found there rules out most of the rest.
        for (across, down) in [
            (0, 0),
            (1, 0),
            (mask, 0),
            (0, 1),
            (0, mask),
            (1, 1),
            (mask, 1),
            (1, mask),
            (mask, mask),
        ] {
            let cell = ((z + down) & mask) << bits | (x + across) & mask;
            for &(pos, other) in &sorted[starts[cell] as usize..starts[cell + 1] as usize] {
                let (apart_x, apart_z) = (pos.x - own.pos.x, pos.y - own.pos.y);
                let apart = apart_x * apart_x + apart_z * apart_z;
                if apart < distances[HEEDED - 1]
                    && other != at as u32
                    && (discs[other as usize].height - own.height).abs() < headroom
                {
                    let mut place = found.count.min(HEEDED - 1);
                    while place > 0 && distances[place - 1] > apart {
                        (distances[place], found.numbers[place]) =
                            (distances[place - 1], found.numbers[place - 1]);
                        place -= 1;
                    }
                    (distances[place], found.numbers[place], found.count) =
                        (apart, other, (found.count + 1).min(HEEDED));
                }
            }
        }
    }
    all
}

/// How near two may come. Those that are held up squeeze past any that do not go their way.
#[inline(always)]
fn room(own: &Disc, other: &Disc) -> f64 {
    let squeeze = if own.squeeze > other.squeeze { own.squeeze } else { other.squeeze };
    if squeeze == 0.0
        || own.is_anchored
        || other.is_anchored
        || own.wish.dot(other.wish) > 0.5 * own.wish.length() * other.wish.length()
    {
        return own.radius + other.radius;
    }
    (own.radius + other.radius) * (1.0 - squeeze)
}

/// The velocity that a disc should take, when it has `left` to go.
pub(super) fn steer(discs: &[Disc], own: &Disc, neighbours: &Neighbours, left: f64) -> DVec2 {
    let speed = own.wish.length();
    let (horizon, mut swerve) = (HORIZON.min(left / speed), DVec2::ZERO);
    for &other in neighbours.all() {
        let other = &discs[other as usize];
        let (apart, closing, room) =
            (other.pos - own.pos, own.wish - other.velocity, room(own, other) * 1.1);
        let (ahead, rate) = (apart.dot(closing), closing.length_squared());
        let depth = ahead * ahead - rate * (apart.length_squared() - room * room);
        if room < 1e-6 || ahead <= 0.0 || rate < 1e-12 || depth <= 0.0 || apart.dot(own.wish) <= 0.0
        {
            continue;
        }
        let time = ((ahead - depth.sqrt()) / rate).max(0.0);
        if time < horizon {
            // To the side that it would pass on. Head on, both keep to their right.
            let (pace, side) = (rate.sqrt(), closing.perp());
            let miss = apart.dot(side) / pace / room;
            let side = side * (if miss > 0.05 { -1.0 } else { 1.0 } / pace);
            let urgency = 1.0 - time / HORIZON;
            swerve += side * (urgency * urgency * (1.2 - miss.abs()) * pace.min(speed));
        }
    }
    let wanted = (own.wish + swerve.clamp_length_max(1.5 * speed)).clamp_length_max(speed);
    if wanted.is_finite() { wanted } else { own.wish }
}

/// How far a disc must move to be clear of those that it overlaps.
#[inline]
pub(super) fn separation(discs: &[Disc], at: usize, neighbours: &Neighbours) -> DVec2 {
    let (own, mut push) = (&discs[at], DVec2::ZERO);
    for &number in neighbours.all() {
        let other = &discs[number as usize];
        let (apart, widest) = (own.pos - other.pos, own.radius + other.radius);
        if apart.length_squared() < widest * widest {
            let (distance, share) = (apart.length(), own.give / (own.give + other.give));
            // Two in one place part along a line that their numbers choose.
            let line = || {
                DVec2::new(1.0, ((at as u32 ^ number) % 7) as f64 - 3.0).normalize()
                    * (at as f64 - f64::from(number)).signum()
            };
            let way = if distance > 1e-6 { apart / distance } else { line() };
            push += way * ((room(own, other) - distance).max(0.0) * share * 0.8);
        }
    }
    push
}
