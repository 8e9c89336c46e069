-- This fails on every tick. It is reported once, and the other scripts go on.
function update(pad: Rocket, dt: number)
    print(pad.postion.y)
end
