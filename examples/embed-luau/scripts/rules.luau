local rules: { rockets: number, gravity: vector } = { rockets = 3, gravity = vec3(0, -9.8, 0) }

return rules
