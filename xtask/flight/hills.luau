--!strict
return function(x: number, z: number): number
    return 90 * math.noise(x / 900, z / 900) + 20 * math.noise(x / 170, z / 170) + 3 * math.noise(x / 23, z / 23)
end
