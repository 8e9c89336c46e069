--!strict
-- The state of the fight, which every script in the arena shares.

local match = { attract = false, health = 0, score = 0, wave = 0 }

function match.begin(attract: boolean)
    match.attract, match.health, match.score, match.wave = attract, 5, 0, 0
end

return match
