//! The desktop's sound card, through cpal.

use std::convert::Infallible;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::{Command, Mixer, Output, OutputState, Report, TrackId};
use crate::{Frame, Speaker};

/// How often a missing device is looked for, and how long a silent one is trusted.
const PATIENCE: Duration = Duration::from_secs(2);
/// About 10 ms. Some systems' defaults are ten times that.
const BUFFER_FRAMES: u32 = 512;

/// The system's default sound output.
///
/// Having none is not an error. The output is then closed, and opens when one is plugged in.
#[derive(Debug)]
pub struct Device {
    mailbox: Arc<Mutex<Mailbox>>,
    /// Which stream the speaker's tracks were started on.
    stream_number: u32,
    /// Dropping this ends the thread that keeps the stream.
    _keep_alive: Sender<Infallible>,
}

/// What the game and the sound's thread pass each other. The sound's thread never waits for it.
#[derive(Debug, Default)]
struct Mailbox {
    commands: Vec<Command>,
    spent: Vec<Vec<Frame>>,
    mixed: Vec<(TrackId, f64)>,
    /// When the last frame mixed will be heard. `None` while there is no stream.
    heard_at: Option<Instant>,
    stream_number: u32,
}

impl Mailbox {
    fn is_playing(&self) -> bool {
        self.heard_at.is_some_and(|heard_at| heard_at.elapsed() < PATIENCE)
    }
}

fn lock(mailbox: &Mutex<Mailbox>) -> MutexGuard<'_, Mailbox> {
    mailbox.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    /// Opens the default output. If that takes over two seconds, it goes on in the background.
    pub fn open() -> Self {
        let mailbox = Arc::<Mutex<Mailbox>>::default();
        let (keep_alive, dropped) = mpsc::channel();
        let (trying, tried) = mpsc::channel();
        let shared = Arc::clone(&mailbox);
        let keeper = std::thread::Builder::new().name("sound device".into());
        if keeper.spawn(move || keep_open(&shared, trying, &dropped)).is_ok() {
            let _ = tried.recv_timeout(PATIENCE);
        }
        let stream_number = lock(&mailbox).stream_number;
        Self { mailbox, stream_number, _keep_alive: keep_alive }
    }
}

impl Output for Device {
    fn state(&mut self) -> OutputState {
        let mut mailbox = lock(&self.mailbox);
        mailbox.spent.clear();
        // A new stream has none of the old one's tracks, so the speaker must see it close.
        let seen = std::mem::replace(&mut self.stream_number, mailbox.stream_number);
        let is_open = mailbox.is_playing() && seen == self.stream_number;
        let Some(heard_at) = mailbox.heard_at.filter(|_| is_open) else {
            return OutputState::Closed;
        };
        let now = Instant::now();
        let delay = (heard_at - now).as_secs_f64() - (now - heard_at).as_secs_f64();
        OutputState::Open(Report { mixed: mailbox.mixed.clone(), delay })
    }

    fn send(&mut self, commands: &mut Vec<Command>) {
        lock(&self.mailbox).commands.append(commands);
    }
}

/// Holds a stream, and replaces it whenever it has stopped asking for samples.
fn keep_open(
    mailbox: &Arc<Mutex<Mailbox>>,
    trying: Sender<Infallible>,
    dropped: &Receiver<Infallible>,
) {
    let mut _stream = open_stream(mailbox);
    drop(trying);
    while dropped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
        if !lock(mailbox).is_playing() {
            _stream = None;
            _stream = open_stream(mailbox);
        }
    }
}

fn open_stream(mailbox: &Arc<Mutex<Mailbox>>) -> Option<cpal::Stream> {
    system::hush_this_thread();
    let device = cpal::default_host().default_output_device()?;
    let usual = device.default_output_config().ok()?;
    let build = match usual.sample_format() {
        SampleFormat::I16 => build_stream::<i16>,
        SampleFormat::I24 => build_stream::<cpal::I24>,
        SampleFormat::I32 => build_stream::<i32>,
        SampleFormat::U8 => build_stream::<u8>,
        SampleFormat::U16 => build_stream::<u16>,
        _ => build_stream::<f32>,
    };
    let stream = [BufferSize::Fixed(BUFFER_FRAMES), BufferSize::Default].into_iter().find_map(
        |buffer_size| build(&device, StreamConfig { buffer_size, ..usual.config() }, mailbox),
    )?;
    let stream_number = lock(mailbox).stream_number + 1;
    *lock(mailbox) = Mailbox {
        commands: Vec::new(),
        spent: Vec::with_capacity(64 * Speaker::MAX_TRACKS),
        mixed: Vec::with_capacity(2 * Speaker::MAX_TRACKS),
        heard_at: Some(Instant::now()),
        stream_number,
    };
    stream.play().ok().map(|()| stream)
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mailbox: &Arc<Mutex<Mailbox>>,
) -> Option<cpal::Stream> {
    let mailbox = Arc::clone(mailbox);
    let channels = usize::from(config.channels.max(1));
    let mut mixer = Mixer::new(config.sample_rate);
    let fill = move |output: &mut [T], info: &cpal::OutputCallbackInfo| {
        let called_at = Instant::now();
        if let Ok(mut mailbox) = mailbox.try_lock() {
            mailbox.commands.drain(..).for_each(|command| mixer.obey(command));
            mailbox.spent.extend(mixer.spent());
            mailbox.mixed.clear();
            mailbox.mixed.extend(mixer.mixed());
            let times = info.timestamp();
            mailbox.heard_at = Some(called_at + times.playback.duration_since(times.callback));
        }
        let mut block = [[0.0; 2]; 256];
        for part in output.chunks_mut(block.len() * channels) {
            let block = &mut block[..part.len() / channels];
            mixer.render(block);
            for (samples, &mut [left, right]) in part.chunks_mut(channels).zip(block) {
                let front = if channels == 1 { [(left + right) / 2.0, 0.0] } else { [left, right] };
                for (channel, sample) in samples.iter_mut().enumerate() {
                    *sample = T::from_sample(front.get(channel).copied().unwrap_or(0.0));
                }
            }
        }
    };
    // An error that matters stops the calls to `fill`, which `keep_open` notices.
    device.build_output_stream(config, fill, |_| {}, None).ok()
}

#[cfg(target_os = "linux")]
mod system {
    /// ALSA writes a page of complaints to standard error when there is no sound card.
    pub(super) fn hush_this_thread() {
        drop(alsa::Output::local_error_handler());
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub(super) fn hush_this_thread() {}
}
