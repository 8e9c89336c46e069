local check = require("parts/check")

local function tone(frames)
    local samples = buffer.create(4 * frames)
    for frame = 0, frames - 1 do
        buffer.writef32(samples, 4 * frame, math.sin(frame / 9) / 2)
    end
    return samples
end

update = check.story(function()
    local cave, drips, music = audio.bus("cave"), audio.bus("drips"), audio.bus("music")
    assert(drips.parent == audio.bus("master") and audio.bus("master").parent == nil)
    drips.parent = cave
    check.refuses("inside itself", function() cave.parent = drips end)
    check.refuses("did you mean `drips`", function() cave.parent = "drip" end)
    audio.bus("musik") -- error: did you mean `music`
    audio.bus("music2")

    -- A buffer plays at once, and its bus obeys those that it is in.
    local drip = audio.play(tone(8000), { bus = drips, rate = 2000, channels = 2 })
    assert(drip.duration == 2)
    check.wait(30)
    cave.paused = true
    check.wait(30)
    check.near(drip.time, 0.5)
    cave:stop()
    assert(not drip.playing)
    local odd = tone(2)
    buffer.writef32(odd, 0, 0 / 0)
    check.refuses("buffer.writef32", function() audio.play(odd) end)
    check.refuses("buffer.writef32", function() audio.play(tone(3), { channels = 2 }) end)
    check.refuses("no samples", function() audio.play(tone(0)) end)
    check.refuses("a rate of 5 Hz", function() audio.play(tone(9), { rate = 5 }) end)
    check.refuses("without a buffer", function() audio.play("parts/second.wav", { rate = 8000 }) end)

    cave:setEffects({ lowpass = 800, reverb = { decay = 3 }, delay = true })
    cave:setEffects({ reverb = { wet = 0.7 }, delay = false, duck = { by = "music" } })
    check.refuses("did you mean `reverb`", function() cave:setEffects({ reverbb = true }) end)
    check.refuses("from 0.1 to 30", function() cave:setEffects({ lowpass = false, reverb = 99 }) end)
    check.refuses("did you mean `cave`", function() music:setEffects({ duck = { by = "cav" } }) end)
    check.refuses("needs `by`", function() music:setEffects({ duck = true }) end)
    check.refuses("a bus that it is in", function() drips:setEffects({ duck = { by = cave } }) end)
    local effects = cave:getEffects()
    assert(effects.lowpass.frequency == 800 and effects.reverb.decay == 3 and effects.reverb.wet == 0.7)
    assert(effects.delay == nil and effects.duck.by == "music")
    drips:setEffects(effects)

    local song = audio.play(tone(4000), { rate = 1000, bpm = 120, loop = true })
    check.wait(10)
    local sting = audio.play(tone(1000), { rate = 1000, sync = song, every = 4, bpm = 60 })
    check.wait(109)
    assert(sting.playing and sting.time == 0 and not sting.newBeat)
    check.wait(1)
    assert(sting.newBeat and song.newBeat)
    check.wait(30)
    check.near(sting.time, 0.5)
    check.refuses("no beats", function() audio.play(tone(9), { sync = audio.play(tone(9)) }) end)
    check.refuses("without `sync`", function() audio.play(tone(9), { beat = 4 }) end)

    local car = scene.spawn({ pos = camera.pos - vec3(0, 0, 90) })
    local engine = audio.play(tone(9000), { rate = 1000, node = car, doppler = true })
    for _ = 1, 60 do
        car.pos += vec3(0, 0, 1)
        check.wait(1)
    end
    assert(engine.pitch == 1 and engine.time > 1.19 and engine.time < 1.22)
    check.refuses("without `pos` or `node`", function() audio.play(tone(9), { doppler = 2 }) end)
end)
