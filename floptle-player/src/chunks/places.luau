--!strict
-- Roblox's `script`, as far as Wally's packages use it to find their modules. A place is a file or a folder.
local parentOf: (string) -> string?, childrenOf: (string) -> { string }, placeOf: (string) -> (string, boolean) = ...

local places: { [string]: any }, paths: { [any]: string } = {}, {}
local methods, metatable: any = {}, { __type = "Instance" }

local function at(path: string?): any
    if path and places[path] == nil then
        places[path] = table.freeze(setmetatable({}, metatable))
        paths[places[path]] = path
    end
    return path and places[path]
end

local function nameOf(path: string): string return path:match("[^/]*$") :: string end

function methods.GetChildren(self: any): { any }
    local children = {}
    for number, path in childrenOf(paths[self]) do children[number] = at(path) end
    return children
end

function methods.FindFirstChild(self: any, name: string): any
    for _, path in childrenOf(paths[self]) do
        if nameOf(path) == name then return at(path) end
    end
    return nil
end

function methods.WaitForChild(self: any, name: string): any
    return methods.FindFirstChild(self, name) or error(`there is no \`{name}\` in {paths[self]}`, 2)
end

function methods.FindFirstAncestor(self: any, name: string): any
    local path = parentOf(paths[self])
    while path and nameOf(path) ~= name do path = parentOf(path) end
    return at(path)
end

function methods.IsA(self: any, class: string): boolean
    return class == "Instance" or class == self.ClassName
end

function methods.GetFullName(self: any): string return (paths[self]:gsub("/", ".")) end

function metatable.__index(self: any, key: string): any
    local path = paths[self]
    if key == "Parent" then return at(parentOf(path)) end
    if key == "Name" then return nameOf(path) end
    if key == "ClassName" then return if select(2, placeOf(path)) then "ModuleScript" else "Folder" end
    return methods[key] or methods.FindFirstChild(self, key) or error(`there is no \`{key}\` in {if path == "" then "the project" else path}`, 2)
end

-- What `require` is given.
function metatable.__tostring(self: any): string return paths[self] end

return function(): any
    return at((placeOf(debug.info(2, "s"))))
end
