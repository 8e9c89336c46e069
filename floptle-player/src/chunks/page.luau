--!strict
-- Runs a function that a script has exposed to the page, and hands over its result.
local keep: (any) -> () = ...
return function(body: (any) -> any, value: any)
    keep((body(value)))
end
