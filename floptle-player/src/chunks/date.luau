--!strict
-- `os.time` and `os.date`, which C's library would make differ by platform. Names are English.
local now: () -> (number, number) = ...

local DAYS = string.split("Sunday Monday Tuesday Wednesday Thursday Friday Saturday", " ")
local MONTHS = string.split("January February March April May June July August September October November December", " ")

-- Days since 1970. Years are counted from March, which puts a leap day last.
local function daysTo(year: number, month: number, day: number): number
    year += (month - 3) // 12
    return year * 365 + year // 4 - year // 100 + year // 400 + (153 * ((month - 3) % 12) + 2) // 5 + day - 719469
end

local function fieldsOf(seconds: number): { [string]: any }
    local days = seconds // 86400
    local year = 1971 + math.floor(days / 365.2425)
    while daysTo(year, 1, 1) > days do year -= 1 end
    local month = 12
    while daysTo(year, month, 1) > days do month -= 1 end
    return {
        year = year, month = month, day = days - daysTo(year, month, 1) + 1, yday = days - daysTo(year, 1, 1) + 1,
        wday = (days + 4) % 7 + 1, hour = seconds // 3600 % 24, min = seconds // 60 % 60, sec = seconds % 60, isdst = false,
    }
end

local function time(date: { [string]: number }?): number?
    if date == nil then return math.floor((now())) end
    for _, name in { "day", "month", "year" } do
        if type(date[name]) ~= "number" then error(`os.time: the table needs a number for \`{name}\``, 2) end
    end
    local days = daysTo(date.year // 1, date.month // 1, date.day // 1)
    local seconds = ((days * 24 + (date.hour or 12) // 1) * 60 + (date.min or 0) // 1) * 60 + (date.sec or 0) // 1
    return if seconds >= 0 then seconds else nil
end

local function date(format: string?, seconds: number?): any
    local present, offset = now()
    local text, at = format or "%c", seconds or present
    if type(text) ~= "string" or type(at) ~= "number" then error("os.date: expected a string and a number", 2) end
    if text:sub(1, 1) == "!" then text, offset = text:sub(2), 0 end
    if not (math.abs(at) < 1e14) then return nil end
    local it = fieldsOf(math.floor(at) + offset)
    if text == "*t" then return it end
    local function two(number: number): string return string.format("%02d", number) end
    local day, month, clock = DAYS[it.wday], MONTHS[it.month], `{two(it.hour)}:{two(it.min)}:{two(it.sec)}`
    local zone = (if offset < 0 then "-" else "+") .. two(math.abs(offset) // 3600) .. two(math.abs(offset) // 60 % 60)
    local parts: { [string]: any } = {
        a = day:sub(1, 3), A = day, b = month:sub(1, 3), B = month, d = two(it.day), H = two(it.hour),
        c = `{day:sub(1, 3)} {month:sub(1, 3)} {string.format("%2d", it.day)} {clock} {it.year}`,
        I = two((it.hour + 11) % 12 + 1), j = string.format("%03d", it.yday), m = two(it.month), M = two(it.min),
        p = if it.hour < 12 then "AM" else "PM", S = two(it.sec), U = two((it.yday + 7 - it.wday) // 7), w = it.wday - 1,
        W = two((it.yday + 6 - (it.wday + 5) % 7) // 7), x = `{two(it.month)}/{two(it.day)}/{two(it.year % 100)}`, X = clock,
        y = two(it.year % 100), Y = it.year, z = zone, Z = if offset == 0 then "UTC" else zone, ["%"] = "%",
    }
    for letter in text:gmatch("%%(.)") do
        if parts[letter] == nil then error(`os.date: there is no conversion \`%{letter}\``, 2) end
    end
    return (text:gsub("%%(.)", parts))
end

local function difftime(later: number, earlier: number?): number
    return later - (earlier or 0)
end

return table.freeze({ clock = os.clock, time = time, date = date, difftime = difftime })
