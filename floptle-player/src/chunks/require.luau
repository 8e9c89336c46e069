--!strict
-- Stands in for the `require` that mlua makes as it starts, which the host then replaces.
return function() end
